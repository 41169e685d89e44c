import { type CheckOptions, checkSpec } from '../check/check.ts';
import type { CheckReport } from '../check/report.ts';
import { type StoreOptions, usingRuns } from '../store/folder.ts';

/** Runs what changed in a spec since `options.base`, a git ref or another spec, and gives a verdict on each harness. */
export function check(path: string, options: StoreOptions & CheckOptions): Promise<CheckReport> {
  return usingRuns(options, (folder) => checkSpec(path, folder, options));
}
