import jStat from 'jstat';

// Each quantile is found by iteration, and a run asks for the same few again and again.
const known = new Map<number, Map<number, number>>();

/** Student's t; with infinite degrees of freedom, the standard normal. */
export function tQuantile(probability: number, freedom: number): number {
  let byFreedom = known.get(probability);
  if (!byFreedom) {
    byFreedom = new Map();
    known.set(probability, byFreedom);
  }
  let quantile = byFreedom.get(freedom);
  if (quantile === undefined) {
    quantile = freedom === Infinity ? jStat.normal.inv(probability, 0, 1) : jStat.studentt.inv(probability, freedom);
    byFreedom.set(freedom, quantile);
  }
  return quantile;
}

export function normalQuantile(probability: number): number {
  return tQuantile(probability, Infinity);
}
