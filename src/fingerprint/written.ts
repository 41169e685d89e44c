// Leaves what a run wrote, such as an agent's log or a report, out of a listing.
import { join } from 'node:path';
import { statOf } from '../system/paths.ts';
import { type FileChange, madeByCode } from './author.ts';
import type { Listing } from './listing.ts';
import { readNote, writeNote } from './notes.ts';
import { isOutput } from './outputs.ts';

const KEPT_NOTES = 100;

interface Memory {
  /** The listing as it was last counted. */
  counted: [string, string][];
  /** The files that a run wrote, with their real digests. */
  written: [string, string][];
}

function restore(files: Listing, name: string, counted: Listing): void {
  const before = counted.get(name);
  if (before === undefined) files.delete(name);
  else files.set(name, before);
}

const foldersOf = (name: string): string[] => Array.from(name.matchAll(/\//g), ({ index }) => name.slice(0, index + 1));

/** Sets each file of the set that a run wrote back to how it was before: absent, or with its earlier digest. Gives their names. */
export function undoWrites(files: Listing, root: string, set: string): string[] {
  const memory = readNote<Memory>(`written/${set}`);
  const counted = new Map(memory?.counted);
  const written = new Map(memory?.written);
  const next: Memory = { counted: [], written: [] };
  const changes: FileChange[] = [];
  let oldFolders: Set<string> | undefined;
  let hasNews = !memory;
  for (const [name, id] of files) {
    if (id === written.get(name)) next.written.push([name, id]);
    else if (id !== counted.get(name)) {
      hasNews = true;
      const path = join(root, name);
      const stats = statOf(path);
      if (!stats) continue;
      if (isOutput(path, stats)) next.written.push([name, id]);
      else if (memory) {
        oldFolders ??= new Set([...counted.keys()].flatMap(foldersOf));
        const kind = written.has(name) ? 'rewritten' : counted.has(name) ? 'edited' : 'created';
        changes.push({
          path,
          name,
          stats,
          kind,
          newFolder: foldersOf(name).find((folder) => !oldFolders?.has(folder)),
        });
      }
    }
  }
  for (const { name } of madeByCode(changes, set)) next.written.push([name, files.get(name) as string]);
  for (const [name] of next.written) restore(files, name, counted);
  if (hasNews || files.size !== counted.size) writeNote(`written/${set}`, { ...next, counted: [...files] }, KEPT_NOTES);
  return next.written.map(([name]) => name);
}

/** The same for a commit's copy of the set, in which nothing has run yet. A report or a log may have been committed. */
export function undoCommittedWrites(files: Listing, set: string): void {
  const memory = readNote<Memory>(`written/${set}`);
  const counted = new Map(memory?.counted);
  for (const [name, id] of memory?.written ?? []) if (files.get(name) === id) restore(files, name, counted);
}
