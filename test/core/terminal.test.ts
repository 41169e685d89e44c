import { expect, test, vi } from 'vitest';
import { bench } from '../support/bench-spec.ts';
import { terminal } from '../support/terminal.ts';

const reviewed = {
  steps: {
    draft: { prompt: '{{case.q}}' },
    review: { ask: 'Send it?', show: '{{steps.draft.text}}', choices: ['ok', 'no'] },
  },
  output: ['review'],
};

test('a person is asked in the terminal while other trials go on, and the answer is cached', async () => {
  const harnesses = { reviewed, other: { steps: { a: { prompt: 'slow' }, b: { prompt: 'after {{steps.a.text}}' } } } };
  const held = [];
  const { dir, run, prompts } = await bench(
    ({ prompt }) => (prompt === 'slow' ? new Promise((answer) => held.push(answer)) : 'ok \x1b[2Jdraft'),
    { harnesses },
  );
  const { shows, type } = terminal(dir, ['run', 'spec.yaml']);
  await shows(/│ ok draft\s+Send it\?\s+1\. ok\s+2\. no/);
  (await vi.waitUntil(() => held[0], 20_000))('done');
  await vi.waitUntil(() => prompts().includes('after done'), 20_000);
  type('maybe');
  await shows(/Type a number from 1 to 2/);
  type('1');
  await shows(/exit 0/);
  expect(await run()).toMatchObject({ code: 0, harness: { reviewed: { quality: { mean: 1 } } } });
});

test('without a terminal the trial waits for a later run, and Ctrl-C at a question exits 130', async () => {
  const { dir, run } = await bench(undefined, { harnesses: { reviewed } });
  expect(await run()).toMatchObject({ code: 3, stderr: expect.stringContaining('in a terminal') });
  const { shows, press } = terminal(dir, ['run', 'spec.yaml']);
  await shows(/Send it/);
  press('C-c');
  await shows(/exit 130/);
});

test('a terminal shows live progress, and is asked before a run that may cost more than $5', async () => {
  const dear = (server) => ({
    cases: [{ q: 'quick' }, { q: 'never' }],
    models: { default: server.model('m', { max_tokens: 100_000, price: { input: 0, output: 100 } }) },
  });
  const { dir, server } = await bench(({ prompt }) => (prompt === 'quick' ? 'ok' : new Promise(() => {})), dear);
  const declined = terminal(dir, ['run', 'spec.yaml']);
  await declined.shows(/2 calls to send .* to \$20\.00\.\s+This may cost more than \$5/);
  declined.type('');
  await declined.shows(/Nothing was sent[^$]*exit 2/);
  expect(server.requests).toHaveLength(0);

  const agreed = terminal(dir, ['run', 'spec.yaml']);
  await agreed.shows(/Go on/);
  agreed.type('y');
  await agreed.shows(/█+░+ 1\/2 done · 1 sent · 0 cached · 0 failed · \$0\.0001/);
});
