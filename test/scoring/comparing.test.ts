import { parse } from 'csv-parse/sync';
import { expect, test } from 'vitest';
import { chatServer } from '../support/chat-server.ts';
import { project } from '../support/project.ts';

const logged = (...columns) => Object.fromEntries(columns.map((name) => [name, { output: `{{case.${name}}}` }]));
const rubricOf = (criteria) => ({ criteria });

test('logged labels give a confusion matrix and macro F1, with no model', async () => {
  const { run, cli } = project({
    'cases.csv':
      'id,gold,old,new\n1,cat,cat,cat\n2,cat,Dog.,cat\n3,dog,dog,dog\n4,dog,,dog\n5,bird,dog,It is a **bird**\n',
    'spec.yaml': {
      cases: 'file://cases.csv',
      rubric: rubricOf({ kind: { type: 'choice', value: '{{gold}}', labels: ['cat', 'dog', 'bird', 'fish'] } }),
      harnesses: logged('old', 'new'),
    },
  });
  const { summary, harness, code } = await run();
  expect([code, summary.repeat, harness.old.composite.mean, harness.new.rank]).toEqual([0, 1, 0.4, 1]);
  const [{ macro_f1, labels, matrix }] = harness.old.classification;
  expect(matrix).toEqual([
    [0, 0, 1, 0],
    [0, 1, 1, 0],
    [0, 0, 1, 1],
  ]);
  expect(labels[0]).toEqual({ label: 'bird', precision: null, recall: 0, f1: 0, support: 1 });
  expect(macro_f1.mean).toBeCloseTo((0 + 2 / 3 + 0.4) / 3, 9);
  expect(harness.new.classification[0].macro_f1.low).toBeLessThan(0.7);
  expect((await cli(['report'])).stdout).toMatch(
    /bird +cat +dog +\(none\).*dog +0 +0 +1 +1 +0\.333 +0\.500 +0\.400 +2/s,
  );
});

test('exports carry each case’s fields and gold', async () => {
  const cases = [
    { id: 'a', said: 'x', note: 'secret', gold: ['x', 'y'] },
    { id: 'b', said: '=1+1', note: '', more: { n: 1 }, gold: 'z'.repeat(2000) },
  ];
  const { run, cli } = project({
    'spec.yaml': {
      cases: { from: cases, hide: ['note'] },
      rubric: rubricOf({ right: { type: 'equals-any', value: '{{gold}}' }, near: { type: 'f1', value: '{{gold}}' } }),
      harnesses: { ...logged('said'), other: { steps: { same: { compute: 'case.said' } } } },
    },
  });
  expect((await run(['--repeat', '2'])).harness.said.quality.mean).toBe(0.5);
  const lines = (await cli(['report', '--format', 'jsonl'])).stdout.trim().split('\n').map(JSON.parse);
  expect(lines).toHaveLength(8);
  for (const line of lines)
    expect({ ...line.fields, gold: line.gold }).toEqual(cases.find(({ id }) => id === line.case));
  const rows = parse((await cli(['report', '--format', 'csv'])).stdout, { columns: true });
  expect(rows[0]).toMatchObject({ 'case.said': 'x', 'case.note': 'secret', 'case.more': '', gold: '["x","y"]' });
  expect(rows.at(-1)).toMatchObject({ 'case.said': "'=1+1", 'case.more': '{"n":1}', gold: cases[1].gold });
});

/** Prefers the output that says `good`, and else whichever comes first. */
function biasedJudge({ all }) {
  const [first, second] = ['first', 'second'].map((tag) => new RegExp(`<${tag}-\\w+>\n(.*)`).exec(all)[1]);
  return { json: { better: { reason: 'so', score: second.includes('good') && !first.includes('good') ? 2 : 1 } } };
}
const PAIRWISE = rubricOf({ better: { type: 'pairwise', value: 'Which is kinder?' } });

