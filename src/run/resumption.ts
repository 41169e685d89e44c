// An app or an MCP server with no `version` keeps its replies for a run's resumption, unless it is seen to have changed.
import { SOURCE_FILE } from '../fingerprint/sources.ts';
import type { Plan } from '../plan/plan.ts';
import { modelsOf } from '../plan/queries.ts';
import type { Attempt } from '../store/store.ts';
import { statOf } from '../system/paths.ts';

const PROMPT_FILE = /\.(md|prompt|j2|jinja2?|hbs)$/i;
/** An app may write its log or its database for this long after its last reply. */
const SETTLING_MS = 2000;

/** When each file of the project was last saved. Undefined where the project is too large to list. */
function savesOf({ snapshot }: Plan): { at: number; isCode: boolean }[] | undefined {
  try {
    return snapshot.projectFiles().map((path) => ({
      at: statOf(path)?.ctimeMs ?? 0,
      isCode: SOURCE_FILE.test(path) || PROMPT_FILE.test(path),
    }));
  } catch {
    return undefined;
  }
}

/**
 * Gives a function that says whether such an app may have been edited since an earlier attempt. Code and prompts count
 * from the attempt's start. Any other file may be the app's own, so it counts only once the app was no longer asked.
 */
export function editsToApps(plan: Plan): (attempt: Attempt) => boolean {
  if (![...modelsOf(plan), ...plan.tools.values()].some(({ unversioned }) => unversioned)) return () => false;
  let saves: ReturnType<typeof savesOf>;
  return ({ startedAt, lastReplyAt, resumedAt }) => {
    saves ??= savesOf(plan);
    const quietFrom = lastReplyAt() + SETTLING_MS;
    return saves?.some(({ at, isCode }) => at > startedAt && (isCode || (at > quietFrom && at < resumedAt))) ?? true;
  };
}
