import { expect, test, vi } from 'vitest';
import { chatServer } from '../support/chat-server.ts';
import { project } from '../support/project.ts';
import { RUBRIC, range, uniform } from './support.ts';

const BEST = 'sweep[v=7]';
const answer = ({ prompt }) => (uniform(prompt) < (prompt.startsWith('7 ') ? 0.9 : 0.45) ? 'yes' : 'no');

const specFor = (server, more = {}) => ({
  models: { default: server.model('writer', { price: { input: 1000, output: 1000 }, max_tokens: 1 }) },
  cases: range(80).map((id) => ({ id, gold: 'yes' })),
  rubric: RUBRIC,
  repeat: 1,
  composite: { quality: 80, tokens: 20 },
  harnesses: { sweep: { matrix: { v: range(10) }, steps: { draft: { prompt: '{{vars.v}} {{case.id}}' } } } },
  ...more,
});

test('a race picks the best, and nothing passes its figures off as a full run’s', async () => {
  const server = await chatServer((request) => ({ text: answer(request), delay: 5 }));
  const expectations = [{ claim: 'The first is best', that: 'results["sweep[v=0]"].quality > 0.99', required: true }];
  const place = project({ 'spec.yaml': specFor(server, { expect: expectations }) });
  const { code, summary } = await place.run(['--race', '--concurrency', '8', '-o', 'junit.xml']);
  expect(code).toBe(0);
  expect(summary.race).toMatchObject({ pick: BEST, settled: true, of: 800, trials: server.requests.length });
  expect(summary.race.trials).toBeLessThan(300);
  expect(summary.race.saved_usd).toBeCloseTo((800 - summary.race.trials) * 0.003);
  expect(server.load.peak).toBe(8);
  expect(summary.harnesses.map(({ rank }) => rank)).toEqual(range(10).map((at) => at + 1));
  expect(summary).toMatchObject({ winner: null, sweeps: [], scorecard: [{ result: 'not tested' }] });
  for (const { quality, vs_baseline } of summary.harnesses) expect([quality.low, vs_baseline]).toEqual([null, null]);
  expect(place.read('junit.xml')).not.toContain('not run');

  const [report, list, compare, reweighted] = await Promise.all(
    [['report'], ['list'], ['compare', 'latest', 'latest'], ['report', '--composite', 'quality=100']].map((args) =>
      place.cli(args),
    ),
  );
  expect(report.stdout).toMatch(/sweep\[v=7\] +pick +━+▶/);
  expect(report.stdout).toContain(`The race saved ${800 - summary.race.trials} trials`);
  expect(report.stdout).not.toMatch(/✓|wins/);
  expect(list.stdout).toContain('complete race');
  for (const { code, stderr } of [compare, reweighted])
    expect([code, stderr]).toEqual([2, expect.stringContaining('is a race')]);
});

test('a race that is killed goes on to the same result, and pays again only for what was in flight', async () => {
  const server = await chatServer((request) => ({ text: answer(request), delay: 8 * Math.random() }));
  const place = project({ 'spec.yaml': specFor(server) });
  const flags = ['--race', '--concurrency', '4'];
  const { summary: whole } = await place.run([...flags, '--runs-dir', 'whole']);
  const before = server.requests.length;
  const { child, done } = place.start(['run', 'spec.yaml', ...flags]);
  await vi.waitUntil(() => server.requests.length > before + 40, { timeout: 30_000, interval: 1 });
  child.kill('SIGKILL');
  await done;
  const { summary } = await place.run(flags);
  expect(summary.race).toEqual(whole.race);
  expect(summary.harnesses.map(({ id, quality }) => [id, quality])).toEqual(
    whole.harnesses.map(({ id, quality }) => [id, quality]),
  );
  expect(server.requests.length).toBeLessThanOrEqual(2 * before + 4);
});

test('what other runs have cached counts for nothing', async () => {
  const server = await chatServer(answer);
  const place = project({ 'spec.yaml': specFor(server) });
  const full = await place.run(['--only', `${BEST},sweep[v=1]`]);
  const { summary, harness } = await place.run(['--race']);
  expect(summary.race).toMatchObject({ pick: BEST, cached: 160, trials: server.requests.length });
  expect(harness[BEST].quality.mean).toBe(full.harness[BEST].quality.mean);
});

test('a race keeps to its budget, and says that it is not sure', async () => {
  const server = await chatServer(answer);
  const { code, summary } = await project({ 'spec.yaml': specFor(server) }).run(['--race', '--budget', '0.25']);
  expect(server.requests.length * 0.003).toBeLessThanOrEqual(0.25);
  expect([code, summary.stopped, summary.race.settled]).toEqual([0, 'budget', false]);
  expect(summary.verdict).toMatch(/led when the budget stopped the race, but .* may be better/);
});

test('a variant whose calls fail has no rank, and the race is incomplete', async () => {
  const server = await chatServer((request) => (request.prompt.startsWith('2 ') ? { status: 400 } : answer(request)));
  const { code, summary, harness } = await project({ 'spec.yaml': specFor(server) }).run(['--race']);
  expect([code, summary.race.pick, harness['sweep[v=2]'].rank]).toEqual([3, BEST, null]);
  expect(summary.verdict).toContain('`sweep[v=2]` may be better');
});

test('where every trial scores 0, there is no pick, and no variant is under the floor', async () => {
  const place = project({ 'spec.yaml': specFor(await chatServer(() => 'no')) });
  const { summary } = await place.run(['--race']);
  expect(summary.race.pick).toBeNull();
  expect(summary.verdict).toContain('no pick: every trial scored 0');
  for (const { quality, below_floor } of summary.harnesses) expect([quality.mean, below_floor]).toEqual([0, false]);
});
