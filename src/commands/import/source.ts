// The files of a promptfoo project as plain values, with the line of every key, and the notes about them.
import { readFileSync } from 'node:fs';
import { dirname, relative, resolve } from 'node:path';
import { globSync, isDynamicPattern } from 'tinyglobby';
import { isMap, isNode, isScalar, isSeq, LineCounter, parseDocument } from 'yaml';
import { isRecord, parseJson } from '../../language/json.ts';
import { showPath } from '../../spec/source/files.ts';
import { credentialsAmong, isOrdinaryWord } from '../../system/credentials.ts';
import { decodeText } from '../../system/decode.ts';
import { messageOf, type Position, UsageError, ValueError } from '../../system/errors.ts';
import { statOf, withSlashes } from '../../system/paths.ts';
import { SHORTEST_SECRET } from '../../system/redact.ts';

export type Fields = Record<string, unknown>;

/** `lost` did not come over. `changed` did, but works in another way or needs something of the user. */
export interface Note {
  kind: 'lost' | 'changed';
  at: Position;
  message: string;
}

const FILE = 'file://';
const MOST_MB = { yaml: 10, other: 200 };
const CODE = /\.(py|rb|[cm]?[jt]s)(:[\w$.]+)?$/;
const STRUCTURED = /\.(ya?ml|jsonl?)$/i;
const MOST_DEPTH = 100;
/** Holds the place of a value that has no lines of its own. There can be millions, which is too many for a WeakMap. */
const PLACE = Symbol('place');
type Placed = { [PLACE]?: Position };

export const fieldsOf = (value: unknown): Fields => (isRecord(value) ? value : {});
export const listOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : value == null ? [] : [value]);
export const isFileReference = (value: unknown): value is string => typeof value === 'string' && value.startsWith(FILE);
export const pathIn = (reference: string): string => reference.replace(FILE, '');
export const isCode = (reference: string): boolean => CODE.test(reference);
export const isStructured = (path: string): boolean => STRUCTURED.test(path);

export class PromptfooConfig {
  readonly folder: string;
  /** Every file that the config names. None may be overwritten. */
  readonly inputs = new Set<string>();
  /** Credentials that are written in the config. None may be copied. */
  readonly secrets = new Set<string>();
  private readonly noted = new Map<string, Note>();
  private readonly texts = new Map<string, string>();
  private readonly refTargets = new Map<string, unknown>();
  private readonly places = new WeakMap<object, Map<string | undefined, Position>>();

  constructor(
    readonly path: string,
    private readonly outputFolder: string,
  ) {
    this.folder = dirname(resolve(path));
  }

  get notes(): Note[] {
    const order = (a: Note, b: Note): number =>
      a.at.file.localeCompare(b.at.file) || (a.at.line ?? 0) - (b.at.line ?? 0);
    return [...this.noted.values()].sort(order);
  }

  note(kind: Note['kind'], at: Position, message: string): void {
    this.noted.set(`${at.file}:${at.line}:${message}`, { kind, at, message });
  }

  /** Says a thing once, at the first place where it holds. */
  noteOnce(at: Position, message: string): void {
    if (!this.noted.has(message)) this.noted.set(message, { kind: 'changed', at, message });
  }

  /** Runs `work`. Where that throws a ValueError, the part at `at` is noted as lost. */
  attempt<T>(at: Position, work: () => T): T | undefined {
    try {
      return work();
    } catch (error) {
      if (!(error instanceof ValueError)) throw error;
      this.note('lost', at, [error.message, error.fix].filter(Boolean).join(' '));
      return undefined;
    }
  }

  /** For settings in which a spec cannot name a variable. Their credentials are redacted when the spec is written. */
  withSecretsNoted<T>(settings: T): T {
    for (const key of credentialsAmong(settings, []))
      if (key.length >= SHORTEST_SECRET && !isOrdinaryWord(key) && !key.includes('{{')) this.secrets.add(key);
    return settings;
  }

  /** Notes each key of `fields` that is not `known`. */
  loseOthers(fields: Fields, known: readonly string[], whose: string): void {
    for (const key of Object.keys(fields))
      if (!known.includes(key) && fields[key] != null)
        this.note('lost', this.at(fields, key), `\`${key}\` of ${whose} has no counterpart.`);
  }

  /** Where a key is written, or else its map or list. */
  at(container: unknown, key?: string | number): Position {
    const places = typeof container === 'object' && container !== null ? this.places.get(container) : undefined;
    const own = places?.get(key?.toString()) ?? places?.get(undefined) ?? (container as Placed | undefined)?.[PLACE];
    return own ?? { file: showPath(resolve(this.path)) };
  }

  /** Gives a value that has no lines of its own, such as a row of a table, one place for all its parts. */
  place<T>(value: T, at: Position): T {
    if (typeof value !== 'object' || value === null || this.places.has(value)) return value;
    (value as Placed)[PLACE] ??= at;
    for (const inner of Object.values(value)) this.place(inner, at);
    return value;
  }

  /** The file that a reference names. It must exist. */
  locate(reference: string, folder = this.folder): string {
    const path = resolve(folder, pathIn(reference));
    if (!statOf(path)?.isFile()) throw new ValueError(`There is no file ${showPath(path)}.`);
    this.inputs.add(path);
    return path;
  }

  /** The same for a reference that may be a glob. */
  locateAll(reference: string, folder = this.folder): string[] {
    const pattern = pathIn(reference);
    if (statOf(resolve(folder, pattern)) || !isDynamicPattern(pattern)) return [this.locate(pattern, folder)];
    const paths = globSync(pattern, { cwd: folder, absolute: true, expandDirectories: false }).sort();
    if (paths.length === 0) throw new ValueError(`No file matches ${pattern}.`);
    return paths.map((path) => this.locate(path));
  }

