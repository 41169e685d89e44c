import { isRecord } from '../language/json.ts';
import { CallError } from '../system/errors.ts';
import { TIMED_OUT } from '../system/interruption.ts';
import { redactValue } from '../system/redact.ts';
import type { Resources } from '../system/resources.ts';
import { hasAttachments } from './attachments/attachment.ts';
import { requireOllamaVision } from './attachments/ollama-vision.ts';
import { traitsOf } from './catalog/traits.ts';
import { bedrock, vertex } from './clouds/protocols.ts';
import { signedEndpoint } from './clouds/sign-in.ts';
import { connectionFailure } from './failures.ts';
import { BodyParser } from './http/body.ts';
import { type Connections, connectionsTo } from './http/connections.ts';
import { post, type Timing } from './http/post.ts';
import { ollamaSnapshot } from './ollama-digest.ts';
import { costOf, timedOut, turnedDown, withCost } from './outcomes.ts';
import { WIRE_PROTOCOLS, wireBody, wireEndpoint, wireReplyOf } from './pass-through.ts';
import { anthropic } from './protocols/anthropic.ts';
import { chat } from './protocols/chat.ts';
import { embedding, embeddingEndpoint } from './protocols/embeddings.ts';
import { google } from './protocols/google.ts';
import { ollama } from './protocols/ollama.ts';
import { type Draft, emptyDraft, type Parser, type Protocol, ReportedFailure } from './protocols/protocol.ts';
import { responses } from './protocols/responses.ts';
import { PROVIDERS, type ProtocolName, type Provider, unsupportedSetting } from './providers.ts';
import { checkContext, isOllama, refuseSilentCut, replyOf, usageOf } from './reply.ts';
import { needsResponses, offersBothApis, responsesBeside } from './responses-route.ts';
import { type Delivery, secondTry } from './second-try.ts';
import type { Endpoint, Model, ModelOutcome, ModelRequest, Tap } from './types.ts';

const PROTOCOLS: Record<ProtocolName, Protocol> = { chat, responses, anthropic, google, ollama, bedrock, vertex };

const protocolOf = ({ provider }: Model): Protocol => PROTOCOLS[(PROVIDERS.get(provider) as Provider).protocol];

/** Maps merge and `null` removes, so that `extra` can reach into an object that we also write. */
function withExtra(base: Record<string, unknown>, extra: Record<string, unknown>): Record<string, unknown> {
  const changed = Object.entries(extra).map(([key, value]) => {
    const under = base[key];
    return [key, isRecord(value) && isRecord(under) ? withExtra(under, value) : (value ?? undefined)];
  });
  return { ...base, ...Object.fromEntries(changed) };
}

export function bodyOf(protocol: Protocol, model: Model, request: ModelRequest, rerouted: boolean): string {
  // The model's own settings were checked as the spec was loaded.
  const isChecked = request.sampling === model.sampling && !rerouted;
  const unsupported =
    request.sampling &&
    !request.wire &&
    !isChecked &&
    unsupportedSetting(rerouted ? { ...model, provider: 'openai-responses' } : model, request.sampling);
  if (unsupported) throw new CallError('request', `${unsupported.message} ${unsupported.fix}`);
  const own = request.wire ? wireBody(model, request, request.wire) : protocol.body(model, request);
  if (!request.sampling?.extra) return JSON.stringify(own);
  const body = withExtra(own, request.sampling.extra);
  return JSON.stringify(body.stream ? body : { ...body, stream_options: undefined });
}

/** Many servers that copy Chat Completions have no Responses API. Its absence must not stop other calls to the model. */
function retryTranslated(
  model: Model,
  { wire, ...request }: ModelRequest,
  { status }: ReportedFailure,
): Delivery | undefined {
  const isOwnApi =
    !wire || wire.api === 'messages' || wire.api === 'gemini' || protocolOf(model) === WIRE_PROTOCOLS[wire.api];
  if (isOwnApi || (status !== 404 && status !== 405)) return undefined;
  if (wire.isTranslatable) return { request, rerouted: false };
  throw new CallError('request', `HTTP ${status} for a call to ${wire.api}. Its server lacks that API, or the model.`);
}

/** Shows `tap` each chunk that has been read without fault. `kept` gathers the chunks of a reply that passes through. */
function tapped(parser: Parser, draft: Draft, tap: Tap | undefined, kept: Buffer[] | undefined): Parser {
  if (!tap && !kept) return parser;
  return {
    get hasStreamedOutput() {
      return parser.hasStreamedOutput;
    },
    write(chunk) {
      parser.write(chunk);
      kept?.push(chunk);
      if (kept) tap?.onBytes(chunk, draft.stop !== undefined);
      else tap?.onText(draft.text);
    },
    end: () => parser.end(),
  };
}

/** One session's way to one model's API. What holds for all of its calls is worked out once. */
export class ApiClient {
  private readonly endpoint: Endpoint;
  private readonly protocol: Protocol;
  private readonly connections: Connections;
  private readonly isOllama: boolean;
  private readonly mayNeedResponses: boolean;
  /** Whether calls with tools go through Responses, where the server has corrected what the catalog says. */
  private learntRoute?: boolean;

