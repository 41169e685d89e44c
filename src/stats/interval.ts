// One interval serves means, comparisons and `check`: Student's t, widened for one unseen worst-case trial.
// Without that padding, three equal scores would give an interval of no width. docs/numbers.md has the method.
import { normalQuantile, tQuantile } from './distributions.ts';
import { pickCases, type Sample, tidy } from './sample.ts';

export const ALPHA = 0.05;

/** Three trials against three cannot reach a two-sided permutation p below 0.10. */
export const FEWEST_TRIALS = 4;

/** `suite` describes these cases; `population` describes similar unseen ones. */
export type VerdictScope = 'suite' | 'population';

export const POPULATION_FROM = 10;

/** A harness is picked for new inputs, so verdicts are about those once there are enough cases to tell. */
export function scopeFor(cases: number, specScope?: VerdictScope): VerdictScope {
  return specScope ?? (cases >= POPULATION_FROM ? 'population' : 'suite');
}

export interface Series {
  sample: Sample;
  /** The values that a mean can have. */
  range: readonly [number, number];
  /** The scores from 0 to 1 that the figure depends on, and how strongly. Absent for tokens, time and money. */
  padding?: { scores: Sample; weight: number };
}

/** A mean or a difference, ready for an interval at any level. */
export interface Contrast {
  estimate: number;
  variance: number;
  /** 0 where there can be no interval. */
  freedom: number;
  /** The squared shifts that one unseen worst-case trial on each side would cause. */
  down: number;
  up: number;
  range: readonly [number, number];
  scope: VerdictScope;
  cases: number;
  /** Of the side that has fewer. */
  trials: number;
  paired: boolean;
}

export interface Interval {
  low: number;
  high: number;
}

export function scoreSeries(sample: Sample): Series {
  return { sample, range: [0, 1], padding: { scores: sample, weight: 1 } };
}

export function amountSeries(sample: Sample): Series {
  return { sample, range: [0, Infinity] };
}

/** The series with `change` made to each of its samples. */
export function mapSeries({ sample, range, padding }: Series, change: (sample: Sample) => Sample): Series {
  const changed = change(sample);
  const scores = padding && (padding.scores === sample ? changed : change(padding.scores));
  return { sample: changed, range, padding: padding && scores && { scores, weight: padding.weight } };
}

function shift({ sample, padding }: Series, scope: VerdictScope, towards: 0 | 1): number {
  if (!padding) return 0;
  return ((padding.weight * (towards - padding.scores.mean)) / (scope === 'suite' ? sample.size : sample.cases)) ** 2;
}

/** The variance of the mean of the case means of `a`, less those of `b`, over similar cases. */
function varianceAcrossCases(a: Sample, b?: Sample): number {
  let cases = 0;
  let mean = 0;
  let squares = 0;
  for (let index = 0; index < a.caseMeans.length; index++) {
    const value = (a.caseMeans[index] as number) - (b ? (b.caseMeans[index] as number) : 0);
    if (Number.isNaN(value)) continue;
    const step = value - mean;
    mean += step / ++cases;
    squares += step * (value - mean);
  }
  return squares / (cases - 1) / cases;
}

/** The variance of the mean difference, trial by trial. Undefined unless both have the same trials. */
function pairedVariance(a: Sample, b: Sample): number | undefined {
  if (a.trials !== b.trials) return undefined;
  const repeat = Math.min(a.repeat, b.repeat);
  let pairs = 0;
  let squares = 0;
  for (let index = 0; index < a.caseMeans.length; index++) {
    const mean = (a.caseMeans[index] as number) - (b.caseMeans[index] as number);
    for (let at = 0; at < repeat; at++) {
      const gap = (a.values[index * a.repeat + at] as number) - (b.values[index * b.repeat + at] as number) - mean;
      if (Number.isNaN(gap)) continue;
      pairs++;
      squares += gap * gap;
    }
  }
  return pairs === a.trials ? squares / (a.freedom * a.size) : undefined;
}

