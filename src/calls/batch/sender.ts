// Sends the calls of models with `batch: true` through their providers' batch APIs, and hands on all others.
// Calls gather until the trials can go no further, so a graph runs as one wave of batches for each step on its longest path.
import { setMaxListeners } from 'node:events';
import type { ItemResult } from '../../models/batch/api.ts';
import { BatchClient } from '../../models/batch/client.ts';
import { type BatchRequest, itemOf, outcomeOf } from '../../models/batch/item.ts';
import { connectionsTo } from '../../models/http/connections.ts';
import { ReportedFailure } from '../../models/protocols/protocol.ts';
import { needsResponses } from '../../models/responses-route.ts';
import { type Delivery, secondTry } from '../../models/second-try.ts';
import type { Model } from '../../models/types.ts';
import { keyOf, keyPartsOf } from '../../plan/cache-key.ts';
import type { Call, Outcome, Sender } from '../../plan/effects.ts';
import { batchItemId } from '../../store/batches.ts';
import type { Store } from '../../store/store.ts';
import { CallError, isWorthAnotherTry } from '../../system/errors.ts';
import { redactMessage } from '../../system/redact.ts';
import { Resources } from '../../system/resources.ts';
import type { Secrets } from '../../system/secrets.ts';
import { singleSpaced } from '../../text/wording.ts';
import type { SenderOptions } from '../pacing/paced.ts';
import { BatchQueue } from './queue.ts';

/** A wave is sent once no call has joined it for this long, and no call of another kind is under way. */
const QUIET_MS = 250;
/** Or after this long, since a wave can take hours and a slow command must not hold it up for good. */
const LONGEST_GATHERING_MS = 10 * 60_000;
const DEFAULT_RETRIES = 2;

export interface BatchOptions extends Omit<SenderOptions, 'concurrency'> {
  /** The user's wish to stop. Unlike `stop`, which a spent budget gives too, it ends the wait for submitted batches. */
  signal?: AbortSignal;
  secrets: Secrets;
  /** The run's store and series of samples, which are known only once it starts. */
  origin(): { store: Store; epoch: number };
}

export class BatchSender implements Sender {
  private readonly queues = new Map<string, BatchQueue>();
  private readonly resources = new Resources();
  private readonly leaving = new AbortController();
  private otherCalls = 0;
  private timer?: NodeJS.Timeout;
  private gatheringSince?: number;

  constructor(
    private readonly others: Sender,
    private readonly options: BatchOptions,
  ) {
    const { stop, abort, signal } = options;
    setMaxListeners(0, this.leaving.signal);
    for (const each of [abort, signal]) each?.addEventListener('abort', () => this.leaving.abort(), { once: true });
    stop.addEventListener('abort', () => {
      for (const queue of this.queues.values()) queue.drop(stop.reason);
    });
  }

  async send<T>(
    call: Call,
    keep: (outcome: Outcome) => Promise<T>,
    onBilledFailure?: (cost: number | null) => void,
  ): Promise<T> {
    if (call.kind === 'model' && call.target.settings.batch) return this.sendInBatch(call, keep);
    this.otherCalls++;
    try {
      return await this.others.send(call, keep, onBilledFailure);
    } finally {
      this.otherCalls--;
      if (this.timer) this.flushSoon();
    }
  }

  private async sendInBatch<T>(call: Call<'model'>, keep: (outcome: Outcome) => Promise<T>): Promise<T> {
    const { target: model } = call;
    const { budget, notify, stop, origin } = this.options;
    const {
      store: { batches, records },
      epoch,
    } = origin();
    const [key, askedAt] = [keyOf(keyPartsOf(call)), Date.now()];
    const id = batchItemId(key, epoch);
    const takenByAnother = (): Outcome | undefined => {
      const record = records.find(key, epoch);
      return record && record.at >= askedAt ? record : undefined;
    };
    stop.throwIfAborted();
    if (model.missingKey)
      throw new CallError(
        'model',
        `${model.id}: ${model.missingKey} is not set. Set it in the environment or in \`.env\`.`,
      );
    const reservation = await budget?.reserve(call, notify);
    try {
      let answeredBy = '';
      const answer = async (): Promise<Outcome> => {
        const { tag, outcome } = await this.answer(call, id, takenByAnother);
        answeredBy = tag;
        return outcome;
      };
      const outcome = await (reservation ? reservation.spend(answer) : answer());
      // One commit does both, so that a kill leaves the reply in one place or the other.
      return (await Promise.all([keep(outcome), batches.remove(id, answeredBy)]))[0];
    } catch (error) {
      if (!(error instanceof CallError) || error.kind === 'budget') throw error;
      const message = singleSpaced(redactMessage(error.message, model.secrets));
      throw new CallError(error.kind, `${model.id}: ${message.slice(0, 1000)}`);
    } finally {
      reservation?.release();
    }
  }

