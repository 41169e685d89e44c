import {
  chmodSync,
  constants,
  copyFileSync,
  lstatSync,
  mkdirSync,
  readFileSync,
  symlinkSync,
  utimesSync,
} from 'node:fs';
import { copyFile } from 'node:fs/promises';
import { changedSinceStart, codeOf } from '../../system/errors.ts';

import { inSlices } from './slices.ts';
import { idOf, modeOf, stampOf, type Tree } from './tree.ts';

/** A larger file would hold up the event loop. */
const LARGEST_DIRECT_BYTES = 2 ** 19;

/** The stamp of each copied file, by which the files that a command left alone are known without reading them. */
export type Stamps = Map<string, string>;

/** A folder is always open to its owner, who has to fill it, read it back and remove it. */
export const openMode = (mode: number): number => (mode & 0o777) | 0o700;

/** Copies exactly what the listing has, so that the copy is what the cache key says it is. */
export async function copyTree({ folder, entries }: Tree, work: string, signal: AbortSignal): Promise<Stamps> {
  const stamps: Stamps = new Map();
  await inSlices(entries, ([path, entry]) => {
    const [from, to] = [`${folder}/${path}`, `${work}/${path}`];
    const finish = (): void => {
      // Build tools go by these times.
      utimesSync(to, entry.mtimeMs / 1000, entry.mtimeMs / 1000);
      const copied = lstatSync(to);
      const isSame = (): boolean => modeOf(copied) === entry.mode && idOf(path, readFileSync(to)) === entry.id;
      if (stampOf(lstatSync(from)) !== entry.stamp && !isSame()) throw changedSinceStart(from);
      stamps.set(path, stampOf(copied));
    };
    signal.throwIfAborted();
    if (entry.kind === 'link') symlinkSync(entry.id, to);
    else if (entry.kind === 'folder') {
      mkdirSync(to);
      chmodSync(to, openMode(entry.mode));
    } else if (entry.size > LARGEST_DIRECT_BYTES) return copyFile(from, to, constants.COPYFILE_FICLONE).then(finish);
    else {
      copyFileSync(from, to, constants.COPYFILE_FICLONE);
      finish();
    }
    return undefined;
  }).catch((error) => {
    throw codeOf(error) === 'ENOENT' ? changedSinceStart(error.path) : error;
  });
  return stamps;
}
