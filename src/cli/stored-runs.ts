import { TrialTable } from '../analysis/table.ts';
import type { StoredRun } from '../store/runs.ts';
import { EXIT, type Io, tell } from './io.ts';

/** The run's trials. Where its hash chain is broken there are none to trust: that is said, and the command fails. */
export function checkedTable(run: StoredRun, io: Io): TrialTable | undefined {
  const broken = run.brokenLink();
  if (broken === undefined) return TrialTable.of(run.header, run.trials());
  tell(
    io,
    `The hash chain of ${run.header.id} is broken at trial ${broken}: the stored run was changed after it was written.\n` +
      '  Restore the runs folder from a copy, or run the spec again.',
  );
  io.exitCode = EXIT.failed;
  return undefined;
}
