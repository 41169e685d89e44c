// The store holds prompts, replies and gold answers, so no other account may read it.
import { chmodSync, existsSync, readdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { statOf } from '../system/paths.ts';

export const PRIVATE_FILE = 0o600;
export const PRIVATE_FOLDER = 0o700;

/** How the name of a run's folder ends: the date, the time and a few random letters. */
const RUN_ID = /-\d{8}-\d{6}-\w{1,4}$/;

/** What a run leaves in its folder. */
export const RUN_REPORTS = ['summary.json', 'report.md'];

/** Simulated replies have a file of their own, so that none can ever answer a real run. */
export const STORE_FILES = { real: 'harnessbench.db', simulated: 'simulated.db' };

/** A store and the two files that SQLite keeps beside it. */
export const filesOfStore = (path: string): string[] => ['', '-wal', '-shm'].map((ending) => path + ending);

/** Makes an empty file where there is none. SQLite gives the files beside a store the mode of the store. */
export function createPrivately(path: string): void {
  if (!existsSync(path)) writeFileSync(path, '', { flag: 'a', mode: PRIVATE_FILE });
}

/** Says whether other accounts had any right to it. */
function closeToOthers(path: string): boolean {
  const mode = statOf(path)?.mode ?? 0;
  if ((mode & 0o077) === 0) return false;
  try {
    chmodSync(path, mode & 0o700);
  } catch {
    // It is another account's, or on a disk that is read-only or has no modes.
  }
  return true;
}

/** Closes a store that is open to other accounts, and the folders of its runs. */
export function makePrivate(storePath: string): void {
  if (!filesOfStore(storePath).map(closeToOthers).includes(true)) return;
  const folder = dirname(storePath);
  const stores = Object.values(STORE_FILES).flatMap(filesOfStore);
  const entries = readdirSync(folder, { withFileTypes: true });
  const ours = entries.filter((entry) => {
    if (!entry.isDirectory()) return stores.includes(entry.name);
    return RUN_ID.test(entry.name);
  });
  for (const { name } of ours) {
    closeToOthers(join(folder, name));
    for (const report of RUN_REPORTS) closeToOthers(join(folder, name, report));
  }
  // `--runs-dir .` names a folder that is not ours to close.
  if (ours.length === entries.length) closeToOthers(folder);
}