  constructor(
    private readonly model: Model,
    private readonly resources: Resources,
  ) {
    this.endpoint = model.endpoint as Endpoint;
    this.protocol = protocolOf(model);
    this.connections = connectionsTo(this.endpoint.origin, resources);
    this.isOllama = isOllama(model);
    this.mayNeedResponses = offersBothApis(model) && traitsOf(model).needsResponses !== undefined;
  }

  call({ request, tap }: { request: ModelRequest; tap?: Tap }, signal: AbortSignal): Promise<ModelOutcome> {
    return this.isOllama ? this.askOllama(request, signal, tap) : this.ask(request, signal, tap);
  }

  /** Ollama drops what a model cannot take without saying so, and its replies do not name the weights. */
  private async askOllama(request: ModelRequest, signal: AbortSignal, tap: Tap | undefined): Promise<ModelOutcome> {
    const { model, endpoint, resources } = this;
    refuseSilentCut(model, request);
    if (hasAttachments(request)) await requireOllamaVision(model, endpoint, resources);
    const outcome = await this.ask(request, signal, tap);
    const servedBy = model.provider === 'ollama' && (await ollamaSnapshot(model, endpoint, resources));
    if (servedBy) outcome.result.servedBy = servedBy;
    return outcome;
  }

  private async ask(request: ModelRequest, signal: AbortSignal, tap: Tap | undefined): Promise<ModelOutcome> {
    const { model } = this;
    let delivery = { request, rerouted: this.goesThroughResponses(request) };
    for (let isFirst = true; ; isFirst = false) {
      const draft = emptyDraft();
      const startedAt = performance.now();
      try {
        const outcome = await this.deliver(delivery, draft, signal, tap);
        if (!isFirst && !request.wire && request.tools?.length) this.learntRoute = delivery.rerouted;
        return outcome;
      } catch (error) {
        if (!(error instanceof ReportedFailure)) throw await withCost(error, model, draft);
        const again =
          isFirst &&
          !request.embed &&
          (request.wire ? retryTranslated(model, request, error) : secondTry(model, delivery, error));
        if (!again) return turnedDown(model, request, error, draft, performance.now() - startedAt);
        delivery = again;
      }
    }
  }

  private goesThroughResponses(request: ModelRequest): boolean {
    const learnt = request.tools?.length && request.sampling?.stop === undefined ? this.learntRoute : undefined;
    return learnt ?? (this.mayNeedResponses && !request.embed && needsResponses(this.model, request));
  }

  /** Posts one request, and reads its reply into `draft`. */
  private async deliver(
    { request, rerouted }: Delivery,
    draft: Draft,
    signal: AbortSignal,
    tap: Tap | undefined,
  ): Promise<ModelOutcome> {
    const { model, connections, resources } = this;
    const { wire } = request;
    const endpoint = request.embed ? embeddingEndpoint(model, this.endpoint) : this.endpoint;
    const own = rerouted ? responses : this.protocol;
    const protocol = wire ? WIRE_PROTOCOLS[wire.api] : request.embed ? embedding : own;
    const body = bodyOf(protocol, model, request, rerouted);
    const signed = endpoint.cloud && (await signedEndpoint(model, endpoint, body, resources, signal));
    const address = wire ? wireEndpoint(endpoint, wire) : rerouted ? responsesBeside(endpoint) : (signed ?? endpoint);
    const target = protocol.headers
      ? { ...address, headers: { ...protocol.headers(request), ...address.headers } }
      : address;
    const kept: Buffer[] = [];
    const openParser = (): Parser => {
      const reader = protocol.reader(draft, model, request);
      const parser = protocol.parser?.(reader, draft) ?? new BodyParser(reader, draft, protocol.jsonLines ?? false);
      return tapped(parser, draft, tap, wire && kept);
    };
    let timing: Timing;
    try {
      timing = await post(connections.dispatcher, target, body, openParser, model.timeoutMs, signal);
    } catch (error) {
      if (error === TIMED_OUT) return timedOut(model, request, draft);
      const isExplained = error instanceof CallError || error instanceof ReportedFailure;
      if (isExplained || (signal.aborted && error === signal.reason)) throw error;
      throw connectionFailure(model, error, connections.hasAnswered);
    }
    connections.hasAnswered = true;
    if (!draft.stop) throw new CallError('transient', 'The response ended before the reply was complete.');

    // At an unusual address, Ollama is known only by its reply.
    if (draft.mayCutPrompt && hasAttachments(request)) await requireOllamaVision(model, endpoint, resources);
    const reply = replyOf(model, request, draft, draft.stop);
    // The store hides only the credentials that were known when the spec was loaded.
    const result = signed ? redactValue(reply, signed.credentials) : reply;
    if (wire) result.wire = wireReplyOf(kept, wire);
    const usage = usageOf(model, request, result, draft.usage);
    checkContext(model, request, draft, usage);
    const cost = await costOf(model, usage, draft);
    const lessLoading = (ms: number): number => Math.max(0, Math.round(ms - (draft.loadMs ?? 0)));
    const outcome: ModelOutcome = { result, usage, cost, durationMs: lessLoading(timing.lastByteMs) };
    if (timing.firstTokenMs !== undefined) outcome.firstTokenMs = lessLoading(timing.firstTokenMs);
    return outcome;
  }
}
