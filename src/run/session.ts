import type { BatchOptions } from '../calls/batch/sender.ts';
import type { Budget } from '../calls/budget/budget.ts';
import { CachedGateway, type Traffic } from '../calls/cached.ts';
import { offlineSender } from '../calls/offline.ts';
import type { JobOrigin } from '../calls/queue/sender.ts';
import { widthOf } from '../engine/schedule.ts';
import type { Question, Sender } from '../plan/effects.ts';
import type { Plan, Step } from '../plan/plan.ts';
import { modelsOf, stepsOf } from '../plan/queries.ts';
import { importFile } from '../store/export-file.ts';
import type { RunsFolder } from '../store/folder.ts';
import type { Store } from '../store/store.ts';
import type { Secrets } from '../system/secrets.ts';
import { checkKilledRuns } from './edited-code.ts';
import { editsToApps } from './resumption.ts';

export const DEFAULT_CONCURRENCY = 16;
/** Calls that wait for the same wave of batches. Their trials stay in memory until the last wave is back. */
const CALLS_IN_A_WAVE = 50_000;

/** How calls are answered. */
export interface SessionOptions {
  /** Make replies up, in a store of their own. */
  simulate?: boolean;
  /** Answer from the cache alone. */
  offline?: boolean;
  /** Snapshots of models, as the `model-changed` finding names them, whose cached replies are asked for again. */
  reask?: string[];
  /** Most model calls in flight. */
  concurrency?: number;
  /** A ceiling in USD. */
  budget?: number;
  /** The URL of a Redis through which workers get the calls. They hold the keys, so none is needed here. */
  queue?: string;
  /** Nothing new is sent; calls in flight finish and are kept. */
  signal?: AbortSignal;
  /** Calls in flight are cut off too. */
  abort?: AbortSignal;
  /** Puts an `ask` step's question to a person. Without it, such a trial waits for a later run. */
  ask?: (question: Question) => Promise<string>;
  /** Told of retries, throttling and stopped models. */
  notify?: (message: string) => void;
}

/** The store that a plan's calls go through, with the plan's recordings in it. */
export async function storeFor(plan: Plan, folder: RunsFolder, { simulate }: SessionOptions): Promise<Store> {
  const store = folder.store(simulate ? 'simulated' : 'real');
  if (plan.recordings && !simulate) await importFile(store, plan.recordings);
  if (plan.snapshot.fingerprints.length > 0) checkKilledRuns(plan, store);
  return store;
}

type RunOrigin = JobOrigin & { opened?: Store };

async function withBatches(
  others: Sender,
  { signal, abort, notify }: SessionOptions & Pick<BatchOptions, 'abort' | 'notify'>,
  stop: AbortSignal,
  origin: RunOrigin,
  budget?: Budget,
): Promise<Sender> {
  const { BatchSender } = await import('../calls/batch/sender.ts');
  const current = (): { store: Store; epoch: number } => ({ store: origin.opened as Store, epoch: origin.epoch });
  return new BatchSender(others, { budget, stop, signal, abort, notify, secrets: origin.secrets, origin: current });
}

/** Each of these trials holds a thread or a server while it waits for its batch. */
const TRIALS_WITH_OWN_TOOLS = 100;
const hasOwnTools = (step: Step): boolean => step.kind === 'prompt' && step.tools.some(({ keepsState }) => keepsState);

function batchWindow({ variants }: Plan): number {
  if (variants.some(({ graph }) => stepsOf(graph).some(hasOwnTools))) return TRIALS_WITH_OWN_TOOLS;
  return Math.ceil(CALLS_IN_A_WAVE / variants.reduce((widest, { graph }) => Math.max(widest, widthOf(graph)), 1));
}

