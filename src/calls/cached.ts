import { attachmentsOf } from '../models/attachments/attachment.ts';
import { costAt, isBilledByUsage } from '../models/cost.ts';
import { latePriceOf, mayHaveLatePrice, shareOfListPrice } from '../models/prices.ts';
import { asTimeout, type KeyParts, keyOf, keyPartsOf } from '../plan/cache-key.ts';
import { modelCallsOf, repriced, snapshotsOf } from '../plan/children.ts';
import {
  type Call,
  type CallOptions,
  type CallRecord,
  type EffectKind,
  type Gateway,
  meterOf,
  type Outcome,
  type Sender,
} from '../plan/effects.ts';
import type { Records, StoredRecord } from '../store/records.ts';
import type { Secrets } from '../system/secrets.ts';
import { crashError, isFailure, isSameFailure, isUnscoredCrash } from './failed.ts';
import { HidingRecords, withKeysWithheld } from './hiding.ts';
import { offlineSender } from './offline.ts';

export interface CacheSettings {
  /** 0, or the series of a --fresh run. */
  epoch: number;
  /** The series of targets that are `unversioned`: the same for a run and its resumptions. Default: a new one. */
  ownEpoch?: number;
  secrets: Secrets;
  /** Snapshots of models whose cached replies are asked for again. */
  reask?: readonly string[];
  /** The run that pays. */
  run?: number;
  /** Told of each call that the cache cannot answer, before it is sent. */
  onMiss?(call: Call): void;
}

export interface Traffic {
  /** Model calls that were answered, or that failed and may be billed all the same. */
  sent: number;
  cached: number;
  /** USD paid; null once a price is unknown. */
  spent: number | null;
  /** Model calls that were answered from a cache export. */
  imported?: { calls: number; from: number; to: number; imports: Set<number>; models: Set<string> };
}

/** Emptied when its call ends, since V8 keeps a map's outgrown tables, and through them would keep each reply. */
interface InFlight {
  record?: Promise<StoredRecord>;
}

/** Answers from the store where it can, and sends each other call once, however many trials want it. */
export class CachedGateway implements Gateway {
  readonly traffic: Traffic = { sent: 0, cached: 0, spent: 0 };
  private readonly records: HidingRecords;
  private readonly inFlight = new Map<string, InFlight>();
  /** The failed calls that this gateway has made, by their records' ids. A run tries each only once. */
  private readonly tried = new Set<number>();
  /** Whether it has run any of the user's code outside the sandbox. */
  hasRunCode = false;
  /** Whether it has used what an `unversioned` target told an earlier try of this run. */
  hasResumedApp = false;
  private readonly openedAt = Date.now();

  constructor(
    private readonly stored: Records,
    private readonly sender: Sender,
    private readonly settings: CacheSettings,
  ) {
    this.records = new HidingRecords(stored, settings.secrets);
  }

  async call<K extends EffectKind>(typed: Call<K>, options?: CallOptions<K>): Promise<CallRecord<K>> {
    const call = typed as Call;
    const withheld = withKeysWithheld(call, this.settings.secrets);
    if (withheld)
      return withheld.restore(await this.call(withheld.call, options as CallOptions<EffectKind>)) as CallRecord<K>;
    const parts = keyPartsOf(call);
    const key = keyOf(parts);
    const found = options?.isResent
      ? undefined
      : (this.findTimeout(call, parts) ?? this.inFlight.get(key)?.record ?? this.findRecord(call, parts, key));
    const stored = found instanceof Promise ? undefined : found;
    const isOutdated = this.isOutdated(call, stored);
    const failed = stored && this.needsAnotherTry(call, stored) ? stored : undefined;
    let known = isOutdated || failed ? undefined : found;
    let sent = call;
    if (!known && options?.prepare && this.sender !== offlineSender) {
      // A trial goes on after a failed tool call, but not after an agent's crash, so only the first is passed on.
      const failure = failed && !isUnscoredCrash(call, failed) ? failed.result : undefined;
      const ready = await options.prepare(failure as CallRecord<K>['result'] | undefined);
      if (ready) sent = { ...call, session: ready.session, sessionEnd: ready.sessionEnd };
      else known = failed;
    }
    // A later series takes the place of the outdated reply, which stored runs still need.
    const epoch = isOutdated ? this.openedAt : this.epochOf(call);
    let record: StoredRecord;
    if (known) record = known instanceof Promise ? await known : known;
    else {
      const sending: InFlight = {
        record: this.send(sent, parts, key, epoch, options as CallOptions<EffectKind>, failed),
      };
      const isShared = !options?.isResent;
      if (isShared) this.inFlight.set(key, sending);
      try {
        record = await (sending.record as Promise<StoredRecord>);
        if (isShared && isFailure(record)) this.tried.add(record.id);
      } finally {
        if (isShared) this.inFlight.delete(key);
        sending.record = undefined;
      }
    }
    if (call.kind === 'model' && isUnscoredCrash(call, record)) throw crashError(call, record as CallRecord<'model'>);
    if (known) this.countHits(call, record);
    this.hasResumedApp ||= 'unversioned' in call.target && record.at < this.openedAt;
    const meter = meterOf(call);
    if (meter) return repriced(record, meter) as CallRecord<K>;
    if (call.kind !== 'model') return record as CallRecord<K>;

    // A price in the spec holds for cached replies too, so that correcting it costs no call.
    const { price } = call.target.settings;
    if (price && isBilledByUsage(record.usage, record.cost, (record as CallRecord<'model'>).result.stop))
      return { ...record, cost: costAt(price, record.usage) * shareOfListPrice(call.target) } as CallRecord<K>;
    if (!known || record.cost !== null || !mayHaveLatePrice(call.target, record as CallRecord<'model'>))
      return record as CallRecord<K>;
    return { ...record, cost: await latePriceOf(call.target, record as CallRecord<'model'>) } as CallRecord<K>;
  }

