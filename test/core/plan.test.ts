import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { graphLines, mermaidOf } from '../../src/report/graph.ts';
import { bench } from '../support/bench-spec.ts';

const planned = async (cli, ...args) => JSON.parse((await cli(['plan', 'spec.yaml', '--json', ...args])).stdout);
const review = { verify: '{{steps.draft.text}}', rubric: { criteria: { ok: { type: 'contains', value: 'ok' } } } };
const harnesses = {
  bare: { steps: { draft: { prompt: 'On {{case.q}}' } } },
  loop: {
    steps: {
      refine: { loop: { max: 4, until: 'steps.review.pass' }, steps: { draft: { prompt: 'On {{case.q}}' }, review } },
    },
  },
  branch: {
    steps: {
      draft: { prompt: 'On {{case.q}}' },
      review,
      mend: { if: '!steps.review.pass', prompt: 'Mend {{steps.draft.text}}' },
    },
    output: ['mend', 'draft'],
  },
};

test.each([
  ['ok', 'least'],
  ['no', 'most'],
])('a model that always says %s makes the %s calls that plan foresaw', async (reply, extreme) => {
  const parts = (server) => ({
    harnesses,
    repeat: 2,
    models: { default: server.model('m', { max_tokens: 100, price: { input: 0, output: 1000 } }) },
  });
  const { cli, run, server, dir } = await bench(() => reply, parts);
  const before = await planned(cli);
  expect(before).toMatchObject({ calls: { least: 2, most: 10 }, cost_usd: { most: expect.closeTo(1) }, cached: 0 });
  expect(before.harnesses[0].first_prompt).toEqual([{ role: 'user', content: 'On question' }]);
  expect([server.requests.length, existsSync(join(dir, 'runs'))]).toEqual([0, false]);

  const { summary, stderr } = await run();
  expect(stderr).toContain('6 trials: 2 to 10 calls to send');
  expect(summary.calls.sent).toBe(before.calls[extreme]);
  expect(await planned(cli)).toMatchObject({ calls: { most: 0 }, cached: summary.calls.sent + summary.calls.cached });
});

test('plan says why a call misses the cache', async () => {
  const { cli, run } = await bench(undefined, { harnesses: { bare: harnesses.bare } });
  await run();
  const why = async (...args) => (await planned(cli, ...args)).harnesses[0].why_not_cached;
  expect(await why()).toBeNull();
  expect(await why('--repeat', '2')).toContain('repeat 2');
  expect(await why('--set', 'harnesses.bare.steps.draft.prompt=In {{case.q}}')).toBe(
    'the prompt was "On question" and is now "In question"',
  );
  expect(await why('--set', 'models.default.temperature=0')).toBe('`temperature` was "" and is now "0"');
});

test('a graph is drawn with its edges, and a label stays text in Mermaid', () => {
  const node = (name, ...needs) => ({ name, kind: 'prompt', needs });
  const graph = [node('a'), node('b', 'a'), node('c', 'a'), { ...node('d', 'b', 'c'), condition: 'x == "<b>"' }];
  expect(graphLines(graph).map((line) => line.replace(/ +prompt.*/, ''))).toEqual([
    '● a',
    '│',
    '├─● b',
    '│ │',
    '● │ c',
    '│ │',
    '╰─● d',
  ]);
  expect(mermaidOf({ id: 'h', graph })).toContain(
    'step_3["d<br>prompt · if x #61;#61; #34;#60;b#62;#34;"]\n  step_1 -.-> step_3',
  );
});
