// The variables that code can read decide its answers as its files do. A key does not: a new one must cost nothing.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseEnv } from 'node:util';
import { isCredentialVariable, isTooShortForKey } from '../system/credentials.ts';
import { decodeText } from '../system/decode.ts';
import type { Environment } from '../system/environment.ts';
import { digest } from '../system/hash.ts';
import { statOf } from '../system/paths.ts';
import { entriesOf } from './listing.ts';
import { SOURCE_FILE } from './sources.ts';

/** These differ from one shell or machine to the next. */
const INCIDENTAL = /^(?:PATH|HOME|PWD|OLDPWD|LANG|TMPDIR|USER|SHELL|SHLVL|TERM|CI)$/;
const VARIABLE_FILE = /(?:^|\/)\.(?:env\.(?!example|sample|template|dist)[\w.]+|dev\.vars)$|\.env$/;
const VARIABLE = /\b[A-Z][A-Z\d_]+\b/g;

export function variablesOfFile(path: string): Environment {
  return statOf(path)?.isFile() ? parseEnv(decodeText(readFileSync(path), path)) : {};
}

/** Such as `.env.local` and `prod.env`. */
export const isVariableFile = (name: string): boolean => VARIABLE_FILE.test(name);

/** Undefined for a file that is encrypted, or another user's. */
function variablesIfReadable(path: string): Environment | undefined {
  try {
    return variablesOfFile(path);
  } catch {
    return undefined;
  }
}

/** The variables of each such file in some folders, any of which the user's code may load. */
export function variableFilesIn(folders: string[]): Environment[] {
  return [...new Set(folders)].flatMap((folder) =>
    entriesOf(folder)
      .filter(({ name }) => isVariableFile(name))
      .map(({ name }) => variablesIfReadable(join(folder, name)) ?? {}),
  );
}

/** A digest of such a file without its keys. Undefined where it holds no variables. */
export function digestOfSettings(path: string): string | undefined {
  const env = variablesIfReadable(path) ?? {};
  return Object.keys(env).length > 0 ? digest(JSON.stringify(settingsAmong(env))) : undefined;
}

/** The words in source files that could be a variable's name. */
export function variablesNamedIn(paths: string[]): string[] {
  return paths.flatMap((path) => (SOURCE_FILE.test(path) && readFileSync(path, 'latin1').match(VARIABLE)) || []);
}

/** Without keys, and what is incidental. */
function settingsOf(env: Environment, names: string[] = Object.keys(env)): [name: string, value: string][] {
  return names.flatMap((name): [string, string][] => {
    const value = env[name];
    const isKey = isCredentialVariable(name) && !isTooShortForKey(value);
    return value === undefined || isKey || INCIDENTAL.test(name) ? [] : [[name, value]];
  });
}

export const valuesAmong = (env: Environment, names?: string[]): string[] =>
  settingsOf(env, names).map(([, value]) => value);

/** Entries for a listing, each named `$NAME`. */
export const settingsAmong = (env: Environment, names?: string[]): [string, string][] =>
  settingsOf(env, names).map(([name, value]) => [`$${name}`, digest(value)]);
