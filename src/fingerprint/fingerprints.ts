// Code outside the sandbox can read any file, so it is known by all the files of its project, or by its `sources`.
import { readFileSync, realpathSync } from 'node:fs';
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from 'node:path';
import type { Environment } from '../system/environment.ts';
import { digest } from '../system/hash.ts';
import { ancestors, isInside, statOf } from '../system/paths.ts';
import { type FileChange, madeByCode } from './author.ts';
import { digestOfListing } from './changes.ts';
import { blobId, FileDigests } from './digests.ts';
import { entriesOf, Lister, type Listing } from './listing.ts';
import { filesOpened, type Opened } from './opened.ts';
import { isOfRuns } from './outputs.ts';
import { addPackages } from './packages.ts';
import { projectAround } from './root.ts';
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
import { specsIn } from './specs.ts';
import { settingsAmong, variablesNamedIn, variablesOfFile } from './variables.ts';
import { undoCommittedWrites, undoWrites } from './written.ts';

/** A piece of the user's code, as the spec gives it. */
export interface Code {
  /** Its path, or its argument list. */
  words: string[];
  sources?: string[];
  /** The variables of a module that gets all of them. */
  env?: Environment;
}

export interface Fingerprint extends Reach {
  /** The same in every copy of the project. */
  digest: string;
}

/** A commit's files in a temporary folder, and the working tree that they are a version of. */
export interface CommitCopy {
  root: string;
  of: string;
  /** The copy of the current folder, unless that lies outside the working tree. */
  workingFolder?: string;
}

const slashed = (path: string): string => (sep === '/' ? path : path.replaceAll(sep, '/'));
const nameOf = (path: string, folder: string): string => slashed(relative(folder, path));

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

/** The fingerprints of one spec's code, as the files are now. Each project is listed once. */
export class Fingerprints {
  private readonly takenAt = Date.now();
  /** The paths of the files that runs have written. */
  private readonly written = new Set<string>();
  private readonly projects = new Map<string, Listing>();
  private readonly taken = new Map<string, { folder: string; code: Code; fingerprint: Fingerprint; files: Listing }>();

  /** `specFiles` are the real paths of the spec, its cases, rubrics and gold. They reach code through its requests. */
  constructor(
    private readonly specFiles: Set<string>,
    private readonly copy?: CommitCopy,
  ) {}

  of(folder: string, code: Code): Fingerprint {
    const key = JSON.stringify([folder, code.words, code.sources, Boolean(code.env)]);
    const known = this.taken.get(key);
    if (known) return known.fingerprint;
    const { files, sets } = this.list(realpathSync(folder), code);
    const opened = (): Opened => filesOpened(code.words, filesNamed(code.words, folder));
    const fingerprint = { digest: digestOfListing(files), sets, opened };
    this.taken.set(key, { folder, code, fingerprint, files });
    return fingerprint;
  }

  /** The digest of each file behind any fingerprint, by its path from `folder`. */
  files(folder: string): Listing {
    const all: Listing = new Map();
    for (const { folder: from, files } of this.taken.values())
      for (const [name, id] of files)
        if (!name.startsWith('$')) all.set(from === folder ? name : nameOf(join(from, name), folder), id);
    return all;
  }

