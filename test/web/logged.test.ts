import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { chatServer } from '../support/chat-server.ts';
import { project } from '../support/project.ts';
import { section, withBrowser } from './browser.ts';

const open = withBrowser();
const base = {
  cases: ['a', 'b', 'c'].map((id) => ({ id, old: 'no', new: 'yes' })),
  rubric: { criteria: { agrees: { type: 'equals', value: 'yes' } } },
};
const logged = { old: { output: '{{case.old}}' }, new: { output: '{{case.new}}' } };

test('no page gives logged outputs a figure for tokens, latency or cost', async () => {
  const { dir, cli } = project({ 'spec.yaml': { ...base, harnesses: logged } });
  await cli(['run', 'spec.yaml', '-o', 'report.html']);
  const page = await open(pathToFileURL(join(dir, 'report.html')).href);
  const expectNoSpend = async (region) => {
    await section(page, region).waitFor();
    expect(await page.locator('main').innerText()).not.toMatch(/tokens|latency|\$0|0ms|Steps/i);
  };
  await expectNoSpend('Verdict');
  await section(page, 'Verdict').getByRole('link', { name: 'new' }).click();
  await expectNoSpend('Against old');
  await page.getByRole('link', { name: 'Its trials' }).click();
  await page.getByRole('link', { name: 'a', exact: true }).click();
  await expectNoSpend('Figures');
});

test('a logged output does not look cheaper than a harness that is run', async () => {
  const server = await chatServer(() => 'yes');
  const harnesses = { new: logged.new, live: { steps: { say: { prompt: '{{case.id}}' } } } };
  const { run, cli } = project({ 'spec.yaml': { ...base, models: { default: server.model() }, harnesses } });
  const { harness, summary } = await run();
  expect(harness.new).toMatchObject({ tokens: null, latency_ms: null, cost_usd: null, composite: { mean: 1 } });
  expect(summary.pareto.tokens).toEqual(['live']);
  const weighed = JSON.parse((await cli(['report', '--json', '--composite', 'quality=50,tokens=50'])).stdout);
  expect(weighed.ranked_by).toBe('quality');
  expect(weighed.findings.map(({ message }) => message).join()).toContain('A logged output has none of these');
});

test('`plan` says that a logged output has no steps', async () => {
  const { cli } = project({ 'spec.yaml': { ...base, harnesses: logged } });
  expect((await cli(['plan', 'spec.yaml'])).stdout).toContain('old\n  No steps');
});

test('a harness of `compute` steps has the usual repeats and weights', async () => {
  const { run } = project({ 'spec.yaml': { ...base, harnesses: { own: { steps: { a: { compute: 'case.new' } } } } } });
  const { summary } = await run();
  expect([summary.repeat, summary.composite.weights]).toEqual([
    3,
    { quality: 0.7, tokens: 0.2, latency: 0.1, cost: 0 },
  ]);
});
