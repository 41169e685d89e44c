// What a call comes to where it brings no ordinary reply, and what any call costs.
import { asText } from '../language/json.ts';
import { CallError } from '../system/errors.ts';
import { redactValue } from '../system/redact.ts';
import { replyOrThrow } from './failures.ts';
import { listPriceOf } from './prices.ts';
import type { Draft, ReportedFailure } from './protocols/protocol.ts';
import { replyOf, usageOf } from './reply.ts';
import type { Model, ModelOutcome, ModelReply, ModelRequest, Usage } from './types.ts';

export function costOf(model: Model, usage: Usage, { cost, servedBy, billing }: Draft): ReturnType<typeof listPriceOf> {
  const reported = model.settings.price && !usage.hasOwnCost ? undefined : cost;
  return reported ?? listPriceOf(model, usage, servedBy === model.model ? undefined : servedBy || undefined, billing);
}

/** A try that failed after the API had reported usage is billed all the same. */
export async function withCost(error: unknown, model: Model, draft: Draft): Promise<unknown> {
  if (!(error instanceof CallError) || !(draft.usage?.input || draft.usage?.output)) return error;
  const cost = await costOf(model, usageOf(model, { messages: [] }, { text: '', stop: 'done' }, draft.usage), draft);
  return new CallError(error.kind, error.message, error.retryAfterMs, cost);
}

/** What had arrived is no answer, but it was paid for. */
export async function timedOut(model: Model, request: ModelRequest, draft: Draft): Promise<ModelOutcome> {
  const usage = usageOf(model, request, replyOf(model, request, draft, 'timeout'), {
    input: draft.usage?.input || undefined,
  });
  return {
    result: { text: '', stop: 'timeout' },
    usage,
    cost: await listPriceOf(model, usage),
    durationMs: model.timeoutMs,
  };
}

/** An overflow or a filtered prompt comes with no usage. The harness still spent that prompt, though it is not billed. */
export async function turnedDown(
  model: Model,
  request: ModelRequest,
  failure: ReportedFailure,
  draft: Draft,
  elapsedMs: number,
): Promise<ModelOutcome> {
  let result: ModelReply;
  try {
    result = replyOrThrow(model, request, failure);
  } catch (error) {
    throw await withCost(error, model, draft);
  }
  if (request.wire)
    result.wire = { status: failure.status ?? 400, body: redactValue(asText(failure.body), model.secrets) };
  const usage = usageOf(model, request, result);
  return { result, usage, cost: await listPriceOf(model, { input: 0, output: 0 }), durationMs: Math.round(elapsedMs) };
}
