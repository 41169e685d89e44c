import { resolve } from 'node:path';
import {
  isAlias,
  isMap,
  isScalar,
  isSeq,
  Lexer,
  type Node,
  parseDocument,
  type Scalar,
  type YAMLError,
  type YAMLMap,
} from 'yaml';
import { noteTyped } from '../../datasets/typed.ts';
import { cutAtComma, yamlHint } from '../../datasets/yaml.ts';
import { isRecord } from '../../language/json.ts';
import { UsageError, ValueError } from '../../system/errors.ts';
import { suggest } from '../../text/suggest.ts';
import { whole } from '../../text/wording.ts';
import { LIMITS } from '../limits.ts';
import type { SpecFiles } from './files.ts';
import type { Problems } from './problems.ts';
import { type Origin, originOf, place, positionIn, Site, type SourceFile } from './site.ts';
import { QUOTE_IT, YAML_FIXES } from './yaml-fixes.ts';

export const FILE_PREFIX = 'file://';

/** The absolute path that a `file://` names. */
export const pathOf = (reference: string, folder: string): string =>
  resolve(folder, reference.slice(FILE_PREFIX.length));

const STRUCTURED = /\.(ya?ml|json)$/i;
/** Here a `file://` is a path: a dataset and a cache export have readers of their own. */
const PATHS = new Set(['cases', 'cases.from', 'recordings']);
/** It is one in a step's `attach` too. */
const ATTACH = /(^|\.)steps\.[^.]+\.attach(\.\d+)?$/;
const isPath = (place: string): boolean => PATHS.has(place) || ATTACH.test(place);

interface Read {
  value: unknown;
  origin: Origin;
  /** With aliases and files expanded. */
  values: number;
  characters: number;
  depth: number;
}

/** `007` and a 20-digit id are names; as numbers they would change. */
function scalarValue({ value, source = '' }: Scalar): unknown {
  const isName =
    typeof value === 'number' && /^[-+]?\d+$/.test(source) && (/^0\d/.test(source) || !Number.isSafeInteger(value));
  return isName ? source : value;
}

/** Parsing takes far more memory than the text, so a text with too many is refused before it. */
function leastValuesIn(text: string): number {
  if (text.length <= 2 * LIMITS.values) return 0;
  let values = 0;
  for (const token of new Lexer().lex(text)) {
    if (token === ',' || token === '-') values++;
    if (values > LIMITS.values) break;
  }
  return values;
}

/** Turns YAML into plain values with origins, following each `file://`. */
export class YamlReader {
  private readonly loaded = new Map<string, Read>();
  private readonly open = new Set<string>();
  /** Whether YAML could not be parsed, or a file not found. Later messages would only be echoes. */
  broken = false;

  constructor(
    private readonly files: SpecFiles,
    private readonly problems: Problems,
  ) {}

  /** `at` is the key path at which the value will stand in the spec. */
  parse(file: SourceFile, at: string[]): Site {
    const { value, origin } = this.document(file, at);
    return new Site(value, origin);
  }

  /** What a `file://` stands for. */
  follow(reference: string, folder: string): Site {
    const { value, origin } = this.file(pathOf(reference, folder), ['']);
    return new Site(value, origin);
  }

  private file(path: string, at: string[]): Read {
    if (this.open.has(path))
      throw new ValueError('this file includes itself', 'Remove the `file://` that leads back to it.');
    let read = this.loaded.get(path);
    if (read) return read;
    if (STRUCTURED.test(path)) {
      const file = this.files.source(path, LIMITS.structuredBytes);
      this.open.add(path);
      read = this.document(file, at);
      this.open.delete(path);
    } else {
      const file = this.files.source(path);
      read = {
        value: file.text,
        origin: { file, start: 0, end: file.text.length },
        values: 1,
        characters: file.text.length,
        depth: 0,
      };
    }
    this.loaded.set(path, read);
    return read;
  }

  private document(file: SourceFile, at: string[]): Read {
    const origin = { file, start: 0, end: 0 };
    this.checkSize({ value: null, origin, values: leastValuesIn(file.text), characters: 0, depth: 0 });
    // Duplicate keys are found below: the parser's own check takes quadratic time.
    const document = parseDocument(file.text, { prettyErrors: false, uniqueKeys: false });
    const faults: YAMLError[] = [
      ...document.errors.slice(0, 1),
      ...document.warnings.filter(({ code }) => code === 'TAG_RESOLVE_FAILED'),
    ];
    for (const { code, message, pos } of faults) {
      const at = positionIn(file, pos[0]);
      if (code === 'RESOURCE_EXHAUSTION') this.problems.add(at, `this is nested more than ${LIMITS.depth} levels deep`);
      else this.problems.add(at, `this is not valid YAML: ${message}`, yamlHint(at.source ?? '') ?? YAML_FIXES[code]);
    }
    this.broken ||= document.errors.length > 0;
    return this.node(document.errors.length > 0 ? null : document.contents, file, at, new Map());
  }