test('pairwise asks in both orders, and counts how often the order decided', async () => {
  const judge = await chatServer(biasedJudge);
  const { run, cli } = project({
    'cases.csv': 'q,old,new,third\n1,poor,good,LEAK\n2,good,poor,LEAK\n3,one,two,LEAK\n4,same,same,LEAK\n5,,any,LEAK\n',
    'spec.yaml': {
      models: { judge: judge.model('judge') },
      cases: 'file://cases.csv',
      rubric: PAIRWISE,
      harnesses: logged('old', 'new', 'third'),
    },
  });
  const { harness } = await run(['--only', 'old', '--only', 'new']);
  expect(harness.new.pairwise).toMatchObject([
    { win_rate: { mean: 0.6 }, wins: 2, ties: 2, losses: 1, judged: 3, order_changed: 1 },
  ]);
  expect(harness.old.pairwise).toBeUndefined();
  expect(judge.requests).toHaveLength(6);
  expect(judge.requests.map(({ all }) => all).join()).not.toMatch(/LEAK|old|new/);
  expect((await cli(['report'])).stdout).toMatch(/new +60(\.0)?%.* 2 +2 +1 +1 of 3/);
});

test('pairwise counts an empty output the same against either side', async () => {
  const judge = await chatServer(biasedJudge);
  const { run } = project({
    'cases.csv': 'q,old,new\n1,,any\n2,any,\n3,same,same\n',
    'spec.yaml': {
      models: { judge: judge.model('judge') },
      cases: 'file://cases.csv',
      rubric: PAIRWISE,
      harnesses: logged('old', 'new'),
    },
  });
  const { harness } = await run();
  expect(harness.new.quality.mean).toBe(harness.old.quality.mean);
  expect(harness.new.pairwise).toMatchObject([{ win_rate: { mean: 0.5 }, wins: 1, ties: 1, losses: 1 }]);
});

test('a log’s tokens are unknown in an export, and the report explains blank cells and differing rubrics', async () => {
  const own = (name) => rubricOf({ [name]: { type: 'contains', value: 'a' } });
  const { cli, read } = project({
    'spec.yaml': {
      cases: [
        { old: 'a', rubric: own('first') },
        { old: '', rubric: own('second') },
      ],
      harnesses: logged('old'),
    },
  });
  const said = (await cli(['run', 'spec.yaml', '-o', 'out.csv'])).stdout.replace(/\s+/g, ' ');
  expect(parse(read('out.csv'), { columns: true, bom: true })[0]).toMatchObject({
    input_tokens: '',
    output_tokens: '',
  });
  expect(said).toContain('its cell in a log is blank');
  expect(said).toContain('in the rubrics that have them: first 100%, second 100%');
});

test('pairwise pays for the baseline once, whether or not a run includes it', async () => {
  const judge = await chatServer(biasedJudge);
  const writer = await chatServer(({ prompt, index }) => `${prompt} ${index}`);
  const steps = (word) => ({ steps: { say: { prompt: `${word} {{case.q}}` } } });
  const { run, cli } = project({
    'spec.yaml': {
      models: { default: writer.model(), judge: judge.model('judge') },
      cases: [{ q: 1 }, { q: 2 }],
      repeat: 2,
      rubric: PAIRWISE,
      baseline: 'plain',
      harnesses: { kind: steps('good'), plain: steps('poor'), other: steps('odd') },
    },
  });
  const plan = JSON.parse((await cli(['plan', 'spec.yaml', '--json'])).stdout);
  expect(plan.harnesses.map(({ calls }) => calls.most)).toEqual([4, 4, 4]);
  expect((await run(['--only', 'kind'])).harness.kind.quality.mean).toBe(1);
  expect([writer.requests.length, judge.requests.length]).toEqual([8, 8]);
  const { harness } = await run();
  expect([harness.kind, harness.plain, harness.other].map(({ quality }) => quality.mean)).toEqual([1, 0.5, 0.5]);
  expect([writer.requests.length, judge.requests.length]).toEqual([12, 16]);
  await run(['--fresh']);
  expect([writer.requests.length, judge.requests.length]).toEqual([24, 32]);
});
