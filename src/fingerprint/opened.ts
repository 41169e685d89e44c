// The files that a script can be seen to open by name, as in `open('calls.txt', 'a')`. What it does not spell out is missed.
import { readFileSync } from 'node:fs';
import { basename, parse } from 'node:path';
import { statOf } from '../system/paths.ts';
import { SOURCE_FILE, sourcesBeside } from './sources.ts';

const GROUP = String.raw`[([](?:[^()[\]\n]|[([][^()[\]\n]*[)\]]){0,200}[)\]]`;
/** One argument, with any brackets in it. */
const ARGUMENT = String.raw`((?:[^()[\],;\n]|${GROUP}){1,200})`;
const RECEIVER = String.raw`(\b\w+${GROUP}|\b\w+|${GROUP})`;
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
    String.raw`(?:readFile(?:Sync)?|createReadStream)\(\s*${ARGUMENT}`,
    String.raw`open\(\s*${ARGUMENT}(?:\)|,\s*["']r)`,
    String.raw`${RECEIVER}\.read_(?:text|bytes)\(`,
  ],
};
/** A larger script is a bundle, and says little about what its own code opens. */
const LARGEST_SCRIPT = 2 ** 18;
const STRING = /(["'`])(.*?)\1/g;
const SEPARATOR = /\$?\{.*?\}|\$\(.*?\)|\$\w+|\//;

/** The parts of a path that a script spells out: `out` and `.json` for f"out/{id}.json". */
export type Spelling = string[];

export type Opened = Record<keyof typeof OPENINGS, Spelling[]>;

const textOf = (path: string): string =>
  (statOf(path)?.size ?? Infinity) > LARGEST_SCRIPT ? '' : readFileSync(path, 'utf8');

/** A script, and the neighbours that it imports. */
function textsOf(path: string): string[] {
  const text = textOf(path);
  const imported = new Set(text.match(/^.*\b(?:import|require)\b.*/gm)?.flatMap((line) => line.split(/[^\w-]+/)));
  return [text, ...sourcesBeside(path).flatMap((other) => (imported.has(parse(other).name) ? textOf(other) : []))];
}

function spellingsOf(expression: string, text: string): Spelling[] {
  const variable = /^(?:>+\s*"?\$)?(\w+)"?$/.exec(expression.trim())?.[1];
  const values = variable ? [...text.matchAll(new RegExp(String.raw`\b${variable}\s*=(?![=>])${ARGUMENT}`, 'g'))] : [];
  // A variable that is given several values may stand for another file where it is opened.
  if (variable && values.length !== 1) return [];
  const value = values[0]?.[1] ?? expression.replace(/^>+\s*/, '');
  const strings = /["'`]/.test(value) ? Array.from(value.matchAll(STRING), ([, , inner = '']) => inner) : [value];
  const parts = strings.flatMap((string) => string.split(SEPARATOR)).filter((part) => /\w/.test(part));
  return [parts];
}

/** `words` are those of a command, which may hold a script, and `files` are the files that it names. */
export function filesOpened(words: string[], files: string[]): Opened {
  const texts = [...words, ...files.filter((path) => SOURCE_FILE.test(path)).flatMap(textsOf)];
  const matching = (pattern: string): Spelling[] =>
    texts.flatMap((text) =>
      [...text.matchAll(new RegExp(pattern, 'g'))].flatMap(([, expression = '']) => spellingsOf(expression, text)),
    );
  return { writes: OPENINGS.writes.flatMap(matching), reads: OPENINGS.reads.flatMap(matching) };
}

/** With `orPartly`, `out/1.json` is also spelt by `out` and `.json`, though not by `.json` alone. */
export function spells(parts: Spelling, path: string, orPartly = false): boolean {
  const steps = path.split(/[\\/]/);
  if (parts.at(-1) === basename(path) && parts.every((part) => steps.includes(part))) return true;
  const fits = (part: string): boolean =>
    /^\w/.test(part) ? steps.slice(-3).some((step) => step.startsWith(part)) : basename(path).includes(part);
  return orPartly && parts.some((part) => /^\w{3}/.test(part)) && parts.every(fits);
}
