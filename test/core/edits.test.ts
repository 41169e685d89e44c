// Whatever the user's code reads, an edit to it gives the new result. What it cannot have read costs nothing.
import { execFileSync } from 'node:child_process';
import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { loadSpec } from '../../src/spec/load.ts';
import { chatServer } from '../support/chat-server.ts';
import { project } from '../support/project.ts';

const GIT = ['-c', 'user.name=test', '-c', 'user.email=test@example.com', '-c', 'init.defaultBranch=main'];
function commit({ dir }) {
  for (const args of [['init'], ['add', '-A'], ['commit', '-m', 'A change']])
    execFileSync('git', [...GIT, ...args], { cwd: dir, stdio: 'ignore' });
}

const reading = (path) => `import { readFileSync } from 'node:fs';
export default () => readFileSync(new URL(${path}, import.meta.url), 'utf8');`;
const importing = (name) => `import word from '${name}'; export default () => word;`;
const asText = (word) => word;
const asModule = (word) => `export default '${word}';`;
const asPython = (word) => `WORD = '${word}'`;

/** An agent, its files, and the files that hold its answer. */
const AGENTS = {
  beside: ['js:beside/a.mjs', { 'beside/a.mjs': reading("'prompt.txt'") }, { 'beside/prompt.txt': asText }],
  computed: ['js:computed.mjs', { 'computed.mjs': reading("'prompts/' + 1 + '.md'") }, { 'prompts/1.md': asText }],
  module: [
    { id: 'exec:mine', command: ['python3', '-m', 'myagent'] },
    {},
    { 'myagent/__main__.py': (word) => `print('${word}')` },
  ],
  path: [
    'exec:path.py',
    { 'path.py': "import sys\nsys.path.insert(0, 'far')\nfrom word import WORD\nprint(WORD)" },
    { 'far/word.py': asPython },
  ],
  subpath: ['js:subpath.mjs', { 'subpath.mjs': importing('#lib/word.js') }, { 'lib/word.js': asModule }],
  workspace: [
    'js:workspace.mjs',
    { 'workspace.mjs': importing('linked/index.js') },
    { 'packages/linked/index.js': asModule },
  ],
  dependency: [
    'js:dependency.mjs',
    { 'dependency.mjs': importing('dep/index.mjs') },
    { 'node_modules/dep/index.mjs': asModule, 'package-lock.json': (word) => JSON.stringify({ word }) },
  ],
  variable: [
    'js:variable.mjs',
    { 'variable.mjs': 'export default () => process.env.WORD;' },
    { '.env': (word) => `WORD=${word}` },
  ],
};
const filled = (files, word) => Object.fromEntries(Object.entries(files).map(([path, text]) => [path, text(word)]));
const SCORING = {
  repeat: 1,
  cases: [{ id: 'a', q: 'Say.' }],
  rubric: { criteria: { says: { type: 'contains', value: 'right' } } },
};
const qualities = ({ harness }) =>
  Object.fromEntries(Object.values(harness).map(({ id, quality }) => [id, quality?.mean]));

