import { expect, test } from 'vitest';
import { project } from '../support/project.ts';

const PYTHON_SUITE = 'import sys\nsys.path.insert(0, ".")\nfrom app import add\nassert add(1, 2) == 3\n';
const NODE_SUITE =
  'const { add } = await import(process.cwd() + "/app.mjs");\nif (add(1, 2) !== 3) throw new Error("no");';
const script = (name, text, more = {}) => ({ name, text, ...more });
const inline = (...value) => ({ check: { value } });

/** Each is a case with a scorer of its own. `delivers` is what the harness gives as files. */
const BROKEN = {
  'python-import': script('a.py', 'import no_such_package'),
  'python-import-beside-delivery': script('a.py', `${PYTHON_SUITE}import no_such_package`, {
    delivers: { 'app.py': 'add = lambda a, b: a + b' },
  }),
  'python-syntax': script('a.py', 'def f(:\n  pass'),
  'python-unconfined': script('a.py', 'import no_such_package', { check: { sandbox: false } }),
  'python-inline': { check: { value: ['python3', '-c', 'import no_such_package'] } },
  'python-given-file': { check: { value: ['python3', 't.py'], files: { 't.py': 'def f(:' } } },
  'node-package': script('a.mjs', 'import "no-such-package";'),
  'node-module': script('a.mjs', 'import "./no-such-file.mjs";'),
  'node-require': script('a.cjs', 'require("no-such-package");'),
  'node-syntax': script('a.mjs', 'const = 1;'),
  'node-syntax-cjs': script('a.cjs', 'const = 1;'),
  'shell-syntax': script('a.sh', 'if then fi'),
  'shell-inline': inline('sh', '-c', 'if then fi'),
  'shell-inline-quote': inline('bash', '-ec', "echo 'a"),
  'shell-inline-program': inline('sh', '-c', 'cat | no-such-program x'),
  'shell-inline-pattern': inline('sh', '-c', "grep -q '['"),
  'perl-inline': inline('perl', '-e', 'if ('),
  'python-name': script('a.py', 'print(no_such_name)'),
  'node-name': script('a.mjs', 'console.log(noSuchName);'),
  'node-inline-name': inline('node', '-e', 'noSuchName.x'),
};
const FAILING = {
  'shell-fails': inline('sh', '-c', 'grep -q no-such-word'),
  'shell-delivered-syntax': { ...inline('sh', '-c', 'sh < app.sh'), delivers: { 'app.sh': 'if then fi' } },
  'shell-delivered-program': { ...inline('sh', '-c', 'sh < app.sh'), delivers: { 'app.sh': 'no-such-program' } },
  'shell-delivered-pattern': { ...inline('sh', '-c', 'grep -f pattern'), delivers: { pattern: '[' } },
  'python-undelivered-name': script('a.py', 'import sys\nsys.path.insert(0, ".")\nfrom app import *\nadd(1, 2)', {
    delivers: { 'app.py': '' },
  }),
  'node-delivered-name': script('a.mjs', NODE_SUITE, { delivers: { 'app.mjs': 'export const add = () => x;' } }),
  assertion: script('a.py', PYTHON_SUITE, { delivers: { 'app.py': 'add = lambda a, b: 0' } }),
  'python-throws': script('a.py', PYTHON_SUITE, { delivers: { 'app.py': 'raise SyntaxError("x")' } }),
  'python-delivered-import': script('a.py', PYTHON_SUITE, { delivers: { 'app.py': 'import no_such_package' } }),
  'python-delivered-syntax': script('a.py', PYTHON_SUITE, { delivers: { 'app.py': 'def f(:' } }),
  'python-not-delivered': script('a.py', PYTHON_SUITE, { delivers: { 'other.py': '' } }),
  'python-exec': script('a.py', 'exec("import no_such_package")'),
  'python-inline-exec': {
    check: { value: ['python3', '-c', 'import json, sys; exec(json.load(sys.stdin)["output"])'] },
  },
  'node-delivered-import': script('a.mjs', NODE_SUITE, { delivers: { 'app.mjs': 'import "no-such-package";' } }),
  'node-delivered-syntax': script('a.mjs', NODE_SUITE, { delivers: { 'app.mjs': 'const = 1;' } }),
  'node-not-delivered': script('a.mjs', NODE_SUITE, { delivers: { 'other.mjs': '' } }),
  'node-eval': script('a.mjs', 'new Function("const = 1;");'),
  'node-json': script('a.mjs', 'JSON.parse("not json");'),
};
const PROGRAMS = { py: 'python3', mjs: 'node', cjs: 'node', sh: 'sh' };

