import { open } from 'node:fs/promises';

/** About a megabyte. A short or slow run is spared the disk's work. */
const WRITES_A_SYNC = 500;

/**
 * Sends the write-ahead log to the disk in the background. SQLite leaves all of that to its next checkpoint, which
 * then holds up the event loop while calls are being timed.
 */
export class LogSync {
  private unsynced = 0;
  private isSyncing = false;

  constructor(private readonly logPath: string) {}

  afterCommit(writes: number): void {
    this.unsynced += writes;
    if (this.unsynced < WRITES_A_SYNC || this.isSyncing) return;
    this.unsynced = 0;
    this.isSyncing = true;
    const done = (): void => {
      this.isSyncing = false;
    };
    // A failure is SQLite's to report, since it syncs the log itself before it relies on it.
    this.sync().then(done, done);
  }

  /** Closing a file frees all of the process's locks on it. SQLite holds none on the log, unlike on its other two files. */
  private async sync(): Promise<void> {
    const log = await open(this.logPath, 'r+');
    await log.datasync().finally(() => log.close());
  }
}
