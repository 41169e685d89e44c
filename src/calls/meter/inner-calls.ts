// The model calls that one run of metered code makes. Each goes through the gateway like any other call.
import type { IncomingMessage, ServerResponse } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { noAnswer } from '../../engine/activity.ts';
import type {
  ChildCall,
  Message,
  Metering,
  Model,
  ModelOutcome,
  ModelRequest,
  NativeTurn,
} from '../../models/types.ts';
import { keyOf, keyPartsOf, placeOfInnerCall, withoutState } from '../../plan/cache-key.ts';
import type { Call, CallRecord, Gateway } from '../../plan/effects.ts';
import { CallError, messageOf } from '../../system/errors.ts';
import type { TimeRange } from '../../system/meter-access.ts';
import { isUnscoredCrash } from '../failed.ts';
import { type Incoming, readIncoming } from './incoming.ts';
import { DIALECTS, innerRequestOf } from './inner-request.ts';
import { countTokens, describeModels } from './look-ups.ts';
import { MeterRefusal, refuse, sendJson } from './refusal.ts';
import { Relay } from './relay.ts';
import { covered, type Span } from './timeline.ts';
import { ToolUses } from './tool-uses.ts';

/** A cached reply waits this long at most, so that calls which the code makes at once are seen to overlap. */
const LONGEST_HOLD_MS = 15;
const MOST_OVERLAPS_KEPT = 64;
const MOST_REFUSALS_KEPT = 5;
/** Far above any real task. It ends code that is stuck in a loop. */
const MOST_CALLS = 10_000;

/** It outlives the call, so it holds neither the request nor the reply. */
export interface InnerCall extends Span {
  /** When its last try was sent. Undefined while it waits for us. */
  sentAt?: number;
  /** Set once it has been answered and stored. */
  figures?: Omit<ChildCall, 'startMs'>;
}

/** The provider turned the request down. Other failures of one call, such as a reply that a budget cut off, were paid for. */
function isRejection(error: unknown): error is CallError {
  return error instanceof CallError && error.kind === 'request' && /: HTTP 4\d\d\b/.test(error.message);
}

/** Such as a body that is nested too deeply to be written out again. */
function refuseUnreadable(error: unknown): never {
  throw error instanceof MeterRefusal
    ? error
    : new MeterRefusal(400, `The request cannot be read: ${messageOf(error)}`);
}

export class InnerCalls {
  /** In the order of their arrival. */
  readonly calls: InnerCall[] = [];
  readonly toolUses = new ToolUses();
  /** What the meter told the code that it would not do. */
  readonly refusals = new Set<string>();
  /** A failure that makes the trial an error, whatever the code does about it. */
  failure?: unknown;
  /** A provider's rejection of the last request. Code that goes on to get an answer has dealt with it. */
  rejection?: CallError;
  /** The gate at which a call was refused. */
  gate?: string;
  /** Whether the code has seen half a reply. */
  hasBrokenStream = false;

  private isClosed = false;
  private readonly pending = new Set<Promise<void>>();
  private readonly underWay = new Set<InnerCall>();
  private readonly timesSent = new Map<string, number>();
  /** By the id of a turn's first tool call: what its provider must see again, and the client's API cannot carry. */
  private readonly nativeTurns = new Map<string, NativeTurn>();
  private readonly used = { calls: 0, tokens: 0, cost: 0, ms: 0 };

  constructor(
    private readonly parent: Call,
    private readonly metering: Metering,
    /** Called once no further call will be answered. */
    private readonly onEnd: () => void,
  ) {}

  readonly handle = (request: IncomingMessage, response: ServerResponse): void => {
    void this.serve(request, response).catch((error) => {
      if (!(error instanceof MeterRefusal)) return refuse(response, this.fail(error));
      if (!this.gate && !this.failure && this.refusals.size < MOST_REFUSALS_KEPT) this.refusals.add(error.message);
      refuse(response, error);
    });
  };

  /** Takes no more calls, and waits for those that were sent: one that the code did not wait for is paid for too. */
  async close(): Promise<void> {
    this.isClosed = true;
    await Promise.all(this.pending);
  }

  /** When a call was last under way. */
  lastCallAt(): number {
    const answeredAt = this.calls.reduce((latest, call) => Math.max(latest, call.answeredAt), 0);
    return Math.min(answeredAt, performance.now());
  }

  /** For how long the code has been kept waiting by our limits, back-off and budget. */
  waitedMs(): number {
    const waits = this.calls.map(({ arrivedAt, sentAt, answeredAt }): TimeRange => [arrivedAt, sentAt ?? answeredAt]);
    return covered(waits, 0, performance.now());
  }

  private async serve(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const answer = (body: object): void => sendJson(response, 200, JSON.stringify(body));
    const models = request.method === 'GET' && describeModels(this.metering, request.url);
    if (models) return answer(models);
    const incoming = await readIncoming(request);
    if (incoming.isCount) return answer(await countTokens(this.metering, incoming).catch(refuseUnreadable));
    const { model, request: asked } = await innerRequestOf(this.metering, incoming).catch(refuseUnreadable);
    if (this.isClosed) throw new MeterRefusal(400, 'The trial is over.');
    if (this.failure) throw this.failure;
    this.passGates();
    if (!asked.wire) for (const message of asked.messages) this.restoreNativeTurn(message);
    this.toolUses.told(asked.messages);
    const sending = this.send(model, asked, incoming, response).catch((error) => refuse(response, this.fail(error)));
    this.pending.add(sending);
    await sending;
    this.pending.delete(sending);
  }

