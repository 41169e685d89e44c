import { resolve } from 'node:path';
import { asText } from '../../../language/json.ts';
import { isEmpty } from '../../../language/values.ts';
import type { Value } from '../../../plan/plan.ts';
import { workspaceIn } from '../../../sandbox/workspace/handle.ts';
import type { Workspace } from '../../../sandbox/workspace/types.ts';
import { ValueError } from '../../../system/errors.ts';
import { isInside } from '../../../system/paths.ts';
import type { Site } from '../../source/site.ts';
import type { Context } from '../context.ts';
import { asIs, BROKEN, dependsOnCaseAlone, fixed, template } from '../value.ts';

const readsStep = ({ references }: Value): boolean =>
  references.some(({ path: [root] }) => root !== 'case' && root !== 'vars');

/** Such as `{{steps.work.workspace}}`. It is empty where that step has not run. */
function earlierResult(site: Site, raw: Value): Value<Workspace | undefined> {
  if (!/^\{\{[^{}]+\.workspace\s*\}\}$/.test(String(site.value))) {
    throw new ValueError(
      'a workspace’s path can depend on `case` and `vars` only',
      'To go on where another step ended, write "{{steps.NAME.workspace}}".',
    );
  }
  return { references: raw.references, read: (scope) => workspaceIn(raw.read(scope)) };
}

/** Each case's folder is read now, so that a missing one shows before anything is paid for. */
function projectFolder(site: Site, raw: Value, context: Context): Value<Workspace | undefined> {
  const { files, cases } = context.compilation;
  const { folder } = site.origin.file;
  const readsCase = raw.references.some(({ path: [root] }) => root === 'case');
  // A dataset may come from anywhere, so it chooses only among the folders under the part that the spec spells out.
  const fixedPart = String(site.value).replace(/[^/]*\{\{.*/s, '');
  const open = (value: unknown): Workspace | undefined => {
    if (isEmpty(value)) return undefined;
    const path = resolve(folder, asText(value));
    const top = resolve(folder, fixedPart);
    if (readsCase && (path === top || !isInside(path, top))) {
      const fix = 'Spell out the folder that holds them all, as in "../tasks/{{case.repo}}".';
      throw new ValueError(`the workspace \`${asText(value)}\` is not under \`${fixedPart || './'}\``, fix);
    }
    return files.workspace(path);
  };
  const value: Value<Workspace | undefined> = raw.fixed
    ? fixed(open(raw.fixed.value))
    : { references: raw.references, read: (scope, onMissing) => open(raw.read(scope, onMissing)) };
  const digests = new Set([value.fixed?.value?.digest]);
  for (const item of readsCase && dependsOnCaseAlone(raw, context) ? (cases?.() ?? []) : []) {
    let isLacking = false;
    const path = raw.read({ case: item.fields, vars: context.fixedVars }, () => {
      isLacking = true;
    });
    try {
      if (!isLacking) digests.add(open(path)?.digest);
    } catch (error) {
      if (!(error instanceof ValueError)) throw error;
      // The step may never run for this case.
      if (!context.conditional) throw new ValueError(`for the case \`${item.id}\`, ${error.message}`, error.fix);
    }
  }
  context.uses.push([...digests].join());
  return value;
}

/** A folder or an earlier step's result. Of a list, the first that is there counts. */
export function workspaceAt(site: Site, context: Context): Value<Workspace | undefined> | undefined {
  if (site.value === undefined) return undefined;
  const choices = site.listed().map((entry: Site) => {
    const raw = template(entry, context, asIs);
    if (raw === BROKEN) return BROKEN;
    const compile = (): Value<Workspace | undefined> =>
      readsStep(raw) ? earlierResult(entry, raw) : projectFolder(entry, raw, context);
    return context.compilation.problems.attempt(entry, compile) ?? BROKEN;
  });
  return {
    references: choices.flatMap(({ references }) => references),
    read(scope, onMissing) {
      for (const choice of choices) {
        const workspace = choice.read(scope, onMissing);
        if (workspace) return workspace;
      }
      return undefined;
    },
  };
}
