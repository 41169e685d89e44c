import { existsSync, readdirSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { basename, dirname, isAbsolute, relative, resolve } from 'node:path';
import { Document } from 'yaml';
import {
  type Code,
  type CommitCopy,
  type Fingerprint,
  Fingerprints,
  filesNamed,
} from '../../fingerprint/fingerprints.ts';
import { entriesOf } from '../../fingerprint/listing.ts';
import { digestOfMount } from '../../fingerprint/mounts.ts';
import { matchSources, SOURCE_FILE, sourcesBeside } from '../../fingerprint/sources.ts';
import { yamlOf } from '../../language/yaml.ts';
import { WorkspaceFolders } from '../../sandbox/workspace/folders.ts';
import type { Workspace } from '../../sandbox/workspace/types.ts';
import type { Guard, Surroundings } from '../../shape/surroundings.ts';
import { type Bytes, bufferOf, onDisk } from '../../system/bytes.ts';
import { decodeText } from '../../system/decode.ts';
import type { Environment } from '../../system/environment.ts';
import { codeOf, messageOf, ValueError } from '../../system/errors.ts';
import { digest } from '../../system/hash.ts';
import { withSlashes } from '../../system/paths.ts';
import { suggest } from '../../text/suggest.ts';
import { LIMITS } from '../limits.ts';
import type { SourceFile } from './site.ts';

const MOST_IN_MEMORY = 2 ** 24;

export function whyUnreadable(path: string, error: unknown): ValueError {
  const shown = showPath(path);
  if (codeOf(error) !== 'ENOENT') return new ValueError(`cannot read ${shown}: ${messageOf(error)}`);
  const fix = existsSync(dirname(path))
    ? suggest(basename(path), readdirSync(dirname(path)))
    : 'A path is relative to the file that names it.';
  return new ValueError(`there is no file ${shown}`, fix);
}

export function showPath(path: string): string {
  const near = relative('.', path);
  return isAbsolute(near) || near.length > path.length ? path : near;
}

/** Reads a spec's files, and remembers them so that the run can keep them. */
export class SpecFiles {
  /** By path relative to the spec. */
  readonly read = new Map<string, Bytes>();
  /** Digests of the files and mounts that sandboxes get, by path relative to the spec. */
  private readonly given = new Map<string, string>();
  private readonly mounts = new Map<string, string>();
  private readonly parts = new Set<string>();
  readonly fingerprints: Fingerprints;
  readonly workspaces: WorkspaceFolders;

  constructor(
    readonly specFolder: string,
    readonly env: Environment,
    private readonly guard?: Guard,
    private readonly copy?: CommitCopy,
  ) {
    this.fingerprints = new Fingerprints(this.parts, copy);
    this.workspaces = new WorkspaceFolders(specFolder, this.parts);
  }

  /** Says that a file is the spec, or its cases, rubric or gold, so that an edit to it does not make code run again. */
  notePart(path: string): void {
    if (!SOURCE_FILE.test(path) && existsSync(path)) this.parts.add(realpathSync(path));
  }

  /** The digest of each file that the spec's code could read, by path relative to the spec. */
  digestsOfCode(): Map<string, string> {
    return new Map([...this.given, ...this.fingerprints.files(realpathSync(this.specFolder))]);
  }

  private nameOf(path: string): string {
    return withSlashes(relative(this.specFolder, path));
  }

  bytes(path: string, limit: number): Bytes {
    const name = this.nameOf(path);
    this.guard?.path(path);
    try {
      const stats = statSync(path);
      if (!stats.isFile())
        throw new ValueError(`${showPath(path)} is not a file`, 'Name a file, not a folder or a device.');
      if (stats.size > limit) {
        throw new ValueError(
          `${showPath(path)} is larger than the limit of ${limit / 2 ** 20} MB`,
          'Give large data as `cases`, or by its plain path to a `search` tool.',
        );
      }
      const bytes = this.read.get(name) ?? (stats.size > MOST_IN_MEMORY ? onDisk(path) : readFileSync(path));
      this.read.set(name, bytes);
      return bytes;
    } catch (error) {
      throw error instanceof ValueError ? error : whyUnreadable(path, error);
    }
  }

  source(path: string, limit: number = LIMITS.textBytes): SourceFile {
    const shown = showPath(path);
    return { shown, folder: dirname(path), text: decodeText(this.bytes(path, limit), shown) };
  }

  /** A value as a YAML file that is not on disk. Messages quote its lines, and the run keeps it like any other file. */
  unsaved(path: string, value: object): SourceFile {
    const text = yamlOf(value instanceof Document ? value : new Document(value));
    this.read.set(this.nameOf(path), Buffer.from(text));
    return { shown: showPath(path), folder: dirname(path), text };
  }

  private fingerprint(folder: string, code: Code): Fingerprint {
    const named = filesNamed(code.words, folder);
    const others = code.sources ? matchSources(code.sources, folder) : named.flatMap(sourcesBeside);
    // The run keeps source files. Anything else that a command names may be large, or an `.env`.
    for (const path of [...named, ...others]) if (SOURCE_FILE.test(path)) this.bytes(path, Infinity);
    return this.fingerprints.of(folder, code);
  }

  private digestOfCopy(path: string): string {
    const script = SOURCE_FILE.test(path) && bufferOf(this.bytes(path, Infinity)).toString('latin1');
    const found =
      script === false
        ? digest(readFileSync(path))
        : digest(JSON.stringify([[basename(path), digest(script.replaceAll('\r\n', '\n'))]]));
    this.given.set(this.nameOf(path), found);
    return found;
  }

  private digestOfMount(name: string, path: string): string {
    const key = JSON.stringify([name, path]);
    const found = this.mounts.get(key) ?? digestOfMount(name, path);
    this.mounts.set(key, found);
    this.given.set(`${isAbsolute(name) || name === 'node_modules' ? name : this.nameOf(path)}/`, found);
    return found;
  }

  workspace(path: string): Workspace {
    this.guard?.path(path);
    if (this.copy && entriesOf(path).length === 0) {
      const fix = 'A commit holds no files of a submodule or a nested repository. Commit them as plain files.';
      throw new ValueError(`the commit does not have the workspace \`${this.nameOf(path)}\``, fix);
    }
    const workspace = this.workspaces.open(path);
    this.given.set(`${workspace.folder}/`, workspace.digest);
    return workspace;
  }

  around(folder: string): Surroundings {
    return {
      folder,
      workingFolder: this.copy?.workingFolder,
      copy: this.copy,
      env: this.env,
      guard: this.guard,
      read: (path) => this.source(resolve(folder, path), 256 * 2 ** 20).text,
      fingerprint: (code) => this.fingerprint(folder, code),
      digestOfCopy: (path) => this.digestOfCopy(path),
      digestOfMount: (name, path) => this.digestOfMount(name, path),
    };
  }
}
