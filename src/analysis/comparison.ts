import {
  ALPHA,
  type Contrast,
  differenceOf,
  intervalOf,
  meanOf,
  type Scope,
  type Series,
  signOf,
} from '../stats/interval.ts';
import { sizeToDecide } from '../stats/power.ts';
import { repeatSpread, tidy } from '../stats/sample.ts';
import type { Figures } from './contestant.ts';
import type { Comparison, Difference, Estimate } from './summary.ts';

/** With this many cases a reader takes them for a sample, and the suite's interval is too narrow for that. */
const POPULATION_FROM = 30;

export function estimateOf(series: Series | undefined, scope?: Scope): Estimate | null {
  if (!series?.sample.trials) return null;
  const interval = intervalOf(meanOf(series, scope));
  const { sample } = series;
  return { mean: sample.mean, sd: repeatSpread(sample), low: interval?.low ?? null, high: interval?.high ?? null };
}

export function populationOf(quality: Series): Estimate | null {
  return quality.sample.cases >= POPULATION_FROM && quality.sample.freedom ? estimateOf(quality, 'population') : null;
}

function judged(contrast: Contrast, alpha: number, better: 1 | -1): Difference {
  const interval = intervalOf(contrast, alpha);
  const sign = signOf(contrast, alpha);
  return {
    delta: tidy(contrast.estimate),
    low: interval?.low ?? null,
    high: interval?.high ?? null,
    verdict: sign === 0 ? 'unclear' : sign === better ? 'better' : 'worse',
  };
}

/** `figures` minus `other`, as one of `among` comparisons. Null where they share no scored case. */
export function compare(figures: Figures, other: Figures, against: string, among: number): Comparison | null {
  const contrast = differenceOf(figures.quality, other.quality);
  if (!contrast) return null;
  const alpha = ALPHA / among;
  const difference = (figure: keyof Figures, better: 1 | -1, scope?: Scope): Difference | null => {
    const [first, second] = [figures[figure], other[figure]];
    const found = first && second && differenceOf(first, second, scope);
    return found ? judged(found, alpha, better) : null;
  };
  const quality = judged(contrast, alpha, 1);
  const repeat = Math.min(figures.quality.sample.repeat, other.quality.sample.repeat);
  const sampled = contrast.scope === 'suite' && contrast.cases >= POPULATION_FROM;
  return {
    against,
    cases: contrast.cases,
    paired: contrast.paired,
    quality,
    composite: difference('composite', 1),
    tokens: difference('tokens', -1),
    latency_ms: difference('latency', -1),
    cost_usd: difference('cost', -1),
    population: sampled ? difference('quality', 1, 'population') : null,
    to_decide: quality.verdict === 'unclear' ? sizeToDecide(contrast, contrast.estimate, repeat, alpha) : null,
  };
}
