// OpenAI's Responses API.

import type { JsonObject } from '../../language/json.ts';
import { contentParts } from '../attachments/parts.ts';
import { isOpenAi } from '../providers.ts';
import type { Message, Model } from '../types.ts';
import {
  type Draft,
  effortOf,
  nativeTurn,
  type Protocol,
  type ReplyReader,
  ReportedFailure,
  splitSystem,
  toolCallsIn,
  unlessEmpty,
  withProperties,
} from './protocol.ts';
import { openAiFormat, withSchemaInPrompt } from './schemas.ts';

interface Part {
  type: string;
  text?: string;
  refusal?: string;
}

interface Item {
  type: string;
  phase?: string | null;
  content?: Part[];
  summary?: Part[];
  call_id?: string;
  name?: string;
  arguments?: string;
  /** Of a call to a custom tool, which only metered code declares. */
  input?: string;
}

interface Whole {
  model?: string;
  status?: string;
  service_tier?: string | null;
  error?: unknown;
  incomplete_details?: { reason?: string } | null;
  output?: Item[] | null;
  usage?: {
    input_tokens?: number;
    output_tokens?: number;
    input_tokens_details?: { cached_tokens?: number; cache_write_tokens?: number };
    output_tokens_details?: { reasoning_tokens?: number };
  } | null;
}

type Event =
  | { type: 'response.output_text.delta'; delta: string }
  | { type: 'response.output_item.done'; item: Item }
  | { type: 'response.completed' | 'response.incomplete' | 'response.failed'; response: Whole }
  | { type: 'error' };

function itemsOf(message: Message, model: Model, detail?: string): unknown[] {
  const { role } = message;
  const content = contentParts(message, 'responses', detail) ?? message.content;
  if (role === 'tool') return [{ type: 'function_call_output', call_id: message.callId, output: content }];
  const native = nativeTurn(message, model);
  if (Array.isArray(native)) return native;
  const calls = toolCallsIn(message);
  return [
    ...(content || calls.length === 0 ? [{ type: 'message', role, content }] : []),
    ...calls.map((call) => ({ type: 'function_call', call_id: call.id, name: call.name, arguments: call.arguments })),
  ];
}

const textOf = (parts: Part[], between = ''): string => parts.flatMap(({ text }) => text || []).join(between);

class ResponseReader implements ReplyReader<Event, Whole> {
  private readonly items: Item[] = [];

  constructor(
    private readonly draft: Draft,
    /** Where set, a reply of this length was cut off, whatever its status says. */
    private readonly silentCap: number | undefined,
  ) {}

  event(event: Event): void {
    if (event.type?.endsWith('.delta')) this.draft.hasPendingOutput = true;
    switch (event.type) {
      case 'response.output_text.delta':
        this.draft.text += event.delta;
        break;
      case 'response.output_item.done':
        this.items.push(event.item);
        break;
      case 'response.completed':
      case 'response.incomplete':
      case 'response.failed':
        this.whole({ status: event.type.slice('response.'.length), ...event.response });
        break;
      case 'error':
        throw new ReportedFailure(event);
    }
  }

  whole({ model, status, service_tier, error, incomplete_details, output, usage }: Whole): void {
    const { draft } = this;
    // A failed response may have been billed too.
    draft.servedBy = model;
    if (service_tier) draft.billing = { serviceTier: service_tier };
    draft.usage = {
      input: usage?.input_tokens,
      output: usage?.output_tokens,
      cachedInput: usage?.input_tokens_details?.cached_tokens,
      cacheWrite: usage?.input_tokens_details?.cache_write_tokens,
      reasoning: usage?.output_tokens_details?.reasoning_tokens,
    };
    const reason = status === 'incomplete' ? incomplete_details?.reason : status;
    if (reason !== 'completed' && reason !== 'max_output_tokens' && reason !== 'content_filter') {
      throw new ReportedFailure({ error: error ?? `The response is unfinished (${reason ?? 'no status'}).` });
    }
    const items = this.items.length >= (output?.length ?? 0) ? this.items : (output ?? []);
    this.takeItems(items);
    const cut = reason === 'max_output_tokens' || (usage?.output_tokens ?? 0) >= (this.silentCap ?? Infinity);
    draft.stop = reason === 'content_filter' || draft.detail ? 'refused' : cut ? 'truncated' : 'done';
  }

  private takeItems(items: Item[]): void {
    const { draft } = this;
    const answer: Part[] = [];
    const thoughts: Part[] = [];
    for (const item of items) {
      const parts = item.content ?? [];
      if (item.type === 'message') (item.phase === 'commentary' ? thoughts : answer).push(...parts);
      if (item.type === 'reasoning') thoughts.push(...(parts.length > 0 ? parts : (item.summary ?? [])));
      if (item.type === 'function_call' || item.type === 'custom_tool_call') {
        draft.toolCalls.push({
          id: item.call_id ?? '',
          name: item.name ?? '',
          arguments: item.arguments ?? item.input ?? '',
        });
      }
    }
    if (items.some(({ type }) => type === 'message')) draft.text = textOf(answer);
    draft.reasoning = textOf(thoughts, '\n\n');
    draft.detail = answer.find(({ type }) => type === 'refusal')?.refusal;
    if (items.some(({ type, phase }) => type === 'reasoning' || phase)) draft.native = items as unknown as JsonObject[];
  }
}

export const responses: Protocol = {
  body(model, { messages, sampling = {}, schema, tools, mustAnswer }) {
    const format = schema?.type === 'object' ? { type: 'json_schema', ...openAiFormat(schema) } : undefined;
    // llama.cpp ignores the format here, and the model would never learn of the schema.
    const { system, turns } = splitSystem(
      schema && !(format && isOpenAi(model)) ? withSchemaInPrompt(messages, schema) : messages,
    );
    return {
      model: model.model,
      instructions: system,
      input: turns.flatMap((turn) => itemsOf(turn, model, sampling.image_detail)),
      stream: true,
      store: false,
      temperature: sampling.temperature,
      top_p: sampling.top_p,
      max_output_tokens: sampling.max_tokens,
      reasoning: unlessEmpty({ effort: effortOf(sampling) }),
      text: unlessEmpty({ format }),
      ...(tools?.length && {
        // Unlike Chat Completions, this API makes a tool strict by default, and with that every argument required.
        tools: tools.map(({ name, description, parameters }) => ({
          type: 'function',
          name,
          description,
          parameters: withProperties(parameters),
          strict: false,
        })),
        tool_choice: mustAnswer && 'none',
      }),
    };
  },

  // Ollama and llama.cpp call a reply that hit the cap `completed`.
  reader: (draft, model, { sampling }) => new ResponseReader(draft, isOpenAi(model) ? undefined : sampling?.max_tokens),
};
