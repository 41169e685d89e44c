// Checks that look at a list, such as the passages that a harness retrieved or the tools that it called.
import { structuresIn } from '../language/find-json.ts';
import { asText, isRecord, parseJson } from '../language/json.ts';
import { BULLET, itemsOf, listIn } from '../language/list.ts';
import { areEqual, isEmpty, quoted } from '../language/values.ts';
import type { Measure } from '../plan/rubric.ts';
import { ValueError } from '../system/errors.ts';

const MOST_NAMED = 5;

export function quotedItems(items: unknown[]): string {
  const more = items.length - MOST_NAMED;
  return items.slice(0, MOST_NAMED).map(quoted).join(', ') + (more > 0 ? ` and ${more} more` : '');
}

const trimmed = (item: unknown): unknown => (typeof item === 'string' ? item.trim() : item);

/** A reply may number more lines than a cell does, where four digits are likelier a year. */
const REPLY_BULLET = new RegExp(String.raw`${BULLET.source}|^\d+[.)]\s+`, 'u');
const withoutBullet = (line: string): string => line.replace(REPLY_BULLET, '');

/** A text gives its JSON list, or else its lines without their bullets, or else the items of its one line. */
function listInOutput(found: unknown): unknown[] {
  if (Array.isArray(found)) return found;
  if (isRecord(found)) throw new ValueError(`${quoted(found)} is not a list`);
  const text = asText(found).trim();
  const json = parseJson(text);
  const list = Array.isArray(json) ? json : structuresIn(text).findLast(Array.isArray);
  if (list) return list;
  const lines = text.split(/\s*\n\s*/);
  if (lines.length > 1) return lines.map(withoutBullet);
  // In a lone line, `、` separates items.
  return listIn(/^\d+、/.test(text) ? text : withoutBullet(text));
}

/** The share of the wanted items that are in the list, or among its first `k`. */
export function recall(value: unknown, k: number | undefined): Measure {
  const wanted = [
    ...new Map(
      itemsOf(value)
        .map(trimmed)
        .map((item) => [asText(item), item]),
    ).values(),
  ];
  if (wanted.length === 0) throw new ValueError('there are no items to recall', 'Give `value` a list of them.');
  return (found) => {
    const items = listInOutput(found).slice(0, k).map(trimmed);
    if (items.some(isRecord) && !wanted.some(isRecord))
      return {
        score: 0,
        reason: 'its items are records, and those to recall are not. Try `of: LIST.map(item, item.id)`',
      };
    const missed = wanted.filter((one) => !items.some((item) => areEqual(item, one)));
    const count = `has ${wanted.length - missed.length} of ${wanted.length}${k ? ` in its first ${k}` : ''}`;
    return {
      score: (wanted.length - missed.length) / wanted.length,
      reason: missed.length > 0 ? `${count}, and lacks ${quotedItems(missed)}` : count,
    };
  };
}

/** Whether `given` has all that `wanted` has. A map may have more keys, at any depth. */
function covers(given: unknown, wanted: unknown): boolean {
  if (Array.isArray(given) && Array.isArray(wanted))
    return given.length === wanted.length && wanted.every((item, index) => covers(given[index], item));
  if (!isRecord(given) || !isRecord(wanted)) return areEqual(given, wanted);
  return Object.entries(wanted).every(([key, item]) => Object.hasOwn(given, key) && covers(given[key], item));
}

/** A spreadsheet's cell spells a map as JSON. */
const parsed = (value: unknown): unknown =>
  typeof value === 'string' && /^\s*\{/.test(value) ? (parseJson(value) ?? value) : value;

/** Whether a tool was called. `value` is its name, or `{ name, arguments }` with some of its arguments. */
export function toolCalled(value: unknown): Measure {
  const written = parsed(value);
  const { name, arguments: args, ...stray }: Record<string, unknown> = isRecord(written) ? written : { name: written };
  const wanted = parsed(args) ?? {};
  if (typeof name !== 'string' || isEmpty(name) || !isRecord(wanted) || !isEmpty(stray))
    throw new ValueError(
      `${quoted(value)} names no tool call`,
      'Give a tool’s name, or { name: refund, arguments: { order: A1 } }.',
    );
  return (found) => {
    const calls = listInOutput(found).filter(isRecord);
    const ofTool = calls.filter((call) => call.name === name.trim());
    if (ofTool.some((call) => isEmpty(wanted) || covers(parsed(call.arguments), wanted)))
      return { score: 1, reason: `called ${name}${isEmpty(wanted) ? '' : ` with ${quoted(wanted)}`}` };
    if (ofTool.length > 0)
      return {
        score: 0,
        reason: `called ${name} with ${quotedItems(ofTool.map((call) => call.arguments))}, not ${quoted(wanted)}`,
      };
    const others = [...new Set(calls.map((call) => call.name))];
    return {
      score: 0,
      reason: others.length > 0 ? `called ${quotedItems(others)}, but not ${name}` : 'called no tool',
    };
  };
}
