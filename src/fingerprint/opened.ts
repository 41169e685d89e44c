// The files that a script can be seen to open by name, as in `open('calls.txt', 'a')`. What it does not spell out is missed.
import { readFileSync } from 'node:fs';
import { basename, dirname, resolve } from 'node:path';
import { statOf } from '../system/paths.ts';
import { SOURCE_FILE } from './sources.ts';

const GROUP = String.raw`[([](?:[^()[\]\n]|[([][^()[\]\n]*[)\]]){0,200}[)\]]`;
/** One argument, with any brackets in it. */
const ARGUMENT = String.raw`((?:[^()[\],;\n]|${GROUP}){1,200})`;
const RECEIVER = String.raw`(\b\w+${GROUP}|\b\w+|${GROUP})`;
/** Such as `readFileSync`, `read_csv`, `loadtxt`, `connect`, `Database` and `listdir`. */
const READER = String.raw`\b(?:(?:[a-z]+_?)?(?<![Tt]h)(?:[Rr]ead|(?<![Dd]own)[Ll]oad)\w*|connect|Database\w*|listdir|scandir|walk|i?glob\w*)`;
const WRITING_MODE = String.raw`\s*(?:mode\s*=\s*)?["'][aw]`;
const OPENINGS = {
  writes: [
    String.raw`(?:(?:append|write)File(?:Sync)?|createWriteStream)\(\s*${ARGUMENT}`,
    String.raw`open(?:Sync)?\(\s*${ARGUMENT},${WRITING_MODE}`,
    String.raw`${RECEIVER}\.(?:write_(?:text|bytes)\(|open\(${WRITING_MODE})`,
    // A shell's redirection. A single `>` is more often a comparison, unless a file's extension follows.
    String.raw`\s(>>\s*[^\s;&|]+|>\s*[^\s;&|]+\.\w+["']?)`,
  ],
  reads: [
    String.raw`${READER}\((?=\s*${ARGUMENT})`,
    String.raw`open(?:Sync)?\(\s*${ARGUMENT}(?:\)|,\s*(?:encoding|(?:mode\s*=\s*)?["'](?:r|[aw]b?\+)))`,
    String.raw`${RECEIVER}\.(?:read_(?:text|bytes)\(|open\(\)|iterdir\(|r?glob\()`,
    String.raw`(?:\b(?:cat|source)|\s<)\s+([\w./"$-]*[\w"])`,
  ],
};
/** A larger script is a bundle, and says little about what its own code opens. */
const LARGEST_SCRIPT = 2 ** 18;
const MOST_SCRIPTS = 100;
const MODULE_ENDINGS = ['.py', '/__init__.py', '.ts', '.mts', '.js', '/index.ts', '/index.js'];
const PYTHON_IMPORT = /^[ \t]*(?:from ([\w.]+) )?import \(?([\w., ]*)/gm;
const NODE_IMPORT = /\b(?:from|import|require)\s*\(?\s*["']([^"'\n]+)["']/g;
/** A function's name and its first parameter. */
const FUNCTION = /\b(?:def|function|const)\s+(\w+)(?:\s*=\s*(?:async\s*)?)?\(\s*(?:self,\s*)?(\w+)/g;
const STRING = /(["'`])(.*?)\1/g;
const SEPARATOR = /\$?\{.*?\}|\$\(.*?\)|\$\w+|\//;

/** The parts of a path that a script spells out: `out` and `.json` for f"out/{id}.json". */
export type Spelling = string[];

export type Opened = Record<keyof typeof OPENINGS, Spelling[]>;

const textOf = (path: string): string =>
  (statOf(path)?.size ?? Infinity) > LARGEST_SCRIPT ? '' : readFileSync(path, 'utf8');

/** The files that a script's imports may stand for, where they are the project's own. */
function importedBy(path: string, text: string): string[] {
  const stems = modulesIn(text).map((name) =>
    resolve(dirname(path), path.endsWith('.py') ? name.replace(/^\./, '').replaceAll('.', '/') : name),
  );
  return stems
    .flatMap((stem) => [stem, ...MODULE_ENDINGS.map((ending) => stem.replace(/\.[cm]?js$/, '') + ending)])
    .filter((other) => SOURCE_FILE.test(other) && statOf(other)?.isFile());
}

/** The names that a script imports. `from a import b` gives `a` and `a.b`, since `b` may be a module. */
export function modulesIn(text: string): string[] {
  const inPython = [...text.matchAll(PYTHON_IMPORT)].flatMap(([, from, list = '']) => {
    const names = list.split(',').map((item) => item.trim().split(' ')[0]);
    return from ? [from, ...names.map((name) => `${from.replace(/\.$/, '')}.${name}`)] : names;
  });
  return [...inPython, ...Array.from(text.matchAll(NODE_IMPORT), ([, name]) => name)].flatMap((name) => name || []);
}

/** The texts of the scripts among some files, and of the project's modules that they import, by path. */
export function scriptsAmong(files: string[]): Map<string, string> {
  const paths = new Set(files.filter((path) => SOURCE_FILE.test(path)));
  const scripts = new Map<string, string>();
  for (const path of paths) {
    const text = textOf(path);
    scripts.set(path, text);
    if (paths.size < MOST_SCRIPTS) for (const other of importedBy(path, text)) paths.add(other);
  }
  return scripts;
}

/** The texts in quotes. */
export const stringsIn = (text: string): string[] => Array.from(text.matchAll(STRING), ([, , inner = '']) => inner);

const argumentsOf = (pattern: string, text: string): string[] =>
  Array.from(text.matchAll(new RegExp(pattern, 'g')), ([, expression = '']) => expression);

function spellingsOf(expression: string, text: string): Spelling[] {
  const variable = /^(?:>+\s*"?\$)?(\w+)"?$/.exec(expression.trim())?.[1];
  const values = variable ? [...text.matchAll(new RegExp(String.raw`\b${variable}\s*=(?![=>])${ARGUMENT}`, 'g'))] : [];
  // A variable that is given several values may stand for another file where it is opened.
  if (variable && values.length !== 1) return [];
  const value = values[0]?.[1] ?? expression.replace(/^>+\s*/, '');
  const strings = /["'`]/.test(value) ? stringsIn(value) : [value];
  const parts = strings.flatMap((string) => string.split(SEPARATOR)).filter((part) => /\w/.test(part));
  return [parts];
}

/** Patterns for the calls of the scripts' own functions that read the file that they are given. */
function callsOfReaders(texts: string[]): string[] {
  const names = texts.flatMap((text) => {
    const read = new Set(OPENINGS.reads.flatMap((pattern) => argumentsOf(pattern, text).map((word) => word.trim())));
    return [...text.matchAll(FUNCTION)].flatMap(([, name, parameter = '']) => (read.has(parameter) && name) || []);
  });
  return names.map((name) => String.raw`\b${name}\(\s*${ARGUMENT}`);
}

export function filesOpened(texts: string[]): Opened {
  const matching = (pattern: string): Spelling[] =>
    texts.flatMap((text) => argumentsOf(pattern, text).flatMap((expression) => spellingsOf(expression, text)));
  return {
    writes: OPENINGS.writes.flatMap(matching),
    reads: [...OPENINGS.reads, ...callsOfReaders(texts)].flatMap(matching),
  };
}

/** With `orPartly`, `out/1.json` is also spelt by `out` and `.json`, though not by `.json` alone. */
export function spells(parts: Spelling, path: string, orPartly = false): boolean {
  const steps = path.split(/[\\/]/);
  if (parts.at(-1) === basename(path) && parts.every((part) => steps.includes(part))) return true;
  const fits = (part: string): boolean =>
    /^\w/.test(part) ? steps.slice(-3).some((step) => step.startsWith(part)) : basename(path).includes(part);
  return orPartly && parts.some((part) => /^\w{3}/.test(part)) && parts.every(fits);
}
