import { existsSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { describe, expect, test, vi } from 'vitest';
import { bench } from '../support/bench-spec.ts';
import { project } from '../support/project.ts';

const numbered = ({ index }) => ({ text: `ok ${'x '.repeat(index % 7)}${index}` });
const cases = (count) => Array.from({ length: count }, (_, index) => ({ q: `question ${index}` }));
const chain = { steps: { a: { prompt: '{{case.q}}' }, b: { prompt: 'then {{steps.a.text}}' } } };

test('a second run sends nothing and gives the same numbers; more repeats and edits pay for what is new', async () => {
  const { run, server } = await bench(numbered, { cases: cases(2), repeat: 3, harnesses: { chain } });
  const first = await run();
  const second = await run(['--concurrency', '1']);
  expect([first.summary.calls, second.summary.calls]).toEqual([
    { sent: 12, cached: 0 },
    { sent: 0, cached: 12 },
  ]);
  expect(second.summary.harnesses).toEqual(first.summary.harnesses);
  expect((await run(['--repeat', '5'])).summary.calls).toEqual({ sent: 8, cached: 12 });
  expect((await run(['--set', 'harnesses.chain.steps.b.prompt=now {{steps.a.text}}'])).summary.calls).toEqual({
    sent: 6,
    cached: 6,
  });
  expect(server.requests).toHaveLength(26);
});

test('a new row or a new gold answer does not bill the other cases again', async () => {
  const { run, write, spec } = await bench(numbered, { cases: cases(3) });
  await run();
  write({ 'spec.yaml': { ...spec, cases: [{ q: 'new' }, ...cases(3).map((item) => ({ ...item, gold: 'x' }))] } });
  expect((await run()).summary.calls).toEqual({ sent: 1, cached: 3 });
});

test('variants that start alike share calls and are charged in full; rounds, samples and twins never share', async () => {
  const prompt = '{{case.q}}';
  const harnesses = {
    bare: { steps: { answer: { prompt } } },
    renamed: { steps: { other: { prompt } } },
    samples: { steps: { answer: { prompt, samples: 3 } } },
    rounds: { steps: { again: { loop: { max: 3 }, steps: { answer: { prompt } } } } },
    twins: { steps: { left: { prompt }, right: { prompt } } },
    staggered: { steps: { left: { prompt }, right: { prompt: '{{case.same}}', needs: 'left' } } },
    columns: { steps: { left: { prompt }, right: { prompt: '{{case.same}}' } } },
  };
  const { run, show } = await bench(({ index }) => ({ text: `ok ${index}`, usage: { input: 7, output: 3 } }), {
    harnesses,
    cases: [{ q: 'x', same: 'x' }],
  });
  const { summary, harness } = await run();
  expect(summary.calls.sent).toBe(1 + 2 + 2 + 1 + 1 + 1);
  const tokens = Object.fromEntries(Object.entries(harness).map(([id, { tokens }]) => [id, tokens.mean]));
  expect(tokens).toEqual({ bare: 10, renamed: 10, samples: 30, rounds: 30, twins: 20, staggered: 20, columns: 20 });
  for (const id of ['samples', 'rounds', 'twins', 'staggered', 'columns']) {
    const texts = (await show(id)).steps.filter(({ calls }) => calls.length > 0).map(({ text }) => text);
    expect(new Set(texts).size).toBe(texts.length);
  }
});

test('a six-way sweep of the last of three steps sends 8 calls for each case and repeat', async () => {
  const steps = { ...chain.steps, c: { prompt: '{{vars.style}} {{steps.b.text}}' } };
  const { run } = await bench(numbered, {
    cases: cases(2),
    repeat: 2,
    harnesses: { sweep: { matrix: { style: [1, 2, 3, 4, 5, 6] }, steps } },
  });
  const { summary } = await run();
  expect(summary.calls).toEqual({ sent: 8 * 4, cached: 10 * 4 });
  expect(summary.harnesses.map(({ calls }) => calls)).toEqual([3, 3, 3, 3, 3, 3]);
});

test.each([[[]], [['--fresh']]])('kill -9 costs only the calls in flight, with %j', async (flags) => {
  let holdFrom = Infinity;
  const { run, start, server } = await bench(
    ({ index }) => (index >= holdFrom ? new Promise(() => {}) : `ok ${index}`),
    { cases: cases(40) },
  );
  if (flags.length > 0) await run();
  holdFrom = server.requests.length + 20;
  const { child, done } = start(['run', 'spec.yaml', '--concurrency', '4', ...flags]);
  await vi.waitUntil(() => server.requests.length === holdFrom + 4, 20_000);
  child.kill('SIGKILL');
  await done;
  holdFrom = Infinity;
  const resumed = await run(flags);
  expect(resumed.summary.calls).toEqual({ sent: 20, cached: 20 });
  expect((await run()).summary.harnesses).toEqual(resumed.summary.harnesses);
});

test('--fresh draws new samples each time, and earlier runs keep theirs', async () => {
  const { run, show } = await bench(({ index }) => `ok ${index}`);
  const first = await run();
  await run(['--fresh']);
  await run(['--fresh']);
  await run();
  expect([(await show(first.summary.run)).output, (await show()).output]).toEqual(['ok 0', 'ok 2']);
});

test('Ctrl-C waits for the calls in flight, keeps them, and exits 130', async () => {
  const held = [];
  let holds = true;
  const { run, start } = await bench(() => (holds ? new Promise((answer) => held.push(answer)) : 'ok'), {
    cases: cases(10),
  });
  const { child, seen, done } = start(['run', 'spec.yaml', '--concurrency', '3']);
  await vi.waitUntil(() => held.length === 3, 20_000);
  child.kill('SIGINT');
  await vi.waitUntil(() => seen.stderr.includes('Stopping'), 20_000);
  holds = false;
  for (const answer of held) answer('ok');
  expect((await done).code).toBe(130);
  expect((await run()).summary.calls).toEqual({ sent: 7, cached: 3 });
});

test('an outage is an error, not a score, and the next run tries it again', async () => {
  let isDown = true;
  const script = ({ prompt }) => (isDown && prompt.endsWith('1') ? { status: 500 } : 'ok');
  const { run } = await bench(script, (server) => ({
    cases: cases(3),
    models: { default: server.model('m', { retries: 0 }) },
  }));
  const first = await run();
  expect([
    first.code,
    first.summary.complete,
    first.harness.bare.trials.errors,
    first.harness.bare.quality.mean,
  ]).toEqual([3, false, 1, 1]);
  isDown = false;
  expect(await run()).toMatchObject({ code: 0, summary: { calls: { sent: 1, cached: 2 } } });
});

test('--offline sends nothing, and --simulate neither sends nor touches the real cache', async () => {
  const { run, server, dir } = await bench(numbered);
  const simulated = await run(['--simulate']);
  expect([simulated.summary.simulated, existsSync(join(dir, 'runs/harnessbench.db'))]).toEqual([true, false]);
  expect((await run(['--offline'])).code).toBe(3);
  expect(server.requests).toHaveLength(0);
  await run();
  expect((await run(['--offline'])).code).toBe(0);
});

test('a missing key exits 2 and names both ways on, unless recordings have every reply', async () => {
  const { run, cli, server, spec, read } = await bench(numbered, {
    models: { default: 'openai:writer' },
    cases: cases(2),
  });
  const env = { OPENAI_BASE_URL: server.url };
  const refused = await cli(['run', 'spec.yaml']);
  expect(refused.code).toBe(2);
  expect(refused.stderr).toMatch(/OPENAI_API_KEY.*\n.*\.env.*--simulate/);

  const paid = await run([], { env: { ...env, OPENAI_API_KEY: 'sk-test-0123456789' } });
  await cli(['cache', 'export', 'replies.jsonl']);
  const elsewhere = project({
    'spec.yaml': { ...spec, recordings: 'replies.jsonl' },
    'replies.jsonl': read('replies.jsonl'),
  });
  const replayed = await elsewhere.run([], { env });
  expect(replayed.summary).toMatchObject({
    calls: { sent: 0 },
    harnesses: paid.summary.harnesses,
    recordings: { calls: 2, models: ['openai:writer'] },
  });
  expect(server.requests).toHaveLength(2);
});

test('a damaged export is refused whole, at its line', async () => {
  const { run, cli, read, spec } = await bench(numbered, { cases: cases(2) });
  await run();
  await cli(['cache', 'export', 'replies.jsonl']);
  const other = project({ 'spec.yaml': spec, 'cut.jsonl': read('replies.jsonl').slice(0, -20) });
  expect(await other.cli(['cache', 'import', 'cut.jsonl'])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('cut.jsonl:3: this record is damaged'),
  });
  expect((await other.run()).summary.calls.sent).toBe(2);
});

