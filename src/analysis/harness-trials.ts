import type { HarnessInfo } from '../results/run.ts';
import type { TrialOutcome } from '../results/trial.ts';
import { gradeOf } from '../scoring/grade.ts';
import { amountSeries, type Series, scoreSeries } from '../stats/interval.ts';
import { sampleOf } from '../stats/sample.ts';
import { sumOf } from './groups.ts';
import type { SnapshotUse } from './snapshots.ts';
import type { Columns, SharedResult, TrialTable } from './table.ts';

/** The share of a harness's answers that may lack a token count before its mean is unknown too. */
const MOST_UNCOUNTED = 0.1;

/** Tokens, cost and the composite are undefined where they are unknown. */
export interface Figures {
  quality: Series;
  tokens?: Series;
  latency?: Series;
  cost?: Series;
  composite?: Series;
  snapshots: readonly SnapshotUse[];
}

/** A result and how much of a harness's trials it makes up. */
export interface Tally extends SharedResult {
  count: number;
  /** Its weight in a mean of case means. Over a harness's scored results these sum to 1. */
  share: number;
}

/** One harness's trials, as the analysis reads them. */
export interface HarnessTrials extends Figures {
  info: HarnessInfo;
  columns: Columns;
  /** The table's results, under the criterion weights in force. */
  results: readonly SharedResult[];
  /** In the order of the cases, and so the same whatever the order of arrival. */
  scored: Tally[];
  errors: Tally[];
  /** Scored trials that reported no tokens, such as an agent's crashes. */
  uncounted: number;
}

/** The named criteria get their weights, and the others share what is left of 1 as they did before. */
export function reweigh<T extends SharedResult>(result: T, weights: Record<string, number>): T {
  const { outcome } = result;
  if (result.quality === null) return result;
  let named = 0;
  let others = 0;
  for (const { name, weight } of outcome.criteria) {
    if (Object.hasOwn(weights, name)) named += weights[name] as number;
    else others += weight;
  }
  const left = others ? Math.max(0, 1 - named) : 0;
  if (!(named + left)) return result;
  const criteria = outcome.criteria.map((criterion) => {
    const { name, weight } = criterion;
    const wanted = Object.hasOwn(weights, name) ? (weights[name] as number) : others && (weight / others) * left;
    return { ...criterion, weight: wanted / (named + left) };
  });
  return { ...result, outcome: { ...outcome, criteria }, quality: gradeOf(criteria, outcome.threshold).score };
}

export function delivers({ status, flags }: TrialOutcome): boolean {
  return status === 'delivered' && !flags?.includes('empty');
}

export function passes({ quality, outcome }: { quality: number | null; outcome: TrialOutcome }): boolean {
  return quality !== null && quality >= outcome.threshold;
}

/** A figure that follows from each trial's result, NaN where the trial has no score. */
export function columnOf(
  { columns, results }: Pick<HarnessTrials, 'columns' | 'results'>,
  figure: (result: SharedResult, at: number) => number,
): Float64Array {
  const values = new Float64Array(columns.result.length);
  for (let at = 0; at < values.length; at++) {
    const id = columns.result[at] as number;
    const result = id ? (results[id - 1] as SharedResult) : undefined;
    values[at] = !result || result.quality === null ? NaN : figure(result, at);
  }
  return values;
}

/** How many of the case's trials have a value. */
export function trialsInCase(values: Float64Array, index: number, repeat: number): number {
  let trials = 0;
  for (let at = index * repeat; at < (index + 1) * repeat; at++) if (!Number.isNaN(values[at])) trials++;
  return trials;
}

function talliesOf(columns: Columns, results: readonly SharedResult[], { sample }: Series): Tally[] {
  const { values, repeat, caseMeans, cases } = sample;
  const tallies = new Map<number, Tally>();
  for (let index = 0; index < caseMeans.length; index++) {
    const share = 1 / (cases * trialsInCase(values, index, repeat));
    for (let at = index * repeat; at < (index + 1) * repeat; at++) {
      const id = columns.result[at] as number;
      if (!id) continue;
      let tally = tallies.get(id);
      if (!tally) {
        const { outcome, quality, calls } = results[id - 1] as SharedResult;
        tally = { outcome, quality, calls, count: 0, share: 0 };
        tallies.set(id, tally);
      }
      tally.count++;
      if (tally.quality !== null) tally.share += share;
    }
  }
  return [...tallies.values()];
}

