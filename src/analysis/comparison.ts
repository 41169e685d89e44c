import { intervalOf, meanOf, onSharedCases, type Series, type VerdictScope } from '../stats/interval.ts';
import { repeatSpread, tidy } from '../stats/sample.ts';
import { runToDecide } from './advice.ts';
import type { Figures } from './harness-trials.ts';
import { type Gap, gapIn, type Method, type SeriesName } from './method.ts';
import { acrossSnapshots } from './snapshots.ts';
import type { Comparison, Difference, Estimate, Means } from './summary.ts';

export function estimateOf(series: Series | undefined, scope: VerdictScope): Estimate | null {
  if (!series?.sample.trials) return null;
  const interval = intervalOf(meanOf(series, scope));
  const { sample } = series;
  return { mean: sample.mean, sd: repeatSpread(sample), low: interval?.low ?? null, high: interval?.high ?? null };
}

function judged({ contrast, alpha, lead }: Gap): Difference {
  const interval = intervalOf(contrast, alpha);
  return {
    delta: tidy(contrast.estimate),
    low: interval?.low ?? null,
    high: interval?.high ?? null,
    level: interval ? tidy(1 - alpha) : null,
    verdict: lead > 0 ? 'better' : lead < 0 ? 'worse' : 'unclear',
  };
}

/** One side's means on the cases that the other side has too. */
function meansBeside(figures: Figures, other: Figures): Means {
  const mean = (series?: Series): number | null =>
    series ? onSharedCases(series, other.quality)[0].sample.mean : null;
  return {
    quality: mean(figures.quality),
    composite: mean(figures.composite),
    tokens: mean(figures.tokens),
    latency_ms: mean(figures.latency),
    cost_usd: mean(figures.cost),
  };
}

/** `figures` minus `other`. Null where they share no scored case. */
export function compare(figures: Figures, other: Figures, against: string, method: Method): Comparison | null {
  const inQuality = gapIn('quality', figures, other, method);
  if (!inQuality) return null;
  const { contrast } = inQuality;
  const modelChanged = acrossSnapshots([figures, other]);
  const judge = (gap: Gap): Difference =>
    modelChanged ? { ...judged(gap), low: null, high: null, level: null, verdict: 'unclear' } : judged(gap);
  const difference = (figure: SeriesName): Difference | null => {
    const gap = gapIn(figure, figures, other, method);
    return gap ? judge(gap) : null;
  };
  const quality = judge(inQuality);
  const isOpen = quality.verdict === 'unclear' && !modelChanged;
  return {
    against,
    cases: contrast.cases,
    paired: contrast.paired,
    model_changed: modelChanged,
    means: meansBeside(figures, other),
    against_means: meansBeside(other, figures),
    quality,
    composite: difference('composite'),
    tokens: difference('tokens'),
    latency_ms: difference('latency'),
    cost_usd: difference('cost'),
    to_decide: isOpen ? runToDecide(figures.quality, other.quality, method) : null,
  };
}
