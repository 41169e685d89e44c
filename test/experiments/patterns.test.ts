import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { chatServer, judgedCriteria, judgedOutput, verdict } from '../support/chat-server.ts';
import { project, ROOT } from '../support/project.ts';

const page = readFileSync(join(ROOT, 'docs/patterns.md'), 'utf8');
const specs = Object.fromEntries(
  [...page.matchAll(/^## (.+?)\n.*?```yaml\n(.*?)```/gms)].map((match) => match.slice(1)),
);

async function run(title, script, args = []) {
  const server = await chatServer(script);
  const roles = Object.keys(parse(specs[title]).models);
  const models = roles.flatMap((role) => ['--set', `models.${role}=${JSON.stringify(server.model(role))}`]);
  const result = await project({ 'spec.yaml': specs[title] }).run(['--repeat', '1', ...models, ...args]);
  return { ...result, requests: server.requests };
}

test.for(Object.keys(specs))('%s runs simulated, as printed', async (title) => {
  const { code, summary } = await project({ 'spec.yaml': specs[title] }).run(['--simulate']);
  expect([code, summary.complete]).toEqual([0, true]);
});

test('self-consistency sends five calls, and samples with no answer do not outvote one that has', async () => {
  const { harness, requests } = await run('Self-consistency', ({ index }) => (index < 2 ? 'No idea' : 'Answer: 75'));
  expect(requests).toHaveLength(5);
  expect(harness['vote[size=3]']).toMatchObject({ calls: 3, quality: { mean: 1 } });
  expect(harness['vote[size=5]']).toMatchObject({ calls: 5, quality: { mean: 1 } });
});

test('best of N delivers the draft that its verifier likes most', async () => {
  const drafts = ['3', '9', '5'];
  const script = (request) =>
    judgedCriteria(request) ? verdict(request, Number(judgedOutput(request))) : drafts.pop();
  const { harness } = await run('Best of N', script);
  expect(harness.best_of_3.calls).toBe(6);
  expect(harness.best_of_3.quality.mean).toBeCloseTo(0.9);
});

test.for([
  { quick: 4, rounds: 1 },
  { quick: 20, rounds: 2 },
])('a debate that opens $quick against 4 takes $rounds rounds', async ({ quick, rounds }) => {
  const script = ({ system, prompt }) => {
    if (!system) return 'It is 4.';
    if (system.includes('trap')) return { json: { argument: 'each printer makes one', answer: 4 } };
    return { json: { argument: 'it scales', answer: prompt.includes('each printer makes one') ? 4 : quick } };
  };
  const { harness, requests } = await run('Debate', script, ['--only', 'debate']);
  expect(harness.debate).toMatchObject({ calls: 2 * rounds + 1, metrics: { rounds }, quality: { mean: 1 } });
  expect(requests.at(-1).prompt.match(/"answer":4/g)).toHaveLength(2);
});

test('map-reduce makes a call for each part that the model lists, and joins the answers', async () => {
  const script = ({ prompt }) => {
    if (prompt.startsWith('Split')) return { json: { parts: ['Spain?', 'South Africa?'] } };
    if (prompt.startsWith('Answer briefly')) return prompt.includes('Spain') ? 'Madrid' : 'Pretoria';
    return prompt;
  };
  const { harness } = await run('Map-reduce', script);
  expect(harness.map_reduce).toMatchObject({ calls: 4, quality: { mean: 1 } });
  expect(harness.direct.quality.mean).toBe(0);
});

test.for([
  { cheap: '2026-05-13', models: ['cheap'] },
  { cheap: 'UNSURE', models: ['cheap', 'default'] },
])('a cascade whose cheap model says $cheap calls $models', async ({ cheap, models }) => {
  const script = ({ model }) => (model === 'cheap' ? cheap : '2026-05-13');
  const { harness, requests } = await run('Cascade', script, ['--only', 'cascade']);
  expect(requests.map((request) => request.model)).toEqual(models);
  expect(harness.cascade).toMatchObject({ metrics: { escalated: models.length - 1 }, quality: { mean: 1 } });
});
