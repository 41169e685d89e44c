import { expect, test } from 'vitest';
import { chatServer } from '../support/chat-server.ts';
import { project } from '../support/project.ts';

const many = (make) => Array.from({ length: 70 }, (_, at) => make(at));
const spec = (changes) => ({
  cases: [{ q: 'a', gold: 1 }],
  rubric: { criteria: { right: { type: 'number', value: '{{gold}}' } } },
  harnesses: { logged: { output: '{{case.q}}' } },
  ...changes,
});

test.for([
  ['problems in a spec', spec(Object.fromEntries(many((at) => [`zzzz${at}`, 1]))), [], /`zzzz\d+`/g],
  ['bad rows', spec({ cases: 'file://short.csv' }), [], /^short\.csv:\d+: (?!More)/gm],
  ['cases that cannot be graded', spec({ cases: many((at) => ({ q: at, gold: 'none' })) }), [], /cannot grade.*/g],
  [
    'missing attachments',
    spec({
      models: { default: 'openai:gpt-4o' },
      cases: many((at) => ({ scan: `scan${at}.png`, gold: 1 })),
      harnesses: { read: { steps: { answer: { prompt: 'Read it.', attach: '{{case.scan}}' } } } },
    }),
    [],
    /scan\d+/g,
  ],
  ['names', spec({ cases: many((at) => ({ id: `row${at}`, q: at, gold: 1 })) }), ['--case', 'elsewhere'], /row\d+/g],
])('a cut list of %s says how to see the rest, and that works', async ([, written, args, item]) => {
  const { cli } = project({ 'spec.yaml': written, 'short.csv': `q,gold\n${'a\n'.repeat(70)}` });
  const cut = await cli(['plan', 'spec.yaml', ...args]);
  expect(new Set(cut.stderr.match(item)).size).toBeLessThan(70);
  const [, name, value] = /run the command again with (\w+)=(\w+)/.exec(cut.stderr);
  const all = await cli(['plan', 'spec.yaml', ...args], { env: { [name]: value } });
  expect(new Set(all.stderr.match(item)).size).toBe(70);
  expect(all.stderr).not.toContain(name);
});

test('an unknown type of check lists every type', async () => {
  const { cli } = project({ 'spec.yaml': spec({ rubric: { criteria: { right: { type: 'sentiment-of' } } } }) });
  expect((await cli(['plan', 'spec.yaml'])).stderr).toMatch(/Choose from: equals, .*, judge, pairwise\.$/m);
});

test('a check that cannot be negated lists all that can', async () => {
  const { cli } = project({ 'spec.yaml': spec({ rubric: { criteria: { right: { type: 'not-pairwise' } } } }) });
  expect((await cli(['plan', 'spec.yaml'])).stderr).toMatch(/Choose from: not-equals, .*, not-javascript\.$/m);
});

test('plan and calibrate say how many reasons they left out, and how to see them', async () => {
  const server = await chatServer(({ model, index }) =>
    model === 'failing' ? { status: 400, body: { error: { message: `fault ${index}` } } } : '1',
  );
  const sweep = { matrix: { n: many((at) => at) }, steps: { answer: { prompt: '{{case.q}} {{vars.n}}' } } };
  const { cli } = project({
    'spec.yaml': spec({ repeat: 1, models: { default: server.model() }, harnesses: { sweep } }),
  });
  await cli(['run', 'spec.yaml']);
  const edited = ['plan', 'spec.yaml', '--set', 'models.default.temperature=0'];
  expect((await cli(edited)).stdout).toContain('30 more miss it. Use --full to see why.');
  expect((await cli([...edited, '--full'])).stdout.match(/^- sweep/gm)).toHaveLength(70);
  const failing = await cli(['calibrate', 'spec.yaml', '--repeat', '8', '--set', 'models.default.id=openai:failing']);
  expect(failing.stdout).toContain('3 more errors in `--json`.');
});
