// Verdicts that no figure gives: on a harness that was not run, and on one whose cases were dropped.
import { MOST_MISSING } from '../../analysis/regression.ts';
import type { Variant } from '../../plan/plan.ts';
import { counted, listedNames } from '../../text/wording.ts';
import type { Pairing } from './pairing.ts';
import type { CaseCounts, HarnessCheck } from './report.ts';

/** The verdict on a harness that was not run, or whose trials were the same on both sides. */
export function withoutFigures(
  candidate: Variant,
  pairing: Pairing,
  { shared }: CaseCounts,
): Pick<HarnessCheck, 'verdict' | 'reason'> {
  const uncompared = (reason: string) => ({ verdict: 'uncompared', reason }) as const;
  if (pairing.baseOf.has(candidate.info.id))
    return shared > 0 ? { verdict: 'unchanged' } : uncompared('No case is shared with the base.');
  const possible = pairing.possibleBases(candidate).map(({ info }) => info.id);
  if (possible.length > 0) {
    return uncompared(
      `The base has no such harness, and it is not clear whether it replaces ${listedNames(possible)}. ` +
        'Rename, remove and edit harnesses in separate changes.',
    );
  }
  return { verdict: 'added' };
}

/** A change must not get through by dropping or rewriting the cases that it fails. */
export function withCasesLeftOut(
  check: Pick<HarnessCheck, 'verdict'>,
  { removed, changed }: CaseCounts,
  total: number,
  tolerance: number,
): Pick<HarnessCheck, 'verdict' | 'reason'> {
  const leftOut = removed + changed;
  // Each case that is left out could hide a fall from 1 to 0.
  if (leftOut <= Math.min(tolerance, MOST_MISSING) * total || ['regressed', 'uncompared'].includes(check.verdict))
    return check;
  const reason = `${leftOut} of the base’s ${counted(total, 'case')} were removed or edited, so a loss on them would go unseen. Change the cases and the harnesses in separate steps.`;
  return { ...check, verdict: leftOut > total / 2 ? 'uncompared' : 'inconclusive', reason };
}
