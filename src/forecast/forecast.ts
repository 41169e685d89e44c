// What a run would send: the engine itself runs each trial on the cache, and on stand-ins past a miss.

import { sumOf } from '../analysis/groups.ts';
import { runTogether } from '../engine/run-trial.ts';
import { widthOf } from '../engine/schedule.ts';
import type { Model } from '../models/types.ts';
import { SCORING_PLACE, USER_PLACE, withoutState } from '../plan/cache-key.ts';
import type { Call } from '../plan/effects.ts';
import type { Plan, Variant } from '../plan/plan.ts';
import { calledBy, isAgentOrApp, stepsOf, trialCount } from '../plan/queries.ts';
import type { Trial } from '../results/trial.ts';
import { FEWER_STEPS, TOO_MANY_STEPS } from '../spec/step-limit.ts';
import type { Store } from '../store/store.ts';
import { UsageError } from '../system/errors.ts';
import { assume } from './assume.ts';
import { Bill, expectedCost, noOutlay, type Outlay, rounded } from './bill.ts';
import { RefusedCalls } from './refused-calls.ts';
import { type Assumption, StandIn } from './stand-in.ts';

interface HarnessForecast extends Outlay {
  id: string;
  cached: number;
  /** Its first model call, and the first call that the cache lacks. */
  first?: Call<'model'>;
  miss?: Call;
}

export interface Forecast extends Outlay {
  trials: number;
  /** The trials that were looked at. Where they are fewer than all, the figures are scaled up from them. */
  sampled: number;
  /** Model calls that the cache answers, a shared one once for each trial. */
  cached: number;
  /** Model calls that an earlier run sent in a batch. They are in the tokens and the cost, but not in `calls`. */
  waiting: number;
  /** A call that several harnesses share stands under the first of them. */
  harnesses: HarnessForecast[];
  judge: Outlay;
  /** Of the model that plays the user. */
  user: Outlay;
  /** The ids of the models to be called whose price is unknown. */
  unpriced: string[];
  assumptions: Assumption[];
}

const MOST_TURNS = 300;
/** Where trials fan out widely, fewer of them are looked at. */
const MOST_CALLS = 50_000;
const WIDE = 1000;

/** How many calls the trials of one case can have under way at once. */
const widthOfRow = ({ variants }: Plan): number => sumOf(variants, ({ graph }) => widthOf(graph));

/** Evenly spread rows of the grid of cases and repeats, the first and the last among them. */
function sampleRows(plan: Plan, mostTrials: number): { caseIndex: number; repeat: number }[] {
  const rows = plan.cases.length * plan.repeat;
  const affordable = Math.max(1, Math.floor(MOST_CALLS / widthOfRow(plan)));
  const count = Math.min(rows, affordable, Math.max(2, Math.floor(mostTrials / plan.variants.length)));
  return Array.from({ length: count }, (_, index) => {
    const row = count === 1 ? 0 : Math.round((index * (rows - 1)) / (count - 1));
    return { caseIndex: row % plan.cases.length, repeat: 1 + Math.floor(row / plan.cases.length) };
  });
}

/** The price of a like call to each model that a step picks as it runs. Others are left out, as the table is slow to load. */
async function routedPrices({ variants }: Plan): Promise<Map<Model, number | null>> {
  const routed = variants
    .flatMap(({ graph }) => stepsOf(graph))
    .map(calledBy)
    .flatMap((models) => (models.length > 1 ? models : []));
  const prices = new Map<Model, number | null>();
  for (const model of new Set(routed)) prices.set(model, await expectedCost(model, { input: 1000, output: 1000 }));
  return prices;
}

function isHarnessPrompt(call: Call): call is Call<'model'> {
  return call.kind === 'model' && ![SCORING_PLACE, USER_PLACE].includes(withoutState(call.sampleId.place));
}

/** Such a trial makes no calls, and so would look free. */
function requireWithinStepLimit({ harness, case: id, outcome }: Trial): void {
  if (outcome.message?.startsWith(TOO_MANY_STEPS))
    throw new UsageError({ message: `\`${harness}\` on the case \`${id}\`: ${TOO_MANY_STEPS}`, fix: FEWER_STEPS });
}

/** Sends nothing. Looks at about `mostTrials` trials, and rejects with a UsageError where a call is known to fail. */
export async function forecast(
  plan: Plan,
  store: Store,
  epoch: number,
  mostTrials: number,
  reask?: readonly string[],
): Promise<Forecast> {
  // A model that plays the user may take every turn that it is allowed, and each turn is as much work as a trial.
  const turns = plan.user && 'model' in plan.user ? plan.user.maxTurns : 1;
  const rows = sampleRows(plan, turns > 1 ? Math.min(mostTrials, MOST_TURNS) / turns : mostTrials);
  const scale = (plan.cases.length * plan.repeat) / rows.length;
  const harnesses = plan.variants.map(({ info }): HarnessForecast => ({ id: info.id, cached: 0, ...noOutlay() }));
  const bill = new Bill(scale);
  const assumptions = new Set<Assumption>();
  const refused = new RefusedCalls();
  const prices = await routedPrices(plan);
  const abridges = plan.user !== undefined || widthOfRow(plan) > WIDE;
  for (const extreme of ['most', 'least'] as const) {
    if (extreme === 'least' && bill.total.calls.most + bill.waiting === 0) break;
    const standIn = new StandIn(extreme, store, { epoch, reask, secrets: plan.secrets }, prices, abridges);
    const assumed = assume(plan, standIn);
    // `pairwise` runs the baseline for each of the others. It goes first, so that its calls are counted as its own.
    const isOpponent = ([, variant]: [number, Variant]): number => Number(variant === assumed.scoring.opponent);
    const ordered = [...assumed.variants.entries()].sort((a, b) => isOpponent(b) - isOpponent(a));
    for (const row of rows) {
      for (const [turn, [index, variant]] of ordered.entries()) {
        const harness = harnesses[index] as HarnessForecast;
        const cachedBefore = standIn.cached;
        standIn.startTrial(turn === 0);
        for (const { trial } of await runTogether(assumed, [{ variant, ...row }], standIn))
          if (!standIn.isGuessing()) requireWithinStepLimit(trial);
        for (const call of standIn.unsent) await bill.add(call, harness, extreme);
        if (standIn.unsent.some(({ model }) => isAgentOrApp(model))) assumptions.add('unmetered');
        if (extreme === 'least') continue;
        refused.note(variant.info.id, standIn.misses);
        harness.cached += (standIn.cached - cachedBefore) * scale;
        harness.first ??= standIn.calls.find(isHarnessPrompt);
        harness.miss ??= standIn.misses[0];
      }
    }
    refused.throwIfAny();
    for (const assumption of standIn.assumptions) assumptions.add(assumption);
  }

  for (const harness of harnesses) harness.cached = Math.round(harness.cached);
  return {
    ...rounded(bill.total),
    trials: trialCount(plan),
    sampled: plan.variants.length * rows.length,
    cached: sumOf(harnesses, ({ cached }) => cached),
    waiting: Math.round(bill.waiting),
    harnesses: harnesses.map(rounded),
    judge: rounded(bill.judge),
    user: rounded(bill.user),
    unpriced: [...bill.unpriced],
    assumptions: [...assumptions],
  };
}
