import { hostname } from 'node:os';
import { resolve } from 'node:path';
import { costAt, isBilledByUsage } from '../../models/cost.ts';
import type { Outcome, Sender } from '../../plan/effects.ts';
import { CallError, messageOf } from '../../system/errors.ts';
import { digest } from '../../system/hash.ts';
import type { Secrets } from '../../system/secrets.ts';
import { type Executor, labelOf, type Target, type Work } from '../executor.ts';
import { localExecutor } from '../live.ts';
import { PacedSender, type SenderOptions } from '../pacing/paced.ts';
import { packAttachments } from './attachments.ts';
import { Channel } from './channel.ts';
import { connect, disconnect } from './connection.ts';
import { isForWorkers, ownQueueName, queueName } from './jobs.ts';
import { readOffers } from './roster.ts';
import { SessionWorkers, sessionLost } from './sessions.ts';
import { withholdCredentials } from './withheld.ts';

const TICK_MS = 500;

/** Where calls come from. A run takes up only the jobs that were posted for its own store and series. */
export interface JobOrigin {
  /** The spec's name. */
  spec: string;
  /** The store's path. */
  store: string;
  epoch: number;
  secrets: Secrets;
}

/** Hands calls to workers. Limits, retries and the budget stay here, and so hold across all of them. */
export async function queueSender(url: string, origin: JobOrigin, options: SenderOptions): Promise<Sender> {
  const { stop, abort, notify } = options;
  const connection = await connect(url, notify);
  const local = localExecutor(options.concurrency);
  const channels = new Map<string, Channel>();
  const receipts = new WeakMap<Outcome, () => Promise<void>>();
  const forgetting = new Set<Promise<unknown>>();
  const sessions = new SessionWorkers();
  /** The worker of each channel that leads to one alone. */
  const owners = new Map<Channel, string>();
  let offers = await readOffers(connection.redis);

  const isThere = (worker: string): boolean => offers.some((offer) => offer.worker === worker);

  function channelOf(target: Target, worker?: string): Channel {
    const shared = queueName(origin.spec, target);
    const name = worker ? ownQueueName(shared, worker) : shared;
    let channel = channels.get(name);
    if (!channel) {
      channel = new Channel(connection, name, { label: labelOf(target), stop, notify });
      channel.meet(offers);
      channels.set(name, channel);
      if (worker) owners.set(channel, worker);
    }
    return channel;
  }

  async function meetWorkers(): Promise<void> {
    offers = await readOffers(connection.redis);
    for (const [channel, worker] of owners) if (!isThere(worker)) channel.giveUp(sessionLost());
    for (const channel of channels.values()) channel.meet(offers);
  }

  function tick(): void {
    if (connection.redis.status === 'ready') meetWorkers().catch(() => {});
    else if (stop.aborted) abandon(stop.reason);
    for (const channel of channels.values()) channel.tick();
  }

  function abandon(reason: unknown): void {
    for (const channel of channels.values()) channel.abandon(reason);
  }

  async function execute(work: Work, signal: AbortSignal): Promise<Outcome> {
    if (!isForWorkers(work) || 'list' in work.request) return local.execute(work, signal);
    const channel = channelOf(work, sessions.workerOf(work));
    const scope = [hostname(), resolve(origin.store), origin.epoch];
    const posting = origin.secrets.hideKeys(withholdCredentials(work));
    const id = `call-${sessions.jobIdOf(work, digest(JSON.stringify([scope, work.target.identity, work.sampleId, posting])))}`;
    const job = { ...posting, session: work.session, attachments: packAttachments(work) };
    const success = await channel.perform(id, job).catch((error) => {
      if (error instanceof CallError || stop.aborted || abort.aborted) throw error;
      throw new CallError('transient', `Redis at ${connection.address}: ${messageOf(error)}`);
    });
    sessions.note(work, success);
    const { outcome } = success;
    outcome.result = origin.secrets.restore(outcome.result);
    const price = work.kind === 'model' && work.target.settings.price;
    if (price && isBilledByUsage(outcome.usage, outcome.cost, (outcome as Outcome<'model'>).result.stop))
      outcome.cost = costAt(price, outcome.usage);
    receipts.set(outcome, () => channel.forget(id));
    return outcome;
  }

  const timer = setInterval(tick, TICK_MS);
  stop.addEventListener('abort', tick, { once: true });
  abort.addEventListener('abort', () => abandon(abort.reason), { once: true });

  const executor: Executor = {
    commands: options.concurrency,
    capacityFor: (target) => (isForWorkers(target) ? channelOf(target).capacity : undefined),
    execute,
    // An answer stays in Redis until it is in the store, so that a run which is killed between the two loses nothing.
    kept(outcome) {
      const pending = receipts
        .get(outcome)?.()
        .catch(() => {});
      if (pending) forgetting.add(pending);
      pending?.then(() => forgetting.delete(pending));
    },
    async close() {
      clearInterval(timer);
      await local.close();
      await disconnect(connection, async () => {
        await Promise.all(forgetting);
        await Promise.all([...channels.values()].map((channel) => channel.close()));
      });
    },
  };
  return new PacedSender(executor, options);
}
