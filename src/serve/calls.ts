import { localPerformer } from '../gateway/live.ts';
import { PacedSender, type Performer } from '../gateway/paced.ts';
import type { Call, CallRecord, Draw, EffectKind, Gateway, Sender } from '../gateway/types.ts';
import type { ModelRequest } from '../models/types.ts';

/** One turn's way to the world. Nothing is cached, and its calls end with its signal. */
export class TurnGateway implements Gateway {
  /** What models have been sent and have yet to answer. */
  readonly unanswered = new Map<Draw, ModelRequest>();

  constructor(
    private readonly sender: Sender,
    private readonly turns: WeakMap<Draw, TurnGateway>,
    readonly signal: AbortSignal,
  ) {}

  async call<K extends EffectKind>(call: Call<K>): Promise<CallRecord<K>> {
    this.signal.throwIfAborted();
    this.turns.set(call.draw, this);
    return this.sender.send(call as Call, async (outcome) => {
      return { ...outcome, durationMs: Math.round(outcome.durationMs), id: 0, at: Date.now() } as CallRecord<K>;
    });
  }
}

export interface CallSettings {
  concurrency: number;
  simulate?: boolean;
  notify: (message: string) => void;
}

export interface Calls {
  forTurn(signal: AbortSignal): TurnGateway;
  close(): Promise<void>;
}

/** All turns share the connections and the models' limits. */
export async function openCalls({ concurrency, simulate, notify }: CallSettings): Promise<Calls> {
  const turns = new WeakMap<Draw, TurnGateway>();
  const local = localPerformer(concurrency);
  const performer: Performer = {
    ...local,
    async perform(work) {
      const { signal, unanswered } = turns.get(work.draw) as TurnGateway;
      signal.throwIfAborted();
      if (work.kind === 'model') unanswered.set(work.draw, work.request);
      return local.perform(work, signal).finally(() => unanswered.delete(work.draw));
    },
  };
  const closing = new AbortController();
  const live = new PacedSender(performer, { concurrency, stop: closing.signal, abort: closing.signal, notify });
  const sender = simulate ? (await import('../gateway/simulate.ts')).simulatedSender(live) : live;
  return {
    forTurn: (signal) => new TurnGateway(sender, turns, signal),
    close() {
      closing.abort();
      return sender.close();
    },
  };
}
