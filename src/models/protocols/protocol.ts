import { isRecord, type Json, type JsonObject, type JsonSchema, parseJson } from '../../language/json.ts';
import type { Sampling } from '../../shape/model.ts';
import type { Billing } from '../prices.ts';
import type { Message, Model, ModelRequest, Stop, ToolCall, ToolDeclaration, Usage } from '../types.ts';

/** What has arrived of a reply. */
export interface Draft {
  text: string;
  reasoning: string;
  toolCalls: ToolCall[];
  /** A tool call or reasoning is arriving, which the reader adds only once it is whole. */
  hasPendingOutput?: true;
  /** Unset until the API has said that the reply is over. */
  stop?: Stop;
  detail?: string;
  /** The turn to send back, where its text and tool calls are not enough. */
  native?: Json;
  vector?: string;
  servedBy?: string;
  usage?: Partial<Usage>;
  /** USD, where the API reports it. */
  cost?: number;
  billing?: Billing;
  /** Time that the server spent loading the model. */
  loadMs?: number;
  /** The server is known to cut long prompts without saying so. */
  mayCutPrompt?: true;
}

export const emptyDraft = (): Draft => ({ text: '', reasoning: '', toolCalls: [] });

/** Takes in one reply. Each method throws a `ReportedFailure` where the API says that it failed. */
export interface ReplyReader<Event = never, Whole = Event> {
  event(event: Event): void;
  /** The body of a server that does not stream. */
  whole(body: Whole): void;
  /** The `[DONE]` that closes a stream. */
  done?(): void;
}

/** Turns the bytes of a successful response into a reader's events. */
export interface Parser {
  /** Whether the first token has come, in a reply that is streamed. */
  readonly hasStreamedOutput: boolean;
  write(chunk: Buffer): void;
  end(): void;
}

export function hasOutput({ text, reasoning, toolCalls, hasPendingOutput }: Draft): boolean {
  return Boolean(text || reasoning || toolCalls.length > 0 || hasPendingOutput);
}

/** Translates between one API and our types, and does nothing else. */
export interface Protocol {
  /** Streams a JSON value a line, not server-sent events. */
  jsonLines?: true;
  /** For a stream that is not text. */
  parser?(reader: ReplyReader, draft: Draft): Parser;
  headers?(request: ModelRequest): Record<string, string>;
  body(model: Model, request: ModelRequest): Record<string, unknown>;
  reader(draft: Draft, model: Model, request: ModelRequest): ReplyReader;
}

/** A failure in the API's own words: an error status, or an error inside a 200. */
export class ReportedFailure extends Error {
  constructor(
    readonly body: unknown,
    readonly status?: number,
    readonly headers: Record<string, string | string[] | undefined> = {},
  ) {
    super('The API reported a failure.');
  }
}

export function stopSequences({ stop }: Sampling): string[] | undefined {
  return typeof stop === 'string' ? [stop] : stop;
}

/** `reasoning` for the APIs that know only efforts. */
export function effortOf({ reasoning }: Sampling): string | undefined {
  if (reasoning === undefined || typeof reasoning === 'string') return reasoning;
  return reasoning ? 'medium' : 'none';
}

export function reasoningIsOff(sampling: Sampling): boolean {
  return effortOf(sampling) === 'none';
}

/** The turn as this provider sent it. Another provider's signatures would be rejected. */
export function nativeTurn(message: Message, model: Model): Json | undefined {
  return message.role === 'assistant' && message.native?.provider === model.provider ? message.native.turn : undefined;
}

export const toolCallsIn = (message: Message): ToolCall[] => (message.role === 'assistant' && message.toolCalls) || [];

/** For the APIs that take a call's arguments as an object. */
export function argumentsOf(call: ToolCall): JsonObject {
  const parsed = parseJson(call.arguments);
  return isRecord(parsed) ? parsed : {};
}

/** The object, or undefined where none of its fields is set, so that it is not sent. */
export function unlessEmpty<T extends object>(fields: T): T | undefined {
  return Object.values(fields).some((value) => value !== undefined) ? fields : undefined;
}

/** OpenAI refuses an object without `properties`, which is how MCP declares a tool that takes no arguments. */
export function withProperties(parameters: JsonSchema): JsonSchema {
  return parameters.properties ? parameters : { type: 'object', ...parameters, properties: {} };
}

export function functionTool({ name, description, parameters }: ToolDeclaration): object {
  return { type: 'function', function: { name, description, parameters: withProperties(parameters) } };
}

/** Gemini's finish reasons for the model's own misuse of its tools, which is scored and not tried again. */
export const MISUSED_TOOLS = /FUNCTION_CALL|TOOL_CALL/;

/** For the APIs that take the system prompt apart from the turns. They also refuse an assistant turn that is empty. */
export function splitSystem(messages: Message[]): { system: string | undefined; turns: Message[] } {
  const system = messages.flatMap(({ role, content }) => (role === 'system' ? [content] : [])).join('\n\n');
  const isEmpty = (message: Message): boolean =>
    message.role === 'assistant' && !message.content.trim() && !message.toolCalls?.length;
  return {
    system: system || undefined,
    turns: messages.filter((message) => message.role !== 'system' && !isEmpty(message)),
  };
}

/** The turns, with the results of one turn's tool calls together, for the APIs that want them in one message. */
export function groupResults(turns: Message[]): (Exclude<Message, ToolMessage> | ToolMessage[])[] {
  const grouped: ReturnType<typeof groupResults> = [];
  for (const turn of turns) {
    const last = grouped.at(-1);
    if (turn.role !== 'tool') grouped.push(turn);
    else if (Array.isArray(last)) last.push(turn);
    else grouped.push([turn]);
  }
  return grouped;
}

type ToolMessage = Extract<Message, { role: 'tool' }>;
