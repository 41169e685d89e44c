// A verifier's command mixes the user's scripts with a model's code. Only an error in the first is no model's fault.
import type { OwnTexts, Value } from '../../../plan/plan.ts';
import type { Site } from '../../source/site.ts';
import type { Context } from '../context.ts';
import { asIs, template } from '../value.ts';

/** The parts of a command's `files` or arguments that read nothing but the spec and the case. */
export function ownTextsOf(site: Site, context: Context): OwnTexts {
  const isOwn = ({ references }: Value): boolean =>
    references.every(
      ({ path: [root, name] }) =>
        root === 'case' || (root === 'vars' && Object.hasOwn(context.fixedVars, String(name))),
    );
  // What it reads was noted when the whole was compiled.
  const value = template(site, { ...context, reads: [] }, asIs);
  if (isOwn(value)) return { parts: [value], isAll: true };
  const inner = typeof site.value === 'object' ? site.entries() : [];
  return { parts: inner.flatMap(([, child]) => ownTextsOf(child, context).parts), isAll: false };
}
