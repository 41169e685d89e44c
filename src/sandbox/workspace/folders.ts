import { readdirSync, realpathSync } from 'node:fs';
import { basename, dirname, relative, resolve } from 'node:path';
import { CallError, changedSinceStart, ValueError } from '../../system/errors.ts';
import { destinationOf, statOf, withSlashes } from '../../system/paths.ts';
import { suggest } from '../../text/suggest.ts';
import { listTree, type Tree } from './tree.ts';
import type { Workspace } from './types.ts';

/** A suite can have hundreds of repositories, so only the latest listings stay in memory. */
const KEPT_TREES = 16;

/**
 * The folders of the spec that opened a workspace. `check` grades two specs by one rubric, so the rubric's own folders
 * may be the wrong ones. A symbol does not travel to a queue's worker, which uses its own.
 */
const OWNER = Symbol('folders');

export function ownerOf(workspace: Workspace): WorkspaceFolders | undefined {
  return (workspace as { [OWNER]?: WorkspaceFolders })[OWNER];
}

/** The folders that one spec's steps work in. */
export class WorkspaceFolders {
  /** By the folder's path from the spec. */
  readonly opened = new Map<string, Workspace>();
  private readonly trees = new Map<string, Tree>();

  /** `specParts` are the real paths of the spec, its cases, rubrics and gold. */
  constructor(
    private readonly specFolder: string,
    private readonly specParts: Set<string>,
  ) {}

  /** The folder at this absolute path, as it was when it was first asked for. */
  open(path: string): Workspace {
    const folder = withSlashes(relative(this.specFolder, path)) || '.';
    const known = this.opened.get(folder);
    if (known) return known;
    if (!statOf(path)?.isDirectory()) {
      const beside = statOf(dirname(path))?.isDirectory() && suggest(basename(path), readdirSync(dirname(path)));
      const fix = (!statOf(path) && beside) || 'A path is relative to the file that names it.';
      throw new ValueError(`the workspace \`${folder}\` is not a folder`, fix);
    }
    const workspace = { folder, digest: this.list(folder).digest, [OWNER]: this };
    this.opened.set(folder, workspace);
    return workspace;
  }

  /** Only for a folder that the spec names, since the request may come from a queue. */
  treeOf({ folder, digest }: Workspace): Tree {
    if (!this.opened.has(folder))
      throw new CallError('request', `The spec names no workspace \`${folder}\`. Give each worker the same cases.`);
    const known = this.trees.get(folder);
    const tree = known?.digest === digest ? known : this.list(folder);
    if (tree.digest !== digest) throw changedSinceStart(tree.folder);
    return tree;
  }

  private list(folder: string): Tree {
    // A workspace may be the project itself, with its keys and its gold answers.
    const keys = [resolve('.env'), resolve(this.specFolder, '.env')].map((path) => destinationOf(path));
    const tree = listTree(realpathSync(resolve(this.specFolder, folder)), new Set([...keys, ...this.specParts]));
    this.trees.delete(folder);
    this.trees.set(folder, tree);
    if (this.trees.size > KEPT_TREES) this.trees.delete(this.trees.keys().next().value as string);
    return tree;
  }
}
