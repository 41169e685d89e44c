import { join } from 'node:path';
import { expect, test } from 'vitest';
import { chatServer } from '../support/chat-server.ts';
import { project, ROOT } from '../support/project.ts';

const spec = join(ROOT, 'configs/quickstart.yaml');
const RIGHT = { order: 48213, product: 'kettle', problem: 'broken' };
const ticket = (changes = {}) => JSON.stringify({ ...RIGHT, ...changes });

async function run(only, replies) {
  const server = await chatServer(({ index }) => replies[index]);
  const model = `models.default=${JSON.stringify(server.model())}`;
  const args = ['--only', only, '--case', 'cracked-kettle', '--repeat', '1', '--set', model];
  const { harness } = await project().run(args, { spec });
  return { result: harness[only], requests: server.requests };
}

test.for([
  { only: 'bare', schema: false, examples: 0 },
  { only: 'schema', schema: true, examples: 0 },
  { only: 'examples', schema: false, examples: 4 },
  { only: 'both', schema: true, examples: 4 },
])('$only sends schema: $schema, examples: $examples', async ({ only, schema, examples }) => {
  const { result, requests } = await run(only, [ticket()]);
  expect(requests).toHaveLength(1);
  expect('response_format' in requests[0].body).toBe(schema);
  expect(requests[0].body.messages.filter(({ role }) => role === 'assistant')).toHaveLength(examples);
  expect(result.quality.mean).toBe(1);
});

test.for([
  { reply: `Here it is:\n\`\`\`json\n${ticket({ order: '48213' })}\n\`\`\``, order: 1, product: 1, problem: 1 },
  { reply: '{"order": 48213, "problem": "cracked"}', order: 1, product: 0, problem: 0 },
  { reply: 'Sorry about your broken kettle, order 48213.', order: 0, product: 0, problem: 0 },
])('each field is scored alone: $reply', async ({ reply, ...criteria }) => {
  const { result } = await run('bare', [reply]);
  expect(result.criteria).toEqual(criteria);
});

test('the vote makes a right ticket from three that are each wrong in one field', async () => {
  const { result } = await run('vote', [
    ticket({ order: 1 }),
    ticket({ product: 'lamp' }),
    ticket({ problem: 'late' }),
  ]);
  expect(result).toMatchObject({ calls: 3, quality: { mean: 1 } });
});

test.for([
  { does: 'cannot see a wrong problem', replies: [ticket({ problem: 'late' })], quality: 2 / 3 },
  { does: 'retries an order that the message lacks', replies: [ticket({ order: 48218 }), ticket()], quality: 1 },
  {
    does: 'keeps the best of three failures',
    replies: [
      ticket({ order: 7, product: 'lamp' }),
      ticket({ product: 'lamp' }),
      ticket({ order: 7, product: 'lamp' }),
    ],
    quality: 2 / 3,
  },
])('the verify loop $does', async ({ replies, quality }) => {
  const { result, requests } = await run('verify', replies);
  expect(requests).toHaveLength(replies.length);
  expect(result.metrics).toEqual({ rounds: replies.length });
  expect(result.quality.mean).toBeCloseTo(quality);
});

test('the verify loop tells the model what to mend, and nothing else', async () => {
  const { requests } = await run('verify', [ticket({ problem: 'cracked' }), ticket()]);
  expect(requests[1].body.messages.map(({ role }) => role)).toEqual(['system', 'user', 'assistant', 'user']);
  expect(requests[1].prompt).toContain('billing, broken, late or return');
  expect(requests[1].prompt).not.toMatch(/order|product/);
});

test('the whole spec runs simulated', async () => {
  const { code, summary } = await project().run(['--simulate', '--repeat', '1'], { spec });
  expect([code, summary.simulated, summary.trials.scored]).toEqual([0, true, 6 * 24]);
});

test('the recordings answer every call, and say where they came from', async () => {
  const { code, summary } = await project().run(['--offline'], { spec });
  expect([code, summary.simulated, summary.calls.sent, summary.trials.scored]).toEqual([0, false, 0, 6 * 24 * 3]);
  expect(summary.recordings.models).toEqual(['ollama:smollm2:360m-instruct-q8_0']);
});
