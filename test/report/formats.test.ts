import { stripVTControlCharacters } from 'node:util';
import { parse } from 'csv-parse/sync';
import fc from 'fast-check';
import stringWidth from 'fast-string-width';
import { describe, expect, test } from 'vitest';
import { formatOfPath, render } from '../../src/report/formats/render.ts';
import { printable } from '../../src/report/plain-text.ts';
import { mark, percent } from '../../src/text/wording.ts';
import { madeUp } from '../analysis/runs.ts';

const text = async (format, { source }, options) =>
  [...(await render(format, source, { color: false, width: 80, ...options }))].join('');

const around = (quality, tokens) => (c, r) => ({
  quality: quality + ((c + r * r) % 3) / 50,
  tokens: tokens + 40 * r,
  cost: (tokens + 40 * r) * 2e-7,
  latencyMs: tokens + 300 * r,
});
const lab = madeUp({ bare: around(0.55, 1400), rules: around(0.93, 1520), committee: around(0.6, 58_000) });

describe('the terminal', () => {
  test('shows each figure with its spread, the lift, and then the verdict', async () => {
    expect(`\n${await text('table', lab)}`).toMatchInlineSnapshot(`
      "
      lab: 3 harnesses × 5 cases × 3 repeats

       #  Harness    Composite      Quality         95% interval      Lift
                                                   0.4         1
      *1  rules      0.957 ± 0.003  0.951 ± 0.005  ·········──●·  +0.380 ✓
       2  bare       0.692 ± 0.003  0.571 ± 0.005  ··─●──·······  baseline
       3  committee  0.435 ± 0.003  0.621 ± 0.005  ···─●─·······  +0.050 ~

      Harness    Tokens       × base  Latency             Cost
      rules       1,560 ± 40    1.08   1.8s ± 300ms  $0.000312 ± 0.000008
      bare        1,440 ± 40    1.00   1.7s ± 300ms  $0.000288 ± 0.000008
      committee  58,040 ± 40   40.31  58.3s ± 300ms  $0.011608 ± 0.000008

      Means a trial ± sd over repeats. Quality’s 95% interval is for these cases.
      * possibly best. Lift in quality: ✓ better, ✗ worse, ~ no clear difference.
      Composite: 70% quality, 20% tokens, 10% latency; anchors 58,040 tokens, 58.3s.
      Pareto front of quality for tokens, cheapest first: bare and rules.

      What keeps the others behind rules
      Harness    Largest first
      bare       0.380 lower quality
      committee  0.330 lower quality; 37.2× the tokens; 32× the time

      \`rules\` wins on these cases. \`rules\` scores 0.951 for 1,560 tokens and $0.000312
      a trial; the baseline \`bare\` scores 0.571 for 1,440 tokens.

      Run r1: 0 calls sent, 0 cached.
      \`harnessbench report\` shows more.
      "
    `);
  });

  test('is one table where there is room, and has colour only on request', async () => {
    expect(await text('table', lab, { width: 160 })).toMatch(/Harness .* Composite .* Cost\n/);
    const coloured = await text('table', lab, { color: true });
    expect(coloured).toContain('\u001b[');
    expect(stripVTControlCharacters(coloured).replace(/ +$/gm, '')).toBe(await text('table', lab));
  });

  test('fits 80 columns whatever the names, and keeps every figure', async () => {
    const name = fc.stringMatching(/^[a-z模型]{1,45}$/u);
    const property = fc.asyncProperty(fc.uniqueArray(name, { minLength: 4, maxLength: 9 }), async (names) => {
      const [harness, axis, ...labels] = names;
      const trial = (at) => (c, r) => ({
        ...around(0.5, 1_234_000 * at)(c, r),
        tags: [labels[0]],
        steps: Object.fromEntries(names.map((step) => [step, 70])),
        outcome: {
          criteria: names.map((criterion) => ({ name: criterion, score: 0.25, weight: 1 / names.length })),
          decision: { expected: c % 2 ? 'accept' : 'reject', late: c === 4 },
          threshold: 0.52,
        },
      });
      const run = madeUp(
        Object.fromEntries(labels.map((label, at) => [`${harness}[${axis}=${label}]`, trial(at + 1)])),
      );
      const report = await text('table', run, { full: true });
      expect(report.split('\n').filter((line) => stringWidth(line) > 80)).toEqual([]);
      expect(report.match(/0\.25\b/g).length).toBeGreaterThanOrEqual(names.length * labels.length);
    });
    await fc.assert(property, { seed: 2, numRuns: 15 });
  });

  test('says unknown, not 0, and what was left undone', async () => {
    const run = madeUp({ a: (c) => (c ? { quality: 1, cost: null } : undefined), b: (c) => (c ? 0.5 : null) });
    const report = await text('table', run);
    expect(report).toMatch(/^a .* unknown/m);
    expect(report).toContain('3 trials of b (transient): HTTP 503');
    expect(report).toContain('3 trials not run.');
  });

  test('counts the rows that a very large sweep leaves out', async () => {
    const variants = Array.from({ length: 70 }, (_, at) => [`v[k=${at}]`, () => at / 100]);
    expect(await text('table', madeUp(Object.fromEntries(variants)))).toContain('10 more in --json');
  });
});

test('Markdown opens with the verdict and has the whole leaderboard in one table', async () => {
  const [title, , verdict, , heading, , first] = (await text('md', lab)).split('\n');
  expect(title).toBe('## lab: 3 harnesses × 5 cases × 3 repeats');
  expect(verdict).toBe(`> ${lab.summary.verdict}`);
  expect(heading).toBe(
    '| # | Harness | Composite | Quality | 95% interval | Lift | Tokens | × base | Latency | Cost |',
  );
  expect(first).toMatch(/^\| \\\*1 \| \*\*`rules`\*\* \| .* \| \+0\.380 ✓ \| 1,560 ± 40 \|/);
});

