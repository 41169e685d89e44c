// A verifier's command mixes the user's scripts with a model's code. Only an error in the first is no model's fault.
import type { OwnTexts } from '../../../plan/plan.ts';
import type { Site } from '../../source/site.ts';
import type { Context } from '../context.ts';
import { asIs, dependsOnCaseAlone, template } from '../value.ts';

/** The parts of a command's `files` or arguments that read nothing but the spec and the case. */
export function ownTextsOf(site: Site, context: Context): OwnTexts {
  // What it reads was noted when the whole was compiled.
  const value = template(site, { ...context, reads: [] }, asIs);
  if (dependsOnCaseAlone(value, context)) return { parts: [value], isAll: true };
  const inner = typeof site.value === 'object' ? site.entries() : [];
  return { parts: inner.flatMap(([, child]) => ownTextsOf(child, context).parts), isAll: false };
}
