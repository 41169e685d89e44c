// The right answers that a check compares an output with.
import { asText, isRecord, parseJson } from '../language/json.ts';
import { listIn, QUOTED } from '../language/list.ts';
import { splitThinking } from '../language/thinking.ts';

/** A record's `text` as Python prints it, which is how pandas saves SQuAD's answers in a CSV file. */
const PRINTED_TEXT = new RegExp(String.raw`'text': (?:array\()?(?:\[((?:${QUOTED}|[\s,])*)\]|(${QUOTED}))`, 'gs');

/** The answers in SQuAD's `[{ text }]` or `{ text: [] }`, where a cell spells it. */
export function recordedIn(cell: string): string[] | undefined {
  const parsed = /^\s*[[{].*"text"/s.test(cell) ? parseJson(cell) : undefined;
  if ([parsed].flat().some((item) => isRecord(item) && 'text' in item)) return answersIn(parsed);
  const printed = /^\s*\[?\{'/.test(cell) ? [...cell.matchAll(PRINTED_TEXT)] : [];
  return printed.length > 0 ? printed.flatMap(([, list, one]) => answersIn(`[${list ?? one}]`)) : undefined;
}

/**
 * One answer, or a list of them. A cell is a list only if it is written as one, with quotes inside brackets, since a
 * sentence has commas too. SQuAD's `[{ text }]` and `{ text: [] }` count as well.
 */
export function answersIn(value: unknown): string[] {
  if (Array.isArray(value)) return value.flatMap((item) => (isRecord(item) ? answersIn(item) : asText(item)));
  if (isRecord(value) && 'text' in value) return answersIn(value.text);
  const text = asText(value);
  if (/^\s*\[\s*(["'].*["']\s*)?\]\s*$/s.test(text)) return listIn(text).map(asText);
  return recordedIn(text) ?? [text];
}

/** What a check looks at, as text and without a model's inline reasoning. */
export function answerText(found: unknown): string {
  const text = asText(found);
  return text.includes('think>') ? splitThinking(text).text : text;
}

/** A measure from 0 to 1 as a score: itself, or with a threshold 0 or 1. */
export function measured(
  name: string,
  value: number,
  threshold: number | undefined,
): { score: number; reason: string } {
  const reason = `its ${name} is ${Number(value.toFixed(4))}`;
  if (threshold === undefined) return { score: Math.min(1, Math.max(0, value)), reason };
  // A value that equals the threshold must not miss it by a rounding error.
  const passes = value >= threshold - 1e-9;
  return { score: Number(passes), reason: `${reason}, ${passes ? 'at least' : 'under'} ${threshold}` };
}
