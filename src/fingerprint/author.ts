// Tells which changed files the user's code wrote, as an agent does its log. The user may save a file while a call is
// under way, so its time is never enough. Without more evidence a change is the user's, and the code runs again.
import type { Stats } from 'node:fs';
import { readNote, writeNote } from './notes.ts';
import { type Spelling, spells } from './opened.ts';
import { type CodeRun, runsOf } from './run-times.ts';
import { SOURCE_FILE } from './sources.ts';

/** Files are dated by a clock that lags by a tick. */
const TICK_MS = 4;
/** Code goes on writing for a moment after the last time that a killed run saved. */
const AFTER_KILL_MS = 5000;
/** A person may save a file at the start or end of two runs in a row. Code does it in every run. */
const RUNS_FOR_PROOF = 3;
/** With this many calls one after another, the first and the last are a small part of a run. */
const ROUNDS_FOR_PROOF = 5;
const KEPT_NOTES = 100;
const LOG = /(?:^|[/._-])(?:logs?|traces?)(?:[/._-]|$)/i;
/** Libraries keep what they will read again under such names. */
export const STATE =
  /(?:^|[/._-])(?:db|sqlite3?|duckdb|pkl|pickle|cache|index|memory|memories|history|state|checkpoints?)(?:[/._-]|$)/i;
const PROSE = /prompt|\.(?:md|ya?ml|toml|j2|jinja|hbs)$/i;

export interface FileChange {
  path: string;
  /** Its path within the project. */
  name: string;
  stats: Stats;
  /** `saved` leaves the content as it was. `rewritten` is a change to a file that the code is known to write. */
  kind: 'created' | 'edited' | 'saved' | 'rewritten';
  /** The outermost folder that was created with it. */
  newFolder?: string;
}

/** In how many runs in a row a file has changed, and the last of them. */
type Streak = [runs: number, lastRun: string];

const isEditable = (name: string): boolean => SOURCE_FILE.test(name) || PROSE.test(name);
export const isLog = (name: string): boolean => LOG.test(name) && !isEditable(name);
/** A script that loads `agent` does not thereby read `agent.log`. */
export const isReadBy = (reads: Spelling[], path: string, name: string): boolean =>
  reads.some((parts) => spells(parts, path, true) && (!isLog(name) || parts.some(isLog)));
/** `out/1.json` and `out/2.json` count as one file. */
const seriesOf = ({ path }: FileChange): string => path.replace(/[a-z]*\d[a-z\d]*/gi, '0');

/** `ctime`, since a file that is copied or moved into place can bring an old `mtime` along. */
function changedDuring({ periods, isOpen }: CodeRun, { name, stats: { ctimeMs } }: FileChange): boolean {
  const grace = isOpen && isLog(name) ? AFTER_KILL_MS : 0;
  return periods.some(({ from, to }) => ctimeMs >= from - TICK_MS && ctimeMs <= to + grace);
}

/** The groups of new files that were begun in the first calls of a long run and still written in its last. */
function keptPace(changes: FileChange[], { calls }: CodeRun): string[] {
  const spans = new Map<string, { born: number; written: number }>();
  for (const change of changes.filter(({ kind }) => kind === 'created')) {
    const key = change.newFolder ?? seriesOf(change);
    const { born = Infinity, written = 0 } = spans.get(key) ?? {};
    const { birthtimeMs, ctimeMs } = change.stats;
    // Some file systems do not say when a file was created.
    spans.set(key, { born: Math.min(born, birthtimeMs || ctimeMs), written: Math.max(written, ctimeMs) });
  }
  const long = calls.filter(({ rounds }) => rounds >= ROUNDS_FOR_PROOF);
  return [...spans]
    .filter(([, { born, written }]) =>
      long.some(
        ({ firstStart, secondEnd = 0, lastStart }) =>
          born >= firstStart - TICK_MS && born <= secondEnd && written >= lastStart - TICK_MS,
      ),
    )
    .map(([key]) => key);
}

/** Code that keeps a file up to date writes it as it starts, or in its last call too. */
function isAtStartOrEnd({ stats: { ctimeMs } }: FileChange, { calls }: CodeRun): boolean {
  return calls.some(({ secondEnd = Infinity, lastStart }) => ctimeMs <= secondEnd || ctimeMs >= lastStart - TICK_MS);
}

/** Leaves out the files that the code may read again, such as a memory or an index. They decide its next answers. */
export function neverRead(changes: FileChange[], set: string): FileChange[] {
  const reads = changes.length > 0 ? runsOf(set).flatMap((run) => run.reads) : [];
  return changes.filter(({ name, path }) => (isLog(name) || !STATE.test(name)) && !isReadBy(reads, path, name));
}

/** Those of the changes to a file set that its code made. */
export function madeByCode(changes: FileChange[], set: string): FileChange[] {
  if (changes.length === 0) return [];
  const noted = readNote<[string, Streak][]>(`streaks/${set}`) ?? [];
  const streaks = new Map(noted);
  const runs = runsOf(set);
  const made = new Set<FileChange>();
  const isProven = (key = ''): boolean => (streaks.get(key)?.[0] ?? 0) >= RUNS_FOR_PROOF;
  for (const change of changes) if (!runs.some((run) => changedDuring(run, change))) streaks.delete(seriesOf(change));
  for (const [index, run] of runs.entries()) {
    const during = changes.filter((change) => changedDuring(run, change));
    if (during.length === 0) continue;
    const { writes, reads } = run;
    for (const key of keptPace(during, run)) streaks.set(key, [RUNS_FOR_PROOF, run.id]);
    const hasStreak = (change: FileChange): boolean => {
      if (change.kind === 'edited' && isEditable(change.name)) return false;
      const key = seriesOf(change);
      const [length = 0, lastRun] = streaks.get(key) ?? [];
      if (!isProven(key) && lastRun !== run.id && isAtStartOrEnd(change, run))
        streaks.set(key, [lastRun === runs[index - 1]?.id ? length + 1 : 1, run.id]);
      return isProven(key) || isProven(change.newFolder);
    };
    for (const change of during) {
      const { path, name, kind } = change;
      const isWritten = kind === 'rewritten' || writes.some((parts) => spells(parts, path, kind === 'created'));
      if (isWritten || (isLog(name) && !isReadBy(reads, path, name)) || hasStreak(change)) made.add(change);
    }
  }
  if (JSON.stringify([...streaks]) !== JSON.stringify(noted)) writeNote(`streaks/${set}`, [...streaks], KEPT_NOTES);
  return [...made];
}
