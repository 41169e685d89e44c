// Executes calls on this machine: models, agents, tools and commands.

import { availableParallelism } from 'node:os';
import { RunTimes } from '../fingerprint/run-times.ts';
import type { ApiClient } from '../models/api.ts';
import { hasAttachments } from '../models/attachments/attachment.ts';
import { refusedAttachment } from '../models/attachments/refusals.ts';
import type { Endpoint, Model, ModelOutcome, ModelRequest } from '../models/types.ts';
import { type Call, meterOf, type Outcome, type Sender } from '../plan/effects.ts';
import { CallError } from '../system/errors.ts';
import { serverOf } from '../system/hostnames.ts';
import type { MeterAccess } from '../system/meter-access.ts';
import { redactMessage } from '../system/redact.ts';
import { Resources } from '../system/resources.ts';
import { singleSpaced } from '../text/wording.ts';
import type { ToolContext, ToolRunner } from '../tools/types.ts';
import { type Executor, type Target, unbilled, type Work } from './executor.ts';
import { PacedSender, type SenderOptions } from './pacing/paced.ts';
import { Capacity } from './pacing/slots.ts';
import { SessionResources } from './session-resources.ts';
import { Stalls } from './stalls.ts';

const LONGEST_MESSAGE = 1000;

// Loaded on first use: a run that is answered from the cache needs none of them.
let api: typeof import('../models/api.ts') | undefined;
let apps: typeof import('../agents/app/call.ts') | undefined;
let agents: typeof import('../agents/call.ts') | undefined;

export function liveSender(options: SenderOptions): Sender {
  return new PacedSender(localExecutor(options.concurrency), options);
}

export function localExecutor(concurrency: number, resources: Resources = new Resources()): Executor {
  const sessions = new SessionResources();
  const times = new RunTimes();
  const servers = new Map<string, Capacity>();
  const clients = new WeakMap<Model, ApiClient>();
  let stalls: Stalls | undefined;

  /** A provider's default concurrency is about its server, whose models would wait for each other. */
  function capacityFor({ kind, target }: Target): Capacity | undefined {
    if (kind !== 'model' || !target.concurrency || target.settings.concurrency) return undefined;
    const server = target.endpoint ? serverOf(target.endpoint.origin) : target.identity;
    if (!servers.has(server)) servers.set(server, new Capacity(target.concurrency));
    return servers.get(server);
  }

  /** The reply is left as it came, since it has yet to be scored. */
  async function callModel(
    { target: model, request, session, tap }: Call<'model'>,
    signal: AbortSignal,
    meter?: MeterAccess,
  ): Promise<ModelOutcome> {
    try {
      requireSendable(model, request);
      let outcome: ModelOutcome;
      if (model.agent) {
        agents ??= await import('../agents/call.ts');
        signal.throwIfAborted();
        outcome = await agents.callAgent(model, model.agent, request, resources, signal, meter, session);
      } else if (model.app) {
        apps ??= await import('../agents/app/call.ts');
        signal.throwIfAborted();
        outcome = await apps.callApp(model, model.app, request, resources, signal, session);
      } else {
        api ??= await import('../models/api.ts');
        signal.throwIfAborted();
        if (!clients.has(model)) clients.set(model, new api.ApiClient(model, resources));
        outcome = await (clients.get(model) as ApiClient).call(request, signal, tap);
        if (model.provider === 'ollama') await addOllamaSnapshot(model, outcome, resources);
      }
      const { result } = outcome;
      if (result.detail) result.detail = shorten(redactMessage(result.detail, model.secrets));
      return outcome;
    } catch (error) {
      throw error instanceof CallError && error !== signal.reason ? asFailureOf(model, error) : error;
    }
  }

  /** Does what no trial should be charged for, and gives the call itself. */
  async function prepare(work: Work, signal: AbortSignal, meter?: MeterAccess): Promise<() => Promise<Outcome>> {
    if (work.kind === 'model') return () => callModel(work, signal, meter);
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

  /** One attempt, with no retry and no queue. Rejects with the signal's reason, or a `CallError` that holds no secret. */
  async function execute(work: Work, signal: AbortSignal): Promise<Outcome> {
    stalls ??= resources.of(Stalls, () => new Stalls());
    try {
      if (meterOf(work)) {
        const { runMetered } = await import('./meter/metered.ts');
        return await runMetered(work, resources, signal, async (own, meter) => (await prepare(work, own, meter))());
      }
      const call = await prepare(work, signal);
      const startedAt = stalls.now();
      const outcome = await call();
      // A timeout's duration is the limit itself.
      if (!('stop' in outcome.result && outcome.result.stop === 'timeout'))
        stalls.correct(outcome, work.target.identity, startedAt);
      return outcome;
    } catch (error) {
      if (error instanceof CallError) error.message = redactMessage(error.message, work.target.secrets);
      throw error;
    }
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

/** Keeps both ends, since our advice and a traceback's cause come last. Cutting comes after redacting, or half a key could stay. */
function shorten(text: string): string {
  const half = LONGEST_MESSAGE / 2;
  return text.length > LONGEST_MESSAGE ? `${text.slice(0, half)} … ${text.slice(-half)}` : text;
}

async function addOllamaSnapshot(model: Model, { result }: ModelOutcome, resources: Resources): Promise<void> {
  const { ollamaSnapshot } = await import('../models/ollama-digest.ts');
  const servedBy = await ollamaSnapshot(model, model.endpoint as Endpoint, resources);
  if (servedBy) result.servedBy = servedBy;
}

/** Throws where the model cannot be sent this request at all. */
function requireSendable(model: Model, request: ModelRequest): void {
  if (model.missingKey)
    throw new CallError('model', `${model.missingKey} is not set. Set it in the environment or in \`.env\`.`);
  const refusal = hasAttachments(request) && refusedAttachment(model, request);
  if (refusal) throw new CallError('request', `${refusal.message}. ${refusal.fix}`);
}

/** The same error in one line, which begins with the model's name. */
function asFailureOf({ id, secrets }: Model, { kind, message, retryAfterMs, cost }: CallError): CallError {
  const oneLine = singleSpaced(redactMessage(message, secrets));
  return new CallError(kind, shorten(oneLine.startsWith(`${id} `) ? oneLine : `${id}: ${oneLine}`), retryAfterMs, cost);
}