async function senderFor(
  options: SessionOptions,
  stop: AbortSignal,
  origin: JobOrigin,
  budget?: Budget,
): Promise<Sender> {
  if (options.offline) return offlineSender;
  const { concurrency = DEFAULT_CONCURRENCY, abort = new AbortController().signal, ask, notify = () => {} } = options;
  const shared = { concurrency, budget, stop, abort, ask, notify };
  if (options.queue !== undefined && !options.simulate) {
    return (await import('../calls/queue/sender.ts')).queueSender(options.queue, origin, shared);
  }
  const live = (await import('../calls/live.ts')).liveSender(shared);
  return options.simulate ? (await import('../calls/simulate/simulate.ts')).simulatedSender(live) : live;
}

async function budgetFor(ceiling: number, plan: Plan): Promise<Budget> {
  const { createBudget } = await import('../calls/budget/budget.ts');
  return createBudget(ceiling, modelsOf(plan));
}

/** The way from a plan's trials to its models, for as long as a command needs it. */
export class Session {
  private isClosed = false;
  /** The most that the run is forecast to cost, where it sends batches. */
  forecastUsd?: number;

  private constructor(
    readonly stop: AbortController,
    private readonly cut: AbortSignal,
    readonly budget: Budget | undefined,
    /** Most trials under way. Two for each call in flight, since a trial may also wait for tools and commands. */
    readonly window: number,
    private readonly sender: Sender,
    private readonly origin: RunOrigin,
    readonly sendsBatches: boolean,
    private readonly secrets: Secrets,
    private readonly plan: Plan,
  ) {}

  static async open(plan: Plan, options: SessionOptions): Promise<Session> {
    const stop = new AbortController();
    const cut = new AbortController();
    // Our own controllers, since a caller's signal can have any reason, and a cut-off call is known by its AbortError.
    const follow = (signal: AbortSignal | undefined, ...controllers: AbortController[]): void => {
      const pass = (): void => {
        for (const controller of controllers) controller.abort();
      };
      if (signal?.aborted) pass();
      signal?.addEventListener('abort', pass, { signal: cut.signal });
    };
    follow(options.signal, stop);
    follow(options.abort, stop, cut);
    const ceiling = options.simulate || options.offline ? undefined : options.budget;
    const budget = ceiling === undefined ? undefined : await budgetFor(ceiling, plan);
    const { secrets } = plan;
    const origin = { spec: plan.name, store: '', epoch: 0, secrets };
    const notify = (message: string): void => options.notify?.(secrets.hideForDisplay(message));
    const own = { ...options, abort: cut.signal, notify };
    const sender = await senderFor(own, stop.signal, origin, budget);
    const sendsBatches = !options.simulate && !options.offline && modelsOf(plan).some(({ settings }) => settings.batch);
    return new Session(
      stop,
      cut.signal,
      budget,
      sendsBatches ? batchWindow(plan) : 2 * (options.concurrency ?? DEFAULT_CONCURRENCY),
      sendsBatches ? await withBatches(sender, own, stop.signal, origin, budget) : sender,
      origin,
      sendsBatches,
      secrets,
      plan,
    );
  }

  gateway(store: Store, epoch = 0, run?: number, reask?: string[]): CachedGateway {
    Object.assign(this.origin, { store: store.db.path, epoch, opened: store });
    // A reply that cannot be stored is money lost.
    store.db.onFailure = () => this.stop.abort();
    const ownEpoch = run && store.firstAttemptOf(run, editsToApps(this.plan));
    return new CachedGateway(store.records, this.sender, { epoch, ownEpoch, run, reask, secrets: this.secrets });
  }

  /** USD paid, or null where that is unknown. A budget counts a timeout at its worst case, but misses dropped calls. */
  spentOn(traffic: Traffic): number | null {
    return this.budget && !this.cut.aborted ? this.budget.spent : traffic.spent;
  }

  readonly hasRoom = (wake: () => void): boolean => this.sender.hasRoom?.(wake) ?? true;

  async close(): Promise<void> {
    if (this.isClosed) return;
    this.isClosed = true;
    this.stop.abort();
    await this.sender.close();
  }
}
