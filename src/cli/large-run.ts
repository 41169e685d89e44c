import { setFlagsFromString } from 'node:v8';
import type { Plan } from '../plan/plan.ts';
import { trialCount } from '../plan/queries.ts';

/** A smaller run is over before the extra compiling has paid off. */
const FEWEST_TRIALS = 10_000;

/** Node 20 makes thousands of calls before it optimises the code that makes them. Later versions lack this flag. */
export function optimiseSoonerIfLarge(plan: Plan): void {
  if (trialCount(plan) >= FEWEST_TRIALS && process.versions.node.startsWith('20.'))
    setFlagsFromString('--interrupt-budget=15000');
}
