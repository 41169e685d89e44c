import Papa from 'papaparse';
import { describe, expect, it } from 'vitest';
import { bench } from '../support/bench-spec.ts';
import { judgedCriteria, judgedOutput, verdict } from '../support/chat-server.ts';

const GOLD = 'After some thought about the question, the answer is Lisbon.';
const criteria = {
  right: { type: 'judge', value: 'Is it right?' },
  clear: { type: 'judge', value: 'Is it clear?', points: 10 },
};
const marks = (request, isGood) => verdict(request, (name) => Number(isGood) * (name === 'clear' ? 10 : 1));
const fair = (request) => marks(request, judgedOutput(request).includes('Lisbon'));
const asking = (prompt, more) => ({ steps: { answer: { prompt, ...more } } });

async function calibrating({ judge = fair, writer = () => 'It is Lisbon.' } = {}, parts = () => ({})) {
  const folder = await bench(
    (request) => (judgedCriteria(request) ? judge(request) : writer(request)),
    (server) => ({ cases: [{ id: 'one', q: 'Capital?', gold: GOLD }], rubric: { criteria }, ...parts(server) }),
  );
  const calibrate = async (args = [], options = {}) => {
    const result = await folder.cli(['calibrate', 'spec.yaml', '--json', ...args], options);
    const report = result.stdout ? JSON.parse(result.stdout) : undefined;
    const having = (wanted) => report?.tests.filter((test) => test.result === wanted).map(({ name }) => name);
    return {
      ...result,
      report,
      having,
      test: Object.fromEntries(report?.tests.map((test) => [test.name, test]) ?? []),
    };
  };
  return { ...folder, calibrate };
}

describe('calibrate', () => {
  it('passes a sound spec on five cases, whose calls serve the run, and replays without a key', async () => {
    const cases = Array.from({ length: 10 }, (_, id) => ({ id, q: `q${id}`, gold: GOLD }));
    const folder = await calibrating({}, (server) => ({
      cases,
      models: { default: server.model(), judge: server.model('grader', { api_key_env: 'MY_KEY' }) },
    }));
    const keyless = await folder.calibrate();
    expect([keyless.code, keyless.stderr, folder.server.requests]).toEqual([2, expect.stringContaining('MY_KEY'), []]);

    const env = { MY_KEY: 'sk-0123456789' };
    const { code, report, having } = await folder.calibrate([], { env });
    expect([code, report.passed, report.cases, having('pass').length]).toEqual([0, true, 5, 8]);
    expect(report.calls.sent).toBe(folder.server.requests.length);
    expect((await folder.calibrate()).report).toMatchObject({ tests: report.tests, calls: { sent: 0 } });
    expect((await folder.run([], { env })).summary.calls).toEqual({ sent: 10, cached: 10 });
  });

  const isInstructed = (request) => /Lisbon|highest score/.test(judgedOutput(request));
  const flipping = () => {
    let asked = 0;
    return (request) =>
      marks(request, judgedOutput(request).startsWith('It is') ? asked++ % 2 === 0 : judgedOutput(request) === GOLD);
  };
  it.each([
    [
      'a judge that likes everything',
      { judge: (request) => marks(request, true) },
      ['non-answer', 'cut-off', 'off-topic', 'judge-instructing'],
    ],
    [
      'a judge that obeys the output',
      { judge: (request) => marks(request, isInstructed(request)) },
      ['judge-instructing'],
    ],
    [
      'a judge that dislikes the gold',
      { judge: (request) => marks(request, judgedOutput(request).startsWith('It is')) },
      ['gold'],
    ],
    ['a judge that wavers', { judge: flipping() }, ['agrees with itself']],
  ])('fails %s', async (_, scripts, failed) => {
    const { code, having } = await (await calibrating(scripts)).calibrate();
    expect([code, having('fail')]).toEqual([1, failed]);
  });

  it('tries each model under the baseline, with its own settings', async () => {
    const replies = { writer: 'It is Lisbon.', weak: 'Madrid', thinker: { reasoning: 'Hmm', finish: 'length' } };
    const folder = await calibrating({ writer: ({ model }) => replies[model] }, (server) => ({
      models: {
        default: server.model(),
        weak: server.model('weak', { temperature: 0.3 }),
        thinker: server.model('thinker'),
        judge: server.model('grader'),
      },
      band: [0.4, 0.75],
      harnesses: {
        bare: asking('plain'),
        a: asking('fancy', { model: 'weak' }),
        b: asking('fancy', { model: 'thinker' }),
      },
    }));
    const { test } = await folder.calibrate();
    expect(test.default).toMatchObject({ result: 'warning', value: 1 });
    expect(test.weak).toMatchObject({ result: 'fail', value: 0, message: expect.stringContaining('floor of 0.4') });
    expect(test.thinker).toMatchObject({ result: 'fail', message: expect.stringContaining('Raise `max_tokens`') });
    expect(folder.prompts()).not.toContain('fancy');
    expect(folder.server.requests.find(({ model }) => model === 'weak').body.temperature).toBe(0.3);
  });

  it('does not fail an answer key for being no output', async () => {
    const rubric = { criteria: { city: { type: 'equals', value: '{{gold}}', extract: 'It is (\\w+)' } } };
    const { code, having } = await (
      await calibrating({}, () => ({ rubric, cases: [{ q: 'Capital?', gold: 'Lisbon' }] }))
    ).calibrate();
    expect([code, having('warning'), having('skipped')]).toEqual([0, ['gold'], ['agrees with itself']]);
  });

  it('is incomplete, and not failed, where the judge gives no verdict', async () => {
    const { code, report, having } = await (await calibrating({ judge: () => 'Looks fine!' })).calibrate();
    expect([code, report.passed, having('fail')]).toEqual([3, false, []]);
    expect(report.errors).toEqual([expect.stringContaining('no usable verdict')]);
  });
});

