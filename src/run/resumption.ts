// An app or an MCP server with no `version` keeps its replies for a run's resumption, unless it is seen to have changed.
import { SOURCE_FILE } from '../fingerprint/sources.ts';
import type { Plan } from '../plan/plan.ts';
import { modelsOf } from '../plan/queries.ts';
import { statOf } from '../system/paths.ts';

const PROMPT_FILE = /\.(md|prompt|j2|jinja2?|hbs)$/i;

/** When a file that could be such an app's code was last saved. Other files may be its logs or its database. */
export function lastEditOfApps(plan: Plan): number {
  if (![...modelsOf(plan), ...plan.tools.values()].some(({ unversioned }) => unversioned)) return 0;
  try {
    return plan.snapshot
      .projectFiles()
      .filter((path) => SOURCE_FILE.test(path) || PROMPT_FILE.test(path))
      .reduce((last, path) => Math.max(last, statOf(path)?.ctimeMs ?? 0), 0);
  } catch {
    // The project is too large to list, so it may have been edited.
    return Infinity;
  }
}
