import { asText, isRecord, type Json } from '../language/json.ts';
import { splitThinking } from '../language/thinking.ts';
import { contentParts } from '../models/attachments/parts.ts';
import { costAt } from '../models/cost.ts';
import { LONGEST_REPLY, tooLarge } from '../models/limits.ts';
import { isCount } from '../models/reply.ts';
import type { Model, ModelOutcome, ModelReply, ModelRequest, ToolCall, Usage } from '../models/types.ts';
import { CallError } from '../system/errors.ts';
import type { MeterAccess, TimeRange } from '../system/meter-access.ts';
import { redact } from '../system/redact.ts';

/** How one call to an agent ended. */
export type AgentEnding = ({ answer: unknown } | { crash: string }) & {
  durationMs: number;
  /** It has left a thread, a task or a timer running. Only metered code says. */
  isBusy?: boolean;
  /** When it was importing a library, in milliseconds from the start of the call. `durationMs` leaves these out. */
  imports?: TimeRange[];
};

/** An agent's argument: the request, and the id of the conversation that it belongs to. */
export interface AgentInput {
  /** A message with attachments has the parts of Chat Completions as its content. */
  messages: { role: string; content: string | object[] }[];
  session: string;
}

/** What one session has running for one agent. */
export interface Runner {
  /** Rejects with `TIMED_OUT`, the signal's reason or a CallError. */
  run(input: AgentInput, timeoutMs: number, signal: AbortSignal | undefined, meter?: MeterAccess): Promise<AgentEnding>;
  close(): unknown;
}

const ENVELOPE_KEYS = ['text', 'data', 'usage', 'cost', 'duration_ms', 'reasoning', 'tool_calls'];

export function inputOf({ messages, sampling, schema, tools, mustAnswer }: ModelRequest, session: string): AgentInput {
  const turns = messages.map((message) => {
    const { role, content } = message;
    if (role === 'tool') return { role, content, tool_call_id: message.callId, name: message.name };
    return role === 'assistant' && message.toolCalls
      ? { role, content, tool_calls: message.toolCalls }
      : { role, content: contentParts(message, 'chat') ?? content };
  });
  return { messages: turns, session, ...sampling, ...(schema && { schema }), ...(tools && !mustAnswer && { tools }) };
}

/** Tells `{text, usage, …}` from an answer that happens to be JSON with a field named `text`. */
export function isEnvelope(value: unknown): value is Record<string, unknown> {
  if (!isRecord(value) || !('text' in value || 'tool_calls' in value)) return false;
  return isRecord(value.usage) || Object.keys(value).every((key) => ENVELOPE_KEYS.includes(key));
}

function usageOf(reported: unknown): Usage | null {
  if (reported === undefined || reported === null) return null;
  if (isRecord(reported) && isCount(reported.input) && isCount(reported.output)) {
    return { input: reported.input, output: reported.output };
  }
  const fix = 'Give `{ input, output }` as whole numbers, or leave it out.';
  throw new CallError('request', `The agent’s \`usage\` is ${asText(reported)}. ${fix}`);
}

function amountOf(envelope: Record<string, unknown>, key: string): number | undefined {
  const value = envelope[key] ?? undefined;
  if (value === undefined || (typeof value === 'number' && value >= 0 && Number.isFinite(value))) return value;
  throw new CallError(
    'request',
    `The agent’s \`${key}\` is ${JSON.stringify(value)}. Give a number from 0, or leave it out.`,
  );
}

function toolCallsOf(calls: unknown[], turn: number): ToolCall[] {
  return calls.filter(isRecord).map((call, index) => ({
    id: asText(call.id) || `call_${turn}_${index}`,
    name: asText(call.name),
    arguments: asText(call.arguments) || '{}',
  }));
}

export function timedOut(model: Model): ModelOutcome {
  return { result: { text: '', stop: 'timeout' }, usage: null, cost: null, durationMs: model.timeoutMs };
}

/** Usage is never estimated here: an agent's last message says nothing of the calls behind it. */
export function outcomeOf(model: Model, request: ModelRequest, ending: AgentEnding): ModelOutcome {
  if ('crash' in ending) {
    // Any variable may be a credential under another name, and a crash is no answer that hiding it could change.
    const given = (model.settings.env ?? []).map((name) => model.agent?.env[name] ?? '');
    const result: ModelReply = { text: '', stop: 'crashed', detail: redact(ending.crash, given) };
    return { result, usage: null, cost: null, durationMs: Math.round(ending.durationMs) };
  }
  const envelope = isEnvelope(ending.answer) ? ending.answer : { text: ending.answer };
  const whole = asText(envelope.text);
  if (whole.length > LONGEST_REPLY) throw tooLarge(LONGEST_REPLY);
  const inline = splitThinking(whole);
  const result: ModelReply = { text: inline.text, stop: 'done' };
  const reasoning = asText(envelope.reasoning) + inline.reasoning;
  if (reasoning) result.reasoning = reasoning;
  if (Array.isArray(envelope.tool_calls) && envelope.tool_calls.length > 0) {
    result.toolCalls = toolCallsOf(envelope.tool_calls, request.messages.length);
  }
  if (envelope.data !== undefined && envelope.data !== null) {
    if (JSON.stringify(envelope.data).length > LONGEST_REPLY) throw tooLarge(LONGEST_REPLY);
    result.data = envelope.data as Json;
  }
  const usage = usageOf(envelope.usage);
  const { price } = model.settings;
  const ownCost = amountOf(envelope, 'cost');
  if (usage && ownCost !== undefined) usage.hasOwnCost = true;
  const cost = ownCost ?? (price && usage ? costAt(price, usage) : null);
  return { result, usage, cost, durationMs: Math.round(amountOf(envelope, 'duration_ms') ?? ending.durationMs) };
}
