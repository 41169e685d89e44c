import { expect, test } from 'vitest';
import { chatServer } from '../support/chat-server.ts';
import { project } from '../support/project.ts';
import { bench, says, viewer } from './bench.ts';
import { cells, eventually, section, withBrowser } from './browser.ts';

const open = withBrowser();

/** The terminal's own furniture: its title, and the headings of what the page draws in another way. */
const ONLY_PRINTED =
  /^greetings[:-]|^What keeps the others behind|Largest first$|^ *# +Harness|^ +[\d.]+ +[\d.]+$|more in --json/;

const wordsOf = (text) =>
  text
    .replace(/`|[·─●]{13}/g, '')
    .split(/\s+/)
    .filter(Boolean);

function hasInOrder(words, wanted) {
  let at = 0;
  for (const word of words) if (word === wanted[at]) at++;
  return at === wanted.length;
}

/** Each printed line is in one row or paragraph of the page, word for word, and each of its tables is printed. */
async function expectAgreement(place, page, args, pageOnly) {
  const { stdout } = await place.cli(args);
  await page.locator('.verdict').waitFor();
  const blocks = (await page.locator('main :is(tr, li, p, h2)').allInnerTexts()).map(wordsOf);
  const lines = stdout.split('\n').filter((line) => line.trim() && !ONLY_PRINTED.test(line));
  expect(lines.length).toBeGreaterThan(4);
  expect(lines.filter((line) => !blocks.some((block) => hasInOrder(block, wordsOf(line))))).toEqual([]);
  const titles = await page.locator('main h2').allInnerTexts();
  expect(titles.filter((title) => !stdout.includes(title) && !pageOnly.includes(title))).toEqual([]);
  return stdout;
}

test('the page says what the terminal says of complete, uneven, failed and stopped runs, and of two', async () => {
  let trouble = () => undefined;
  const server = await chatServer((request) => trouble(request) ?? request.prompt);
  const asks = (name, text, more) => says(`${name} {{case.id}} ${text}`, more);
  const place = project(
    bench({
      repeat: 2,
      models: { default: server.model('writer', { price: { input: 3, output: 15 } }) },
      harnesses: {
        plain: asks('plain', 'fact'),
        polite: asks('polite', 'fact {{case.thanks}}', { vs: 'plain' }),
        s: asks('s', '{{vars.a}} {{vars.b}}', { matrix: { a: ['hm', 'fact'], b: ['so', 'thanks'] } }),
      },
      expect: [{ claim: 'Manners pay', that: 'results.polite.quality > results.plain.quality' }],
    }),
  );
  const runWith = async (change, args = []) => {
    trouble = change;
    return (await place.run(['--fresh', ...args])).summary.run;
  };
  const complete = await runWith(() => undefined);
  const uneven = await runWith(({ prompt }) => (/^polite c[12]|^plain/.test(prompt) ? { status: 400 } : undefined));
  const failed = await runWith(() => ({ status: 400 }), ['--repeat', '1']);

  const stopWith = async (signal, repeat) => {
    const first = server.requests.length;
    trouble = ({ index }) => (index < first + 9 ? undefined : new Promise(() => {}));
    const { child, done } = place.start(['run', 'spec.yaml', '--fresh', '--repeat', repeat, '--concurrency', '1']);
    await eventually(() => server.requests.length).toBe(first + 10);
    const insisting = setInterval(() => child.kill(signal), 300);
    await done.finally(() => clearInterval(insisting));
    return JSON.parse((await place.cli(['report', '--json'])).stdout).run;
  };
  const interrupted = await stopWith('SIGINT', '3');
  const killed = await stopWith('SIGKILL', '4');

  const { url } = await viewer(place);
  const page = await open(url);
  const visit = async (address) => {
    await page.goto(`${url}#${address}`);
    await page.reload();
  };
  const printed = {};
  for (const run of [complete, uneven, failed, interrupted, killed]) {
    await visit(`run=${run}`);
    printed[run] = await expectAgreement(place, page, ['report', run], ['Leaderboard', 'What quality costs']);
  }
  expect(printed[interrupted]).toMatch(/not run: the run was interrupted[\s\S]*10 calls sent at an unknown price/);
  expect(printed[killed]).toContain('not run: the run was killed');

  for (const after of [interrupted, uneven]) {
    await visit(`view=compare&before=${complete}&after=${after}`);
    await expectAgreement(
      place,
      page,
      ['compare', complete, after],
      ['After minus before', 'What changed', 'Cases that flipped'],
    );
  }
  expect(await section(page, 'Conclusion').innerText()).toMatch(
    /No case has a score in both runs for plain[\s\S]*plain.*scripted failure/,
  );
  expect(await section(page, 'After minus before').innerText()).toContain('Δ cost');

  await visit(`run=${complete}&view=harness&harness=polite`);
  await eventually(async () => (await cells(page, 'History')).map(([run]) => run.split('\n').slice(1))).toEqual([
    ['not finished', expect.stringMatching(/^\d of 32 trials scored$/)],
    ['interrupted', expect.stringMatching(/^\d of 24 trials scored$/)],
    ['0 of 8 trials scored'],
    ['12 of 16 trials scored'],
    ['this run'],
  ]);
}, 120_000);
