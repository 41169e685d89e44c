import { describe, expect, test, vi } from 'vitest';
import { limiters } from '../../bench/support/limiters.ts';
import { chatServer, judgedCriteria, verdict } from '../support/chat-server.ts';
import { project } from '../support/project.ts';

const casesOf = (count) => Array.from({ length: count }, (_, index) => ({ id: `c${index}`, topic: `topic ${index}` }));
const asking = (model = 'default') => ({ steps: { draft: { prompt: 'Write on {{case.topic}}', model } } });
const bench = (models, cases, more = {}) =>
  project({
    'spec.yaml': {
      models,
      cases: casesOf(cases),
      repeat: 1,
      rubric: { criteria: { fine: { type: 'contains', value: 'ok' } } },
      harnesses: { bare: asking() },
      ...more,
    },
  });

describe('limits', () => {
  test('a provider that allows 50 a second is slowed down for, and nothing is lost', async () => {
    const allows = limiters['bucket of 50']();
    const server = await chatServer(() => (allows(performance.now()) ? 'ok' : { status: 429 }));
    const { code, harness, summary } = await bench({ default: server.model() }, 120).run();
    expect([code, harness.bare.trials.scored, summary.calls.sent]).toEqual([0, 120, 120]);
  });

  test('a model that is told to wait does not stall another', async () => {
    const server = await chatServer(({ model }) =>
      model === 'busy' ? { status: 429, headers: { 'retry-after': '300' } } : 'ok',
    );
    const models = { default: server.model('busy'), free: server.model('free') };
    const { start } = bench(models, 400, { harnesses: { busy: asking(), free: asking('free') } });
    const { child, done } = start(['run', 'spec.yaml', '--concurrency', '2']);
    const sentTo = (name) => server.requests.filter(({ model }) => model === name).length;
    await vi.waitFor(() => expect(sentTo('free')).toBe(400), { timeout: 20_000 });
    expect(sentTo('busy')).toBeLessThanOrEqual(2);
    child.kill('SIGINT');
    expect((await done).code).toBe(130);
  });

  test('the slots of trials that wait for something else go to further trials', async () => {
    const server = await chatServer(({ prompt }) =>
      /topic [01]/.test(prompt) ? { status: 500, headers: { 'retry-after': '300' } } : 'ok',
    );
    const { child, done } = bench({ default: server.model() }, 10).start(['run', 'spec.yaml', '--concurrency', '2']);
    await vi.waitFor(() => expect(server.requests).toHaveLength(10), { timeout: 20_000 });
    child.kill('SIGINT');
    expect((await done).code).toBe(130);
  });

  test('a model that never answers leaves another its half of the slots', async () => {
    const server = await chatServer(({ model }) => (model === 'stuck' ? new Promise(() => {}) : 'ok'));
    const models = { default: server.model('stuck'), quick: server.model('quick') };
    const { start } = bench(models, 300, { harnesses: { stuck: asking(), quick: asking('quick') } });
    const { child, done } = start(['run', 'spec.yaml', '--concurrency', '8']);
    const quick = () => server.requests.filter(({ model }) => model === 'quick');
    await vi.waitFor(() => expect(quick()).toHaveLength(300), { timeout: 20_000 });
    const before = server.requests.slice(0, server.requests.indexOf(quick()[250]));
    expect(before.filter(({ model }) => model === 'stuck')).toHaveLength(4);
    child.kill('SIGKILL');
    await done;
  });

  test('a bad key stops its model in the provider’s words, and the same command resumes', async () => {
    let isValid = false;
    const refusal = { status: 401, body: { error: { message: 'That key was revoked' } } };
    const server = await chatServer(({ model }) => (model === 'locked' && !isValid ? refusal : 'ok'));
    const models = { default: server.model('locked', { concurrency: 1 }), open: server.model('open') };
    const { run } = bench(models, 20, { harnesses: { locked: asking(), open: asking('open') } });
    const first = await run();
    expect([first.code, server.requests.length, first.harness.open.trials.scored]).toEqual([3, 21, 20]);
    expect(first.stderr).toContain('That key was revoked');
    isValid = true;
    const second = await run();
    expect([second.code, second.summary.calls]).toMatchObject([0, { sent: 20, cached: 20 }]);
  });

  test('`retries: 0` means none', async () => {
    const server = await chatServer(({ index }) => (index === 0 ? { status: 500 } : 'ok'));
    const { code, harness } = await bench({ default: server.model('writer', { retries: 0 }) }, 3).run();
    expect([code, server.requests.length, harness.bare.trials.errors]).toEqual([3, 3, 1]);
  });

  test('the wait before a retry is not latency', async () => {
    const server = await chatServer(({ index }) =>
      index === 1 ? { status: 429, headers: { 'retry-after': '1.5' } } : 'ok',
    );
    const { code, harness } = await bench({ default: server.model() }, 2).run();
    expect([code, server.requests.length]).toEqual([0, 3]);
    expect(harness.bare.latency_ms.mean).toBeLessThan(750);
  });

  test('Ctrl-C keeps the calls in flight and sends no more', async () => {
    const gate = { open: () => {} };
    const opened = new Promise((resolve) => (gate.open = resolve));
    const server = await chatServer(() => opened.then(() => 'ok'));
    const { start, run } = bench({ default: server.model() }, 10);
    const { child, seen, done } = start(['run', 'spec.yaml', '--concurrency', '3']);
    await vi.waitFor(() => expect(server.requests).toHaveLength(3), { timeout: 20_000 });
    child.kill('SIGINT');
    await vi.waitFor(() => expect(seen.stderr).toContain('Ctrl-C'), { timeout: 20_000 });
    gate.open();
    expect([(await done).code, server.requests.length]).toEqual([130, 3]);
    expect((await run()).summary.calls).toMatchObject({ sent: 7, cached: 3 });
  });
});

