import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parse, stringify } from 'yaml';
import { combined, lastingChanges } from '../../src/commands/improve/candidates.ts';
import * as library from '../../src/index.ts';
import { chatServer } from '../support/chat-server.ts';
import { project } from '../support/project.ts';
import { RUBRIC, range, uniform } from './support.ts';

const PADDING = 'Be a careful and diligent assistant who always does very good work. '.repeat(8).trim();
const CASES = range(120).map((id) => ({ id, word: `word${id}x`, gold: `WORD${id}X` }));
const wordIn = ({ prompt }) => /word\d+x/.exec(prompt)[0];

function setUp(server, harness, more = {}) {
  const spec = {
    models: { default: server.model('writer'), proposer: server.model('proposer') },
    cases: 'file://cases.json',
    rubric: RUBRIC,
    repeat: 1,
    composite: { quality: 70, tokens: 30 },
    harnesses: { plain: harness },
    ...more,
  };
  const place = project({ 'spec.yaml': `# My notes\n${stringify(spec)}`, 'cases.json': JSON.stringify(CASES) });
  const improve = async (args = [], file = 'better.yaml') => {
    const result = await place.cli(['improve', 'spec.yaml', '-o', file, '--json', ...args]);
    if (!result.stdout) throw new Error(result.stderr);
    return { ...result, report: JSON.parse(result.stdout), isWritten: existsSync(join(place.dir, file)) };
  };
  return { place, improve };
}

test('a rewrite that reads the failures wins, and nothing held out reaches a proposer or a race', async () => {
  const server = await chatServer((request) => {
    if (request.model === 'proposer') return 'Here it is: <prompt>Reply in capitals, not in {{case.nope}}.</prompt>';
    return request.all.includes('capitals') ? wordIn(request).toUpperCase() : wordIn(request);
  });
  const { place, improve } = setUp(server, { steps: { say: { system: 'Repeat it.', prompt: '{{case.word}}' } } });
  const before = place.read('spec.yaml');
  const { code, report } = await improve(['--trials', '400'], 'out/better.yaml');
  expect([code, report.result, report.improved]).toEqual([0, 'better', 'plain-improved']);
  expect(report.trials).toBeLessThanOrEqual(400);
  expect(report.held_out.gain).toMatchObject({ cases: 48, quality: { delta: 1 }, composite: { verdict: 'better' } });
  expect(report.diff).toMatch(/^-.*Repeat it\.\n\+.*Reply in capitals/m);
  expect(place.read('spec.yaml')).toBe(before);
  expect(place.read('out/better.yaml')).toContain('# My notes');
  expect(server.requests.find(({ model }) => model === 'proposer').prompt).toMatch(
    /Right answer: WORD\d+X\nWhy it failed: right: /,
  );

  const [search, heldOut] = [server.requests.slice(0, -96), server.requests.slice(-96)];
  const seen = search.map(({ all }) => all.toLowerCase()).join('\n');
  expect(new Set(heldOut.map(wordIn)).size).toBe(48);
  expect(heldOut.map(wordIn).filter((word) => seen.includes(word))).toEqual([]);
  expect(heldOut.filter((request) => request.all.includes(wordIn(request).toUpperCase()))).toEqual([]);

  const again = await improve(['--trials', '400'], 'again.yaml');
  expect([again.report.calls.sent, again.report.diff]).toEqual([0, report.diff]);
  expect((await place.run([], { spec: 'out/better.yaml' })).summary.winner).toBe('plain-improved');
});

test('the library gives the report and the text of the better spec', async () => {
  const server = await chatServer((request) => {
    if (request.model === 'proposer') return 'Use capitals.';
    return request.all.includes('capitals') ? wordIn(request).toUpperCase() : wordIn(request);
  });
  const { place } = setUp(server, { steps: { say: { system: 'Repeat it.', prompt: '{{case.word}}' } } });
  const [path, runsDir] = [join(place.dir, 'spec.yaml'), join(place.dir, 'runs')];
  await expect(library.improve(path, { runsDir, trials: NaN })).rejects.toThrow('`trials` is NaN');
  const { report, spec } = await library.improve(path, { runsDir, trials: 100 });
  expect(report.result).toBe('better');
  expect(parse(spec).harnesses[report.improved].steps.say).toEqual({ system: 'Use capitals.' });
});

test('a change that a later round replaced is not listed', () => {
  const set = (key, value) => ({ description: value, edit: (draft) => Object.assign(draft, { [key]: value }) });
  const changes = [
    set('messages', 'one example'),
    ...combined([set('prompt', 'first rewrite'), set('model', 'small model')]),
    set('messages', 'two examples'),
    set('prompt', 'second rewrite'),
  ];
  const draft = { model: 'small model', messages: 'two examples', prompt: 'second rewrite' };
  expect(lastingChanges({}, { draft, changes }).map(({ description }) => description)).toEqual(Object.values(draft));
});

