// What a harness's trials say besides its five figures: criteria, flags, decisions and passes.

import { byKey } from '../language/json.ts';
import { chanceOfAll, wilson } from '../stats/proportion.ts';
import { type Sample, sampleOf, tidy } from '../stats/sample.ts';
import { sumOf } from './groups.ts';
import {
  columnOf,
  countTrials,
  delivers,
  type HarnessTrials,
  passes,
  type Tally,
  trialsInCase,
} from './harness-trials.ts';
import type { Decisions, Passes, Rate, SpendSummary } from './summary.ts';
import type { Totals } from './table.ts';

const LONGEST_PASS_CURVE = 100;
const MOST_FLAKY_NAMED = 20;

/** The mean of each named value, over the trials that have it. */
export function meansByName(
  tallies: Tally[],
  valuesOf: (tally: Tally) => Iterable<readonly [string, number | null]>,
): Record<string, number> {
  const sums = new Map<string, { total: number; share: number }>();
  for (const tally of tallies) {
    for (const [name, value] of valuesOf(tally)) {
      if (value === null) continue;
      const sum = sums.get(name) ?? { total: 0, share: 0 };
      sum.total += value * tally.share;
      sum.share += tally.share;
      sums.set(name, sum);
    }
  }
  return Object.fromEntries([...sums].map(([name, { total, share }]) => [name, tidy(total / share)]));
}

/** Trials by name, in alphabetical order. */
export function countsByName(tallies: Tally[], namesOf: (tally: Tally) => string[]): Record<string, number> {
  const counts = new Map<string, number>();
  for (const tally of tallies) {
    for (const name of new Set(namesOf(tally))) counts.set(name, (counts.get(name) ?? 0) + tally.count);
  }
  return Object.fromEntries([...counts].sort(byKey));
}

/** The totals, divided among this many trials. Null where no trial had any. */
export function spendOf(parts: Totals[], trials: number): SpendSummary | null {
  if (!parts.some((part) => part.trials)) return null;
  const each = (key: keyof Totals, unit = 1): number => tidy(sumOf(parts, (part) => part[key]) / unit / trials);
  const known = (value: number): number | null => (Number.isNaN(value) ? null : value);
  return {
    calls: each('calls'),
    tokens: known(each('tokens')),
    cost_usd: known(each('picodollars', 1e12)),
    latency_ms: each('microseconds', 1000),
  };
}

/** The error that the trial could make, or `unclear` where it gave no decision in time. */
export function riskOf({
  outcome: { decision, status },
}: Pick<Tally, 'outcome'>): Exclude<keyof Decisions, 'cost'> | undefined {
  if (!decision) return undefined;
  if (decision.late) return 'late_accept';
  if (status === 'unclear') return 'unclear';
  return decision.expected === 'reject' ? 'false_accept' : 'false_reject';
}

/** Whether a trial under a `decision` criterion made that error. An empty output is a rejection. */
export function erred(tally: Pick<Tally, 'outcome'>): boolean {
  const risk = riskOf(tally);
  return risk === 'unclear' || delivers(tally.outcome) !== (risk === 'false_reject');
}

/**
 * How many cases these trials are worth (Kish's effective size). A gate mostly treats a case the same each time,
 * so its repeats sharpen the rate but must not narrow the interval.
 */
function effectiveCases(harness: HarnessTrials, risk: keyof Decisions): number {
  const { repeat } = harness.quality.sample;
  const atRisk = columnOf(harness, (result) => (riskOf(result) === risk ? 1 : NaN));
  let trials = 0;
  let squares = 0;
  for (let index = 0; index < atRisk.length / repeat; index++) {
    const inCase = trialsInCase(atRisk, index, repeat);
    trials += inCase;
    squares += inCase * inCase;
  }
  return (trials * trials) / squares;
}

export function decisionsOf(harness: HarnessTrials): Decisions | null {
  const decided = harness.scored.filter(riskOf);
  if (!decided.length) return null;
  const rate = (risk: keyof Decisions): Rate => {
    const of = countTrials(harness, (tally) => riskOf(tally) === risk);
    const count = countTrials(harness, (tally) => riskOf(tally) === risk && erred(tally));
    const cases = of && effectiveCases(harness, risk);
    return { count, of, ...(wilson((count / of) * cases, cases) ?? { low: null, high: null }) };
  };
  const price = (tally: Tally): number => {
    const risk = riskOf(tally) ?? 'unclear';
    return erred(tally) ? (tally.outcome.decision?.costs?.[risk === 'late_accept' ? 'false_accept' : risk] ?? 0) : 0;
  };
  const priced = decided.some((tally) => tally.outcome.decision?.costs);
  return {
    false_accept: rate('false_accept'),
    false_reject: rate('false_reject'),
    late_accept: rate('late_accept'),
    unclear: rate('unclear').of,
    cost: priced ? (meansByName(decided, (tally) => [['cost', price(tally)]]).cost as number) : null,
  };
}

/** Whether "pass" means something in this run: every score is 0 or 1, or the rubric says what passes. */
export function isPassFail(harnesses: HarnessTrials[]): boolean {
  return harnesses.every(({ scored }) =>
    scored.every(({ quality, outcome }) => quality === 0 || quality === 1 || outcome.threshold < 1),
  );
}

/** Whether each criterion is met or not, so that a pass is an output with no fault. */
export function isChecklist(harnesses: HarnessTrials[]): boolean {
  return harnesses.every(({ scored }) =>
    scored.every(({ outcome }) => outcome.criteria.every(({ score }) => !score || score === 1)),
  );
}

/** 1 for each trial that passed, and 0 for each that failed. */
export function passSample(harness: HarnessTrials): Sample {
  if (harness.scored.every((tally) => tally.quality === Number(passes(tally)))) return harness.quality.sample;
  const passed = columnOf(harness, (result) => Number(passes(result)));
  return sampleOf(passed, harness.quality.sample.repeat);
}

/** The unbiased estimates of Chen et al. (2021) and Yao et al. (2024), for the largest k that every case allows. */
export function passesOf(harness: HarnessTrials, caseIds: readonly (string | undefined)[]): Passes | null {
  const { values, repeat, caseMeans, cases, mean } = passSample(harness);
  if (!cases) return null;
  let k = repeat;
  for (let index = 0; index < caseMeans.length; index++) k = Math.min(k, trialsInCase(values, index, repeat) || k);
  let any = 0;
  let all = 0;
  const byK = new Array<number>(Math.min(k, LONGEST_PASS_CURVE)).fill(0);
  const flaky: string[] = [];
  for (let index = 0; index < caseMeans.length; index++) {
    const tries = trialsInCase(values, index, repeat);
    if (!tries) continue;
    const passed = Math.round((caseMeans[index] as number) * tries);
    any += 1 - chanceOfAll(tries - passed, tries, k);
    all += chanceOfAll(passed, tries, k);
    for (let drawn = 0, chance = 1; drawn < Math.min(passed, byK.length); drawn++) {
      chance *= (passed - drawn) / (tries - drawn);
      byK[drawn] = (byK[drawn] as number) + chance;
    }
    if (passed && passed < tries) flaky.push(caseIds[index] as string);
  }
  return {
    k,
    rate: mean,
    at_k: tidy(any / cases),
    all_k: tidy(all / cases),
    all_by_k: byK.map((sum) => tidy(sum / cases)),
    flaky: flaky.length,
    flaky_cases: flaky.slice(0, MOST_FLAKY_NAMED),
  };
}
