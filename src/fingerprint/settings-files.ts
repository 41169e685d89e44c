// Reads the values of a file such as `config.json`, any of which may be the path of the code's data.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { statOf } from '../system/paths.ts';
import { entriesOf } from './listing.ts';
import { stringsIn } from './opened.ts';

const SETTINGS_FILE = /\.(?:json[c5]?|ya?ml|toml|ini|cfg|conf|properties|env)$|[\\/]\.env\.\w+$/i;
/** A larger file is data, and so is a folder with more entries. */
const LARGEST = 2 ** 16;
const MOST_IN_FOLDER = 50;
/** As in `corpus: ../docs`, `CORPUS=../docs` and `- ../docs`. */
const UNQUOTED = /(?<=[:=[,]|^[ \t]{0,40}-)[ \t]{0,40}([^\s"'[\],#=](?:[^\n"'[\],#=:]|:(?=[\\/]))*)/gm;

/** Those among some paths, or directly in them. */
export function settingsFilesAmong(paths: string[]): string[] {
  const files = paths.flatMap((path) => {
    const entries = entriesOf(path);
    return entries.length > MOST_IN_FOLDER ? [] : [path, ...entries.map(({ name }) => join(path, name))];
  });
  return files.filter((file) => {
    const stats = SETTINGS_FILE.test(file) ? statOf(file) : undefined;
    return stats?.isFile() && stats.size <= LARGEST;
  });
}

export function valuesIn(file: string): string[] {
  try {
    const text = readFileSync(file, 'utf8');
    return [...stringsIn(text), ...Array.from(text.matchAll(UNQUOTED), ([, value = '']) => value.trim())];
  } catch {
    // The user's code cannot read it either.
    return [];
  }
}
