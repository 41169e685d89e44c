import type Sqlite from 'better-sqlite3';
import { codeOf, messageOf, StoreError, UsageError } from '../system/errors.ts';
import { LogSync } from './log-sync.ts';
import { MIGRATIONS } from './migrations.ts';
import { connect, type SqliteConnection } from './open.ts';

/** "hbch", which tells our files from other programs' databases. */
const APPLICATION_ID = 0x68626368;
const LOCK_WAIT_MS = 60_000;
/**
 * A slot takes three turns of the event loop from one reply to its next request, so this many gather the replies of
 * all slots. Each commit writes most of the key index anew, however few they are. An idle turn takes microseconds.
 */
const TURNS_A_COMMIT = 3;
/** Writes that nobody waits for join the next commit, or get one of their own at these limits. */
const BEHIND = { ms: 20, writes: 256 };

const ADVICE: [RegExp, string][] = [
  [
    /FULL|ENOSPC|EDQUOT|IOERR/,
    'The disk may be full. Free some space and run the same command again; all that was stored is kept.',
  ],
  [
    /READONLY|CANTOPEN|EACCES|EROFS|EPERM|ENOTDIR|EEXIST|ENOENT/,
    'Make it and its folder writable, or choose another with --runs-dir.',
  ],
  [
    /CORRUPT|NOTADB/,
    'It is damaged, and was left as it is. Restore it from a backup, or move it away: `cache export FILE` saves the replies that can still be read.',
  ],
  [/BUSY|LOCKED/, 'Another program has held it locked for a minute. Close that program and try again.'],
];

/** A failure of the disk or of SQLite as a message with its fix. Any other error comes back as it is. */
export function explainStoreError(error: unknown, path: string): unknown {
  const fix = ADVICE.find(([codes]) => codes.test(codeOf(error)))?.[1];
  return fix
    ? new StoreError({ at: { file: path }, message: `cannot use the store: ${messageOf(error)}`, fix })
    : error;
}

export function damaged(message: string): Error {
  return Object.assign(new Error(message), { code: 'SQLITE_CORRUPT' });
}

export function isDamage(error: unknown): boolean {
  return codeOf(error).startsWith('SQLITE_CORRUPT');
}

/** SQLite keeps no checksums, so damage inside a value shows only here. The parser's message would quote the value. */
export function parseStored(json: string): ReturnType<typeof JSON.parse> {
  try {
    return JSON.parse(json);
  } catch {
    throw damaged('a stored value is not JSON');
  }
}

interface Write {
  work(): unknown;
  resolve?(result: never): void;
  reject?(error: unknown): void;
}

/** One SQLite file. Writes that come close together share a commit. */
export class Database {
  readonly sqlite: Sqlite.Database;
  /** Told as soon as a commit fails. No later write succeeds. */
  onFailure?: () => void;
  private readonly connection?: SqliteConnection;
  private readonly statements = new Map<string, Sqlite.Statement>();
  /** Made once, since the library builds four functions for each transaction that it is given. */
  private inTransaction?: Sqlite.Transaction<(work: () => unknown) => unknown>;
  private readonly logSync: LogSync;
  private queued: Write[] = [];
  private isCommitDue = false;
  private behindTimer?: NodeJS.Timeout;
  private failure: unknown;
  private isReading = false;

  /** `scrub` is given a store of format 1 before it is migrated. */
  constructor(
    readonly path: string,
    scrub: (db: Database) => void,
  ) {
    this.logSync = new LogSync(`${path}-wal`);
    try {
      this.connection = connect(path, LOCK_WAIT_MS);
      this.sqlite = this.connection.sqlite;
      this.migrate(scrub);
      if (this.connection.isCopy) this.sqlite.pragma('query_only = ON');
    } catch (error) {
      this.connection?.close();
      throw explainStoreError(error, path);
    }
  }

