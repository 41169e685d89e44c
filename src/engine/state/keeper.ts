// Keeps a stateful target, such as an MCP server or an app with sessions, in step with a trial that is partly cached.
//
// A call's cache key covers the calls before it and their results. While the cache answers, the target is not even
// started. Before the first call that must be sent, the calls that it missed are sent again. If it answers one of those
// differently, say with a new random id, the cached calls after it no longer hold. The trial then starts over with
// the new answer. That answer is stored beside the old one, so that other runs can still be replayed.
import { randomUUID } from 'node:crypto';
import type { ModelReply } from '../../models/types.ts';
import { keyOf, keyPartsOf, placeInState } from '../../plan/cache-key.ts';
import { type Call, type CallOptions, type CallRecord, type Gateway, NeedsNewSession } from '../../plan/effects.ts';
import { digest } from '../../system/hash.ts';
import { StateLost } from '../../tools/types.ts';

/** How often a trial's target may lose its state. One dropped connection is retried; a server that stays down is an error. */
const MOST_LOSSES = 1;

type StatefulCall = Call<'model' | 'tool'>;
type Result = CallRecord<'model' | 'tool'>['result'];

/** Thrown through the harness where the trial must start over. */
export const START_OVER = Symbol('start over');

export interface KeeperOptions extends Pick<CallOptions<'model'>, 'usable'> {
  /** A first call has the key that it would have without state, so that harnesses share it. */
  keepsKey?: boolean;
}

interface PastCall {
  /** With its usual sample id, even where a new answer is stored under another. */
  call: StatefulCall;
  key: string;
  answer: string;
  /** The digest of the history up to and including it. */
  history: string;
}

/** All of a result that the trial goes on from. */
function digestOfAnswer(result: Result): string {
  const { text, stop, failed, changes, data, toolCalls } = result as unknown as Record<string, unknown>;
  return digest(JSON.stringify([text, stop, failed, changes, data, toolCalls]));
}

const at = (call: StatefulCall, place: string): StatefulCall => ({ ...call, sampleId: { ...call.sampleId, place } });

/** A running copy of the target. */
class Instance {
  readonly session = randomUUID();
  readonly end = new AbortController();
  /** The digest of the calls that it has been sent, with their answers. */
  history = '';
  /** Whether it answered one of them differently from the cache. It must then be replaced before the next new call. */
  hasDiverged = false;
}

export class Keeper {
  private pastCalls: PastCall[] = [];
  private instance?: Instance;
  /** For each call whose answer has changed, by its key: the place of the new answer. It is kept when the trial starts over. */
  private readonly newAnswers = new Map<string, string>();
  /** The keys of calls that killed the instance, such as by an endless loop. They are not sent to the next one. */
  private readonly fatalCalls = new Set<string>();
  private losses = 0;
  /** Of the call that is under way. */
  private failedTries = 0;
  private queue: Promise<unknown> = Promise.resolve();

  /** `owner` keeps two harnesses apart, since each has an instance of its own. */
  constructor(private readonly owner: string) {}

  /** The target takes one call at a time, in the order in which they come here. */
  inTurn<T>(work: () => Promise<T>): Promise<T> {
    const result = this.queue.then(work);
    this.queue = result.catch(() => {});
    return result;
  }

  startOver(): void {
    this.pastCalls = [];
  }

  close(): void {
    this.instance?.end.abort();
    this.instance = undefined;
  }

  /**
   * For a trial with no cache, whose instance gets every call anyway. Only the first call can be tried again in a new
   * session. A later one would need the earlier calls sent again, and what they did was real.
   */
  async callLive(gateway: Gateway, call: StatefulCall): Promise<CallRecord> {
    const isFirst = !this.instance;
    for (this.failedTries = 0; ; this.failedTries++) {
      try {
        return await gateway.call(this.withSession(call));
      } catch (error) {
        if (!(error instanceof NeedsNewSession)) throw error;
        if (!isFirst) throw error.cause;
        this.close();
      }
    }
  }

  async call(gateway: Gateway, asked: StatefulCall, options: KeeperOptions = {}): Promise<CallRecord> {
    this.failedTries = 0;
    for (;;) {
      try {
        return await this.callOnce(gateway, asked, options);
      } catch (error) {
        // After a call that got no answer, nobody knows what the instance has done.
        if (error !== START_OVER) this.close();
        if (error instanceof NeedsNewSession) this.failedTries++;
        else if (!(error instanceof StateLost) || ++this.losses > MOST_LOSSES) throw error;
      }
    }
  }

