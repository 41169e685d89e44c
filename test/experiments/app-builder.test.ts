import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { chatServer } from '../support/chat-server.ts';
import { project, ROOT } from '../support/project.ts';

const spec = join(ROOT, 'configs/app-builder.yaml');
const APP = readFileSync(join(ROOT, 'test/fixtures/app-builder/index.html'), 'utf8');
const MEND = { path: 'index.html', old_text: "$('overlay').style.opacity = 0", new_text: "$('overlay').hidden = true" };
const TESTS = `export default {
  'lists a client': (page) => page.getByRole('button', { name: 'Amara' }).waitFor(),
  'works after the panel closes': async (page) => {
    for (const name of ['Notifications', 'Close', 'Amara']) await page.getByRole('button', { name }).click();
  },
};`;

/** A model that builds the app with the overlay bug, approves of any code, and mends only what a browser reports. */
function builder({ body, system, prompt }) {
  if (body.response_format) return { json: { checks: [{ feature: 'Panel', evidence: 'It closes.', works: true }] } };
  if (!body.tools) return '1. The notifications open and close.';
  if (body.messages.at(-1).role === 'tool') return 'DONE';
  const call = (name, args) => ({ toolCalls: [{ name, arguments: args }] });
  if (system.startsWith('You test')) return call('write_file', { path: 'tests.mjs', content: TESTS });
  if (!prompt.includes('failed in a browser')) return call('write_file', { path: 'index.html', content: APP });
  return /id="overlay".*intercepts pointer events/.test(prompt) ? call('edit_file', MEND) : 'I see no fault.';
}

const using = (server) => ['--repeat', '1', '--set', `models.default=${JSON.stringify(server.model())}`];

test('only the browser finds an invisible overlay, and the hidden suite tells the apps apart', async () => {
  const server = await chatServer(builder);
  const { run } = project();
  const { code, harness } = await run(using(server), { spec });
  const table = Object.values(harness).map(({ id, quality, metrics }) => [id, quality.mean, metrics]);
  expect(table.sort()).toEqual([
    ['A', 0.9, { claim: 1 }],
    ['B', 0.9, { claim: 1 }],
    ['C', 0.9, { claim: 1 }],
    ['D', 1, { claim: 1, fix_rounds: 1 }],
  ]);
  expect(code).toBe(0);
  expect(JSON.stringify(server.requests)).not.toContain('takes clicks after');

  const replayed = await run([...using(server), '--offline'], { spec });
  expect(replayed.summary.calls.sent).toBe(0);
  expect(replayed.harness).toEqual(harness);
}, 240_000);

test('with no browser the trial is an error, and not a score of 0', async () => {
  const server = await chatServer(builder);
  const { code, harness, stderr } = await project().run([...using(server), '--only', 'A'], {
    spec,
    env: { CHROME_PATH: '/no/chromium' },
  });
  expect([code, harness.A.quality, harness.A.trials.errors]).toEqual([3, null, 1]);
  expect(stderr).toContain('sees no Chromium');
});