describe.each([
  ['in a git repository', commit],
  ['without git', () => {}],
])('%s', (_, settle) => {
  test('an edit to anything that an agent reads is named by plan, and gives the new result', async () => {
    const names = Object.keys(AGENTS);
    const bench = project({
      ...Object.assign(
        {},
        ...Object.values(AGENTS).map(([, files, answers]) => ({ ...files, ...filled(answers, 'right') })),
      ),
      '.gitignore': 'node_modules\n.env\n',
      'package.json': JSON.stringify({ type: 'module', imports: { '#lib/*': './lib/*' } }),
      'spec.yaml': {
        ...SCORING,
        models: Object.fromEntries(names.map((name) => [name, AGENTS[name][0]])),
        harnesses: Object.fromEntries(
          names.map((name) => [name, { steps: { say: { model: name, prompt: '{{case.q}}' } } }]),
        ),
      },
    });
    symlinkSync('../packages/linked', join(bench.dir, 'node_modules/linked'));
    settle(bench);
    expect(new Set(Object.values(qualities(await bench.run())))).toEqual(new Set([1]));
    expect((await bench.run()).summary.calls.sent).toBe(0);
    // Any one edit runs every agent of the project again, and would hide that another is missed. So each must change the key.
    const identity = async () =>
      (await loadSpec(join(bench.dir, 'spec.yaml'), { env: {} })).models.get('beside').identity;
    bench.write(filled(AGENTS.beside[2], 'wrong!'));
    expect((await bench.cli(['plan', 'spec.yaml'])).stdout).toMatch(/beside\/prompt\.txt\s+changed/);
    const seen = new Set();
    for (const name of names.filter((name) => name !== 'variable')) {
      bench.write(filled(AGENTS[name][2], 'wrong!'));
      seen.add(await identity());
    }
    expect(seen.size).toBe(names.length - 1);
    expect(Object.entries(qualities(await bench.run())).filter(([, quality]) => quality !== 0)).toEqual([
      ['variable', 1],
    ]);
    bench.write(filled(AGENTS.variable[2], 'wrong!'));
    expect(qualities(await bench.run(['--only', 'variable']))).toEqual({ variable: 0 });
  }, 60_000);

  test('an agent’s log, a new case, a changed rubric, a new key, another spec and reports cost nothing', async () => {
    const spec = {
      models: { default: 'exec:agent.py' },
      repeat: 1,
      cases: { from: 'file://cases.yaml', resolve: true },
      rubric: 'file://rubric.yaml',
      harnesses: { one: { steps: { say: { prompt: '{{case.q}}' } } } },
    };
    const rubric = (value) => ({ criteria: { says: { type: 'contains', value } } });
    const bench = project({
      'agent.py':
        "for out in [open('calls.txt', 'a'), open('agent' + '.log', 'a')]: out.write('called\\n')\nprint('right')",
      'agent.log': 'from before\n',
      '.env': 'SOME_API_KEY=first-key-0123',
      'cases.yaml': [{ id: 'a', q: 'Say.' }],
      'rubric.yaml': rubric('right'),
      'spec.yaml': spec,
    });
    settle(bench);
    await bench.run(['-o', 'report.html']);
    bench.write({
      'gold/b.txt': 'right',
      'cases.yaml': [
        { id: 'a', q: 'Say.' },
        { id: 'b', q: 'Say again.', gold: 'file://gold/b.txt' },
      ],
      'rubric.yaml': rubric('wrong'),
      'other.yaml': spec,
      '.env': 'SOME_API_KEY=second-key-0123',
    });
    const second = await bench.run(['-o', 'report.html', '-o', 'results/trials.csv']);
    expect([second.summary.calls, qualities(second)]).toEqual([{ sent: 1, cached: 1 }, { one: 0 }]);
    settle(bench);
    expect((await bench.run()).summary.calls.sent).toBe(0);
    expect(bench.read('calls.txt')).toBe('called\n'.repeat(2));
  });
});

test('an edit to what a tool, a mount or a check reads gives the new result', async () => {
  const server = await chatServer(({ body }) => {
    const last = body.messages.at(-1);
    return last.role === 'tool' ? last.content : { toolCalls: [{ name: body.tools[0].function.name, arguments: {} }] };
  });
  const answers = {
    js: { 'data/db.json': asText },
    unconfined: { 'far/word.py': asPython },
    mounted: { 'mount/.word': asText },
    check: { 'data/wanted.txt': (word) => String(word === 'right') },
  };
  const tools = {
    js: { js: 'tool.mjs' },
    unconfined: { run: ['python3', 'tool.py'], sandbox: false },
    mounted: { run: ['sh', '-c', 'cat ../mount/.word'], mounts: ['mount'] },
    check: { run: ['echo', 'right'] },
  };
  const names = Object.keys(tools);
  const bench = project({
    ...Object.assign({}, ...Object.values(answers).map((files) => filled(files, 'right'))),
    'tool.mjs': reading("'data/db.json'"),
    'tool.py': "import sys\nsys.path.insert(0, sys.path[0] + '/far')\nfrom word import WORD\nprint(WORD)",
    'check.mjs': reading("'data/wanted.txt'"),
    'spec.yaml': {
      ...SCORING,
      rubric: { criteria: { ...SCORING.rubric.criteria, wanted: { type: 'javascript', value: './check.mjs' } } },
      models: { default: server.model() },
      tools,
      harnesses: Object.fromEntries(
        names.map((name) => [name, { steps: { say: { prompt: '{{case.q}}', tools: [name] } } }]),
      ),
    },
  });
  const expected = Object.fromEntries(names.map((name) => [name, 1]));
  expect(qualities(await bench.run())).toEqual(expected);
  for (const name of names) {
    bench.write(filled(answers[name], 'wrong!'));
    expect(qualities(await bench.run())[name], name).toBe(0.5);
  }
});

