import { expect, test } from 'vitest';
import { judgedCriteria } from '../support/chat-server.ts';
import { FINDING, runBriefs, STUDY, simulate, tokensOf } from './policy-briefs.ts';

const run = (script) => runBriefs('token-tax', ['default', 'light', 'verifier', 'judge'], script);

function setting({ model, system }) {
  const context = system.includes(FINDING) ? 'full' : system.includes(STUDY) ? 'medium' : 'minimal';
  return `${model} ${context} ${system.includes('Markdown table') ? 'table' : 'prose'}`;
}

const contexts = (model) => ['full', 'medium', 'minimal'].map((context) => `${model} ${context} prose`);

test.for([
  { only: 'baseline', settings: ['default full prose'] },
  { only: 'e1*', settings: contexts('default') },
  { only: 'e2', settings: ['default full table'] },
  { only: 'e3', settings: ['light full prose'] },
  { only: 'e7', settings: ['light minimal table'] },
  { only: 'grid*', settings: [...contexts('default'), ...contexts('light')] },
])('$only writes with $settings', async ({ only, settings }) => {
  const { writes, reviews } = await run({ only });
  expect(writes.map(setting).sort()).toEqual(settings);
  expect(reviews.map((request) => request.model)).toEqual(settings.map(() => 'verifier'));
});

const SOUND = 'Thesis. Evidence: Autor (2015), Bessen (2019), Webb (2020). Confidence. Counterargument. Gaps.';
const NAMED = "Brynjolfsson, Noy, Dell'Acqua, Chandar and Humlum";

test.for([
  { only: 'e4', probe: SOUND, escalated: 1, does: 'pays twice for a sound probe that cites other studies' },
  { only: 'e4', probe: NAMED, escalated: 0, does: 'keeps a probe that guesses every author' },
  { only: 'e4_fixed', probe: SOUND, escalated: 0, does: 'keeps a sound probe' },
  {
    only: 'e4_fixed',
    probe: SOUND.replace('(2020)', ''),
    escalated: 1,
    does: 'adds context where a source is undated',
  },
])('$only $does', async ({ only, probe, escalated }) => {
  const write = ({ system }) => (system.includes(STUDY) ? 'informed' : probe);
  const { writes, reviews, delivered, harness } = await run({ only, write });
  expect([writes.length, reviews.length]).toEqual([1 + escalated, 1]);
  expect(delivered).toEqual([escalated ? 'informed' : probe]);
  expect(harness[only].metrics).toEqual({ escalated });
  expect(harness[only].tokens.mean).toBe(tokensOf([...writes, ...reviews]));
});

test.for([
  { only: 'e5', reviews: [8], kept: 1 },
  { only: 'e5', reviews: [7, 8], kept: 2 },
  { only: 'e7', reviews: [6, 3, 5], kept: 1 },
])('$only, reviewed at $reviews, delivers draft $kept', async ({ only, reviews, kept }) => {
  const { writes, delivered, harness } = await run({ only, reviews });
  expect(writes).toHaveLength(reviews.length);
  expect(harness[only].metrics).toEqual({ rounds: reviews.length });
  expect(delivered).toEqual([`draft ${kept}`]);
});

test('e6 asks two questions in 150 tokens, and is scored by the full rubric', async () => {
  const { reviews, judged, harness } = await run({ only: 'e6', reviews: [1] });
  expect(reviews.map(judgedCriteria)).toEqual([['testable', 'sourced']]);
  expect(reviews[0].body.max_completion_tokens ?? reviews[0].body.max_tokens).toBe(150);
  expect(judgedCriteria(judged[0])).toHaveLength(5);
  expect(harness.e6.quality.mean).toBeCloseTo(0.7);
});

test('the whole spec runs simulated, and every prediction is tested', async () => {
  const { code, summary } = await simulate('token-tax');
  expect([code, summary.trials.scored]).toEqual([0, 17 * 6]);
  expect(summary.scorecard.map(({ result }) => result)).toEqual(Array(9).fill(expect.stringMatching(/^con/)));
});
