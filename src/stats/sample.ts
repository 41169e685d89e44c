/** One figure of one harness over its trials, with the moments that every interval needs. */
export interface Sample {
  /** By case, then repeat. NaN where a trial has no score. */
  values: Float64Array;
  repeat: number;
  /** NaN where a case has no score. */
  caseMeans: Float64Array;
  /** Cases with a score. */
  cases: number;
  trials: number;
  /** The mean of the case means, so that a case with missing trials weighs as much as any other. */
  mean: number;
  /** Degrees of freedom within cases. */
  freedom: number;
  /** The effective sample size. It is under `trials` where some cases have more scores than others. */
  size: number;
  /** Of `mean`, from the spread within cases. */
  variance: number;
}

/** Drops the last bits of a sum, so that the mean of three times 0.1 is 0.1 and equal means tie. */
export function tidy(value: number): number {
  return Number(value.toPrecision(13));
}

export function sampleOf(values: Float64Array, repeat: number): Sample {
  const caseMeans = new Float64Array(values.length / repeat);
  let cases = 0;
  let trials = 0;
  let total = 0;
  let inverses = 0;
  let squares = 0;
  for (let index = 0; index < caseMeans.length; index++) {
    let scored = 0;
    let mean = 0;
    for (let at = index * repeat; at < (index + 1) * repeat; at++) {
      const value = values[at] as number;
      if (Number.isNaN(value)) continue;
      const step = value - mean;
      mean += step / ++scored;
      squares += step * (value - mean);
    }
    caseMeans[index] = scored ? mean : NaN;
    if (!scored) continue;
    cases++;
    trials += scored;
    total += mean;
    inverses += 1 / scored;
  }
  const freedom = trials - cases;
  const size = (cases * cases) / inverses;
  const variance = squares / (freedom * size);
  return { values, repeat, caseMeans, cases, trials, mean: tidy(total / cases), freedom, size, variance };
}

/** The sample of just these cases, in this order. */
export function pickCases({ values, repeat }: Sample, cases: readonly number[]): Sample {
  const picked = new Float64Array(cases.length * repeat);
  for (let at = 0; at < picked.length; at++) {
    picked[at] = values[(cases[Math.floor(at / repeat)] as number) * repeat + (at % repeat)] as number;
  }
  return sampleOf(picked, repeat);
}

/** Trial by trial, the mean of samples of one layout. A trial that any of them lacks is missing. */
export function pool(samples: readonly Sample[]): Sample {
  const first = samples[0] as Sample;
  if (samples.length === 1) return first;
  const totals = new Float64Array(first.values.length);
  for (const { values } of samples) {
    for (let at = 0; at < totals.length; at++) totals[at] = (totals[at] as number) + (values[at] as number);
  }
  return sampleOf(
    totals.map((total) => total / samples.length),
    first.repeat,
  );
}

/** The sample standard deviation of the per-repeat means. Null where fewer than two repeats have a score. */
export function repeatSpread({ values, repeat }: Sample): number | null {
  if (repeat < 2) return null;
  const means = new Float64Array(repeat);
  for (let index = 0; index < repeat; index++) {
    let scored = 0;
    let total = 0;
    for (let at = index; at < values.length; at += repeat) {
      const value = values[at] as number;
      if (Number.isNaN(value)) continue;
      scored++;
      total += value;
    }
    means[index] = tidy(total / scored);
  }
  const { variance, size, freedom } = sampleOf(means, repeat);
  return freedom ? tidy(Math.sqrt(variance * size)) : null;
}
