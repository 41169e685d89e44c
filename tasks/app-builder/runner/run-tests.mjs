// Runs a module of browser tests against the site in the current folder, and prints { score, passed, total, reason }.
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { createServer } from 'node:http';
import { resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { pathToFileURL } from 'node:url';
import { stripVTControlCharacters } from 'node:util';
import { launchBrowser, serveFile } from './browser.mjs';

const ACTION_MS = 5000;
const TEST_MS = 25_000;
const MOST_TESTS = 20;
/** Tells harnessbench that nothing was measured, so that a missing browser is an error and not a score of 0. */
const CANNOT_TEST = 125;

function cannotTest(error) {
  console.error(error.message);
  process.exit(CANNOT_TEST);
}

function report(total, failures, reason = failures.join('\n') || `All ${total} tests pass.`) {
  const passed = total - failures.length;
  process.stdout.write(`${JSON.stringify({ score: total && passed / total, passed, total, reason })}\n`);
}

/** The first lines of an error, and the line in which Playwright says what covered the target of a click. */
function explain(error) {
  const lines = stripVTControlCharacters(String(error?.message ?? error)).split('\n');
  const obstacle = lines.find((line) => line.includes('intercepts pointer events')) ?? '';
  return [...lines.slice(0, 3), obstacle].join(' ').replace(/\s+/g, ' ').trim().slice(0, 500);
}

async function failureOf(test, browser, baseURL) {
  const context = await browser.newContext({ baseURL, reducedMotion: 'reduce' }).catch(cannotTest);
  const page = await context.newPage().catch(cannotTest);
  page.setDefaultTimeout(ACTION_MS);
  page.setDefaultNavigationTimeout(TEST_MS);
  const attempt = page.goto('/').then(() => test(page));
  const failure = await Promise.race([attempt.then(() => '', explain), sleep(TEST_MS, 'The test did not end.')]);
  await Promise.race([context.close(), sleep(ACTION_MS)]);
  return failure;
}

async function main(file) {
  const browser = await launchBrowser().catch(cannotTest);
  const server = createServer(serveFile).listen(0, '127.0.0.1');
  await once(server, 'listening').catch(cannotTest);
  let tests;
  try {
    tests = Object.entries((await import(pathToFileURL(resolve(file)))).default).slice(0, MOST_TESTS);
  } catch (error) {
    return report(0, [], `The tests could not be loaded: ${explain(error)}`);
  }
  if (!existsSync('index.html')) return report(tests.length, tests, 'There is no index.html.');
  const failures = [];
  for (const [name, test] of tests) {
    const failure = await failureOf(test, browser, `http://127.0.0.1:${server.address().port}`);
    if (failure) failures.push(`FAILED ${name}: ${failure}`);
  }
  report(tests.length, failures);
}

// A test's own logs and stray promises must not spoil the report.
console.log = console.info = console.debug = console.error;
process.on('unhandledRejection', (error) => console.error(error));
await main(process.argv[2]);
process.exit(0);
