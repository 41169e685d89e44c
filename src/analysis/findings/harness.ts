// Parts of a harness that did not do what they were put there for.
import type { Finding } from '../../results/run.ts';
import type { TrialOutcome } from '../../results/trial.ts';
import { listedNames, score, whole } from '../../text/wording.ts';
import { groupBy, sumOf } from '../groups.ts';
import { countTrials, type HarnessTrials, passes } from '../harness-trials.ts';
import { type Evidence, idsOf } from './evidence.ts';

/** No verifier is perfect: a few wrong passes in many say nothing. */
const TOLERATED_WRONG_PASSES = 0.1;

export function lenientVerifiers({ harnesses, summary }: Evidence): Finding[] {
  const lenient = harnesses
    .map((harness) => {
      const wrong = harness.scored.filter((tally) => tally.outcome.selfPassed && !passes(tally));
      return {
        id: harness.info.id,
        passed: countTrials(harness, ({ outcome }) => outcome.selfPassed),
        failed: sumOf(wrong, ({ count }) => count),
        points: sumOf(wrong, ({ count, quality }) => count * (quality as number)),
      };
    })
    .filter(({ failed, passed }) => failed > passed * TOLERATED_WRONG_PASSES);
  if (!lenient.length) return [];
  const total = (key: 'passed' | 'failed' | 'points'): number => sumOf(lenient, (each) => each[key]);
  const ids = lenient.map(({ id }) => id);
  const message =
    `The verifier of ${listedNames(ids)} passed what scoring fails: ${whole(total('failed'))} of the ` +
    `${whole(total('passed'))} outputs that it passed, with a mean score of ` +
    `${score(total('points') / total('failed'), summary.scale)}. It misses something that the rubric asks for. ` +
    'Give it a stricter rubric, a deterministic check or a stronger model.';
  return [{ code: 'lenient-verifier', message, harnesses: ids }];
}

/** For each step name, the harnesses in which that step passed the test in every trial. */
function stepsThatAlways<T>(
  harnesses: HarnessTrials[],
  stepsOf: (outcome: TrialOutcome) => Record<string, T> | undefined,
  test: (step: T) => boolean,
): [step: string, harnesses: string[]][] {
  // An ablation is meant to switch a branch or a loop off, so it gets no warning.
  const found = harnesses
    .filter(({ info }) => !info.ablation)
    .flatMap((harness) => {
      const always = new Map<string, boolean>();
      for (const { outcome } of harness.scored) {
        for (const [name, step] of Object.entries(stepsOf(outcome) ?? {})) {
          always.set(name, (always.get(name) ?? true) && test(step));
        }
      }
      return [...always.keys()]
        .filter((name) => always.get(name))
        .sort()
        .map((name) => ({ name, harness }));
    });
  return [...groupBy(found, ({ name }) => name)].map(([name, group]) => [name, idsOf(group.map((x) => x.harness))]);
}

export function branchesNeverTaken({ harnesses }: Evidence): Finding[] {
  return stepsThatAlways(
    harnesses,
    ({ branches }) => branches,
    (ran) => !ran,
  ).map(([step, ids]) => ({
    code: 'branch-never-taken',
    message:
      `Step \`${step}\` of ${listedNames(ids)} never ran: its \`if\` was false in every trial, so this run says ` +
      'nothing of it. Check that the condition can hold, or add cases that need the step.',
    harnesses: ids,
  }));
}

export function idleLoops({ harnesses }: Evidence): Finding[] {
  const loopsOf = ({ loops }: TrialOutcome): TrialOutcome['loops'] => loops;
  const neverFired = stepsThatAlways(harnesses, loopsOf, ({ rounds, done }) => done === true && rounds <= 1);
  const neverConverged = stepsThatAlways(harnesses, loopsOf, ({ done }) => done === false);
  return [
    ...neverFired.map(([step, ids]) => ({
      code: 'loop-never-fired',
      message:
        `Loop \`${step}\` of ${listedNames(ids)} never went round: \`until\` held after the first round of every ` +
        'trial, so it only added the price of its check. Tighten `until`, add harder cases, or drop the loop.',
      harnesses: ids,
    })),
    ...neverConverged.map(([step, ids]) => ({
      code: 'loop-never-converged',
      message:
        `Loop \`${step}\` of ${listedNames(ids)} never converged: \`until\` held in no trial, so each paid for ` +
        'every round. Check that `until` can be met and that each round sees the notes of the last, or lower `max`.',
      harnesses: ids,
    })),
  ];
}
