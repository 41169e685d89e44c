import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { chatServer, judgedCriteria } from '../support/chat-server.ts';
import { project } from '../support/project.ts';

async function importAndRun(config, env = {}) {
  const place = project({ 'promptfooconfig.yml': JSON.stringify(config) });
  const imported = await place.cli(['import'], { env });
  const ran = await place.cli(['run', 'bench.yaml', '-o', 'trials.jsonl']);
  expect(ran.code, imported.stderr + ran.stdout + ran.stderr).toBe(0);
  const trials = place.read('trials.jsonl').trim().split('\n');
  const verdicts = trials.map((line) => (JSON.parse(line).passed ? 'P' : 'F')).join('');
  return { ...imported, verdicts, spec: place.read('bench.yaml') };
}

const at = (server, name, config = {}) => ({ id: `openai:${name}`, config: { apiBaseUrl: server.url, ...config } });

test('white space in a prompt is kept, and single braces stay text', async () => {
  const server = await chatServer();
  const prompt = 'Extract {topic} from a text that is long enough to be folded.\n \nThen stop.\n ';
  const tests = [{ vars: { topic: 'a' }, metadata: { tier: 'smoke' } }, { vars: { topic: 'b' } }];
  const { code, stderr } = await importAndRun({ prompts: [prompt], providers: [at(server, 'writer')], tests });
  expect(code).toBe(0);
  expect(stderr).toContain('`{topic}` is plain text');
  expect(server.requests[0].prompt).toBe(prompt);
});

test('`env` in a prompt is copied, unless it holds a credential', async () => {
  const server = await chatServer();
  const env = { SHOP: 'Acme', SHOP_TOKEN: 'hush-1-Zq8w', DB: 'postgres://ann:hush-2-Zq8w@db/shop' };
  const prompts = ['{{env.SHOP}}, {{env.TONE}}: {{q}}', '{{env.SHOP_TOKEN}} {{q}}', '{{env["DB"]}} {{q}}'];
  const config = { prompts, env: { TONE: 'dry' }, providers: [at(server, 'writer')], tests: [{ vars: { q: 'Hi' } }] };
  const { code, stderr, spec } = await importAndRun(config, env);
  expect(code).toBe(1);
  expect(stderr).toMatch(/`env.DB` is a credential/);
  expect(spec + stderr).not.toContain('hush');
  expect(spec).toContain('{{vars.SHOP}}');
  expect(server.requests.map(({ prompt }) => prompt)).toEqual(['Acme, dry: Hi']);
});

test('the judge is given a `rubricPrompt` with each test’s rubric in it', async () => {
  const server = await chatServer((request) =>
    request.model === 'grader'
      ? { json: Object.fromEntries(judgedCriteria(request).map((name) => [name, { reason: '', score: 1 }])) }
      : 'ok',
  );
  const rubricPrompt = [
    { role: 'system', content: 'Sei streng.' },
    { role: 'user', content: 'Ist {{ output }} {{ rubric }}? Wirklich {{ rubric }}?' },
  ];
  const { code, spec } = await importAndRun({
    prompts: ['{{q}}'],
    providers: [at(server, 'writer')],
    defaultTest: { options: { provider: at(server, 'grader'), rubricPrompt } },
    tests: ['kurz', 'klar', 'nett', 'wahr'].map((value) => ({
      vars: { q: value },
      assert: [{ type: 'llm-rubric', value }],
    })),
  });
  expect(code).toBe(0);
  expect(spec.match(/Sei streng/g)).toHaveLength(1);
  expect(server.requests.map(({ all }) => all).join()).toContain(
    'Sei streng.\n\nIst [the output to grade] klar? Wirklich klar?',
  );
});

