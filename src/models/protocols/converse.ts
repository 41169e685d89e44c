// Amazon Bedrock's Converse API.

import type { JsonObject } from '../../language/json.ts';
import type { Sampling } from '../../shape/model.ts';
import { contentParts } from '../attachments/parts.ts';
import type { Message, Model, Stop, ToolCall } from '../types.ts';
import {
  argumentsOf,
  type Draft,
  effortOf,
  nativeTurn,
  type Protocol,
  type ReplyReader,
  splitSystem,
  stopSequences,
  toolCallsIn,
  unlessEmpty,
} from './protocol.ts';
import { withSchemaInPrompt } from './schemas.ts';

interface Block {
  text?: string;
  thinking?: string;
  signature?: string;
  redactedContent?: string;
  call?: ToolCall;
}

interface Event {
  contentBlockStart?: { contentBlockIndex: number; start?: { toolUse?: { toolUseId: string; name: string } } };
  contentBlockDelta?: {
    contentBlockIndex: number;
    delta?: {
      text?: string;
      toolUse?: { input?: string };
      reasoningContent?: { text?: string; signature?: string; redactedContent?: string };
    };
  };
  messageStop?: { stopReason: string };
  metadata?: {
    usage?: {
      inputTokens: number;
      outputTokens: number;
      cacheReadInputTokens?: number;
      cacheWriteInputTokens?: number;
      cacheDetails?: { ttl: string; inputTokens: number }[];
    };
    performanceConfig?: { latency?: string };
    serviceTier?: { type?: string };
  };
}

const STOPS: Record<string, Stop> = {
  max_tokens: 'truncated',
  model_context_window_exceeded: 'truncated',
  guardrail_intervened: 'refused',
  content_filtered: 'refused',
};

const isNova = ({ model }: Model): boolean => model.includes('amazon.nova');

function blocksOf({ text, thinking, signature, redactedContent, call }: Block): object[] {
  if (call) return [{ toolUse: { toolUseId: call.id, name: call.name, input: argumentsOf(call) } }];
  if (redactedContent) return [{ reasoningContent: { redactedContent } }];
  // Reasoning goes back only where it is signed: a model that signs none refuses it.
  if (signature) return [{ reasoningContent: { reasoningText: { text: thinking ?? '', signature } } }];
  return text?.trim() ? [{ text }] : [];
}

function contentOf(message: Message, model: Model): object[] {
  if (message.role === 'tool') {
    // Few models take a status.
    const status = message.failed && isNova(model) ? 'error' : undefined;
    return [{ toolResult: { toolUseId: message.callId, content: [{ text: message.content }], status } }];
  }
  if (message.role !== 'assistant') return [{ text: message.content }];
  const blocks = [{ text: message.content }, ...(message.toolCalls ?? []).map((call) => ({ call }))];
  return (nativeTurn(message, model) as object[] | undefined) ?? blocks.flatMap(blocksOf);
}

/** Converse cannot forbid a declared tool, and refuses calls of undeclared ones. Without tools, earlier calls become text. */
function toldAsText(message: Message): object[] {
  if (message.role === 'tool') return [{ text: `Result of ${message.name}: ${message.content}` }];
  const calls = toolCallsIn(message);
  const lines = [message.content, ...calls.map((call) => `I called ${call.name} with ${call.arguments}.`)];
  return [{ text: lines.filter(Boolean).join('\n') }];
}

/** Each family of models has its own field for reasoning. */
function reasoningOf(model: Model, sampling: Sampling): object {
  const effort = effortOf(sampling);
  if (effort === undefined) return {};
  if (isNova(model)) {
    const reasoningConfig = effort === 'none' ? { type: 'disabled' } : { type: 'enabled', maxReasoningEffort: effort };
    return { additionalModelRequestFields: { reasoningConfig } };
  }
  if (model.model.includes('openai.gpt-oss')) return { additionalModelRequestFields: { reasoning_effort: effort } };
  if (model.model.includes('openai.')) return { additionalModelRequestFields: { reasoning: { effort } } };
  return { outputConfig: { effort } };
}

