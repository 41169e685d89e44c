import { expect, test } from 'vitest';
import { bench } from '../support/bench-spec.ts';

const PIECES = ['word ', '"', '\\', '\\n', '\n', '\t', 'é', '漢', '😀', '</script>', '\u2028', '{', '1,2'];

function seededTexts(count) {
  let seed = 7;
  const next = (below) => {
    seed = (seed * 48271) % 2147483647;
    return seed % below;
  };
  return Array.from(
    { length: count },
    () => `a${Array.from({ length: next(1200) }, () => PIECES[next(PIECES.length)]).join('')}z`,
  );
}

test('the fields of a case come back whole, also once the run that paid for its calls is pruned', async () => {
  const plain = 'word '.repeat(30);
  // Even unescaped, the last would be found in its request's JSON.
  const texts = [...seededTexts(40), ...PIECES.map((piece) => `${plain}${piece}z`), `${plain}\\`];
  const cases = texts.map((q, index) => ({
    id: `c${index}`,
    q,
    start: q.slice(0, 150).toWellFormed(),
    unasked: `b${q}`,
  }));
  const { run, cli } = await bench(undefined, { cases: 'file://cases.json' }, { 'cases.json': JSON.stringify(cases) });
  const exported = async () => {
    const { stdout } = await cli(['report', '--format', 'jsonl']);
    const rows = stdout
      .split('\n')
      .filter(Boolean)
      .map((line) => JSON.parse(line));
    return Object.fromEntries(rows.map((row) => [row.case, row.fields]));
  };
  const expected = Object.fromEntries(cases.map(({ id, ...fields }) => [id, fields]));

  await run();
  expect(await exported()).toMatchObject(expected);
  await run();
  expect(await cli(['cache', 'prune', '--keep', '1'])).toMatchObject({ code: 0 });
  expect(await exported()).toMatchObject(expected);
});
