// What a call or a trial costs is the same wherever it is worked out.
import { expect, test } from 'vitest';
import { metered, PRICE } from '../meter/support.ts';
import { wireServer } from '../models/support.ts';
import { chatServer } from '../support/chat-server.ts';
import { project } from '../support/project.ts';

const specWith = (model, more) => ({
  models: { default: model },
  cases: [{ q: 'a' }],
  repeat: 1,
  rubric: { criteria: { right: { type: 'equals', value: 'yes' } } },
  harnesses: { h: { steps: { answer: { prompt: '{{case.q}}' } } } },
  ...more,
});

const rejecting = (code) => chatServer(() => ({ status: 400, body: { error: { code, message: 'No.' } } }));

test.for(['context_length_exceeded', 'content_filter'])('a `price` does not charge for %s', async (code) => {
  const { run } = project({ 'spec.yaml': specWith((await rejecting(code)).model('m', { price: PRICE })) });
  for (const _ of ['sent', 'cached']) {
    const { summary, harness } = await run();
    expect([summary.spent_usd, harness.h.cost_usd.mean]).toEqual([0, 0]);
    expect(harness.h.tokens.mean).toBeGreaterThan(0);
  }
});

test('nor for such a request of metered code', async () => {
  const server = await rejecting('context_length_exceeded');
  const { summary, harness } = await metered('return ask(input);', server.model()).run();
  expect([summary.spent_usd, harness.h.cost_usd.mean]).toEqual([0, 0]);
});

test('the cost that an agent reports comes before its `price`', async () => {
  const { run } = project({
    'agent.mjs': `export default () => ({ text: 'yes', usage: { input: 100, output: 100 }, cost: 0.05 });`,
    'spec.yaml': specWith({ id: 'js:./agent.mjs', price: PRICE }),
  });
  const { summary, harness } = await run();
  expect([summary.spent_usd, harness.h.cost_usd.mean]).toEqual([0.05, 0.05]);
});

test('metered code is charged the tokens that Gemini reports for an embedding', async () => {
  const body = { embeddings: [{ values: [1] }], usageMetadata: { promptTokenCount: 700 } };
  const { url } = await wireServer(() => ({ body }));
  const { harness } = await metered(
    `const { GOOGLE_GEMINI_BASE_URL: root, GEMINI_API_KEY: own } = process.env;
    const body = JSON.stringify({ requests: [{ content: { parts: [{ text: input }] } }] });
    const path = '/v1beta/models/embedder:batchEmbedContents';
    return (await fetch(root + path, { method: 'POST', headers: { 'x-goog-api-key': own }, body })).text();`,
    { id: 'google:embedder', base_url: url },
  ).run();
  expect(harness.h.tokens.mean).toBe(700);
});

test('what a race has saved includes the model that plays the user', async () => {
  const server = await chatServer(({ model, prompt, all }) => ({
    text:
      model === 'user' ? (/\b(yes|nope)\b/.test(all) ? '###STOP###' : 'Hi') : prompt.startsWith('0') ? 'yes' : 'nope',
    usage: { input: 1, output: 1 },
  }));
  const spec = specWith(undefined, {
    models: { default: server.model('m', { price: PRICE }), user: server.model('user', { price: PRICE }) },
    cases: Array.from({ length: 30 }, (_, q) => ({ q })),
    user: { model: 'user', instructions: '{{case.q}}' },
    harnesses: { h: { matrix: { v: [0, 1, 2] }, steps: { answer: { prompt: '{{vars.v}} {{input}}' } } } },
  });
  const { race } = (await project({ 'spec.yaml': spec }).run(['--race'])).summary;
  expect(race.trials).toBeLessThan(race.of);
  // The user speaks twice and the harness once, at $0.003 each.
  expect(race.saved_usd).toBeCloseTo((race.of - race.trials) * 0.009, 6);
});

test('a refusal that Anthropic does not bill is free, with a `price` too', async () => {
  const body = { type: 'message', content: [], stop_reason: 'refusal', usage: { input_tokens: 500, output_tokens: 0 } };
  const { url } = await wireServer(() => ({ body }));
  const { run } = project({ 'spec.yaml': specWith({ id: 'anthropic:m', base_url: url, price: PRICE }) });
  for (const _ of ['sent', 'cached']) {
    const { summary, harness } = await run();
    expect([summary.spent_usd, harness.h.cost_usd.mean, harness.h.tokens.mean]).toEqual([0, 0, 500]);
  }
});
