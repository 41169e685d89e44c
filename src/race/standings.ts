// Where the variants stand: what each would score in a full run, and how sure that is.
import { type Anchors, compositeFormula, SPENDS } from '../analysis/composite.ts';
import { isFloorRelative, qualityFloor } from '../analysis/quality-floor.ts';
import type { CompositeSettings } from '../results/run.ts';
import type { QualityModel, Score } from './quality-model.ts';

/** What a race keeps of a scored trial. A figure that is unknown is NaN. */
export interface RacedTrial extends Score {
  credited: boolean;
  tokens: number;
  latency: number;
  cost: number;
  /** USD for the whole trial, the judge included. */
  price: number;
}

export interface RaceEstimate {
  mean: number;
  /** Its variance, as it shows above the mean and below it. */
  above: number;
  below: number;
}

export interface Standing {
  quality: RaceEstimate;
  /** The figure that the run ranks by. */
  value: RaceEstimate;
}

export interface Standings {
  by: 'composite' | 'quality';
  /** Undefined for a variant that is out of the race, or has no score yet. */
  variants: (Standing | undefined)[];
  floor: number;
  /** The variant whose quality sets the floor, unless the spec does. */
  floorSetBy?: number;
  anchors: Anchors;
  /** The variants whose means are anchors, and are not yet known well enough. */
  looseAnchors: number[];
}

export interface RaceSetup {
  cases: number;
  repeat: number;
  composite: CompositeSettings;
}

interface Spends extends Pick<Standings, 'anchors' | 'looseAnchors'> {
  means: Record<keyof Anchors, number>[];
}

/** The standard error, as a share of the mean, at which an anchor is known well enough. */
const ANCHOR_ERROR = 0.05;

function momentsOf(values: number[]): { count: number; mean: number; squares: number } {
  const known = values.filter((value) => !Number.isNaN(value));
  const mean = known.reduce((sum, value) => sum + value, 0) / known.length;
  return { count: known.length, mean, squares: known.reduce((sum, value) => sum + (value - mean) ** 2, 0) };
}

export const meanOfKnown = (values: number[]): number => momentsOf(values).mean;

/** Undefined if a variant's tokens or cost are unknown, and have weight. */
function spendsOf(results: RacedTrial[][], { composite, cases, repeat }: RaceSetup): Spends | undefined {
  const anchors: Anchors = { tokens: null, latency: null, cost: null };
  const looseAnchors: number[] = [];
  const parts = SPENDS.filter((part) => composite.weights[part] > 0);
  const means = results.map(() => ({ tokens: NaN, latency: NaN, cost: NaN }));
  for (const part of parts) {
    const moments = results.map((own) => momentsOf(own.map((result) => result[part])));
    if (moments.some(({ count }, variant) => count === 0 && results[variant]?.length)) return undefined;
    for (const [variant, own] of means.entries()) own[part] = moments[variant]?.mean as number;
    const largest = moments.reduce((most, own) => (own.mean > most.mean || !most.count ? own : most));
    anchors[part] = composite.anchors[part] ?? largest.mean;
    const error = Math.sqrt(largest.squares * (1 - largest.count / (cases * repeat))) / largest.count;
    if (composite.anchors[part] === undefined && error > ANCHOR_ERROR * largest.mean)
      looseAnchors.push(moments.indexOf(largest));
  }
  return { anchors, looseAnchors, means };
}

/**
 * A variant's composite, from its quality. The trials' composites are regressed on their quality, since a refusal loses
 * both at once, and what that leaves is estimated as a plain mean.
 */
function compositeFrom(
  quality: RaceEstimate,
  scores: number[],
  composites: number[],
  weight: number,
  size: number,
): RaceEstimate {
  const [score, composite] = [momentsOf(scores), momentsOf(composites)];
  const together = scores.reduce(
    (sum, own, index) => sum + (own - score.mean) * ((composites[index] as number) - composite.mean),
    0,
  );
  const slope = (together + weight) / (score.squares + 1);
  const rest = momentsOf(composites.map((own, index) => own - slope * (scores[index] as number)));
  // One made-up trial stands for a cost that has not shown yet.
  const unseen = ((1 - weight) / 2) ** 2;
  const variance = ((rest.squares + unseen) / rest.count ** 2) * (1 - rest.count / size);
  return {
    mean: rest.mean + slope * quality.mean,
    above: slope ** 2 * quality.above + variance,
    below: slope ** 2 * quality.below + variance,
  };
}

/** `results` are by variant, and empty for one that is out of the race. The model must be fitted. */
export function standingsOf(results: RacedTrial[][], model: QualityModel, setup: RaceSetup): Standings {
  const { cases, repeat, composite } = setup;
  const size = cases * repeat;
  // Where every score is 0, all that the model predicts is its prior, which would set a floor and pick a leader.
  const hasAnyCredit = results.some((own) => own.some(({ quality }) => quality > 0));
  const qualities = model.predict(results, cases, repeat).map(({ sum, above, below }, variant) => {
    const own = results[variant] as RacedTrial[];
    const mean = hasAnyCredit ? own.reduce((total, { quality }) => total + quality, sum) / size : 0;
    return own.length ? { mean, above: above / size ** 2, below: below / size ** 2 } : undefined;
  });
  const best = Math.max(0, ...qualities.map((quality) => quality?.mean ?? 0));
  const floor = qualityFloor(best, composite);
  const floorSetBy = isFloorRelative(composite) ? qualities.findIndex((quality) => quality?.mean === best) : undefined;

  const spends = best >= floor ? spendsOf(results, setup) : undefined;
  if (!spends) {
    const variants = qualities.map((quality) => quality && { quality, value: quality });
    const anchors = { tokens: null, latency: null, cost: null };
    return { by: 'quality', variants, floor, floorSetBy, anchors, looseAnchors: [] };
  }
  const formula = compositeFormula(composite.weights, spends.anchors);
  const variants = qualities.map((quality, variant) => {
    const own = results[variant] as RacedTrial[];
    const composites = own.map((result) => {
      const [tokens, latency, cost] = SPENDS.map((part) =>
        Number.isNaN(result[part]) ? spends.means[variant]?.[part] : result[part],
      ) as [number, number, number];
      return formula(result.credited, result.quality, tokens, latency, cost);
    });
    const scores = own.map((result) => result.quality);
    return quality && { quality, value: compositeFrom(quality, scores, composites, composite.weights.quality, size) };
  });
  return { by: 'composite', variants, floor, floorSetBy, anchors: spends.anchors, looseAnchors: spends.looseAnchors };
}
