import { renameSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { specChanges } from '../../src/analysis/spec-changes.ts';
import { asking, fickle, repository } from './support.ts';

const [good, bad] = [asking('good {{vars.tone}}'), asking('bad {{vars.tone}}')];
const swept = (harness, matrix) => ({ ...harness, matrix });
const tones = { tone: ['warm', 'dry'] };

it.each([
  ['a new name', { old: good }, { renamed: bad }, 1, { renamed: 'regressed' }],
  ['a new name alone', { old: good }, { renamed: good }, 0, { renamed: 'unchanged' }],
  [
    'two new names, one edited',
    { a: good, b: asking('b') },
    { c: asking('b'), d: bad },
    1,
    { c: 'unchanged', d: 'regressed' },
  ],
  ['a new axis', { h: good }, { h: swept(bad, tones) }, 1, { 'h[tone=warm]': 'regressed', 'h[tone=dry]': 'regressed' }],
  ['a new name and axis', { h: good }, { k: swept(bad, { tone: ['dry'] }) }, 1, { 'k[tone=dry]': 'regressed' }],
  ['a lost axis', { h: swept(good, { tone: ['dry'] }) }, { h: bad }, 1, { h: 'regressed' }],
  [
    'a new value',
    { h: swept(good, { tone: ['dry'] }) },
    { h: swept(good, tones) },
    0,
    { 'h[tone=warm]': 'added', 'h[tone=dry]': 'unchanged' },
  ],
  [
    'two new names, both edited',
    { same: good, a: good, b: good },
    { same: good, c: bad, d: bad },
    1,
    { same: 'unchanged', c: 'uncompared', d: 'uncompared', a: 'removed', b: 'removed' },
  ],
])('pairs harnesses across %s', async (_, before, after, code, verdicts) => {
  const repo = await repository(fickle, { vars: { tone: 'flat' }, harnesses: before });
  repo.edit({ harnesses: after });
  const result = await repo.check();
  expect([result.code, result.verdicts]).toEqual([code, verdicts]);
});

it('shows the edits inside a renamed harness', async () => {
  const repo = await repository();
  repo.edit({ harnesses: { renamed: asking('bad') } });
  expect((await repo.check()).report.spec_changes).toMatchObject([
    { before: 'bare', after: 'renamed' },
    { path: 'harnesses.renamed.steps.answer.prompt', after: '"bad"' },
  ]);
});

it('pairs cases whose ids changed', async () => {
  const repo = await repository();
  repo.edit({ cases: [{ id: 'first', q: 'question' }], harnesses: { bare: asking('bad') } });
  expect(await repo.check()).toMatchObject({
    code: 1,
    verdicts: { bare: 'regressed' },
    report: { cases: { shared: 1 } },
  });
});

it('finds a spec file that was renamed, whether or not git was told', async () => {
  const repo = await repository();
  repo.edit({ harnesses: { bare: asking('bad') } });
  renameSync(join(repo.dir, 'spec.yaml'), join(repo.dir, 'new.yaml'));
  const check = async () => JSON.parse((await repo.cli(['check', 'new.yaml', '--base', 'HEAD', '--json'])).stdout);
  expect((await check()).verdict).toBe('regressed');
  repo.git('add', '--all');
  expect((await check()).verdict).toBe('regressed');
});

it('fails where the metric is unknown, and sees a new price where cost is checked', async () => {
  const repo = await repository();
  repo.edit({ harnesses: { bare: asking('other') } });
  expect(await repo.check(['--metric', 'cost'])).toMatchObject({ code: 1, verdicts: { bare: 'uncompared' } });

  const priced = (input) => ({ models: { default: repo.server.model('writer', { price: { input, output: input } }) } });
  repo.edit(priced(1));
  repo.commit();
  repo.edit(priced(100));
  expect(await repo.check(['--metric', 'cost'])).toMatchObject({ code: 1, verdicts: { bare: 'regressed' } });
});

it('shows every edit of a long text, and of a list that grew', () => {
  const filler = 'Keep to the facts that you are given. '.repeat(5);
  const edits = specChanges({ prompt: `Be brief. ${filler}Say yes.` }, { prompt: `Be wordy. ${filler}Say no.` });
  expect(edits).toMatchObject([
    { before: expect.stringContaining('Be brief'), after: expect.stringContaining('Be wordy') },
    { before: expect.stringContaining('Say yes'), after: expect.stringContaining('Say no') },
  ]);
  expect(specChanges([{ text: 'a' }, { text: 'b' }], [{ text: 'new' }, { text: 'a' }, { text: 'c' }])).toEqual([
    { path: '[0]', kind: 'added' },
    { path: '[2].text', kind: 'changed', before: '"b"', after: '"c"' },
  ]);
});
