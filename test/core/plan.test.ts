import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { graphLines, mermaidOf } from '../../src/report/graph.ts';
import { bench } from '../support/bench-spec.ts';
import { judgedCriteria, verdict } from '../support/chat-server.ts';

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

test('the upper bound counts the calls that follow from a reply’s fields and numbers', async () => {
  const first = (name) => ({ prompt: `${name} {{vars.v}}` });
  const sweep = (steps, more = {}) => ({ matrix: { v: [1, 2] }, steps, ...more });
  const harnesses = {
    field: sweep({ a: first('field') }, { output: '{{steps.a.json.n}}' }),
    reads: sweep({ a: first('reads'), b: { prompt: 'Then {{steps.a.json.id}}' } }),
    sums: sweep({ a: first('sums'), b: { compute: 'steps.a.json.id + 1' }, c: { prompt: 'Sum {{steps.b.text}}' } }),
    rated: sweep({
      a: { prompt: 'Rate {{vars.v}}', samples: 2, best: 'int(item.text)' },
      b: { ...first('rated'), needs: 'a' },
    }),
    kept: sweep({
      a: { ...first('kept'), samples: 2 },
      b: { each: 'steps.a.items.filter(a, a.valid)', prompt: 'Keep {{item.text}}' },
    }),
    listed: sweep({ a: first('listed'), b: { each: 'steps.a.json.list', prompt: 'Item {{item.id}}' } }),
    rounds: sweep({ a: first('rounds'), b: { loop: { max: '{{steps.a.json.n}}' }, steps: { c: first('round') } } }),
    inner: { vars: { id: 0 }, steps: { a: { prompt: 'Inner {{vars.id}}' } } },
    uses: sweep({ a: first('uses'), b: { use: 'inner', vars: { id: '{{steps.a.json.id}}' } } }),
  };
  const rubric = { criteria: { good: { type: 'judge', value: 'Is it good?', extract: '\\d+}?$' } } };
  const { cli, run } = await bench(
    (request) => {
      if (judgedCriteria(request)) return verdict(request, 1);
      const id = request.index;
      return request.prompt.startsWith('Rate') ? '7' : { json: { list: [{ id }, { id }], n: 3, id } };
    },
    { harnesses, rubric },
  );
  const before = await planned(cli);
  const { harness, summary } = await run();
  const ids = before.harnesses.map(({ id }) => id);
  const most = before.harnesses.map(({ calls }) => calls.most);
  expect(ids.filter((id, index) => most[index] < harness[id].calls)).toEqual([]);
  expect(before.judge.calls.most).toBe(2 * ids.length);
  expect(before.calls.least).toBeLessThanOrEqual(summary.calls.sent);
});

test('a router’s bounds take its cheapest model and its dearest', async () => {
  const { cli } = await bench(undefined, (server) => {
    const priced = (output) => server.model(`m${output}`, { max_tokens: 1, price: { input: 0, output } });
    const steps = { route: { prompt: 'Which?' }, answer: { prompt: 'Go', model: '{{steps.route.text}}' } };
    return { models: { default: priced(2e6), dear: priced(9e6), cheap: priced(1e6) }, harnesses: { h: { steps } } };
  });
  expect((await planned(cli)).cost_usd).toEqual({ least: 3, most: 11 });
});

test('plan never shows $0 for a cost that is unknown, or merely small', async () => {
  const { cli, write } = await bench(undefined, (server) => {
    const free = (name) => server.model(name, { price: { input: 0, output: 0 } });
    const steps = { route: { prompt: 'Which?' }, answer: { prompt: 'Go', model: '{{steps.route.text}}' } };
    return {
      models: { default: free('a'), unpriced: server.model('b'), last: free('c') },
      harnesses: { routed: { steps } },
    };
  });
  expect((await planned(cli)).cost_usd).toBeNull();

  const asking = (model) => ({ steps: { answer: { model, prompt: '{{case.q}}' } } });
  write({
    'agent.mjs': 'export default () => "ok"',
    'spec.yaml': {
      models: { default: 'openai:gpt-6-luna', agent: 'js:./agent.mjs', app: 'http://app.invalid/chat' },
      cases: [{ q: 'a' }],
      rubric: review.rubric,
      harnesses: { bare: asking('default'), agent: asking('agent'), app: asking('app') },
    },
  });
  const { stdout } = await cli(['plan', 'spec.yaml']);
  expect(stdout).toMatch(/^agent .* unknown\napp .* unknown$/m);
  expect(stdout).toContain('These tokens leave out');
  expect(stdout).not.toMatch(/\$0(\.0+)?\s/);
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

test('plan says whose prompt it shows, and why a command misses the cache without quoting a digest', async () => {
  const steps = { draft: { prompt: 'Draft' }, test: { run: ['sh', 'check.sh'], stdin: '{{steps.draft.text}}' } };
  const { cli, run, write } = await bench(undefined, { harnesses: { tested: { steps, output: ['draft'] } } });
  write({ 'check.sh': 'echo ok' });
  await run();
  write({ 'check.sh': 'echo edited' });
  const { stdout } = await cli(['plan', 'spec.yaml']);
  expect(stdout).toContain('Its first call:\n  user:\n  │ Draft');
  expect(stdout).toContain('- tested: its code, its `sources` or its settings changed\n');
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
