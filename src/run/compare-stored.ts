import { compareRuns } from '../analysis/compare-runs.ts';
import type { TrialTable } from '../analysis/table.ts';
import { caseLabel } from '../report/case-label.ts';
import type { ComparisonReport } from '../report/sections/run-comparison.ts';
import type { StoredRun } from '../store/runs.ts';
import { editsBetween } from './edits.ts';

/** Two stored runs, each with its table, as `compare` and the page show them. */
export function compareStored(
  [before, after]: [StoredRun, StoredRun],
  [first, second]: [TrialTable, TrialTable],
): ComparisonReport {
  const comparison = compareRuns(first, second);
  const places = new Map(second.caseIds.map((id, index) => [id, index]));
  for (const flip of comparison.harnesses.flatMap(({ flipped }) => flipped)) {
    const label = caseLabel(flip.case, () => after.caseAt(places.get(flip.case) as number)?.fields);
    if (label) flip.label = label;
  }
  return { ...comparison, ...editsBetween(before, after) };
}
