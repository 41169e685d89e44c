import { CallError } from '../errors.ts';
import { localPerformer } from '../gateway/live.ts';
import { PacedSender, type Performer, type Work } from '../gateway/paced.ts';
import type { Call, CallRecord, Draw, EffectKind, Gateway, Outcome, Sender } from '../gateway/types.ts';
import type { ModelRequest } from '../models/types.ts';

/** One turn's way to the world. Nothing is cached. */
export interface TurnGateway extends Gateway {
  /** What models have been sent and have yet to answer. */
  unanswered: Map<Draw, ModelRequest>;
}

export interface CallSettings {
  concurrency: number;
  simulate?: boolean;
  notify: (message: string) => void;
}

interface Owner extends Pick<TurnGateway, 'unanswered'> {
  signal: AbortSignal;
  onStart(): void;
}

const givesUp = (error: unknown): error is CallError => error instanceof CallError && error.kind === 'model';

/**
 * A run's sender, made to last. All turns share its connections and the models' limits, but a call ends with its own
 * turn, and no model is given up for good.
 */
export class Calls {
  private readonly owners = new WeakMap<Draw, Owner>();
  /** By target: settles once its latest call has started. */
  private readonly lines = new WeakMap<object, Promise<void>>();
  private readonly local: Performer;
  private sender: Sender;

  private constructor(
    private readonly settings: CallSettings,
    private readonly wrap: (live: Sender) => Sender,
  ) {
    this.local = localPerformer(settings.concurrency);
    this.sender = this.newSender();
  }

  static async open(settings: CallSettings): Promise<Calls> {
    const wrap = settings.simulate ? (await import('../gateway/simulate.ts')).simulatedSender : (live: Sender) => live;
    return new Calls(settings, wrap);
  }

  forTurn(signal: AbortSignal): TurnGateway {
    const unanswered: TurnGateway['unanswered'] = new Map();
    const call = <K extends EffectKind>(asked: Call<K>): Promise<CallRecord<K>> =>
      this.send(asked as Call, signal, unanswered) as Promise<CallRecord<K>>;
    return { unanswered, call };
  }

  close(): Promise<void> {
    return this.local.close();
  }

  private newSender(): Sender {
    const { concurrency, notify } = this.settings;
    const never = new AbortController().signal;
    const performer = { ...this.local, perform: (work: Work) => this.perform(work) };
    return this.wrap(new PacedSender(performer, { concurrency, notify, stop: never, abort: never }));
  }

  /** Calls wait here and enter the sender's queue one by one. There, those of ended turns would each use up a slot of `rpm`. */
  private async send(call: Call, signal: AbortSignal, unanswered: Owner['unanswered']): Promise<CallRecord> {
    const ahead = this.lines.get(call.target);
    let onStart = (): void => {};
    this.lines.set(call.target, new Promise((resolve) => (onStart = resolve)));
    await ahead;
    const { sender } = this;
    try {
      signal.throwIfAborted();
      this.owners.set(call.draw, { signal, unanswered, onStart });
      const outcome = await sender.send(call, async (kept) => kept);
      return { ...outcome, durationMs: Math.round(outcome.durationMs), id: 0, at: Date.now() };
    } catch (error) {
      // A sender stops calling a model after a long outage.
      if (givesUp(error) && sender === this.sender) {
        this.sender = this.newSender();
        this.settings.notify('The next turn will try it again.');
      }
      throw error;
    } finally {
      onStart();
    }
  }

  private async perform(work: Work): Promise<Outcome> {
    const { signal, unanswered, onStart } = this.owners.get(work.draw) as Owner;
    onStart();
    signal.throwIfAborted();
    if (work.kind === 'model') unanswered.set(work.draw, work.request);
    try {
      return await this.local.perform(work, signal);
    } catch (error) {
      // A server that is down, or a quota that is spent, fails this call alone.
      throw givesUp(error) ? new CallError('request', error.message) : error;
    } finally {
      unanswered.delete(work.draw);
    }
  }
}
