import type { JsonObject } from '../language/json.ts';
import type { RunFooter, RunHeader } from '../results/run.ts';
import { type CaseTexts, callsOf, type Trace } from '../results/trace.ts';
import type { Trial, TrialAddress } from '../results/trial.ts';
import { withoutCredentials } from '../system/credentials.ts';
import { BrokenChainError } from '../system/errors.ts';
import { digest } from '../system/hash.ts';
import type { Chunks } from './chunks.ts';
import { type Database, parseStored } from './database.ts';
import { caseWithTexts, type StoredTrace, withPointers, withTexts } from './pointers.ts';
import type { Records } from './records.ts';
import { isLocked, lockPathOf } from './running.ts';

export const RUN_RANGE = 2 ** 32;
/** The path, which no file has, under which a run keeps the digests of the files that its code could read. */
export const CODE_LISTING = '';
const PAGE = 500;

export interface RunStatus {
  /** Trials stored so far. */
  trials: number;
  complete: boolean;
  footer?: RunFooter;
  /** Under way, as against finished or killed. */
  running: boolean;
}

export class StoredRun {
  private readonly harnessIndex: Map<string, number>;
  private readonly base: number;
  private lastCase?: { caseIndex: number; texts?: CaseTexts };

  constructor(
    readonly row: number,
    readonly header: RunHeader,
    private readonly db: Database,
    private readonly chunks: Chunks,
    readonly records: Records,
  ) {
    this.harnessIndex = new Map(header.harnesses.map((harness, index) => [harness.id, index]));
    this.base = row * RUN_RANGE;
  }

  private slot({ harness, caseIndex, repeat }: TrialAddress): number {
    const { cases, harnesses } = this.header;
    return (
      this.base + ((repeat - 1) * cases + caseIndex) * harnesses.length + (this.harnessIndex.get(harness) ?? Number.NaN)
    );
  }

  /** Gives the function that adds a trial. Trials are written behind, since the cache can make them again. */
  appender(): (trial: Trial, trace: Trace) => void {
    let link = digest(JSON.stringify(this.header));
    let queued = 0;
    let written = 0;
    const hasCase = new Uint8Array(this.header.cases);
    return (trial, whole) => {
      const trace = trial.repeat > 1 || hasCase[trial.caseIndex] ? { ...whole, case: undefined } : whole;
      if (trace.case) hasCase[trial.caseIndex] = 1;
      queued++;
      // As text at once, so that the trial's objects need not live until the commit.
      this.db.shareSnapshot();
      const slot = this.slot(trial);
      const figures = JSON.stringify(trial);
      const unpacked = JSON.stringify(withPointers(trace, this.records));
      this.db.writeBehind(() => {
        const texts = this.chunks.pack(unpacked);
        link = digest(link + figures + texts);
        this.db.sql('INSERT INTO trials VALUES (?, ?, ?, ?, ?)').run(this.base + written, slot, link, figures, texts);
        if (++written === queued)
          this.db.sql('UPDATE runs SET trials = ?, link = ? WHERE id = ?').run(written, link, this.row);
      });
    };
  }

  finish(footer: RunFooter, summary: { complete: boolean }): void {
    this.db.writeBehind(() => {
      this.db
        .sql('UPDATE runs SET footer = ?, complete = ? WHERE id = ?')
        .run(JSON.stringify(footer), Number(summary.complete), this.row);
      this.db.sql('INSERT INTO summaries VALUES (?, ?)').run(this.row, JSON.stringify(summary));
    });
    this.db.flush();
  }

  status(): RunStatus {
    // The lock is asked first, or a run that ends in between would seem killed.
    const hasLock = isLocked(lockPathOf(this.db.path, this.header.id));
    const row = this.db
      .sql<{ trials: number; complete: number; footer: string | null }>(
        'SELECT trials, complete, footer FROM runs WHERE id = ?',
      )
      .get(this.row);
    if (!row) return { trials: 0, complete: false, running: false };
    const footer = row.footer ? parseStored(row.footer) : undefined;
    return { trials: row.trials, complete: row.complete === 1, footer, running: hasLock && !footer };
  }

  /** The summary as JSON, as it stood when the run ended. */
  summaryJson(): string | undefined {
    return this.db.sql<string>('SELECT summary FROM summaries WHERE run = ?').pluck().get(this.row);
  }

  /** With `file://`, `--set` and `extends` applied, and `${}` as written. */
  spec(): JsonObject {
    const packed = this.db.sql<string>('SELECT spec FROM run_specs WHERE run = ?').pluck().get(this.row);
    // A store of format 1 can hold a step's `extra.api_key`.
    return withoutCredentials(parseStored(this.chunks.unpack(packed as string)));
  }

  /** The digest of each file that the spec pulled in, by path. */
  fileDigests(): Record<string, string> {
    const rows = this.db.sql<[string, string]>(
      'SELECT path, digest FROM run_files JOIN files ON files.id = file WHERE run = ? AND path != ?',
    );
    return Object.fromEntries(rows.raw().all(this.row, CODE_LISTING));
  }

