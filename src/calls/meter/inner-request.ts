// Turns what the code sent into a call like any other. It is passed through if the model has that API, or else translated.
import { byKey, type Json, type JsonObject } from '../../language/json.ts';
import { isClaude } from '../../models/clouds/location.ts';
import { isOpenAi, PROVIDERS } from '../../models/providers.ts';
import { needsResponses } from '../../models/responses-route.ts';
import type { Metering, Model, ModelRequest, WireApi } from '../../models/types.ts';
import { digest } from '../../system/hash.ts';
import { chat } from './dialects/chat.ts';
import { type Dialect, objectIn, Reading } from './dialects/dialect.ts';
import { embeddings, geminiEmbeddings } from './dialects/embeddings.ts';
import { gemini } from './dialects/gemini.ts';
import { messages } from './dialects/messages.ts';
import { responses } from './dialects/responses.ts';
import type { Incoming } from './incoming.ts';
import { modelNamed } from './model-choice.ts';
import { MeterRefusal } from './refusal.ts';

export const DIALECTS: Record<WireApi, Dialect> = {
  chat,
  responses,
  messages,
  gemini,
  embeddings,
  'gemini-embeddings': geminiEmbeddings,
};

/** No model reads these, and some clients fill them anew in each run. They are sent, but are no part of the cache key. */
const UNREAD_FIELDS = new Set([
  'model',
  'user',
  'metadata',
  'client_metadata',
  'safety_identifier',
  'prompt_cache_key',
  'prompt_cache_retention',
  'stream_options',
  'labels',
]);

/** Whether the model's server takes the request as it is. */
function speaks(model: Model, api: WireApi, request: ModelRequest, isTranslatable: boolean): boolean {
  switch (PROVIDERS.get(model.provider)?.protocol) {
    case 'chat':
      // Other servers copy Responses loosely, if at all, and clients trip over the gaps.
      if (api === 'responses') return isOpenAi(model) || !isTranslatable;
      return api === 'embeddings' || (api === 'chat' && !(isTranslatable && needsResponses(model, request)));
    case 'responses':
      return api === 'responses' || api === 'embeddings' || (api === 'chat' && !isTranslatable);
    case 'anthropic':
      return api === 'messages';
    case 'google':
      return api.startsWith('gemini');
    case 'ollama':
      return api === 'embeddings';
    default:
      return false;
  }
}

/** How each API is told that the model must call a tool, or the one of that name. */
function forcedToolFields(model: Model, request: ModelRequest, name: string | undefined): JsonObject | undefined {
  const protocol = PROVIDERS.get(model.provider)?.protocol;
  if (protocol === 'anthropic' || ((protocol === 'bedrock' || protocol === 'vertex') && isClaude(model)))
    return { tool_choice: name ? { type: 'tool', name } : { type: 'any' } };
  if (protocol === 'google' || protocol === 'vertex')
    return { toolConfig: { functionCallingConfig: { mode: 'ANY', ...(name && { allowedFunctionNames: [name] }) } } };
  if (protocol === 'bedrock') return { toolConfig: { toolChoice: name ? { tool: { name } } : { any: {} } } };
  if (protocol === 'responses' || needsResponses(model, request))
    return { tool_choice: name ? { type: 'function', name } : 'required' };
  if (protocol === 'chat') return { tool_choice: name ? { type: 'function', function: { name } } : 'required' };
  return undefined;
}

function contentDigest({ api, body, headers, form }: Incoming): string {
  const withoutId = (item: Json): Json => {
    const { id: _, ...rest } = objectIn(item);
    return rest.type === 'item_reference' ? item : rest;
  };
  const read = Object.entries(body)
    .filter(([field]) => !UNREAD_FIELDS.has(field))
    .sort(byKey)
    .map(([field, value]) => [
      field,
      api === 'responses' && field === 'input' && Array.isArray(value) ? value.map(withoutId) : value,
    ]);
  return digest(JSON.stringify([read, headers, form === 'events']));
}

export async function readRequest(
  model: Model,
  { api, body }: Incoming,
): Promise<{ reading: Reading; request: ModelRequest }> {
  const reading = new Reading();
  DIALECTS[api].read(body, reading);
  await reading.attachFiles();
  const { tools, toolChoice } = reading;
  const request: ModelRequest = {
    messages: reading.messages,
    sampling: api.endsWith('embeddings') ? {} : { ...model.sampling, ...reading.sampling },
    schema: reading.schema,
    tools: tools.length > 0 ? tools : undefined,
    mustAnswer: tools.length > 0 && toolChoice === 'none' ? true : undefined,
  };
  return { reading, request };
}

export async function innerRequestOf(
  metering: Metering,
  incoming: Incoming,
): Promise<{ model: Model; request: ModelRequest }> {
  const { api, body, headers } = incoming;
  const model = modelNamed(metering, incoming.model, api.endsWith('embeddings'));
  const { reading, request } = await readRequest(model, incoming);
  const { toolChoice, untranslatable } = reading;
  const isForced = toolChoice !== undefined && toolChoice !== 'none';

  if (speaks(model, api, request, !untranslatable)) {
    request.wire = {
      api,
      digest: contentDigest(incoming),
      streams: incoming.form === 'events',
      body,
      headers,
      ownSettings: Object.keys(reading.sampling),
      isTranslatable: !untranslatable && !isForced && !reading.wantsJson,
    };
    return { model, request };
  }
  if (untranslatable) {
    const problem = `${model.id} does not speak ${DIALECTS[api].title}, and ${untranslatable} cannot be translated.`;
    throw new MeterRefusal(400, `${problem} Give \`meter\` a model with that API.`);
  }
  if (reading.wantsJson) request.messages.unshift({ role: 'system', content: 'Reply with a JSON object alone.' });
  const forced = isForced && forcedToolFields(model, request, toolChoice === 'required' ? undefined : toolChoice.name);
  if (forced) request.sampling = { ...request.sampling, extra: { ...request.sampling?.extra, ...forced } };
  return { model, request };
}
