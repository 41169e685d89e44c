// A metered agent or command is one call that holds the model calls which its code made.

import { costAt, isBilledByUsage } from '../models/cost.ts';
import { snapshotOf } from '../models/snapshot.ts';
import type { ChildCall, Metering, Model, ModelReply, Usage } from '../models/types.ts';
import { type Call, type CallRecord, type EffectKind, meterOf } from './effects.ts';

/** What a trial is charged for one model call. */
export type Billed = Pick<ChildCall, 'usage' | 'cost' | 'durationMs' | 'firstTokenMs' | 'at'> & { startMs?: number };

/** The model calls that these records stand for. Each stands for itself, for the calls that its code made, or for none. */
export function modelCallsOf(records: readonly { kind: EffectKind; record: CallRecord }[]): Billed[] {
  const calls: Billed[] = [];
  for (const { kind, record } of records) {
    if (record.children) for (const child of record.children) calls.push(child);
    else if (kind === 'model') calls.push(record);
  }
  return calls;
}

export function totalOf(children: readonly ChildCall[]): { usage: Usage | null; cost: number | null } {
  let total: Usage | null = { input: 0, output: 0 };
  let totalCost: number | null = 0;
  for (const { usage, cost } of children) {
    totalCost = totalCost === null || cost === null ? null : totalCost + cost;
    if (!usage) total = null;
    if (!usage || !total) continue;
    for (const part of ['input', 'output', 'cachedInput', 'cacheWrite', 'reasoning'] as const)
      if (usage[part]) total[part] = (total[part] ?? 0) + usage[part];
    if (usage.estimated) total.estimated = true;
  }
  return { usage: total, cost: totalCost };
}

/** A price in the spec holds for cached calls too, so that correcting it costs nothing. */
export function repriced(record: CallRecord, { models }: Metering): CallRecord {
  const children = (record.children ?? []).map((child) => {
    const price = models[child.listed ?? -1]?.settings.price;
    const { usage, cost, stop } = child;
    return price && isBilledByUsage(usage, cost, stop) ? { ...child, cost: costAt(price, usage) } : child;
  });
  return { ...record, ...totalOf(children), children };
}

/** The snapshots of models that gave a record's replies: the model's identity, the snapshot, and when. */
export function snapshotsOf(call: Call, record: CallRecord): [string, string, number][] {
  const snapshots: [string, string, number][] = [];
  const add = (model: Model | undefined, reply: ModelReply, at: number): void => {
    const snapshot = model && snapshotOf(model, reply);
    if (model && snapshot !== undefined) snapshots.push([model.identity, snapshot, at]);
  };
  if (record.children) {
    const models = meterOf(call)?.models ?? [];
    for (const child of record.children) add(models[child.listed ?? -1], { text: '', ...child }, child.at);
  } else if (call.kind === 'model') add(call.target, (record as CallRecord<'model'>).result, record.at);
  return snapshots;
}
