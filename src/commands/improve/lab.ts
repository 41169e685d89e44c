// Runs the trials and the proposer's calls of one `improve`, and keeps count of what they have used.
import { resolve } from 'node:path';
import type { CaseList } from '../../datasets/list.ts';
import type { Model } from '../../models/types.ts';
import type { Plan, Variant } from '../../plan/plan.ts';
import { type RunOptions, type RunResult, runPlan } from '../../run/run-plan.ts';
import { Session, storeFor } from '../../run/session.ts';
import type { RunsFolder } from '../../store/folder.ts';
import { CallError } from '../../system/errors.ts';
import { digest } from '../../system/hash.ts';
import type { Ask } from './proposals/rewrite.ts';

/** An amount of each thing that `improve` can be bounded by. Infinity where it is not. */
export interface SearchBudget {
  trials: number;
  usd: number;
}

export class Lab {
  readonly used = { trials: 0, sent: 0, cached: 0, usd: 0 as number | null };
  readonly runs: string[] = [];

  constructor(
    private readonly plan: Plan,
    readonly folder: RunsFolder,
    private readonly options: RunOptions,
    readonly budget: SearchBudget,
  ) {}

  get left(): SearchBudget {
    const { budget, used } = this;
    return { trials: budget.trials - used.trials, usd: Math.max(0, budget.usd - (used.usd ?? 0)) };
  }

  get isInterrupted(): boolean {
    return this.options.signal?.aborted === true;
  }

  private optionsWithin(usd: number): RunOptions {
    return { ...this.options, budget: Number.isFinite(usd) ? usd : undefined };
  }

  private count({ sent, cached }: { sent: number; cached: number }, usd: number | null): void {
    const { used } = this;
    used.sent += sent;
    used.cached += cached;
    used.usd = used.usd === null || usd === null ? null : used.usd + usd;
  }

  /** Runs some of a plan's variants, the first as the baseline. */
  async run(
    stage: string,
    plan: Plan,
    variants: Variant[],
    cases: CaseList,
    repeat: number,
    { usd = this.left.usd, trials: maxTrials, isRace }: Partial<SearchBudget> & { isRace?: boolean } = {},
  ): Promise<RunResult> {
    const baseline = (variants[0] as Variant).info.id;
    const name = `${plan.name}-improve-${stage}`;
    const part = { ...plan, name, variants, baseline, cases, repeat, scope: 'population' as const };
    const result = await runPlan({ ...part, band: undefined, expect: [], findings: [] }, this.folder, {
      ...this.optionsWithin(usd),
      race: isRace,
      maxTrials,
      // No stage takes a head start from another, so a second attempt makes the choices of the first.
      command: digest(`improve ${resolve(this.plan.path)}`),
    });
    const { run, trials, calls, spent_usd: spent } = result.summary;
    this.runs.push(run);
    this.used.trials += trials.scored + trials.errors;
    this.count(calls, spent);
    return result;
  }

  /** Lends `work` a way to ask the model, through the cache and within `usd`. */
  async asking<T>(model: Model, usd: number, work: (ask: Ask) => Promise<T>): Promise<T> {
    const session = await Session.open(this.plan, this.optionsWithin(usd));
    const gateway = session.gateway(await storeFor(this.plan, this.folder, this.options));
    // A harness's own model may be set to give a word or two, which is no room for a prompt.
    const { max_tokens: _, stop: __, ...unlimited } = model.sampling;
    const isBorrowed = this.plan.variants.some(({ models }) => models.includes(model));
    const ask: Ask = async (content) => {
      const request = {
        messages: [{ role: 'user' as const, content }],
        sampling: isBorrowed ? unlimited : model.sampling,
      };
      try {
        const sampleId = { case: 'improve', repeat: 1, place: '' };
        return (await gateway.call({ kind: 'model', target: model, request, sampleId })).result.text;
      } catch (error) {
        if (error instanceof CallError)
          this.options.notify?.(this.plan.secrets.hideForDisplay(`A rewrite is left out: ${error.message}`));
        else if (!this.isInterrupted) throw error;
        return undefined;
      }
    };
    try {
      return await work(async (content) => this.plan.secrets.hideForDisplay(await ask(content)));
    } finally {
      this.count(gateway.traffic, session.spentOn(gateway.traffic));
      await session.close();
    }
  }
}