test('a scorer that cannot start is an error, and a model’s broken code scores 0', async () => {
  const scorers = Object.entries({ ...BROKEN, ...FAILING });
  const cases = scorers.map(([id, { name, delivers = {}, check }]) => {
    const value = name && [PROGRAMS[name.split('.')[1]], `${id}/${name}`];
    return { id, delivers, rubric: { criteria: { suite: { type: 'run', value, ...check } } } };
  });
  const bench = project({
    ...Object.fromEntries(scorers.flatMap(([id, { name, text }]) => (name ? [[`${id}/${name}`, text]] : []))),
    'agent.mjs': 'export default () => "def f(:";',
    'spec.yaml': {
      models: { default: 'js:agent.mjs' },
      repeat: 1,
      cases,
      harnesses: { one: { steps: { write: { prompt: 'Write.' } }, files: '{{case.delivers}}' } },
    },
  });
  expect((await bench.run(['-o', 'trials.jsonl'])).code).toBe(3);
  const trials = bench
    .read('trials.jsonl')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  expect(Object.fromEntries(trials.map((trial) => [trial.case, trial.quality]))).toEqual(
    Object.fromEntries(scorers.map(([id]) => [id, id in BROKEN ? null : 0])),
  );
});

test('so it is in a `verify` step, whose files and arguments may be the user’s or a model’s', async () => {
  const DRAFT = '{{steps.draft.text}}';
  const suite = { value: ['python3', 't.py'] };
  const [sound, broken] = ['add = lambda a, b: a + b', 'def f(:'];
  /** The model's reply, the check, the step's own keys, and the quality. */
  const harnesses = {
    'inline-syntax': [sound, { value: ['python3', '-c', broken, DRAFT] }, {}, null],
    'inline-import': [sound, { value: ['python3', '-c', 'import no_such_package'] }, {}, null],
    'node-inline': [sound, { value: ['node', '-e', 'const = 1;'] }, {}, null],
    'check-file': [sound, { ...suite, files: { 't.py': broken, 'app.py': DRAFT } }, {}, null],
    'step-file': [sound, suite, { files: { 't.py': 'import app, no_such_package', 'app.py': DRAFT } }, null],
    'case-file': [sound, suite, { files: [{ 'app.py': DRAFT }, { 't.py': '{{case.test}}' }] }, null],
    'models-inline': [broken, { value: ['python3', '-c', DRAFT] }, {}, 0],
    'models-file': [broken, suite, { files: { 't.py': PYTHON_SUITE, 'app.py': DRAFT } }, 0],
    'models-and-case': [broken, suite, { files: { 't.py': `${DRAFT}\n# {{case.test}}` } }, 0],
    'models-import': ['import no_such_package', suite, { files: { 't.py': PYTHON_SUITE, 'app.py': DRAFT } }, 0],
    passes: [sound, suite, { files: { 't.py': PYTHON_SUITE, 'app.py': DRAFT } }, 1],
  };
  const harnessOf = ([reply, check, keys]) => ({
    steps: {
      draft: { prompt: reply },
      check: { verify: DRAFT, enforce: true, rubric: { criteria: { suite: { type: 'run', ...check } } }, ...keys },
    },
  });
  const mapped = (change) => Object.fromEntries(Object.entries(harnesses).map(([id, row]) => [id, change(row, id)]));
  const { harness } = await project({
    'agent.mjs': 'export default ({ messages }) => messages[0].content;',
    'spec.yaml': {
      models: { default: 'js:agent.mjs' },
      repeat: 1,
      cases: [{ test: broken }],
      rubric: { criteria: { says: { type: 'regex', value: '.' } } },
      harnesses: mapped(harnessOf),
    },
  }).run();
  expect(mapped((_, id) => harness[id].quality?.mean ?? null)).toEqual(mapped((row) => row[3]));
});
