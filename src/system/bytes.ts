import {
  closeSync,
  constants,
  copyFileSync,
  fstatSync,
  mkdtempSync,
  openSync,
  readSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { digest } from './hash.ts';

/** A file's content, which need not be in memory. A Buffer is one. */
export interface Bytes {
  readonly length: number;
  subarray(start: number, end: number): Uint8Array;
}

const PART_BYTES = 2 ** 18;
const MOST_COLLECTED_IN_MEMORY = 2 ** 24;

/** Closes a copy once nothing can read it. */
const openCopies = new FinalizationRegistry(closeSync);

/** Reads from a nameless copy, so that a large file takes no memory and the user can edit it during a run. */
export function onDisk(path: string): Bytes {
  return bytesOf(openNameless(path));
}

/** Joins a stream's parts: in memory while they are few, and else in a nameless file. */
export async function collect(parts: AsyncIterable<Uint8Array>): Promise<Bytes> {
  const held: Uint8Array[] = [];
  let size = 0;
  let descriptor: number | undefined;
  try {
    for await (const part of parts) {
      held.push(part);
      size += part.length;
      if (size <= MOST_COLLECTED_IN_MEMORY) continue;
      descriptor ??= openNameless();
      for (const each of held.splice(0)) writeFileSync(descriptor, each);
    }
  } catch (error) {
    if (descriptor !== undefined) closeSync(descriptor);
    throw error;
  }
  return descriptor === undefined ? Buffer.concat(held) : bytesOf(descriptor);
}

/** A temporary file that goes when it is closed: a copy of `original`, or else an empty one. */
function openNameless(original?: string): number {
  const folder = mkdtempSync(join(tmpdir(), 'harnessbench-'));
  try {
    if (original) copyFileSync(original, join(folder, 'copy'), constants.COPYFILE_FICLONE);
    return openSync(join(folder, 'copy'), original ? 'r' : 'w+');
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

function bytesOf(descriptor: number): Bytes {
  const bytes: Bytes = {
    length: fstatSync(descriptor).size,
    subarray(start, end) {
      const buffer = Buffer.allocUnsafe(Math.max(0, Math.min(end, this.length) - start));
      return buffer.subarray(0, readSync(descriptor, buffer, 0, buffer.length, start));
    },
  };
  openCopies.register(bytes, descriptor);
  return bytes;
}

/** The first `most` bytes of a file. */
export function startOfFile(path: string, most: number): Buffer {
  const descriptor = openSync(path, 'r');
  try {
    const buffer = Buffer.alloc(most);
    return buffer.subarray(0, readSync(descriptor, buffer));
  } finally {
    closeSync(descriptor);
  }
}

/** A clone that was made without Git LFS has a short text in place of each large file. */
export const isGitLfsPointer = (bytes: Bytes): boolean =>
  bufferOf(bytes, 0, 40).toString().startsWith('version https://git-lfs');

/** The range as a Buffer; by default, all of it. */
export function bufferOf(bytes: Bytes, start = 0, end = bytes.length): Buffer {
  const { buffer, byteOffset, length } = bytes.subarray(start, end);
  return Buffer.from(buffer, byteOffset, length);
}

/** The first place from `from` on at which `needle` stands, or -1. */
export function indexIn(bytes: Bytes, needle: Buffer, from = 0): number {
  for (let start = from, size = 2048; start < bytes.length; start += size, size = Math.min(2 * size, PART_BYTES)) {
    const found = bufferOf(bytes, start, start + size + needle.length).indexOf(needle);
    if (found >= 0) return start + found;
  }
  return -1;
}

export function* partsOf(bytes: Bytes): Generator<Uint8Array> {
  for (let start = 0; start < bytes.length; start += PART_BYTES) yield bytes.subarray(start, start + PART_BYTES);
}

export function digestOfBytes(bytes: Bytes): string {
  return digest(Array.from(partsOf(bytes), digest).join());
}
