import { expect, test } from 'vitest';
import { compareRuns } from '../../src/analysis/compare-runs.ts';
import { checkMetric } from '../../src/analysis/regression.ts';
import { levelText } from '../../src/report/cells.ts';
import { outlineOf } from '../../src/report/sections/outline.ts';
import { comparisonOutline } from '../../src/report/sections/run-comparison.ts';
import { madeUp } from './runs.ts';

const passing = (count) => (c) => Number(c < count);
const size = { cases: 40, repeat: 1 };

test('every table of differences gives the level that its intervals have', () => {
  const harnesses = { 'h[k=a]': passing(20), 'h[k=b]': passing(28), full: passing(34), 'full[-check]': passing(30) };
  const { summary, harness } = madeUp(harnesses, { ...size, info: { full: { vs: 'h[k=b]' } } });
  const { quality, tokens } = harness.full.vs_baseline;
  expect(quality.level).toBeCloseTo(1 - 0.035 / 3, 10);
  expect(tokens.level).toBeCloseTo(1 - 0.002 / 3, 10);
  const shown = outlineOf(summary).tables.filter(({ table }) =>
    table.columns.some(({ title }) => title === 'Δ quality'),
  );
  expect(shown).toHaveLength(4);
  for (const { notes } of shown) expect(notes.join(' ').match(/[\d.]+%/g)).toEqual(['98.83%']);
});

test('so do `compare` and `check`', () => {
  const [base, candidate] = [30, 22].map((count) => madeUp({ h: passing(count) }, size).table);
  const { figures } = comparisonOutline({ ...compareRuns(base, candidate), spec_changes: [], file_changes: [] });
  expect(figures.notes.join(' ')).toContain('at 96.5%');
  expect(checkMetric({ base, candidate, harness: 'h', changed: 2, stage: 1 }).level).toBe(0.975);
});

test('a level is never rounded to 100%', () => {
  expect([0.95, 0.9825, 1 - 0.002 / 400].map(levelText)).toEqual(['95%', '98.25%', '99.9995%']);
});