  /** Puts the call into one wave after another, until it has an outcome or may not be tried again. */
  private async answer(
    { target: model, request }: Call<'model'>,
    id: string,
    takenByAnother: () => Outcome | undefined,
  ): Promise<{ tag: string; outcome: Outcome }> {
    const { batches } = this.options.origin().store;
    const first: Delivery = { request, rerouted: needsResponses(model, request) };
    let delivery = first;
    for (let tries = 1; ; ) {
      const item = itemOf(model, delivery);
      const queue = this.queueFor(model, item);
      const found = await this.resultOf(id, item, queue, takenByAnother);
      if ('outcome' in found) return { tag: '', outcome: found.outcome };
      const { tag, result } = found;
      const again: Delivery | undefined =
        result.kind === 'error' && delivery === first
          ? secondTry(model, delivery, new ReportedFailure(result.body, result.status ?? 400))
          : undefined;
      try {
        if (again) delivery = again;
        else if (result.kind !== 'overfull' || !queue.makeRoom(tag))
          return { tag, outcome: await outcomeOf(model, request, result) };
      } catch (error) {
        if (!isWorthAnotherTry(error) || tries++ > (model.settings.retries ?? DEFAULT_RETRIES)) {
          await batches.remove(id, tag);
          throw error;
        }
      }
      await batches.remove(id, tag);
    }
  }

  /** Submits the request only if no batch has it, and no run beside this one has just taken its result. */
  private async resultOf(
    id: string,
    { body }: BatchRequest,
    queue: BatchQueue,
    takenByAnother: () => Outcome | undefined,
  ): Promise<{ tag: string; result: ItemResult } | { outcome: Outcome }> {
    const { origin, secrets, stop } = this.options;
    for (let submissions = 0; ; ) {
      const { tag, result } = origin().store.batches.item<ItemResult>(id) ?? {};
      if (tag && result) return { tag, result: secrets.restore(result) };
      const outcome = tag ? undefined : takenByAnother();
      if (outcome) return { outcome };
      if (tag) await queue.join(tag);
      else if (++submissions > 1 + DEFAULT_RETRIES)
        throw new CallError('model', 'Its batch API does not take the batch.');
      else {
        stop.throwIfAborted();
        this.flushSoon();
        await queue.add(id, body);
      }
    }
  }

  private queueFor(model: Model, { group, endpoint, apiOn }: BatchRequest): BatchQueue {
    const known = this.queues.get(group);
    if (known) return known;
    const { origin, secrets, notify, abort } = this.options;
    const connections = connectionsTo(endpoint.origin, this.resources);
    const client = new BatchClient(model, endpoint, connections, abort);
    const { batches } = origin().store;
    const context = { api: apiOn(client), client, model, batches, secrets, notify, leave: this.leaving.signal };
    const queue = new BatchQueue(context, () => this.flushSoon());
    this.queues.set(group, queue);
    return queue;
  }

  private flushSoon(): void {
    if (this.leaving.signal.aborted) return;
    this.gatheringSince ??= Date.now();
    const flush = (): void => {
      const isOverdue = Date.now() - (this.gatheringSince ?? 0) > LONGEST_GATHERING_MS;
      if (this.otherCalls > 0 && !isOverdue) {
        this.timer?.refresh();
        return;
      }
      this.timer = this.gatheringSince = undefined;
      for (const queue of this.queues.values()) queue.flush();
    };
    if (!this.timer) this.timer = setTimeout(flush, QUIET_MS);
    else if (Date.now() - this.gatheringSince <= LONGEST_GATHERING_MS) this.timer.refresh();
  }

  async close(): Promise<void> {
    this.leaving.abort();
    clearTimeout(this.timer);
    const left = await Promise.all(Array.from(this.queues.values(), (queue) => queue.settle()));
    if (left.some(Boolean))
      this.options.notify('The batches that were sent go on at the provider. The same command takes up their results.');
    await Promise.all([this.resources.close(), this.others.close()]);
  }
}
