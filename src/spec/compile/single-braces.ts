import { isRecord } from '../../language/json.ts';
import { folded } from '../../text/folded.ts';
import type { Site } from '../source/site.ts';
import type { Compilation } from './context.ts';

const PLACEHOLDER = /(?<![{\w\\])\{ ?(?:case\.)?([\p{L}_][\p{L}\d_ -]*?) ?\}(?!\})/gu;

function promptsIn(steps: Site): Site<string>[] {
  return steps.entries().flatMap(([, step]: [string, Site]) => {
    if (!isRecord(step.value)) return [];
    const messages = step
      .at('messages')
      .entries()
      .map(([, message]: [string, Site]) => message.at('content'));
    const texts = [step.at('prompt'), step.at('system'), ...messages].filter(({ value }) => typeof value === 'string');
    return [...(texts as Site<string>[]), ...promptsIn(step.at('steps'))];
  });
}

const placeholderOf = (name: string): string => `{{case.${/^[\p{L}\d_]+$/u.test(name) ? name : `[${name}]`}}}`;

/** Refuses a prompt that would be the same for cases that differ. `{text}` is a placeholder in Python, but plain text here. */
export function refuseSingleBraces({ spec, columns, problems }: Compilation): void {
  const names = Object.keys(columns?.visible ?? {});
  if (!columns?.differ || names.every((column) => column === 'id' || column === 'tags')) return;
  // A column that the rubric reads may be there for scoring alone.
  const unread = names.find((column) => column !== 'id' && column !== 'tags' && !columns.isUsed(column));
  let hasBraces = false;
  for (const [, harness] of spec.at('harnesses').entries() as [string, Site][]) {
    for (const prompt of promptsIn(harness.at('steps'))) {
      for (const [typed, name = ''] of prompt.value.matchAll(PLACEHOLDER)) {
        const column = names.find((column) => folded(column) === folded(name));
        // Beside a harness that reads the cases, one that does not may be a deliberate control.
        const isAmiss =
          !columns.isRead ||
          (column && !/\bcase[.[}]|"use":/.test(JSON.stringify(harness.value).replace(PLACEHOLDER, '')));
        if (!isAmiss) continue;
        const meant = column ?? unread ?? name;
        hasBraces = true;
        problems.add(
          prompt.position(typed),
          `\`${typed}\` is plain text, so every case would get the same prompt`,
          `A placeholder has double braces: ${placeholderOf(meant)}.`,
        );
        break;
      }
    }
  }
  if (columns.isRead || hasBraces || !unread) return;
  const [prompt] = (spec.at('harnesses').entries() as [string, Site][]).flatMap(([, own]) =>
    promptsIn(own.at('steps')),
  );
  // A harness with a fault of its own was not read to its end.
  if (prompt && !problems.any)
    problems.add(
      prompt.position(),
      'no harness reads a field of the cases, so every case would get the same prompt',
      `Put one in, as in ${placeholderOf(unread)}. If the fields are for scoring alone, list them under \`cases.hide\`.`,
    );
}
