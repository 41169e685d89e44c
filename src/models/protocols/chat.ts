// OpenAI's Chat Completions, and the dialects of the services that copy it.

import { asText, isRecord, type JsonObject, type JsonSchema } from '../../language/json.ts';
import type { Sampling } from '../../shape/model.ts';
import { contentParts } from '../attachments/parts.ts';
import { isOpenAi, localServerOf } from '../providers.ts';
import type { Message, Model, Stop } from '../types.ts';
import {
  type Draft,
  effortOf,
  functionTool,
  MISUSED_TOOLS,
  nativeTurn,
  type Protocol,
  type ReplyReader,
  ReportedFailure,
  reasoningIsOff,
  stopSequences,
} from './protocol.ts';
import { openAiFormat, withSchemaInPrompt, withStringEnumsOnly } from './schemas.ts';

interface Delta {
  content?: string | { type: string; text?: string }[] | null;
  refusal?: string | null;
  reasoning?: string | null;
  reasoning_content?: string | null;
  reasoning_details?: JsonObject[] | null;
  tool_calls?: { index?: number; id?: string; function?: { name?: string; arguments?: unknown } }[] | null;
}

interface Chunk {
  model?: string;
  system_fingerprint?: string;
  service_tier?: string | null;
  choices?: {
    index?: number;
    delta?: Delta;
    message?: Delta;
    finish_reason?: string | null;
    native_finish_reason?: string | null;
    error?: unknown;
  }[];
  usage?: {
    prompt_tokens?: number;
    completion_tokens?: number;
    total_tokens?: number;
    prompt_cache_hit_tokens?: number;
    prompt_tokens_details?: { cached_tokens?: number; cache_write_tokens?: number };
    completion_tokens_details?: { reasoning_tokens?: number };
    cost?: number;
    is_byok?: boolean;
    cost_details?: { upstream_inference_cost?: number };
  };
}

const STOPS: Record<string, Stop> = { length: 'truncated', model_length: 'truncated', content_filter: 'refused' };
const FAILED = ['error', 'abort', 'insufficient_system_resource'];

function reasoningFields({ provider }: Model, sampling: Sampling): object | undefined {
  const { reasoning } = sampling;
  if (reasoning === undefined) return undefined;
  const off = reasoningIsOff(sampling);
  const effort = off || typeof reasoning !== 'string' ? undefined : reasoning;
  switch (provider) {
    case 'openrouter':
      if (typeof reasoning === 'number' && !off) return { reasoning: { max_tokens: reasoning } };
      return { reasoning: { effort: effortOf(sampling) } };
    case 'deepseek':
      return { thinking: { type: off ? 'disabled' : 'enabled' }, reasoning_effort: effort };
    case 'llamacpp':
    case 'vllm':
      return { chat_template_kwargs: { enable_thinking: !off }, reasoning_effort: effort };
    default:
      return { reasoning_effort: effortOf(sampling) };
  }
}

function responseFormat(model: Model, schema: JsonSchema): { type: string; json_schema?: object } | undefined {
  const isObject = schema.type === 'object';
  if (model.provider === 'deepseek') return isObject ? { type: 'json_object' } : undefined;
  const openAi = isOpenAi(model) || (model.provider === 'openrouter' && model.model.startsWith('openai/'));
  if (openAi) return isObject ? { type: 'json_schema', json_schema: openAiFormat(schema) } : undefined;
  if (model.provider !== 'openrouter') return { type: 'json_schema', json_schema: { name: 'reply', schema } };
  const fitted = model.model.includes('gemini') ? withStringEnumsOnly(schema) : schema;
  return { type: 'json_schema', json_schema: openAiFormat(fitted) };
}

function wireMessage(message: Message, model: Model, detail?: string): object {
  if (message.role === 'tool') return { role: 'tool', tool_call_id: message.callId, content: message.content };
  if (message.role !== 'assistant')
    return { role: message.role, content: contentParts(message, 'chat', detail) ?? message.content };
  const calls = message.toolCalls?.length ? message.toolCalls : undefined;
  const native = nativeTurn(message, model);
  return {
    role: 'assistant',
    content: message.content,
    tool_calls: calls?.map(({ id, name, arguments: text }) => ({
      id,
      type: 'function',
      function: { name, arguments: text },
    })),
    ...(calls && model.provider === 'deepseek' && { reasoning_content: '' }),
    // A list is a turn that went through the Responses API.
    ...(isRecord(native) && native),
  };
}

class ChatReader implements ReplyReader<Chunk> {
  /** Where each streamed index is in the list of calls. */
  private slots?: Map<number, number>;
  private details?: JsonObject[];
  private stop?: Stop;
  /** OpenRouter reports Gemini's malformed tool call as an error, though it is the model's own answer. */
  private misuse?: string;

  constructor(
    private readonly draft: Draft,
    private readonly provider: string,
  ) {}

  event(chunk: Chunk): void {
    const { draft } = this;
    if (chunk.model) draft.servedBy = chunk.model;
    if (chunk.system_fingerprint === 'fp_ollama') draft.mayCutPrompt = true;
    if (chunk.service_tier) draft.billing = { serviceTier: chunk.service_tier };
    if (chunk.usage) this.takeUsage(chunk.usage);
    const choice = chunk.choices?.find(({ index }) => !index);
    const finish = choice?.finish_reason;
    const upstream = choice?.native_finish_reason ?? '';
    if (finish === 'error' && MISUSED_TOOLS.test(upstream)) this.misuse = upstream;
    else if (choice?.error || (finish && FAILED.includes(finish))) {
      throw new ReportedFailure({ error: choice?.error ?? `The reply ended with \`${finish}\`.` });
    }
    const delta = choice?.delta ?? choice?.message;
    if (delta) this.takeDelta(delta);
    if (finish) this.stop = STOPS[finish] ?? 'done';
    // Without `[DONE]`, only the usage shows that nothing more was to come.
    if (this.stop && chunk.usage) this.finish(this.stop);
  }

