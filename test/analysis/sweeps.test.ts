import { expect, test } from 'vitest';
import { madeUp } from './runs.ts';

const at =
  (quality, tokens = 100) =>
  () => ({ quality, tokens });

test('each axis has its effect, and the grid shows the interaction', () => {
  const { sweeps } = madeUp({
    base: at(0.5),
    'e[context=full,writer=large]': at(0.9, 300),
    'e[context=full,writer=small]': at(0.8, 300),
    'e[context=minimal,writer=large]': at(1, 200),
    'e[context=minimal,writer=small]': at(0.1, 200),
  }).summary;
  expect(sweeps).toHaveLength(1);
  expect(sweeps[0].effects[0]).toMatchObject({
    axis: 'context',
    levels: [
      { label: 'full', quality: 0.85, tokens: 300, effect: null },
      {
        label: 'minimal',
        quality: 0.55,
        effect: { quality: { delta: -0.3, verdict: 'worse' }, tokens: { delta: -100 } },
      },
    ],
  });
  const [grid] = sweeps[0].grids;
  expect(grid).toMatchObject({ row_axis: 'context', rows: ['full', 'minimal'], columns: ['large', 'small'] });
  expect(grid.cells.map((row) => row.map(({ quality }) => quality))).toEqual([
    [0.9, 0.8],
    [1, 0.1],
  ]);
});

test('an excluded combination does not pass for an effect', () => {
  const [sweep] = madeUp({ 'e[k=1,m=large]': at(0.9), 'e[k=1,m=small]': at(0.1), 'e[k=2,m=large]': at(0.9) }).summary
    .sweeps;
  expect(sweep.effects[0].levels).toMatchObject([
    { quality: 0.9 },
    { quality: 0.9, effect: { quality: { delta: 0 } } },
  ]);
  expect(sweep.grids[0].cells[1][1]).toBeNull();
});

test('variants that share their calls are no more evidence than one of them', () => {
  const noisy = (shift) => (c, r) => ((c + r * shift) % 3) / 2;
  const effect = (harnesses) => madeUp(harnesses).summary.sweeps[0].effects[0].levels[1].effect.quality;
  const twins = (k, shift) => ({ [`a[k=${k}]`]: noisy(shift), [`b[k=${k}]`]: noisy(shift) });
  expect(effect({ ...twins(1, 1), ...twins(2, 2) })).toEqual(effect({ 'a[k=1]': noisy(1), 'a[k=2]': noisy(2) }));
});

test('an axis of the whole spec is set against the harnesses', () => {
  const { sweeps } = madeUp({ 'a[m=x]': at(0.2), 'a[m=y]': at(0.4), 'b[m=x]': at(0.6), 'b[m=y]': at(1) }).summary;
  expect(sweeps).toMatchObject([
    { harness: null, grids: [{ row_axis: 'harness', rows: ['a', 'b'], columns: ['x', 'y'] }] },
  ]);
  expect(sweeps[0].effects[0].levels[1].effect.quality.delta).toBe(0.3);
});

test('an ablation gives the piece’s gain for each 1,000 tokens, and the staircase each step’s', () => {
  const { ablations, staircase } = madeUp(
    { v0: at(0.2), full: at(0.9, 2500), 'full[-review]': at(0.5, 500), 'full[-gate]': at(0.8, 2500), v2: at(0.9) },
    { info: { full: { vs: 'v0' }, v2: { vs: 'not run' } } },
  ).summary;
  expect(ablations).toMatchObject([
    { harness: 'full', piece: 'review', gain: { quality: { delta: 0.4, verdict: 'better' } }, gain_per_1k_tokens: 0.2 },
    { piece: 'gate', gain_per_1k_tokens: null },
  ]);
  expect(staircase).toMatchObject([{ harness: 'full', gain: { against: 'v0', quality: { delta: 0.7 } } }]);
});
