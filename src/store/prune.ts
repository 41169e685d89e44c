// Removes old runs, and the replies that no stored run needs.

import { rmSync } from 'node:fs';
import { attachmentsOf } from '../models/attachments/attachment.ts';
import { codeOf, UsageError } from '../system/errors.ts';
import { removeUnusedChunks } from './chunks.ts';
import { lockPathOf } from './running.ts';
import { RUN_RANGE, type StoredRun } from './runs.ts';
import { locationOf } from './spec-identity.ts';
import type { Store } from './store.ts';

export interface PruneOptions {
  /** First remove all but this many of each spec's newest runs. Its newest complete run stays too. */
  keep?: number;
  /** Also remove the replies that no run paid for: imported ones, and those of `calibrate`. */
  all?: boolean;
  dryRun?: boolean;
}

/** What is to be done to one store. */
interface Removal {
  store: Store;
  runs: StoredRun[];
  records: number;
  needed: Set<number>;
  /** An unfinished run that is removed leaves its replies to a later unfinished one, which has yet to reach them. */
  heirs: Map<number, number>;
}

/** Another process may hold records that no trial names yet, and remembers the ids of chunks. */
function lockOthersOut({ db }: Store): void {
  try {
    db.sqlite.exec('PRAGMA busy_timeout = 1000; PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE; COMMIT');
  } catch (error) {
    if (codeOf(error) !== 'SQLITE_BUSY') throw error;
    throw new UsageError({
      at: { file: db.path },
      message: 'a run or a viewer has the store open, so nothing was removed',
      fix: 'Prune once it has ended.',
    });
  }
}

/** Each spec's runs, newest first. Two files are two specs even under one `name`, so that neither loses its only run. */
function runsBySpec(store: Store): StoredRun[][] {
  const specs = new Map<string, StoredRun[]>();
  for (const listing of store.runs()) {
    const spec = JSON.stringify([listing.name, locationOf(listing)]);
    const runs = specs.get(spec) ?? [];
    runs.push(store.run(listing.id) as StoredRun);
    specs.set(spec, runs);
  }
  return [...specs.values()];
}

/** A run needs what its trials used and, until it is complete, all that it paid for. */
function planRemoval(store: Store, { keep = Infinity, all }: PruneOptions): Removal {
  const ids = (source: string, ...values: unknown[]): number[] =>
    store.db
      .sql<number>(source)
      .pluck()
      .all(...values);
  const needed = new Set(all ? [] : ids('SELECT id FROM records WHERE run IS NULL AND key IS NOT NULL'));
  const runs: StoredRun[] = [];
  const heirs = new Map<number, number>();
  const unfinished: number[] = [];
  for (const ofSpec of runsBySpec(store)) {
    const newestComplete = ofSpec.findIndex((run) => run.status().complete);
    for (const [age, run] of ofSpec.entries()) {
      if (age < keep || age === newestComplete) {
        for (const record of run.recordIds()) needed.add(record);
        if (!run.status().complete) unfinished.push(run.row);
      } else {
        runs.push(run);
        if (newestComplete < 0 || age < newestComplete) heirs.set(run.row, (ofSpec[0] as StoredRun).row);
      }
    }
  }
  const payers = JSON.stringify([...unfinished, ...heirs.keys()]);
  for (const id of ids('SELECT id FROM records WHERE run IN (SELECT value FROM json_each(?))', payers)) needed.add(id);
  for (const id of store.records.childrenOf(needed)) needed.add(id);
  const [total = 0] = ids('SELECT count(*) FROM records');
  return { store, runs, records: total - needed.size, needed, heirs };
}

function removeRun({ db }: Store, { row }: StoredRun): void {
  db.sql('DELETE FROM trials WHERE id >= ? AND id < ?').run(row * RUN_RANGE, (row + 1) * RUN_RANGE);
  for (const table of ['run_specs', 'summaries', 'run_files']) db.sql(`DELETE FROM ${table} WHERE run = ?`).run(row);
  db.sql('DELETE FROM runs WHERE id = ?').run(row);
}

function attachmentsInUse({ db, records }: Store): Set<string> {
  const used = new Set<string>();
  for (const id of db.sql<number>('SELECT id FROM records').pluck().all()) {
    const call = records.call(id);
    if (call?.kind === 'model') for (const { digest } of attachmentsOf(call.request)) used.add(digest);
  }
  return used;
}

/** One transaction inside the other, so that no store commits until the work on all has succeeded. */
function removeTogether([removal, ...others]: Removal[]): void {
  if (!removal) return;
  const { store, runs, needed, heirs } = removal;
  const { db } = store;
  db.transaction(() => {
    for (const run of runs) removeRun(store, run);
    for (const [run, heir] of heirs) db.sql('UPDATE records SET run = ? WHERE run = ?').run(heir, run);
    store.db
      .sql('DELETE FROM records WHERE id NOT IN (SELECT value FROM json_each(?))')
      .run(JSON.stringify([...needed]));
    removeUnusedChunks(store.db);
    store.records.attachments.removeAllBut(() => attachmentsInUse(store));
    db.sqlite.exec('DELETE FROM files WHERE id NOT IN (SELECT file FROM run_files)');
    db.sqlite.exec('DELETE FROM file_parts WHERE file NOT IN (SELECT file FROM run_files)');
    // So that a spec's `recordings` are read again.
    db.sqlite.exec('UPDATE imports SET digest = NULL');
    removeTogether(others);
  });
}

/** Removes from all of the stores, or throws and removes from none. */
export function prune(stores: Store[], options: PruneOptions): { runs: string[]; records: number } {
  if (!options.dryRun) for (const store of stores) lockOthersOut(store);
  const removals = stores.map((store) => planRemoval(store, options));
  if (!options.dryRun) {
    removeTogether(removals);
    for (const { store, runs } of removals)
      for (const { header } of runs) rmSync(lockPathOf(store.db.path, header.id), { force: true });
  }
  return {
    runs: removals.flatMap(({ runs }) => runs.map(({ header }) => header.id)),
    records: removals.reduce((sum, { records }) => sum + records, 0),
  };
}

/** Gives the space of what was removed back to the disk. It needs room for a copy of the store. */
export function shrink({ db }: Store): void {
  db.sqlite.exec('VACUUM; PRAGMA wal_checkpoint(TRUNCATE)');
}
