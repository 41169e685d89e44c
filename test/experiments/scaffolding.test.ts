import { join } from 'node:path';
import { expect, test } from 'vitest';
import { project } from '../support/project.ts';
import { FINDING, runBriefs, simulate, tokensOf } from './policy-briefs.ts';

const run = (script) => runBriefs('scaffolding', ['default', 'large', 'judge'], script);

const LAYERS = { format: '## Counterargument', context: FINDING, example: 'Madrian and Shea' };

test.for([
  { only: 'v0', model: 'default', layers: [], reviewed: 0 },
  { only: 'v1', model: 'default', layers: ['format'], reviewed: 0 },
  { only: 'v2', model: 'default', layers: ['format', 'context'], reviewed: 0 },
  { only: 'v3', model: 'default', layers: ['format', 'context'], reviewed: 1 },
  { only: 'v5', model: 'default', layers: ['format', 'context', 'example'], reviewed: 1 },
  { only: 'v0_large', model: 'large', layers: [], reviewed: 0 },
])('$only writes once on $model with $layers', async ({ only, model, layers, reviewed }) => {
  const { writes, reviews, delivered, harness } = await run({ only });
  expect(writes.map((request) => request.model)).toEqual([model]);
  expect(Object.keys(LAYERS).filter((layer) => writes[0].system.includes(LAYERS[layer]))).toEqual(layers);
  expect(reviews).toHaveLength(reviewed);
  expect(delivered).toEqual(['draft 1']);
  expect(harness[only].quality.mean).toBeCloseTo(0.7);
  expect(harness[only].tokens.mean).toBe(tokensOf([...writes, ...reviews]));
});

test.for([
  { only: 'v3', reviews: [2], drafts: 1, kept: 1, does: 'only observes a poor draft' },
  { only: 'v4', reviews: [8], drafts: 1, kept: 1, does: 'stops at exactly 40 of 50' },
  { only: 'v4', reviews: [6, 9], drafts: 2, kept: 2, does: 'revises until the verifier passes' },
  { only: 'v4', reviews: [5, 7, 6], drafts: 3, kept: 2, does: 'keeps the best of three failures' },
  { only: 'v5', reviews: [8, 9], drafts: 2, kept: 2, does: 'asks for more than 40 of 50' },
])('$only $does', async ({ only, reviews, drafts, kept }) => {
  const { writes, delivered, harness } = await run({ only, reviews });
  expect(writes).toHaveLength(drafts);
  expect(delivered).toEqual([`draft ${kept}`]);
  expect(harness[only].metrics.verifier).toBeCloseTo(reviews[kept - 1] / 10);
  for (const [index, revision] of writes.slice(1).entries()) {
    expect(revision.body.messages.filter((message) => message.role === 'system')).toHaveLength(1);
    expect(revision.body.messages.at(-2)).toMatchObject({ role: 'assistant', content: `draft ${index + 1}` });
    expect(revision.prompt).toContain('on sourced');
  }
});

test('v2, v3 and v4 pay for one draft and one review between them', async () => {
  const { writes, reviews, judged, harness } = await run({ only: ['v2', 'v3', 'v4'] });
  expect([writes.length, reviews.length]).toEqual([1, 1]);
  expect(harness.v4.tokens.mean).toBe(harness.v3.tokens.mean);
  const fromGold = 'by 2030 the share of';
  expect(judged[0].all).toContain(fromGold);
  expect(writes[0].all + reviews[0].all).not.toContain(fromGold);
});

test('v6a finds a study that its prompt lacks', async () => {
  const search = { toolCalls: [{ name: 'search_studies', arguments: { query: 'programmers' } }] };
  const write = ({ body }) => (body.messages.at(-1).role === 'tool' ? undefined : search);
  const { writes, delivered } = await run({ only: 'v6a', write });
  expect(writes.map((request) => request.all.includes('GitHub Copilot'))).toEqual([false, true]);
  expect(delivered).toEqual(['draft 2']);
});

test('v6b hands each agent the work of those before it', async () => {
  const { writes, delivered } = await run({ only: 'v6b' });
  expect(writes.map(({ prompt }) => prompt.match(/draft \d/g))).toEqual([null, ['draft 1'], ['draft 1', 'draft 2']]);
  expect(delivered).toEqual(['draft 3']);
});

test('v6c rewrites its instructions from the notes, and the next run starts from them', async () => {
  const folder = project();
  const { writes, delivered } = await run({ only: 'v6c', folder });
  expect(writes).toHaveLength(2);
  expect(writes[1].prompt).toContain(LAYERS.format);
  expect(writes[1].prompt).toContain('on sourced');
  expect(delivered).toEqual(['draft 1']);

  await folder.cli(['promote', 'scaffolding', 'v6c', '--step', 'rewrite', '-o', 'learned.md']);
  const args = ['--set', `harnesses.v6c.vars.format=file://${join(folder.dir, 'learned.md')}`];
  const next = await run({ only: 'v6c', args });
  expect(next.writes[0].system).toMatch(/^draft 2\s+Audience/);
});

test('the whole spec runs simulated, and every prediction is tested', async () => {
  const { code, summary } = await simulate('scaffolding');
  expect([code, summary.trials.scored]).toEqual([0, 10 * 6]);
  expect(summary.scorecard.map(({ result }) => result)).toEqual(Array(7).fill(expect.stringMatching(/^con/)));
});
