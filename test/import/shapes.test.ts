import { expect, test } from 'vitest';
import { chatServer } from '../support/chat-server.ts';
import { project } from '../support/project.ts';

const PIXEL = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==';

async function verdictsOf({ cli, read }) {
  const ran = await cli(['run', 'bench.yaml', '-o', 'trials.jsonl']);
  expect(ran.code, ran.stdout + ran.stderr).toBe(0);
  const lines = read('trials.jsonl').trim().split('\n');
  return lines.map((line) => JSON.parse(line).passed);
}

test('each vendor’s form of a message sends its text and image, and what is not sent is named', async () => {
  const server = await chatServer();
  const text = { type: 'text', text: 'Is it {{colour}}?' };
  const messages = [
    { content: [text, { type: 'image_url', image_url: { url: '{{image}}', detail: 'low' } }], name: 'ann' },
    { content: [text, { type: 'image_url', image_url: { url: 'data:image/png;base64,{{image}}' } }] },
    { content: [text, { type: 'image', source: { type: 'base64', media_type: 'image/png', data: '{{image}}' } }] },
    { parts: [{ text: text.text }, { inline_data: { mime_type: 'image/png', data: '{{bare}}' } }] },
  ];
  const place = project({
    'promptfooconfig.yaml': {
      prompts: messages.map((message, at) =>
        JSON.stringify([
          { role: 'system', content: `${at}` },
          { role: 'user', ...message },
        ]),
      ),
      providers: [{ id: 'openai:writer', config: { apiBaseUrl: server.url } }],
      tests: [{ vars: { colour: 'green', image: `data:image/png;base64,${PIXEL}`, bare: PIXEL } }],
    },
  });
  const { stdout, stderr } = await place.cli(['import']);
  expect(stdout + stderr).toMatch(/`name` is not sent/);
  await verdictsOf(place);
  expect(server.requests).toHaveLength(4);
  for (const { prompt, body } of server.requests) {
    const detail = body.messages[0].content === '0' ? 'low' : undefined;
    expect(prompt).toContainEqual({ type: 'text', text: 'Is it green?' });
    expect(prompt).toContainEqual({ type: 'image_url', image_url: { url: `data:image/png;base64,${PIXEL}`, detail } });
  }
});

test('a short key in a setting or a variable is not copied, and data under a name like it is', async () => {
  const place = project({
    'provider.py': '',
    'promptfooconfig.yaml': {
      prompts: ['{{answer_key}}'],
      providers: [
        { id: 'file://provider.py', config: { vendor_key: 'made-up-1234-key-a', sort_key: 'column-2024-total' } },
      ],
      tests: [{ vars: { api_key: 'made-up-1234-key-b', answer_key: 'a1-b2-c3-d4-e5-f6' } }],
    },
  });
  await place.cli(['import']);
  expect(place.read('bench.yaml')).not.toContain('made-up');
  expect(place.read('bench.yaml')).toMatch(/column-2024-total[\s\S]*a1-b2-c3-d4-e5-f6/);
});

test('a provider’s tools are sent, and assertions see the calls as promptfoo gives them', async () => {
  const toolCalls = [{ name: 'weather', arguments: { city: 'Oslo' } }];
  const replies = { call: { toolCalls }, both: { text: 'Looking.', toolCalls }, talk: 'Sunny.' };
  const server = await chatServer(({ prompt }) => replies[prompt]);
  const tools = [{ type: 'function', function: { name: 'weather', parameters: { type: 'object' } } }];
  const asks = (reply, value) => ({ vars: { reply }, assert: [{ type: 'javascript', value }] });
  const place = project({
    'tools.yaml': JSON.stringify(tools),
    'promptfooconfig.yaml': {
      prompts: ['{{reply}}'],
      providers: [
        { id: 'openai:writer', config: { apiBaseUrl: server.url, tools: 'file://tools.yaml', tool_choice: 'auto' } },
      ],
      tests: [
        asks('call', 'JSON.parse(output[0].function.arguments).city === "Oslo"'),
        asks('call', 'output[0].function.name === "time"'),
        asks('both', 'output.content === "Looking." && output.tool_calls.length === 1'),
        asks('talk', 'output === "Sunny."'),
      ],
    },
  });
  expect((await place.cli(['import'])).code).toBe(0);
  expect(await verdictsOf(place)).toEqual([true, false, true, true]);
  expect(server.requests[0].body).toMatchObject({ tools, tool_choice: 'auto' });
});

test('a regex has no Unicode classes, as in promptfoo', async () => {
  const assert = [{ type: 'regex', value: '\\p{L}' }];
  const tests = ['é', 'p{L}'].map((text) => ({ vars: { text }, assert }));
  const place = project({ 'promptfooconfig.yaml': { prompts: ['{{text}}'], providers: ['echo'], tests } });
  await place.cli(['import']);
  expect(await verdictsOf(place)).toEqual([false, true]);
});

test('`equals` compares JSON that is written as a text by its characters', async () => {
  const assert = [{ type: 'equals', value: '{"a":{"b":1}}' }];
  const tests = ['{"a":{"b":1}}', '{"a": {"b": 1}}', 'So {"a":{"b":1}}', '{}'].map((text) => ({
    vars: { text },
    assert,
  }));
  const place = project({ 'promptfooconfig.yaml': { prompts: ['{{text}}'], providers: ['echo'], tests } });
  await place.cli(['import']);
  expect(await verdictsOf(place)).toEqual([true, false, false, false]);
});
