// What a `pairwise` criterion shows of a harness.
import { type CriterionScore, shareOfWin, type TrialOutcome } from '../results/trial.ts';
import { scoreSeries, type VerdictScope } from '../stats/interval.ts';
import { sampleOf } from '../stats/sample.ts';
import { estimateOf } from './comparison.ts';
import { sumOf } from './groups.ts';
import { columnOf, type HarnessTrials } from './harness-trials.ts';
import type { WinRate } from './summary.ts';

/** The baseline has none. */
export function winRatesOf(harness: HarnessTrials, scope: VerdictScope): WinRate[] {
  const names = new Set<string>();
  for (const { outcome } of harness.scored)
    for (const { name, orders } of outcome.criteria) if (orders) names.add(name);
  return [...names].flatMap((criterion) => {
    const markIn = ({ criteria }: TrialOutcome): CriterionScore | undefined =>
      criteria.find(({ name }) => name === criterion);
    const shareIn = (outcome: TrialOutcome): number => {
      const mark = markIn(outcome);
      return mark ? shareOfWin(mark) : NaN;
    };
    const total = (figure: (share: number, mark?: CriterionScore) => number | boolean | undefined): number =>
      sumOf(harness.scored, ({ outcome, count }) => count * Number(figure(shareIn(outcome), markIn(outcome)) ?? 0));
    const scores = columnOf(harness, ({ outcome }) => shareIn(outcome));
    const rate = estimateOf(scoreSeries(sampleOf(scores, harness.quality.sample.repeat)), scope);
    if (!rate) return [];
    return {
      criterion,
      win_rate: rate,
      wins: total((share) => share > 0.5),
      ties: total((share) => share === 0.5),
      losses: total((share) => share < 0.5),
      judged: total((_, mark) => mark?.orders?.judged),
      order_changed: total((_, mark) => mark?.orders?.changed),
    };
  });
}
