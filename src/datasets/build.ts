import { asText, type Json, type JsonObject, parseJson } from '../language/json.ts';
import { type Position, UsageError } from '../system/errors.ts';
import { digest } from '../system/hash.ts';
import type { Case } from './case.ts';
import type { Roles } from './columns.ts';
import { DATASET_LIMITS } from './limits.ts';
import { type Row, tooLarge } from './row.ts';

export interface CaseHooks {
  /** The content of a `file://` value of a dataset file. Called only under `resolve: true`. */
  resolve(reference: string, at: Position): Json;
  /** The key for `Case.rubric`, given a case's rubric or the name of one. Finding a position is slow. */
  rubric(value: Json, at: () => Position): string;
  seen(item: Case): void;
}

const isReference = (value: Json): value is string => typeof value === 'string' && value.startsWith('file://');
const isUnfilled = (value: Json | undefined): boolean => value == null || (typeof value === 'string' && !value.trim());

/** What a row's case has from the hooks and from the rows before it, and so cannot be worked out again. */
export type Identity = Pick<Case, 'id' | 'rubric'>;

/** A row as a case. */
export function caseOf(row: Row, roles: Roles, { id, rubric }: Identity): Case {
  const { values } = row;
  const pick = (columns: Roles['visible']): JsonObject => {
    const picked: JsonObject = {};
    for (const { name, index } of columns) picked[name] = values[index] ?? null;
    return picked;
  };
  const isVisible = (index: number): boolean => roles.visible.some((column) => column.index === index);
  const item: Case = { id, fields: pick(roles.visible) };
  if (roles.id >= 0 && !('id' in item.fields) && isVisible(roles.id)) item.fields.id = id;
  if (roles.tags >= 0) {
    const tags = tagsOf(values[roles.tags] ?? null, row);
    if (tags.length > 0) item.tags = tags;
    if (isVisible(roles.tags)) item.fields.tags = tags;
  }
  // An empty cell is an answer that nobody filled in. As a text, every output would contain it.
  const gold = roles.gold < 0 ? null : (values[roles.gold] ?? null);
  if (row.cells ? !isUnfilled(gold) : gold !== null) item.gold = gold;
  if (roles.hidden.length > 0) item.hidden = pick(roles.hidden);
  if (rubric !== undefined) item.rubric = rubric;
  if (row.typed) item.typed = caseOf({ ...row, values: row.typed, typed: undefined }, roles, { id });
  return item;
}

/** Gives a row with its `file://` values read. Each file is read once. */
export function resolver(resolve: CaseHooks['resolve']): (row: Row) => Row {
  const contents = new Map<string, Json>();
  const resolved = (value: Json, row: Row): Json => {
    if (isReference(value)) {
      if (!contents.has(value)) contents.set(value, resolve(value, row.at()));
      return contents.get(value) ?? null;
    }
    if (typeof value !== 'object' || value === null) return value;
    if (Array.isArray(value)) return value.map((item) => resolved(item, row));
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, resolved(item, row)]));
  };
  return (row) => {
    const resolve = (value: Json): Json => resolved(value, row);
    return { ...row, values: row.values.map(resolve), typed: row.typed?.map(resolve) };
  };
}

/** Names the rows of one dataset, in order, and keeps their ids apart. */
export class CaseIds {
  /** Each id so far, with the number of rows that had it. */
  readonly #counts = new Map<string, number>();

  constructor(private readonly hooks: CaseHooks) {}

  identify(row: Row, roles: Roles): Identity {
    const id = this.#idOf(row.values, roles, row);
    const rubric = roles.rubric < 0 ? null : (row.values[roles.rubric] ?? null);
    return isUnfilled(rubric) ? { id } : { id, rubric: this.hooks.rubric(rubricOf(rubric, row), () => row.at()) };
  }

  #idOf(values: Json[], roles: Roles, row: Row): string {
    const given = roles.id < 0 ? null : values[roles.id];
    if (isUnfilled(given)) {
      const content = contentId(values, roles);
      let count = this.#count(content);
      if (count === 1) return content;
      while (this.#count(`${content}~${count}`) > 1) count++;
      return `${content}~${count}`;
    }
    if (typeof given === 'object') {
      throw new UsageError({ message: 'An id must be a text or a number.', at: row.at() });
    }
    // A copy, since a string cut from the file's text would keep all of that text alive.
    const id: string = JSON.parse(JSON.stringify(String(given).trim()));
    if (this.#count(id) === 1) return id;
    throw new UsageError({
      message: `An earlier case already has the id ${JSON.stringify(id)}.`,
      fix: /^\d[.,]\d+E\+\d+$/.test(id)
        ? 'A spreadsheet has rounded these ids. Format the column as text and enter them again.'
        : 'Give each case its own id, or name another column with `id:`.',
      at: row.at(),
    });
  }

  #count(id: string): number {
    const count = (this.#counts.get(id) ?? 0) + 1;
    this.#counts.set(id, count);
    return count;
  }
}

/** Each text goes in behind its length, which is as unambiguous as JSON and several times faster. */
function contentId(values: Json[], roles: Roles): string {
  let content = '';
  for (const { name, index } of roles.content) {
    const value = values[index];
    const text = typeof value === 'string' ? `"${value}` : JSON.stringify(value);
    content += `${name.length}:${name}${text.length}:${text}`;
  }
  return digest(content);
}

/** Measured with aliases written out, which is how a case is sent. */
export function checkSize(row: Row): void {
  let size = 0;
  const walk = (value: Json, depth: number): void => {
    size += typeof value === 'string' ? value.length + 2 : 2;
    if (size > DATASET_LIMITS.rowCharacters)
      throw tooLarge(`This case is over ${DATASET_LIMITS.rowCharacters >> 20} MB`, row.at());
    if (typeof value !== 'object' || value === null) return;
    if (depth > DATASET_LIMITS.nesting) {
      throw tooLarge(`This case is nested over ${DATASET_LIMITS.nesting} deep`, row.at(), 'Flatten it.');
    }
    for (const item of Object.values(value)) walk(item, depth + 1);
  };
  for (const value of row.values) walk(value, 1);
}

function tagsOf(value: Json, row: Row): string[] {
  const list = typeof value === 'string' ? splitTags(value) : [value].flat();
  if (list.some((tag) => typeof tag === 'object' && tag !== null)) {
    throw new UsageError({ message: '`tags` must be a list of names, such as [easy, maths].', at: row.at() });
  }
  return [...new Set(list.map((tag) => asText(tag).trim()).filter(Boolean))];
}

/** `a, b` or `a; b`, or a list as a data frame writes it into a cell: `['a', 'b']`. */
function splitTags(cell: string): Json[] {
  const inner = /^\s*\[(.*)\]\s*$/s.exec(cell)?.[1];
  if (inner === undefined) return cell.split(/[,;]/);
  return (parseJson(cell) as Json[] | undefined) ?? inner.split(',').map((tag) => tag.trim().replace(/^'(.*)'$/, '$1'));
}

function rubricOf(value: Json, row: Row): Json {
  if (typeof value !== 'string') return value;
  const text = value.trim();
  if (isReference(text)) {
    throw new UsageError({
      message: 'This rubric is a file, but the files that a dataset names are not read by default.',
      fix: 'If you trust the dataset, write: cases: { from: file://…, resolve: true }',
      at: row.at(),
    });
  }
  return value.trimStart().startsWith('{') ? (parseJson(value) ?? value) : value.trim();
}
