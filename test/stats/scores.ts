import { scoreSeries } from '../../src/stats/interval.ts';
import { sampleOf } from '../../src/stats/sample.ts';

export const times = (count, value) => Array.from({ length: count }, () => value);

/** Inner lists are cases; a short one lacks its last trials. */
export function scores(cases) {
  const repeat = Math.max(1, ...cases.map(({ length }) => length));
  const values = new Float64Array(cases.length * repeat).fill(NaN);
  for (const [index, trials] of cases.entries()) values.set(trials, index * repeat);
  return scoreSeries(sampleOf(values, repeat));
}
