// Leaves what a run wrote and never reads, such as an agent's log or a report, out of a listing.
import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { statOf } from '../system/paths.ts';
import { type FileChange, isLog, madeByCode, neverRead } from './author.ts';
import type { Listing } from './listing.ts';
import { readNote, writeNote } from './notes.ts';
import { isOutput } from './outputs.ts';

const KEPT_NOTES = 100;
/** `plan` shows a mark as the file's name with this after it. */
export const MARKED = ' (by hand)';

type Entries = [name: string, id: string][];

interface Memory {
  /** The listing as it was last counted. */
  counted: Entries;
  /** The files that harnessbench or the code wrote, with their real digests. */
  reports: Entries;
  written: Entries;
  /**
   * A random mark for each file that the code wrote and the user then changed. Putting it back as it was would otherwise
   * bring back the key of answers that were given while it was different.
   */
  marks: Entries;
}

const foldersOf = (name: string): string[] => Array.from(name.matchAll(/\//g), ({ index }) => name.slice(0, index + 1));

/** Sets the files that still are as a run left them back to how they were before: absent, or with their earlier digest. */
function restore(files: Listing, { reports, written }: Memory, counted: Listing): void {
  for (const [name, id] of [...reports, ...written]) {
    if (files.get(name) !== id) continue;
    const before = counted.get(name);
    if (before === undefined) files.delete(name);
    else files.set(name, before);
  }
}

function mark(files: Listing, { marks }: Memory): void {
  for (const [name, id] of marks) files.set(name + MARKED, id);
}

/** Undoes, in the listing of a set, what runs have written. Gives the names of those files. */
export function undoWrites(files: Listing, root: string, set: string): string[] {
  const memory = readNote<Memory>(`written/${set}`);
  const counted = new Map(memory?.counted);
  const [reports, written] = [new Map(memory?.reports), new Map(memory?.written)];
  const next: Memory = { counted: [], reports: [], written: [], marks: memory?.marks ?? [] };
  const changes: FileChange[] = [];
  let oldFolders: Set<string> | undefined;
  let hasNews = !memory;
  for (const [name, id] of files) {
    if (id === reports.get(name)) next.reports.push([name, id]);
    else if (id === written.get(name)) next.written.push([name, id]);
    else if (id !== counted.get(name)) {
      hasNews = true;
      const path = join(root, name);
      const stats = statOf(path);
      if (stats && isOutput(stats)) next.reports.push([name, id]);
      else if (stats && memory) {
        oldFolders ??= new Set([...counted.keys()].flatMap(foldersOf));
        const kind = written.has(name) ? 'rewritten' : counted.has(name) ? 'edited' : 'created';
        const newFolder = foldersOf(name).find((folder) => !oldFolders?.has(folder));
        changes.push({ path, name, stats, kind, newFolder });
      }
    }
  }
  const made = madeByCode(changes, set);
  for (const { name } of neverRead(made, set)) next.written.push([name, files.get(name) as string]);

  const stillOwn = new Set([...next.written.map(([name]) => name), ...made.map(({ name }) => name)]);
  const taken = [...written.keys()].find((name) => !stillOwn.has(name) && !isLog(name));
  if (taken) next.marks = [...new Map(next.marks).set(taken, randomUUID())];
  restore(files, next, counted);
  if (hasNews || taken || files.size !== counted.size)
    writeNote(`written/${set}`, { ...next, counted: [...files] }, KEPT_NOTES);
  mark(files, next);
  return [...next.reports, ...next.written].map(([name]) => name);
}

/** The same for a commit's copy of the set, in which nothing has run yet. A report or a log may have been committed. */
export function undoCommittedWrites(files: Listing, set: string): void {
  const memory = readNote<Memory>(`written/${set}`);
  if (!memory) return;
  restore(files, memory, new Map(memory.counted));
  mark(files, memory);
}
