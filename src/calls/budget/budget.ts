import { askedBilling } from '../../models/asked-billing.ts';
import { priceOf } from '../../models/prices.ts';
import type { Model, ModelRequest } from '../../models/types.ts';
import type { Call, Outcome } from '../../plan/effects.ts';
import { CallError, type Problem, UsageError } from '../../system/errors.ts';
import { Fifo } from '../pacing/fifo.ts';
import { ReplyCap } from './reply-cap.ts';
import { mostInput, replyCount, statedOutput } from './worst-case.ts';

/** Money set aside for one call, over all its attempts. */
export interface Reservation {
  spend(perform: (call: Call<'model'>) => Promise<Outcome>): Promise<Outcome>;
  release(): void;
}

interface Account {
  cap: ReplyCap;
  /** The most that a call has cost beyond its worst case, as when a server ignores the cap. Later calls allow for it. */
  overrun: number;
  isSlowdownNoted?: true;
}

interface Claim {
  call: Call<'model'>;
  account: Account;
  /** USD for the prompt, and for each token of the reply. */
  fixed: number;
  perToken: number;
  /** The longest reply that the request allows, where it says. */
  stated?: number;
  resolve(reservation: Reservation): void;
  reject(reason: unknown): void;
}

const MILLION = 1_000_000;
/** Sums of prices are off in their last digits, which must not cost the call that just fits. */
const ROUNDING_USD = 1e-12;
const dollars = (usd: number): string => `$${Number(usd.toPrecision(3))}`;

/**
 * Some providers write a prompt to their cache unasked, and charge more for it. A call that asks for another tier may
 * also be served at the standard one.
 */
async function highestPrice(model: Model, request: ModelRequest, input: number, output: number): Promise<number> {
  const asked = askedBilling(request);
  let most = 0;
  for (const billing of asked.serviceTier ? [asked, undefined] : [asked])
    for (const cacheWrite of [0, input])
      most = Math.max(most, (await priceOf(model, { input, output, cacheWrite }, undefined, billing)) ?? Infinity);
  return most;
}

/** A ceiling on what a run pays. A call is sent only once its worst case is set aside. */
export class Budget {
  spent = 0;
  /** The largest gap so far between a call's worst case and its cost. This much of the budget can never be spent. */
  private margin = 0;
  private reserved = 0;
  private holders = 0;
  private readonly waiting = new Fifo<Claim>();
  private readonly accounts = new Map<Model, Account>();

  constructor(readonly limit: number) {}

  private get left(): number {
    return this.limit - this.spent + ROUNDING_USD;
  }

  /** Calls that cost up to this much together would all be sent. */
  get usable(): number {
    return this.left - this.margin;
  }

  /** Waits its turn while other calls hold money that they may not need. Rejects where that cannot make room. */
  async reserve(call: Call<'model'>, notify: (message: string) => void): Promise<Reservation> {
    const { target, request } = call;
    const account = this.accounts.get(target) ?? { cap: new ReplyCap(), overrun: 0 };
    this.accounts.set(target, account);
    const input = mostInput(target, request);
    const fixed = await highestPrice(target, request, input, 0);
    if (fixed === Infinity) {
      const fix = askedBilling(request).surcharged
        ? `The call asks for a dearer rate than the catalog has. Set models.${target.name}.price.`
        : 'Put it under `models` with a `price`, and list it in `meter`.';
      throw new CallError('spec', `--budget needs the price of ${target.id}, which is unknown. ${fix}`);
    }
    const perToken = request.wire?.api.endsWith('embeddings')
      ? 0
      : (((await highestPrice(target, request, input, MILLION)) - fixed) / MILLION) * replyCount(request);
    const stated = perToken === 0 ? 0 : statedOutput(request);
    return new Promise((resolve, reject) => {
      const claim = { call, account, fixed, perToken, stated, resolve, reject };
      if (fixed + perToken + account.overrun === 0) return resolve(this.grant(claim, 0, 0));
      this.waiting.push(claim);
      this.admit();
      if (this.waiting.first !== claim || stated !== undefined || account.isSlowdownNoted) return;
      account.isSlowdownNoted = true;
      notify(
        `--budget has room for few calls at a time to ${target.id}. Set models.${target.name}.max_tokens for more.`,
      );
    });
  }

