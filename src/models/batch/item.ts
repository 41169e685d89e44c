// One call as a request in a batch, and its result as an outcome.
import { isRecord } from '../../language/json.ts';
import { CallError } from '../../system/errors.ts';
import { bodyOf } from '../api.ts';
import { turnedDown } from '../outcomes.ts';
import { priceOf } from '../prices.ts';
import { anthropic } from '../protocols/anthropic.ts';
import { chat } from '../protocols/chat.ts';
import { emptyDraft, ReportedFailure } from '../protocols/protocol.ts';
import { responses } from '../protocols/responses.ts';
import { replyOf, usageOf } from '../reply.ts';
import type { Delivery } from '../second-try.ts';
import type { Endpoint, Model, ModelOutcome, ModelRequest } from '../types.ts';
import { anthropicBatches } from './anthropic.ts';
import type { BatchApi, ItemResult } from './api.ts';
import type { BatchClient } from './client.ts';
import { openaiBatches } from './openai.ts';

export interface BatchRequest {
  /** With the headers that this request needs. */
  endpoint: Endpoint;
  body: string;
  /** Requests can share a batch only where this is the same. */
  group: string;
  apiOn(client: BatchClient): BatchApi;
}

export function itemOf(model: Model, { request, rerouted }: Delivery): BatchRequest {
  const usesResponses = rerouted || model.provider === 'openai-responses';
  const protocol = model.provider === 'anthropic' ? anthropic : usesResponses ? responses : chat;
  const own = model.endpoint as Endpoint;
  const endpoint = { ...own, headers: { ...protocol.headers?.(request), ...own.headers } };
  const extra = { ...request.sampling?.extra, stream: null };
  return {
    endpoint,
    body: bodyOf(protocol, model, { ...request, sampling: { ...request.sampling, extra } }, rerouted),
    group: JSON.stringify([endpoint, model.model, usesResponses]),
    apiOn: (client) =>
      protocol === anthropic
        ? anthropicBatches(client)
        : openaiBatches(client, usesResponses ? '/v1/responses' : '/v1/chat/completions'),
  };
}

async function readReply(model: Model, request: ModelRequest, body: unknown): Promise<ModelOutcome> {
  if (!isRecord(body)) throw new CallError('transient', 'Its result is not the API’s JSON.');
  if (body.error) throw new ReportedFailure(body);
  const draft = emptyDraft();
  // The run that submitted it chose the API, so the reply itself has to say which.
  const protocol = model.provider === 'anthropic' ? anthropic : 'choices' in body ? chat : responses;
  protocol.reader(draft, model, request).whole(body as never);
  if (!draft.stop) throw new CallError('transient', 'Its result is not a complete reply.');
  const result = replyOf(model, request, draft, draft.stop);
  const usage = usageOf(model, request, result, draft.usage);
  // The discount is already in the model's price, whichever tier the result names.
  const cost =
    draft.cost ?? (await priceOf(model, usage, result.servedBy, { ...draft.billing, serviceTier: undefined }));
  return { result, usage, cost, durationMs: 0 };
}

/** Rejects with a CallError, which is `transient` where another batch may bring an answer. */
export async function outcomeOf(model: Model, request: ModelRequest, result: ItemResult): Promise<ModelOutcome> {
  if ('why' in result)
    throw new CallError(['expired', 'lost'].includes(result.kind) ? 'transient' : 'request', result.why);
  try {
    if (result.kind === 'reply') return await readReply(model, request, result.body);
    throw new ReportedFailure(result.body, result.status);
  } catch (error) {
    if (error instanceof ReportedFailure) return turnedDown(model, request, error, emptyDraft(), 0);
    throw error instanceof CallError ? error : new CallError('transient', 'Its result is not the API’s JSON.');
  }
}
