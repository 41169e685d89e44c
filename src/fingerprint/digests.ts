import { createHash } from 'node:crypto';
import { closeSync, openSync, readSync, type Stats } from 'node:fs';
import { digest } from '../system/hash.ts';
import { readNote, writeNote } from './notes.ts';

/** File systems date a change this coarsely, so a file that is newer could change again and keep its stamp. */
const SETTLED_MS = 2000;
const KEPT_NOTES = 300;
const buffer = Buffer.allocUnsafeSlow(2 ** 16);

/** The id that git gives a file's content, so that a file has one digest whether or not it is committed. */
export function blobId(path: string, size: number): string {
  const hash = createHash('sha1').update(`blob ${size}\0`);
  let descriptor: number | undefined;
  try {
    descriptor = openSync(path, 'r');
    for (let read = readSync(descriptor, buffer); read > 0; read = readSync(descriptor, buffer))
      hash.update(buffer.subarray(0, read));
    return hash.digest('hex');
  } catch {
    // The user's code cannot read it either.
    return 'unreadable';
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}

type Entry = [path: string, stamp: number, id: string];

/** Digests of files' contents. A file is read again only where its size or the time of its last change is new. */
export class FileDigests {
  private readonly note: string;
  private readonly known = new Map<string, Entry>();
  private readonly used: Entry[] = [];
  private readonly settledBefore = Date.now() - SETTLED_MS;
  private hasNews = false;

  /** `name` says whose files they are. */
  constructor(name: string) {
    this.note = `digests/${digest(name)}`;
    for (const entry of readNote<Entry[]>(this.note) ?? []) this.known.set(entry[0], entry);
  }

  of(path: string, { size, ctimeMs, mtimeMs }: Stats): string {
    // `ctime` moves with every write, and unlike `mtime` no program can set it back.
    const stamp = ctimeMs + size;
    let entry = this.known.get(path);
    if (entry?.[1] !== stamp) {
      entry = [path, stamp, blobId(path, size)];
      if (Math.max(ctimeMs, mtimeMs) > this.settledBefore) return entry[2];
      this.hasNews = true;
    }
    this.used.push(entry);
    return entry[2];
  }

  save(): void {
    if (this.hasNews) writeNote(this.note, this.used, KEPT_NOTES);
  }
}