test.each(['table', 'md', 'csv', 'json', 'jsonl', 'junit'])('%s says that a run was simulated', async (format) => {
  const report = await text(format, madeUp({ a: [[1]] }, { simulated: true }));
  expect(report).toMatch(format === 'csv' ? /^run,simulated.*\nr1,true/ : /SIMULATED|\(simulated\)|"simulated": ?true/);
});

test.each(['table', 'md', 'json', 'junit'])('%s has the findings', async (format) => {
  const findings = [{ code: 'static', message: 'Mind the verifier.' }];
  expect(await text(format, madeUp({ a: [[1]] }, { findings }))).toContain('Mind the verifier.');
});

describe('text stays text', () => {
  const markup =
    '=1+1 \u001b[2J\u001b]0;title\u0007\u009b31m<img src=x> ![a](https://example.com) | @someone #12 "q" &\r\n# h\u0000';
  const run = madeUp(
    {
      [`a|\`${markup}`]: [
        [
          { quality: 0, output: markup, case: markup, outcome: { metrics: { [markup]: -2 } } },
          { quality: null, outcome: { message: markup } },
        ],
      ],
    },
    { name: markup },
  );

  test.each(['table', 'md', 'junit'])('%s has no control characters', async (format) => {
    expect(await text(format, run)).not.toMatch(/[^\P{Cc}\n]/u);
  });

  test('Markdown has no tag, link, mention or stray cell', async () => {
    const report = await text('md', run);
    const outsideCode = report.replace(/`` .*? ``/g, '').replace(/\\./g, '');
    expect(outsideCode).not.toMatch(/<img|\]\(|:\/\/|@someone|#12|^# h/m);
    const bars = report
      .split('\n\n')
      .find((block) => block.startsWith('|'))
      .split('\n')
      .map((row) => row.match(/(?<!\\)\|/g).length);
    expect(new Set(bars).size).toBe(1);
  });

  test('CSV defuses formulas, but keeps the text and negative numbers', async () => {
    const [scored, error] = parse(await text('csv', run), { columns: true });
    const kept = markup.replaceAll('\u001b', '␛').replace('\u0007', '␇').replace('\u0000', '␀');
    expect(scored).toMatchObject({ output: `'${kept}`, case: `'${kept}`, [`metrics.${kept}`]: '-2' });
    expect(error).toMatchObject({ status: 'error', quality: '', tokens: '', composite: '' });
  });

  test('JUnit escapes it', async () => {
    const report = await text('junit', run);
    expect(report).not.toMatch(/<img|"q"|& /);
    expect(report).toContain('tests="2" failures="1" errors="1"');
  });

  test('printable keeps lines, tabs and other scripts', () => {
    expect(printable('a\tb\r\n\u001b[31m模型\u001b[0m \u202e👩‍💻\b')).toBe('a\tb\n模型 👩‍💻');
  });
});

test('the rows of JSONL average to the summary', async () => {
  const rows = (await text('jsonl', lab))
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  for (const { id, composite } of lab.summary.harnesses) {
    const own = rows.filter(({ harness }) => harness === id);
    expect(own.reduce((sum, row) => sum + row.composite, 0) / 15).toBeCloseTo(composite.mean, 10);
  }
});

test('JUnit is not green for a run that was cut short', async () => {
  expect(await text('junit', madeUp({ a: [[1, undefined]] }))).toContain('tests="2" failures="0" errors="1"');
});

test('a path’s extension picks the format', () => {
  expect(['out/a.MD', 'a.jsonl', 'a.json', 'a.xml'].map((path) => formatOfPath(path))).toEqual([
    'md',
    'jsonl',
    'json',
    'junit',
  ]);
  expect(() => formatOfPath('a.pdf')).toThrow(/a\.pdf[\s\S]*\.csv/);
});

describe('why a harness is behind', () => {
  const why = async (harnesses) =>
    /behind a\n.*\nb +(.*)/.exec(await text('table', madeUp(harnesses), { width: 200 }))?.[1];

  test('is told from the cases that both have', async () => {
    expect(await why({ a: (c) => (c < 2 ? 1 : 0), b: (c) => (c < 2 ? 0.9 : null) })).toBe('0.100 lower quality');
  });

  test('names crashes rather than the criteria that they lose', async () => {
    const crashed = { quality: 0, outcome: { flags: ['crashed', 'empty'], credited: false } };
    expect(await why({ a: () => 1, b: (c) => (c ? 1 : crashed) })).toBe('0.200 lower quality, with 3 of 15 crashed');
  });

  test('is never a gap too small to be written', async () => {
    const [a, b] = [() => ({ quality: 1, latencyMs: 0.1 }), () => ({ quality: 0.9, latencyMs: 0.3 })];
    expect(await why({ a, b })).toBe('0.100 lower quality');
  });
});

test('rounding never turns most into all, or some into none', () => {
  expect([2993 / 3000, 1 / 3000, 0.5, 1, 0].map((share) => `${percent(share)} ${mark(share)}`)).toEqual([
    '99.8% 0.998',
    '0.03% 0.0003',
    '50% 0.50',
    '100% 1.00',
    '0% 0.00',
  ]);
});

test('a run with trials still to come is not told to grow', () => {
  const scores = (last) => ({ a: (c, r) => (c === 4 ? last : 0.6 + r / 10), b: (_c, r) => 0.75 - r / 10 });
  expect(madeUp(scores(0.7)).summary.verdict).toContain('To settle');
  expect(madeUp(scores(undefined)).summary.verdict).not.toContain('To settle');
});
