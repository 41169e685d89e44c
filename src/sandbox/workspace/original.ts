import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { changedSinceStart } from '../../system/errors.ts';
import { idOf, type Tree } from './tree.ts';

/** A file of the project's folder, as it was listed. */
export async function readOriginal({ folder, entries }: Tree, path: string): Promise<Buffer> {
  const content = await readFile(join(folder, path)).catch(() => undefined);
  if (!content || idOf(path, content) !== entries.get(path)?.id) throw changedSinceStart(join(folder, path));
  return content;
}
