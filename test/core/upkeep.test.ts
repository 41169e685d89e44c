import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Store } from '../../src/store/store.ts';
import { bench } from '../support/bench-spec.ts';

test('promote writes the best text, only past --min-score and never over a file unasked; the next run reads it', async () => {
  const rubric = {
    criteria: Object.fromEntries(['a', 'b', 'c', 'd'].map((value) => [value, { type: 'contains', value }])),
  };
  const steps = { idea: { prompt: '{{vars.memory}}{{case.q}}' }, text: { compute: "steps.idea.text + '!'" } };
  const parts = {
    rubric,
    vars: { memory: '' },
    cases: [{ q: 'a' }, { q: 'a b c' }, { q: 'a b' }],
    harnesses: { h: { steps } },
  };
  const { run, cli, read, dir, prompts } = await bench(({ prompt }) => prompt, parts);
  await run();
  const promote = (...args) => cli(['promote', 'latest', 'h', '-o', 'memory.md', ...args]);

  expect([(await promote('--min-score', '0.8')).code, existsSync(join(dir, 'memory.md'))]).toEqual([1, false]);
  expect([(await promote('--min-score', '0.75')).code, read('memory.md')]).toEqual([0, 'a b c!']);
  expect([(await promote('--step', 'idea')).code, read('memory.md')]).toEqual([2, 'a b c!']);
  expect([(await promote('--step', 'idea', '--force')).code, read('memory.md')]).toEqual([0, 'a b c']);
  await run(['--set', 'vars.memory=file://memory.md']);
  expect(prompts()).toContain('a b ca b');
  await run(['--simulate']);
  expect((await promote('--force')).stderr).toContain('simulated');
});

test('prune removes nothing that a stored run needs', async () => {
  const long = (word) => `ok ${`${word} `.repeat(900)}`;
  const { run, cli, show, dir } = await bench(({ index }) => `ok ${index}`, { cases: [{ q: long('old') }] });
  const stats = async () => JSON.parse((await cli(['cache', 'stats', '--json'])).stdout);
  const first = await run();
  await run(['--set', `cases.0.q=${long('new')}`]);
  expect((await cli(['cache', 'prune'])).stderr).toContain('Removed 0 records and 0 runs');
  expect((await show(first.summary.run)).output).toBe('ok 0');
  expect((await cli(['cache', 'prune', '--keep', '1', '--dry-run'])).stderr).toContain(
    'Would remove 1 record and 1 run',
  );

  const viewer = new Store(join(dir, 'runs/harnessbench.db'));
  expect(await cli(['cache', 'prune', '--keep', '1'])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('has the store open'),
  });
  viewer.close();
  expect(await stats()).toMatchObject({ records: 2, runs: 2 });

  await cli(['cache', 'prune', '--keep', '1']);
  expect(await stats()).toMatchObject({ records: 1, runs: 1 });
  expect((await show()).steps[0].calls[0].request.messages[0].content).toBe(long('new'));
  expect((await cli(['report'])).code).toBe(0);
  expect(JSON.parse((await cli(['list', '--json'])).stdout)).toMatchObject([{ status: 'complete', first: 'bare' }]);
});

test('promote takes a step from the round that was delivered, and no ablated variant for a name', async () => {
  const steps = {
    again: {
      loop: { max: 3, best: 'round == 2' },
      steps: { note: { compute: "'note ' + round" }, say: { use: 'inner' } },
    },
  };
  const { run, cli } = await bench(({ index }) => `ok ${index}`, {
    harnesses: { inner: { steps: { a: { prompt: 'go' } } }, h: { steps, ablate: ['say'] } },
  });
  await run(['--only', 'h']);
  expect((await cli(['promote', 'latest', 'h', '--step', 'note'])).stdout).toBe('note 2');
  expect((await cli(['promote', 'latest', 'h', '--step', 'say'])).stdout).toBe('ok 1');
});

test('a run keeps its spec’s files whole, after they have changed', async () => {
  const csv = `q\n${Array.from({ length: 30_000 }, (_, row) => `question ${row}\n`).join('')}`;
  const { run, write, dir } = await bench(undefined, { cases: 'file://cases.csv' }, { 'cases.csv': csv });
  const { summary } = await run(['--limit', '1']);
  write({ 'cases.csv': 'q\nanother\n' });
  await run();
  const store = new Store(join(dir, 'runs/harnessbench.db'));
  expect(store.run(summary.run).file('cases.csv').toString()).toBe(csv);
  store.close();
});
