// Whether each model can do the task at all, under the baseline harness.

import { flaggedTrials } from '../../analysis/findings/flags.ts';
import { countTrials, type HarnessTrials, harnessesOf } from '../../analysis/harness-trials.ts';
import { TrialTable } from '../../analysis/table.ts';
import { grid } from '../../engine/grid.ts';
import { runTrials } from '../../engine/schedule.ts';
import type { Model } from '../../models/types.ts';
import type { Gateway } from '../../plan/effects.ts';
import type { Graph, Plan, Step, Variant } from '../../plan/plan.ts';
import { modelsIn, promptedIn } from '../../plan/queries.ts';
import type { Flag } from '../../results/trial.ts';
import { headerOf } from '../../run/header.ts';
import type { Session } from '../../run/session.ts';
import { conductIn } from '../../scoring/conduct.ts';
import { fixed } from '../../spec/compile/value.ts';
import { tidy } from '../../stats/sample.ts';
import { amount } from '../../text/wording.ts';
import type { Specimen } from './grader.ts';
import type { CalibrationTest } from './report.ts';

const DEFAULT_BAND = [0.2, 1] as const;
const UNDELIVERED: Flag[] = ['empty', 'all-reasoning', 'truncated', 'overflow', 'model-refused', 'crashed'];

function writtenBy(model: Model, graph: Graph): Graph {
  const recast = (step: Step): Step => {
    if ('graph' in step) return { ...step, graph: writtenBy(model, step.graph) };
    return step.kind === 'prompt' ? { ...step, model: fixed(model), candidates: [model] } : step;
  };
  return { ...graph, steps: graph.steps.map(recast) };
}

/** The baseline once for each model that writes in any harness, its own first. Each is named after its model. */
export function baselineVariants(baseline: Variant, variants: Variant[]): Variant[] {
  const own = promptedIn(baseline);
  if (own.length === 0) return [baseline];
  return [...new Set([...own, ...variants.flatMap(promptedIn)])].map((model) => {
    const graph = writtenBy(model, baseline.graph);
    return { ...baseline, graph, models: modelsIn(graph), info: { ...baseline.info, id: model.name } };
  });
}

function testOf(harness: HarnessTrials, plan: Plan, isBaseline: boolean): CalibrationTest {
  const [floor, ceiling] = plan.band ?? DEFAULT_BAND;
  const { mean, trials } = harness.quality.sample;
  const test = { subject: 'model', name: harness.info.id, wanted: `≥ ${floor}`, count: trials } as const;
  if (trials === 0) return { ...test, result: 'skipped', value: null };
  const value = tidy(mean);
  const undelivered = countTrials(harness, ({ outcome }) => outcome.flags?.some((flag) => UNDELIVERED.includes(flag)));
  const causes = flaggedTrials({ harnesses: [harness] }).map(({ message }) => message);
  const said = (result: 'fail' | 'warning', ...sentences: string[]): CalibrationTest => ({
    ...test,
    result,
    value,
    message: sentences.join(' '),
  });

  if (undelivered >= trials / 2) return said('fail', 'It seldom returns a whole deliverable.', ...causes);
  if (value < floor) {
    const seen = `It scores ${amount(value)} under ${plan.baseline}, below the floor of ${floor}.`;
    const advice =
      'The task may be beyond it. Use a stronger model, or set a lower `band` if the task is meant to be so hard.';
    // Without a `band` the floor is only our guess.
    return said(plan.band || value === 0 ? 'fail' : 'warning', seen, advice, ...causes);
  }
  if (undelivered > 0) return said('warning', ...causes);
  if (isBaseline && value > ceiling)
    return said(
      'warning',
      `It scores above the band’s top of ${ceiling}, which leaves a harness little to gain. Add harder cases.`,
    );
  return { ...test, result: 'pass', value };
}

interface Floor {
  tests: CalibrationTest[];
  /** The first model's first output, by case id. */
  written: Map<string, Specimen>;
  errors: string[];
}

/** `plan.variants` are those of `baselineVariants`. */
export async function floorTests(
  plan: Plan,
  gateway: Gateway,
  { window, stop }: Pick<Session, 'stop' | 'window'>,
): Promise<Floor> {
  const table = new TrialTable(headerOf(plan, false));
  const written = new Map<string, Specimen>();
  await runTrials(plan, grid(plan), gateway, {
    window,
    stop,

    onTrial({ trial, trace }) {
      const { output, files } = trace;
      table.add(trial);
      if (trial.repeat === 1 && trial.harness === plan.variants[0]?.info.id && trial.outcome.status === 'delivered')
        written.set(trial.case, {
          item: plan.cases.at(trial.caseIndex),
          output,
          files,
          conduct: conductIn(trace),
          conductFrom: 'trial',
          repeat: 1,
        });
    },
  });
  const tests = harnessesOf(table).map((harness, at) => testOf(harness, plan, at === 0));
  return { tests, written, errors: table.results.flatMap(({ outcome }) => outcome.message ?? []) };
}
