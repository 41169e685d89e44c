import { accessSync, constants, createWriteStream, existsSync, mkdirSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { supportsColor } from 'chalk';
import { messageOf, UsageError } from '../errors.ts';
import type { RenderOptions } from '../report/formats.ts';
import { printable } from '../report/plain-text.ts';

export const EXIT = { done: 0, failed: 1, usage: 2, incomplete: 3, interrupted: 130 } as const;

export interface Streams {
  stdin: NodeJS.ReadStream;
  stdout: NodeJS.WriteStream;
  stderr: NodeJS.WriteStream;
}

/** What a command has of the outside. Results go to `stdout`, all else to `stderr`. */
export interface Io extends Streams {
  exitCode: number;
}

export function tell({ stderr }: Streams, message: string): void {
  stderr.write(`${printable(message)}\n`);
}

export function styleOf({ stdout }: Streams): RenderOptions {
  return { color: !process.env.NO_COLOR && Boolean(supportsColor), width: stdout.columns || 80 };
}

/** Joins small pieces, since each write is a system call. */
function* batched(pieces: Iterable<string>): Generator<string> {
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
  for (const batch of batched(pieces)) if (await new Promise((written) => stdout.write(batch, written))) return;
}

const cannotWrite = (file: string, cause: string): UsageError =>
  new UsageError({ at: { file }, message: `cannot write it: ${cause}`, fix: 'Choose another path.' });

/** Finds out now, and not after a paid run, that a file cannot be written. */
export function ensureWritable(path: string): void {
  try {
    mkdirSync(dirname(path), { recursive: true });
    accessSync(existsSync(path) ? path : dirname(path), constants.W_OK);
  } catch (error) {
    throw cannotWrite(path, messageOf(error));
  }
  if (existsSync(path) && statSync(path).isDirectory()) throw cannotWrite(path, 'it is a folder');
}

export async function save(path: string, pieces: Iterable<string>): Promise<void> {
  ensureWritable(path);
  await pipeline(batched(pieces), createWriteStream(path)).catch((error: NodeJS.ErrnoException) => {
    throw error.syscall ? cannotWrite(path, error.message) : error;
  });
}
