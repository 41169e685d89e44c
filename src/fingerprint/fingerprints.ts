// Code outside the sandbox can read any file, so it is known by all the files of its project, or by its `sources`.
import { readFileSync, realpathSync } from 'node:fs';
import { basename, dirname, isAbsolute, join, resolve } from 'node:path';
import type { Environment } from '../system/environment.ts';
import { digest } from '../system/hash.ts';
import { statOf } from '../system/paths.ts';
import { type FileChange, madeByCode } from './author.ts';
import { digestOfListing, namesThatDiffer } from './changes.ts';
import { blobId } from './digests.ts';
import { packagesImported } from './imported.ts';
import type { Listing } from './listing.ts';
import { pathsNamed } from './named.ts';
import { filesOpened, type Opened, scriptsAmong } from './opened.ts';
import { isOfRuns } from './outputs.ts';
import { type CommitCopy, type Listed, nameOf, Projects, slashed } from './projects.ts';
import type { Reach } from './run-times.ts';
import {
  filesMatching,
  isExclusion,
  isInstalledProgram,
  matchSources,
  SOURCE_FILE,
  sourcesBeside,
  splitOption,
} from './sources.ts';
import { settingsAmong, valuesAmong, variableFilesIn, variablesNamedIn, variablesOfFile } from './variables.ts';
import { MARKED } from './written.ts';

export type { CommitCopy };

/** A piece of the user's code, as the spec gives it. */
export interface Code {
  /** Its path, or its argument list. */
  words: string[];
  sources?: string[];
  /** The variables of a module that gets all of them. */
  env?: Environment;
  /** The values of the variables that the spec passes to it. */
  passed?: string[];
}

export interface Fingerprint extends Reach {
  /** The same in every copy of the project. */
  digest: string;
}

interface Taken {
  folder: string;
  code: Code;
  fingerprint: Fingerprint;
  files: Listing;
}

/** The files that a command names. A program given by its absolute path is installed software. */
export function filesNamed(words: string[], folder: string): string[] {
  return words
    .map((word) => splitOption(word)[1])
    .filter((word) => !(isAbsolute(word) && isInstalledProgram(word)))
    .map((word) => resolve(folder, word))
    .filter((path) => statOf(path)?.isFile());
}

/** Git may give a script other line ends on Windows. */
function digestOfNamed(path: string): string {
  const content = readFileSync(path);
  return digest(SOURCE_FILE.test(path) ? content.toString('latin1').replaceAll('\r\n', '\n') : content);
}

const countMadeByCode = (changes: FileChange[], { sets }: Reach): number =>
  new Set(sets.flatMap((set) => madeByCode(changes, set))).size;

/** The fingerprints of one spec's code, as the files are now. */
export class Fingerprints {
  private readonly takenAt = Date.now();
  private readonly projects: Projects;
  private readonly taken = new Map<string, Taken>();

  /** `specFiles` are the real paths of the spec, its cases, rubrics and gold. They reach code through its requests. */
  constructor(
    private readonly specFiles: Set<string>,
    private readonly copy?: CommitCopy,
  ) {
    this.projects = new Projects(specFiles, copy);
  }

  of(folder: string, code: Code): Fingerprint {
    return this.take(folder, code).fingerprint;
  }

  private take(folder: string, code: Code): Taken {
    const key = JSON.stringify([folder, code.words, code.sources, Boolean(code.env), code.passed]);
    const known = this.taken.get(key);
    if (known) return known;
    const { files, sets, opened } = this.list(realpathSync(folder), code);
    const fingerprint = { digest: digestOfListing(files), sets, opened };
    const taken = { folder, code, fingerprint, files };
    this.taken.set(key, taken);
    return taken;
  }

  /** The digest of each file behind any fingerprint, by its path from `folder`. */
  files(folder: string): Listing {
    const all: Listing = new Map();
    for (const { folder: from, files } of this.taken.values())
      for (const [name, id] of files)
        if (!name.startsWith('$') && !name.endsWith(MARKED))
          all.set(from === folder ? name : nameOf(join(from, name), folder), id);
    return all;
  }

  /** The paths of the files in the project around `folder`. */
  projectFiles(folder: string): string[] {
    const real = realpathSync(folder);
    return [...this.projects.list(real, []).files.keys()].map((name) => join(real, name));
  }

  digests(): string[] {
    return [...new Set([...this.taken.values()].map(({ fingerprint }) => fingerprint.digest))];
  }

  /** The digests of the fingerprints with a file that someone has saved since then, even if it now reads as before. */
  touchedSince(time = this.takenAt): string[] {
    const touched = [...this.taken.values()].filter(({ folder, fingerprint, files }) => {
      const real = statOf(folder) ? realpathSync(folder) : folder;
      const changes: FileChange[] = [];
      for (const [name, id] of files) {
        const path = join(real, name);
        const stats = statOf(path);
        if (!stats?.isFile() || stats.ctimeMs <= time || this.projects.written.has(path)) continue;
        // The code may have built itself again, with the same result.
        const isSame = id === blobId(path, stats.size) || id === digestOfNamed(path);
        changes.push({ path, name, stats, kind: isSame ? 'saved' : 'edited' });
      }
      return countMadeByCode(changes, fingerprint) < changes.length;
    });
    return touched.map(({ fingerprint }) => fingerprint.digest);
  }