  rejectWaiting(reason: unknown): void {
    for (const claim of this.waiting.drain()) claim.reject(reason);
  }

  private admit(): void {
    for (let claim = this.waiting.first; claim; claim = this.waiting.first) {
      const { call, account, perToken, stated } = claim;
      const { left } = this;
      const fixed = claim.fixed + account.overrun;
      const output = stated ?? account.cap.within(call.request, Math.floor((left - fixed) / perToken));
      const worst = fixed + output * perToken;
      const canFit = worst <= left;
      if (canFit && this.holders > 0 && worst > left - this.reserved) return;
      this.waiting.shift();
      if (canFit) claim.resolve(this.grant(claim, output, worst));
      else claim.reject(this.refusal(call.target));
    }
  }

  private grant({ call, account, fixed, perToken, stated }: Claim, output: number, worst: number): Reservation {
    this.reserved += worst;
    this.holders++;
    const foreseen = fixed + output * perToken;
    let held = worst;
    const charge = (cost: number): void => {
      this.spent += cost;
      this.reserved -= Math.min(held, cost);
      held -= Math.min(held, cost);
    };
    const pay = (outcome: Outcome): Outcome => {
      // A call that timed out may well be billed in full.
      const cost = outcome.cost ?? worst;
      account.overrun = Math.max(account.overrun, cost - foreseen);
      this.margin = Math.max(this.margin, (stated === undefined ? fixed : foreseen) - cost);
      charge(cost);
      return outcome;
    };
    const payForFailure = (error: unknown): never => {
      if (error instanceof CallError && error.cost !== undefined) charge(error.cost ?? worst);
      throw error;
    };
    return {
      spend: (perform) => {
        // A failed try that was billed has used some of the money, which must be set aside again.
        if (held < worst && worst - held > this.left - this.reserved) return Promise.reject(this.refusal(call.target));
        this.reserved += worst - held;
        held = worst;
        const paid = (sent: Call<'model'>): Promise<Outcome> => perform(sent).then(pay, payForFailure);
        return stated === undefined ? account.cap.send(call, output, paid) : paid(call);
      },
      release: () => {
        this.reserved = --this.holders === 0 ? 0 : this.reserved - held;
        this.admit();
      },
    };
  }

  private refusal(model: Model): CallError {
    const message = `What is left of --budget ${dollars(this.limit)} might not cover another call to ${model.id}.`;
    return new CallError('budget', `${message} The same command goes on from here.`);
  }
}

/** Rejects with a UsageError where the cost of a call to one of `models` cannot be bounded before it is sent. */
export async function createBudget(usd: number, models: Model[]): Promise<Budget> {
  const prices = await Promise.all(
    models.map((model) => priceOf(model, { input: MILLION, output: MILLION }, undefined, askedBilling(model))),
  );
  const problems = models.flatMap(({ name, id, meter, agent }, index): Problem[] => {
    const price = prices[index];
    if (meter) return [];
    if (agent && price !== 0) {
      const message = `--budget cannot bound the price of the agent ${id}, which makes calls of its own`;
      return [
        {
          message,
          fix: `Give it a \`meter\`, or, if it is free, set models.${name}.price to { input: 0, output: 0 }.`,
        },
      ];
    }
    if (price !== null) return [];
    const fix = `Set models.${name}.price to { input: …, output: … }, in USD per million tokens.`;
    return [{ message: `--budget needs the price of ${id}, which is unknown`, fix }];
  });
  // A cap of our own would differ from run to run, and the run that takes up a batch could not tell who cut a reply short.
  for (const { name, id, settings, sampling } of models) {
    if (settings.batch && statedOutput({ messages: [], sampling }) === undefined)
      problems.push({
        message: `--budget needs a cap on the replies of ${id}, since a whole batch is paid for at once`,
        fix: `Set models.${name}.max_tokens.`,
      });
  }
  if (problems.length > 0) throw new UsageError(problems);
  return new Budget(usd);
}