  whole(body: Chunk): void {
    this.event(body);
    if (body.choices?.[0]?.message) this.finish(this.stop ?? 'done');
  }

  /** Some servers give no finish reason and some no usage. With neither, a gateway has closed a stream that broke off. */
  done(): void {
    const { usage, text, toolCalls } = this.draft;
    if (this.stop || (usage && (text || toolCalls.length > 0))) this.finish(this.stop ?? 'done');
  }

  private finish(stop: Stop): void {
    const { draft } = this;
    draft.stop = draft.detail && !this.misuse ? 'refused' : stop;
    if (this.misuse) draft.detail = this.misuse;
    if (this.details?.length) draft.native = { reasoning_details: this.details };
    else if (this.provider === 'deepseek' && draft.reasoning) draft.native = { reasoning_content: draft.reasoning };
  }

  private takeDelta(delta: Delta): void {
    const { draft } = this;
    const { content } = delta;
    if (typeof content === 'string') draft.text += content;
    else if (content) draft.text += content.map((part) => (part.type === 'text' ? part.text : '')).join('');
    draft.reasoning += delta.reasoning_content || delta.reasoning || '';
    if (delta.refusal) draft.detail = (draft.detail ?? '') + delta.refusal;
    if (delta.reasoning_details) for (const detail of delta.reasoning_details) this.takeDetail(detail);
    if (delta.tool_calls) for (const call of delta.tool_calls) this.takeCall(call);
  }

  private takeCall({ index, id, function: part }: NonNullable<Delta['tool_calls']>[number]): void {
    const calls = this.draft.toolCalls;
    this.slots ??= new Map();
    let call = calls[index === undefined ? calls.length - 1 : (this.slots.get(index) ?? -1)];
    // Some servers number every call 0, or not at all; a new id then tells that another has begun.
    if (!call || (part?.name && (id ? id !== call.id : index === undefined))) {
      call = { id: id ?? '', name: '', arguments: '' };
      this.slots.set(index ?? 0, calls.push(call) - 1);
    }
    call.name ||= part?.name ?? '';
    call.arguments += asText(part?.arguments);
  }

  /** OpenRouter streams a reasoning block in pieces, and wants it back whole. */
  private takeDetail(detail: JsonObject): void {
    this.details ??= [];
    const last = this.details.at(-1);
    const field = detail.type === 'reasoning.summary' ? 'summary' : 'text';
    if (!last || last.type !== detail.type || last.index !== detail.index || detail.type === 'reasoning.encrypted') {
      this.details.push(detail);
      return;
    }
    last[field] = asText(last[field]) + asText(detail[field]);
    if (detail.signature) last.signature = detail.signature;
  }

  private takeUsage(usage: NonNullable<Chunk['usage']>): void {
    const { prompt_tokens: input, completion_tokens: output, total_tokens: total } = usage;
    this.draft.usage = {
      input,
      // Gemini's and xAI's compatible endpoints count reasoning in the total alone.
      output: input && output !== undefined && total ? Math.max(output, total - input) : output,
      cachedInput: usage.prompt_tokens_details?.cached_tokens ?? usage.prompt_cache_hit_tokens,
      cacheWrite: usage.prompt_tokens_details?.cache_write_tokens,
      reasoning: usage.completion_tokens_details?.reasoning_tokens,
    };
    if (this.provider === 'openrouter' && typeof usage.cost === 'number') {
      this.draft.cost = usage.cost + (usage.is_byok ? (usage.cost_details?.upstream_inference_cost ?? 0) : 0);
    }
  }
}

const STREAM_OPTIONS = { include_usage: true };

export const chat: Protocol = {
  body(model, { messages, sampling = {}, schema, tools, mustAnswer }) {
    // A local server's grammar would leave the model no way to call a tool.
    const blocksTools = tools?.length && !mustAnswer && localServerOf(model);
    const format = schema && !blocksTools ? responseFormat(model, schema) : undefined;
    const turns = schema && !format?.json_schema ? withSchemaInPrompt(messages, schema) : messages;
    const declared = tools?.length ? tools.map(functionTool) : undefined;
    // OpenAI's reasoning models reject `max_tokens`, which is all that some other servers know.
    const openAi = sampling.max_tokens !== undefined && isOpenAi(model);
    // Unless told otherwise, OpenRouter may pick an upstream that ignores a schema, the tools or the reasoning setting.
    const demanding = model.provider === 'openrouter' && (format || declared || sampling.reasoning);
    return {
      model: model.model,
      messages: turns.map((message) => wireMessage(message, model, sampling.image_detail)),
      stream: true,
      stream_options: STREAM_OPTIONS,
      temperature: sampling.temperature,
      top_p: sampling.top_p,
      max_tokens: openAi ? undefined : sampling.max_tokens,
      max_completion_tokens: openAi ? sampling.max_tokens : undefined,
      seed: sampling.seed,
      stop: stopSequences(sampling),
      response_format: format,
      tools: declared,
      tool_choice: declared && mustAnswer ? 'none' : undefined,
      provider: demanding ? { require_parameters: true } : undefined,
      ...reasoningFields(model, sampling),
    };
  },
  reader: (draft, model) => new ChatReader(draft, model.provider),
};
