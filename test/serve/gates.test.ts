import { once } from 'node:events';
import { createServer } from 'node:http';
import { expect, onTestFinished, test } from 'vitest';
import { harness, held, served, until } from './support.ts';

/** A model that never answers, and counts the calls that were hung up on. */
async function silentModel(settings) {
  const calls = { started: 0, aborted: 0 };
  const server = createServer((_, response) => {
    calls.started++;
    response.on('close', () => calls.aborted++);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return {
    calls,
    model: { id: 'openai:silent', base_url: `http://127.0.0.1:${server.address().port}/v1`, ...settings },
  };
}

test('a turn that overruns is refused, its late answer goes nowhere, and the session lives on', async () => {
  const late = held();
  const { open, sent } = await served(
    ({ prompt }) => (prompt === 'slow' ? late.reply : 'fine'),
    harness({ timeout: '2s' }),
  );
  const { say } = await open();
  const refused = await say('slow');
  expect(refused).toMatchObject({ http: 200, status: 'refused', cause: 'gates.timeout' });
  expect(refused.latency_ms).toBeGreaterThanOrEqual(2000);
  late.release('LATE');
  expect(await say('quick')).toMatchObject({ status: 'delivered', output: 'fine', session: { turns: 2 } });
  expect(sent()).toEqual(['user: quick']);
});

test('a timeout aborts the calls, starts no more, and charges an estimate for them', async () => {
  const { calls, model } = await silentModel();
  const steps = { a: { prompt: '{{case.q}}', samples: 2 }, b: { prompt: '{{steps.a.text}}' } };
  const { open } = await served(undefined, {
    models: { default: model },
    harnesses: { two: { gates: { timeout: '2s', tokens: 100 }, steps } },
  });
  const { usage, session } = await (await open()).say('12345678');
  expect(usage).toEqual({ calls: 2, input: 12, output: 0, cost_usd: null, estimated: true });
  expect(session.tokens_left).toBe(88);
  await until(() => calls.aborted === 2);
  expect(calls.started).toBe(2);
});

test('hanging up and winding down each abort a turn, and a session takes one turn at a time', async () => {
  const { calls, model } = await silentModel();
  const { open, turn, call } = await served(undefined, { models: { default: model } });
  const patience = new AbortController();
  const dropped = turn({ input: 'a' }, { signal: patience.signal }).catch(() => {});
  await until(() => calls.started === 1);
  patience.abort();
  await Promise.all([dropped, until(() => calls.aborted === 1)]);

  const { say, path } = await open();
  const pending = say('b');
  await until(() => calls.started === 2);
  expect(await say('c')).toMatchObject({ http: 409, error: { code: 'session_busy' } });
  expect(await call('DELETE', path)).toMatchObject({ http: 200, ended: 'wound_down' });
  expect(await pending).toMatchObject({ status: 'refused', cause: 'wound_down' });
  await until(() => calls.aborted === 2);
  expect(await say('d')).toMatchObject({ http: 404, error: { code: 'no_such_session' } });
  expect(await call('GET', '/health')).toMatchObject({ sessions: 0 });
});

test('a spike is measured against the same step in the session’s earlier turns, and refuses one turn', async () => {
  const agent = 'export default ({ messages }) => ({ text: "ok", duration_ms: Number(messages.at(-1).content) });';
  const steps = {
    write: { prompt: '{{case.q}}' },
    a: { prompt: '10', needs: 'write' },
    b: { prompt: '10', needs: 'a' },
  };
  const { open } = await served(
    undefined,
    { models: { default: 'js:./agent.mjs' }, harnesses: { paced: { gates: { spike: 3 }, steps } } },
    { files: { 'agent.mjs': agent } },
  );
  const { say } = await open();
  const causes = [];
  for (const ms of ['1000', '1000', '3001', '3000']) causes.push((await say(ms)).cause);
  expect(causes).toEqual([undefined, undefined, 'gates.spike', undefined]);
  expect((await (await open()).say('9000')).status).toBe('delivered');
});

test('a spent deposit ends its own session and no other', async () => {
  const { open, server, call } = await served(
    () => ({ text: 'ok', usage: { input: 30, output: 10 } }),
    harness({ tokens: 100 }),
  );
  const [{ say }, other] = [await open(), await open()];
  expect([(await say('a')).session.tokens_left, (await say('b')).session.tokens_left]).toEqual([60, 20]);
  const spent = { status: 'refused', cause: 'gates.tokens', session: { tokens_left: 0, ended: 'gates.tokens' } };
  const crossing = await say('c');
  expect(crossing).toMatchObject({ ...spent, usage: { input: 30, output: 10 } });
  expect(crossing.output).toBeUndefined();
  expect(await say('d')).toMatchObject(spent);
  expect(server.requests).toHaveLength(3);
  expect(await call('GET', '/health')).toMatchObject({ sessions: 1 });
  expect((await other.say('e')).session.tokens_left).toBe(60);
});

test('expiry cuts a turn short, and an expired session gets no model call', async () => {
  const { calls, model } = await silentModel();
  const { open } = await served(undefined, { models: { default: model }, ...harness({ lifetime: '2s' }) });
  const { say } = await open();
  const expired = { status: 'refused', cause: 'gates.lifetime', session: { turns: 1, ended: 'gates.lifetime' } };
  expect(await say('a')).toMatchObject(expired);
  expect(await say('b')).toMatchObject({ ...expired, usage: { calls: 0 } });
  await until(() => calls.aborted === calls.started);
  expect(calls.started).toBeLessThanOrEqual(1);
});

test('SIGTERM lets a turn finish, and a second one cuts it off', async () => {
  const [first, second] = [held(), held()];
  const { turn, child, seen, done, server } = await served(({ prompt }) => (prompt === 'a' ? first : second).reply);
  const turns = [turn({ input: 'a' }), turn({ input: 'b' })];
  await until(() => server.requests.length === 2);
  child.kill('SIGTERM');
  await until(() => seen.stderr.includes('Stopping'));
  first.release('done');
  expect(await turns[0]).toMatchObject({ output: 'done' });
  // Two signals in quick succession count as one.
  const signalling = setInterval(() => child.kill('SIGTERM'), 300);
  onTestFinished(() => clearInterval(signalling));
  expect(await turns[1]).toMatchObject({ http: 503, error: { code: 'shutting_down' } });
  clearInterval(signalling);
  expect((await done).code).toBe(130);
});

test('an answer is refused where the process was too busy for its timer to fire', async () => {
  const busy = 'export default () => { for (const end = Date.now() + 1200; Date.now() < end; ); return true; };';
  const check = { verify: '{{case.q}}', rubric: { criteria: { slow: { type: 'javascript', value: 'busy.mjs' } } } };
  // As setup, its time is not on the trial's own clock, so only the real one can refuse it.
  const harnesses = { busy: { gates: { timeout: '1s' }, steps: { check: { ...check, setup: true } } } };
  const { turn } = await served(undefined, { harnesses }, { files: { 'busy.mjs': busy } });
  expect(await turn({ input: 'a' })).toMatchObject({ status: 'refused', cause: 'gates.timeout' });
});
