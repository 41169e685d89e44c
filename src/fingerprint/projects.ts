// Lists the projects around a spec's code, each of them once.
import { realpathSync } from 'node:fs';
import { basename, dirname, join, relative, sep } from 'node:path';
import { digest } from '../system/hash.ts';
import { ancestors, isInside, statOf } from '../system/paths.ts';
import { FileDigests } from './digests.ts';
import { digestOfAll, entriesOf, Lister, type Listing } from './listing.ts';
import { addPackages } from './packages.ts';
import { projectAround } from './root.ts';
import { SOURCE_FILE } from './sources.ts';
import { specsIn } from './specs.ts';
import { digestOfSettings, isVariableFile } from './variables.ts';
import { undoCommittedWrites, undoWrites } from './written.ts';

/** A commit's files in a temporary folder, and the working tree that they are a version of. */
export interface CommitCopy {
  root: string;
  of: string;
  /** The copy of the current folder, unless that lies outside the working tree. */
  workingFolder?: string;
}

export interface Listed {
  files: Listing;
  sets: string[];
}

export const slashed = (path: string): string => (sep === '/' ? path : path.replaceAll(sep, '/'));
export const nameOf = (path: string, folder: string): string => slashed(relative(folder, path));

export class Projects {
  /** The paths of the files that runs have written. */
  readonly written = new Set<string>();
  private readonly listings = new Map<string, Listing>();
  private readonly unlisted = new Map<string, string[]>();

  constructor(
    private readonly specFiles: Set<string>,
    private readonly copy?: CommitCopy,
  ) {}

  /** The projects of `folder` and of the `named` scripts, with the paths `elsewhere`. Names are relative to `folder`. */
  list(folder: string, named: string[], elsewhere: string[] = []): Listed {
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
    for (const path of elsewhere) this.addUnlisted(files, path, nameOf(path, this.original(folder)), roots);
    return { files, sets: roots.map((root) => digest(this.original(root))) };
  }

  /** Adds a file or folder that the projects' listings have nothing of, unless they leave it out on purpose. */
  private addUnlisted(files: Listing, path: string, name: string, roots: string[]): void {
    const root = roots.find((other) => isInside(path, this.original(other)));
    const inRoot = root && nameOf(path, this.original(root));
    if (root && !this.unlisted.get(root)?.some((entry) => `${inRoot}/`.startsWith(`${entry}/`))) return;
    if (this.specFiles.has(path) || roots.some((other) => isInside(this.original(other), path))) return;
    if (statOf(path)?.isFile()) {
      const own: Listing = new Map([[basename(path), digestOfAll(path)]]);
      this.undoWrites(own, dirname(path), digest(path));
      for (const [inner, id] of own) files.set(slashed(join(dirname(name), inner)), id);
    } else for (const [inner, id] of this.project(path, path)) files.set(`${name}/${inner}`, id);
    roots.push(path);
  }

  private hasFiles(root: string, prefix: string): boolean {
    for (const name of this.listings.get(root)?.keys() ?? []) if (name.startsWith(prefix)) return true;
    return false;
  }

  /** `place` is a folder in the project from which code looks upward for packages. */
  private project(root: string, place: string): Listing {
    const known = this.listings.get(root);
    if (known) return known;
    const set = digest(this.original(root));
    const digests = new FileDigests(root);
    const lister = new Lister(digests);
    // A commit lacks what git ignores. That must not make it differ from a working tree with the same code.
    if (this.copy?.root === root) lister.addIgnored(this.copy.of);
    lister.enter(root);
    for (const above of ancestors(place).filter((path) => isInside(path, root)))
      for (const { name } of entriesOf(above).filter((entry) => !entry.isFile()))
        addPackages(lister, join(above, name), nameOf(join(above, name), root));
    if (!this.isCopy(root)) digests.save();
    this.unlisted.set(root, lister.unlisted);

    const { files } = lister;
    this.undoWrites(files, root, set);
    for (const [name, id] of files) {
      if (!isVariableFile(name)) continue;
      const path = join(root, name);
      files.set(name, digestOfSettings(statOf(path) ? path : this.original(path)) ?? id);
    }
    for (const name of specsIn(files, root, set)) files.delete(name);
    for (const path of this.specFiles) files.delete(nameOf(path, root));
    this.listings.set(root, files);
    return files;
  }

  undoWrites(files: Listing, root: string, set: string): void {
    if (this.isCopy(root)) undoCommittedWrites(files, set);
    else for (const name of undoWrites(files, root, set)) this.written.add(join(root, name));
  }

  private isCopy(path: string): boolean {
    return this.copy !== undefined && isInside(path, this.copy.root);
  }

  rootOf(folder: string): string {
    return this.copy && this.isCopy(folder) ? this.copy.root : projectAround(folder);
  }

  /** A path of a commit's copy, as it is in the working tree. */
  original(path: string): string {
    return this.copy && this.isCopy(path) ? join(this.copy.of, relative(this.copy.root, path)) : path;
  }
}