  /** A path as the spec must write it. */
  fromSpec(path: string): string {
    const written = withSlashes(relative(this.outputFolder, path));
    return /^\.\.(\/|$)/.test(written) ? written : `./${written}`;
  }

  /** `FILE` or `FILE:FUNCTION`, as the spec must write it. */
  codeFile(reference: string): string {
    const name = CODE.exec(reference)?.[2] ?? '';
    if (/\.rb(:|$)/.test(reference)) throw new ValueError('Ruby code cannot be called.');
    return this.fromSpec(this.locate(reference.slice(0, reference.length - name.length))) + name;
  }

  bytes(path: string): Buffer {
    const most = MOST_MB[/\.ya?ml$/i.test(path) ? 'yaml' : 'other'];
    if ((statOf(path)?.size ?? 0) > most * 2 ** 20) {
      const message = `This file is over ${most} MB, which is the limit.`;
      throw new UsageError({ at: { file: showPath(path) }, message, fix: 'Split it, or save tests as CSV or JSONL.' });
    }
    try {
      return readFileSync(path);
    } catch (error) {
      throw new UsageError({ at: { file: showPath(path) }, message: `cannot read it: ${messageOf(error)}` });
    }
  }

  text(path: string): string {
    if (!this.texts.has(path)) this.texts.set(path, decodeText(this.bytes(path), showPath(path)));
    return this.texts.get(path) as string;
  }

  /** A YAML, JSON or JSON Lines file, with its `$ref`s followed. */
  data(path: string): unknown {
    const [text, file] = [this.text(path), showPath(path)];
    if (/\.jsonl$/i.test(path)) {
      return text.split('\n').flatMap((line, index) => {
        const [value, at] = [parseJson(line), { file, line: index + 1 }];
        if (value === undefined && line.trim()) throw new UsageError({ at, message: 'this line is not valid JSON' });
        return value === undefined ? [] : [this.place(value, at)];
      });
    }
    // Finding lines takes a hundred times as long as JSON.parse.
    const large = text.length > 2 ** 21 ? parseJson(text) : undefined;
    if (large !== undefined) return this.place(large, { file });
    const lineCounter = new LineCounter();
    const document = parseDocument(text, { lineCounter, merge: true, prettyErrors: false, logLevel: 'silent' });
    const at = (offset = 0): Position => ({ file, line: lineCounter.linePos(offset).line });
    const [fault] = document.errors;
    if (fault) throw new UsageError({ at: at(fault.pos[0]), message: `this is not valid YAML: ${fault.message}` });
    let value: unknown;
    try {
      value = document.toJS({ maxAliasCount: 100_000 });
      // An alias that leads back to its own anchor has no end.
      if (text.includes('*')) JSON.stringify(value);
    } catch (error) {
      throw new UsageError({ at: { file }, message: `this is not usable YAML: ${messageOf(error).split('\n')[0]}` });
    }
    this.noteLines(document.contents, value, at);
    return text.includes('$ref') ? this.withoutRefs(value, value, 0) : value;
  }

  /** The value, or what its `file://` holds. */
  follow(value: unknown): unknown {
    if (!isFileReference(value) || isCode(value)) return value;
    const path = this.locate(value);
    return isStructured(path) ? this.data(path) : this.text(path);
  }

  /** The same, at every depth. */
  followAll(value: unknown, depth = 0): unknown {
    const found = this.follow(value);
    if (typeof found !== 'object' || found === null) return found;
    if (depth > MOST_DEPTH) throw new ValueError('A file includes itself.');
    for (const [key, inner] of Object.entries(found)) (found as Fields)[key] = this.followAll(inner, depth + 1);
    return found;
  }

  private noteLines(node: unknown, value: unknown, at: (offset?: number) => Position): void {
    if (!(isMap(node) || isSeq(node)) || typeof value !== 'object' || value === null) return;
    const places = new Map<string | undefined, Position>([[undefined, at(node.range?.[0])]]);
    this.places.set(value, places);
    const entries = isMap(node)
      ? node.items.map(({ key, value: child }) => [String(isScalar(key) ? key.source : key), key, child] as const)
      : node.items.map((item, index) => [String(index), item, item] as const);
    for (const [name, start, child] of entries) {
      if (isNode(start)) places.set(name, at(start.range?.[0]));
      this.noteLines(child, (value as Fields)[name], at);
    }
  }

  /** A JSON Schema's own `$ref`s lead nowhere from the root of the file, and so stay. */
  private withoutRefs(value: unknown, root: unknown, depth: number): unknown {
    if (typeof value !== 'object' || value === null) return value;
    if (depth > MOST_DEPTH) throw new UsageError({ at: this.at(value), message: 'this `$ref` leads back to itself' });
    const { $ref } = value as Fields;
    if (typeof $ref === 'string' && $ref !== '#') {
      const [file = '', pointer = ''] = $ref.split('#');
      const path = resolve(this.folder, pathIn(file));
      const whole = !file
        ? root
        : statOf(path)?.isFile() && !this.inputs.has(path)
          ? this.data(this.locate(path))
          : this.refTargets.get(path);
      if (file) this.refTargets.set(path, whole);
      const target = pointer
        .split('/')
        .slice(1)
        .reduce((part, key) => (part as Fields | undefined)?.[key], whole);
      if (target !== undefined) return this.withoutRefs(target, whole, depth + 1);
    }
    for (const [key, inner] of Object.entries(value)) (value as Fields)[key] = this.withoutRefs(inner, root, depth + 1);
    return value;
  }
}
