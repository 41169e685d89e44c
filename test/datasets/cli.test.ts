import { expect, test } from 'vitest';
import { chatServer } from '../support/chat-server.ts';
import { project } from '../support/project.ts';

/** A project whose model echoes its prompt, and whose check wants the gold answer exactly. */
async function echoing(files, cases = 'file://cases.csv', prompt = '{{case.question}}') {
  const server = await chatServer((request) => request.prompt);
  const spec = {
    models: { default: server.model() },
    cases,
    repeat: 1,
    rubric: { criteria: { same: { type: 'equals', value: '{{gold}}' } } },
    harnesses: { echo: { steps: { say: { prompt } } } },
  };
  const prompts = () => server.requests.map((request) => request.prompt).sort();
  return { ...project({ 'spec.yaml': spec, ...files }), prompts };
}

test('a sheet saved again by Excel, with a row inserted, pays for that row alone', async () => {
  const { run, write, prompts } = await echoing({ 'cases.csv': 'question,gold\n007,007\n"{{x}},\né",no\n' });
  expect((await run()).harness.echo.quality.mean).toBe(0.5);
  const sheet = 'Our cases;\r\n;\r\nGold; Question \r\nnew;new\r\n007;007\r\nno;"{{x}},\r\né"\r\n;\r\n';
  write({ 'cases.csv': Buffer.from(`\ufeff${sheet}`, 'utf16le') });
  const { summary, harness } = await run();
  expect(summary.calls).toMatchObject({ sent: 1, cached: 2 });
  expect(harness.echo.quality.mean).toBeCloseTo(2 / 3);
  expect(prompts()).toEqual(['007', 'new', '{{x}},\né']);
});

test('gold and hidden columns never reach the model', async () => {
  const files = { 'cases.json': '{"rows":[{"q":[1,2],"Answer":"a","why":"b","GOLD":"c"}]}' };
  const cases = { from: 'file://cases.json', path: 'rows', gold: 'answer', hide: ['Why'] };
  const { run, prompts } = await echoing(files, cases, 'All: {{case}}');
  await run();
  expect(prompts()).toEqual(['All: {"q":[1,2]}']);
});

test('a list in the spec keeps its numbers as typed', async () => {
  const { run, read, write, prompts } = await echoing({}, 'LIST', '{{case.id}}');
  const list = '[{ id: 007, gold: 007 }, { id: 12345678901234567890, gold: "12345678901234567890" }]';
  write({ 'spec.yaml': read('spec.yaml').replace('LIST', list) });
  expect((await run()).harness.echo.quality.mean).toBe(1);
  expect(prompts()).toEqual(['007', '12345678901234567890']);
});

test('a dataset names files relative to itself, and only under `resolve`', async () => {
  const files = { 'data/cases.csv': 'question,gold\nfile://q.txt,x\n', 'data/q.txt': 'inside' };
  const closed = await echoing(files, 'file://data/cases.csv');
  const open = await echoing(files, { from: 'file://data/cases.csv', resolve: true });
  await Promise.all([closed.run(), open.run()]);
  expect([closed.prompts(), open.prompts()]).toEqual([['file://q.txt'], ['inside']]);
});

test('filters choose cases, and one that matches nothing sends nothing', async () => {
  const table = 'id,tags,question,gold\n01,easy,a,a\n02,hard,b,b\n03,hard,c,c\n';
  const { cli, run, prompts } = await echoing({ 'cases.csv': table });
  const refused = await cli(['run', 'spec.yaml', '--tag', 'hrad']);
  expect(refused).toMatchObject({ code: 2, stderr: expect.stringContaining('Did you mean `hard`?') });
  await run(['--tag', 'hard', '--limit', '1']);
  await run(['--case', '01']);
  expect(prompts()).toEqual(['a', 'b']);
});

test.each([
  ['a ragged row', 'question,gold\na,a\nb,b,b\n', /cases\.csv:3: This row has 3 cells/],
  ['another encoding', Buffer.from('question,gold\né,a\n', 'latin1'), /cases\.csv:2:1: .*UTF-8/],
  ['a missing gold answer', 'question,gold\na,a\nb,\n', /gold/],
])('%s stops the run before a call', async (_, content, message) => {
  const { cli, prompts } = await echoing({ 'cases.csv': content });
  expect(await cli(['run', 'spec.yaml'])).toMatchObject({ code: 2, stderr: expect.stringMatching(message) });
  expect(prompts()).toEqual([]);
});
