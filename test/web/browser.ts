import { type Browser, chromium } from 'playwright-core';
import { afterAll, beforeAll, expect, onTestFinished } from 'vitest';
import { findChromium } from '../../bench/support/chromium.ts';

/** One browser for a test file. A page fails its test if it throws, or logs an error that was not `expected`. */
export function withBrowser() {
  let browser: Browser;
  beforeAll(async () => {
    browser = await chromium.launch({ executablePath: findChromium() });
  });
  afterAll(() => browser.close());
  return async (url, { expected, ...options } = {}) => {
    const page = await browser.newPage(options);
    const errors = [];
    page.requested = [];
    page.on('pageerror', (error) => errors.push(error.stack));
    page.on('console', (message) => message.type() === 'error' && errors.push(message.text()));
    page.on('request', (request) => page.requested.push(request.url()));
    onTestFinished(async () => {
      await page.close();
      expect(errors.filter((error) => !expected?.test(error))).toEqual([]);
    });
    await page.goto(url);
    return page;
  };
}

export const section = (page, name) => page.getByRole('region', { name, exact: true });

/** The text of each cell of a section's table, by row. */
export const cells = (page, name) =>
  section(page, name)
    .locator('tbody tr')
    // biome-ignore lint/performance/useDomNodeTextContent: the text as it is shown is what counts
    .evaluateAll((rows) => rows.map((row) => [...row.cells].map((cell) => cell.innerText.trim())));

export const eventually = (read) => expect.poll(read, { timeout: 20_000 });
