import { setMaxListeners } from 'node:events';
import type { Executor } from '../../calls/executor.ts';
import { withKeysWithheld } from '../../calls/hiding.ts';
import { localExecutor } from '../../calls/live.ts';
import { PacedSender } from '../../calls/pacing/paced.ts';
import type { Model } from '../../models/types.ts';
import {
  type Call,
  type CallOptions,
  type CallRecord,
  type EffectKind,
  type Gateway,
  meterOf,
  type Outcome,
  type SampleId,
} from '../../plan/effects.ts';
import { Resources } from '../../system/resources.ts';
import type { Secrets } from '../../system/secrets.ts';

/** An agent with a higher `concurrency` gets its other processes as turns need them. */
const MOST_WARM = 8;

/** Makes the calls of one turn. Nothing is cached, and its calls end with its signal. */
export interface TurnGateway extends Gateway {
  /** The answered calls of metered code that no step has been charged for, as when the code is cut off. */
  uncharged: Set<CallRecord>;
  /** What models have been sent and have yet to answer. */
  unanswered: Map<SampleId, Call<'model'>>;
}

export interface CallSettings {
  concurrency: number;
  simulate?: boolean;
  /** There is one session, and so one turn at a time. */
  stdio?: boolean;
  notify: (message: string) => void;
}

export interface Calls {
  forTurn(signal: AbortSignal): TurnGateway;
  close(): Promise<void>;
}

/** All turns share the connections and the models' limits. */
export async function openCalls(
  { concurrency, simulate, stdio, notify }: CallSettings,
  secrets: Secrets,
  models: Model[],
): Promise<Calls> {
  const unansweredOf = new WeakMap<AbortSignal, TurnGateway['unanswered']>();
  const resources = new Resources();
  const local = localExecutor(concurrency, resources);
  try {
    for (const model of models.filter(({ agent, meter }) => agent && (meter || !simulate)))
      await (await import('./warm-up.ts')).warmUp(model, resources, stdio ? 1 : Math.min(concurrency, MOST_WARM));
  } catch (error) {
    await local.close();
    throw error;
  }
  const executor: Executor = {
    ...local,
    async execute(work, signal) {
      signal.throwIfAborted();
      const unanswered = unansweredOf.get(signal);
      if (work.kind === 'model' && !meterOf(work)) unanswered?.set(work.sampleId, work);
      return local.execute(work, signal).finally(() => unanswered?.delete(work.sampleId));
    },
  };
  const never = new AbortController().signal;
  const live = new PacedSender(executor, { concurrency, notify, lasting: true, stop: never, abort: never });
  const sender = simulate ? (await import('../../calls/simulate/simulate.ts')).simulatedSender(live) : live;

  function forTurn(signal: AbortSignal): TurnGateway {
    const unanswered: TurnGateway['unanswered'] = new Map();
    unansweredOf.set(signal, unanswered);
    setMaxListeners(0, signal);
    const uncharged: TurnGateway['uncharged'] = new Set();
    async function call<K extends EffectKind>(asked: Call<K>, options?: CallOptions<K>): Promise<CallRecord<K>> {
      signal.throwIfAborted();
      const withheld = withKeysWithheld(asked as Call, secrets);
      const made: CallRecord[] = [];
      const inner: Gateway = {
        async call(innerCall, innerOptions) {
          const record = await call(innerCall, innerOptions);
          uncharged.add(record);
          made.push(record);
          return record;
        },
      };
      const outcome = await sender.send({ ...(withheld?.call ?? asked), signal, inner } as Call, async (kept) => kept);
      // The step pays for the inner calls of its last try. Those of earlier tries stay uncharged.
      for (const record of made.slice(made.length - (outcome.children?.length ?? 0))) uncharged.delete(record);
      options?.onOutcome?.(outcome as Outcome<K>);
      const record = { ...outcome, durationMs: Math.round(outcome.durationMs), id: 0, at: Date.now() };
      return (withheld?.restore(record) ?? record) as CallRecord<K>;
    }
    return { unanswered, uncharged, call };
  }
  return { forTurn, close: () => sender.close() };
}