  private node(node: unknown, file: SourceFile, at: string[], anchors: Map<string, Read>): Read {
    const [start = 0, end = start] = (node as Node | null)?.range ?? [];
    let read: Read = { value: null, origin: { file, start, end }, values: 1, characters: 0, depth: 0 };
    this.checkSize({ ...read, depth: at.length });
    if (isAlias(node)) {
      const anchored = anchors.get(node.source);
      if (!anchored)
        this.problems.add(
          positionIn(file, start),
          `there is no anchor \`&${node.source}\` before this`,
          suggest(node.source, anchors.keys()),
        );
      return anchored ?? read;
    }
    if (isScalar(node)) read = this.scalar(node, read, at);
    else if (isMap(node)) this.map(node, read, at, anchors);
    else if (isSeq(node)) {
      read.value = [];
      for (const [index, item] of node.items.entries()) {
        this.adopt(read, index, this.node(item, file, [...at, String(index)], anchors));
        noteTyped(
          read.value as object,
          index,
          isScalar(item) && typeof item.value !== 'string' ? item.source : undefined,
        );
      }
    }
    const anchor = (node as Node | null)?.anchor;
    if (anchor) anchors.set(anchor, read);
    return read;
  }

  private scalar(node: Scalar, read: Read, at: string[]): Read {
    const value = scalarValue(node);
    const { file, start } = read.origin;
    if (node.tag === '!')
      this.problems.add(positionIn(file, start), 'a lone ! is a YAML tag, and would be dropped', QUOTE_IT);
    if (typeof value !== 'string' || !value.startsWith(FILE_PREFIX) || isPath(at.join('.'))) {
      return { ...read, value, characters: typeof value === 'string' ? value.length : 0 };
    }
    const path = pathOf(value, file.folder);
    try {
      const content = this.file(path, at);
      return {
        ...content,
        origin: {
          ...read.origin,
          loaded: { path, file: typeof content.value === 'string' ? content.origin.file : undefined },
        },
      };
    } catch (error) {
      if (!(error instanceof ValueError)) throw error;
      this.problems.note(new Site(value, read.origin), error);
      this.broken ||= STRUCTURED.test(path);
      return { ...read, value: '' };
    }
  }

  private map(node: YAMLMap, read: Read, at: string[], anchors: Map<string, Read>): void {
    const { file, start } = read.origin;
    const map = {};
    const own = new Set<string>();
    read.value = map;
    const cut = cutAtComma(node);
    if (cut) this.problems.add(positionIn(file, cut.offset), cut.fault.message, cut.fault.fix);
    this.broken ||= cut !== undefined;
    for (const pair of node.items) {
      if (!isScalar(pair.key)) {
        this.problems.add(positionIn(file, start), 'YAML reads a value that starts with {{ as a map', QUOTE_IT);
        read.value = '';
        return;
      }
      const key = pair.key.source ?? String(pair.key.value);
      const keyStart = pair.key.range?.[0] ?? start;
      const child = this.node(pair.value, file, [...at, key], anchors);
      if (key === '<<' && pair.key.type === 'PLAIN') {
        this.merge(read, child);
        continue;
      }
      if (own.has(key))
        this.problems.add(positionIn(file, keyStart), `\`${key}\` stands twice`, YAML_FIXES.DUPLICATE_KEY);
      own.add(key);
      const origin =
        pair.value && child.origin.file === file
          ? { ...child.origin, key: keyStart }
          : { file, start: keyStart, end: keyStart };
      this.adopt(read, key, { ...child, origin });
      // A `file://` has a source too, but the value is the file's.
      noteTyped(map, key, isScalar(pair.value) && pair.value.value === child.value ? pair.value.source : undefined);
    }
  }

  private merge(into: Read, merged: Read): void {
    const map = into.value as object;
    for (const source of [merged.value].flat()) {
      if (!isRecord(source))
        this.problems.add(positionIn(merged.origin.file, merged.origin.start), '`<<` takes a map, or a list of maps');
      for (const [key, value] of isRecord(source) ? Object.entries(source) : []) {
        if (!Object.hasOwn(map, key)) place(map, key, value, originOf(source as object, key));
      }
    }
    this.grow(into, merged);
  }

  private adopt(parent: Read, key: string | number, child: Read): void {
    place(parent.value as object, key, child.value, child.origin);
    this.grow(parent, child);
  }

  private grow(parent: Read, child: Read): void {
    parent.values += child.values;
    parent.characters += child.characters;
    parent.depth = Math.max(parent.depth, child.depth + 1);
    this.checkSize(parent);
  }

  private checkSize({ values, characters, depth, origin }: Read): void {
    const refuse = (message: string): never => {
      throw new UsageError({
        at: positionIn(origin.file, origin.start),
        message,
        fix: 'Look for aliases or files that repeat one another, and give large data as `cases`.',
      });
    };
    if (depth > LIMITS.depth) refuse(`this is nested more than ${LIMITS.depth} levels deep`);
    if (values > LIMITS.values) refuse(`this expands to more than ${whole(LIMITS.values)} values`);
    if (characters > LIMITS.characters) refuse(`this expands to more than ${LIMITS.characters / 2 ** 20} MB of text`);
  }
}
