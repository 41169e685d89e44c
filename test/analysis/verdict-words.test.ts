import { expect, test } from 'vitest';
import { changeCell } from '../../src/report/cells.ts';
import { outlineOf } from '../../src/report/sections/outline.ts';
import { score } from '../../src/text/wording.ts';
import { madeUp, seeded } from './runs.ts';

const spending = (spend) => () => ({ quality: 1, ...spend });
const verdictOf = (a, b, cases) => madeUp({ a: spending(a), b: spending(b) }, { cases }).summary.verdict;

test('a lead that does not come from quality says what it comes from', () => {
  expect(verdictOf({ latencyMs: 10 }, { latencyMs: 5 }, 100)).toMatch(
    /^`b` wins by being 5ms faster than `a`, not by quality\./,
  );
  expect(verdictOf({ tokens: 900 }, { tokens: 100 }, 100)).toMatch(/^`b` wins by using 800 fewer tokens than `a`, not/);
  const unclear = verdictOf({ latencyMs: 10 }, { latencyMs: 5 }, 12);
  expect(unclear).toMatch(/^No clear winner: `b` leads by being 5ms faster, but `a` may be as good\./);
  expect(unclear).not.toContain('To settle');
  expect(verdictOf({ latencyMs: 10_000 }, { latencyMs: 5000 }, 12)).toMatch(/5s faster.*To settle it, run \d+ cases/);
  expect(verdictOf({ quality: 0.6, latencyMs: 10 }, { latencyMs: 5 }, 100)).toMatch(/^`b` wins\./);
});

test('a tiny run foresees no more than ten times its size, in round numbers', () => {
  const advice = new Set();
  for (let seed = 1; seed <= 100; seed++) {
    const random = seeded(seed);
    const { summary } = madeUp({ a: random, b: random }, { cases: 4, repeat: 1 });
    const table = outlineOf(summary).tables.find(({ title }) => title.startsWith('Against')).table;
    for (const text of [summary.verdict, table.rows[0].at(-1).text]) advice.add(/(over )?\d+ cases/.exec(text)?.[0]);
  }
  expect(advice).toContain('over 40 cases');
  expect([...advice].filter((text) => text && !/^([5-9]|[1-3][05]|(over )?40) cases$/.test(text))).toEqual([]);
});

test('captions speak only of what is shown', () => {
  const notesOf = (harnesses, size) => {
    const { leaderboard, tables } = outlineOf(madeUp(harnesses, size).summary);
    return [leaderboard, ...tables].flatMap(({ notes = [] }) => notes).join(' ');
  };
  const two = { a: () => 1, b: () => 0.8 };
  expect(notesOf(two, { cases: 1, repeat: 1 })).not.toMatch(/interval|±/);
  expect(notesOf(two, { cases: 2, repeat: 2 })).toMatch(/± sd.*Quality’s 95% interval.*Each interval is at 95%/);
  expect(notesOf({ a: () => null, b: () => 1 }, { cases: 2 })).not.toContain('Lift');
});

test('an interval never seems to deny its mark', () => {
  const aside = (change) => changeCell({ delta: 0.1, ...change }, score, true).aside;
  expect(aside({ low: 0.0002, high: 0.2, verdict: 'better' })).toBe('[>0, +0.200]');
  expect(aside({ low: -0.0002, high: 0.2, verdict: 'unclear' })).toBe('[0.000, +0.200]');
  expect(aside(madeUp({ a: [[0, 0, 0]], b: [[1, 1, 1]] }).harness.b.vs_baseline.quality)).toBe('too few trials');
});