/** A trial that is marked in `uncounted` is taken to have spent the mean of the others. */
function amountsOf(column: Float64Array, { sample: scores }: Series, uncounted: number[] = []): Series | undefined {
  const values = column.slice();
  if (scores.trials < values.length) {
    for (let at = 0; at < values.length; at++) if (Number.isNaN(scores.values[at])) values[at] = NaN;
  }
  let sample = sampleOf(values, scores.repeat);
  if (uncounted.length > 0) {
    for (const at of uncounted) if (Number.isNaN(values[at])) values[at] = sample.mean;
    sample = sampleOf(values, scores.repeat);
  }
  return sample.trials === scores.trials ? amountSeries(sample) : undefined;
}

/** The places of the scored trials that have no token count, or none if they are too many to estimate. */
function uncountedTrials(columns: Columns, results: readonly SharedResult[], { sample }: Series): number[] {
  const places: number[] = [];
  let answered = 0;
  for (let at = 0; at < sample.values.length; at++) {
    if (!Number.isNaN(columns.tokens[at]) || Number.isNaN(sample.values[at])) continue;
    places.push(at);
    if (results[(columns.result[at] as number) - 1]?.outcome.credited) answered++;
  }
  return answered <= Math.max(1, MOST_UNCOUNTED * sample.trials) ? places : [];
}

/** As yet without a composite, whose anchors come from all harnesses. */
function fromColumns(
  info: HarnessInfo,
  columns: Columns,
  results: readonly SharedResult[],
  repeat: number,
): HarnessTrials {
  const scores = columnOf({ columns, results }, (result) => result.quality as number);
  const quality = scoreSeries(sampleOf(scores, repeat));
  const tallies = talliesOf(columns, results, quality);
  const uncounted = uncountedTrials(columns, results, quality);
  return {
    info,
    columns,
    results,
    quality,
    tokens: amountsOf(columns.tokens, quality, uncounted),
    latency: amountsOf(columns.latency, quality),
    cost: amountsOf(columns.cost, quality, uncounted),
    snapshots: columns.snapshots,
    scored: tallies.filter((tally) => tally.quality !== null),
    errors: tallies.filter((tally) => tally.quality === null),
    uncounted: uncounted.length,
  };
}

function harnessOf(
  table: TrialTable,
  info: HarnessInfo,
  results: readonly SharedResult[] = table.results,
): HarnessTrials {
  return fromColumns(info, table.columns.get(info.id) as Columns, results, table.header.repeat);
}

/** The harness as if it had run only the cases that are marked in `kept`. */
export function restrictedTo({ info, columns, results, quality }: HarnessTrials, kept: boolean[]): HarnessTrials {
  const { repeat } = quality.sample;
  const result = columns.result.map((id, at) => (kept[Math.floor(at / repeat)] ? id : 0));
  return fromColumns(info, { ...columns, result }, results, repeat);
}

/** The table must have the harness. */
export function harnessById(table: TrialTable, id: string): HarnessTrials {
  return harnessOf(table, table.header.harnesses.find((info) => info.id === id) as HarnessInfo);
}

/** In the spec's order. */
export function harnessesOf(table: TrialTable, criterionWeights?: Record<string, number>): HarnessTrials[] {
  const results = criterionWeights ? table.results.map((result) => reweigh(result, criterionWeights)) : table.results;
  return table.header.harnesses.map((info) => harnessOf(table, info, results));
}

export function hasScores({ quality }: Figures): boolean {
  return quality.sample.trials > 0;
}

/** The number of scored trials whose result passes the test. */
export function countTrials({ scored }: HarnessTrials, test: (tally: Tally) => unknown): number {
  return sumOf(scored, (tally) => (test(tally) ? tally.count : 0));
}