  private async callOnce(
    gateway: Gateway,
    asked: StatefulCall,
    { keepsKey, usable }: KeeperOptions,
  ): Promise<CallRecord> {
    const before = this.pastCalls.at(-1)?.history ?? '';
    const call = keepsKey && !before ? asked : at(asked, placeInState(asked.sampleId.place, this.owner, before));
    const key = keyOf(keyPartsOf(call));
    const keyed = at(call, this.newAnswers.get(key) ?? call.sampleId.place);
    if (before && !gateway.isCached?.(keyed)) this.takeKnownAnswer(gateway, key);

    let ownAnswer: string | undefined;
    const record = await gateway.call(this.withSession(keyed), {
      prepare:
        before === (this.instance?.history ?? '') && !this.instance?.hasDiverged
          ? undefined
          : async (failure) =>
              (await this.prepare(gateway, call, key, failure)) ? this.withSession(keyed) : undefined,
      usable: (result) => {
        ownAnswer = digestOfAnswer(result);
        return usable?.(result as ModelReply) ?? true;
      },
    });
    const answer = digestOfAnswer(record.result);
    const history = digest(before + key + keyed.sampleId.place + answer);
    this.pastCalls.push({ call, key, answer, history });
    if (ownAnswer !== undefined && this.instance) {
      this.instance.history = history;
      // Another run's answer may have reached the cache first.
      this.instance.hasDiverged ||= ownAnswer !== answer;
    }
    if (ownAnswer !== undefined && 'endedThread' in record.result) this.close();
    if ('endedThread' in record.result) this.fatalCalls.add(key);
    return record;
  }

  private withSession(call: StatefulCall): StatefulCall {
    this.instance ??= new Instance();
    const failedTries = call.kind === 'model' ? this.failedTries : undefined;
    return { ...call, session: this.instance.session, sessionEnd: this.instance.end.signal, failedTries };
  }

  /** Where a past call's answer is stored, if it changes when that call is sent again before the call `key`. */
  private placeOfNewAnswer({ call }: PastCall, key: string): string {
    return placeInState(call.sampleId.place, this.owner, key);
  }

  private startOverWith(past: PastCall, place: string): never {
    this.newAnswers.set(past.key, place);
    throw START_OVER;
  }

  /** Starts over if an earlier run already got a new answer at this point, and left it in the cache. */
  private takeKnownAnswer(gateway: Gateway, key: string): void {
    for (const past of this.pastCalls) {
      const place = this.placeOfNewAnswer(past, key);
      if (gateway.isCached?.(at(past.call, place))) this.startOverWith(past, place);
    }
  }

  /** The past calls that the instance has not been sent. An instance whose history differs from the trial's is replaced. */
  private missedCalls(): PastCall[] {
    const reached = this.pastCalls.findIndex(({ history }) => history === this.instance?.history);
    if (reached < 0 && this.instance?.history) this.close();
    return this.pastCalls.slice(reached + 1).filter(({ key }) => !this.fatalCalls.has(key));
  }

  /** Gets the instance ready for the call `key`. False means that the call's cached `failure` stands. */
  private async prepare(gateway: Gateway, call: StatefulCall, key: string, failure?: Result): Promise<boolean> {
    if (failure && (await this.failsAgain(gateway, call, failure))) return false;
    if (this.instance?.hasDiverged) this.close();
    if (failure) this.takeKnownAnswer(gateway, key);
    for (const past of this.missedCalls()) {
      const place = this.placeOfNewAnswer(past, key);
      const isNew = (result: Result): boolean => digestOfAnswer(result) !== past.answer;
      const { result } = await gateway.call(this.withSession(at(past.call, place)), {
        isResent: true,
        usable: isNew,
      });
      const instance = this.instance as Instance;
      instance.history = past.history;
      if (!isNew(result)) continue;
      const before = this.pastCalls[this.pastCalls.indexOf(past) - 1]?.history ?? '';
      instance.history = digest(before + past.key + place + digestOfAnswer(result));
      this.startOverWith(past, place);
    }
    return true;
  }

  /**
   * Every run retries a failed call, and most fail in the same way again, as for an order that does not exist. While
   * testing that, changed answers to earlier calls are ignored. Otherwise a tool that tells the time would make each
   * run start over, and pay for its model calls again.
   */
  private async failsAgain(gateway: Gateway, call: StatefulCall, failure: Result): Promise<boolean> {
    const resend = async (earlier: StatefulCall): Promise<string> =>
      digestOfAnswer((await gateway.call(this.withSession(earlier), { isResent: true, usable: () => false })).result);
    for (const past of this.missedCalls()) {
      const answer = await resend(past.call);
      const instance = this.instance as Instance;
      instance.history = past.history;
      instance.hasDiverged ||= answer !== past.answer;
    }
    return this.instance?.hasDiverged === true && (await resend(call)) === digestOfAnswer(failure);
  }
}
