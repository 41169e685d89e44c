// Files that git does not list, and files that the code both writes and reads, decide its answers like any other.
import { execFileSync } from 'node:child_process';
import { chmodSync, rmSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { Fingerprints } from '../../src/fingerprint/fingerprints.ts';
import { filesOpened, spells } from '../../src/fingerprint/opened.ts';
import { loadSpec } from '../../src/spec/load.ts';
import { project } from '../support/project.ts';

const specOf = (model) => ({
  repeat: 1,
  models: { default: model },
  cases: [{ q: 'Say.' }],
  rubric: { criteria: { says: { type: 'contains', value: 'right' } } },
  harnesses: { one: { steps: { say: { prompt: '{{case.q}}' } } } },
});
const agentOf = (body, files = {}) =>
  project({
    'agent.mjs': `import fs from 'node:fs';\nexport default () => {\n${body}\n};`,
    'spec.yaml': specOf('js:agent.mjs'),
    ...files,
  });
function commit(cwd) {
  for (const args of [['init'], ['add', '-A'], ['commit', '-m', 'A change']])
    execFileSync('git', ['-c', 'user.name=test', '-c', 'user.email=test@example.com', ...args], {
      cwd,
      stdio: 'ignore',
    });
}
/** The quality and the calls sent. */
async function figures(bench) {
  const { harness, summary } = await bench.run();
  return [harness.one.quality.mean, summary.calls.sent];
}

test('ignored data, files outside the repository and patched packages count, and clutter does not', async () => {
  const counted = ['data/a.txt', 'kb.db', '.env.local', 'big/7.txt', 'coverage/read.txt', 'node_modules/dep/a.js'];
  const outside = ['shared/prompt.txt', 'lib/word.mjs'];
  const clutter = ['.idea/workspace.xml', 'server.log', 'node_modules/other/a.js'];
  const named = [...counted, ...clutter];
  const inside = [...named, ...Array.from({ length: 2500 }, (_, index) => `big/${index}.txt`)];
  const bench = project({
    ...Object.fromEntries([...inside.map((name) => `app/${name}`), ...outside].map((name) => [name, ''])),
    'app/.gitignore': named.map((name) => name.split('/')[0]).join('\n'),
    'app/agent.mjs': "import './src/inner.mjs';",
    'app/src/inner.mjs': `import 'dep/a.js'; import '../../lib/word.mjs';
      for (const name of ['coverage/read.txt', '../shared/prompt.txt']) use(name);`,
    'app/spec.yaml': specOf('js:agent.mjs'),
  });
  commit(join(bench.dir, 'app'));
  const identity = async () =>
    (await loadSpec(join(bench.dir, 'app/spec.yaml'), { env: {} })).models.get('default').identity;
  const noticed = [];
  let last = await identity();
  for (const name of [...named, ...outside]) {
    bench.write({ [outside.includes(name) ? name : `app/${name}`]: 'A=edited' });
    const now = await identity();
    if (now !== last) noticed.push(name);
    last = now;
  }
  expect(noticed).toEqual([...counted, ...outside]);
});

test.each([
  ['a JSON file', (path) => ({ 'config.json': JSON.stringify({ corpus: path }) })],
  ['a YAML list', (path) => ({ 'conf/prod.yaml': `folders:\n  - ${path} # all of it\n` })],
  ['an INI file', (path) => ({ 'conf/a.ini': `[rag]\ncorpus = ${path}\n` })],
  ['`.env`', (path) => ({ '.env': `CORPUS=${path}` })],
  ['the script', (path) => ({ 'agent.py': `index = Index.of('${path}')` })],
  [
    'an argument',
    (path) => ({ 'spec.yaml': specOf({ id: 'exec:a', command: ['python3', 'agent.py', `--in=${path}`] }) }),
  ],
  ['a variable', () => ({ 'spec.yaml': specOf({ id: 'exec:agent.py', env: ['CORPUS'] }) })],
])('a folder outside the project counts where %s points to it', async (_, pointing) => {
  for (const kind of ['relative', 'absolute', 'logs']) {
    const bench = project({
      'app/agent.py': "use('config.json', 'conf/' + name)",
      'app/spec.yaml': specOf('exec:agent.py'),
    });
    const path = { relative: '../my docs', absolute: join(bench.dir, 'my docs'), logs: 'logs' }[kind];
    const files = pointing(path);
    // A script that names `logs` is taken to write there.
    if (kind === 'logs' && files['agent.py']) continue;
    const page = kind === 'logs' ? 'app/logs/a.txt' : 'my docs/a.txt';
    bench.write({ [page]: 'first', 'app/.gitignore': 'logs', 'other/a.txt': '' });
    for (const [name, content] of Object.entries(files)) bench.write({ [`app/${name}`]: content });
    commit(join(bench.dir, 'app'));
    const env = { CORPUS: path, PATH: process.env.PATH };
    const { snapshot } = await loadSpec(join(bench.dir, 'app/spec.yaml'), { env });
    bench.write({ 'other/a.txt': 'edited' });
    expect(snapshot.outdatedCode(), kind).toHaveLength(0);
    bench.write({ [page]: 'second' });
    expect(snapshot.outdatedCode(), kind).toHaveLength(1);
  }
});

test.each([
  ['py', "text = (Path(__file__).resolve().parent.parent / 'kept' / 'a.py').read_text()"],
  ['py', 'ROOT = Path(__file__).parents[1]\ntext = open(ROOT / "kept" / name, "r").read()'],
  ['py', 'HERE = os.path.dirname(os.path.abspath(__file__))\nUP = os.path.dirname(HERE)\nuse(f"{UP}/kept/{name}.py")'],
  ['py', "use(os.path.join(\r\n    os.path.dirname(__file__),\r\n    os.pardir,\r\n    'kept',\r\n))"],
  ['py', "path = Path(__file__)\nuse(os.path.join('..', 'kept', 'a.py'))"],
  ['py', "from places import ROOT\nuse(ROOT.joinpath('kept'))"],
  ['py', 'sys.path.insert(0, str(Path(__file__).parent.parent))\nfrom kept.a import word'],
  ['py', "sys.path.append('..')\nimport kept"],
  ['py', "use(Path.home() / 'kept')"],
  ['py', "use(os.path.join(os.environ['HOME'], 'kept'))"],
  ['mjs', "const here = dirname(fileURLToPath(import.meta.url));\nuse(join(here, '..', 'kept'));"],
  ['mjs', 'use(`${import.meta.dirname}/../kept/a.py`);'],
  ['cjs', "use(__dirname + '/../kept');"],
  ['sh', 'cat "$(dirname "$0")/../kept/a.py"'],
  ['sh', 'cat "$HOME/kept/a.py"'],
])('a path outside the project counts where a .%s script builds it: %j', (extension, script) => {
  const bench = project({
    [`app/agent.${extension}`]: script,
    'app/places.py': 'ROOT: Path = Path(__file__).parent.parent',
    'kept/a.py': '',
    'other/a.py': '',
  });
  const folder = join(bench.dir, 'app');
  commit(folder);
  vi.stubEnv('HOME', script.match(/home/i) ? bench.dir : homedir());
  onTestFinished(() => void vi.unstubAllEnvs());
  const fingerprints = new Fingerprints(new Set());
  fingerprints.of(folder, { words: [`agent.${extension}`] });
  expect([...fingerprints.files(folder).keys()].filter((name) => name.startsWith('..'))).toEqual(['../kept/a.py']);
});

test('a file outside the project that the code only writes stops counting, and one that it reads does not', async () => {
  const outside = project({ 'prompt.txt': 'right', 'calls.txt': '' });
  const body = `const { from, to } = JSON.parse(fs.readFileSync('config.json', 'utf8'));
    fs.appendFileSync(to, 'x');
    return fs.readFileSync(from, 'utf8');`;
  const paths = { from: join(outside.dir, 'prompt.txt'), to: join(outside.dir, 'calls.txt') };
  const bench = agentOf(body, { 'config.json': JSON.stringify(paths) });
  for (let run = 0; run < 4; run++) await bench.run();
  expect(await figures(bench)).toEqual([1, 0]);
  outside.write({ 'prompt.txt': 'wrong' });
  expect(await figures(bench)).toEqual([0, 1]);
});

test('a folder that all programs share does not count', async () => {
  const bench = agentOf("use('/tmp', '/etc', '/usr/bin/env', '/var/log', '~/.cache', 'config.json');", {
    'config.json': JSON.stringify({ scratch: tmpdir(), home: homedir(), root: '/', above: '../' }),
  });
  const fingerprints = new Fingerprints(new Set());
  fingerprints.of(bench.dir, { words: ['agent.mjs'] });
  expect([...fingerprints.files(bench.dir).keys()].filter((name) => name.startsWith('..'))).toEqual([]);
});

test('`check` links a large ignored folder, and says when it has changed', async () => {
  const body = "return fs.readFileSync('data/7.txt', 'utf8');";
  const data = Object.fromEntries(Array.from({ length: 2100 }, (_, index) => [`data/${index}.txt`, 'right']));
  const spec = { ...specOf('js:agent.mjs'), repeat: 3, cases: [{ q: 'One.' }, { q: 'Two.' }] };
  const bench = agentOf(body, { ...data, '.gitignore': 'data\nruns', 'spec.yaml': spec });
  commit(bench.dir);
  const check = async () => (await bench.cli(['check', 'spec.yaml', '--base', 'HEAD', '--json'])).stdout;
  expect(JSON.parse(await check()).harnesses[0].verdict).toBe('unchanged');
  bench.write({ 'agent.mjs': bench.read('agent.mjs').replace('7.txt', 'missing.txt'), 'data/missing.txt': 'wrong' });
  const report = await check();
  expect(JSON.parse(report).harnesses[0].verdict).toBe('regressed');
  expect(report).toContain('Git ignores data,');
});

test('a new key in `.env.local` costs nothing', async () => {
  const bench = agentOf("return 'right';", { '.env.local': 'MY_API_KEY=made-up-1111' });
  await bench.run();
  bench.write({ '.env.local': 'MY_API_KEY=made-up-2222' });
  expect(await figures(bench)).toEqual([1, 0]);
});

test('an upgrade in an active Python environment outside the project counts', async () => {
  const module = 'lib/python3.12/site-packages/dep/__init__.py';
  const environment = project({ [module]: 'VERSION = 1', 'bin/python3': '' });
  chmodSync(join(environment.dir, 'bin/python3'), 0o755);
  const bench = project({ 'agent.py': 'import dep', 'spec.yaml': specOf('exec:agent.py') });
  vi.stubEnv('PATH', join(environment.dir, 'bin'));
  onTestFinished(() => void vi.unstubAllEnvs());
  const { snapshot } = await loadSpec(join(bench.dir, 'spec.yaml'), { env: {} });
  expect(snapshot.outdatedCode()).toHaveLength(0);
  environment.write({ [module]: 'VERSION = 2' });
  expect(snapshot.outdatedCode()).toHaveLength(1);
});

test('`check` gives the base the data that git ignores, and sees no change in it', async () => {
  const body = "return fs.existsSync('data/a.txt') ? fs.readFileSync('data/a.txt', 'utf8') : 'missing';";
  const spec = { ...specOf('js:agent.mjs'), repeat: 3, cases: [{ q: 'One.' }, { q: 'Two.' }] };
  const bench = agentOf(body, { '.gitignore': 'data\nruns', 'data/a.txt': 'right', 'spec.yaml': spec });
  commit(bench.dir);
  const { stdout } = await bench.cli(['check', 'spec.yaml', '--base', 'HEAD', '--json']);
  expect(JSON.parse(stdout).harnesses[0].verdict).toBe('unchanged');
  const agent = bench.read('agent.mjs');
  bench.write({ 'agent.mjs': 'export default () => "wrong";' });
  expect((await bench.cli(['check', 'spec.yaml', '--base', 'HEAD'])).code).toBe(1);
  bench.write({ 'agent.mjs': agent });
  expect(await figures(bench)).toEqual([1, 0]);
});

test('a report never replaces a file that an imported module reads, or one with a computed name', async () => {
  const bench = project({
    'agent.mjs': "import './lib/inner.mjs'; export default (name) => readFileSync(`prompts/${name}.md`);",
    'lib/inner.mjs': "use('kb.json');",
    'kb.json': 'mine',
    'prompts/main.md': 'mine',
    'spec.yaml': specOf('js:agent.mjs'),
  });
  for (const name of ['kb.json', 'prompts/main.md'])
    expect([(await bench.cli(['run', 'spec.yaml', '-o', name])).code, bench.read(name)]).toEqual([2, 'mine']);
});

test('an index that is built on first use counts once it is there', async () => {
  const body = `if (!fs.existsSync('built.txt')) fs.writeFileSync('built.txt', fs.readFileSync('data.txt'));
    return fs.readFileSync('built.txt', 'utf8');`;
  const bench = agentOf(body, { 'data.txt': 'wrong' });
  expect([await figures(bench), await figures(bench), await figures(bench)].flat()).toEqual([0, 1, 0, 1, 0, 0]);
  bench.write({ 'data.txt': 'right' });
  expect(await figures(bench)).toEqual([0, 1]);
  rmSync(join(bench.dir, 'built.txt'));
  expect(await figures(bench)).toEqual([1, 1]);
});

test('an agent that learns is asked again until its memory stays the same', async () => {
  const body = `const known = fs.readFileSync('notes.txt', 'utf8');
    fs.writeFileSync('notes.txt', 'right');
    return known;`;
  const bench = agentOf(body, { 'notes.txt': 'wrong' });
  expect([await figures(bench), await figures(bench), await figures(bench)].flat()).toEqual([0, 1, 1, 1, 1, 0]);
});

test('removing a file that the code wrote runs it again, even where it is not seen to read it', async () => {
  const body = `const get = fs.readFileSync, name = ['built', 'txt'].join('.');
    if (!fs.existsSync(name)) fs.writeFileSync('built.txt', get('data.txt'));
    return String(get(name));`;
  const bench = agentOf(body, { 'data.txt': 'wrong' });
  await bench.run();
  bench.write({ 'data.txt': 'right' });
  expect(await figures(bench)).toEqual([0, 1]);
  rmSync(join(bench.dir, 'built.txt'));
  expect([await figures(bench), await figures(bench)].flat()).toEqual([1, 1, 1, 0]);
});

test('a promoted text counts, and so does a report once it is edited', async () => {
  const body = "return ['a.md', 'b.md'].map((name) => (fs.existsSync(name) ? fs.readFileSync(name) : '')).join();";
  const bench = agentOf(body);
  await bench.run(['-o', 'a.md']);
  await bench.cli(['promote', 'latest', 'one', '-o', 'b.md']);
  expect(await figures(bench)).toEqual([0, 1]);
  bench.write({ 'a.md': 'right' });
  expect(await figures(bench)).toEqual([1, 1]);
});

test.each([
  ["sqlite3.connect('a.x')", true],
  ["new Database('a.x')", true],
  ["P = HERE / 'a.x'\npd.read_csv(P)", true],
  ["json.load(open('a.x', encoding='utf8'))", true],
  ["open('a.x', 'a+')", true],
  ["def get(p): return open(p).read()\nget('a.x')", true],
  ["def put(p): open(p, 'w')\nput('a.x')", false],
  ['cat a.x; echo 1 >> a.x', true],
  ["open('a.x', 'a'); Thread('a.x'); download('a.x')", false],
])('whether %s reads a.x: %s', (script, isRead) => {
  expect(filesOpened([script]).reads.some((parts) => spells(parts, '/project/a.x', true))).toBe(isRead);
});

test('the keys in every file of variables are hidden, and one that the shell overrides', async () => {
  const files = {
    '.env': 'MY_API_KEY=made-up-1111',
    '.env.local': 'MY_TOKEN=made-up-2222',
    'prod.env': 'DATABASE_URL=postgres://me:made-up-3333@localhost/db',
  };
  const bench = agentOf(
    `return ${JSON.stringify(Object.keys(files))}.map((name) => fs.readFileSync(name)).join();`,
    files,
  );
  await bench.cli(['run', 'spec.yaml', '-o', 'trials.jsonl'], { env: { MY_API_KEY: 'made-up-4444' } });
  await bench.cli(['cache', 'export', 'cache.jsonl']);
  for (const name of ['trials.jsonl', 'cache.jsonl']) {
    expect(bench.read(name)).toContain('[redacted');
    expect(bench.read(name)).not.toContain('made-up-');
  }
});