test('rounds add up worked examples, a cut paragraph, a cut step and a cheaper model', async () => {
  const server = await chatServer((request) => {
    if (request.model === 'proposer') return '';
    const hasExamples = request.body.messages.some(({ role }) => role === 'assistant');
    if (request.prompt.startsWith('Think')) return PADDING;
    return hasExamples ? wordIn(request).toUpperCase() : wordIn(request);
  });
  const priced = (name, price) => server.model(name, { price: { input: price, output: price } });
  const harness = {
    matrix: { tone: ['warm', 'cold'] },
    vars: { rules: `${PADDING}\n\nRepeat it.` },
    steps: {
      think: { prompt: 'Think about {{case.word}}' },
      say: { system: '{{vars.rules}}', prompt: 'Notes:\n{{steps.think}}\n\n{{case.word}}' },
    },
  };
  const { place, improve } = setUp(server, harness, {
    models: {
      default: priced('large', 10),
      small: priced('small', 1),
      dear: priced('dear', 50),
      proposer: priced('proposer', 1),
    },
    composite: { quality: 50, tokens: 25, cost: 25 },
  });
  const { code, report } = await improve(['--harness', 'plain[tone=cold]', '--rounds', '5', '--trials', '1200']);
  expect(code).toBe(0);
  const { steps, matrix } = parse(place.read('better.yaml')).harnesses['plain-improved'];
  expect(matrix).toEqual({ tone: { cold: 'cold' } });
  expect(steps).toMatchObject({ think: null, say: { model: 'small', prompt: '{{case.word}}' } });
  expect(steps.say.messages[1].content).toMatch(/^WORD/);
  expect(String(steps.say.system)).not.toContain('diligent');
  expect(report.held_out.gain.tokens.verdict).toBe('better');
  expect(server.requests.filter(({ model }) => model === 'dear')).toEqual([]);
});

test('where every variant is as good as any other, there is no gain and no file', async () => {
  const server = await chatServer((request) => ({
    text:
      request.model === 'proposer'
        ? `Try ${uniform(request.all)}`
        : uniform(request.all) < 0.5
          ? wordIn(request).toUpperCase()
          : 'no',
    usage: { input: 10, output: 10 },
  }));
  const models = {
    default: server.model('writer', { price: { input: 50, output: 50 }, max_tokens: 10 }),
    proposer: server.model('proposer', { price: { input: 50, output: 50 }, max_tokens: 10 }),
  };
  const { improve } = setUp(server, { steps: { say: { system: 'Repeat it.', prompt: '{{case.word}}' } } }, { models });
  const { code, report, isWritten } = await improve(['--budget', '0.5']);
  expect([code, report.result, isWritten]).toEqual([1, 'not better', false]);
  expect(report.held_out.gain.composite.low).toBeLessThan(0);
  expect(server.requests.length * 0.001).toBeLessThanOrEqual(0.5);
  expect(report.spent_usd).toBeCloseTo(server.requests.length * 0.001);
});

test('a provider that was slow when the original was cached gives no gain', async () => {
  let delay = 150;
  const server = await chatServer((request) => ({
    text: request.model === 'proposer' ? 'Say it again.' : wordIn(request).toUpperCase(),
    usage: { input: 10, output: 10 },
    delay,
  }));
  const harness = { steps: { say: { system: 'Repeat it.', prompt: '{{case.word}}' } } };
  const { place, improve } = setUp(server, harness, { composite: { quality: 50, latency: 50 } });
  await place.run(['--concurrency', '120']);
  delay = 0;
  const { code, report } = await improve(['--trials', '240', '--rounds', '1']);
  expect(report.held_out).toMatchObject({ latency_left_out: true, gain: { latency_ms: { verdict: 'better' } } });
  expect(code).toBe(1);
});

test('what cannot work is refused before any call', async () => {
  const server = await chatServer();
  const { place } = setUp(server, { matrix: { n: [1, 2] }, steps: { say: { prompt: '{{vars.n}} {{case.word}}' } } });
  place.write({ 'mine.yaml': 'mine' });
  const one = ['--harness', 'plain[n=1]'];
  const refusals = [
    [['-o', 'spec.yaml', '--force', ...one], 'a file that spec.yaml reads'],
    [['-o', 'mine.yaml', ...one], 'this file exists'],
    [['-o', 'new.yaml', '--harness', 'plain'], '`plain[n=1]` and `plain[n=2]`'],
    [['-o', 'new.yaml', '--limit', '12', ...one], '12 different cases are too few'],
    [['-o', 'new.yaml', '--proposer', 'nobody', ...one], '--proposer nobody'],
  ];
  for (const [args, message] of refusals)
    expect(await place.cli(['improve', 'spec.yaml', ...args])).toMatchObject({
      code: 2,
      stderr: expect.stringContaining(message),
    });
  expect(server.requests).toEqual([]);
});

test('an app is not swapped for a model, and a gain in quality is on the rubric’s scale', async () => {
  const server = await chatServer((request) => {
    if (request.model === 'proposer') return 'Use capitals: {{case.word}}';
    return request.all.includes('capitals') ? wordIn(request).toUpperCase() : wordIn(request);
  });
  const app = {
    id: `${server.url}/chat/completions`,
    body: { model: 'app', messages: [{ role: 'user', content: '{{input}}' }] },
    text: 'response.choices[0].message.content',
  };
  const { place } = setUp(
    server,
    { steps: { say: { model: 'app', prompt: 'Repeat {{case.word}}' } } },
    {
      models: { default: server.model('writer'), proposer: server.model('proposer'), app },
      rubric: { ...RUBRIC, scale: 10 },
      composite: { quality: 70, cost: 30 },
    },
  );
  const { stdout } = await place.cli(['improve', 'spec.yaml', '-o', 'better.yaml', '--trials', '100']);
  expect(server.requests.map(({ model }) => model)).not.toContain('writer');
  expect(stdout).toContain('Better: the quality changes by +10.00');
});

test('the progress line counts the failures of its own stage', async () => {
  const server = await chatServer((request) => {
    if (request.model === 'proposer') return 'Use capitals.';
    if (request.all.includes('capitals')) return wordIn(request).toUpperCase();
    return server.requests.length === 1 ? { status: 400 } : wordIn(request);
  });
  const { improve } = setUp(server, { steps: { say: { system: 'Repeat it.', prompt: '{{case.word}}' } } });
  const { report, stderr } = await improve(['--trials', '100', '--concurrency', '1']);
  expect(report.held_out.errors).toEqual([]);
  expect(stderr).toMatch(/40\/40 done .* 0 failed.*\n$/);
});
