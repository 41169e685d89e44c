import { describe, expect, test } from 'vitest';
import { anthropicSchema, googleSchema, openAiFormat } from '../../src/models/protocols/schemas.ts';
import { ask, exchange, sse } from './support.ts';
import { STREAMS } from './wire.ts';

const object = (properties, more) => ({ type: 'object', properties, required: Object.keys(properties), ...more });
const schema = object({ a: { type: 'string' } });
const tools = [{ name: 'find', description: 'Finds.', parameters: schema }];

async function sent(id, more, settings) {
  return (await exchange(id, STREAMS[id.split(':')[0]] ?? STREAMS.openai, ask('Hi', more), settings)).sent;
}
const bodyOf = async (...args) => (await sent(...args)).body;

test.each([
  ['openai', 'model messages stream stream_options'],
  ['openrouter', 'model messages stream stream_options'],
  ['deepseek', 'model messages stream stream_options'],
  ['openai-responses', 'model input stream store'],
  ['anthropic', 'model max_tokens messages stream'],
  ['google', 'contents'],
  ['ollama', 'model messages stream truncate shift'],
])('%s is sent nothing that was not set', async (provider, keys) => {
  expect(Object.keys(await bodyOf(`${provider}:m`, { sampling: {}, tools: [] }))).toEqual(keys.split(' '));
});

test.each([
  ['openai:gpt-5', { max_tokens: 9 }, { max_completion_tokens: 9 }],
  ['openai:qwen', { max_tokens: 9 }, { max_tokens: 9 }],
  ['deepseek:m', { max_tokens: 9, reasoning: false }, { max_tokens: 9, thinking: { type: 'disabled' } }],
  ['deepseek:m', { reasoning: 'max' }, { thinking: { type: 'enabled' }, reasoning_effort: 'max' }],
  ['openai:m', { reasoning: false }, { reasoning_effort: 'none' }],
  ['openrouter:m', { reasoning: 500 }, { reasoning: { max_tokens: 500 }, provider: { require_parameters: true } }],
  ['vllm:m', { reasoning: false }, { chat_template_kwargs: { enable_thinking: false } }],
  ['anthropic:m', { reasoning: 30_000 }, { thinking: { type: 'enabled', budget_tokens: 30_000 }, max_tokens: 38_000 }],
  ['google:m', { reasoning: false }, { generationConfig: { thinkingConfig: { thinkingBudget: 0 } } }],
  ['ollama:m', { reasoning: 'low', max_tokens: 9, seed: 0 }, { think: 'low', options: { num_predict: 9, seed: 0 } }],
])('%s spells %j its own way', async (id, sampling, expected) => {
  expect(await bodyOf(id, { sampling })).toMatchObject(expected);
});

test('Anthropic gets a temperature under the version that accepts one', async () => {
  const { headers, body } = await sent('anthropic:m', { sampling: { temperature: 0 } });
  expect([headers['anthropic-version'], body.temperature]).toEqual(['2023-06-01', 0]);
});

test('`extra` merges into our objects, and null removes a field', async () => {
  const body = await bodyOf(
    'ollama:m',
    { sampling: { extra: { options: { top_k: 5 }, shift: null } } },
    { context: 8192 },
  );
  expect(body.options).toEqual({ num_ctx: 8192, top_k: 5 });
  expect(body).not.toHaveProperty('shift');
  expect(await bodyOf('openai:m', { sampling: { extra: { stream: false } } })).not.toHaveProperty('stream_options');
});

test('a step’s setting that the API lacks is an error, and nothing is sent', async () => {
  const { error, sent } = await exchange('openai-responses:m', '', ask('Hi', { sampling: { stop: 'x' } }));
  expect([error.kind, error.message, sent]).toEqual([
    'request',
    expect.stringContaining('no stop sequences'),
    undefined,
  ]);
});

test.each(['anthropic', 'google'])('%s is not sent an empty turn, which it would refuse', async (provider) => {
  const messages = [
    { role: 'user', content: 'a' },
    { role: 'assistant', content: '' },
    { role: 'user', content: 'b' },
  ];
  const body = await bodyOf(`${provider}:m`, { messages });
  expect((body.messages ?? body.contents).map(({ role }) => role)).toEqual(['user', 'user']);
});

