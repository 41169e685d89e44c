// A program's start-up is over when it reads its input. A pipe does not show when that is, but a file's access time does.
import { randomUUID } from 'node:crypto';
import { closeSync, existsSync, fstatSync, futimesSync, openSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { CallError, messageOf } from '../system/errors.ts';

/** In memory, and unlike many disks not mounted with `noatime`. */
const SHARED_MEMORY = '/dev/shm';
/** On some mounts each read sets the access time, so it is taken before a later read can replace it. */
const POLL_MS = 10;

function namelessFile(text: string): number {
  const path = join(existsSync(SHARED_MEMORY) ? SHARED_MEMORY : tmpdir(), `harnessbench-${randomUUID()}`);
  try {
    writeFileSync(path, text, { mode: 0o600, flag: 'wx' });
    return openSync(path, 'r');
  } catch (error) {
    throw new CallError('transient', `The agent’s input could not be written: ${messageOf(error)}`);
  } finally {
    rmSync(path, { force: true });
  }
}

/** A file for a program's stdin. `onRead` is told when the program first read it, by `performance.now()`. */
export class WatchedInput {
  readonly descriptor: number;
  private readonly madeAt = performance.now();
  private timer?: NodeJS.Timeout;

  constructor(
    text: string,
    private readonly onRead: (at: number) => void,
  ) {
    this.descriptor = namelessFile(text);
    futimesSync(this.descriptor, 0, new Date());
    this.timer = setInterval(() => this.look(), POLL_MS).unref();
  }

  /** For when the program has ended. */
  close(): void {
    if (this.timer) this.look();
    this.stop();
  }

  private look(): void {
    const { atimeMs } = fstatSync(this.descriptor);
    if (atimeMs === 0) return;
    this.stop();
    this.onRead(Math.max(this.madeAt, performance.now() - Math.max(0, Date.now() - atimeMs)));
  }

  private stop(): void {
    if (!this.timer) return;
    clearInterval(this.timer);
    this.timer = undefined;
    closeSync(this.descriptor);
  }
}
