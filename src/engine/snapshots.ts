import { snapshotsOf } from '../plan/children.ts';
import type { Call, CallRecord } from '../plan/effects.ts';
import type { Trial } from '../results/trial.ts';

/** Which snapshot of each model answered a trial's calls, and when it last did. */
export type Snapshots = NonNullable<Trial['snapshots']>;

/** Calls end in any order, so the list is kept sorted. */
export function noteSnapshots(snapshots: Snapshots, call: Call, record: CallRecord): void {
  for (const answered of snapshotsOf(call, record)) {
    const known = snapshots.find((other) => other[0] === answered[0] && other[1] === answered[1]);
    if (known) known[2] = Math.max(known[2], answered[2]);
    else if (snapshots.push(answered) > 1) snapshots.sort();
  }
}