/** Where no case has two trials, the spread within cases is unknown, so the scope is always `population`. */
export function meanOf(series: Series, wanted: VerdictScope = 'suite'): Contrast {
  const { sample, range } = series;
  const scope = sample.freedom ? wanted : 'population';
  return {
    estimate: sample.mean,
    variance: scope === 'suite' ? sample.variance : varianceAcrossCases(sample),
    freedom: scope === 'suite' ? sample.freedom : sample.cases - 1,
    down: shift(series, scope, 0),
    up: shift(series, scope, 1),
    range,
    scope,
    cases: sample.cases,
    trials: sample.trials,
    paired: false,
  };
}

/** Both series without the cases that either has no score for. */
export function onSharedCases(a: Series, b: Series): [Series, Series] {
  const slots = a.sample.caseMeans.length;
  if (a.sample.cases === slots && b.sample.cases === slots) return [a, b];
  const shared: number[] = [];
  for (let index = 0; index < slots; index++) {
    if (!Number.isNaN((a.sample.caseMeans[index] as number) + (b.sample.caseMeans[index] as number)))
      shared.push(index);
  }
  if (shared.length === a.sample.cases && shared.length === b.sample.cases) return [a, b];
  const pick = (sample: Sample): Sample => pickCases(sample, shared);
  return [mapSeries(a, pick), mapSeries(b, pick)];
}

/** `first` minus `second`, on the cases that both have scored. Undefined where there are none. */
export function differenceOf(first: Series, second: Series, wanted: VerdictScope = 'suite'): Contrast | undefined {
  const [left, right] = onSharedCases(first, second);
  const a = left.sample;
  const b = right.sample;
  if (!a.cases) return undefined;
  const scope = a.freedom && b.freedom ? wanted : 'population';
  const paired = pairedVariance(a, b);
  return {
    estimate: a.mean - b.mean,
    variance: scope === 'suite' ? (paired ?? a.variance + b.variance) : varianceAcrossCases(a, b),
    freedom: scope === 'suite' ? Math.min(a.freedom, b.freedom) : a.cases - 1,
    down: shift(left, scope, 0) + shift(right, scope, 1),
    up: shift(left, scope, 1) + shift(right, scope, 0),
    range: [left.range[0] - right.range[1], left.range[1] - right.range[0]],
    scope,
    cases: a.cases,
    trials: Math.min(a.trials, b.trials),
    paired: paired !== undefined,
  };
}

/** How far the interval reaches on the side whose squared padding is given. */
export function reach(variance: number, freedom: number, padding: number, alpha: number): number {
  const level = 1 - alpha / 2;
  return Math.sqrt(tQuantile(level, freedom) ** 2 * variance + normalQuantile(level) ** 2 * padding);
}

export function intervalOf(contrast: Contrast, alpha = ALPHA): Interval | undefined {
  const { estimate, variance, freedom, down, up, range } = contrast;
  if (!freedom) return undefined;
  // A composite leaves its range where a harness spends far more than a pinned anchor.
  const [least, most] = estimate < range[0] || estimate > range[1] ? [-Infinity, Infinity] : range;
  return {
    low: tidy(Math.max(least, estimate - reach(variance, freedom, down, alpha))),
    high: tidy(Math.min(most, estimate + reach(variance, freedom, up, alpha))),
  };
}

/** 1 where the difference is clearly above 0, −1 where clearly below, and otherwise 0. */
export function signOf({ estimate, variance, freedom, down, up, trials }: Contrast, alpha = ALPHA): -1 | 0 | 1 {
  if (!freedom || trials < FEWEST_TRIALS) return 0;
  if (Math.abs(estimate) <= reach(variance, freedom, estimate > 0 ? down : up, alpha)) return 0;
  return estimate > 0 ? 1 : -1;
}
