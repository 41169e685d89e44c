import type { SpecSnapshot } from '../plan/plan.ts';
import type { RunHeader } from '../results/run.ts';
import { type Bytes, digestOfBytes, partsOf } from '../system/bytes.ts';
import { digest } from '../system/hash.ts';
import { Batches } from './batches.ts';
import { Chunks } from './chunks.ts';
import { Database, parseStored } from './database.ts';
import { makePrivate } from './privacy.ts';
import { Records } from './records.ts';
import { holdLock, lockPathOf } from './running.ts';
import { CODE_LISTING, StoredRun } from './runs.ts';
import { scrubFormat1 } from './scrub.ts';
import type { SpecOfRun } from './spec-identity.ts';

export interface RunListing extends SpecOfRun {
  id: string;
  startedAt: string;
}

/** A run that was killed or stopped, and that a later one resumes. Times are in milliseconds since 1970. */
export interface Attempt {
  startedAt: number;
  lastReplyAt(): number;
  resumedAt: number;
}

/** One SQLite file: the response cache, and the runs that were made from it. */
export class Store {
  readonly db: Database;
  readonly chunks: Chunks;
  readonly records: Records;
  readonly batches: Batches;
  /** Each frees the lock of a run that was started here. */
  private readonly unlocks: (() => void)[] = [];

  constructor(path: string) {
    this.db = new Database(path, scrubFormat1);
    makePrivate(path);
    this.chunks = new Chunks(this.db);
    this.records = new Records(this.db, this.chunks);
    this.batches = new Batches(this.db);
  }

  /** The series of samples that a --fresh run draws from: that of the same command if it never completed, or a new one. */
  freshEpoch(command: string): number {
    const last = this.db
      .sql<{ epoch: number; complete: number }>(
        'SELECT epoch, complete FROM runs WHERE command = ? AND epoch > 0 ORDER BY id DESC',
      )
      .get(command);
    if (last && !last.complete) return last.epoch;
    // The clock keeps a new series above those of runs that have since been removed.
    const highest = this.db.sql<number | null>('SELECT max(epoch) FROM runs').pluck().get() ?? 0;
    return Math.max(highest + 1, Date.now());
  }

  /**
   * The first of the runs that this one resumes, which were all killed or stopped, with no edit since.
   * If there is none, itself.
   */
  firstAttemptOf(run: number, wasEdited: (attempt: Attempt) => boolean): number {
    const attempts = this.db
      .sql<{ id: number; ended: number; startedAt: string }>(
        `SELECT id, footer IS NOT NULL AND footer ->> 'stopped' IS NULL AS ended, header ->> 'startedAt' AS startedAt
         FROM runs JOIN run_specs ON run = id
         WHERE id < ? AND (command, epoch) = (SELECT command, epoch FROM runs WHERE id = ?) ORDER BY id DESC`,
      )
      .all(run, run);
    let first = run;
    let resumedAt = Infinity;
    const lastReply = this.db.sql<number | null>('SELECT max(at) FROM records WHERE run = ?').pluck();
    for (const { id, ended, startedAt: start } of attempts) {
      const startedAt = Date.parse(start);
      if (ended || wasEdited({ startedAt, resumedAt, lastReplyAt: () => lastReply.get(id) ?? startedAt })) break;
      resumedAt = startedAt;
      first = id;
    }
    return first;
  }

  startRun(header: RunHeader, spec: SpecSnapshot, origin: { command: string; epoch: number }): StoredRun {
    const json = JSON.stringify(header);
    const { code } = spec;
    const files = new Map(spec.files);
    if (code.size > 0) files.set(CODE_LISTING, Buffer.from(spec.hideKeys(JSON.stringify([...code]))));
    this.unlocks.push(holdLock(lockPathOf(this.db.path, header.id)));
    const row = this.db.transaction(() => {
      const { lastInsertRowid: run } = this.db
        .sql('INSERT INTO runs (name, command, epoch, pid, link) VALUES (?, ?, ?, ?, ?)')
        .run(header.id, origin.command, origin.epoch, process.pid, digest(json));
      this.db
        .sql('INSERT INTO run_specs VALUES (?, ?, ?)')
        .run(run, json, this.chunks.pack(JSON.stringify(spec.resolved)));
      for (const [path, bytes] of files) {
        this.db.sql('INSERT INTO run_files VALUES (?, ?, ?)').run(run, spec.hideKeys(path), this.fileId(bytes));
      }
      return Number(run);
    });
    return new StoredRun(row, header, this.db, this.chunks, this.records);
  }

  /** In parts, since SQLite would hold two more copies of a whole dataset in memory. */
  private fileId(bytes: Bytes): number | bigint {
    const key = digestOfBytes(bytes);
    const known = this.db.sql<number>('SELECT id FROM files WHERE digest = ?').pluck().get(key);
    if (known !== undefined) return known;
    const id = this.db.sql('INSERT INTO files (digest) VALUES (?)').run(key).lastInsertRowid;
    for (const part of partsOf(bytes)) this.db.sql('INSERT INTO file_parts (file, body) VALUES (?, ?)').run(id, part);
    return id;
  }

  runs(): RunListing[] {
    return this.db
      .sql<RunListing>(
        `SELECT header ->> 'id' AS id, header ->> 'name' AS name, header ->> 'startedAt' AS startedAt,
                header ->> 'spec' AS spec, header ->> 'location' AS location
         FROM run_specs ORDER BY run DESC`,
      )
      .all();
  }

  /** The runs of the user's code that are under way, or were killed. */
  unfinishedRunsOfCode(): { row: number; id: string; startedAt: string; code: string[] }[] {
    const rows = this.db.sql<{ row: number; id: string; startedAt: string; code: string }>(
      `SELECT run AS row, name AS id, header ->> 'startedAt' AS startedAt, header ->> 'code' AS code
       FROM runs JOIN run_specs ON run = runs.id WHERE footer IS NULL AND header ->> 'code' IS NOT NULL`,
    );
    return rows.all().map((row) => ({ ...row, code: parseStored(row.code) }));
  }

  run(id: string): StoredRun | undefined {
    const row = this.db
      .sql<{ run: number; header: string }>('SELECT run, header FROM runs JOIN run_specs ON run = id WHERE name = ?')
      .get(id);
    return row && new StoredRun(row.run, parseStored(row.header), this.db, this.chunks, this.records);
  }

  close(): void {
    this.db.close();
    for (const unlock of this.unlocks.splice(0)) unlock();
  }
}
