// The verdicts on the harnesses that changed, in at most two stages.
import { anchorsOf } from '../../analysis/composite.ts';
import { harnessById, harnessesOf } from '../../analysis/harness-trials.ts';
import { checkMetric } from '../../analysis/regression.ts';
import { acrossSnapshots } from '../../analysis/snapshots.ts';
import type { TrialTable } from '../../analysis/table.ts';
import type { Plan } from '../../plan/plan.ts';
import { caseLabel } from '../../report/case-label.ts';
import type { RunOptions } from '../../run/run-plan.ts';
import { tidy } from '../../stats/sample.ts';
import type { RunsFolder } from '../../store/folder.ts';
import { type CheckMetric, type Drop, type HarnessCheck, type MetricCheck, worstOf } from './report.ts';
import { baseId, differing, type Pair, runStage, type Stage } from './stage.ts';

const MOST_DROPS = 5;

export interface VerdictOptions extends Omit<RunOptions, 'fresh'> {
  /** What must not get worse. Default: quality. */
  metrics?: CheckMetric[];
  /** The drop that still passes; for tokens and cost, the rise as a share of the base's mean. Default: 0.05. */
  tolerance?: number;
  /** The repeats of a second stage. Default: enough for 30 trials a side. */
  maxRepeat?: number;
}

/** Whether a verdict rests on prices, so that a new `price` alone is a change. */
export function countsCost({ composite }: Plan, { metrics = [] }: VerdictOptions): boolean {
  return metrics.includes('cost') || (metrics.includes('composite') && composite.weights.cost > 0);
}

function largestDrops(all: { name: string; base?: number; candidate?: number }[]): Drop[] {
  return all
    .flatMap(({ name, base = NaN, candidate = NaN }) =>
      tidy(candidate - base) < 0 ? { name, base: tidy(base), candidate: tidy(candidate) } : [],
    )
    .sort((a, b) => a.candidate - a.base - (b.candidate - b.base))
    .slice(0, MOST_DROPS);
}

function dropsOf(id: string, { summary, run, base, candidate }: Stage): HarnessCheck['drops'] {
  const criteriaOf = (harness: string): Map<string, number> =>
    new Map(Object.entries(summary.harnesses.find((other) => other.id === harness)?.criteria ?? {}));
  const caseMeansOf = (table: TrialTable, harness: string): ArrayLike<number> =>
    harnessById(table, harness).quality.sample.caseMeans;
  const [criteria, before, after] = [criteriaOf(id), caseMeansOf(base, baseId(id)), caseMeansOf(candidate, id)];
  return {
    criteria: largestDrops(
      [...criteriaOf(baseId(id))].map(([name, mean]) => ({ name, base: mean, candidate: criteria.get(name) })),
    ),
    cases: largestDrops(base.caseIds.map((name = '', at) => ({ name, base: before[at], candidate: after[at] }))).map(
      (drop) => ({ ...drop, label: caseLabel(drop.name, () => run.caseAt(base.caseIds.indexOf(drop.name))?.fields) }),
    ),
  };
}

/** Gives a check for each pair whose trials differ, and the stages that were run. */
export async function decide(
  ground: Plan,
  pairs: Pair[],
  folder: RunsFolder,
  options: VerdictOptions,
): Promise<{ checks: Map<string, HarnessCheck>; stages: Stage[] }> {
  const { tolerance, maxRepeat, budget } = options;
  const metrics = [...new Set<CheckMetric>(options.metrics?.length ? options.metrics : ['quality'])];
  const first = await runStage(ground, pairs, folder, options);
  const changed = differing(pairs, first, countsCost(ground, options));
  const anchors = anchorsOf(harnessesOf(first.base), ground.composite.anchors);
  const checks = new Map<string, HarnessCheck>();

  /** Gives the repeats that a second stage needs, or 0. */
  const giveVerdict = ({ id }: Pair, stage: Stage, number: 1 | 2): number => {
    const { base, candidate } = stage;
    if (acrossSnapshots([harnessById(base, baseId(id)), harnessById(candidate, id)])) {
      checks.set(id, { id, verdict: 'uncompared', reason: 'Its replies come from two snapshots of one model.' });
      return 0;
    }
    const question = {
      base,
      candidate,
      harness: id,
      baseHarness: baseId(id),
      stage: number,
      anchors,
      tolerance,
      maxRepeat,
    };
    let topUp = 0;
    const answers = metrics.map((metric): MetricCheck => {
      const { topUpTo, toDecide, ...answer } = checkMetric({
        ...question,
        metric,
        changed: changed.length * metrics.length,
      });
      topUp = Math.max(topUp, topUpTo ?? 0);
      // Every trial has a score and there is still no figure, so more trials would not help.
      const isUnknown = answer.delta === null && answer.missing === 0;
      return { metric, ...answer, verdict: isUnknown ? 'uncompared' : answer.verdict, to_decide: toDecide };
    });
    const verdict = worstOf(answers);
    checks.set(id, {
      id,
      verdict,
      looks: number,
      repeat: base.header.repeat,
      metrics: answers,
      drops: dropsOf(id, stage),
    });
    return verdict === 'regressed' ? 0 : topUp;
  };

  const topUps = changed.map((pair) => giveVerdict(pair, first, 1));
  const suspects = changed.filter((_, at) => topUps[at]);
  if (suspects.length === 0 || first.summary.stopped) return { checks, stages: [first] };

  const repeat = Math.max(...topUps);
  options.notify?.(`A drop is suspected but not yet clear. Running again with ${repeat} repeats.`);
  const left = budget === undefined ? undefined : Math.max(0, budget - (first.summary.spent_usd ?? 0));
  const known = Object.entries(anchors).filter(([, anchor]) => anchor !== null);
  const composite = { ...ground.composite, anchors: Object.fromEntries(known) };
  const second = await runStage({ ...ground, repeat, composite }, suspects, folder, {
    ...options,
    budget: left,
  });
  // A budget can end before the first stage's trials are replayed, and less data must not replace more.
  const trialsBefore = suspects.length * 2 * ground.cases.length * ground.repeat;
  if (second.summary.trials.scored >= trialsBefore) for (const pair of suspects) giveVerdict(pair, second, 2);
  return { checks, stages: [first, second] };
}
