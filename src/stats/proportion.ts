import { normalQuantile } from './distributions.ts';
import { ALPHA, type Interval } from './interval.ts';

/** Wilson's score interval. Undefined where `of` is 0. */
export function wilson(count: number, of: number, alpha = ALPHA): Interval | undefined {
  if (!of) return undefined;
  const z = normalQuantile(1 - alpha / 2);
  const centre = (count + (z * z) / 2) / (of + z * z);
  const half = (z * Math.sqrt((count * (of - count)) / of + (z * z) / 4)) / (of + z * z);
  return { low: count === 0 ? 0 : centre - half, high: count === of ? 1 : centre + half };
}

/** The chance that `k` draws without replacement are all among `count` of `of`: C(count, k) / C(of, k). */
export function chanceOfAll(count: number, of: number, k: number): number {
  if (count < k) return 0;
  let chance = 1;
  for (let drawn = 0; drawn < k; drawn++) chance *= (count - drawn) / (of - drawn);
  return chance;
}