  /** The paths of the files in the project around `folder`. */
  projectFiles(folder: string): string[] {
    const real = realpathSync(folder);
    return [...this.listProjects(real, []).files.keys()].map((name) => join(real, name));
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
        if (!stats?.isFile() || stats.ctimeMs <= time || this.written.has(path)) continue;
        // The code may have built itself again, with the same result.
        const isSame = id === blobId(path, stats.size) || id === digestOfNamed(path);
        changes.push({ path, name, stats, kind: isSame ? 'saved' : 'edited' });
      }
      return new Set(fingerprint.sets.flatMap((set) => madeByCode(changes, set))).size < changes.length;
    });
    return touched.map(({ fingerprint }) => fingerprint.digest);
  }

  /** The digests of the fingerprints that no longer hold, since a file has been edited. With `orTouched`, an edit that was undone counts. */
  outdated({ orTouched = false } = {}): string[] {
    const now = new Fingerprints(this.specFiles, this.copy);
    const changed = [...this.taken.values()].flatMap(({ folder, code, fingerprint }) => {
      try {
        return now.of(folder, code).digest === fingerprint.digest ? [] : fingerprint.digest;
      } catch {
        // Its folder or its `sources` are gone.
        return fingerprint.digest;
      }
    });
    return orTouched ? [...changed, ...now.touchedSince(this.takenAt)] : changed;
  }

  /** Paths are relative to the folder of the file that declares the code. */
  private list(folder: string, { words, sources, env }: Code): { files: Listing; sets: string[] } {
    const named = filesNamed(words, folder);
    const isWhole = !sources || (sources.length > 0 && sources.every(isExclusion));
    const listed = isWhole ? this.listProjects(folder, named) : this.listSources(folder, sources);
    const { files } = listed;
    const excluded = isWhole ? sources?.map((glob) => glob.slice(1)) : undefined;
    for (const path of excluded ? filesMatching(excluded, folder, true) : []) files.delete(nameOf(path, folder));
    for (const path of [...named, ...this.specFilesNamedIn(named)])
      files.set(nameOf(path, folder), digestOfNamed(path));

    // Code that is not given the variables of `.env` can still load it.
    const places = isWhole ? [process.cwd(), this.rootOf(folder), folder, ...named.map((path) => dirname(path))] : [];
    for (const place of places) files.delete(nameOf(join(place, '.env'), folder));
    for (const place of new Set(places.map((path) => this.original(path))))
      for (const [name, id] of settingsAmong(variablesOfFile(join(place, '.env'))))
        if (files.get(name) !== id) files.set(name, (files.get(name) ?? '') + id);
    if (env) {
      const scripts = isWhole ? named.flatMap(sourcesBeside) : [...files.keys()].map((name) => resolve(folder, name));
      const names = [...Object.keys(variablesOfFile('.env')), ...variablesNamedIn(scripts)];
      for (const [name, id] of settingsAmong(env, names)) files.set(name, id);
    }
    return listed;
  }

  /** A script may open the cases or the gold for itself. */
  private specFilesNamedIn(paths: string[]): string[] {
    const scripts = paths.filter((path) => SOURCE_FILE.test(path)).map((path) => readFileSync(path, 'utf8'));
    const isNamed = (path: string): boolean =>
      scripts.some((script) => ['"', "'", '`'].some((quote) => script.includes(basename(path) + quote)));
    return [...this.specFiles].filter(isNamed);
  }

  private listSources(folder: string, sources: string[]): { files: Listing; sets: string[] } {
    const set = digest(JSON.stringify([this.original(folder), sources]));
    const files: Listing = new Map();
    for (const path of matchSources(sources, folder, true))
      if (!this.specFiles.has(path) && !isOfRuns(slashed(path))) files.set(nameOf(path, folder), digestOfNamed(path));
    this.undoWrites(files, folder, set);
    // A file that is spelt out counts, whoever wrote it.
    for (const path of filesNamed(sources, folder)) files.set(nameOf(path, folder), digestOfNamed(path));
    return { files, sets: [set] };
  }

  private listProjects(folder: string, named: string[]): { files: Listing; sets: string[] } {
    const files: Listing = new Map();
    const roots: string[] = [];
    const add = (root: string, place: string): void => {
      const steps = ancestors(folder).map((above) => ({
        from: above === root ? '' : `${nameOf(above, root)}/`,
        to: above === folder ? '' : `${nameOf(above, folder)}/`,
      }));
      const outside = { from: '', to: `${nameOf(root, folder)}/` };
      for (const [name, id] of this.project(root, place)) {
        const { from, to } = steps.find((step) => name.startsWith(step.from)) ?? outside;
        files.set(to + name.slice(from.length), id);
      }
      roots.push(root);
    };
    const scripts = named.filter((path) => SOURCE_FILE.test(path) && !path.split(sep).includes('node_modules'));
    for (const place of new Set([folder, ...scripts.map((path) => dirname(realpathSync(path)))])) {
      const root = this.rootOf(place);
      if (!roots.includes(root)) add(root, place);
      // Git ignores a folder such as `dist`, but code that lies there reads its neighbours.
      if (place !== root && !this.hasFiles(root, `${nameOf(place, root)}/`)) add(place, place);
    }
    return { files, sets: roots.map((root) => digest(this.original(root))) };
  }

  private hasFiles(root: string, prefix: string): boolean {
    for (const name of this.projects.get(root)?.keys() ?? []) if (name.startsWith(prefix)) return true;
    return false;
  }

  /** `place` is a folder in the project from which code looks upward for packages. */
  private project(root: string, place: string): Listing {
    const known = this.projects.get(root);
    if (known) return known;
    const set = digest(this.original(root));
    const digests = new FileDigests(root);
    const lister = new Lister(digests);
    lister.enter(root);
    for (const above of ancestors(place).filter((path) => isInside(path, root)))
      for (const { name } of entriesOf(above).filter((entry) => !entry.isFile()))
        addPackages(lister, join(above, name), nameOf(join(above, name), root));
    if (!this.isCopy(root)) digests.save();

    const { files } = lister;
    this.undoWrites(files, root, set);
    for (const name of specsIn(files, root, set)) files.delete(name);
    for (const path of this.specFiles) files.delete(nameOf(path, root));
    this.projects.set(root, files);
    return files;
  }

  private undoWrites(files: Listing, root: string, set: string): void {
    if (this.isCopy(root)) undoCommittedWrites(files, set);
    else for (const name of undoWrites(files, root, set)) this.written.add(join(root, name));
  }

  private isCopy(path: string): boolean {
    return this.copy !== undefined && isInside(path, this.copy.root);
  }

  private rootOf(folder: string): string {
    return this.copy && this.isCopy(folder) ? this.copy.root : projectAround(folder);
  }

  /** A path of a commit's copy, as it is in the working tree. */
  private original(path: string): string {
    return this.copy && this.isCopy(path) ? join(this.copy.of, relative(this.copy.root, path)) : path;
  }
}