  private migrate(scrub: (db: Database) => void): void {
    const version = (): number => this.sqlite.pragma('user_version', { simple: true }) as number;
    const isEmpty = (): boolean => !this.sqlite.prepare('SELECT 1 FROM sqlite_schema').get();
    const refuse = (message: string, fix: string): never => {
      throw new UsageError({ at: { file: this.path }, message, fix });
    };
    if (!isEmpty() && this.sqlite.pragma('application_id', { simple: true }) !== APPLICATION_ID) {
      refuse('this is another program’s database', 'Move it away, or choose another --runs-dir.');
    }
    if (version() > MIGRATIONS.length) {
      refuse('this store was written by a newer harnessbench', 'Upgrade harnessbench, or choose another --runs-dir.');
    }
    if (version() < MIGRATIONS.length) {
      // Only a new store takes it. Rows of a kilobyte or two fill SQLite's usual 4 kB pages badly.
      this.sqlite.pragma('page_size = 8192');
      this.useWriteAheadLog();
      try {
        if (version() === 1 && !this.connection?.isCopy) scrub(this);
      } catch (error) {
        // A damaged store must open, so that its replies can be exported.
        if (!isDamage(error)) throw error;
      }
      this.transaction(() => {
        for (const migration of MIGRATIONS.slice(version())) this.sqlite.exec(migration);
        this.sqlite.pragma(`application_id = ${APPLICATION_ID}`);
        this.sqlite.pragma(`user_version = ${MIGRATIONS.length}`);
      });
    }
    // With a write-ahead log, NORMAL loses no commit when the process is killed, and readers never block a run.
    this.sqlite.pragma('synchronous = NORMAL');
    // Most pages are used once, and a larger cache only makes a run slower. The key index's pages stay in it.
    this.sqlite.pragma('cache_size = -4000');
    // Each checkpoint waits for the disk and copies the key index again, so they come every 32 MB and not every 4.
    const pageBytes = this.sqlite.pragma('page_size', { simple: true }) as number;
    this.sqlite.pragma(`wal_autocheckpoint = ${2 ** 25 / pageBytes}`);
  }

  /** SQLite does not wait for this lock by itself, so two first runs at once would fail one of them. */
  private useWriteAheadLog(): void {
    for (const deadline = Date.now() + LOCK_WAIT_MS; ; ) {
      try {
        this.sqlite.pragma('journal_mode = WAL');
        return;
      } catch (error) {
        if (codeOf(error) !== 'SQLITE_BUSY' || Date.now() > deadline) throw error;
      }
    }
  }

  /** Reads the whole file, if it is no larger than this, and throws where a page is damaged. */
  verify(mostBytes: number): void {
    const bytes = this.sql<number>('SELECT page_count * page_size FROM pragma_page_count, pragma_page_size')
      .pluck()
      .get();
    if ((bytes ?? 0) > mostBytes) return;
    if (this.sqlite.pragma('quick_check(1)', { simple: true }) !== 'ok')
      throw explainStoreError(damaged('a page fails SQLite’s check'), this.path);
  }

  /** The statement, prepared once. */
  sql<Row = unknown>(source: string): Sqlite.Statement<unknown[], Row> {
    let statement = this.statements.get(source);
    if (!statement) {
      statement = this.sqlite.prepare(source);
      this.statements.set(source, statement);
    }
    return statement as Sqlite.Statement<unknown[], Row>;
  }

  /**
   * Holds one snapshot for the reads of this turn of the event loop. Outside a transaction each read takes and frees a
   * file lock, which costs as much as the read.
   */
  shareSnapshot(): void {
    if (this.isReading || this.sqlite.inTransaction) return;
    this.sql('BEGIN').run();
    this.isReading = true;
    setImmediate(() => this.endSnapshot());
  }

  private endSnapshot(): void {
    if (this.isReading && this.sqlite.inTransaction) this.sql('COMMIT').run();
    this.isReading = false;
  }

  transaction<T>(work: () => T): T {
    try {
      this.endSnapshot();
      this.inTransaction ??= this.sqlite.transaction((own) => own());
      return this.inTransaction.immediate(work) as T;
    } catch (error) {
      throw explainStoreError(error, this.path);
    }
  }

  /** Resolves once `work` is committed. */
  write<T>(work: () => T): Promise<T> {
    return new Promise((resolve, reject) => this.enqueue({ work, resolve, reject }));
  }

  /** For what is cheap to make again. A failure is thrown by the next write or flush. */
  writeBehind(work: () => void): void {
    this.enqueue({ work });
  }

  private enqueue(write: Write): void {
    if (this.failure) throw this.failure;
    const queued = this.queued.push(write);
    if (this.isCommitDue) return;
    if (write.resolve) this.commitAfter(TURNS_A_COMMIT);
    else if (queued >= BEHIND.writes) this.commitAfter(1);
    else this.behindTimer ??= setTimeout(() => this.commit(), BEHIND.ms);
  }

  private commitAfter(turns: number): void {
    this.isCommitDue = true;
    setImmediate(() => (turns > 1 ? this.commitAfter(turns - 1) : this.commit()));
  }

  private commit(): void {
    clearTimeout(this.behindTimer);
    this.behindTimer = undefined;
    this.isCommitDue = false;
    const writes = this.queued;
    if (writes.length === 0) return;
    this.queued = [];
    try {
      const results = this.transaction(() => writes.map((write) => write.work()));
      for (const [index, write] of writes.entries()) write.resolve?.(results[index] as never);
      this.logSync.afterCommit(writes.length);
    } catch (error) {
      this.failure = error;
      this.onFailure?.();
      for (const write of writes) write.reject?.(error);
    }
  }

  flush(): void {
    this.commit();
    if (this.failure) throw this.failure;
  }

  close(): void {
    this.commit();
    this.endSnapshot();
    this.connection?.close();
  }
}
