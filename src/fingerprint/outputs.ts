// The reports and exports that harnessbench has written. They are no input to the user's code, until someone edits one.
import { fstatSync, type Stats } from 'node:fs';
import { readNote, writeNote } from './notes.ts';

const MOST_REMEMBERED = 2000;
const STORE = /(?:^|\/)(?:harnessbench|simulated)\.db(?:-wal|-shm|-journal)?$/;
const RUN_RESULT = /-\d{8}-\d{6}-\w{1,4}(?:\.lock|\/summary\.json|\/report\.md)$|\.harnessbench-[\w-]+\.tmp$/;

const noteOf = ({ dev, ino }: Stats): string => `outputs/${dev}-${ino}`;
const ourStreams = (): Stats[] => [fstatSync(1), fstatSync(2)];

/** Call once a file is written. */
export function noteOutput(stats: Stats | undefined): void {
  if (stats?.isFile()) writeNote(noteOf(stats), stats.ctimeMs, MOST_REMEMBERED);
}

/** Call at exit, for the file in `harnessbench run spec.yaml > file`. */
export function noteStreams(): void {
  for (const stream of ourStreams()) noteOutput(stream);
}

/** Whether a path, with forward slashes, belongs to a runs folder, whatever that folder is called. */
export function isOfRuns(path: string): boolean {
  return STORE.test(path) || RUN_RESULT.test(path);
}

export function isOutput(stats: Stats | undefined): boolean {
  if (!stats) return false;
  const note = noteOf(stats);
  return ourStreams().some((stream) => noteOf(stream) === note) || readNote(note) === stats.ctimeMs;
}
