import { join } from 'node:path';
import { expect, test } from 'vitest';
import { loadSpec } from '../../src/spec/load.ts';
import { bench } from '../support/bench-spec.ts';

test('a dataset too large to hold is read whole, also after its file has changed', async () => {
  const question = (row) => `${row} é${'x'.repeat(row % 9000)}`;
  const csv = `q\n${Array.from({ length: 6000 }, (_, row) => `${question(row)}\n`).join('')}`;
  expect(csv.length).toBeGreaterThan(2 ** 24);
  const { dir, write } = await bench(undefined, { cases: 'file://cases.csv' }, { 'cases.csv': csv });
  const { cases } = await loadSpec(join(dir, 'spec.yaml'));
  write({ 'cases.csv': 'q\nanother\n' });
  expect([cases.length, [...cases].every(({ fields }, row) => fields.q === question(row))]).toEqual([6000, true]);
});