class ConverseReader implements ReplyReader<Event> {
  private readonly blocks = new Map<number, Block>();

  constructor(private readonly draft: Draft) {}

  event({ contentBlockStart: opening, contentBlockDelta: update, messageStop, metadata }: Event): void {
    const { draft } = this;
    const use = opening?.start?.toolUse;
    if (use) {
      const call = { id: use.toolUseId, name: use.name, arguments: '' };
      this.blocks.set(opening.contentBlockIndex, { call });
      draft.toolCalls.push(call);
    }
    if (update?.delta) this.extend(update.contentBlockIndex, update.delta);
    if (messageStop) this.finish(messageStop.stopReason);
    if (metadata) this.count(metadata);
  }

  /** Only the streaming method is called. */
  whole(): void {}

  private extend(index: number, delta: NonNullable<NonNullable<Event['contentBlockDelta']>['delta']>): void {
    const block = this.blocks.get(index) ?? {};
    this.blocks.set(index, block);
    const { text: thinking = '', signature, redactedContent } = delta.reasoningContent ?? {};
    if (block.call) block.call.arguments += delta.toolUse?.input ?? '';
    block.text = (block.text ?? '') + (delta.text ?? '');
    block.thinking = (block.thinking ?? '') + thinking;
    block.signature = signature ?? block.signature;
    block.redactedContent = redactedContent ?? block.redactedContent;
    this.draft.text += delta.text ?? '';
    this.draft.reasoning += thinking;
  }

  private finish(reason: string): void {
    const { draft } = this;
    draft.stop = STOPS[reason] ?? 'done';
    if (draft.stop === 'refused' || reason.startsWith('malformed')) draft.detail = reason;
    const blocks = [...this.blocks.values()];
    if (blocks.some((block) => block.signature || block.redactedContent)) {
      draft.native = blocks.flatMap(blocksOf) as JsonObject[];
    }
  }

  /** `inputTokens` leaves out what was read from the cache or written to it. */
  private count({ usage, performanceConfig, serviceTier }: NonNullable<Event['metadata']>): void {
    if (!usage) return;
    const { cacheReadInputTokens: cachedInput = 0, cacheWriteInputTokens: cacheWrite = 0 } = usage;
    const input = usage.inputTokens + cachedInput + cacheWrite;
    this.draft.usage = { input, output: usage.outputTokens, cachedInput, cacheWrite };
    this.draft.billing = {
      surcharged: performanceConfig?.latency === 'optimized' || (serviceTier?.type ?? 'default') !== 'default',
      hourCacheWrite: usage.cacheDetails?.find(({ ttl }) => ttl === '1h')?.inputTokens,
    };
  }
}

export const converse: Protocol = {
  body(model, { messages, sampling = {}, schema, tools = [], mustAnswer }) {
    // Many of Bedrock's models refuse a schema in the request.
    const { system, turns } = splitSystem(schema ? withSchemaInPrompt(messages, schema) : messages);
    const offersTools = tools.length > 0 && !mustAnswer;
    // The roles must alternate.
    const merged: { role: string; content: object[] }[] = [];
    for (const turn of turns) {
      const role = turn.role === 'assistant' ? 'assistant' : 'user';
      if (merged.at(-1)?.role !== role) merged.push({ role, content: [] });
      const blocks = contentParts(turn, 'converse') ?? (offersTools ? contentOf(turn, model) : toldAsText(turn));
      merged.at(-1)?.content.push(...blocks);
    }
    const specs = tools.map(({ name, description, parameters }) => ({
      toolSpec: {
        name,
        description: description || undefined,
        inputSchema: { json: { type: 'object', ...parameters } },
      },
    }));
    return {
      system: system && [{ text: system }],
      messages: merged,
      inferenceConfig: unlessEmpty({
        maxTokens: sampling.max_tokens,
        temperature: sampling.temperature,
        topP: sampling.top_p,
        stopSequences: stopSequences(sampling),
      }),
      toolConfig: offersTools ? { tools: specs } : undefined,
      ...reasoningOf(model, sampling),
    };
  },

  reader: (draft) => new ConverseReader(draft),
};
