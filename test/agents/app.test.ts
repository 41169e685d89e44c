import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import Sqlite from 'better-sqlite3';
import fc from 'fast-check';
import { afterEach, expect, onTestFinished, test } from 'vitest';
import { ask, callModel, closeModels, modelOf } from '../models/support.ts';
import { piped } from '../serve/support.ts';
import { project } from '../support/project.ts';
import { qualities, specOf } from './support.ts';

afterEach(closeModels);

/** `script` gets `{ body, json, url, headers }`, and gives the response's body or `[status, body, headers]`. */
async function app(script) {
  const requests = [];
  const server = createServer(async (incoming, response) => {
    const body = await text(incoming);
    const request = {
      body,
      json: body.startsWith('{') && JSON.parse(body),
      url: incoming.url,
      headers: incoming.headers,
    };
    requests.push(request);
    const reply = await script(request);
    const [status, sent, headers] = Array.isArray(reply) ? reply : [200, reply];
    response.writeHead(status, headers).end(typeof sent === 'string' ? sent : JSON.stringify(sent));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return { id: `http://127.0.0.1:${server.address().port}/chat`, requests };
}

const SHAPE = { body: { message: '{{input}}' }, text: 'response.answer' };

test('an app is scored, priced and retried, and no store or output has its credentials', async () => {
  const env = { APP_TOKEN: 'canary-header-0123', BODY_KEY: 'canary-body-0123', QUERY_KEY: 'canary-query-0123' };
  const { id, requests } = await app(({ json, headers, url, body }) => {
    if (requests.length === 1) return [503, 'restarting', { 'retry-after-ms': '1' }];
    if (json.message === 'refuse') return [422, { detail: `${headers.authorization} ${url} ${body}` }];
    return { answer: json.message, sources: ['ok'], usage: { prompt_tokens: 3, completion_tokens: 4 } };
  });
  const model = {
    id: `${id}?key=\${QUERY_KEY}`,
    headers: { Authorization: 'Bearer ${APP_TOKEN}' },
    body: { message: '{{input}}', session: '{{session}}', auth: { api_key: '${BODY_KEY}' }, k: 3 },
    text: 'response.answer',
    data: 'response.sources',
    usage: 'response.usage',
    price: { input: 1e6, output: 1e6 },
  };
  const steps = { answer: { prompt: '{{case.input}}' }, first: { compute: 'steps.answer.data[0]' } };
  const { run, dir } = project({
    'spec.yaml': specOf({ default: model }, ['a', 'b', 'refuse'], { harnesses: { live: { steps } } }),
  });
  const { harness, summary, stdout, stderr } = await run([], { env });
  expect(harness.live).toMatchObject({ trials: { scored: 2, errors: 1 }, quality: { mean: 1 } });
  expect(summary.spent_usd).toBe(14);
  expect(summary.errors[0].message).toMatch(/HTTP 422: .*Check `body`/);
  expect(requests[0]).toMatchObject({
    url: `/chat?key=${env.QUERY_KEY}`,
    headers: { authorization: `Bearer ${env.APP_TOKEN}` },
    json: { auth: { api_key: env.BODY_KEY }, k: 3 },
  });
  expect(new Set(requests.map(({ json }) => json.session)).size).toBeGreaterThanOrEqual(3);
  const stored = readdirSync(dir, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  const all = [stdout, stderr, ...stored.map((file) => readFileSync(join(file.parentPath, file.name), 'latin1'))];
  expect(all.join()).not.toContain('canary');
});

test('without a `version`, replies serve only the run that asked and its resumption', async () => {
  let answer = 'ok';
  let hangsAt = -1;
  const { id, requests } = await app(({ json }) => {
    if (requests.length === hangsAt) return new Promise(() => {});
    return json.message === 'c' && answer === 'broken' ? [400, 'no'] : { answer };
  });
  const model = { id, ...SHAPE, concurrency: 1, version: '${SHA:-}' };
  const { dir, run, start, write, cli } = project({ 'spec.yaml': specOf({ live: model }, ['a', 'b', 'c']) });
  const outcomeOf = async (env) => {
    const before = requests.length;
    return [qualities(await run([], { env })).live, requests.length - before];
  };

  // A run that ended with errors is over: the app may be mended before the next.
  answer = 'broken';
  expect(await outcomeOf()).toEqual([0, 3]);
  answer = 'ok';
  const killAtThirdCall = async () => {
    hangsAt = requests.length + 3;
    const killed = start(['run', 'spec.yaml']);
    await expect.poll(() => requests.length, { timeout: 20_000 }).toBe(hangsAt);
    killed.child.kill('SIGKILL');
    await killed.done;
  };
  await killAtThirdCall();
  write({ 'requests.jsonl': 'What the app itself writes is no edit.' });
  expect(await outcomeOf()).toEqual([1, 1]);
  expect((await cli(['report', '--json'])).stdout).toContain('resumed-app');

  await killAtThirdCall();
  // As if the data were edited a minute after the app's last reply.
  new Sqlite(join(dir, 'runs/harnessbench.db')).exec('UPDATE records SET at = at - 60000').close();
  write({ 'app/prices.csv': 'helmet,30' });
  expect(await outcomeOf()).toEqual([1, 3]);

  await killAtThirdCall();
  write({ 'app/main.py': 'ANSWER = "changed"' });
  answer = 'changed';
  expect(await outcomeOf()).toEqual([0, 3]);
  expect(await outcomeOf()).toEqual([0, 3]);

  expect(await outcomeOf({ SHA: 'one' })).toEqual([0, 3]);
  answer = 'ok';
  expect(await outcomeOf({ SHA: 'one' })).toEqual([0, 0]);
  expect(await outcomeOf({ SHA: 'two' })).toEqual([1, 3]);
});

test('any text stays text, in each form of body', async () => {
  const { id } = await app(({ json, body }) => ({ answer: 'ok', got: json || new URLSearchParams(body).get('q') }));
  const of = (settings) => modelOf({ id, text: 'response.answer', data: 'response.got', ...settings });
  const nested = of({ body: { q: '{{input}}', all: '{{messages}}', in: ['<{{input}}>'] } });
  const pasted = of({ body: '{"q": "{{input}}"}' });
  const form = of({ body: { q: '{{input}}' }, headers: { 'Content-Type': 'application/x-www-form-urlencoded' } });
  const unit = fc.constantFrom(...'"\\\n&=,:{}[]1é', '😀', '{{session}}', '${HOME}', 'null', '$&');
  const property = fc.asyncProperty(fc.string({ unit }), async (q) => {
    const got = async (model) => (await callModel(model, ask(q))).result.data;
    expect(await got(nested)).toEqual({ q, all: ask(q).messages, in: [`<${q}>`] });
    expect(await got(pasted)).toEqual({ q });
    expect(await got(form)).toBe(q);
  });
  await fc.assert(property, { seed: 1, numRuns: 40 });
});

test('a session can be in the address or a header', async () => {
  const { id, requests } = await app(() => 'ok');
  const model = modelOf({ id: `${id}/{{session}}`, headers: { Cookie: 'sid={{session}}' }, body: SHAPE.body });
  await callModel(model, ask(), undefined, 'a/b');
  expect(requests[0]).toMatchObject({ url: '/chat/a%2Fb', headers: { cookie: 'sid=a%2Fb' } });
  expect([model.keepsState, modelOf({ id, ...SHAPE }).keepsState]).toEqual([true, false]);
});

test.each([
  ['plain text', '42', {}, '42'],
  ['what an agent gives', { text: 'a', usage: { input: 1, output: 2 } }, {}, 'a'],
  ['JSON with a BOM', '\ufeff{"answer": {"a": 1}}', SHAPE, '{"a":1}'],
  [
    'events',
    ': hi\n\ndata: {"t":"a"}\n\ndata: {}\n\ndata: {"t":"b"}\n\ndata: [DONE]',
    { text: 'response.map(e, e.t).join("")' },
    'ab',
  ],
  ['JSON lines', '{"t":"a"}\n{"t":"b"}\n', { text: 'response.map(e, e.t).join("")' }, 'ab'],
])('reads %s', async (_, response, settings, expected) => {
  const { id } = await app(() => response);
  const { result } = await callModel(modelOf({ id, ...settings }), ask());
  expect(result.text.replace(/\s/g, '')).toBe(expected);
});

test('a response that cannot be read counts as a call sent, at an unknown cost', async () => {
  const { id, requests } = await app(() => ({ reply: 'ok' }));
  const { summary } = await project({
    'spec.yaml': {
      models: { default: { id, ...SHAPE } },
      cases: [{ q: 'a' }, { q: 'b' }],
      rubric: { criteria: { ok: { type: 'contains', value: 'ok' } } },
      repeat: 1,
      harnesses: { live: { steps: { answer: { prompt: '{{case.q}}' } } } },
    },
  }).run();
  expect(requests).toHaveLength(2);
  expect(summary).toMatchObject({ calls: { sent: 2, cached: 0 }, spent_usd: null, trials: { errors: 2 } });
});

test.each([
  [{ error: 'upstream is down' }, 'request', /finds nothing.*upstream is down/],
  ['<html>Sign in</html>', 'request', /finds nothing.*Sign in/],
  ['event: error\ndata: {"message": "lost"}\n\n', 'transient', /lost/],
  [[401, 'who?'], 'model', /Check `headers`/],
  [[302, '', { location: '/login' }], 'model', /redirects to \/login; set `id`/],
  [[429, 'slow'], 'throttled', /429/],
  ['x'.repeat(17 * 2 ** 20), 'request', /16 MB/],
])('a failure is no answer (%#)', async (response, kind, message) => {
  const { id } = await app(() => response);
  await expect(callModel(modelOf({ id, ...SHAPE }), ask())).rejects.toMatchObject({
    kind,
    message: expect.stringMatching(message),
  });
});

test('mistakes in the spec are named before any call', async () => {
  const id = 'http://127.0.0.1:1/chat';
  const mistakes = [
    [{ body: { q: '{{case.question}}' } }, 'cannot see `case.question`'],
    [{ body: { q: 'fixed' } }, 'the same for every case'],
    [{ body: '{"q": {{input}} }' }, 'not quite JSON'],
    [{ text: 'answer' }, 'Write `response.answer`'],
    [{ headers: { 'X-Question': '{{input}}' } }, 'only placeholder'],
    [{ temperature: 0 }, 'no meaning for an app'],
    [{ id: 'openai:any', version: 1 }, '`version` has no meaning'],
  ];
  const models = Object.fromEntries(mistakes.map(([settings], index) => [`m${index}`, { id, ...settings }]));
  const { cli, write } = project({ 'spec.yaml': specOf(models, ['a']) });
  const { code, stderr } = await cli(['plan', 'spec.yaml']);
  expect(code).toBe(2);
  for (const [, message] of mistakes) expect(stderr).toContain(message);

  const harnesses = { live: { steps: { answer: { system: 'Be brief.', prompt: '{{case.input}}' } } } };
  write({ 'spec.yaml': specOf({ default: { id, ...SHAPE } }, ['a'], { harnesses }) });
  expect((await cli(['plan', 'spec.yaml', '--json'])).stdout).toContain('leaves out the step’s `system`');
});

test('an app that fails after it has heard a turn is not told that turn twice in one session', async () => {
  const told = new Map();
  let failuresLeft = 3;
  const { id, requests } = await app(({ json: { session, message } }) => {
    told.set(session, (told.get(session) ?? '') + message);
    const fails = message === 'b' && failuresLeft-- > 0;
    return fails ? [500, 'down', { 'retry-after-ms': '1' }] : { answer: told.get(session) };
  });
  const { run } = project({
    'spec.yaml': {
      models: { default: { id, ...SHAPE, body: { message: '{{input}}', session: '{{session}}' }, retries: 3 } },
      repeat: 1,
      cases: [{ id: 'one' }],
      user: { script: ['a', 'b', 'c'] },
      rubric: { criteria: { whole: { type: 'equals', value: 'abc' } } },
      harnesses: { live: { steps: { reply: { prompt: '{{input}}' } } } },
    },
  });
  expect(qualities(await run()).live).toBe(1);

  failuresLeft = Infinity;
  requests.length = 0;
  expect((await run()).summary.errors[0].message).toContain('HTTP 500');
  expect(requests.map(({ json }) => json.message).join('')).toBe('abababab');
});

test('under serve, only a first turn is tried again, in a new session, unless the app said that it took nothing', async () => {
  const told = new Map();
  const failures = { a: [500], b: [429], c: [500] };
  const { id } = await app(({ json: { session, message } }) => {
    const status = failures[message]?.pop();
    if (status !== 429) told.set(session, (told.get(session) ?? '') + message);
    return status ? [status, 'down', { 'retry-after-ms': '1' }] : { answer: told.get(session) };
  });
  const place = project({
    'spec.yaml': specOf({ live: { id, ...SHAPE, body: { message: '{{input}}', session: '{{session}}' } } }, ['x']),
  });
  const { replies } = await piped(
    place,
    [...'abcd'].map((input) => ({ input })),
  );
  expect(replies.map(({ output, error }) => output ?? error.code)).toEqual(['a', 'ab', 'upstream', 'abcd']);
  expect(replies[2].error.message).toContain('HTTP 500');
  expect([...told.values()]).toEqual(['a', 'abcd']);
});
