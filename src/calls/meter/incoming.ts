// Reads a request to the meter: which API it speaks, and its body.

import type { IncomingMessage } from 'node:http';
import { unescape as decodePath } from 'node:querystring';
import { asText, isRecord, type JsonObject, parseJson } from '../../language/json.ts';
import type { WireApi } from '../../models/types.ts';
import { readBody } from '../../system/request-body.ts';
import { MeterRefusal } from './refusal.ts';

/** Above what any of the vendors takes. */
const MOST_MEGABYTES = 64;
/** The only headers of a client that can change a reply. */
const PASSED_HEADERS = ['anthropic-version', 'anthropic-beta', 'openai-beta'];

const OPENAI_OR_ANTHROPIC_PATH =
  /^(?:\/v1){0,2}\/(chat\/completions|responses|embeddings|messages)(\/count_tokens|\/input_tokens)?\/?$/;
const GEMINI_PATH =
  /^(?:\/v1\w*)?\/models\/(.+):(generateContent|streamGenerateContent|embedContent|batchEmbedContents|countTokens)$/;

export interface Incoming {
  api: WireApi;
  /** The name of the model that the code asks for. */
  model: string;
  body: JsonObject;
  headers: Record<string, string>;
  /** Without `alt=sse`, Gemini gives a stream as one JSON list. */
  form: 'whole' | 'events' | 'list';
  /** The code only asks how many tokens the request has. */
  isCount: boolean;
}

const BODY_ERRORS = {
  tooLarge: new MeterRefusal(413, `A request may be ${MOST_MEGABYTES} MB at most. Send less in one call.`),
  brokenOff: new MeterRefusal(400, 'The request broke off.'),
};

export async function readIncoming(request: IncomingMessage): Promise<Incoming> {
  const [path = '', query = ''] = (request.url ?? '').split('?');
  const [, name, count] = OPENAI_OR_ANTHROPIC_PATH.exec(path) ?? [];
  const [, geminiModel, method] = GEMINI_PATH.exec(path) ?? [];
  if (request.method !== 'POST' || !(name || method)) {
    const known = 'Chat Completions, Responses, Messages, Gemini’s generateContent, and embeddings';
    throw new MeterRefusal(404, `The meter has no ${request.method} ${path.slice(0, 200)}. It takes ${known}.`);
  }
  const body = parseJson((await readBody(request, MOST_MEGABYTES * 2 ** 20, BODY_ERRORS)).toString());
  if (!isRecord(body)) throw new MeterRefusal(400, `The body of POST ${path} is not an uncompressed JSON object.`);
  if (body.background) throw new MeterRefusal(400, 'A `background` response cannot be metered. Leave that field out.');

  const headers: Incoming['headers'] = {};
  for (const header of PASSED_HEADERS) if (request.headers[header]) headers[header] = String(request.headers[header]);
  if (geminiModel) {
    const api = /embed/i.test(method as string) ? 'gemini-embeddings' : 'gemini';
    const form = method !== 'streamGenerateContent' ? 'whole' : query.includes('alt=sse') ? 'events' : 'list';
    const isCount = method === 'countTokens';
    const asked = isCount && isRecord(body.generateContentRequest) ? body.generateContentRequest : body;
    return { api, model: decodePath(geminiModel), body: asked, headers, form, isCount };
  }
  const api = name === 'chat/completions' ? 'chat' : (name as WireApi);
  const form = body.stream === true ? 'events' : 'whole';
  return { api, model: asText(body.model), body, headers, form, isCount: count !== undefined };
}
