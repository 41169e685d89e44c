// The paths that code is pointed to, since a project's listing leaves out ignored clutter and all that lies outside it.
import { homedir, tmpdir } from 'node:os';
import { dirname, join, relative, resolve, sep } from 'node:path';
import { destinationOf, isInside, statOf } from '../system/paths.ts';
import { isLog, isReadBy } from './author.ts';
import { builtPaths } from './built-paths.ts';
import { isVirtualEnvironment } from './listing.ts';
import { modulesIn, type Opened, spells, stringsIn } from './opened.ts';
import { settingsFilesAmong, valuesIn } from './settings-files.ts';
import { isInstalledProgram } from './sources.ts';

/** The start of a path, up to its first computed part. */
const PATH = /^(?:~\/|[A-Za-z]:[\\/])?[\p{L}\p{N}_./\\ -]{3,200}/u;
/** These change by themselves, or hold installed software. */
const SYSTEM = /^\/(?:dev|proc|sys|run|s?bin|lib\w*|usr\/(?:local\/)?(?:s?bin|lib\w*|include))(?:\/|$)/;
/** Folders that all programs share. Their names are also those of many a URL's path. */
const SHARED =
  /^(?:\/private)?\/(?:etc|home|Users|media|mnt|opt|root|srv|tmp|usr(?:\/(?:local|share))?|var(?:\/\w+)?)$/;

function isCommonGround(path: string): boolean {
  const home = homedir();
  const isOfHome = path === home || (dirname(path) === home && path.startsWith(`${home}${sep}.`));
  const isShared = SHARED.test(path) || isOfHome || path === tmpdir();
  return SYSTEM.test(path) || isInstalledProgram(path) || (isShared && !statOf(path)?.isFile());
}

/** A folder around one of `bases` is a project, or more than that. */
function mayBeData(path: string, bases: string[]): boolean {
  if (!statOf(path) || bases.some((base) => isInside(base, path)) || path.split(sep).includes('node_modules'))
    return false;
  return !isCommonGround(path) && !isVirtualEnvironment(path);
}

/** What some texts lead to, from any of `bases`. */
function* pathsAmong(texts: string[], bases: string[]): Generator<[path: string, word: string]> {
  for (const word of new Set(texts.flatMap((text) => PATH.exec(text) ?? [])))
    for (const path of new Set(bases.map((base) => resolve(base, word.replace(/^~/, homedir())))))
      if (mayBeData(path, bases)) yield [destinationOf(path), word];
}

/** A script may build a folder's path to import from there, as with `sys.path`. */
function builtPathsAndModules(scripts: Map<string, string>, bases: string[]): string[] {
  const built = [...new Set([...new Set(bases)].flatMap((base) => builtPaths(scripts, base)))];
  const imported = new Set([...scripts.values()].flatMap(modulesIn).flatMap((name) => name.split('.')[0] || []));
  const modules = built
    .filter((folder) => bases.some((base) => isInside(base, folder)))
    .flatMap((folder) => [...imported].flatMap((name) => [join(folder, name), join(folder, `${name}.py`)]));
  return [...built, ...modules].filter((path) => mayBeData(path, bases)).map((path) => destinationOf(path));
}

export interface Pointers {
  /** Their texts, by path. */
  scripts: Map<string, string>;
  /** The code's arguments, and the values of its variables. */
  values: string[];
  /** Where a relative path may start, apart from the folder of the file that holds it. */
  bases: string[];
}

/** The real paths that the code may read, by its scripts, its values, and the files of settings that those name. */
export function pathsNamed({ scripts, values, bases }: Pointers, { reads, writes }: Opened): string[] {
  const found = new Set<string>();
  const addUnlessOutput = (path: string, word: string): void => {
    const isOutput = isLog(word) || writes.some((parts) => spells(parts, path, true));
    if (isReadBy(reads, path, word) || !isOutput) found.add(path);
  };
  for (const [script, text] of scripts)
    for (const [path, word] of pathsAmong(stringsIn(text), [dirname(script), ...bases])) addUnlessOutput(path, word);
  const starts = [...bases, ...new Set([...scripts.keys()].map((script) => dirname(script)))];
  for (const path of builtPathsAndModules(scripts, bases)) addUnlessOutput(path, relative(bases[0] ?? '', path));
  // Nothing shows what the code does with a setting, so only a log file is taken for an output.
  const addSettings = (texts: string[], from: string[]): void => {
    for (const [path, word] of pathsAmong(texts, from)) if (!(isLog(word) && statOf(path)?.isFile())) found.add(path);
  };
  addSettings(values, starts);
  for (const file of settingsFilesAmong([...found])) addSettings(valuesIn(file), [dirname(file), ...starts]);
  return [...found];
}
