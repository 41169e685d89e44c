import { expect, onTestFinished, test } from 'vitest';
import { startRedis } from '../../bench/support/redis.ts';
import { chatServer } from '../support/chat-server.ts';
import { fleet, gate, specOf, until } from './fleet.ts';

/** Ten cases, of which the server holds back every reply after the fourth. */
async function midway() {
  const { open, opened } = gate();
  const server = await chatServer(({ index }) => (index < 4 ? 'ok' : opened.then(() => 'ok')));
  const parts = await fleet({ 'spec.yaml': specOf({ default: server.model() }, 10) });
  const first = await parts.worker(['--concurrency', '2']);
  const running = parts.start();
  await until(() => expect(server.requests).toHaveLength(6));
  return { ...parts, server, open, first, running };
}

function expectWhole({ code, stdout }) {
  const { harnesses, calls } = JSON.parse(stdout);
  expect([code, harnesses[0].trials.scored, harnesses[0].tokens.mean, calls.sent + calls.cached]).toEqual([
    0, 10, 5, 10,
  ]);
}

test('a run that is killed pays for nothing twice, not even the calls in flight', async () => {
  const { server, open, running, run } = await midway();
  running.child.kill('SIGKILL');
  await running.done;
  open();
  expectWhole(await run());
  expect(server.requests).toHaveLength(10);
});

test('the jobs of a worker that is killed go to another', async () => {
  const { server, open, first, worker, running } = await midway();
  first.child.kill('SIGKILL');
  open();
  await worker();
  expectWhole(await running.done);
  expect(server.requests).toHaveLength(12);
});

test('Ctrl-C keeps what workers have begun and posts no more', async () => {
  const { server, open, running, run } = await midway();
  running.child.kill('SIGINT');
  await until(() => expect(running.seen.stderr).toContain('Ctrl-C'));
  open();
  expect([(await running.done).code, server.requests.length]).toEqual([130, 6]);
  expect((await run()).summary.calls).toMatchObject({ sent: 4, cached: 6 });
});

test('Ctrl-C ends a run that no worker serves', async () => {
  const server = await chatServer();
  const { child, seen, done } = (await fleet({ 'spec.yaml': specOf({ default: server.model() }, 3) })).start();
  await until(() => expect(seen.stderr).toContain('Waiting for a worker that serves openai:writer'));
  child.kill('SIGINT');
  expect((await done).code).toBe(130);
});

test('a Redis that restarts empty costs only the calls in flight', async () => {
  const { server, open, redis, running } = await midway();
  await redis.stop();
  onTestFinished((await startRedis({ port: redis.port })).stop);
  open();
  expectWhole(await running.done);
  expect(server.requests.length).toBeLessThanOrEqual(12);
});
