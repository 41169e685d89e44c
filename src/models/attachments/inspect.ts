// Finds out what a file is from its bytes, whatever its name says.
import { GIF } from 'image-size/types/gif';
import { JPG } from 'image-size/types/jpg';
import { PNG } from 'image-size/types/png';
import { WEBP } from 'image-size/types/webp';
import { isGitLfsPointer } from '../../system/bytes.ts';
import { messageOf, ValueError } from '../../system/errors.ts';
import { digest } from '../../system/hash.ts';
import { type Attachment, type MediaType, PDF } from './attachment.ts';

const IMAGES = { 'image/png': PNG, 'image/jpeg': JPG, 'image/gif': GIF, 'image/webp': WEBP };

export type Facts = Omit<Attachment, 'name' | 'read'>;

/** A PDF's header may stand anywhere in this many bytes, and an image's stands first. */
export const TELLING_BYTES = 1024;

export function typeOf(bytes: Buffer): MediaType | undefined {
  for (const [type, { validate }] of Object.entries(IMAGES)) {
    try {
      if (validate(bytes)) return type as MediaType;
    } catch {
      // A file that is cut short inside its header.
    }
  }
  return bytes.subarray(0, TELLING_BYTES).includes('%PDF-') ? PDF : undefined;
}

export function requireType(bytes: Buffer, label: string): MediaType {
  const type = typeOf(bytes);
  if (type) return type;
  if (isGitLfsPointer(bytes)) throw new ValueError(`${label} is only a Git LFS pointer`, 'Run `git lfs pull`.');
  throw new ValueError(
    `${label} is ${bytes.length === 0 ? 'empty' : 'not a PNG, JPEG, GIF, WebP or PDF'}`,
    'Convert a picture or a document to one of these. Text goes in the prompt.',
  );
}

async function pagesOf(bytes: Buffer): Promise<number> {
  // Its versions after 1.7 need Node 22.
  const { getDocumentProxy } = await import('unpdf');
  // A copy, since the reader takes the buffer over.
  const document = await getDocumentProxy(new Uint8Array(bytes), { verbosity: 0 });
  await document.loadingTask.destroy();
  return document.numPages;
}

/** Throws a ValueError that calls the file `label`. */
export async function inspect(bytes: Buffer, label: string): Promise<Facts> {
  const type = requireType(bytes, label);
  const known = { digest: digest(bytes), type, size: bytes.length };
  try {
    if (type === PDF) return { ...known, pages: await pagesOf(bytes) };
    const { width, height } = IMAGES[type].calculate(bytes);
    if (!(width > 0 && height > 0)) throw new Error('it has no width or height');
    return { ...known, width, height };
  } catch (error) {
    if (error instanceof Error && error.name === 'PasswordException')
      throw new ValueError(`${label} needs a password`, 'Save a copy without one.');
    throw new ValueError(`${label} is damaged: ${messageOf(error).replace(/\.$/, '')}`, 'Save it again.');
  }
}
