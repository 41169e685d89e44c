import { hasAttachments, readingFrom } from '../models/attachments/attachment.ts';
import type { KeyParts } from '../plan/cache-key.ts';
import type { CallRecord, EffectKind, Effects, Outcome, SampleId } from '../plan/effects.ts';
import { redactMessage } from '../system/redact.ts';
import { Attachments } from './attachments.ts';
import type { Chunks } from './chunks.ts';
import { type Database, parseStored } from './database.ts';
import { RequestReader } from './request-reader.ts';

/** A record with what was asked, as `show` and the exports give it. */
export type StoredCall = {
  [K in EffectKind]: CallRecord<K> & { kind: K; identity: string; sampleId: SampleId; request: Effects[K]['request'] };
}[EffectKind];

export interface StoredOutcome extends Outcome {
  /** The tags of the marks that stand for secrets in its result. */
  hidden?: string[];
}

export interface StoredRecord extends CallRecord, StoredOutcome {
  /** The import that brought it, if it was recorded elsewhere. */
  import?: number;
}

export interface Provenance {
  at: number;
  epoch: number;
  run?: number;
  import?: number;
}

type CallRow = {
  id: number;
  at: number;
  outcome: string;
  request: string;
  kind: EffectKind;
  identity: string;
} & SampleId;

/** The response cache. */
export class Records {
  readonly attachments: Attachments;
  private readonly requests = new RequestReader();
  private readonly targets = new Map<string, number>();

  constructor(
    private readonly db: Database,
    private readonly chunks: Chunks,
  ) {
    this.attachments = new Attachments(db);
  }

  /** The newest answer, or with an epoch above 0 only that series'. */
  find(key: string, epoch: number): StoredRecord | undefined {
    this.db.shareSnapshot();
    const row = this.db
      .sql<[number, number, number | null, string]>(
        'SELECT id, at, import, outcome FROM records WHERE key = ? AND epoch BETWEEN ? AND ? ORDER BY epoch DESC LIMIT 1',
      )
      .raw()
      .get(key, epoch, epoch || Number.MAX_SAFE_INTEGER);
    if (!row) return undefined;
    const record: StoredRecord = parseStored(row[3]);
    record.id = row[0];
    record.at = row[1];
    if (row[2] !== null) record.import = row[2];
    return record;
  }

  /** Call inside a transaction. Gives the new row's id, or undefined where the key already has an answer. */
  insert(key: string | null, parts: KeyParts, outcome: StoredOutcome, from: Provenance): number | undefined {
    const { result, usage, cost, durationMs, firstTokenMs, hidden, children, beside } = outcome;
    const { changes, lastInsertRowid } = this.db
      .sql(
        `INSERT INTO records (key, epoch, at, import, outcome, run, target, case_id, repeat, place, request)
         VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO NOTHING`,
      )
      .run(
        key,
        from.epoch,
        from.at,
        from.import ?? null,
        JSON.stringify({ result, usage, cost, durationMs, firstTokenMs, hidden, children, beside }),
        from.run ?? null,
        this.targetId(parts),
        parts.sampleId.case,
        parts.sampleId.repeat,
        parts.sampleId.place,
        this.chunks.pack(parts.request),
      );
    return changes ? Number(lastInsertRowid) : undefined;
  }

  /** Resolves once the outcome is on disk. A null key keeps it for the record only, as is the one that it `replaces`. */
  add(
    key: string | null,
    parts: KeyParts,
    outcome: StoredOutcome,
    from: Provenance,
    replaces?: number,
  ): Promise<StoredRecord> {
    return this.db.write(() => {
      if (replaces) this.db.sql('UPDATE records SET key = NULL WHERE id = ?').run(replaces);
      const id = this.insert(key, parts, outcome, from);
      const { result, usage, cost, durationMs, firstTokenMs, hidden, children, beside } = outcome;
      if (id !== undefined)
        return { result, usage, cost, durationMs, firstTokenMs, hidden, children, beside, id, at: from.at };
      // Another process answered first. Both runs go on from its answer, so that either can be replayed.
      this.insert(null, parts, outcome, from);
      return this.find(key as string, from.epoch) as StoredRecord;
    });
  }

