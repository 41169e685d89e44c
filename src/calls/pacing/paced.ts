import { setMaxListeners } from 'node:events';
import { estimateInput } from '../../models/cost.ts';
import type { Model } from '../../models/types.ts';
import { type Call, meterOf, NeedsNewSession, type Outcome, type Question, type Sender } from '../../plan/effects.ts';
import { CallError } from '../../system/errors.ts';
import type { Budget } from '../budget/budget.ts';
import { type Executor, labelOf, unbilled } from '../executor.ts';
import { InnerFailure } from '../failed.ts';
import { Lane } from './lane.ts';
import type { Size } from './rate.ts';
import { RetryPolicy } from './retries.ts';
import { SharedSlots } from './slots.ts';

export interface SenderOptions {
  /** Most model calls in flight, over all models. */
  concurrency: number;
  budget?: Budget;
  /** No model is given up, since a service outlasts an outage. */
  lasting?: boolean;
  /** Nothing new is sent; calls in flight finish and are kept. */
  stop: AbortSignal;
  /** Calls in flight are cut off too. */
  abort: AbortSignal;
  ask?: (question: Question) => Promise<string>;
  notify: (message: string) => void;
}

/** Names that reach one model at one endpoint with one key share the provider's limits. */
function laneKey({ model, identity, endpoint, missingKey }: Model): string {
  return endpoint ? JSON.stringify([endpoint, model, missingKey]) : identity;
}

function sizeOf({ target, request }: Call<'model'>): Size {
  return { input: estimateInput(target, request), maxOutput: request.sampling?.max_tokens };
}

function poolOf(call: Call): Call['kind'] | 'metered' {
  if (meterOf(call)) return 'metered';
  return call.kind === 'tool' && call.target.kind === 'run' ? 'command' : call.kind;
}

/** What the calls to one model, tool or sandbox share. */
interface Route {
  lane: Lane;
  retryPolicy: RetryPolicy;
}

/** Puts limits, retries and the budget in front of an executor. */
export class PacedSender implements Sender {
  private readonly pools: Record<Call['kind'] | 'metered', SharedSlots>;
  private readonly routes = new Map<string, Route>();
  private readonly routeOfTarget = new WeakMap<object, Route>();
  private readonly stopped: AbortSignal;

  constructor(
    private readonly executor: Executor,
    private readonly options: SenderOptions,
  ) {
    const { concurrency, stop, abort, budget } = options;
    this.pools = {
      model: new SharedSlots(concurrency),
      // Apart from the models, or an agent could hold the very slot that its own calls wait for.
      metered: new SharedSlots(concurrency),
      tool: new SharedSlots(concurrency),
      command: new SharedSlots(executor.commands),
      person: new SharedSlots(1),
    };
    setMaxListeners(0, abort);
    const stopping = new AbortController();
    this.stopped = stopping.signal;
    for (const signal of [stop, abort]) {
      const halt = (): void => {
        stopping.abort(signal.reason);
        budget?.rejectWaiting(signal.reason);
        for (const { lane } of this.routes.values()) lane.close(signal.reason);
      };
      if (signal.aborted) halt();
      else signal.addEventListener('abort', halt, { once: true });
    }
  }

  async send<T>(
    call: Call,
    store: (outcome: Outcome) => Promise<T>,
    onBilledFailure?: (cost: number | null) => void,
  ): Promise<T> {
    this.stopped.throwIfAborted();
    const { lane, retryPolicy } = this.routeOf(call);
    const { budget, notify } = this.options;
    const toModel = call.kind === 'model' ? call : undefined;
    const size = toModel && lane.countsTokens ? sizeOf(toModel) : undefined;
    lane.closed.throwIfAborted();
    // Metered code is not paid for itself: each of its calls is.
    const billed = toModel?.target.meter ? undefined : toModel;
    const reservation = billed && budget ? await budget.reserve(billed, notify) : undefined;
    const attempt = (sent: Call): Promise<Outcome> => {
      if (sent.kind === 'person') return this.ask(sent.request);
      call.tap?.onTry();
      return this.executor.execute(sent, call.signal ?? this.options.abort);
    };
    const noteFailure = (error: unknown): never => {
      call.tap?.onFailure();
      if (error instanceof CallError && error.cost !== undefined) onBilledFailure?.(error.cost);
      // A provider may bill a call that we have dropped, and has not said for how much.
      else if (billed && this.options.abort.aborted) onBilledFailure?.(null);
      throw error;
    };

    try {
      for (const tries = retryPolicy.begin(toModel?.target.settings.retries, call.failedTries); ; ) {
        const turn = await lane.enter(size, ++tries.count > 1, call.signal);
        let outcome: Outcome | undefined;
        let delayMs: number;
        let failure: CallError;
        try {
          lane.closed.throwIfAborted();
          outcome = await (reservation
            ? reservation.spend((sent) => attempt(sent).catch(noteFailure))
            : attempt(call).catch(noteFailure));
          lane.answered(turn, outcome.usage);
          retryPolicy.answered(outcome);
          const stored = await store(outcome);
          this.executor.kept?.(outcome);
          return stored;
        } catch (error) {
          // It was the store that failed, and another try would pay for the call twice.
          if (outcome) throw error;
          if (error instanceof CallError && error.kind === 'throttled') lane.refused(turn, error.retryAfterMs);
          else lane.failed(turn);
          if (error instanceof InnerFailure) throw error.cause;
          delayMs = retryPolicy.delayAfter(error, tries);
          failure = error as CallError;
        } finally {
          lane.leave();
        }
        await lane.pause(delayMs);
        if (failure.kind !== 'throttled' && call.failedTries !== undefined) throw new NeedsNewSession(failure);
      }
    } finally {
      reservation?.release();
    }
  }

  hasRoom(wake: () => void): boolean {
    return this.pools.model.hasRoom(wake);
  }

  close(): Promise<void> {
    return this.executor.close();
  }

  private async ask(question: Question): Promise<Outcome<'person'>> {
    const { ask } = this.options;
    if (!ask) throw new CallError('waiting', 'A person has yet to answer. Run the same command in a terminal.');
    let giveUp = (): void => {};
    try {
      const text = await new Promise<string>((resolve, reject) => {
        giveUp = () => reject(this.stopped.reason);
        this.stopped.addEventListener('abort', giveUp);
        ask(question).then(resolve, reject);
      });
      return unbilled({ text });
    } finally {
      this.stopped.removeEventListener('abort', giveUp);
    }
  }

  private routeOf(call: Call): Route {
    const known = this.routeOfTarget.get(call.target);
    if (known) return known;
    const key = `${poolOf(call)} ${call.kind === 'model' ? laneKey(call.target) : call.target.identity}`;
    const route = this.routes.get(key) ?? this.openRoute(call);
    if (call.kind === 'model') route.lane.restrict(call.target.settings);
    this.routes.set(key, route);
    this.routeOfTarget.set(call.target, route);
    return route;
  }

  private openRoute(call: Call): Route {
    const pool = this.pools[poolOf(call)];
    const capacity = call.kind === 'person' ? undefined : this.executor.capacityFor(call);
    const lane = new Lane(pool, capacity);
    const label = call.kind === 'person' ? 'a person' : labelOf(call);
    return { lane, retryPolicy: new RetryPolicy(lane, label, this.options.notify, this.options.lasting) };
  }
}
