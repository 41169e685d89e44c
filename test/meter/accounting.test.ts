// An inner call is a call like any other: counted, cached, paced, within the budget and the gates.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { layOut } from '../../src/calls/meter/timeline.ts';
import { chatServer } from '../support/chat-server.ts';
import { metered } from './support.ts';

const TWO = "return await ask(input + ' one') + await ask(input + ' two');";
const tokensAt = ({ requests }) => requests.reduce((sum, { tokens }) => sum + tokens, 0);

test('trials that run at once are each charged their own calls, even with one slot for calls', async () => {
  const server = await chatServer(() => ({ text: 'ok', delay: 5 }));
  const inputs = ['1', '2', '3', '4', '5', '6'];
  const body = "return (await Promise.all(Array.from({ length: input }, () => ask('same words')))).join();";
  const { run, cli } = metered(body, server.model(), { inputs });
  for (const concurrency of ['1', '16']) {
    const { summary } = await run(['--concurrency', concurrency, '--fresh']);
    expect(summary.harnesses[0].calls).toBe(3.5);
    if (concurrency === '1') expect(server.load.peak).toBe(1);
  }
  const trials = (await cli(['report', '--format', 'jsonl'])).stdout
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  expect(trials.map(({ case: id, calls, tokens }) => [id, calls, tokens]).sort()).toEqual(
    inputs.map((id) => [id, +id, 3 * id]),
  );
  // Identical requests of one trial are separate samples.
  expect(server.requests).toHaveLength(2 * 21);
});

test('a warm run starts no process, edited code pays only for new calls, and exports and prunes keep inner calls', async () => {
  const server = await chatServer();
  const { dir, run, cli, read, write, spec, edit, show } = metered(TWO, server.model(), { agent: { env: ['STARTS'] } });
  const env = { STARTS: join(dir, 'runs-started') };
  const first = await run([], { env });
  expect(first.harness.h).toMatchObject({ calls: 2, tokens: { mean: tokensAt(server) } });
  expect(first.harness.h.cost_usd.mean).toBeCloseTo(0.008);
  expect((await run(['--offline'], { env })).harness.h).toEqual(first.harness.h);
  expect((await cli(['plan', 'spec.yaml'], { env })).stdout).toContain('no model call to send, 2 cached');

  write({
    'spec.yaml': {
      ...spec,
      models: { ...spec.models, small: server.model('writer', { price: { input: 0, output: 1000 } }) },
    },
  });
  expect((await run([], { env })).harness.h.cost_usd.mean).toBeCloseTo(0.002);
  expect(read('runs-started')).toBe('.');

  await cli(['cache', 'prune', '--keep', '1']);
  const simulated = (await run(['--simulate'], { env })).summary.run;
  for (const reference of ['metered', 'spec.yaml']) {
    expect((await cli(['cache', 'export', 'recorded.jsonl', '--run', reference])).code).toBe(0);
    expect(read('recorded.jsonl').trim().split('\n')).toHaveLength(2);
  }
  expect((await cli(['cache', 'export', '--run', simulated])).stderr).toContain('was simulated');
  rmSync(join(dir, 'runs'), { recursive: true });
  write({ 'spec.yaml': { ...spec, recordings: 'recorded.jsonl' } });
  expect((await run(['--offline'], { env })).harness.h.tokens).toEqual(first.harness.h.tokens);
  expect((await cli(['show', '--full'])).stdout).toContain('a two');

  edit();
  const plan = (await cli(['plan', 'spec.yaml'], { env })).stdout;
  expect(plan).toContain('1 to 10 calls to send');
  expect(plan).toContain('agent.mjs changed');
  write({ 'agent.mjs': read('agent.mjs').replace("' two'", "' three'") });
  await run([], { env });
  expect(server.requests.map(({ prompt }) => prompt)).toEqual(['a one', 'a two', 'a three']);
  expect((await show()).steps[0].calls[0].children).toHaveLength(2);
});

test('fields that no model reads are sent, but are no part of the cache key', async () => {
  const server = await chatServer();
  const body =
    "return ask('Hi', { user: String(Math.random()), prompt_cache_key: String(Math.random()), temperature: 1, logit_bias: { 1: 2 } });";
  const { run, edit } = metered(body, server.model('writer', { temperature: 0, max_tokens: 50 }));
  await run();
  edit();
  await run();
  expect(server.requests.map(({ body: sent }) => sent)).toEqual([
    {
      model: 'writer',
      messages: [{ role: 'user', content: 'Hi' }],
      user: expect.any(String),
      prompt_cache_key: expect.any(String),
      temperature: 1,
      logit_bias: { 1: 2 },
      max_tokens: 50,
    },
  ]);
});

