import { supportsColor } from 'chalk';
import type { RenderOptions } from '../report/formats/render.ts';
import { printable } from '../report/plain-text.ts';
import { UsageError } from '../system/errors.ts';

export const EXIT = { done: 0, failed: 1, usage: 2, incomplete: 3, interrupted: 130 } as const;

export interface Streams {
  /** Opened on first use, which takes milliseconds that most commands can save. */
  stdin(): NodeJS.ReadStream;
  stdout: NodeJS.WriteStream;
  stderr: NodeJS.WriteStream;
}

/** A command's streams and exit code. Results go to `stdout`, all else to `stderr`. */
export interface Io extends Streams {
  exitCode: number;
}

export function tell({ stderr }: Streams, message: string): void {
  stderr.write(`${printable(message)}\n`);
}

/** For a report that goes to a file. */
export const FILE_STYLE: RenderOptions = { color: false, width: 80 };

export function styleOf({ stdout }: Streams): RenderOptions {
  return { color: !process.env.NO_COLOR && Boolean(supportsColor), width: stdout.columns || 80 };
}

/** Joins small pieces, since each write is a system call. */
export function* batched(pieces: Iterable<string>): Generator<string> {
  let batch = '';
  for (const piece of pieces) {
    batch += piece;
    if (batch.length < 65_536) continue;
    yield batch;
    batch = '';
  }
  yield batch;
}

export async function print({ stdout }: Streams, pieces: Iterable<string>): Promise<void> {
  for (const batch of batched(pieces)) {
    const error = await new Promise<NodeJS.ErrnoException | null | undefined>((written) =>
      stdout.write(batch, written),
    );
    // A reader such as `head` may close the pipe once it has enough.
    if (error?.code === 'EPIPE') return;
    if (error) throw cannotWrite('stdout', error.message);
  }
}

export const cannotWrite = (file: string, cause: string): UsageError =>
  new UsageError({ at: { file }, message: `cannot write it: ${cause}`, fix: 'Choose another path.' });
