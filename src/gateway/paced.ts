import { setMaxListeners } from 'node:events';
import { CallError } from '../errors.ts';
import { estimateInput } from '../models/cost.ts';
import type { Model } from '../models/types.ts';
import type { Budget } from './budget.ts';
import { Lane, Pool } from './lane.ts';
import { Route } from './route.ts';
import type { Call, Outcome, Question, Sender } from './types.ts';

export interface SenderOptions {
  /** Most model calls in flight, over all models. */
  concurrency: number;
  budget?: Budget;
  /** Nothing new is sent; calls in flight finish and are kept. */
  stop: AbortSignal;
  /** Calls in flight are cut off too. */
  abort: AbortSignal;
  ask?: (question: Question) => Promise<string>;
  notify: (message: string) => void;
}

export type Work = Call<'model' | 'command' | 'tool'>;

/** Makes single attempts, on this machine or on others. */
export interface Performer {
  /** Most commands at a time. */
  commands: number;
  /** Whether it keeps a local model server to one call at a time by itself. */
  guardsServers?: boolean;
  perform(work: Work, signal: AbortSignal): Promise<Outcome>;
  close(): Promise<void>;
}

/** Names that reach one model at one endpoint with one key share the provider's limits. */
function laneKey({ model, identity, endpoint, missingKey }: Model): string {
  return endpoint ? JSON.stringify([endpoint, model, missingKey]) : identity;
}

/** Puts limits, retries and the budget in front of a performer. */
export class PacedSender implements Sender {
  private readonly pools: Record<Call['kind'], Pool>;
  private readonly routes = new Map<string, Route>();
  private readonly routeOfTarget = new WeakMap<object, Route>();
  private readonly servers = new Map<string, { free: number }>();
  private readonly stopped: AbortSignal;

  constructor(
    private readonly performer: Performer,
    private readonly options: SenderOptions,
  ) {
    const { concurrency, stop, abort, budget } = options;
    this.pools = {
      model: new Pool(concurrency),
      tool: new Pool(concurrency),
      command: new Pool(performer.commands),
      person: new Pool(1),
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

  async send<T>(call: Call, keep: (outcome: Outcome) => Promise<T>): Promise<T> {
    this.stopped.throwIfAborted();
    const route = this.routeOf(call);
    const { abort, budget } = this.options;
    if (call.kind === 'person') return route.send({ attempt: () => this.ask(call.request), keep });
    if (call.kind !== 'model') return route.send({ attempt: () => this.performer.perform(call, abort), keep });

    const { request, target } = call;
    const { retries } = target.settings;
    const size = route.lane.countsTokens
      ? { input: estimateInput(request), maxOutput: request.sampling?.max_tokens }
      : undefined;
    const perform = (sent: Call<'model'>): Promise<Outcome> => this.performer.perform(sent, abort);
    if (!budget) return route.send({ size, retries, attempt: () => perform(call), keep });

    route.lane.closed.throwIfAborted();
    const reservation = await budget.reserve(call);
    try {
      return await route.send({ size, retries, attempt: () => reservation.spend(perform), keep });
    } finally {
      reservation.release();
    }
  }

  close(): Promise<void> {
    return this.performer.close();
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
      return { result: { text }, usage: { input: 0, output: 0 }, cost: 0, durationMs: 0 };
    } finally {
      this.stopped.removeEventListener('abort', giveUp);
    }
  }

  private routeOf(call: Call): Route {
    let route = this.routeOfTarget.get(call.target);
    if (route) return route;
    if (call.kind === 'model') route = this.modelRoute(call.target);
    else if (call.kind === 'tool') {
      const pool = call.target.kind === 'run' ? 'command' : 'tool';
      route = this.route(pool, call.target.identity, `the tool ${call.target.name}`);
    } else route = this.route(call.kind, call.target.identity, `the ${call.kind}`);
    this.routeOfTarget.set(call.target, route);
    return route;
  }

  private modelRoute(model: Model): Route {
    const route = this.route('model', laneKey(model), model.id);
    route.lane.restrict(model.settings);
    // A provider's default is about its server, whose models would wait for each other.
    const isDefault = model.settings.concurrency === undefined;
    if (model.concurrency && isDefault && !this.performer.guardsServers && route.lane.inFlight === 0) {
      const key = model.endpoint?.origin ?? model.identity;
      route.lane.server = this.servers.get(key) ?? { free: model.concurrency };
      this.servers.set(key, route.lane.server);
    }
    return route;
  }

  private route(pool: Call['kind'], identity: string, label: string): Route {
    const key = `${pool} ${identity}`;
    const route = this.routes.get(key) ?? new Route(new Lane(this.pools[pool]), label, this.options.notify);
    this.routes.set(key, route);
    return route;
  }
}
