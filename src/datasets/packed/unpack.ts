import { extname } from 'node:path';
import { Readable } from 'node:stream';
import { createGunzip } from 'node:zlib';
import { type Bytes, collect, isGitLfsPointer, partsOf } from '../../system/bytes.ts';
import { messageOf, UsageError } from '../../system/errors.ts';
import { DATASET_LIMITS } from '../limits.ts';
import { tooLarge } from '../row.ts';

export function tooLargeUnpacked(file: string, mostBytes: number = DATASET_LIMITS.fileBytes): UsageError {
  return tooLarge(`This file unpacks to over ${mostBytes >> 20} MB`, { file });
}

/**
 * Keeps what a packed file unpacks to, so that cases can be read again from any place in it. It stops at the limit,
 * whatever size the file claims.
 */
export async function unpack(
  file: string,
  bytes: Bytes,
  format: string,
  parts: AsyncIterable<Uint8Array | string>,
): Promise<Bytes> {
  async function* withinLimit(): AsyncGenerator<Uint8Array> {
    let size = 0;
    for await (const part of parts) {
      const encoded = typeof part === 'string' ? Buffer.from(part) : part;
      size += encoded.length;
      if (size > DATASET_LIMITS.fileBytes) throw tooLargeUnpacked(file);
      yield encoded;
    }
  }
  try {
    return await collect(withinLimit());
  } catch (error) {
    // A failed system call, as on a full disk, is no fault of the file.
    if (error instanceof UsageError || Object.hasOwn(Object(error), 'syscall')) throw error;
    const isPointer = isGitLfsPointer(bytes);
    throw new UsageError({
      message: isPointer
        ? 'This file is a Git LFS pointer, and holds no data.'
        : `This file cannot be read as ${format}: ${messageOf(error).replace(/\.$/, '')}.`,
      fix: isPointer
        ? 'Run `git lfs pull`.'
        : `It is cut short, damaged, locked with a password, or not really ${extname(file)}. Save or download it again.`,
      at: { file },
    });
  }
}

export function gunzip(file: string, bytes: Bytes): Promise<Bytes> {
  return unpack(file, bytes, 'gzip', Readable.from(partsOf(bytes)).pipe(createGunzip({ chunkSize: 1 << 18 })));
}
