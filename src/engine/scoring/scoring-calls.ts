import type { Model } from '../../models/types.ts';
import { EVERY_TRIAL, SCORING_PLACE } from '../../plan/cache-key.ts';
import type { Call, CallOptions, CallRecord, EffectKind, Effects, Gateway } from '../../plan/effects.ts';
import type { Spend } from '../../results/trial.ts';
import type { Caller } from '../../scoring/types.ts';
import { noAnswer } from '../activity.ts';
import { type Charge, spendOf } from '../clock.ts';
import { noteSnapshots, type Snapshots } from '../snapshots.ts';

/** Makes and counts the calls that score one trial. Their cache keys name no harness, so equal outputs share a verdict. */
export class ScoringCalls implements Caller {
  private readonly charges: Pick<Charge, 'kind' | 'record'>[] = [];

  constructor(
    private readonly gateway: Gateway,
    private readonly caseId: string,
    private readonly repeat: number,
    private readonly snapshots: Snapshots = [],
  ) {}

  async call<K extends EffectKind>(
    kind: K,
    target: Effects[K]['target'],
    request: Effects[K]['request'],
    options?: CallOptions<K>,
  ): Promise<CallRecord<K>> {
    // A text has one embedding, whichever trial asks for it.
    const trial = 'embed' in request ? EVERY_TRIAL : { case: this.caseId, repeat: this.repeat };
    const call = { kind, target, request, sampleId: { ...trial, place: SCORING_PLACE } } as Call<K>;
    const record = await this.gateway.call(call, options);
    noteSnapshots(this.snapshots, call as Call, record);
    this.charges.push({ kind, record });
    if (kind === 'model' && (record as CallRecord<'model'>).result.stop === 'timeout') throw noAnswer(target as Model);
    return record;
  }

  get ids(): number[] {
    return this.charges.map(({ record }) => record.id);
  }

  get spend(): Spend | undefined {
    if (this.charges.length === 0) return undefined;
    // Sorted, because judges answer in any order and the last digit of a floating-point sum depends on the order.
    const judged = this.charges
      .filter(({ kind }) => kind === 'model')
      .sort((a, b) => (a.record.cost ?? 0) - (b.record.cost ?? 0));
    const latencyMs = judged.reduce((total, { record }) => total + record.durationMs, 0);
    return judged.length === 0 ? undefined : spendOf(judged, latencyMs);
  }
}