test('`is-valid-openai-tools-call` checks each call against its tool', async () => {
  const server = await chatServer(({ prompt }) => {
    const [name, given] = prompt.split(' ');
    return given ? { toolCalls: [{ name, arguments: given }] } : prompt;
  });
  const parameters = { required: ['city'], $defs: { name: { type: 'string' } }, type: 'object' };
  parameters.properties = { city: { $ref: '#/$defs/name' } };
  const tools = [{ name: 'weather', parameters }, { name: 'time' }].map((one) => ({ type: 'function', function: one }));
  const say = ['weather {"city":"Oslo"}', 'weather {"city":1}', 'weather {"city', 'time {}', 'other {}', 'Sunny.'];
  const { verdicts } = await importAndRun({
    prompts: ['{{say}}'],
    providers: [at(server, 'writer', { tools })],
    tests: [{ vars: { say }, assert: [{ type: 'is-valid-openai-tools-call' }] }],
  });
  expect(verdicts).toBe('PFFPFF');
});

test('tools in OpenAI’s form are written as each API takes them', async () => {
  const [name, parameters] = ['weather', { type: 'object' }];
  const config = { tools: [{ type: 'function', function: { name, parameters } }], tool_choice: 'required' };
  const providers = ['anthropic:messages:a', 'google:g', 'openai:responses:r'].map((id) => ({ id, config }));
  const place = project({ 'promptfooconfig.yaml': { prompts: ['Hi'], providers } });
  expect((await place.cli(['import'])).code).toBe(0);
  const { a, g, r } = parse(place.read('bench.yaml')).models;
  expect(a.extra).toEqual({ tools: [{ name, input_schema: parameters }], tool_choice: { type: 'any' } });
  expect(g.extra).toEqual({
    tools: [{ functionDeclarations: [{ name, parametersJsonSchema: parameters }] }],
    toolConfig: { functionCallingConfig: { mode: 'ANY' } },
  });
  expect(r.extra).toEqual({ tools: [{ type: 'function', name, parameters }], tool_choice: 'required' });
});

test('XML is checked whole or inside a text, with the elements that it must have', async () => {
  const say = [
    '<a><b>1</b></a>',
    '<?xml version="1.0"?><a/>',
    '<a><b></a>',
    '1 < 2 <br> <a x="1>"><b/></a>.',
    '<a/><a/>',
  ];
  const assertions = [
    { type: 'is-xml' },
    { type: 'is-xml', value: { requiredElements: ['a.b'] } },
    { type: 'contains-xml' },
    { type: 'not-contains-xml', value: 'a.b, a' },
  ];
  const tests = assertions.map((one) => ({ vars: { say }, assert: [one] }));
  const { verdicts } = await importAndRun({ prompts: ['{{say}}'], providers: ['echo'], tests });
  expect(verdicts.match(/.{5}/g)).toEqual(['PPFFF', 'PFFFF', 'PPFPP', 'FPPFP']);
});

test('each test’s own `prefix` reaches a request that needs Nunjucks', async () => {
  const server = await chatServer();
  const body = { model: 'app', messages: [{ role: 'user', content: '{{ prompt | upper }}' }] };
  await importAndRun({
    prompts: ['{{q}}'],
    providers: [{ id: 'http', config: { url: `${server.url}/chat/completions`, method: 'POST', body } }],
    tests: ['first ', 'second ', undefined].map((prefix, q) => ({ vars: { q }, options: { prefix } })),
  });
  expect(server.requests.map(({ prompt }) => prompt).sort()).toEqual(['2', 'FIRST 0', 'SECOND 1']);
});

test('a short `apiKey` for a local server is left out with a note', async () => {
  const server = await chatServer();
  const { stderr, spec } = await importAndRun({
    prompts: ['{{q}}'],
    providers: [at(server, 'writer', { apiKey: 'sk-1234' })],
    tests: [{ vars: { q: 'Hi' } }],
  });
  expect(stderr).toMatch(/promptfooconfig.yml:1: This `apiKey` is not copied/);
  expect(spec + stderr).not.toContain('sk-1234');
});
