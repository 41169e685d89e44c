import { type Position, UsageError } from '../../errors.ts';
import { digest } from '../../hash.ts';
import { asText, type Json, type JsonObject, parseJson } from '../../json.ts';
import type { Case } from '../case.ts';
import type { Roles } from './columns.ts';
import { LIMITS, type Row, tooLarge } from './row.ts';

export interface CaseHooks {
  /** The content of a `file://` value of a dataset file. Called only under `resolve: true`. */
  resolve(reference: string, at: Position): Json;
  /** The key for `Case.rubric`, given a case's rubric or the name of one. */
  rubric(value: Json, at: Position): string;
  seen(item: Case): void;
}

const isReference = (value: Json): value is string => typeof value === 'string' && value.startsWith('file://');
const isEmpty = (value: Json | undefined): boolean => value == null || (typeof value === 'string' && !value.trim());

/** Turns rows into cases, and keeps their ids apart. */
export class CaseBuilder {
  /** Each id so far, with the number of rows that had it. */
  readonly #counts = new Map<string, number>();

  constructor(
    private readonly hooks: CaseHooks,
    private readonly resolves: boolean,
  ) {}

  build(row: Row, roles: Roles): Case {
    checkSize(row);
    const values = this.resolves ? row.values.map((value) => this.#resolved(value, row)) : row.values;
    const pick = (columns: Roles['visible']): JsonObject => {
      const picked: JsonObject = {};
      for (const { name, index } of columns) picked[name] = values[index] ?? null;
      return picked;
    };
    const isVisible = (index: number): boolean => roles.visible.some((column) => column.index === index);
    const item: Case = { id: this.#idOf(values, roles, row), fields: pick(roles.visible) };
    if (roles.id >= 0 && !('id' in item.fields) && isVisible(roles.id)) item.fields.id = item.id;
    if (roles.tags >= 0) {
      const tags = tagsOf(values[roles.tags] ?? null, row);
      if (tags.length > 0) item.tags = tags;
      if (isVisible(roles.tags)) item.fields.tags = tags;
    }
    // An empty cell is an answer that nobody filled in. As a text, every output would contain it.
    const gold = roles.gold < 0 ? null : (values[roles.gold] ?? null);
    if (row.cells ? !isEmpty(gold) : gold !== null) item.gold = gold;
    if (roles.hidden.length > 0) item.hidden = pick(roles.hidden);
    const rubric = roles.rubric < 0 ? null : (values[roles.rubric] ?? null);
    if (!isEmpty(rubric)) item.rubric = this.hooks.rubric(rubricOf(rubric, row), row.at());
    return item;
  }

  #idOf(values: Json[], roles: Roles, row: Row): string {
    const given = roles.id < 0 ? null : values[roles.id];
    if (isEmpty(given)) {
      const content = digest(JSON.stringify(roles.content.map(({ name, index }) => [name, values[index]])));
      let count = this.#count(content);
      if (count === 1) return content;
      while (this.#count(`${content}~${count}`) > 1) count++;
      return `${content}~${count}`;
    }
    if (typeof given === 'object') {
      throw new UsageError({ message: 'An id must be a text or a number.', at: row.at() });
    }
    const id = String(given).trim();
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
    // A copy, since a string cut from the file's text would keep all of that text alive.
    const key = JSON.stringify(id);
    const count = (this.#counts.get(key) ?? 0) + 1;
    this.#counts.set(key, count);
    return count;
  }

  #resolved(value: Json, row: Row): Json {
    if (isReference(value)) return this.hooks.resolve(value, row.at());
    if (typeof value !== 'object' || value === null) return value;
    if (Array.isArray(value)) return value.map((item) => this.#resolved(item, row));
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, this.#resolved(item, row)]));
  }
}

/** Measured with aliases written out, which is how a case is stored and sent. */
function checkSize(row: Row): void {
  let size = 0;
  const walk = (value: Json, depth: number): void => {
    size += typeof value === 'string' ? value.length + 2 : 2;
    if (size > LIMITS.rowCharacters) throw tooLarge(`This case is over ${LIMITS.rowCharacters >> 20} MB`, row.at());
    if (typeof value !== 'object' || value === null) return;
    if (depth > LIMITS.nesting) {
      throw tooLarge(`This case is nested over ${LIMITS.nesting} deep`, row.at(), 'Flatten it.');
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