test('two metered steps that send the same request each get a sample', async () => {
  const server = await chatServer(({ index }) => `reply ${index}`);
  const steps = { one: { model: 'mine', prompt: 'x' }, two: { model: 'mine', prompt: 'y {{steps.one.text}}' } };
  const { run, show } = metered("return ask('Hi');", server.model(), { harness: { steps } });
  await run();
  expect((await show()).steps.map(({ text }) => text)).toEqual(['reply 0', 'reply 1']);
});

test('gates stop code that would never stop, and no call past them is sent', async () => {
  const server = await chatServer();
  const steps = { answer: { model: 'mine', prompt: '{{vars.name}}' } };
  const gates = { calls: { calls: 3 }, tokens: { tokens: 5 }, cost: { cost: 0.005 } };
  const harnesses = Object.fromEntries(
    Object.entries(gates).map(([name, gate]) => [name, { vars: { name }, gates: gate, steps }]),
  );
  const { run, cli } = metered('for (;;) await ask(input);', server.model(), { harnesses });
  for (const flags of [[], ['--offline']]) {
    const { harness } = await run(flags);
    expect([harness.calls.calls, harness.tokens.calls, harness.cost.calls]).toEqual([3, 3, 2]);
  }
  expect(server.requests).toHaveLength(8);
  for (const name of Object.keys(gates)) {
    const { trial } = JSON.parse((await cli(['show', name, '--json'])).stdout);
    expect(trial.outcome).toMatchObject({ status: 'refused', cause: `gates.${name}` });
  }
});

test('--budget bounds what the code spends, and the next run goes on from there', async () => {
  const server = await chatServer(() => ({ text: 'ok', usage: { input: 100, output: 10 } }));
  const body = "for (let i = 0; i < 9; i++) await ask('step ' + i, { max_tokens: 10 }); return 'done';";
  const { run, cli } = metered(body, server.model());
  expect((await cli(['run', 'spec.yaml', '--budget', '0.6'])).code).toBe(3);
  expect(server.requests.length).toBeGreaterThan(1);
  expect(server.requests.length * 0.12).toBeLessThanOrEqual(0.6);
  expect((await run(['--budget', '5'])).harness.h.calls).toBe(9);
  expect(server.requests).toHaveLength(9);
});

test('our own waits do not use up the agent’s timeout, and a throttled call is tried again unseen', async () => {
  const server = await chatServer(({ index }) =>
    index ? 'ok' : { status: 429, headers: { 'retry-after-ms': '1500' } },
  );
  const { run, show } = metered('return ask(input);', server.model(), { agent: { timeout: '1200ms' } });
  await run();
  expect(await show()).toMatchObject({ output: 'ok', trial: { calls: 1 } });
});

test('--simulate runs the code against made-up replies', async () => {
  const { run, show } = metered(TWO, { id: 'openai:gpt-6-luna' });
  expect((await run(['--simulate'])).harness.h.calls).toBe(2);
  expect((await show()).output).toContain('[simulated]');
});

test('latency is the code’s own time with each call at its recorded duration, however the calls were served', () => {
  const span = (tag, arrivedAt, answeredAt, durationMs, ...beside) => ({
    tag,
    arrivedAt,
    answeredAt,
    durationMs,
    beside,
  });
  // 10 ms of work, two calls at once, 50 ms in a tool, a last call, and 5 ms of work.
  const expected = { starts: [10, 10, 360], ms: 565 };
  expect(layOut([span('a', 10, 110, 100), span('b', 10, 310, 300, 'a'), span('c', 360, 560, 200)], 0, 565)).toEqual(
    expected,
  );
  const queued = [span('a', 10, 110, 100), span('b', 10, 410, 300, 'a'), span('c', 460, 5000, 200)];
  expect(layOut(queued, 0, 5005)).toEqual(expected);
  const cached = [span('b', 10, 11, 300, 'a'), span('a', 12, 13, 100), span('c', 63, 64, 200)];
  expect(layOut(cached, 0, 69).ms).toBeCloseTo(565, -1);
  // One branch works for 800 ms while the other's call is under way.
  expect(
    layOut([span('a', 0, 1000, 1000), span('b', 0, 100, 100, 'a'), span('c', 900, 1400, 500, 'a')], 0, 1400).ms,
  ).toBe(1400);
});