  /**
   * The digests of the fingerprints that no longer hold, since a file has changed. With `orTouched`, an edit that was undone
   * counts. With `exceptOwn`, what the code itself wrote does not, even if it reads that again.
   */
  outdated({ orTouched = false, exceptOwn = false } = {}): string[] {
    const now = new Fingerprints(this.specFiles, this.copy);
    const changed = [...this.taken.values()].flatMap(({ folder, code, fingerprint, files }) => {
      try {
        const real = realpathSync(folder);
        const names = namesThatDiffer(files, now.take(folder, code).files);
        const changes = (exceptOwn ? names : []).flatMap((name): FileChange[] => {
          const stats = statOf(join(real, name));
          return stats ? [{ path: join(real, name), name, stats, kind: files.has(name) ? 'edited' : 'created' }] : [];
        });
        return countMadeByCode(changes, fingerprint) < names.length ? fingerprint.digest : [];
      } catch {
        // Its folder or its `sources` are gone.
        return fingerprint.digest;
      }
    });
    return orTouched ? [...changed, ...now.touchedSince(this.takenAt)] : changed;
  }

  /** Paths are relative to the folder of the file that declares the code. */
  private list(folder: string, code: Code): Listed & { opened: Opened } {
    const { words, sources, env } = code;
    const named = filesNamed(words, folder);
    const scripts = scriptsAmong(named);
    const opened = filesOpened([...words, ...scripts.values()]);
    const isWhole = !sources || (sources.length > 0 && sources.every(isExclusion));
    // Code that is not given the variables of `.env` can still load it.
    const here = this.copy?.workingFolder ?? process.cwd();
    const places = isWhole ? [here, this.projects.rootOf(folder), folder, ...named.map((path) => dirname(path))] : [];
    const elsewhere = isWhole ? this.pathsNamed(code, scripts, folder, places, opened) : [];
    const listed = isWhole ? this.projects.list(folder, named, elsewhere) : this.listSources(folder, sources);
    const { files } = listed;
    if (isWhole) for (const [name, id] of packagesImported(scripts)) files.set(name, id);
    const excluded = isWhole ? sources?.map((glob) => glob.slice(1)) : undefined;
    for (const path of excluded ? filesMatching(excluded, folder, true) : []) files.delete(nameOf(path, folder));
    for (const path of [...named, ...this.specFilesNamedIn(named)])
      files.set(nameOf(path, folder), digestOfNamed(path));

    for (const place of places) files.delete(nameOf(join(place, '.env'), folder));
    for (const place of new Set(places.map((path) => this.projects.original(path))))
      for (const [name, id] of settingsAmong(variablesOfFile(join(place, '.env'))))
        if (files.get(name) !== id) files.set(name, (files.get(name) ?? '') + id);
    if (env) {
      const readers = isWhole
        ? [...scripts.keys(), ...named.flatMap(sourcesBeside)]
        : [...files.keys()].map((name) => resolve(folder, name));
      const names = [...Object.keys(variablesOfFile('.env')), ...variablesNamedIn([...new Set(readers)])];
      for (const [name, id] of settingsAmong(env, names)) files.set(name, id);
    }
    return { ...listed, opened };
  }

  /** A commit's copy stands for the working tree, so its paths are looked up there. */
  private pathsNamed(
    { words, env = {}, passed = [] }: Code,
    scripts: Map<string, string>,
    folder: string,
    places: string[],
    opened: Opened,
  ): string[] {
    const original = (path: string): string => this.projects.original(path);
    const values = [
      ...words.map((word) => splitOption(word)[1]),
      ...passed,
      ...valuesAmong(env, variablesNamedIn([...scripts.keys()])),
      ...variableFilesIn(places.map(original)).flatMap((variables) => valuesAmong(variables)),
    ];
    const pointers = {
      scripts: new Map([...scripts].map(([path, text]) => [original(path), text])),
      values,
      bases: [process.cwd(), original(folder), original(this.projects.rootOf(folder))],
    };
    return pathsNamed(pointers, opened);
  }

  /** A script may open the cases or the gold for itself. */
  private specFilesNamedIn(paths: string[]): string[] {
    const scripts = paths.filter((path) => SOURCE_FILE.test(path)).map((path) => readFileSync(path, 'utf8'));
    const isNamed = (path: string): boolean =>
      scripts.some((script) => ['"', "'", '`'].some((quote) => script.includes(basename(path) + quote)));
    return [...this.specFiles].filter(isNamed);
  }

  private listSources(folder: string, sources: string[]): Listed {
    const set = digest(JSON.stringify([this.projects.original(folder), sources]));
    const files: Listing = new Map();
    for (const path of matchSources(sources, folder, true))
      if (!this.specFiles.has(path) && !isOfRuns(slashed(path))) files.set(nameOf(path, folder), digestOfNamed(path));
    this.projects.undoWrites(files, folder, set);
    // A file that is spelt out counts, whoever wrote it.
    for (const path of filesNamed(sources, folder)) files.set(nameOf(path, folder), digestOfNamed(path));
    return { files, sets: [set] };
  }
}
