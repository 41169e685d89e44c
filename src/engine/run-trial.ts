// A trial has two passes: its harness runs, and then what it delivered is scored.

import type { Gateway } from '../plan/effects.ts';
import type { Plan, Variant } from '../plan/plan.ts';
import { isLogged, isUntimed, rubricOf } from '../plan/queries.ts';
import { whenAllEnd } from '../system/promises.ts';
import { type Finished, scoreTrial, type UnscoredTrial } from './scoring/score-trial.ts';
import { play } from './state/play.ts';

/** A trial that has yet to run. */
export interface Job {
  variant: Variant;
  caseIndex: number;
  repeat: number;
}

async function runUnscored(plan: Plan, { variant, caseIndex, repeat }: Job, gateway: Gateway): Promise<UnscoredTrial> {
  const item = plan.withColumnAliases(plan.cases.at(caseIndex));
  const { run, snapshots } = await play(plan, variant, item, repeat, gateway);
  // A logged output was paid for elsewhere. Counted as 0, it would look cheaper and faster than any harness that is run.
  if (isLogged(variant)) {
    run.spend = { ...run.spend, tokens: null, cost: null };
    run.usage = undefined;
  }
  return {
    harness: variant.info.id,
    isUntimed: isUntimed(variant) || isLogged(variant),
    item,
    caseIndex,
    repeat,
    run,
    snapshots,
  };
}

/**
 * Gives each trial the baseline's run on its case and repeat. Where that is not among the jobs, as when a run leaves
 * the baseline out, it is run here. Its calls come from the cache if it has run before, and are paid for only once.
 */
async function addOpponents(
  plan: Plan,
  variant: Variant,
  jobs: Job[],
  trials: UnscoredTrial[],
  gateway: Gateway,
): Promise<void> {
  const rowOf = ({ caseIndex, repeat }: UnscoredTrial): string => `${caseIndex} ${repeat}`;
  // By its graph, since `check` renames variants.
  const ran = trials.filter((_, at) => jobs[at]?.variant.graph === variant.graph);
  const runs = new Map(ran.map((trial) => [rowOf(trial), trial.run]));
  for (const trial of trials) {
    const { item, caseIndex, repeat, run } = trial;
    if (run.failure || !rubricOf(plan.scoring, item).criteria.some(({ type }) => type === 'pairwise')) continue;
    trial.opponent = runs.get(rowOf(trial)) ?? (await runUnscored(plan, { variant, caseIndex, repeat }, gateway)).run;
    runs.set(rowOf(trial), trial.opponent);
  }
}

/**
 * Runs the harnesses of these trials, and then scores them. A failed measurement is a trial too. Only what should stop
 * the whole run is thrown, and only after the other harnesses have ended, so that their calls in flight are kept.
 */
export async function runTogether(plan: Plan, jobs: Job[], gateway: Gateway): Promise<Finished[]> {
  // By far the usual case, and one that needs no waiting for others.
  if (jobs.length === 1 && !plan.scoring.opponent)
    return [await scoreTrial(plan.scoring, await runUnscored(plan, jobs[0] as Job, gateway), gateway)];
  const unscored = await whenAllEnd(jobs.map((job) => runUnscored(plan, job, gateway)));
  if (plan.scoring.opponent) await addOpponents(plan, plan.scoring.opponent, jobs, unscored, gateway);
  return whenAllEnd(unscored.map((trial) => scoreTrial(plan.scoring, trial, gateway)));
}
