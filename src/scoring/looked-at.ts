// The part of a trial that a criterion looks at: its `of`, then its `transform`, then its `extract`.
import { asText, isRecord, type Json, parseJson } from '../language/json.ts';
import { lastMatch } from '../language/regex.ts';
import type { Criterion } from '../plan/rubric.ts';
import { CallError, ValueError } from '../system/errors.ts';
import type { Caller, Mark, Subject } from './types.ts';

/** `excerpt` is what `extract` takes from `found`. With nothing to look at, it is the criterion's mark, negated or not. */
type Seen = { found: Json; excerpt?: string } | Mark;

function chosen({ of }: Criterion, subject: Subject): Seen {
  if (!of) return { found: subject.output };
  try {
    const found = subject.read(of, { output: subject.output }) as Json | undefined;
    if (found !== null && found !== undefined) return { found };
    return { score: 0, reason: `there is no ${of.references.map(({ text }) => text).join(' or ')}` };
  } catch (error) {
    if (!(error instanceof ValueError)) throw error;
    return { score: 0, reason: `its \`of\` cannot be worked out: ${error.message}` };
  }
}

async function transformed(criterion: Criterion, seen: Seen, subject: Subject, caller: Caller): Promise<Seen> {
  if (!criterion.transform || !('found' in seen)) return seen;
  const { module, steps } = criterion.transform;
  const evidence = subject.conduct?.evidence ?? {};
  const isNarrowed = criterion.of !== undefined;
  const input = { output: seen.found, case: subject.case, evidence, transform: steps, isNarrowed };
  const request = { name: module.name, arguments: input };
  const { result } = await caller.call('tool', module, request, { usable: ({ failed }) => !failed });
  const changed = result.failed ? undefined : parseJson(result.text);
  if (isRecord(changed)) return changed as Seen;
  throw new CallError('request', `The transform of \`${criterion.name}\` failed: ${result.text}`);
}

function extracted({ extract }: Criterion, seen: Seen): Seen {
  if (!extract || !('found' in seen)) return seen;
  const excerpt = lastMatch(extract, asText(seen.found));
  if (excerpt === undefined) return { score: 0, reason: `has nothing that matches /${extract.source}/` };
  return { found: seen.found, excerpt };
}

/** For a criterion that has no `transform`, and so needs no call. */
export function lookAt(criterion: Criterion, subject: Subject): Seen {
  return extracted(criterion, chosen(criterion, subject));
}

export async function lookThroughTransform(criterion: Criterion, subject: Subject, caller: Caller): Promise<Seen> {
  return extracted(criterion, await transformed(criterion, chosen(criterion, subject), subject, caller));
}
