import { cpSync, existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { chatServer, judgedCriteria } from '../support/chat-server.ts';
import { project, ROOT } from '../support/project.ts';

const repeater = () => chatServer(({ prompt }) => prompt.slice(prompt.indexOf('Say: ') + 5));

async function trialsOf({ cli, read }, env = {}, spec = 'bench.yaml') {
  const ran = await cli(['run', spec, '-o', 'trials.jsonl'], { env });
  expect(ran.stderr).not.toMatch(/fault of its own/);
  return read('trials.jsonl')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
}

test('the imported spec passes and fails the same tests as promptfoo', async () => {
  const place = project();
  cpSync(join(ROOT, 'test/fixtures/promptfoo'), place.dir, { recursive: true });
  const { url } = await repeater();
  const imported = await place.cli(['import']);
  expect(imported.code, imported.stderr).toBe(0);
  const verdicts = {};
  for (const trial of await trialsOf(place, { MOCK_URL: url, MOCK_KEY: 'unused' }))
    verdicts[trial.case] = (verdicts[trial.case] ?? '') + (trial.error ?? (trial.passed ? 'P' : 'F'));
  // These are promptfoo's own. `npm run bench -- import` checks that they still are.
  expect(verdicts).toEqual(JSON.parse(place.read('verdicts.json')));
}, 120_000);

test('any text reaches the model, and a check, as it was written', async () => {
  const piece = fc.constantFrom('"', '\\', '\n', ' ', '}}', '{{ x', '${HOME}', 'é', ': ', '#', "'", '$&', '007', '- ');
  const texts = fc
    .sample(fc.array(piece, { minLength: 1, maxLength: 5 }), { numRuns: 30, seed: 1 })
    .map((parts) => `a${parts.join('')}z`);
  const server = await repeater();
  const place = project({
    'promptfooconfig.yaml': {
      prompts: ['{% raw %}{{kept}}{% endraw %}\n{% if text %}\nSay: {{text}}{% endif %}'],
      providers: [{ id: 'openai:chat:writer', config: { apiBaseUrl: server.url, presence_penalty: 1 } }],
      tests: texts.map((text) => ({ vars: { text }, assert: [{ type: 'equals', value: '{{text}}' }] })),
    },
  });
  expect((await place.cli(['import'])).code).toBe(0);
  expect(place.read('bench.yaml')).toContain('{{case.text}}');
  expect((await trialsOf(place)).map(({ passed }) => passed)).toEqual(texts.map(() => true));
  expect(server.requests.map(({ prompt }) => prompt).sort()).toEqual(
    texts.map((text) => `{{kept}}\n\nSay: ${text}`).sort(),
  );
  expect(server.requests[0].body).toMatchObject({ temperature: 0, presence_penalty: 1 });
});

test('a judge sees the transformed output, a threshold decides, and an unknown cost passes nothing', async () => {
  const server = await chatServer((request) =>
    request.model === 'grader'
      ? { json: Object.fromEntries(judgedCriteria(request).map((name) => [name, { reason: '', score: 7 }])) }
      : '{"answer": "Lisbon", "aside": "unseen"}',
  );
  const provider = (name) => ({ id: `openai:${name}`, config: { apiBaseUrl: server.url } });
  const graded = (threshold) => ({
    assert: [{ type: 'g-eval', value: 'A city', threshold, transform: 'JSON.parse(output).answer' }],
  });
  const place = project({
    'promptfooconfig.yaml': {
      prompts: ['Name a city.'],
      providers: [provider('writer')],
      defaultTest: { options: { provider: provider('grader') } },
      tests: [graded(0.7), graded(0.8), { assert: [{ type: 'cost', threshold: 1 }] }],
    },
  });
  await place.cli(['import']);
  const trials = await trialsOf(place);
  expect(trials.map(({ passed }) => passed)).toEqual([true, false, null]);
  expect(trials[2].error).toContain('`spend.cost`, which is unknown');
  const shown = server.requests
    .filter(({ model }) => model === 'grader')
    .map(({ all }) => all)
    .join();
  expect(shown).toContain('Lisbon');
  expect(shown).not.toContain('unseen');
});

test('it lists what is lost by its line, copies no key and runs no code', async () => {
  const keys = [1, 2, 3, 4, 5, 6, 7, 8].map((number) => `hush-${number}-Zq8w`);
  const marks = "require('node:fs').writeFileSync('ran', '');";
  const place = project({
    'provider.cjs': marks,
    'tests.cjs': marks,
    'promptfooconfig.yaml': `prompts:
  - "{{q}}"
  - '{{ range.constructor("process.exit(9)")() }}'
env: { OPENAI_API_KEY: ${keys[0]} }
providers:
  - { id: "openai:writer", config: { apiKey: ${keys[1]}, tools: [{ type: function }] } }
  - id: "http://127.0.0.1:9/chat?key=${keys[2]}"
    config:
      method: POST
      headers: { Authorization: Bearer ${keys[3]} }
      body: '{"q": "{{prompt}}", "token": "${keys[4]}"}'
  - { id: "file://provider.cjs", config: { clientSecret: ${keys[5]} } }
  - "exec: ./ask --api-key ${keys[6]}"
  - websocket:thing
tests:
  - vars: { q: hello }
    assert:
      - { type: perplexity, threshold: 2 }
      - { type: javascript, value: "true", config: { apiKey: ${keys[7]} } }
  - file://tests.cjs
extensions: [file://provider.cjs:hook]
`,
  });
  const { code, stderr } = await place.cli(['import', 'promptfooconfig.yaml', '-o', 'out/spec.yaml']);
  expect(code).toBe(1);
  const lost = stderr.slice(stderr.indexOf('Not carried over'));
  expect(Array.from(lost.matchAll(/promptfooconfig\.yaml:(\d+)/g), ([, line]) => Number(line))).toEqual([
    3, 6, 14, 15, 18, 20, 21,
  ]);
  expect(lost).not.toContain('needs an edit');
  const written = readdirSync(join(place.dir, 'out')).map((name) => place.read(`out/${name}`));
  expect([...written, stderr].join()).not.toContain('hush');
  expect(place.read('out/spec.yaml')).toContain('promptfooconfig.yaml:18: The assertion `perplexity`');
  expect(existsSync(join(place.dir, 'ran'))).toBe(false);
});

test('it overwrites no input and no edited spec, and `run` points to it', async () => {
  const files = {
    'promptfooconfig.yaml':
      'prompts:\n  - { raw: "{{q}}", label: a }\n  - { raw: "B {{q}}", label: b }\nproviders: [echo]\ntests: tests.yaml\n',
    'tests.yaml': '- { vars: { q: x }, prompts: [a] }\n- { vars: { q: y }, prompts: [b] }\n',
    'edited.yaml': 'mine',
  };
  const place = project(files);
  const refused = await Promise.all([
    place.cli(['import', '-o', 'tests.yaml', '--force']),
    place.cli(['import', '-o', 'promptfooconfig.yaml', '--force']),
    place.cli(['import', '-o', 'edited.yaml']),
    place.cli(['run', 'promptfooconfig.yaml']),
  ]);
  expect(refused.map(({ code }) => code)).toEqual([2, 2, 2, 2]);
  expect(refused[3].stderr).toContain('harnessbench import promptfooconfig.yaml');
  for (const [name, text] of Object.entries(files)) expect(place.read(name)).toBe(text);
  // Tests that are for different prompts get a spec each.
  await place.cli(['import']);
  const specs = ['bench.yaml', 'bench-2.yaml'].map((name) => parse(place.read(name)));
  expect(specs.map(({ harnesses, cases }) => [Object.keys(harnesses), cases[0].q])).toEqual([
    [['a'], 'x'],
    [['b'], 'y'],
  ]);
});

test('a test that brings its output is scored with no call', async () => {
  const logged = (providerOutput) => ({ providerOutput, assert: [{ type: 'javascript', value: 'output.n === 1' }] });
  const place = project({
    'promptfooconfig.yaml': { providers: ['openai:writer'], tests: [logged({ n: 1 }), logged({ n: 2 })] },
  });
  const { code, stderr } = await place.cli(['import']);
  expect(code, stderr).toBe(0);
  expect((await trialsOf(place)).map(({ passed }) => passed)).toEqual([true, false]);
});

test('a request needs no prompt, and a variable may be for the assertions alone', async () => {
  const { url } = await repeater();
  const body = { messages: [{ role: 'user', content: 'Say: {{word}}' }] };
  const config = { url: `${url}/chat/completions`, method: 'POST', body, transformResponse: 'json.choices[0].message' };
  const tests = (assertion) => ['one', 'two'].map((word) => ({ vars: { word }, assert: [assertion] }));
  const place = project({
    'app.yaml': {
      providers: [{ id: 'http', config }],
      tests: tests({ type: 'python', value: "output['content'] == 'one'" }),
    },
    'fixed.yaml': { prompts: ['one'], providers: ['echo'], tests: tests({ type: 'equals', value: '{{word}}' }) },
  });
  for (const name of ['app', 'fixed']) {
    const { code, stderr } = await place.cli(['import', `${name}.yaml`, '-o', `${name}.bench.yaml`]);
    expect(code, stderr).toBe(0);
    expect((await trialsOf(place, {}, `${name}.bench.yaml`)).map(({ passed, error }) => error ?? passed)).toEqual([
      true,
      false,
    ]);
  }
});

test('a large table becomes one rubric and one file of cases', async () => {
  const rows = Array.from({ length: 300 }, (_, at) => `w${at};contains: w${at};fn: output.length > ${at % 5}`);
  const place = project({
    'promptfooconfig.yaml': { prompts: ['{{word}}'], providers: ['echo'], tests: 'file://tests.csv' },
    'tests.csv': `\ufeffword;__expected1;__expected2\r\n${rows.join('\r\n')}`,
  });
  expect((await place.cli(['import'])).code).toBe(0);
  expect(place.read('bench.yaml').split('\n').length).toBeLessThan(30);
  expect(JSON.parse(place.read('bench.cases.jsonl').split('\n')[7])).toEqual({
    id: 'test-8',
    word: 'w7',
    __expected: 'w7',
    __expected2: 'output.length > 2',
  });
});

test('a test that loses all its assertions is left out, and never passes on any answer', async () => {
  const tests = [{ assert: [{ type: 'perplexity', threshold: 2 }] }, { assert: [{ type: 'equals', value: 'no' }] }];
  const place = project({ 'promptfooconfig.yaml': { prompts: ['yes'], providers: ['echo'], tests } });
  const { code, stderr } = await place.cli(['import']);
  expect([code, stderr]).toEqual([1, expect.stringContaining('so the test is left out')]);
  expect((await trialsOf(place)).map(({ passed }) => passed)).toEqual([false]);
});

test('a config with red teaming alone writes nothing', async () => {
  const place = project({ 'promptfooconfig.yaml': { targets: ['openai:gpt-6-luna'], redteam: { plugins: ['pii'] } } });
  const { code, stderr } = await place.cli(['import']);
  expect([code, stderr]).toEqual([2, expect.stringContaining('Red teaming has no counterpart')]);
  expect(existsSync(join(place.dir, 'bench.yaml'))).toBe(false);
});
