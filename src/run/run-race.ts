// Runs a plan as a race: the trials that src/race asks for, through the same engine as any other run.
import type { Job } from '../engine/run-trial.ts';
import type { Schedule } from '../engine/schedule.ts';
import type { Finished } from '../engine/scoring/score-trial.ts';
import type { Plan, Variant } from '../plan/plan.ts';
import { modelsOf } from '../plan/queries.ts';
import { Race } from '../race/race.ts';
import type { RacedTrial } from '../race/standings.ts';
import type { RaceResult } from '../results/race.ts';
import { priceOfTrial, type Trial } from '../results/trial.ts';
import { UsageError } from '../system/errors.ts';
import { type Cache, headStart } from './head-start.ts';
import { DEFAULT_CONCURRENCY, type SessionOptions } from './session.ts';
import type { TrialRunner } from './trial-runner.ts';

const DEFAULT_MARGIN = 0.02;

export interface RaceOptions {
  /** In a race, the gap to the best that does not matter. Default 0.02. */
  margin?: number;
  /** The most trials that a race may choose. */
  maxTrials?: number;
}

type RaceSettings = RaceOptions & SessionOptions;

interface PreparedRace {
  /** What the run's header says of it. */
  rules: { margin: number };
  run(runner: TrialRunner, cache: Cache): Promise<RaceResult>;
}

/** Throws where the plan cannot be raced. */
export function prepareRace(plan: Plan, settings: RaceSettings): PreparedRace {
  refuseBatches(plan);
  const rules = { margin: settings.margin ?? DEFAULT_MARGIN };
  return { rules, run: (runner, cache) => runRace(plan, runner, { ...settings, ...rules }, cache) };
}

export function refuseBatches(plan: Plan): void {
  const model = modelsOf(plan).find(({ settings }) => settings.batch);
  if (!model) return;
  throw new UsageError({
    message: `a race chooses its trials from the results so far, and a batch to ${model.id} can take a day`,
    fix: `Add --set models.${model.name}.batch=false.`,
  });
}

function resultOf(trial: Trial): RacedTrial | null {
  const { caseIndex, quality, outcome, tokens, latencyMs, cost } = trial;
  if (quality === null) return null;
  const price = cost === null ? NaN : priceOfTrial(trial);
  return {
    caseIndex,
    quality,
    credited: outcome.credited,
    tokens: tokens ?? NaN,
    latency: latencyMs ?? NaN,
    cost: cost ?? NaN,
    price,
  };
}

const keyOf = (harness: string, { caseIndex, repeat }: Omit<Job, 'variant'>): string =>
  `${caseIndex} ${repeat} ${harness}`;

async function runRace(
  plan: Plan,
  runner: TrialRunner,
  { margin, concurrency = DEFAULT_CONCURRENCY, budget, maxTrials = Infinity }: RaceSettings & PreparedRace['rules'],
  cache: Cache,
): Promise<RaceResult> {
  const { variants, cases, repeat, composite } = plan;
  const race = new Race(
    { variants: variants.length, cases: cases.length, repeat, composite, margin, isThorough: budget !== undefined },
    concurrency,
  );

  const cached = await headStart(plan, cache);
  const known = new Map<string, RacedTrial | null>();
  const waiting = cached.toReversed();
  await runner.run([{ variants, hasNext: () => waiting.length > 0, next: () => waiting.splice(-1) }], ({ trial }) =>
    known.set(keyOf(trial.harness, trial), resultOf(trial)),
  );
  const placeOf = new Map(variants.map((variant, place) => [variant, place]));
  for (const job of cached) {
    const result = known.get(keyOf(job.variant.info.id, job));
    if (result !== undefined) race.addCached({ ...job, variant: placeOf.get(job.variant) as number }, result);
  }

  const underWay = new Map<string, (result: RacedTrial | null) => void>();
  let started = 0;
  const schedule: Schedule = {
    variants,
    hasNext: () => started < maxTrials && race.hasNext(),
    next(): Job[] {
      const [cell, report] = race.next();
      const variant = variants[cell.variant] as Variant;
      underWay.set(keyOf(variant.info.id, cell), report);
      started++;
      return [{ ...cell, variant }];
    },
  };
  await runner.run([schedule], ({ trial }: Finished) => {
    const key = keyOf(trial.harness, trial);
    underWay.get(key)?.(resultOf(trial));
    underWay.delete(key);
  });
  return race.finish(variants.map(({ info }) => info.id));
}
