// The summary of a race. Its variants ran on different cases, chosen by their scores, so their plain means cannot be
// compared. The ranks and scores are the race's own estimates, and nothing that needs a full run is given.
import type { RacePlace, RaceResult } from '../results/race.ts';
import { tidy } from '../stats/sample.ts';
import { amount, asName, counted, finePercent, listedNames, SIMULATED_WARNING, score, whole } from '../text/wording.ts';
import { sumOf } from './groups.ts';
import type { Estimate, HarnessSummary, Summary } from './summary.ts';

type RaceSummary = NonNullable<Summary['race']>;

const bare = (mean: number | null | undefined): Estimate | null =>
  typeof mean === 'number' ? { mean, sd: null, low: null, high: null } : null;

const trialsOf = ({ trials }: HarnessSummary): number => trials.scored + trials.errors;

function rowOf(
  harness: HarnessSummary,
  place: RacePlace | undefined,
  index: number,
  race?: RaceResult,
): HarnessSummary {
  const quality = place?.quality ?? null;
  const belowFloor = quality !== null && quality < (race?.floor ?? 0);
  return {
    ...harness,
    rank: quality === null ? null : index + 1,
    below_floor: belowFloor,
    possibly_best: quality !== null && !belowFloor && (index === 0 || place?.inDoubt === true),
    quality: bare(quality),
    composite: bare(race?.by === 'composite' ? place?.value : null),
    tokens: bare(harness.tokens?.mean),
    latency_ms: bare(harness.latency_ms?.mean),
    cost_usd: bare(harness.cost_usd?.mean),
    criteria: {},
    decisions: null,
    passes: null,
    classification: undefined,
    pairwise: undefined,
  };
}

/** The mean USD of each part of a harness's trial: its steps, setup, simulated user and judge. NaN where unknown. */
export function meanPricesOfTrial(harness: HarnessSummary, { judge, trials }: Summary): number[] {
  const others = [harness.setup, harness.conversation?.user].map((spend) => (spend ? (spend.cost_usd ?? NaN) : 0));
  return [harness.cost_usd?.mean ?? NaN, ...others, judge ? (judge.cost_usd ?? NaN) / trials.scored : 0];
}

/** What the trials that were not run would have cost, at each variant's mean. */
function savedBy(harnesses: HarnessSummary[], summary: Summary): number | null {
  const saved = sumOf(harnesses, (harness) => {
    const notRun = summary.cases * summary.repeat - trialsOf(harness);
    return sumOf(meanPricesOfTrial(harness, summary), (usd) => notRun * usd);
  });
  return Number.isNaN(saved) ? null : tidy(saved);
}

function standing(summary: Summary, { pick, settled, margin }: RaceSummary): string {
  const { harnesses, finished_at: finishedAt, ranked_by: by, composite, scale, stopped, findings } = summary;
  const [first, ...others] = harnesses;
  if (!finishedAt) return 'This race has not ended, so it has no pick.';
  if (!first?.quality) return 'No trial has a score, so the race has no pick.';
  if (findings.some(({ code }) => code === 'model-changed'))
    return 'The race has no pick: the replies come from two snapshots of a model.';
  if (harnesses.every(({ quality }) => !quality?.mean)) return 'The race has no pick: every trial scored 0.';
  if (pick === null)
    return `The race has no pick: no variant seems to reach the quality floor of ${score(composite.min_quality, scale)}.`;
  if (settled)
    return `The race picks ${asName(pick)}: on these cases its ${by} is very likely within ${amount(margin)} of the best.`;
  const open = others.filter(({ possibly_best, rank }) => possibly_best || rank === null).map(({ id }) => id);
  const when = { budget: 'the budget stopped the race', interrupted: 'the race was interrupted' };
  const doubt = open.length ? `${listedNames(open)} may be better` : 'its lead may be chance';
  return `${asName(pick)} led when ${stopped ? when[stopped] : 'the race ended'}, but ${doubt}.`;
}

/** `race` is undefined for one that was killed, or is under way. */
export function asRace(plain: Summary, margin: number, race: RaceResult | undefined): Summary {
  const byId = new Map(plain.harnesses.map((harness) => [harness.id, harness]));
  const harnesses = race
    ? race.places.map((place, index) => rowOf(byId.get(place.id) as HarnessSummary, place, index, race))
    : plain.harnesses.map((harness, index) => rowOf(harness, undefined, index));
  const [first] = harnesses;
  const hasPick =
    first?.possibly_best && first.quality?.mean && !plain.findings.some(({ code }) => code === 'model-changed');
  const trials = plain.trials.scored + plain.trials.errors;
  const figures: RaceSummary = {
    trials,
    of: plain.trials.planned,
    cached: race?.cached ?? 0,
    margin,
    pick: hasPick ? first.id : null,
    settled: race?.settled ?? false,
    saved_usd: savedBy(harnesses, plain),
    left_at: Object.fromEntries(
      race?.places.map(({ id, lastAt }) => [id, Math.min(trials, lastAt + race.cached)]) ?? [],
    ),
  };
  const summary: Summary = {
    ...plain,
    // The budget is one of the ways in which a race is meant to end.
    complete:
      first?.rank === 1 &&
      plain.stopped !== 'interrupted' &&
      !plain.trials.errors &&
      harnesses.every(({ rank }) => rank),
    race: figures,
    trials: { ...plain.trials, planned: trials },
    scope: 'suite',
    ranked_by: race?.by ?? 'quality',
    composite: { ...plain.composite, ...(race && { anchors: race.anchors, min_quality: race.floor }) },
    harnesses,
    sweeps: [],
    ablations: [],
    staircase: [],
    tags: [],
  };
  const verdict = [
    plain.simulated && SIMULATED_WARNING,
    standing(summary, figures),
    `It ran ${whole(trials)} of ${counted(figures.of, 'trial')} (${finePercent(trials / figures.of)}).`,
  ];
  return { ...summary, verdict: verdict.filter(Boolean).join(' ') };
}
