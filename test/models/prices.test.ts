import { expect, test } from 'vitest';
import { priceOf } from '../../src/models/prices.ts';
import { ask, exchange, modelOf, said } from './support.ts';

const usage = { input: 100_000, output: 10_000, cachedInput: 40_000 };

test.each([
  [{ id: 'openai:gpt-4o', price: { input: 10, output: 20, cached_input: 1 } }, 0.6 + 0.04 + 0.2],
  [{ id: 'ollama:m', price: { input: 10, output: 20 } }, 1 + 0.2],
  ['openai:gpt-4o', 0.15 + 0.05 + 0.1],
  ['openai-responses:gpt-4o', 0.15 + 0.05 + 0.1],
  ['ollama:m', 0],
  ['llamacpp:gpt-4o', 0],
])('%j costs %d', async (spec, usd) => {
  expect(await priceOf(modelOf(spec), usage)).toBeCloseTo(usd, 9);
});

test.each([
  'openai:unheard-of',
  'ollama:gpt-oss:120b-cloud',
  { id: 'openai:gpt-oss-120b', base_url: 'https://host.invalid/v1' },
])('the price of %j is unknown', async (spec) => {
  expect(await priceOf(modelOf(spec), usage)).toBeNull();
});

test('an Azure deployment is priced as the model that answered', async () => {
  const model = modelOf('azure:gpt-4o');
  expect(await priceOf(model, usage, 'gpt-4o-mini')).toBe(await priceOf(modelOf('openai:gpt-4o-mini'), usage));
  expect(await priceOf(model, usage, 'unheard-of')).toBeNull();
});

test('Anthropic’s cache writes are priced by their lifetime, and its fast mode is unknown', async () => {
  const costWith = async (more) => {
    const counts = { input_tokens: 0, output_tokens: 0, cache_creation_input_tokens: 100_000, ...more };
    return (
      await exchange('anthropic:claude-sonnet-4-5', { body: { content: [], stop_reason: 'end_turn', usage: counts } })
    ).cost;
  };
  expect(await costWith({})).toBeCloseTo(0.375, 9);
  expect(await costWith({ cache_creation: { ephemeral_1h_input_tokens: 100_000 } })).toBeCloseTo(0.6, 9);
  expect(await costWith({ speed: 'fast' })).toBeNull();
});

test('OpenRouter’s own figure counts, unless the spec has a price', async () => {
  const reply = (more) =>
    said('a', 'stop', {
      prompt_tokens: 7,
      completion_tokens: 3,
      cost: 1,
      cost_details: { upstream_inference_cost: 2 },
      ...more,
    });
  expect((await exchange('openrouter:m', reply())).cost).toBe(1);
  expect((await exchange('openrouter:m', reply({ is_byok: true }))).cost).toBe(3);
  expect((await exchange('openrouter:m', reply(), ask(), { price: { input: 1e6, output: 1e6 } })).cost).toBe(10);
});