test('a corrected price holds for cached replies, and an unknown one is never 0', async () => {
  const { run } = await bench(() => ({ text: 'ok', usage: { input: 1000, output: 500 } }));
  expect((await run()).harness.bare.cost_usd).toBeNull();
  const priced = await run(['--set', 'models.default.price={input: 2, output: 10}']);
  expect([priced.summary.calls.sent, priced.harness.bare.cost_usd.mean]).toEqual([0, 0.007]);
});

test('two runs at once share a store, and both replay', async () => {
  const { run } = await bench(numbered, { cases: cases(60), harnesses: { chain } });
  const [a, b] = await Promise.all([run(), run()]);
  expect([a.code, b.code]).toEqual([0, 0]);
  expect(b.summary.harnesses).toEqual(a.summary.harnesses);
  expect((await run()).summary).toMatchObject({ calls: { sent: 0 }, harnesses: a.summary.harnesses });
});

test('a context that many prompts share is stored once, and comes back whole', async () => {
  const context = Array.from(
    { length: 6000 },
    (_, index) => `w${(index * 7919) % 10007}${index % 500 ? '' : '😀'}`,
  ).join(' ');
  const harnesses = { long: { steps: { answer: { prompt: '{{case.q}} {{vars.context}}' } } } };
  const { run, dir, show, prompts } = await bench(numbered, { cases: cases(200), vars: { context }, harnesses });
  await run();
  expect(statSync(join(dir, 'runs/harnessbench.db')).size).toBeLessThan(prompts().join('').length / 10);
  expect((await show()).steps[0].calls[0].request.messages[0].content).toBe(`question 0 ${context}`);
});

