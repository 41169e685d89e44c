// Anthropic's Messages API.

import { asText, type Json, type JsonObject } from '../../language/json.ts';
import type { Sampling } from '../../shape/model.ts';
import { contentParts } from '../attachments/parts.ts';
import type { Message, Model, Stop } from '../types.ts';
import {
  argumentsOf,
  type Draft,
  groupResults,
  nativeTurn,
  type Protocol,
  type ReplyReader,
  ReportedFailure,
  reasoningIsOff,
  splitSystem,
  stopSequences,
  unlessEmpty,
} from './protocol.ts';
import { anthropicSchema, withSchemaInPrompt } from './schemas.ts';

interface Block {
  type: string;
  text?: string;
  thinking?: string;
  signature?: string;
  id?: string;
  name?: string;
  input?: Json;
}

interface Counts {
  input_tokens?: number | null;
  output_tokens?: number | null;
  cache_read_input_tokens?: number | null;
  cache_creation_input_tokens?: number | null;
  cache_creation?: { ephemeral_1h_input_tokens?: number } | null;
  output_tokens_details?: { thinking_tokens?: number | null } | null;
  speed?: string | null;
  inference_geo?: string | null;
}

interface Ending {
  stop_reason?: string | null;
  stop_details?: { category?: string | null; explanation?: string | null } | null;
}

interface Whole extends Ending {
  model?: string;
  content?: Block[];
  usage?: Counts;
}

type Event =
  | { type: 'message_start'; message: Whole }
  | { type: 'content_block_start'; index: number; content_block: Block }
  | { type: 'content_block_delta'; index: number; delta: Partial<Block> & { partial_json?: string } }
  | { type: 'message_delta'; delta: Ending; usage?: Counts }
  | { type: 'message_stop' };

/** The API requires a cap. This is the largest that every model since Claude 4 accepts. */
const DEFAULT_MAX_TOKENS = 32_000;
const ROOM_AFTER_THINKING = 8000;

const STOPS: Record<string, Stop> = {
  max_tokens: 'truncated',
  model_context_window_exceeded: 'truncated',
  pause_turn: 'truncated',
  refusal: 'refused',
};
/** Any other refusal that comes before the first token is free. */
const BILLED_REFUSALS = ['bio', 'frontier_llm', 'reasoning_extraction'];

function thinkingOf(sampling: Sampling): object | undefined {
  const { reasoning } = sampling;
  if (reasoning === undefined) return undefined;
  if (reasoningIsOff(sampling)) return { type: 'disabled' };
  return typeof reasoning === 'number' ? { type: 'enabled', budget_tokens: reasoning } : { type: 'adaptive' };
}

function contentOf(message: Message, model: Model): unknown {
  if (message.role === 'user') return contentParts(message, 'anthropic') ?? message.content;
  const native = nativeTurn(message, model);
  if (native || message.role !== 'assistant' || !message.toolCalls?.length) return native ?? message.content;
  const calls = message.toolCalls.map((call) => ({
    type: 'tool_use',
    id: call.id,
    name: call.name,
    input: argumentsOf(call),
  }));
  return message.content.trim() ? [{ type: 'text', text: message.content }, ...calls] : calls;
}

class MessageReader implements ReplyReader<Event, Whole> {
  private readonly blocks = new Map<number, Block>();
  private readonly inputs = new Map<Block, string>();
  private readonly counts: Counts = {};
  private ending: Ending = {};

  constructor(private readonly draft: Draft) {}

  event(event: Event): void {
    switch (event.type) {
      case 'message_start':
        this.draft.servedBy = event.message.model;
        // Its output count is of the first token alone.
        this.count({ ...event.message.usage, output_tokens: null });
        break;
      case 'content_block_start':
        this.open(event.index, event.content_block);
        break;
      case 'content_block_delta': {
        const { text, thinking, signature, partial_json: json } = event.delta;
        const block = this.blocks.get(event.index) ?? this.open(event.index, { type: thinking ? 'thinking' : 'text' });
        if (text) block.text = (block.text ?? '') + text;
        if (thinking) block.thinking = (block.thinking ?? '') + thinking;
        if (signature) block.signature = signature;
        if (json) this.inputs.set(block, (this.inputs.get(block) ?? '') + json);
        this.draft.text += text ?? '';
        this.draft.reasoning += thinking ?? '';
        break;
      }
      case 'message_delta':
        this.ending = event.delta;
        this.count(event.usage);
        break;
      case 'message_stop':
        this.finish();
    }
  }

  whole(message: Whole): void {
    if (!message.content) return;
    this.draft.servedBy = message.model;
    for (const [index, block] of message.content.entries()) this.open(index, block);
    this.ending = message;
    this.count(message.usage);
    this.finish();
  }

