// How large a run would settle an unclear gap.
import { differenceOf, POPULATION_FROM, type Series, type VerdictScope } from '../stats/interval.ts';
import { levelsFor } from '../stats/levels.ts';
import { type RunSize, sizeToDecide } from '../stats/power.ts';
import { counted, largerRun } from '../text/wording.ts';
import { levelsOf, type Method } from './method.ts';

/** A gap that needs a run this many times as large is mostly noise, and so is any size that is worked out from it. */
const MOST_GROWTH = 10;

/** The run that would show the gap that was seen, under the scope that such a run would have. */
export function runToDecide(first: Series, second: Series, method: Method): RunSize | null {
  const { scope, isScopeFixed, comparisons } = method;
  const repeat = Math.min(first.sample.repeat, second.sample.repeat);
  const sizeUnder = (under: VerdictScope, alpha: number): RunSize | null => {
    const gap = differenceOf(first, second, under);
    return gap ? sizeToDecide(gap, gap.estimate, repeat, alpha) : null;
  };
  const size = sizeUnder(scope, levelsOf(method).alpha);
  if (!size?.cases || size.cases < POPULATION_FROM || (isScopeFixed && scope === 'suite')) return size;
  const needed = sizeUnder('population', levelsFor(size.cases, 'population', comparisons).alpha)?.cases;
  const cases = needed ? Math.max(needed, size.cases) : null;
  return cases || size.repeat ? { repeat: size.repeat, cases } : null;
}

/** Up to the next of 10, 15, 20 … 95, 100, 150 and so on. */
function roundedUp(count: number): number {
  const step = count < 10 ? 1 : 10 ** Math.floor(Math.log10(count)) / 2;
  return Math.ceil(count / step) * step;
}

/** The size in words, no more exact than the run that it was worked out from allows: "40 cases" or "over 240 cases". */
export function adviceOn(needed: RunSize, now: { cases: number; repeat: number }): string {
  const foreseen = (key: keyof RunSize): number | null => {
    const count = needed[key];
    return count && count <= MOST_GROWTH * now[key] ? roundedUp(count) : null;
  };
  const size = largerRun({ repeat: foreseen('repeat'), cases: foreseen('cases') });
  if (size) return size;
  return needed.cases && needed.cases > MOST_GROWTH * now.cases
    ? `over ${counted(MOST_GROWTH * now.cases, 'case')}`
    : `over ${counted(MOST_GROWTH * now.repeat, 'repeat')}`;
}
