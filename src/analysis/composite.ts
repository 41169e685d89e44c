import type { CompositeSettings } from '../results/run.ts';
import type { Series } from '../stats/interval.ts';
import { sampleOf } from '../stats/sample.ts';
import { columnOf, type HarnessTrials, hasScores } from './harness-trials.ts';

export const SPENDS = ['tokens', 'latency', 'cost'] as const;

export type Weights = CompositeSettings['weights'];
export type Anchors = Record<(typeof SPENDS)[number], number | null>;

/** The largest harness means, where they are not pinned. */
export function anchorsOf(harnesses: HarnessTrials[], pinned: CompositeSettings['anchors']): Anchors {
  const anchor = (part: keyof Anchors): number | null => {
    const means = harnesses.filter(hasScores).flatMap((harness) => harness[part]?.sample.mean ?? []);
    return pinned[part] ?? (means.length ? Math.max(...means) : null);
  };
  return { tokens: anchor('tokens'), latency: anchor('latency'), cost: anchor('cost') };
}

/** The part of its weight that a trial loses. NaN where the figure or its anchor is unknown. */
function charge(weight: number, spent: number, anchor: number | null): number {
  if (!weight) return 0;
  if (anchor === null || Number.isNaN(spent)) return NaN;
  return anchor ? weight * (spent / anchor) : 0;
}

/** One trial's composite, which is not clamped. NaN where a figure that has weight is unknown. */
export function compositeFormula(
  weights: Weights,
  anchors: Anchors,
): (credited: boolean, quality: number, tokens: number, latency: number, cost: number) => number {
  const spendWeight = weights.tokens + weights.latency + weights.cost;
  return (credited, quality, tokens, latency, cost) => {
    if (!credited) return 0;
    const charged =
      charge(weights.tokens, tokens, anchors.tokens) +
      charge(weights.latency, latency, anchors.latency) +
      charge(weights.cost, cost, anchors.cost);
    return weights.quality * quality + (spendWeight - charged);
  };
}

/** Undefined where a figure that has weight is unknown. */
export function compositeOf(harness: HarnessTrials, weights: Weights, anchors: Anchors): Series | undefined {
  if (SPENDS.some((part) => weights[part] && (!harness[part] || anchors[part] === null))) return undefined;
  const formula = compositeFormula(weights, anchors);
  const [tokens, latency, cost] = SPENDS.map((part) => harness[part]?.sample.values);
  const values = columnOf(harness, ({ quality, outcome }, at) =>
    formula(outcome.credited, quality as number, tokens?.[at] ?? NaN, latency?.[at] ?? NaN, cost?.[at] ?? NaN),
  );
  const scores = harness.quality.sample;
  return {
    sample: sampleOf(values, scores.repeat),
    range: [0, 1],
    padding: { scores, weight: weights.quality },
  };
}

/** The mean alone. Where every trial earns credit the formula is linear, and the means of its parts are enough. */
export function meanComposite(harness: HarnessTrials, weights: Weights, anchors: Anchors): number {
  const mean = (series: Series | undefined): number => series?.sample.mean ?? NaN;
  if (!harness.scored.every(({ outcome }) => outcome.credited)) return mean(compositeOf(harness, weights, anchors));
  const { quality, tokens, latency, cost } = harness;
  return compositeFormula(weights, anchors)(true, mean(quality), mean(tokens), mean(latency), mean(cost));
}
