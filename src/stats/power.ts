// How large a run must be. Every answer aims at a verdict in four runs of five, by the usual approximation with t.
import { tQuantile } from './distributions.ts';
import { ALPHA, type Contrast, FEWEST_TRIALS, reach, scopeFor, type VerdictScope } from './interval.ts';
import { levelsFor } from './levels.ts';

const POWER = 0.8;
const MOST_TRIALS = 1_000_000;
const MOST_REPEATS = 1000;

/** Past this, t is within 1% of the normal, and a cap spares working out a new quantile for each size tried. */
const MOST_FREEDOM = 400;

/** The standard deviation of one trial under a graded rubric, assumed where none has been measured. */
const GRADED_SD = 0.15;

/** The variance and padding of a difference, scaled to a single pair of trials. */
interface Noise {
  variance: number;
  padding: number;
}

export interface RunSize {
  /** The repeats that would do with the same cases, and the cases that would do with the same repeats. */
  repeat: number | null;
  cases: number | null;
}

function detects(gap: number, noise: Noise, cases: number, repeat: number, alpha: number): boolean {
  const trials = cases * repeat;
  if (trials < FEWEST_TRIALS) return false;
  const freedom = Math.min(repeat > 1 ? trials - cases : cases - 1, MOST_FREEDOM);
  const variance = noise.variance / trials;
  const margin = tQuantile(POWER, freedom) * Math.sqrt(variance);
  return gap > reach(variance, freedom, noise.padding / trials ** 2, alpha) + margin;
}

/** The least whole number from `from` to `to` that is enough, by binary search. */
function least(from: number, to: number, enough: (size: number) => boolean): number | null {
  if (from > to || !enough(to)) return null;
  let [low, high] = [from, to];
  while (low < high) {
    const middle = Math.floor((low + high) / 2);
    if (enough(middle)) high = middle;
    else low = middle + 1;
  }
  return low;
}

/**
 * The run that would put one end of the interval within `gap` of the estimate, were the noise as seen.
 * A `gap` above 0 asks that of the lower end, and one below 0 of the upper.
 */
export function sizeToDecide(seen: Contrast, gap: number, repeat: number, alpha = ALPHA): RunSize | null {
  const units = seen.scope === 'suite' ? seen.trials : seen.cases;
  const noise = {
    variance: seen.freedom ? seen.variance * units : 2 * GRADED_SD ** 2,
    padding: (gap > 0 ? seen.down : seen.up) * units ** 2,
  };
  const enough = (cases: number, repeats: number): boolean => detects(Math.abs(gap), noise, cases, repeats, alpha);
  // Noise across cases does not say how much of it repeats would remove.
  const repeatsHelp = seen.scope === 'suite' || seen.cases === 1;
  const mostRepeats = Math.min(MOST_REPEATS, Math.floor(MOST_TRIALS / seen.cases));
  const each = seen.scope === 'suite' ? repeat : 1;
  const size = {
    repeat: repeatsHelp ? least(repeat + 1, mostRepeats, (repeats) => enough(seen.cases, repeats)) : null,
    cases: least(seen.cases + 1, Math.floor(MOST_TRIALS / each), (cases) => enough(cases, each)),
  };
  return size.repeat === null && size.cases === null ? null : size;
}

/**
 * The smallest true gap in quality that a run of this size would detect, to 0.001, for scores around 0.5:
 * under a graded rubric, and under one that is pass or fail. Null where even a gap of 1 would go undetected.
 */
export function detectableDifference(run: { cases: number; repeat: number; harnesses: number; scope?: VerdictScope }): {
  graded: number | null;
  passFail: number | null;
} {
  const scope = scopeFor(run.cases, run.scope);
  const { alpha } = levelsFor(run.cases, scope, run.harnesses - 1);
  // On new cases, repeats add nothing where a model answers a case the same way each time.
  const repeat = scope === 'suite' ? run.repeat : 1;
  const smallest = (trialVariance: (betterMean: number) => number): number | null => {
    const thousandths = least(1, 1000, (size) => {
      const better = 0.5 + size / 2000;
      const noise = { variance: 2 * trialVariance(better), padding: 2 * better ** 2 };
      return detects(size / 1000, noise, run.cases, repeat, alpha);
    });
    return thousandths && thousandths / 1000;
  };
  const binary = (mean: number): number => mean * (1 - mean);
  return { graded: smallest((mean) => Math.min(GRADED_SD ** 2, binary(mean))), passFail: smallest(binary) };
}