  /** The same for the files that its agents, tools and checks could read. A run of release 0.1.0 has none. */
  codeDigests(): Record<string, string> | undefined {
    const listing = this.file(CODE_LISTING).toString();
    return listing ? Object.fromEntries(parseStored(listing)) : undefined;
  }

  file(path: string): Buffer {
    const parts = this.db.sql<Buffer>(
      'SELECT body FROM run_files JOIN file_parts USING (file) WHERE run = ? AND path = ? ORDER BY file_parts.id',
    );
    return Buffer.concat(parts.pluck().all(this.row, path));
  }

  /** In pages, since an open cursor would bar the reader from any other use of the store. */
  private *rows<Row>(order: 'id' | 'slot', columns: string, skip = 0): Generator<Row> {
    const page = this.db.sql<Row & { at: number }>(
      `SELECT ${order} AS at, ${columns} FROM trials WHERE ${order} >= ? AND ${order} < ? ORDER BY ${order} LIMIT ${PAGE}`,
    );
    for (let from = this.base + skip; ; ) {
      const rows = page.all(from, this.base + RUN_RANGE);
      yield* rows;
      if (rows.length < PAGE) return;
      from = (rows[PAGE - 1] as { at: number }).at + 1;
    }
  }

  /** In order of arrival, after the first `skip`. */
  *trials(skip = 0): Generator<Trial> {
    for (const { trial } of this.rows<{ trial: string }>('id', 'trial', skip)) yield parseStored(trial);
  }

  /** By repeat, case and harness. */
  *traces(): Generator<{ trial: Trial; trace: Trace }> {
    for (const row of this.rows<{ trial: string; trace: string }>('slot', 'trial, trace')) yield this.hydrate(row);
  }

  *outputs(): Generator<{ trial: Trial; output: string; gold?: string }> {
    for (const { trial, trace } of this.traces()) yield { trial, output: trace.output, gold: trace.gold };
  }

  trace(which: TrialAddress): { trial: Trial; trace: Trace } | undefined {
    const { caseIndex, repeat } = which;
    // Outside these bounds, a slot would be another trial's.
    if (caseIndex < 0 || caseIndex >= this.header.cases || repeat < 1 || repeat > this.header.repeat) return undefined;
    const row = this.db
      .sql<{ trial: string; trace: string }>('SELECT trial, trace FROM trials WHERE slot = ?')
      .get(this.slot(which));
    return row && this.hydrate(row);
  }

  /** The ids of the cases that have a trial, read without the trials' other figures. */
  caseIds(): string[] {
    const { cases, harnesses } = this.header;
    const firstRepeat = this.db.sql<string>(
      "SELECT DISTINCT trial ->> 'case' FROM trials WHERE slot >= ? AND slot < ?",
    );
    return firstRepeat.pluck().all(this.base, this.base + cases * harnesses.length);
  }

  /** Readers take a case's trials one after another, so the last case is remembered. */
  caseAt(caseIndex: number): CaseTexts | undefined {
    if (this.lastCase?.caseIndex !== caseIndex) this.lastCase = { caseIndex, texts: this.findCase(caseIndex) };
    return this.lastCase.texts;
  }

  /** A case is stored with whichever trial of its first repeat ended first. */
  private findCase(caseIndex: number): CaseTexts | undefined {
    const read = this.db.sql<string>('SELECT trace FROM trials WHERE slot = ?').pluck();
    for (const { id } of this.header.harnesses) {
      const packed = read.get(this.slot({ harness: id, caseIndex, repeat: 1 }));
      const trace: StoredTrace | undefined = packed && parseStored(this.chunks.unpack(packed));
      if (trace?.case) return caseWithTexts(trace, this.records);
    }
    return undefined;
  }

  /** The ids of all records that the run's trials used. */
  recordIds(): Set<number> {
    const ids = new Set<number>();
    for (const row of this.rows<{ trace: string }>('id', 'trace')) {
      const trace: StoredTrace = parseStored(this.chunks.unpack(row.trace));
      for (const id of callsOf(trace)) ids.add(id);
    }
    return ids;
  }

  private hydrate(row: { trial: string; trace: string }): { trial: Trial; trace: Trace } {
    return {
      trial: parseStored(row.trial),
      trace: withTexts(parseStored(this.chunks.unpack(row.trace)), this.records),
    };
  }

  /** Checks the hash chain, and yields each trial's number so that a caller can pause. Throws where it is broken. */
  *checkChain(): Generator<number> {
    const broken = (trial: number): Error =>
      new BrokenChainError(
        `The hash chain of ${this.header.id} is broken at trial ${trial}: the stored run was changed after it was written.\n` +
          '  Restore the runs folder from a copy, or run the spec again.',
      );
    const end = this.db
      .sql<{ trials: number; link: string }>('SELECT trials, link FROM runs WHERE id = ?')
      .get(this.row);
    let link = digest(JSON.stringify(this.header));
    let count = 0;
    let reachedEnd = link === end?.link;
    for (const row of this.rows<{ link: string; trial: string; trace: string }>('id', 'link, trial, trace')) {
      link = digest(link + row.trial + row.trace);
      count++;
      if (link !== row.link) throw broken(count);
      reachedEnd ||= link === end?.link && count === end.trials;
      yield count;
    }
    if (!reachedEnd) throw broken(count + 1);
  }
}
