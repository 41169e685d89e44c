// The verdict of `check` on one metric of one harness. A drop that the first stage leaves unclear gets a second, with more repeats.

import { ALPHA, type Contrast, differenceOf, intervalOf, onSharedCases, type Series } from '../stats/interval.ts';
import { type RunSize, sizeToDecide } from '../stats/power.ts';
import { type RegressionVerdict, testForRegression } from '../stats/regression.ts';
import { tidy } from '../stats/sample.ts';
import { type Anchors, compositeOf } from './composite.ts';
import { sumOf } from './groups.ts';
import { harnessById } from './harness-trials.ts';
import { onCases, sharedCases } from './shared-cases.ts';
import type { TrialTable } from './table.ts';

export const CHECK_METRICS = ['quality', 'composite', 'tokens', 'cost'] as const;
export const DEFAULT_TOLERANCE = 0.05;

const TOP_UP_TRIALS = 30;
/** The share of the trials or cases that a pass may go without. */
export const MOST_MISSING = 0.1;

interface MetricQuestion {
  base: TrialTable;
  /** May be the same table as `base`. */
  candidate: TrialTable;
  /** The harness's id in `candidate`, and in `base` unless `baseHarness` is given. */
  harness: string;
  baseHarness?: string;
  /** The number of harnesses that are tested, among which the chance of a false alarm is divided. */
  changed: number;
  stage: 1 | 2;
  metric?: (typeof CHECK_METRICS)[number];
  /** For the composite: the base's, so that a change cannot move the scale that it is measured on. */
  anchors?: Anchors;
  /** The drop that still passes; for tokens and cost, the rise as a share of the base's mean. */
  tolerance?: number;
  /** The repeats of a second stage. Default: enough for 30 trials a side. */
  maxRepeat?: number;
}

/** Figures are null where the metric is unknown, or no case has a score on both sides. */
export interface MetricAnswer {
  verdict: RegressionVerdict;
  /** Means on the shared cases. */
  base: number | null;
  candidate: number | null;
  /** Candidate minus base, in the metric's own unit. */
  delta: number | null;
  low: number | null;
  high: number | null;
  /** The interval's confidence level, such as 0.975. */
  level: number | null;
  cases: number;
  /** The share of trials without a score, on the side that lacks more. */
  missing: number;
  /** After a first stage: run both sides with this many repeats, and test again. */
  topUpTo: number | null;
  /** Of an inconclusive verdict: the run that would decide, were the change and the noise as seen. */
  toDecide: RunSize | null;
}

/** So that more is better. */
function negated(contrast: Contrast): Contrast {
  return { ...contrast, estimate: -contrast.estimate, down: contrast.up, up: contrast.down };
}

/** One side's metric on the given cases, and the share of its trials there that have no score. */
function sideOf(
  table: TrialTable,
  id: string,
  cases: number[],
  { base, metric = 'quality', anchors }: MetricQuestion,
): { series?: Series; missing: number } {
  const harness = harnessById(table, id);
  const series =
    metric === 'composite' ? anchors && compositeOf(harness, base.header.composite.weights, anchors) : harness[metric];
  // A case on which no trial has arrived has no id yet, and so is not among the given ones.
  const planned = (cases.length + sumOf(table.caseIds, (id) => Number(id === undefined))) * table.header.repeat;
  const scored = onCases(harness.quality, cases).sample.trials;
  return { series: series && onCases(series, cases), missing: planned ? (planned - scored) / planned : 1 };
}

/** Whether both sides' trials are the same records, and so `unchanged`, is for the caller to say. */
export function checkMetric(question: MetricQuestion): MetricAnswer {
  const { base, candidate, harness, metric = 'quality', tolerance = DEFAULT_TOLERANCE } = question;
  const shared = sharedCases(base, candidate);
  const { series: before, missing: missingBefore } = sideOf(
    base,
    question.baseHarness ?? harness,
    shared.first,
    question,
  );
  const { series: after, missing: missingAfter } = sideOf(candidate, harness, shared.second, question);
  const missing = Math.max(missingBefore, missingAfter);
  const change = before && after && differenceOf(after, before);
  const unknown = {
    base: null,
    candidate: null,
    delta: null,
    low: null,
    high: null,
    level: null,
    topUpTo: null,
    toDecide: null,
  };
  if (!before || !after || !change) return { verdict: 'inconclusive', ...unknown, cases: 0, missing };

  const [baseMean, candidateMean] = onSharedCases(before, after).map(({ sample }) => sample.mean) as [number, number];
  const lessIsBetter = metric === 'tokens' || metric === 'cost';
  const gain = lessIsBetter ? negated(change) : change;
  const allowed = lessIsBetter ? tolerance * baseMean : tolerance;
  const alpha = ALPHA / Math.max(1, question.changed);
  const { verdict, suspect } = testForRegression(gain, allowed, alpha);
  const interval = intervalOf(change, alpha);
  const repeat = Math.min(base.header.repeat, candidate.header.repeat);
  const topUp = question.maxRepeat ?? Math.ceil(TOP_UP_TRIALS / change.cases);
  // A suspect drop is decided once the interval clears 0, and any other change once it clears the tolerance.
  const margin = suspect ? gain.estimate : gain.estimate + allowed;
  return {
    verdict: verdict === 'pass' && missing > MOST_MISSING ? 'inconclusive' : verdict,
    base: baseMean,
    candidate: candidateMean,
    delta: tidy(change.estimate),
    low: interval?.low ?? null,
    high: interval?.high ?? null,
    level: interval ? tidy(1 - alpha) : null,
    cases: change.cases,
    missing,
    topUpTo: question.stage === 1 && suspect && topUp > repeat ? topUp : null,
    toDecide: verdict === 'inconclusive' ? sizeToDecide(gain, margin, repeat, alpha) : null,
  };
}
