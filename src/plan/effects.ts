import type { Json } from '../language/json.ts';
import type { Measured, MeteredResult, Metering, Model, ModelReply, ModelRequest, Tap } from '../models/types.ts';
import type { CommandRequest, CommandResult, Confinement } from '../sandbox/types.ts';
import type { Tool, ToolRequest, ToolResult } from '../tools/types.ts';

export interface Question {
  question: string;
  show?: string;
  choices?: string[];
}

/** Each effect that a trial can have: who performs it, what is asked and what comes back. */
export interface Effects {
  model: { target: Model; request: ModelRequest; result: ModelReply };
  command: {
    target: Confinement & { meter?: Metering };
    request: CommandRequest;
    result: CommandResult & MeteredResult;
  };
  tool: { target: Tool; request: ToolRequest; result: ToolResult };
  person: { target: { identity: 'person' }; request: Question; result: { text: string } };
}
export type EffectKind = keyof Effects;

export type Call<K extends EffectKind = EffectKind> = {
  [Kind in K]: {
    kind: Kind;
    target: Effects[Kind]['target'];
    request: Effects[Kind]['request'];
    /** Tells equal requests apart: the case, the repeat, and the place in the trial. */
    sampleId: SampleId;
    /** The id of the conversation, for a target that `keepsState`. Without one, the call is a conversation of its own. */
    session?: string;
    /** Aborted when that session is over, so that a tool's thread or server can end. */
    sessionEnd?: AbortSignal;
    /** How many tries have failed in earlier sessions. Where it is set, a failed try ends in `NeedsNewSession`. */
    failedTries?: number;
    /** The state that a tool is given. Its digest is in the sample id. */
    state?: Json;
    /** What ends the conversation, where this asks for the user's next message. A simulation needs to know. */
    stopWord?: string;
    /** Time left under the trial's `timeout` gate when the call starts. */
    leftMs?: number;
    /** Ends this call alone, waiting or in flight, in place of the sender's `abort`. */
    signal?: AbortSignal;
    /** For metered code: what the trial's gates leave it, and the gateway through which its own calls go. */
    allowance?: Allowance;
    inner?: Gateway;
    /** For a call that metered code is waiting for. */
    tap?: Tap;
  };
}[K];

export interface Allowance {
  /** Absent without gates. */
  left?: { calls?: number; tokens?: number; cost?: number; ms?: number };
  /** Tells the inner calls of this step from equal ones of the trial's other metered steps. */
  mark: string;
}

export function meterOf({ target }: { target: object }): Metering | undefined {
  return (target as { meter?: Metering }).meter;
}

export interface SampleId {
  case: string;
  repeat: number;
  /** Empty for the first round and item, so that variants which start alike share calls. See cache-key.ts. */
  place: string;
}

export type Outcome<K extends EffectKind = EffectKind> = Measured<Effects[K]['result']>;

export interface CallRecord<K extends EffectKind = EffectKind> extends Outcome<K> {
  /** Its row in the store; 0 where there is no store. */
  id: number;
  /** When it was recorded, in milliseconds since 1970. */
  at: number;
}

export interface CallOptions<K extends EffectKind> {
  /** An outcome that this rejects is kept for the record, but is never an answer from the cache. */
  usable?: (result: Effects[K]['result']) => boolean;
  /** Send it even where the cache has an answer. */
  isResent?: boolean;
  /**
   * Awaited just before the call is sent, with the cached failure if this is another try of it. Gives the session to
   * send it in, or undefined to let that failure stand.
   */
  prepare?: (failure?: Effects[K]['result']) => Promise<Pick<Call, 'session' | 'sessionEnd'> | undefined>;
  /** Sees the outcome of a call that was sent, before it is stored. */
  onOutcome?(outcome: Outcome<K>): void;
}

/** The engine's only way to the world. Rejects with a CallError where the measurement failed. */
export interface Gateway {
  call<K extends EffectKind>(call: Call<K>, options?: CallOptions<K>): Promise<CallRecord<K>>;
  /** Absent where there is no cache. */
  isCached?(call: Call): boolean;
}

/** Performs the calls that the cache cannot answer. */
export interface Sender {
  /**
   * The call keeps its slot until `keep` has settled, so that a crash loses only what is in flight.
   * `onBilledFailure` is told of each try that failed or was dropped, and may be billed: its cost, or null if unknown.
   */
  send<T>(
    call: Call,
    keep: (outcome: Outcome) => Promise<T>,
    onBilledFailure?: (cost: number | null) => void,
  ): Promise<T>;
  /** False while as many model calls are in flight as may be. `wake` is then called when there is room again. */
  hasRoom?(wake: () => void): boolean;
  close(): Promise<void>;
}

/** The call is due for another try, but its session may have heard the last one, and would be told the turn twice. */
export class NeedsNewSession extends Error {
  constructor(override readonly cause: Error) {
    super(cause.message);
  }
}
