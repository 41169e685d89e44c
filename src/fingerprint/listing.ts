// Lists a folder's files with their digests: through git's index where there is one, and otherwise by walking it.

import { spawnSync } from 'node:child_process';
import { type Dirent, existsSync, lstatSync, readdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, join, relative, sep } from 'node:path';
import { ValueError } from '../system/errors.ts';
import { digest } from '../system/hash.ts';
import { destinationOf, isInside, isInsideAny, statOf } from '../system/paths.ts';
import { isLog } from './author.ts';
import { FileDigests } from './digests.ts';
import { notesFolder } from './notes.ts';
import { isOfRuns } from './outputs.ts';

/** Digests by relative path, with forward slashes. */
export type Listing = Map<string, string>;

const MOST_WALKED = 500_000;
/** Installed packages are known by their versions. The rest are the caches of editors and interpreters. */
const SKIPPED =
  /(?:^|\/)(?:\.git|node_modules|site-packages|__pycache__|\.(?:pytest|mypy|ruff)_cache|\.DS_Store|\.[^/]+\.sw[op])(?:\/|$)/;
/** What editors, build tools and test runners keep for themselves. It counts only where git has it or a script names it. */
const CLUTTER =
  /(?:^|\/)(?:\.(?:idea|vscode|vs|history|claude|cursor|next|nuxt|svelte-kit|turbo|parcel-cache|gradle|terraform|direnv|tox|nox|hypothesis|ipynb_checkpoints|nyc_output|coverage|eslintcache)|coverage|htmlcov|[^/]+\.(?:egg-info|tsbuildinfo|pyc|pid))\/?$|~$/;
/** A line of `git ls-files -v --stage`. An untracked file has only its tag and path. */
const INDEX_ENTRY = /^(?:\? |(.) (\d+) (\w+) \d\t)(.*)$/s;

export const isVirtualEnvironment = (folder: string): boolean => existsSync(join(folder, 'pyvenv.cfg'));

export function entriesOf(folder: string): Dirent[] {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch {
    return [];
  }
}

/** Stops counting once there are too many. */
export function hasMoreThan(most: number, folder: string): boolean {
  let count = 0;
  const folders = [folder];
  for (const next of folders) {
    const entries = entriesOf(next).filter(({ name }) => !SKIPPED.test(name));
    count += entries.length;
    if (count > most) return true;
    for (const entry of entries) if (entry.isDirectory()) folders.push(join(next, entry.name));
  }
  return false;
}

/** What `git ls-files` lists, with the options of `list`. */
function askGit(folder: string, ...list: string[]): string[] | undefined {
  // A git hook sets these for its own repository.
  const env = { ...process.env, GIT_DIR: undefined, GIT_WORK_TREE: undefined, GIT_INDEX_FILE: undefined };
  const args = ['-c', 'core.fsmonitor=false', 'ls-files', '-z', '--others', '--exclude-standard', ...list];
  const options = { cwd: folder, env, encoding: 'utf8', maxBuffer: 2 ** 29 } as const;
  const { status, stdout } = spawnSync('git', args, options);
  return status === 0 ? stdout.split('\0').slice(0, -1) : undefined;
}

export class Lister {
  readonly files: Listing = new Map();
  /** The ignored files and folders that were passed over. */
  readonly unlisted: string[] = [];
  /** Those that were listed. */
  readonly ignored: string[] = [];
  /** Real paths of the folders that are listed, so that a link into one adds nothing. */
  private readonly entered: string[] = [];
  private readonly notes = dirname(notesFolder());
  private readonly home = homedir();
  private walked = 0;

  /** Without `asksGit`, every folder is walked. */
  constructor(
    private readonly digests: FileDigests,
    private readonly options = { asksGit: true },
  ) {}

  /** Adds a folder, with `prefix` in front of its paths. */
  enter(folder: string, prefix = ''): void {
    const real = destinationOf(folder);
    if (isInsideAny(real, this.entered)) return;
    this.entered.push(real);
    this.addFolder(real, prefix);
  }

