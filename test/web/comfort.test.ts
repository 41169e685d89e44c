import { expect, test } from 'vitest';
import { chatServer } from '../support/chat-server.ts';
import { project } from '../support/project.ts';
import { bench, fileUrl, says, viewer } from './bench.ts';
import { cells, eventually, section, withBrowser } from './browser.ts';

const open = withBrowser();
const PHONE = { viewport: { width: 390, height: 800 } };

test('a run that its budget stopped says so, and History keeps it out of the line; tokens in and out are apart', async () => {
  const server = await chatServer(() => 'fact thanks');
  const models = { default: server.model('writer', { max_tokens: 5, price: { input: 0, output: 15000 } }) };
  const place = project(bench({ repeat: 1, models, harnesses: { plain: says('{{case.id}}') } }));
  const { summary, harness } = await place.run();
  const budget = String(summary.spent_usd / 2);
  const stopped = (await place.run(['--fresh', '--budget', budget, '--concurrency', '1'])).summary;
  const last = (await place.run(['--repeat', '2'])).summary;
  const { url } = await viewer(place);

  const page = await open(`${url}#run=${stopped.run}`);
  await eventually(() => page.locator('main').innerText()).toMatch(
    /not run: the next call might not have fitted the budget[\s\S]*pays for no finished call twice[\s\S]*sent for \$/,
  );

  await page.goto(`${url}#run=${last.run}&view=harness&harness=plain`);
  await eventually(async () => (await cells(page, 'History'))[1]?.[0]).toMatch(/budget[\s\S]*\d of 8 trials scored/);
  const line = await section(page, 'History').locator('[aria-label=line] path').getAttribute('d');
  expect(line.match(/[ML]/g)).toHaveLength(2);

  await page.goto(`${url}#run=${summary.run}`);
  const { input, output } = harness.plain.usage;
  await eventually(async () => (await cells(page, 'Tokens in and out, a trial'))[0]?.slice(1, 4)).toEqual(
    [input, 0, output].map(String),
  );
});

test('a gate’s page has its error rates, and the search box follows a pasted link and Back', async () => {
  const rubric = { criteria: { ok: { type: 'contains', value: 'fine' } } };
  const steps = {
    answer: { prompt: '{{case.text}}' },
    check: { verify: '{{steps.answer.text}}', enforce: true, rubric },
  };
  const place = project(
    bench({
      repeat: 1,
      cases: [
        { id: 'harsh', text: 'good', gold: 'accept' },
        { id: 'fooled', text: 'fine', gold: 'reject' },
        { id: 'caught', text: 'bad', gold: 'reject' },
      ],
      rubric: { criteria: { decided: { type: 'decision', value: '{{gold}}' } } },
      harnesses: { gate: { steps } },
    }),
  );
  await place.run(['-o', 'report.html']);
  const page = await open(`${fileUrl(place)}#view=harness&harness=gate`);
  await eventually(async () => (await cells(page, 'Decisions'))[0]?.join(' ')).toMatch(/1\/2\s+50\.0%.*1\/1\s+100/s);

  const search = page.getByLabel('Search cases and outputs');
  const shown = async () => [await search.inputValue(), ...(await page.locator('.case a').allInnerTexts())];
  await page.getByRole('link', { name: 'Trials', exact: true }).click();
  await search.fill('fine');
  await eventually(() => page.url()).toContain('fine');
  await page.goto(page.url().replace('fine', 'good'));
  await eventually(shown).toEqual(['good', 'harsh']);
  await page.goBack();
  await eventually(shown).toEqual(['fine', 'fooled']);
});

test('on a phone, names stay in view, figures stay whole, focus is never covered and Arabic reads from the right', async () => {
  const names = Array.from({ length: 12 }, (_, n) => `a_rather_long_name_of_a_harness_number_${n}`);
  const criteria = Array.from({ length: 9 }, (_, n) => [`criterion_${n}`, { type: 'contains', value: 'شكرا' }]);
  const place = project(
    bench({
      repeat: 2,
      cases: [{ id: 'one' }, { id: 'two' }],
      rubric: { criteria: Object.fromEntries(criteria) },
      // Their composites differ by less than can be written.
      harnesses: Object.fromEntries(names.map((name, n) => [name, says(`tokens=${100_000 + n}\nشكرا جزيلا!`)])),
    }),
  );
  await place.run(['-o', 'report.html']);
  const page = await open(fileUrl(place), PHONE);
  await section(page, 'Reliability').waitFor();
  expect(await page.locator('main').innerText()).not.toMatch(/[-−]0\.000\b/);

  const namesAfterScrolling = await page.locator('.table:has(> :is(.heat, .plain))').evaluateAll((boxes) =>
    boxes
      .filter((box) => box.scrollWidth > box.clientWidth)
      .map((box) => {
        box.scrollLeft = box.scrollWidth;
        return box.querySelector('tbody th').getBoundingClientRect().left >= box.getBoundingClientRect().left - 1;
      }),
  );
  expect(namesAfterScrolling.length).toBeGreaterThan(1);
  expect(namesAfterScrolling).not.toContain(false);

  await page.getByLabel('Weight of quality').fill('100');
  await page.locator('aside.changed').waitFor();
  const isOnOneLine = (label) => label.clientHeight < 2 * Number.parseFloat(getComputedStyle(label).fontSize);
  expect(await page.locator('.sliders b', { hasText: '100%' }).evaluate(isOnOneLine)).toBe(true);
  await page.getByLabel('Weight of quality').fill('0');
  await page.getByLabel('Weight of tokens').fill('0');
  await page.getByLabel('Weight of latency').fill('0');
  const shares = await page.locator('.sliders input').evaluateAll((all) => all.map((each) => each.valueAsNumber));
  expect(shares).toEqual([78, 22, 0, 0]);
  await eventually(() => section(page, 'Leaderboard').innerText()).toContain('77.78% quality, 22.22% tokens;');

  await section(page, 'Leaderboard').locator('a[tabindex="0"]').focus();
  for (const _name of names.slice(1)) {
    await page.keyboard.press('ArrowDown');
    const [link, banner] = await Promise.all([':focus', 'aside.changed'].map((it) => page.locator(it).boundingBox()));
    expect(link.y + link.height).toBeLessThanOrEqual(banner.y);
  }
  await page.keyboard.press('Enter');
  await page.getByRole('heading', { level: 1, name: names.at(-1) }).waitFor();
  await eventually(() => page.evaluate(() => scrollY)).toBe(0);

  await page.getByRole('link', { name: 'Trials', exact: true }).click();
  await page.locator('samp').first().waitFor();
  const isCut = (figure) =>
    figure.scrollWidth > figure.clientWidth + 1 || figure.getBoundingClientRect().right > innerWidth;
  expect(await page.locator('td.num').last().evaluate(isCut)).toBe(false);
  await page.getByRole('link', { name: 'one', exact: true }).first().click();
  const endsOnTheLeft = (text) => {
    const node = document.createTreeWalker(text, NodeFilter.SHOW_TEXT).nextNode();
    const [first, last] = [0, node.length - 1].map((at) => {
      const range = new Range();
      range.setStart(node, at);
      range.setEnd(node, at + 1);
      return range.getBoundingClientRect().left;
    });
    return last < first;
  };
  expect(await section(page, 'Output').locator('pre').evaluate(endsOnTheLeft)).toBe(true);
});
