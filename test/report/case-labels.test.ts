import { expect, test } from 'vitest';
import { project } from '../support/project.ts';

test('`compare` and `check` show the fields of a case that has no id', async () => {
  const context = 'A long passage that all the questions share. '.repeat(9);
  const spec = (output) => ({
    name: 'quiz',
    repeat: 1,
    cases: ['Who won?', 'Who\nlost?'].map((question) => ({ context, question })),
    harnesses: { logged: { output } },
    rubric: { criteria: { asks: { type: 'contains', value: 'Who' } } },
  });
  const { cli } = project({ 'old.yaml': spec('{{case.question}}'), 'new.yaml': spec('{{case.context}}') });
  await cli(['run', 'old.yaml']);
  await cli(['run', 'new.yaml']);
  const [table, json] = await Promise.all([cli(['compare']), cli(['compare', '--json'])]);
  const check = await cli(['check', 'new.yaml', '--base', 'old.yaml']);
  expect(table.stdout).toContain('Who lost? · A long');
  expect(JSON.parse(json.stdout).harnesses[0].flipped[0].label).toMatch(/^Who won\? · A long passage.*…$/);
  expect(check.stdout).toContain('`Who won?');
});
