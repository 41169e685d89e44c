// Adds up the calls that a run would send, with their tokens and cost.
import { askedBilling } from '../models/asked-billing.ts';
import { priceOf } from '../models/prices.ts';
import type { Model, Usage } from '../models/types.ts';
import { isAgentOrApp } from '../plan/queries.ts';
import type { Extreme } from './assume.ts';
import type { Unsent } from './stand-in.ts';

export type Range = Record<Extreme, number>;

export interface Outlay {
  calls: Range;
  tokens: Range;
  /** Null where a call goes to a model whose price is unknown. */
  cost_usd: Range | null;
  /** Of the calls whose price is known. */
  known_cost_usd: Range;
}

const FIGURES = ['calls', 'tokens', 'known_cost_usd'] as const;

export function noOutlay(): Outlay {
  // The two costs are one object, until a call with no price sets `cost_usd` to null.
  const cost = { least: 0, most: 0 };
  return { calls: { least: 0, most: 0 }, tokens: { least: 0, most: 0 }, cost_usd: cost, known_cost_usd: cost };
}

export function rounded<T extends Outlay>(outlay: T): T {
  const round = ({ least, most }: Range): Range => ({ least: Math.round(least), most: Math.round(most) });
  return { ...outlay, calls: round(outlay.calls), tokens: round(outlay.tokens) };
}

export async function expectedCost(model: Model, usage: Usage, billing = askedBilling(model)): Promise<number | null> {
  return isAgentOrApp(model) ? null : priceOf(model, usage, undefined, billing);
}

export class Bill {
  readonly total = noOutlay();
  readonly judge = noOutlay();
  readonly user = noOutlay();
  readonly unpriced = new Set<string>();
  waiting = 0;

  /** `scale` is how many of the run's trials each sampled one stands for. */
  constructor(private readonly scale: number) {}

  /** `harness` is charged, unless the call is the judge's or the user's. */
  async add(
    { model, usage, billing, scoring, isUser, isWaiting }: Unsent,
    harness: Outlay,
    extreme: Extreme,
  ): Promise<void> {
    const cost = await expectedCost(model, usage, billing);
    if (cost === null) this.unpriced.add(model.id);
    if (isWaiting && extreme === 'most') this.waiting += this.scale;
    const figures = { calls: isWaiting ? 0 : 1, tokens: usage.input + usage.output, known_cost_usd: cost ?? 0 };
    for (const outlay of [this.total, scoring ? this.judge : isUser ? this.user : harness]) {
      for (const name of FIGURES) outlay[name][extreme] += figures[name] * this.scale;
      if (cost === null) outlay.cost_usd = null;
    }
  }
}