test.each([
  ['damaged', (path) => writeFileSync(path, 'not a database '.repeat(400)), 'damaged'],
  ['newer', (path) => new Sqlite(path).exec('PRAGMA user_version = 999').close(), 'newer harnessbench'],
  ['foreign', (path) => new Sqlite(path).exec('PRAGMA application_id = 1').close(), 'another program'],
])('a %s store is refused and left as it was', async (_, spoil, words) => {
  const { run, cli, dir } = await bench(numbered);
  await run();
  const path = join(dir, 'runs/harnessbench.db');
  spoil(path);
  const before = readFileSync(path);
  expect(await cli(['run', 'spec.yaml', '--fresh'])).toMatchObject({ code: 2, stderr: expect.stringContaining(words) });
  expect(readFileSync(path).equals(before)).toBe(true);
});

describe('a second Ctrl-C drops the calls in flight, and their price is reported as unknown', () => {
  const priced = (server, name) => server.model(name, { price: { input: 1, output: 1 }, max_tokens: 100 });

  test.each([
    ['run', 'writer', 1, { stopped: 'interrupted' }],
    ['run --budget 5', 'writer', 1, { stopped: 'interrupted' }],
    ['calibrate --budget 5', 'writer', 1, { stopped: 'interrupted' }],
    ['improve -o better.yaml --budget 5', 'proposer', 25, { result: 'unfinished' }],
  ])('%s', async (command, silent, sent, ending) => {
    const { start, server } = await bench(
      ({ model }) => (model === silent ? new Promise(() => {}) : 'no'),
      (server) => ({
        cases: cases(120),
        models: { default: priced(server, 'writer'), proposer: priced(server, 'proposer') },
        harnesses: { bare: { steps: { answer: { system: 'Be brief.', prompt: '{{case.q}}' } } } },
      }),
    );
    const { child, done } = start([...command.split(' '), 'spec.yaml', '--concurrency', '1', '--json']);
    await vi.waitUntil(() => server.requests.some(({ model }) => model === silent), 20_000);
    const pressing = setInterval(() => child.kill('SIGINT'), 300);
    child.stdout.once('data', () => clearInterval(pressing));
    const { code, stdout } = await done.finally(() => clearInterval(pressing));
    expect(code).toBe(130);
    expect(server.requests).toHaveLength(sent);
    expect(JSON.parse(stdout)).toMatchObject({ ...ending, calls: { sent }, spent_usd: null });
  });
});
