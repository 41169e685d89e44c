// A commit lacks the data that git ignores. Its code would run without it, and the answers would be kept as if it had it.
import { constants } from 'node:fs';
import { copyFile, mkdir, symlink } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { isLog, STATE } from '../../fingerprint/author.ts';
import { FileDigests } from '../../fingerprint/digests.ts';
import { hasMoreThan, Lister } from '../../fingerprint/listing.ts';
import { SOURCE_FILE } from '../../fingerprint/sources.ts';
import { isVariableFile } from '../../fingerprint/variables.ts';
import type { Finding } from '../../results/run.ts';
import { destinationOf, isInside, statOf } from '../../system/paths.ts';
import { listed } from '../../text/wording.ts';

const BUILT = /(?:^|\/)(?:dist|build|out|target|bin|gen|generated)(?:\/|$)/;
/** A copy keeps the base from writing to the user's file. A larger file, or a folder of more files, is linked. */
const LARGEST_COPIED = 2 ** 28;
const MOST_COPIED = 2000;

/**
 * Gives the commit's files at `root` the ignored data of the working tree. What may have been built from the `changed`
 * files stays behind, since the base would then run on the change.
 */
export async function lendIgnoredData(root: string, tree: string, changed: string[]): Promise<Finding[]> {
  const lister = new Lister(new FileDigests(tree));
  lister.addIgnored(tree);
  const editedAt = changed.reduce((first, name) => Math.min(first, statOf(join(tree, name))?.mtimeMs ?? 0), Infinity);
  const newer: string[] = [];
  const linked = lister.ignored.filter((name) => hasMoreThan(MOST_COPIED, join(tree, name)));
  const listedFiles = [...lister.files.keys()];
  const copied = listedFiles.filter((name) => !linked.some((folder) => name.startsWith(`${folder}/`)));
  const hasNewer = (folder: string): boolean =>
    listedFiles.some((name) => name.startsWith(`${folder}/`) && (statOf(join(tree, name))?.mtimeMs ?? 0) >= editedAt);
  for (const name of [...copied, ...linked, ...lister.unlisted.filter((other) => !isLog(other))]) {
    const [from, to] = [join(tree, name), join(root, name)];
    const stats = statOf(from);
    // Through a link of the commit's own, a file could land anywhere.
    if (!stats || statOf(to) || !isInside(destinationOf(to), root)) continue;
    const isNewer = stats.mtimeMs >= editedAt;
    const mayBeBuilt = BUILT.test(name) || SOURCE_FILE.test(name) || STATE.test(name);
    if (mayBeBuilt && (isNewer || stats.isDirectory())) continue;
    await mkdir(dirname(to), { recursive: true });
    if (stats.isFile() && stats.size <= LARGEST_COPIED) await copyFile(from, to, constants.COPYFILE_FICLONE);
    else await symlink(from, to, stats.isFile() ? 'file' : 'junction');
    if (linked.includes(name) ? hasNewer(name) : isNewer && lister.files.has(name) && !isVariableFile(name))
      newer.push(name);
  }
  if (newer.length === 0) return [];
  const message = `Git ignores ${listed(newer)}, so both sides got today’s version, and a change there is not compared.`;
  return [{ code: 'base-reads-outside', message }];
}