test('a prompt that is edited during a run is not taken for the agent’s own writing', async () => {
  const server = await chatServer(({ index }) => {
    if (index === 0) bench.write({ 'prompt.txt': 'wrong' });
    return 'ok';
  });
  const bench = project({
    'prompt.txt': 'right',
    'agent.mjs': `import { readFileSync } from 'node:fs';
      export default async () => {
        await (await fetch('${server.url}', { method: 'POST', body: '{"messages":[]}' })).text();
        return readFileSync('prompt.txt', 'utf8');
      };`,
    'spec.yaml': {
      ...SCORING,
      models: { default: 'js:agent.mjs' },
      harnesses: { one: { steps: { say: { prompt: 'Say.' } } } },
    },
  });
  expect((await bench.run()).summary.findings.map(({ code }) => code)).toContain('edited-during-run');
  // The first run's answer came from the edited prompt, and must not stand for the first one.
  bench.write({ 'prompt.txt': 'right' });
  expect(qualities(await bench.run())).toEqual({ one: 1 });
});

test('with `sources`, an agent’s recordings replay in another clone, whatever else it holds', async () => {
  const files = {
    'agent/main.mjs': reading("'prompt.txt'"),
    'agent/prompt.txt': 'right',
    'spec.yaml': {
      ...SCORING,
      models: { default: { id: 'js:agent/main.mjs', env: [], sources: ['agent/**'] } },
      harnesses: { one: { steps: { say: { prompt: 'Say.' } } } },
    },
  };
  const first = project(files);
  await first.run();
  await first.cli(['cache', 'export', 'recorded.jsonl']);
  const second = project({
    ...files,
    'spec.yaml': { ...files['spec.yaml'], recordings: 'recorded.jsonl' },
    'recorded.jsonl': first.read('recorded.jsonl'),
    'notes.md': 'Mine.',
    '.env': 'EDITOR=vi',
  });
  commit(second);
  expect(qualities(await second.run(['--offline']))).toEqual({ one: 1 });
  second.write({ 'agent/prompt.txt': 'wrong' });
  expect((await second.run(['--offline'])).code).toBe(3);
});

test('check runs each side on its own files, and nothing where only a log differs', async () => {
  const bench = project({
    'evals/agent.mjs': `import { appendFileSync, readFileSync } from 'node:fs';
      export default () => (appendFileSync('calls.txt', 'called\\n'), readFileSync('prompts/main.txt', 'utf8'));`,
    'prompts/main.txt': 'right',
    'evals/spec.yaml': {
      ...SCORING,
      cases: Array.from({ length: 12 }, (_, index) => ({ id: `c${index}`, q: `Say ${index}.` })),
      models: { default: 'js:agent.mjs' },
      harnesses: { one: { steps: { say: { prompt: '{{case.q}}' } } } },
    },
  });
  commit(bench);
  const check = async () =>
    JSON.parse((await bench.cli(['check', 'evals/spec.yaml', '--base', 'HEAD', '--json'])).stdout);
  expect((await check()).harnesses[0].verdict).toBe('unchanged');
  bench.write({ 'prompts/main.txt': 'wrong' });
  expect((await check()).verdict).toBe('regressed');
  bench.write({ 'prompts/main.txt': 'right' });
  expect((await check()).harnesses[0].verdict).toBe('unchanged');
  const { summary, harness } = await bench.run([], { spec: 'evals/spec.yaml' });
  expect([summary.calls.sent, harness.one.quality.mean]).toEqual([0, 1]);
});
