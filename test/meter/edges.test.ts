// What metered code does beside its plain model calls.
import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { wireServer } from '../models/support.ts';
import { ROOT } from '../support/project.ts';
import { metered, PRICE, vendorServer } from './support.ts';

const SDKS = `
  const openai = new (await import('openai')).default();
  const anthropic = new (await import('@anthropic-ai/sdk')).default();
  const google = new (await import('@google/genai')).GoogleGenAI({});
  const said = [{ role: 'user', content: 'word '.repeat(80) }];`;

function withSdks(body, model, more) {
  const made = metered(SDKS + body, model, more);
  symlinkSync(join(ROOT, 'node_modules'), join(made.dir, 'node_modules'));
  return made;
}

test('the SDKs can list models, count tokens, and embed with Gemini under the name that they give', async () => {
  const { url, requests } = await wireServer(() => ({ body: { embeddings: [{ values: [1, 0] }] } }));
  const { run, show } = withSdks(
    `const names = async (list) => { const all = []; for await (const { id, name } of await list) all.push(id ?? name); return all; };
    return JSON.stringify({
      lists: [await names(openai.models.list()), await names(anthropic.models.list()), await names(google.models.list())],
      entries: [(await openai.models.retrieve('a')).id, (await anthropic.models.retrieve('b')).display_name, (await google.models.get({ model: 'c' })).name],
      counts: [
        (await anthropic.messages.countTokens({ model: 'a', messages: said })).input_tokens,
        (await anthropic.beta.messages.countTokens({ model: 'a', messages: said })).input_tokens,
        (await openai.responses.inputTokens.count({ model: 'a', input: said })).input_tokens,
        (await google.models.countTokens({ model: 'a', contents: said[0].content })).totalTokens,
      ],
      vector: (await google.models.embedContent({ model: 'embedder', contents: 'x' })).embeddings[0].values,
    });`,
    { id: 'google:chat', base_url: url },
  );
  const { summary } = await run();
  const { lists, entries, counts, vector } = JSON.parse((await show()).output);
  expect(lists).toEqual([['chat'], ['chat'], ['models/chat']]);
  expect(entries).toEqual(['a', 'b', 'models/c']);
  expect(counts.map((count) => count >= 80 && count <= 130)).toEqual([true, true, true, true]);
  expect(vector).toEqual([1, 0]);
  expect(requests.map((request) => request.url)).toEqual(['/v1beta/models/embedder:batchEmbedContents']);
  expect(summary.harnesses[0].calls).toBe(1);
}, 30_000);

test('a tool that one API forces is forced in every other', async () => {
  const { url, requests } = await vendorServer();
  const forced = {
    openai: { type: 'function', function: { name: 'find' } },
    'openai-responses': { type: 'function', name: 'find' },
    anthropic: { type: 'tool', name: 'find' },
    google: { functionCallingConfig: { mode: 'ANY', allowedFunctionNames: ['find'] } },
  };
  const providers = Object.keys(forced);
  const { run } = withSdks(
    `const forced = ${JSON.stringify(forced)};
    const find = { name: 'find', parameters: { type: 'object', properties: {} } };
    await openai.chat.completions.create({ model: 'a', messages: said, tools: [{ type: 'function', function: find }], tool_choice: forced.openai });
    await openai.responses.create({ model: 'a', input: 'b', tools: [{ type: 'function', ...find }], tool_choice: forced['openai-responses'] });
    await anthropic.messages.create({ model: 'a', max_tokens: 9, messages: said, tools: [{ name: 'find', input_schema: find.parameters }], tool_choice: forced.anthropic });
    await google.models.generateContent({ model: 'a', contents: 'd', config: { tools: [{ functionDeclarations: [find] }], toolConfig: forced.google } });
    return 'done';`,
    { id: 'openai:unused', base_url: url },
    {
      agent: { concurrency: 1 },
      models: Object.fromEntries(
        providers.map((name) => [name, { id: `${name}:${name}`, base_url: url, price: PRICE }]),
      ),
      harness: {
        matrix: { model: providers },
        steps: { answer: { model: 'mine', meter: '{{vars.model}}', prompt: 'go' } },
      },
    },
  );
  await run();
  expect(requests).toHaveLength(16);
  for (const { body } of requests) expect(body.tool_choice ?? body.toolConfig).toEqual(forced[body.model ?? 'google']);
}, 30_000);