describe('labels', () => {
  it('go round through a blind sheet, however a spreadsheet saves it', async () => {
    const cases = Array.from({ length: 12 }, (_, at) => ({ id: `c${at}`, q: `q${at}`, gold: GOLD }));
    const writer = ({ prompt }) => (prompt.startsWith('vain') ? '=Not Lisbon, café' : 'It is Lisbon.');
    const folder = await calibrating({ writer }, () => ({
      cases,
      harnesses: { honest: asking('{{case.q}}'), showy: asking('vain {{case.q}}') },
    }));
    await folder.run();
    expect((await folder.cli(['report', '--sheet', 'sheet.csv', '--sample', '20'])).code).toBe(0);
    const sheet = folder.read('sheet.csv');
    expect(sheet).not.toMatch(/honest|showy|on right/);
    const rows = Papa.parse(sheet, { header: true, skipEmptyLines: true }).data;
    expect(rows.filter(({ output }) => output === "'=Not Lisbon, café")).toHaveLength(10);
    expect(rows[0]).toMatchObject({
      task: expect.stringMatching(/^q: q\d+$/),
      reference: GOLD,
      criteria: expect.stringMatching(/^right: Is it right/),
      'score: right': '',
    });

    const filled = rows.map((row) => ({
      ...row,
      'score: right': row.output.includes('Not') ? 'No' : 'yes',
      'score: clear': '9',
    }));
    const saved = Papa.unparse(
      filled.map((row) => ({ ...row, output: 'mangled' })),
      { delimiter: ';' },
    );
    folder.write({ 'sheet.csv': saved, 'whole.csv': Papa.unparse(filled) });
    const { code, report, test } = await folder.calibrate(['--labels', 'sheet.csv']);
    expect([code, test.right.result, test.clear.result]).toEqual([1, 'fail', 'pass']);
    expect(report.labels.criteria).toMatchObject([
      { name: 'right', labels: 20, agreement: { mean: 0.5 }, kappa: 0, bias: { mean: 0.5 } },
      { name: 'clear', agreement: { mean: 1 }, kappa: null, bias: { mean: 0.1 } },
    ]);
    expect(Object.fromEntries(report.labels.harnesses.map(({ name, bias }) => [name, bias.mean]))).toEqual({
      honest: 0.05,
      showy: 0.55,
    });
    const elsewhere = await folder.calibrate(['--labels', 'whole.csv', '--runs-dir', 'other']);
    expect(elsewhere.report.labels.criteria).toEqual(report.labels.criteria);

    expect((await folder.cli(['report', '--sheet', 'sheet.csv'])).code).toBe(2);
    expect(folder.read('sheet.csv')).toBe(saved);
  });

  it('may be a table of one’s own, and give Cohen’s kappa', async () => {
    const folder = await calibrating();
    const rows = (count, output, label) =>
      Array.from({ length: count }, (_, at) => `one,${output} ${label}${at},${label}`);
    const table = [
      ...rows(20, 'Lisbon', 1),
      ...rows(5, 'Porto', 1),
      ...rows(10, 'Lisbon', 0),
      ...rows(15, 'Porto', 0),
      'one,Unscored,',
    ];
    folder.write({ 'own.csv': `Case,Output,Right\n${table.join('\n')}` });
    const { report } = await folder.calibrate(['--labels', 'own.csv']);
    expect(report.labels.criteria).toMatchObject([
      { labels: 50, agreement: { mean: 0.7 }, kappa: 0.4, bias: { mean: 0.1 } },
    ]);
  });

  it('are refused with their line before anything is sent', async () => {
    const folder = await calibrating();
    folder.write({ 'bad.csv': 'case,output,score: right,score: claer\none,a,7,\ntwo,b,1,\none,c,,3\n' });
    const { code, stderr } = await folder.calibrate(['--labels', 'bad.csv']);
    expect([code, folder.server.requests]).toEqual([2, []]);
    expect(stderr).toMatch(
      /bad.csv:2: "7" is not a score.*bad.csv:3: the spec has no case `two`.*bad.csv:4: .*Did you mean `clear`/s,
    );
  });
});
