// What harnessbench remembers about a project between commands, in the user's cache folder. Notes only save work: where
// one is lost or cannot be written, files are read again and code is run again.
import { mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { statOf } from '../system/paths.ts';

export function notesFolder(): string {
  return join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'harnessbench', 'projects-2');
}

export function readNote<T>(name: string): T | undefined {
  try {
    return JSON.parse(readFileSync(join(notesFolder(), name), 'utf8'));
  } catch {
    return undefined;
  }
}

export function hasNote(name: string): boolean {
  return statOf(join(notesFolder(), name)) !== undefined;
}

/** The names of the notes in a group. A note named `a/b` is in the group `a`. */
export function notesIn(group: string): string[] {
  return hasNote(group) ? readdirSync(join(notesFolder(), group)).map((name) => `${group}/${name}`) : [];
}

/** Writes a note whole or not at all, and removes all but the newest `kept` of its group. */
export function writeNote(name: string, value: unknown, kept: number): void {
  const path = join(notesFolder(), name);
  try {
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    writeFileSync(`${path}.${process.pid}`, JSON.stringify(value));
    renameSync(`${path}.${process.pid}`, path);
    const group = notesIn(dirname(name)).map((other) => join(notesFolder(), other));
    if (group.length <= kept) return;
    const dated = group.map((other) => ({ other, at: statOf(other)?.mtimeMs ?? 0 })).sort((a, b) => b.at - a.at);
    for (const { other } of dated.slice(kept)) rmSync(other, { force: true });
  } catch {
    // A read-only home folder must not stop a run.
  }
}