  /** Adds a file, a folder, or what a link leads to. */
  add(path: string, name: string): void {
    // A store is never opened here, since closing it would drop the locks that SQLite holds on it.
    if (isOfRuns(name)) return;
    const stats = statOf(path);
    if (stats?.isFile()) this.files.set(name, this.digests.of(path, stats));
    else if (!stats?.isDirectory()) return;
    else if (!lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink()) this.addFolder(path, `${name}/`);
    else if (!isVirtualEnvironment(path)) this.enter(path, `${name}/`);
  }

  /** Adds what git ignores in a repository and code may well read, such as data, a database or a built program. */
  addIgnored(folder: string, prefix = ''): void {
    // Git also lists a folder that holds nothing but ignored files, and then those files.
    let added = '\0';
    for (const entry of askGit(folder, '--ignored', '--directory') ?? []) {
      const name = entry.replace(/\/$/, '');
      if (entry.startsWith(added) || SKIPPED.test(name)) continue;
      const path = join(folder, name);
      if (isInside(path, this.notes) || (folder === this.home && /^\.[^/]*\//.test(entry))) continue;
      if (CLUTTER.test(name) || isLog(name)) this.unlisted.push(prefix + name);
      else {
        added = `${name}/`;
        this.ignored.push(prefix + name);
        this.add(path, prefix + name);
      }
    }
  }

  private addFolder(folder: string, prefix: string): void {
    const entries = entriesOf(folder);
    const has = (name: string): boolean => entries.some((entry) => entry.name === name);
    const indexed = this.options.asksGit && has('.git') && askGit(folder, '-v', '--stage', '--modified');
    if (indexed) {
      this.addIndexed(indexed, folder, prefix);
      this.addIgnored(folder, prefix);
    } else if (folder !== this.notes && !has('pyvenv.cfg')) this.walk(folder, entries, prefix);
  }

  private addIndexed(lines: string[], folder: string, prefix: string): void {
    const notes = isInside(this.notes, folder) && `${relative(folder, this.notes).replaceAll(sep, '/')}/`;
    const unsure = new Set<string>();
    for (const line of lines) {
      const [, tag, mode, id = '', path = ''] = INDEX_ENTRY.exec(line) ?? [];
      if (SKIPPED.test(path) || isOfRuns(path) || (notes && path.startsWith(notes))) continue;
      // Any other tag is a file that is new or edited, or that git was told not to look at.
      if (tag === 'H' && mode?.startsWith('100')) this.files.set(prefix + path, id);
      else unsure.add(path.replace(/\/$/, ''));
    }
    const environments = [...unsure].filter((path) => path.endsWith('/pyvenv.cfg')).map((path) => dirname(path));
    for (const path of unsure) {
      this.files.delete(prefix + path);
      const isInstalled = environments.some((environment) => path.startsWith(`${environment}/`));
      if (!isInstalled) this.add(join(folder, path), prefix + path);
    }
  }

  private walk(folder: string, entries: Dirent[], prefix: string): void {
    for (const entry of entries) {
      const { name } = entry;
      if (SKIPPED.test(name)) continue;
      if (!entry.isDirectory()) this.add(folder + sep + name, prefix + name);
      // Every program keeps its state in the home folder's dot folders.
      else if (folder !== this.home || !name.startsWith('.')) this.addFolder(folder + sep + name, `${prefix}${name}/`);
      if (++this.walked > MOST_WALKED) {
        throw new ValueError(
          `The code could read any of over ${MOST_WALKED} files in ${this.entered[0]}.`,
          'List those that it reads in `sources`, or give the project a folder of its own.',
        );
      }
    }
  }
}

/** One digest of a file, or of all the files in a folder. */
export function digestOfAll(path: string): string {
  const digests = new FileDigests(path);
  const lister = new Lister(digests, { asksGit: false });
  lister.add(path, basename(path));
  digests.save();
  return digest(JSON.stringify([...lister.files].sort()));
}
