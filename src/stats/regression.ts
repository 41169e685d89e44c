import { type Contrast, intervalOf } from './interval.ts';

export type RegressionVerdict = 'pass' | 'regressed' | 'inconclusive';

interface RegressionTest {
  verdict: RegressionVerdict;
  /** The drop seems too large but is not yet clear, so that a second stage with more repeats is worth its price. */
  suspect: boolean;
}

/** Whether a change is a loss beyond the tolerance, where more is better. */
export function testForRegression(change: Contrast, tolerance: number, alpha: number): RegressionTest {
  const interval = intervalOf(change, alpha);
  // A drop of just the tolerance, such as from 0.9 to 0.85, must not pass for more by a rounding error.
  const dropped = change.estimate < -tolerance * (1 + 1e-9);
  if (interval && dropped && interval.high < 0) return { verdict: 'regressed', suspect: false };
  if (interval && interval.low >= -tolerance) return { verdict: 'pass', suspect: false };
  return { verdict: 'inconclusive', suspect: dropped };
}
