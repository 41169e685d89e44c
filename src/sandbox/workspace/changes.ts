// Finds what a command has made of its copy. No program is run for that and no link is followed, so nothing that the
// command has left can act outside the sandbox.
import { chmodSync, lstatSync, readdirSync, type Stats } from 'node:fs';
import { chmod, readlink } from 'node:fs/promises';
import { join } from 'node:path';
import { byKey } from '../../language/json.ts';
import { isText, readUnlessLink } from '../scratch.ts';
import { openMode, type Stamps } from './copy.ts';
import { inSlices } from './slices.ts';
import { idOf, isCache, kindOf, modeOf, stampOf, type Tree } from './tree.ts';
import type { Changes, PathChange } from './types.ts';

export const MOST_CHANGED_BYTES = 64 * 2 ** 20;

/** All that `work` holds. An entry is passed over where its name is not UTF-8, or its path is too long for the system. */
async function survey(work: string): Promise<Map<string, Stats>> {
  const found = new Map<string, Stats>();
  await chmod(work, 0o700);
  const paths = readdirSync(work);
  await inSlices(paths, (path) => {
    const place = `${work}/${path}`;
    const stats = isCache(path) ? undefined : lookAt(place);
    if (!stats || !kindOf(stats)) return;
    found.set(path, stats);
    if (!stats.isDirectory()) return;
    if (openMode(stats.mode) !== modeOf(stats)) chmodSync(place, openMode(stats.mode));
    for (const name of readdirSync(place)) paths.push(`${path}/${name}`);
  });
  return found;
}

function lookAt(path: string): Stats | undefined {
  try {
    return lstatSync(path);
  } catch {
    return undefined;
  }
}

/** Text is kept as text, and so is a file with a secret in it, so that the store can find and hide the secret. */
function encode(content: Buffer, secrets: string[]): { content: string; encoding?: 'base64' | 'latin1' } {
  if (isText(content)) return { content: content.toString() };
  const encoding = secrets.some((secret) => content.includes(secret)) ? 'latin1' : 'base64';
  return { content: content.toString(encoding), encoding };
}

export interface TreeComparison {
  tree: Tree;
  work: string;
  stamps: Stamps;
  secrets: string[];
  /** Whether a path is a by-product, such as a build's output. A folder's path ends in a slash. */
  isByProduct(path: string): boolean;
}

/** By-products are kept only where all fits. Undefined where even the rest is too much. */
export async function findChanges({
  tree,
  work,
  stamps,
  secrets,
  isByProduct,
}: TreeComparison): Promise<{ changes: Changes; isWhole: boolean } | undefined> {
  const found = await survey(work);
  const changes = new Map<string, PathChange>();
  let bytes = 0;

  async function compare([path, stats]: [string, Stats]): Promise<void> {
    const [old, place, mode] = [tree.entries.get(path), join(work, path), modeOf(stats)];
    if (stats.isDirectory()) {
      if (old?.kind !== 'folder' || openMode(old.mode) !== openMode(mode)) changes.set(path, { kind: 'folder', mode });
    } else if (stats.isSymbolicLink()) {
      const target = await readlink(place);
      if (old?.kind !== 'link' || old.id !== target) changes.set(path, { kind: 'link', target });
    } else if (stamps.get(path) !== stampOf(stats) && bytes <= MOST_CHANGED_BYTES) {
      const mayBeSame = old?.kind === 'file' && old.mode === mode && old.size === stats.size;
      if (!mayBeSame) bytes += stats.size;
      if (bytes > MOST_CHANGED_BYTES) return;
      if (!(mode & 0o400)) await chmod(place, mode | 0o400);
      const content = await readUnlessLink(place);
      if (!content || (old?.kind === 'file' && old.mode === mode && old.id === idOf(path, content))) return;
      if (mayBeSame) bytes += stats.size;
      if (bytes <= MOST_CHANGED_BYTES) changes.set(path, { kind: 'file', mode, ...encode(content, secrets) });
    }
  }

  const isExtra = ([path, stats]: [string, Stats]): boolean => isByProduct(stats.isDirectory() ? `${path}/` : path);
  const all = [...found];
  const byProducts = all.filter(isExtra);
  await inSlices(
    all.filter((entry) => !isExtra(entry)),
    compare,
  );
  if (bytes > MOST_CHANGED_BYTES) return undefined;
  const isWhole = byProducts.reduce((sum, [, { size }]) => sum + size, bytes) <= MOST_CHANGED_BYTES;
  if (isWhole) await inSlices(byProducts, compare);
  for (const path of tree.entries.keys()) if (!found.has(path)) changes.set(path, null);
  return { changes: Object.fromEntries([...changes].sort(byKey)), isWhole };
}
