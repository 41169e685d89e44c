import type { Fingerprint } from '../fingerprint/fingerprints.ts';
import type { Json, JsonObject, JsonSchema } from '../language/json.ts';
import type { ModelSpec, Sampling } from '../shape/model.ts';
import type { Attachment } from './attachments/attachment.ts';
import type { CloudAccess } from './clouds/location.ts';
import type { Agent, App } from './user-code.ts';

/** A model of the spec, resolved at load time. */
export interface Model {
  /** Its name under `models`. */
  name: string;
  /** `provider:model`, as the user wrote it. */
  id: string;
  provider: string;
  /** The part of `id` after the provider. */
  model: string;
  /**
   * Everything but the request that decides a reply: provider, model, endpoint, context size, telling headers,
   * an agent's code. It is part of the cache key and is exported, so it holds no credential and no absolute path.
   */
  identity: string;
  /** Of an agent's code. */
  fingerprint?: Fingerprint;
  /** The defaults of each request. */
  sampling: Sampling;
  settings: ModelSpec;
  /** The variable that should hold the key, where a key is needed and none is set. */
  missingKey?: string;
  /** Values that must appear in no store, report or message. */
  secrets: string[];
  /** Most calls at a time, from the spec or the provider's default. */
  concurrency?: number;
  timeoutMs: number;
  /** Where an API is reached. It holds credentials, so it is never stored. */
  endpoint?: Endpoint;
  /** How an agent is started. It holds credentials, so it is never stored. */
  agent?: Agent;
  /** For an agent whose own calls go through the meter. */
  meter?: Metering;
  /** How the user's own app, at `endpoint`, is asked. */
  app?: App;
  /** Nothing says when it has changed, so its replies serve only the run that asked for them. */
  unversioned?: true;
  /** Whether it may remember a conversation by the call's `session`. */
  keepsState?: boolean;
}

/** The models that an agent or a command may call through the meter. */
export interface Metering {
  models: Model[];
  /** With a list, each call names its model. Otherwise every call goes to the one. */
  isList: boolean;
  /** Joins the identity of the code in a cache key. */
  identity: string;
  /** The credentials of all the spec's APIs, which the code is not given. */
  secrets: string[];
}

/** The two parts of `provider:model`. */
export type ModelId = Pick<Model, 'provider' | 'model'>;

export interface Endpoint {
  origin: string;
  /** With its query. */
  path: string;
  headers: Record<string, string>;
  cloud?: CloudAccess;
}

export interface ToolCall {
  id: string;
  name: string;
  /** JSON as the model wrote it, which may be invalid. */
  arguments: string;
}

export interface ToolDeclaration {
  name: string;
  description: string;
  parameters: JsonSchema;
}

/** An assistant turn as the API sent it, signatures included, for the provider that must see it again. */
export interface NativeTurn {
  provider: string;
  turn: Json;
}

export type Message =
  | { role: 'system'; content: string }
  | { role: 'user'; content: string; attachments?: Attachment[] }
  | { role: 'assistant'; content: string; toolCalls?: ToolCall[]; native?: NativeTurn }
  | { role: 'tool'; content: string; callId: string; name: string; failed?: true; attachments?: Attachment[] };

export interface ModelRequest {
  messages: Message[];
  /** The model's own settings with the step's overrides on top. */
  sampling?: Sampling;
  /** The user's schema, unchanged. The adapter sends what its API accepts; the caller validates the reply. */
  schema?: JsonSchema;
  tools?: ToolDeclaration[];
  /** The last turn of a tool loop: the tools stay declared, but the model must answer. */
  mustAnswer?: true;
  /** Asks for the embedding of the only message, in place of a reply. */
  embed?: true;
  /** The request as metered code wrote it, where that is what is sent. The fields above are then our reading of it. */
  wire?: WireRequest;
}

export type WireApi = 'chat' | 'responses' | 'messages' | 'gemini' | 'embeddings' | 'gemini-embeddings';

