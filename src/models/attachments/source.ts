// Where an attachment comes from: a file of the project, or bytes inside a case.
import { readFileSync } from 'node:fs';
import { startOfFile } from '../../system/bytes.ts';
import { CallError, messageOf } from '../../system/errors.ts';
import { digest } from '../../system/hash.ts';
import type { Attachment } from './attachment.ts';
import type { Facts } from './inspect.ts';

export interface AttachmentSource {
  /** As the spec or the case gives it. */
  name?: string;
  /** In bytes. */
  size: number;
  /** What messages call it. */
  label: string;
  /** Changes when the file does. Bytes inside a case have none. */
  stamp?: string;
  /** The first bytes, or all of them. */
  read(most?: number): Buffer;
}

export function fileReader(path: string, label: string): AttachmentSource['read'] {
  return (most) => {
    try {
      return most === undefined ? readFileSync(path) : startOfFile(path, most);
    } catch (error) {
      throw new CallError('spec', `Cannot read ${label}: ${messageOf(error)}`);
    }
  };
}

/** Turns sources into attachments. It remembers what each file is, and holds none of their bytes. */
export class AttachmentLoader {
  private readonly known = new Map<string, Promise<Facts>>();
  /** Files are inspected one after another, so that only one is in memory. */
  private last: Promise<unknown> = Promise.resolve();

  /** Rejects with a ValueError where the file is damaged, or of another kind. */
  async load(source: AttachmentSource): Promise<Attachment> {
    const { name, label, stamp } = source;
    const inspecting = (stamp !== undefined && this.known.get(stamp)) || this.inspect(source);
    if (stamp !== undefined) this.known.set(stamp, inspecting);
    const facts = await inspecting;
    const read = (): Buffer => {
      const bytes = source.read();
      if (digest(bytes) === facts.digest) return bytes;
      throw new CallError('spec', `${label} was changed during the run. Run again.`);
    };
    return { ...facts, name, read };
  }

  private inspect(source: AttachmentSource): Promise<Facts> {
    const facts = this.last.then(async () => (await import('./inspect.ts')).inspect(source.read(), source.label));
    this.last = facts.catch(() => {});
    return facts;
  }
}
