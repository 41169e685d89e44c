// What `check` finds, as `--json` prints it.
import type { CHECK_METRICS, MetricAnswer } from '../../analysis/regression.ts';
import type { SpecChange } from '../../analysis/spec-changes.ts';
import type { Summary } from '../../analysis/summary.ts';
import type { Finding } from '../../results/run.ts';
import type { RegressionVerdict } from '../../stats/regression.ts';

export type CheckMetric = (typeof CHECK_METRICS)[number];
/** `uncompared` is for a change that could not be measured against the base. It never passes. */
type CheckVerdict = RegressionVerdict | 'unchanged' | 'uncompared';
export type HarnessVerdict = CheckVerdict | 'added' | 'removed';

export interface MetricCheck extends Omit<MetricAnswer, 'verdict' | 'topUpTo' | 'toDecide'> {
  verdict: RegressionVerdict | 'uncompared';
  metric: CheckMetric;
  to_decide: MetricAnswer['toDecide'];
}

/** A criterion or a case whose mean score fell. */
export interface Drop {
  name: string;
  /** The start of a case's fields, where its id is only a digest. */
  label?: string;
  base: number;
  candidate: number;
}

export interface HarnessCheck {
  id: string;
  /** The worst of its metrics' verdicts. */
  verdict: HarnessVerdict;
  /** Its id in the base, where that is another. */
  was?: string;
  /** Why it is `uncompared` or `inconclusive`, where its figures do not tell. */
  reason?: string;
  /** Where it is declared, unless it was removed. */
  at?: { file: string; line?: number };
  // The rest is there where it was run and found to differ.
  /** How many stages were run. */
  looks?: 1 | 2;
  repeat?: number;
  metrics?: MetricCheck[];
  /** The largest drops first. */
  drops?: { criteria: Drop[]; cases: Drop[] };
}

export interface CaseCounts {
  /** Those on which both sides are compared. */
  shared: number;
  /** Of those, the ones with other tags, or with more columns or fewer. */
  reshaped: number;
  added: number;
  removed: number;
  /** They kept their id, but a harness sees other fields. */
  changed: number;
  /** Shared ones whose gold answer, hidden columns or rubric differ. */
  regraded: number;
}

export interface CheckReport extends Pick<Summary, 'calls' | 'spent_usd' | 'errors' | 'trials' | 'stopped' | 'scale'> {
  name: string;
  spec: string;
  base: { given: string; commit: string | null };
  simulated: boolean;
  /** Whether every trial that was planned has a score. */
  complete: boolean;
  /** The worst of the harnesses' verdicts. */
  verdict: CheckVerdict;
  tolerance: number;
  harnesses: HarnessCheck[];
  cases: CaseCounts;
  spec_changes: SpecChange[];
  file_changes: SpecChange[];
  /** The ids of the stored runs, one for each stage. */
  runs: string[];
  findings: Finding[];
}

export function worstOf(checks: { verdict: HarnessVerdict }[]): CheckVerdict {
  const order = ['regressed', 'uncompared', 'inconclusive', 'pass'] as const;
  return order.find((verdict) => checks.some((check) => check.verdict === verdict)) ?? 'unchanged';
}

const alwaysFails = (verdict: HarnessVerdict): boolean => verdict === 'regressed' || verdict === 'uncompared';

/** Made-up replies cannot show a regression, so a simulated check fails only where nothing could be compared. */
export function fails(verdict: HarnessVerdict, simulated: boolean, isStrict: boolean): boolean {
  if (simulated) return verdict === 'uncompared';
  return alwaysFails(verdict) || (isStrict && verdict === 'inconclusive');
}

export const needsAttention = ({ verdict }: HarnessCheck): boolean =>
  alwaysFails(verdict) || verdict === 'inconclusive';
