import { randomBytes } from 'node:crypto';
import { CallError } from '../../system/errors.ts';
import { counted } from '../../text/wording.ts';
import { type BatchContext, collect, customId, submit } from './life.ts';

/** Below the APIs' own limits, since a batch is in memory twice while it is sent. */
const MOST_BYTES = 100e6;
/** For what stands around a request's body. */
const ENTRY_BYTES = 150;

interface Waiting {
  id: string;
  body: string;
  bytes: number;
  resolve(): void;
  reject(reason: unknown): void;
}

/** The requests that can share batches: one model, at one endpoint, with one key. */
export class BatchQueue {
  private waiting: Waiting[] = [];
  /** The batches that this run is waiting for, by their tags. */
  private readonly open = new Map<string, Promise<void>>();
  private mostRequests: number;
  private readonly mostBytes: number;
  /** Set once the account's queue was full. Batches then go one after another. */
  private isSerial = false;
  private readonly sizes = new Map<string, number>();

  constructor(
    private readonly context: BatchContext,
    private readonly onRoom: () => void,
  ) {
    this.mostRequests = context.api.most.requests;
    this.mostBytes = Math.min(MOST_BYTES, context.api.most.bytes);
  }

  /** Resolves once the request has been through a batch, or another run has claimed it. */
  add(id: string, body: string): Promise<void> {
    const bytes = Buffer.byteLength(body) + ENTRY_BYTES;
    if (bytes > this.mostBytes)
      throw new CallError('request', `The request is over the ${this.mostBytes / 1e6} MB that a batch can hold.`);
    return new Promise((resolve, reject) => this.waiting.push({ id, body, bytes, resolve, reject }));
  }

  /** Waits for a batch of an earlier run, or of one that is going on beside this. */
  join(tag: string): Promise<void> {
    const known = this.open.get(tag);
    if (known) return known;
    const { batches, model, notify } = this.context;
    const row = batches.find(tag);
    if (row?.remote) notify(`Taking up the batch ${row.remote}, of ${counted(row.size, 'call')} to ${model.id}.`);
    return this.track(tag, row?.size ?? 1, collect(this.context, tag));
  }

  /** After the account's queue had no room for a batch. Gives whether a later or smaller one could fit. */
  makeRoom(tag: string): boolean {
    const size = this.sizes.get(tag) ?? Infinity;
    const couldFit = size > 1 || !this.isSerial;
    this.isSerial = true;
    this.mostRequests = Math.min(this.mostRequests, Math.ceil(size / 2));
    return couldFit;
  }

  flush(): void {
    while (this.waiting.length > 0 && !(this.isSerial && this.open.size > 0)) {
      let bytes = 0;
      const end = this.waiting.findIndex((item, index) => {
        bytes += item.bytes;
        return index >= this.mostRequests || bytes > this.mostBytes;
      });
      this.send(this.waiting.splice(0, end < 0 ? Infinity : end));
    }
  }

  /** Drops the requests that have not been submitted. */
  drop(reason: unknown): void {
    for (const { reject } of this.waiting.splice(0)) reject(reason);
  }

  /** Resolves once no submission is under way, and gives the number of batches that the provider may be working on. */
  async settle(): Promise<number> {
    await Promise.allSettled(this.open.values());
    return [...this.sizes.keys()].filter((tag) => this.context.batches.find(tag)).length;
  }

  private send(items: Waiting[]): void {
    const { api, batches } = this.context;
    const tag = `hb${randomBytes(8).toString('hex')}`;
    const run = async (): Promise<void> => {
      const own = batches.claim(
        tag,
        items.map(({ id }) => id),
      );
      if (own.size === 0) return;
      const entries = items.filter(({ id }) => own.has(id)).map(({ id, body }) => api.entry(customId(tag, id), body));
      await submit(this.context, tag, entries);
      await collect(this.context, tag);
    };
    const done = this.track(tag, items.length, run());
    for (const { resolve, reject } of items) done.then(resolve, reject);
  }

  private track(tag: string, size: number, work: Promise<void>): Promise<void> {
    const done = work.finally(() => {
      this.open.delete(tag);
      this.onRoom();
    });
    this.sizes.set(tag, size);
    this.open.set(tag, done);
    return done;
  }
}