  private open(index: number, block: Block): Block {
    this.blocks.set(index, block);
    if (block.type === 'tool_use') this.draft.hasPendingOutput = true;
    this.draft.text += block.text ?? '';
    this.draft.reasoning += block.thinking ?? '';
    return block;
  }

  /** Counts are cumulative, and `input_tokens` leaves out what was read from the cache or written to it. */
  private count(update: Counts = {}): void {
    const counts = Object.assign(
      this.counts,
      Object.fromEntries(Object.entries(update).filter(([, value]) => value !== null)),
    );
    const cachedInput = counts.cache_read_input_tokens ?? 0;
    const cacheWrite = counts.cache_creation_input_tokens ?? 0;
    this.draft.usage = {
      input: typeof counts.input_tokens === 'number' ? counts.input_tokens + cachedInput + cacheWrite : undefined,
      output: counts.output_tokens ?? undefined,
      cachedInput,
      cacheWrite,
      reasoning: counts.output_tokens_details?.thinking_tokens ?? undefined,
    };
    this.draft.billing = {
      surcharged: counts.speed === 'fast' || counts.inference_geo === 'us',
      hourCacheWrite: counts.cache_creation?.ephemeral_1h_input_tokens,
    };
  }

  private finish(): void {
    const { draft } = this;
    const { stop_reason: reason, stop_details: details } = this.ending;
    if (!reason) throw new ReportedFailure('The reply ended with no stop reason.');
    draft.stop = STOPS[reason] ?? 'done';
    if (reason === 'refusal') {
      draft.detail = details?.explanation ?? details?.category ?? undefined;
      if (!this.counts.output_tokens && !BILLED_REFUSALS.includes(details?.category ?? '')) {
        draft.cost = 0;
        draft.usage = { ...draft.usage, hasOwnCost: true };
      }
    }
    // Its tool calls must not run. The text is the model's own invalid output, which the caller finds out.
    if (reason === 'schema_enforcement_failed') return;
    const blocks = [...this.blocks.values()].filter((block) => block.type !== 'text' || block.text?.trim());
    for (const block of blocks.filter(({ type }) => type === 'tool_use')) {
      const call = {
        id: block.id ?? '',
        name: block.name ?? '',
        arguments: this.inputs.get(block) ?? asText(block.input),
      };
      draft.toolCalls.push(call);
      block.input = argumentsOf(call);
    }
    if (blocks.some(({ type }) => type !== 'text' && type !== 'tool_use'))
      draft.native = blocks as unknown as JsonObject[];
  }
}

export const anthropic: Protocol = {
  // The current version refuses any sampling parameter.
  headers({ sampling = {} }) {
    const samples = ['temperature', 'top_p', 'top_k'].some((key) => key in sampling || key in (sampling.extra ?? {}));
    return { 'anthropic-version': samples ? '2023-06-01' : '2026-10-21' };
  },

  body(model, { messages, sampling = {}, schema, tools, mustAnswer }) {
    const fitted = schema && anthropicSchema(schema);
    // Ollama and llama.cpp ignore the format here, and the model would never learn of the schema.
    const heeded = fitted && /claude/i.test(model.model);
    const { system, turns } = splitSystem(schema && !heeded ? withSchemaInPrompt(messages, schema) : messages);
    const { reasoning } = sampling;
    const budget = typeof reasoning === 'number' ? reasoning : 0;
    return {
      model: model.model,
      max_tokens: sampling.max_tokens ?? Math.max(DEFAULT_MAX_TOKENS, budget + ROOM_AFTER_THINKING),
      system,
      messages: groupResults(turns).map((turn) => {
        if (!Array.isArray(turn)) return { role: turn.role, content: contentOf(turn, model) };
        const results = turn.map(({ callId, content, failed }) => ({
          type: 'tool_result',
          tool_use_id: callId,
          content,
          is_error: failed,
        }));
        return { role: 'user', content: results };
      }),
      stream: true,
      temperature: sampling.temperature,
      top_p: sampling.top_p,
      stop_sequences: stopSequences(sampling),
      thinking: thinkingOf(sampling),
      output_config: unlessEmpty({
        effort: typeof reasoning === 'string' && !reasoningIsOff(sampling) ? reasoning : undefined,
        format: fitted && { type: 'json_schema', schema: fitted },
      }),
      ...(tools?.length && {
        tools: tools.map(({ name, description, parameters }) => ({
          name,
          description,
          input_schema: { type: 'object', ...parameters },
        })),
        tool_choice: mustAnswer && { type: 'none' },
      }),
    };
  },

  reader: (draft) => new MessageReader(draft),
};
