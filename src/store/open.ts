import { chmodSync, constants, copyFileSync, existsSync, mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { isWritable } from '../system/paths.ts';
import { createPrivately, PRIVATE_FOLDER } from './privacy.ts';

/** SQLite's name for a database that has no file. */
const IN_MEMORY = ':memory:';

export interface SqliteConnection {
  sqlite: Sqlite.Database;
  /** A copy of a store that is read-only. It can be migrated, but any other write to it would be lost. */
  isCopy?: true;
  close(): void;
}

function openCopy(path: string): SqliteConnection {
  const folder = mkdtempSync(join(tmpdir(), 'harnessbench-'));
  const remove = (): void => rmSync(folder, { recursive: true, force: true });
  try {
    const copy = join(folder, 'copy.db');
    for (const ending of ['', '-wal'].filter((ending) => existsSync(path + ending))) {
      copyFileSync(path + ending, copy + ending, constants.COPYFILE_FICLONE);
      chmodSync(copy + ending, 0o600);
    }
    const sqlite = new Sqlite(copy);
    return {
      sqlite,
      isCopy: true,
      close() {
        sqlite.close();
        remove();
      },
    };
  } catch (error) {
    remove();
    throw error;
  }
}

/**
 * Even to read, SQLite makes two files beside a store. Where it cannot, or where they would be another user's and lock
 * the owner out, a copy is read instead, and every write to it fails. Those of a run under way can be read as they are.
 */
export function connect(path: string, timeout: number): SqliteConnection {
  const isReadOnly = existsSync(path) && !(isWritable(path) && isWritable(dirname(path)));
  if (isReadOnly && !existsSync(`${path}-shm`)) return openCopy(path);
  if (path !== IN_MEMORY) {
    mkdirSync(dirname(path), { recursive: true, mode: PRIVATE_FOLDER });
    createPrivately(path);
  }
  const sqlite = new Sqlite(path, { timeout });
  return { sqlite, close: () => sqlite.close() };
}
