// How a report shares out its chance of calling a harness better by luck. docs/numbers.md has the reasons.
import { ALPHA, POPULATION_FROM, type VerdictScope } from './interval.ts';

/** The chance of a false verdict that one test may have. */
export interface Levels {
  /** For quality, and for a composite whose gap also shows in one of its parts. */
  alpha: number;
  /** For tokens, latency and cost, whose real gaps are seldom subtle, and for any other composite. */
  strictAlpha: number;
}

/** Five figures are tested, and their chances add up: 3.5% + 4 × 0.2% stays under 5%. */
const FOR_NEW_CASES: Levels = { alpha: 0.035, strictAlpha: 0.002 };
const FOR_THESE_CASES: Levels = { alpha: ALPHA, strictAlpha: ALPHA };

export function levelsFor(cases: number, scope: VerdictScope, comparisons: number): Levels {
  const { alpha, strictAlpha } = scope === 'population' && cases >= POPULATION_FROM ? FOR_NEW_CASES : FOR_THESE_CASES;
  const among = Math.max(1, comparisons);
  return { alpha: alpha / among, strictAlpha: strictAlpha / among };
}