  /** The record stays for the runs that used it, but answers no call again. */
  forget(id: number): void {
    this.db.writeBehind(() => this.db.sql('UPDATE records SET key = NULL WHERE id = ?').run(id));
  }

  /** The same for what a run has recorded of the code with this fingerprint. */
  forgetCode(run: number, fingerprint: string): void {
    const update =
      'UPDATE records SET key = NULL WHERE run = ? AND target IN (SELECT id FROM targets WHERE instr(identity, ?))';
    this.db.writeBehind(() => this.db.sql(update).run(run, `code=${fingerprint}`));
  }

  private targetId({ kind, identity }: KeyParts): number {
    let id = this.targets.get(identity);
    if (id === undefined) {
      this.db.sql('INSERT OR IGNORE INTO targets (kind, identity) VALUES (?, ?)').run(kind, identity);
      id = this.db
        .sql<number>('SELECT id FROM targets WHERE kind = ? AND identity = ?')
        .pluck()
        .get(kind, identity) as number;
      this.targets.set(identity, id);
    }
    return id;
  }

  text(id: number): string {
    const outcome = this.db.sql<string>('SELECT outcome FROM records WHERE id = ?').pluck().get(id);
    return outcome ? parseStored(outcome).result.text : '';
  }

  /** As it is stored: its JSON, or the list of its chunks. */
  packedRequest(id: number): string {
    return this.db.sql<string>('SELECT request FROM records WHERE id = ?').pluck().get(id) ?? '';
  }

  call(id: number): StoredCall | undefined {
    const row = this.db
      .sql<CallRow>(
        `SELECT records.id, at, outcome, request, kind, identity, case_id AS "case", repeat, place
         FROM records JOIN targets ON targets.id = target WHERE records.id = ?`,
      )
      .get(id);
    if (!row) return undefined;
    const { outcome, request, case: caseId, repeat, place, ...rest } = row;
    const sampleId = { case: caseId, repeat, place };
    const asked = this.requests.read(this.chunks.unpack(request));
    const answered = parseStored(outcome);
    // A store of format 1 can hold a crash's message with the password of a URL.
    if (answered.result.detail) answered.result.detail = redactMessage(answered.result.detail, []);
    return {
      ...rest,
      sampleId,
      request: rest.kind === 'model' && hasAttachments(asked) ? readingFrom(asked, this.attachments.read) : asked,
      ...answered,
    };
  }

  /** The newest answers for a case. */
  ofCase(caseId: string, limit: number): StoredCall[] {
    const ids = this.db.sql<number>(
      'SELECT id FROM records WHERE case_id = ? AND key IS NOT NULL ORDER BY id DESC LIMIT ?',
    );
    return ids
      .pluck()
      .all(caseId, limit)
      .flatMap((id) => this.call(id) ?? []);
  }

  /** The ids of the records that the cache would answer with, oldest first. */
  currentIds(): number[] {
    return this.db
      .sql<number>('SELECT id FROM (SELECT id, max(epoch) FROM records WHERE key IS NOT NULL GROUP BY key) ORDER BY id')
      .pluck()
      .all();
  }

  /** The ids of the calls that metered code made inside these records, or inside those that have a key. */
  childrenOf(ids: Iterable<number>, among: 'all' | 'with a key' = 'all'): Set<number> {
    const children = this.db.sql<number>(
      `SELECT child.value ->> 'id' FROM records, json_each(outcome, '$.children') AS child
       WHERE records.id IN (SELECT value FROM json_each(?)) AND (? OR records.key IS NOT NULL)
         AND instr(outcome, '"children":[') AND json_valid(outcome)`,
    );
    return new Set(children.pluck().all(JSON.stringify([...ids]), Number(among === 'all')));
  }

  /** The machine on which an import's records were made. */
  machineOf(importId: number): string {
    return (
      this.db.sql<string>('SELECT machine FROM imports WHERE id = ?').pluck().get(importId) ?? 'an unknown machine'
    );
  }
}