describe('--budget', () => {
  const priced = { price: { input: 0, output: 1000 }, max_tokens: 10 };
  const cent = { input: 5, output: 10 };

  test('counts the judge, stops with whole repeats, and the same command goes on', async () => {
    const server = await chatServer((request) => ({
      ...(judgedCriteria(request) ? verdict(request, 1) : { text: `ok ${request.index}` }),
      usage: cent,
    }));
    const models = { default: server.model('writer', priced), judge: server.model('critic', priced) };
    const rubric = { criteria: { good: { type: 'judge', value: 'Is it good?' } } };
    const { run } = bench(models, 5, { rubric, repeat: 4 });
    const first = await run(['--budget', '0.25']);
    expect([first.code, server.requests.length, first.harness.bare.trials]).toMatchObject([
      3,
      20,
      { scored: 10, errors: 0 },
    ]);
    const second = await run(['--budget', '0.25']);
    expect([second.code, server.requests.length, second.harness.bare.trials.scored]).toEqual([0, 40, 20]);
  });

  test.each([10, undefined])('is never passed by calls in flight, with max_tokens %s', async (max_tokens) => {
    const server = await chatServer(() => ({ text: 'ok', usage: cent, delay: 20 }));
    const { code, summary } = await bench({ default: server.model('writer', { ...priced, max_tokens }) }, 50).run([
      '--budget',
      '0.105',
    ]);
    expect(code).toBe(3);
    expect(server.requests.length).toBeGreaterThanOrEqual(9);
    expect(server.requests.length).toBeLessThanOrEqual(10);
    expect(summary.stopped).toBe('budget');
  });

  test('that is too small for one repeat buys whole trials, not the first steps of many', async () => {
    const server = await chatServer(() => ({ text: 'ok', usage: cent }));
    const steps = { plan: { prompt: 'Plan {{case.topic}}' }, draft: { prompt: 'Write {{steps.plan.text}}' } };
    const { run } = bench({ default: server.model('writer', priced) }, 50, { harnesses: { bare: { steps } } });
    const { code, harness } = await run(['--budget', '0.2']);
    expect([code, server.requests.length, harness.bare.trials.scored]).toEqual([3, 20, 10]);
  });

  test('starts no repeat whose last call would lack room for its worst case', async () => {
    const server = await chatServer(() => ({ text: 'ok', usage: cent }));
    const { run } = bench({ default: server.model('writer', { ...priced, max_tokens: 30 }) }, 5, { repeat: 4 });
    expect([(await run(['--budget', '0.16'])).code, server.requests.length]).toEqual([3, 10]);
  });

  test('buys replies that a run without it finds in the cache', async () => {
    const server = await chatServer();
    const { run } = bench({ default: server.model('writer', { price: { input: 1, output: 1 } }) }, 3);
    expect((await run(['--budget', '5'])).code).toBe(0);
    expect((await run()).summary.calls).toMatchObject({ sent: 0, cached: 3 });
  });

  test('is refused where a price is unknown, before anything is sent', async () => {
    const server = await chatServer();
    const { code, stderr } = await bench({ default: server.model() }, 1).cli(['run', 'spec.yaml', '--budget', '1']);
    expect([code, server.requests.length]).toEqual([2, 0]);
    expect(stderr).toContain('models.default.price');
  });
});

test('--simulate rehearses schemas, tools, people and the judge, and gives the same numbers anywhere', async () => {
  const server = await chatServer();
  const schema = { type: 'object', properties: { kind: { enum: ['a', 'b'] } }, required: ['kind'] };
  const more = {
    tools: { notes: { search: [{ text: 'topic 0 is late' }] } },
    repeat: 3,
    rubric: { criteria: { good: { type: 'judge', value: 'Is it good?' } } },
    harnesses: {
      routed: {
        steps: {
          route: { prompt: 'Sort {{case.topic}}', schema },
          approve: { ask: 'Is it {{steps.route.json.kind}}?', choices: ['yes', 'no'] },
          draft: { prompt: 'Write it: {{steps.approve.text}}', tools: ['notes'] },
        },
        metrics: { valid: 'steps.route.valid', searches: 'size(steps.draft.tool_calls)' },
      },
    },
  };
  const models = { default: server.model(), judge: 'anthropic:claude-sonnet-4-5' };
  const [first, second] = await Promise.all([1, 2].map(() => bench(models, 4, more).run(['--simulate'])));
  expect([first.code, first.summary.simulated, server.requests.length]).toEqual([0, true, 0]);
  expect(first.harness.routed.metrics).toEqual({ valid: 1, searches: 1 });
  expect(first.harness.routed.tokens.sd).toBeGreaterThan(0);
  for (const figure of ['quality', 'tokens'])
    expect(second.harness.routed[figure]).toEqual(first.harness.routed[figure]);
});
