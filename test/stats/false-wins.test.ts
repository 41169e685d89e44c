import { expect, test } from 'vitest';
import { compare } from '../../src/analysis/comparison.ts';
import { gapIn, methodFor } from '../../src/analysis/method.ts';
import { amountSeries, scoreSeries } from '../../src/stats/interval.ts';
import { sampleOf } from '../../src/stats/sample.ts';
import { seeded } from '../analysis/runs.ts';

const WEIGHTS = { quality: 0.7, tokens: 0.2, latency: 0.1, cost: 0 };
const factorial = (n) => (n < 2 ? 1 : n * factorial(n - 1));

/**
 * Of two harnesses that pass each case with chances of a half, `gap` apart, how often one is marked better.
 * It sums over how many cases only one of them passes.
 */
function markedRate(cases, gap, method = methodFor(cases, 1, undefined, WEIGHTS)) {
  const [toA, toB] = [(0.5 + gap / 2) ** 2, (0.5 - gap / 2) ** 2];
  const side = (differing, from, to) => ({
    quality: scoreSeries(sampleOf(new Float64Array(cases).fill(0.5, differing).fill(1, from, to), 1)),
  });
  let rate = 0;
  for (let onlyA = 0; onlyA <= cases; onlyA++) {
    for (let onlyB = 0; onlyA + onlyB <= cases; onlyB++) {
      const [differing, alike] = [onlyA + onlyB, cases - onlyA - onlyB];
      if (!gapIn('quality', side(differing, 0, onlyA), side(differing, onlyA, differing), method).lead) continue;
      const ways = factorial(cases) / factorial(onlyA) / factorial(onlyB) / factorial(alike);
      rate += ways * toA ** onlyA * toB ** onlyB * (1 - toA - toB) ** alike;
    }
  }
  return rate;
}

test('of two equal harnesses that pass or fail, one is marked better in under 4% of runs', () => {
  const sizes = [...Array.from({ length: 31 }, (_, n) => 10 + n), 50, 75, 100];
  expect(sizes.filter((cases) => markedRate(cases, 0) >= 0.04)).toEqual([]);
});

test('a gap of 0.2 on 100 cases is found in 76% of runs, where a lone test at 5% finds it in 81%', () => {
  const loneTest = methodFor(100, 1, 'suite', WEIGHTS);
  expect([undefined, loneTest].map((method) => Math.round(100 * markedRate(100, 0.2, method)))).toEqual([76, 81]);
});

test.each([
  [24, 'pass or fail', (random) => Number(random() < 0.5)],
  [100, 'pass or fail', (random) => Number(random() < 0.5)],
  [100, 'graded', (random) => (random() + random()) / 2],
])('on %i cases, %s, with widely varying spends, all marks together are wrong in under 4%', (cases, _kind, score) => {
  const random = seeded(cases);
  const sample = (draw) => sampleOf(new Float64Array(cases).map(draw), 1);
  const harness = () => {
    const [quality, tokens, latency] = [() => score(random), ...Array(2).fill(() => -Math.log(random()))].map(sample);
    const values = quality.values.map((q, at) => 0.7 * q + 0.3 - 0.2 * tokens.values[at] - 0.1 * latency.values[at]);
    return {
      quality: scoreSeries(quality),
      tokens: amountSeries(tokens),
      latency: amountSeries(latency),
      composite: { sample: sampleOf(values, 1), range: [0, 1], padding: { scores: quality, weight: 0.7 } },
      snapshots: [],
    };
  };
  const method = methodFor(cases, 1, undefined, WEIGHTS);
  const runs = 4000;
  let [marked, contradictions] = [0, 0];
  for (let run = 0; run < runs; run++) {
    const { quality, composite, tokens, latency_ms } = compare(harness(), harness(), 'twin', method);
    const gaps = [quality, composite, tokens, latency_ms];
    if (gaps.some(({ verdict }) => verdict !== 'unclear')) marked++;
    if (gaps.some(({ low, high, verdict }) => (low > 0 || high < 0) === (verdict === 'unclear'))) contradictions++;
  }
  expect(marked / runs).toBeLessThan(0.04);
  expect(contradictions).toBe(0);
});
