import { expect, test } from 'vitest';
import { asking, fickle, repository } from './support.ts';

test('a change cannot get through by dropping the cases that it fails', async () => {
  const cases = Array.from({ length: 20 }, (_, n) => ({ id: `c${n}`, hard: n > 0 }));
  const repo = await repository(fickle, { cases, harnesses: { bare: asking('Say {{case.id}}') } });
  const keeping = async (count, prompt) => {
    repo.edit({ cases: cases.slice(0, count), harnesses: { bare: asking(prompt) } });
    const { code, report } = await repo.check();
    return [code, report.verdict, report.harnesses[0].reason?.slice(0, 8)];
  };
  expect(await keeping(19, 'Tell {{case.id}}')).toEqual([0, 'pass', undefined]);
  expect(await keeping(18, 'Tell {{case.id}}')).toEqual([0, 'inconclusive', '2 of the']);
  expect(await keeping(15, 'Tell {{case.id}}')).toEqual([0, 'inconclusive', '5 of the']);
  // Too few trials are left as well, but more repeats would not decide.
  expect(await keeping(10, 'Tell {{case.id}}')).toEqual([0, 'inconclusive', '10 of th']);
  expect(await keeping(9, 'Tell {{case.id}}')).toEqual([1, 'uncompared', '11 of th']);
  // On the case that is left, the edit makes no difference.
  expect(await keeping(1, 'Say {{case.id}}{{#if case.hard}} bad{{/if}}')).toEqual([1, 'uncompared', '19 of th']);
  expect(await keeping(1, 'Say {{case.id}}')).toEqual([0, 'unchanged', undefined]);
});
