import { TrialTable } from '../analysis/table.ts';
import { BrokenChainError } from '../errors.ts';
import type { StoredRun } from '../store/runs.ts';
import type { RunFooter } from '../trial.ts';

/** A stored run's trials. Where its hash chain is broken there are none to trust, and this throws. */
export function storedTable(run: StoredRun): { table: TrialTable; footer?: RunFooter } {
  // Read before the trials, so that a run which ends meanwhile is not taken for one that left some out.
  const { footer } = run.status();
  const broken = run.brokenLink();
  if (broken === undefined) return { table: TrialTable.of(run.header, run.trials()), footer };
  throw new BrokenChainError(
    `The hash chain of ${run.header.id} is broken at trial ${broken}: the stored run was changed after it was written.\n` +
      '  Restore the runs folder from a copy, or run the spec again.',
  );
}