/** The store keeps only `api` and `digest`. */
export interface WireRequest {
  api: WireApi;
  /** Of all in it that a model reads. */
  digest: string;
  streams: boolean;
  body: JsonObject;
  headers: Record<string, string>;
  /** The keys of `sampling` that the body sets itself. */
  ownSettings: string[];
  /** Whether our reading of it says all that it does. */
  isTranslatable: boolean;
}

/** A response as the API sent it: a `body`, or a `stream`, compressed. `status` is that of an error. */
export interface WireReply {
  status?: number;
  body?: string;
  stream?: string;
}

/** Follows a call while it is sent. */
export interface Tap {
  onTry(): void;
  onFailure(): void;
  /** The next bytes of a reply that passes through, and whether the API has now said that the reply is over. */
  onBytes(chunk: Buffer, isComplete: boolean): void;
  /** The text so far of any other reply. */
  onText(soFar: string): void;
}

/** A tool call that a model asked metered code for, with the result that the code told it, if any. */
export interface MeteredToolUse {
  name: string;
  arguments: string;
  result: string | null;
}

/** What the meter adds to the result of an agent or a command. */
export interface MeteredResult {
  toolUses?: MeteredToolUse[];
  /** What the meter told the code that it would not do. */
  refusals?: string[];
  /** The code had work running still when we stopped waiting for it. */
  leftWork?: true;
  /** The gate that stopped the code. */
  gate?: string;
}

/**
 * Why a reply ended. All but `timeout` are the harness's own doing, and are cached and scored.
 * `overflow` is a hosted model's; a local server's context is a setting, so there it is a CallError.
 */
export type Stop = 'done' | 'truncated' | 'refused' | 'overflow' | 'crashed' | 'timeout';

export interface ModelReply extends MeteredResult {
  /** The answer, never the reasoning. */
  text: string;
  stop: Stop;
  reasoning?: string;
  toolCalls?: ToolCall[];
  native?: NativeTurn;
  /** An embedding, packed as in vectors.ts. */
  vector?: string;
  /** What an agent or an app gave beside its answer, such as its sources. */
  data?: Json;
  /** The provider's words on a refusal or overflow, or an agent's on a crash. */
  detail?: string;
  /** The model that the provider says answered, where it differs from the one asked for. */
  servedBy?: string;
  wire?: WireReply;
}

/** `input` includes cached tokens; `output` includes reasoning. */
export interface Usage {
  input: number;
  output: number;
  cachedInput?: number;
  cacheWrite?: number;
  reasoning?: number;
  /** The API gave no usage, so it was worked out from the text's length. */
  estimated?: true;
  /** An agent reported its cost, or the vendor does not bill the call, so the model's `price` does not apply. */
  hasOwnCost?: true;
}

/** A result with what it took to get it. */
export interface Measured<Result> {
  result: Result;
  /** Null where it is unknown. Zeros for all but models. */
  usage: Usage | null;
  /** USD, or null where it is unknown. */
  cost: number | null;
  /** Of the attempt that succeeded: no queueing, back-off or waiting for a person. */
  durationMs: number;
  /** The part of `durationMs` before the first text, reasoning or tool call arrived. Only for a streamed reply. */
  firstTokenMs?: number;
  /** The calls of metered code, in the order in which it made them. `usage` and `cost` are their sums. */
  children?: ChildCall[];
  /** For one of those: the tags of the calls that were under way when it was made. */
  beside?: string[];
}

/** The figures of a call that metered code made. Its request and reply are in its own record. */
export interface ChildCall extends Omit<Measured<never>, 'result'>, Pick<ModelReply, 'stop' | 'servedBy'> {
  id: number;
  at: number;
  /** The model's id, and its index in `meter` if it is one of those. */
  model: string;
  listed?: number;
  /** From the start of the call that holds it. */
  startMs: number;
}

export type ModelOutcome = Measured<ModelReply>;