  private async send(model: Model, request: ModelRequest, incoming: Incoming, response: ServerResponse): Promise<void> {
    const { sampleId, signal } = this.parent;
    const call: Call<'model'> = { kind: 'model', target: model, request, sampleId, signal };
    const content = keyOf(keyPartsOf(call));
    const times = this.timesSent.get(content) ?? 0;
    this.timesSent.set(content, times + 1);
    const tag = `${content.replace(/[\W_]/g, '').slice(0, 10)}${times}`;
    const inner: InnerCall = { tag, arrivedAt: performance.now(), answeredAt: Infinity, durationMs: 0, beside: [] };
    const relay = new Relay(response, incoming, DIALECTS[incoming.api].writer(tag, model.model, incoming.body), inner);
    call.sampleId = {
      ...sampleId,
      place: placeOfInnerCall(withoutState(sampleId.place), this.parent.allowance?.mark ?? '', times),
    };
    call.tap = relay;

    const beside = [...this.underWay].slice(-MOST_OVERLAPS_KEPT).map((other) => other.tag);
    const startMs = this.used.ms;
    this.calls.push(inner);
    this.underWay.add(inner);
    this.used.calls++;
    const answer = (outcome: ModelOutcome): void => {
      if (!this.underWay.has(inner) || outcome.result.stop === 'timeout' || isUnscoredCrash(call, outcome)) return;
      this.underWay.delete(inner);
      this.count(outcome, startMs);
      inner.answeredAt = performance.now();
      relay.finish(outcome);
    };
    try {
      const record = await (this.parent.inner as Gateway).call(call, {
        // The code need not wait for the store.
        onOutcome(outcome) {
          if (beside.length > 0) outcome.beside = beside;
          answer(outcome);
        },
      });
      const { durationMs } = record;
      if (record.result.stop === 'timeout') throw noAnswer(model);
      Object.assign(inner, { durationMs, beside: record.beside ?? [], figures: this.figuresOf(model, record) });
      const holdMs = Math.min(durationMs, LONGEST_HOLD_MS) - (performance.now() - inner.arrivedAt);
      if (this.underWay.has(inner) && holdMs >= 1) await sleep(holdMs);
      answer(record);
      this.hasBrokenStream ||= relay.isBroken;
      if (relay.isBroken) this.onEnd();
    } catch (error) {
      if (this.underWay.delete(inner)) inner.answeredAt = performance.now();
      if (!isRejection(error) || relay.isBroken) throw error;
      this.used.calls--;
      this.rejection = error;
      refuse(response, new MeterRefusal(400, error.message));
    }
  }

  private figuresOf(model: Model, record: CallRecord<'model'>): InnerCall['figures'] {
    const { id, at, durationMs, firstTokenMs, usage, cost } = record;
    const { stop, servedBy } = record.result;
    const index = this.metering.models.indexOf(model);
    const listed = index < 0 ? undefined : index;
    return { id, at, model: model.id, listed, durationMs, firstTokenMs, usage, cost, stop, servedBy };
  }

  private count({ result, usage, cost, durationMs, beside }: ModelOutcome, startMs: number): void {
    const { used } = this;
    this.rejection = undefined;
    used.tokens += usage ? usage.input + usage.output : 0;
    used.cost += cost ?? 0;
    // The longest chain of calls so far, which the step's latency cannot be below.
    if (!beside) used.ms = Math.max(used.ms, startMs + durationMs);
    this.toolUses.asked(result.toolCalls);
    const id = result.toolCalls?.[0]?.id;
    if (id && result.native) this.nativeTurns.set(id, result.native);
  }

  private restoreNativeTurn(message: Message): void {
    if (message.role === 'assistant') message.native = this.nativeTurns.get(message.toolCalls?.[0]?.id ?? '');
  }

  private passGates(): void {
    const { used } = this;
    if (used.calls >= MOST_CALLS) {
      const message = `The code has made ${MOST_CALLS} model calls in one step, which is the limit. Give it a way to stop.`;
      throw new CallError('spec', message);
    }
    const { calls = Infinity, tokens = Infinity, cost = Infinity, ms = Infinity } = this.parent.allowance?.left ?? {};
    this.gate ||=
      (used.ms > ms && 'timeout') ||
      (used.tokens > tokens && 'tokens') ||
      (used.cost > cost && 'cost') ||
      (used.calls >= calls && 'calls') ||
      undefined;
    if (!this.gate) return;
    this.onEnd();
    throw new MeterRefusal(400, `This trial has reached \`gates.${this.gate}\`.`);
  }

  private fail(error: unknown): MeterRefusal {
    this.failure ??= error;
    this.onEnd();
    return new MeterRefusal(400, error instanceof CallError ? error.message : 'The run has stopped.');
  }
}