test('reasoning goes back to the provider that gave it, and to no other', async () => {
  const piece = (fields) => ({
    choices: [{ delta: { reasoning_details: [{ type: 'reasoning.text', index: 0, ...fields }] } }],
  });
  const stream = sse(piece({ text: 'a' }), piece({ text: 'b' }), piece({ signature: 's' })) + STREAMS.openai;
  const turnFrom = async (id, reply) => {
    const { result } = await exchange(id, reply);
    return {
      messages: [{ role: 'assistant', content: result.text, toolCalls: result.toolCalls, native: result.native }],
    };
  };
  const routed = await turnFrom('openrouter:m', stream);
  expect((await bodyOf('openrouter:m', routed)).messages[0].reasoning_details).toEqual([
    { type: 'reasoning.text', index: 0, text: 'ab', signature: 's' },
  ]);
  expect((await bodyOf('openai:m', routed)).messages[0]).not.toHaveProperty('reasoning_details');
  expect((await bodyOf('deepseek:m', routed)).messages[0].reasoning_content).toBe('');
  expect((await bodyOf('deepseek:m', await turnFrom('deepseek:m', STREAMS.openai))).messages[0].reasoning_content).toBe(
    'Think.',
  );
});

describe('a schema', () => {
  test.each([
    ['deepseek:m', { schema }],
    ['openai:gpt-5', { schema: { type: 'array', items: schema } }],
    ['openai-responses:m', { schema: { type: 'array', items: schema } }],
    ['anthropic:m', { schema: { type: 'object' } }],
    ['google:gemini-2.5-pro', { schema, tools }],
    ['ollama:m', { schema, tools }],
    ['llamacpp:m', { schema, tools }],
  ])('that %s cannot take goes into the prompt', async (id, more) => {
    const body = JSON.stringify(await bodyOf(id, more));
    expect(body).toContain(JSON.stringify(JSON.stringify(more.schema)).slice(1, -1));
    expect(body).not.toMatch(/json_schema|responseJsonSchema|"format"/);
  });

  test.each(['anthropic:qwen', 'openai-responses:qwen'])(
    'is also in the prompt for %s, whose server may ignore it',
    async (id) => {
      const body = await bodyOf(id, { schema });
      expect(body.system ?? body.instructions).toContain(JSON.stringify(schema));
      expect((body.output_config ?? body.text).format.type).toBe('json_schema');
    },
  );

  test('goes to a compatible server unchanged', async () => {
    const list = { type: 'array', items: schema };
    expect((await bodyOf('openai:qwen', { schema: list })).response_format.json_schema.schema).toEqual(list);
    expect((await bodyOf('ollama:m', { schema: list })).format).toEqual(list);
  });

  test('is strict at OpenAI only where that loses no answer', () => {
    const nested = openAiFormat(object({ list: { type: 'array', items: schema } }));
    expect([nested.strict, nested.schema.properties.list.items.additionalProperties]).toEqual([true, false]);
    for (const loose of [
      { ...schema, required: [] },
      object({ map: { type: 'object' } }),
      object({ a: { not: {} } }),
      object({ a: {} }),
    ]) {
      expect(openAiFormat(loose)).toEqual({ name: 'reply', schema: loose, strict: false });
    }
  });

  test('has the limits that Anthropic refuses moved into descriptions', () => {
    const given = object({
      minimum: { type: 'number', minimum: 1, description: 'A count.' },
      kind: { oneOf: [{ const: 'a' }, { type: 'null' }] },
    });
    expect(anthropicSchema(given)).toEqual(
      object(
        {
          minimum: { type: 'number', description: 'A count.\nMust satisfy {"minimum":1}' },
          kind: { anyOf: [{ const: 'a' }, { type: 'null' }] },
        },
        { additionalProperties: false },
      ),
    );
    const linked = (target) =>
      object({ next: { $ref: '#/$defs/node' } }, { $defs: { node: object({ next: target }) } });
    expect(anthropicSchema(linked({ type: 'null' }))).toBeDefined();
    expect(anthropicSchema(linked({ $ref: '#/$defs/node' }))).toBeUndefined();
    expect(anthropicSchema(linked({ $ref: '#' }))).toBeUndefined();
  });

  test('keeps to Gemini’s keywords', () => {
    expect(googleSchema(object({ a: { const: 'x' }, b: { type: 'string', pattern: '^a' } }, { $schema: 'x' }))).toEqual(
      object({ a: { enum: ['x'] }, b: { type: 'string', description: 'Must satisfy {"pattern":"^a"}' } }),
    );
  });
});