  isCached(call: Call): boolean {
    const parts = keyPartsOf(withKeysWithheld(call, this.settings.secrets)?.call ?? call);
    return (this.findTimeout(call, parts) ?? this.findRecord(call, parts, keyOf(parts))) !== undefined;
  }

  /** A reply that was bought outside a batch serves one too. It is priced as if it had been in it, so that harnesses compare. */
  private findRecord(call: Call, parts: KeyParts, key: string): StoredRecord | undefined {
    const own = this.records.find(key, this.epochOf(call));
    if (own || call.kind !== 'model' || !call.target.settings.batch) return own;
    const timed = this.records.find(keyOf({ ...parts, identity: call.target.identity }), this.epochOf(call));
    return (
      timed && {
        ...timed,
        cost: timed.cost && timed.cost * shareOfListPrice(call.target),
        durationMs: 0,
        firstTokenMs: undefined,
      }
    );
  }

  private epochOf({ target }: Call): number {
    return 'unversioned' in target ? (this.settings.ownEpoch ?? this.openedAt) : this.settings.epoch;
  }

  /** A reply from this very run stands whatever its snapshot, or a call that harnesses share would be paid for by each. */
  private isOutdated(call: Call, record: StoredRecord | undefined): boolean {
    const { reask } = this.settings;
    if (!reask || !record || record.at >= this.openedAt) return false;
    return snapshotsOf(call, record).some(([, snapshot]) => reask.includes(snapshot));
  }

  /** A cached failure is retried once in each run. Offline it is replayed instead, so that recordings stay whole. */
  private needsAnotherTry(call: Call, record: StoredRecord): boolean {
    if (!isFailure(record) || this.tried.has(record.id)) return false;
    return this.sender !== offlineSender || isUnscoredCrash(call, record);
  }

  private findTimeout(call: Call, parts: KeyParts): StoredRecord | undefined {
    if (call.kind !== 'model' || call.leftMs === undefined || call.leftMs > call.target.timeoutMs) return undefined;
    return this.records.find(keyOf(asTimeout(parts, call.target.timeoutMs)), this.epochOf(call));
  }

  private send(
    call: Call,
    parts: KeyParts,
    key: string,
    epoch: number,
    options?: CallOptions<EffectKind>,
    failed?: StoredRecord,
  ): Promise<StoredRecord> {
    this.settings.onMiss?.(call);
    // Before the call is paid for, since a file can change while its reply is on the way.
    if (call.kind === 'model' && this.sender !== offlineSender)
      for (const file of attachmentsOf(call.request)) this.stored.attachments.keep(file);
    this.hasRunCode ||= 'fingerprint' in call.target && call.target.fingerprint !== undefined;
    const keep = (outcome: Outcome): Promise<StoredRecord> => {
      options?.onOutcome?.(outcome);
      const from = { at: Date.now(), epoch, run: this.settings.run };
      if (call.kind === 'model') {
        // The calls of metered code have each been counted already.
        if (!outcome.children) this.countSent(outcome.cost);
        if ((outcome as Outcome<'model'>).result.stop === 'timeout') {
          const timedOut = asTimeout(parts, call.target.timeoutMs);
          return this.records.add(keyOf(timedOut), timedOut, outcome, from);
        }
      }
      const isUsable = options?.usable?.(outcome.result) !== false && !isUnscoredCrash(call, outcome);
      // A tool call that was resent only to restore the tool's state costs nothing, and is not worth keeping.
      if (options?.isResent && !isUsable && call.kind === 'tool')
        return Promise.resolve({ ...outcome, id: 0, at: from.at });
      // The earlier record stays, so that the run has the same figures as the last.
      if (failed && isUsable && isSameFailure(failed, outcome)) return Promise.resolve(failed);
      if (failed) this.stored.forget(failed.id);
      return this.records.add(isUsable ? key : null, parts, outcome, from);
    };
    return this.sender.send(meterOf(call) ? { ...call, inner: this } : call, keep, this.countSent);
  }

  private readonly countSent = (cost: number | null): void => {
    const { traffic } = this;
    traffic.sent++;
    traffic.spent = traffic.spent === null || cost === null ? null : traffic.spent + cost;
  };

  private countHits(call: Call, record: StoredRecord): void {
    const { length } = modelCallsOf([{ kind: call.kind, record }]);
    this.traffic.cached += length;
    if (record.import === undefined || length === 0) return;
    this.traffic.imported ??= { calls: 0, from: record.at, to: record.at, imports: new Set(), models: new Set() };
    const { imported } = this.traffic;
    imported.calls += length;
    imported.from = Math.min(imported.from, record.at);
    imported.to = Math.max(imported.to, record.at);
    imported.imports.add(record.import);
    for (const { model } of record.children ?? [{ model: (call as Call<'model'>).target.id }])
      imported.models.add(model);
  }
}
