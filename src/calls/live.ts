// Executes calls on this machine: models, agents, tools and commands.

import { availableParallelism } from 'node:os';
import { RunTimes } from '../fingerprint/run-times.ts';
import type { Model } from '../models/types.ts';
import { type Call, meterOf, type Outcome, type Sender } from '../plan/effects.ts';
import { CallError } from '../system/errors.ts';
import { serverOf } from '../system/hostnames.ts';
import type { MeterAccess } from '../system/meter-access.ts';
import { redactMessage } from '../system/redact.ts';
import { Resources } from '../system/resources.ts';
import type { ToolContext, ToolRunner } from '../tools/types.ts';
import { type Executor, type Target, unbilled, type Work } from './executor.ts';
import { asFailureOf, type ModelCaller, modelCaller, requireSendable, shorten } from './model-caller.ts';
import { PacedSender, type SenderOptions } from './pacing/paced.ts';
import { Capacity } from './pacing/slots.ts';
import { SessionResources } from './session-resources.ts';
import { Stalls } from './stalls.ts';

type Code = Call<'tool' | 'command'>;

export function liveSender(options: SenderOptions): Sender {
  return new PacedSender(localExecutor(options.concurrency), options);
}

export function localExecutor(concurrency: number, resources: Resources = new Resources()): Executor {
  const sessions = new SessionResources();
  const times = new RunTimes();
  const servers = new Map<string, Capacity>();
  const callers = new WeakMap<Model, ModelCaller>();

  /** A provider's default concurrency is about its server, whose models would wait for each other. */
  function capacityFor({ kind, target }: Target): Capacity | undefined {
    if (kind !== 'model' || !target.concurrency || target.settings.concurrency) return undefined;
    const server = target.endpoint ? serverOf(target.endpoint.origin) : target.identity;
    if (!servers.has(server)) servers.set(server, new Capacity(target.concurrency));
    return servers.get(server);
  }

  const stalls = (): Stalls => resources.of(Stalls, () => new Stalls());

  async function openCaller(model: Model): Promise<ModelCaller> {
    const caller = await modelCaller(model, resources);
    if (!callers.has(model)) callers.set(model, caller);
    return callers.get(model) as ModelCaller;
  }

  async function callModel(call: Call<'model'>, signal: AbortSignal, meter?: MeterAccess): Promise<Outcome> {
    const { target: model, request } = call;
    try {
      requireSendable(model, request);
      const caller = callers.get(model) ?? (await openCaller(model));
      signal.throwIfAborted();
      const startedAt = stalls().now();
      const outcome = await caller.call(call, signal, meter);
      const { result } = outcome;
      if (result.detail) result.detail = shorten(redactMessage(result.detail, model.secrets));
      // A timeout's duration is the limit itself.
      if (!meter && result.stop !== 'timeout') stalls().correct(outcome, model.identity, startedAt);
      return outcome;
    } catch (error) {
      throw error instanceof CallError && error !== signal.reason ? asFailureOf(model, error) : error;
    }
  }

  /** Does what no trial should be charged for, and gives the call itself. */
  async function prepare(work: Code, signal: AbortSignal, meter?: MeterAccess): Promise<() => Promise<Outcome>> {
    if (work.kind === 'tool') {
      const trial = work.sessionEnd && sessions.until(work.sessionEnd);
      const runner = (trial ?? resources).of(work.target, () => work.target.open(trial));
      await runner.prepare?.();
      return () => callTool(runner, work, signal);
    }
    const { timeCommand } = await import('../sandbox/run.ts');
    return async () => {
      const { result, durationMs } = await timeCommand(work.target, work.request, signal, meter);
      return unbilled(result, durationMs);
    };
  }

  async function runCode(work: Code, signal: AbortSignal, meter?: MeterAccess): Promise<Outcome> {
    const call = await prepare(work, signal, meter);
    const startedAt = stalls().now();
    const outcome = await call();
    if (!meter) stalls().correct(outcome, work.target.identity, startedAt);
    return outcome;
  }

  async function callMetered(work: Work, signal: AbortSignal): Promise<Outcome> {
    const { runMetered } = await import('./meter/metered.ts');
    return runMetered(work, resources, signal, (own, meter) =>
      work.kind === 'model' ? callModel(work, own, meter) : runCode(work, own, meter),
    );
  }

  /** One attempt, with no retry and no queue. Rejects with the signal's reason, or a `CallError` that holds no secret. */
  function execute(work: Work, signal: AbortSignal): Promise<Outcome> {
    if (work.kind === 'model' && !meterOf(work)) return callModel(work, signal);
    return (meterOf(work) ? callMetered(work, signal) : runCode(work as Code, signal)).catch((error) => {
      if (error instanceof CallError) error.message = redactMessage(error.message, work.target.secrets);
      throw error;
    });
  }

  return {
    // More commands than cores would wait for each other, and the wait would count as latency.
    commands: Math.min(concurrency, availableParallelism()),
    capacityFor,
    execute(work, signal) {
      const { fingerprint, identity } = work.target;
      return fingerprint ? times.during(fingerprint, () => execute(work, signal), identity) : execute(work, signal);
    },
    close: () => times.finish(() => sessions.close().then(() => resources.close())),
  };
}

async function callTool(runner: ToolRunner, { request, state }: Call<'tool'>, signal: AbortSignal): Promise<Outcome> {
  const context: ToolContext = { state };
  const start = performance.now();
  const result = await runner.perform(request, signal, context);
  return unbilled(result, context.ownMs ?? performance.now() - start);
}
