// A request that metered code wrote in the model's own API is sent as it is, and its reply is kept as it came.
import { deflateRawSync, inflateRawSync } from 'node:zlib';
import { isRecord } from '../language/json.ts';
import { anthropic } from './protocols/anthropic.ts';
import { chat } from './protocols/chat.ts';
import { google } from './protocols/google.ts';
import type { Protocol } from './protocols/protocol.ts';
import { responses } from './protocols/responses.ts';
import { responsesBeside } from './responses-route.ts';
import type { Endpoint, Model, ModelRequest, WireApi, WireReply, WireRequest } from './types.ts';

type Body = Record<string, unknown>;

/** As OpenAI or Gemini sends it. The vectors go to the code unread. */
interface Embeddings {
  model?: string;
  usage?: { prompt_tokens?: number; total_tokens?: number };
  usageMetadata?: { promptTokenCount?: number };
}

const embeddings: Protocol = {
  body: () => ({}),
  reader: (draft) => ({
    event() {},
    whole({ model, usage, usageMetadata }: Embeddings) {
      draft.usage = {
        input: usage?.prompt_tokens ?? usage?.total_tokens ?? usageMetadata?.promptTokenCount,
        output: 0,
      };
      draft.servedBy = model;
      draft.stop = 'done';
    },
  }),
};

export const WIRE_PROTOCOLS: Record<WireApi, Protocol> = {
  chat,
  responses,
  messages: anthropic,
  gemini: google,
  embeddings,
  'gemini-embeddings': embeddings,
};

function withDefaults(body: Body, defaults: Body): Body {
  const merged = { ...body };
  for (const [field, value] of Object.entries(defaults)) {
    const own = body[field];
    merged[field] = isRecord(own) && isRecord(value) ? withDefaults(own, value) : (own ?? value);
  }
  return merged;
}

/** The fields for those of the model's settings, and a budget's cap, that the code has not set itself. */
function settingsFields(model: Model, { sampling = {} }: ModelRequest, { api, ownSettings }: WireRequest): Body {
  const added = Object.entries(sampling).filter(([name]) => name !== 'extra' && !ownSettings.includes(name));
  if (added.length === 0) return {};
  const { body } = WIRE_PROTOCOLS[api];
  const bare = body(model, { messages: [] });
  const fields = Object.entries(body(model, { messages: [], sampling: Object.fromEntries(added) }));
  return Object.fromEntries(fields.filter(([field, value]) => JSON.stringify(value) !== JSON.stringify(bare[field])));
}

export function wireBody(model: Model, request: ModelRequest, wire: WireRequest): Body {
  const body = withDefaults(wire.body, settingsFields(model, request, wire));
  if (wire.api === 'gemini-embeddings' && Array.isArray(body.requests))
    body.requests = body.requests.map((one) => ({ ...one, model: `models/${model.model}` }));
  if (wire.api.startsWith('gemini')) return { ...body, model: undefined };
  // Without this, a stream of Chat Completions does not say what it used.
  if (wire.api === 'chat' && wire.streams)
    body.stream_options = { ...(body.stream_options as object), include_usage: true };
  return { ...body, model: model.model };
}

function geminiMethod({ api, streams, body }: WireRequest): string {
  if (api === 'gemini') return streams ? 'streamGenerateContent' : 'generateContent';
  return body.requests ? 'batchEmbedContents' : 'embedContent';
}

function pathFor(endpoint: Endpoint, wire: WireRequest): string {
  const { api } = wire;
  if (api === 'messages') return endpoint.path;
  const { pathname, searchParams } = new URL(endpoint.origin + endpoint.path);
  if (api === 'responses') return pathname.endsWith('/responses') ? endpoint.path : responsesBeside(endpoint).path;
  if (!wire.streams) searchParams.delete('alt');
  const path = api.startsWith('gemini')
    ? pathname.replace(/:\w+$/, `:${geminiMethod(wire)}`)
    : pathname
        .replace(/\/api\/chat$/, '/v1/chat/completions')
        .replace(/\/(chat\/completions|responses)$/, api === 'chat' ? '/chat/completions' : '/embeddings');
  return searchParams.size > 0 ? `${path}?${searchParams}` : path;
}

export function wireEndpoint(endpoint: Endpoint, wire: WireRequest): Endpoint {
  return { ...endpoint, path: pathFor(endpoint, wire), headers: { ...wire.headers, ...endpoint.headers } };
}

/** A stream wraps each token in some 300 bytes, so it is stored compressed. */
export function wireReplyOf(chunks: Buffer[], { streams }: WireRequest): WireReply {
  const bytes = Buffer.concat(chunks);
  return streams ? { stream: deflateRawSync(bytes, { level: 1 }).toString('base64') } : { body: bytes.toString() };
}

export function unpackStream(stream: string): string {
  return inflateRawSync(Buffer.from(stream, 'base64')).toString();
}
