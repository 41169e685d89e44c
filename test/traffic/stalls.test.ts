import { expect, onTestFinished, test, vi } from 'vitest';
import { Stalls } from '../../src/calls/stalls.ts';
import { bench } from '../support/bench-spec.ts';

/** The duration that is kept of a call, given the spans for which the process was awake and stalled by turns. */
function timer() {
  let now = 0;
  const clock = vi.spyOn(performance, 'now').mockImplementation(() => now);
  const stalls = new Stalls();
  onTestFinished(() => {
    stalls.close();
    clock.mockRestore();
  });
  return (spans, measured) => {
    const startedAt = stalls.now();
    for (const [index, span] of spans.entries()) {
      for (let passed = 0, step = index % 2 ? span : 10; passed < span; passed += step) {
        now += step;
        stalls.now();
      }
    }
    const outcome = { durationMs: measured ?? now - startedAt, firstTokenMs: measured ?? now - startedAt };
    stalls.correct(outcome, 'model', startedAt);
    // The whole reply came at once, so its first token waited out the same stall.
    expect(outcome.firstTokenMs).toBe(outcome.durationMs);
    return outcome.durationMs;
  };
}

test('a reply that waited out a stall gets the time for which we were awake, or the usual time if that is longer', () => {
  const time = timer();
  expect(time([100, 5000, 10])).toBe(110);
  expect([time([200]), time([300]), time([900])]).toEqual([200, 300, 900]);
  expect(time([100, 5000, 10])).toBe(300);
  expect(time([50, 2000, 20, 3000, 10])).toBe(300);
  expect(time([700, 5000])).toBe(700);
  // Looking up the price, after the reply was timed, takes a while.
  expect(time([400, 2000, 900], 2400)).toBe(400);
});

test('a call that outlasts a stall, or was timed elsewhere, keeps its duration', () => {
  const time = timer();
  expect(time([100, 2000, 3000])).toBe(5100);
  expect(time([100, 5000], 400)).toBe(400);
  expect(time([1000, 300], 1000)).toBe(1000);
});

test('a suspended process records neither its pause nor a timeout', async () => {
  const held = [];
  const { start, server, show } = await bench(
    () => new Promise((answer) => held.push(answer)),
    ({ model }) => ({ models: { default: model('m', { timeout: '1500ms' }) } }),
  );
  const { child, done } = start(['run', 'spec.yaml']);
  await vi.waitUntil(() => held.length === 1, { timeout: 20_000, interval: 5 });
  child.kill('SIGSTOP');
  held[0]('ok');
  await new Promise((wake) => setTimeout(wake, 1800));
  child.kill('SIGCONT');
  expect([(await done).code, server.requests.length]).toEqual([0, 1]);
  expect((await show()).trial.latencyMs).toBeLessThan(1500);
});
