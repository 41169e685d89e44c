import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { bench } from '../support/bench-spec.ts';
import { project, ROOT } from '../support/project.ts';
import { harness, piped, until } from './support.ts';

test('each line gets one line, a bad one leaves the session up, and wind-down ends it', async () => {
  const place = await bench(({ prompt }) => (prompt === 'mute' ? '' : `re ${prompt}`));
  const { code, replies } = await piped(place, [
    '\ufeff{"id": 1, "input": "é"}\r',
    '',
    'not json',
    'x'.repeat(3 * 2 ** 20),
    { id: 'typo', q: 'b' },
    { input: 'mute' },
    { case: { q: 'c' } },
    { wind_down: true },
    { input: 'never' },
  ]);
  expect(replies).toMatchObject([
    { id: 1, status: 'delivered', output: 're é' },
    { status: 'error', error: { code: 'bad_request' } },
    { error: { code: 'too_large' } },
    { id: 'typo', error: { message: expect.stringContaining('under `case`') } },
    { status: 'refused', cause: 'empty' },
    { output: 're c' },
    { status: 'wound_down', session: { turns: 3 } },
  ]);
  expect([code, place.server.requests.at(-1).all]).toEqual([0, 'é\nre é\nc']);
});

test('a spent deposit exits with 1, and an answer that it just covers is delivered', async () => {
  const place = await bench(() => ({ text: 'ok', usage: { input: 40, output: 10 } }), harness({ tokens: 100 }));
  const { code, replies } = await piped(place, [{ input: 'a' }, { input: 'b' }, { input: 'c' }]);
  expect(replies).toMatchObject([{ output: 'ok' }, { output: 'ok', session: { ended: 'gates.tokens' } }]);
  expect([code, place.server.requests.length]).toEqual([1, 2]);
});

test('SIGTERM ends a session that waits for input', async () => {
  const { start } = await bench();
  const { child, seen, done } = start(['serve', 'spec.yaml', '--stdio'], { stdin: null });
  child.stdin.write('{"input": "a"}\n');
  await until(() => seen.stdout);
  child.kill('SIGTERM');
  expect((await done).code).toBe(0);
});

test('the shipped gate decides each case as `run` does', async () => {
  const specPath = join(ROOT, 'configs/gates.yaml');
  const place = { ...project(), specPath };
  const rows = parse(readFileSync(join(ROOT, 'tasks/gates/cases.yaml'), 'utf8'));
  const [{ replies }] = await Promise.all([
    piped(
      place,
      rows.map((row) => ({ id: row.id, case: row })),
      ['--harness', 'GATE-no-L2', '--no-history'],
    ),
    place.run(['--only', 'GATE-no-L2', '-o', 'trials.jsonl'], { spec: specPath }),
  ]);
  const trials = place
    .read('trials.jsonl')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  const measured = trials.filter(({ harness }) => harness === 'GATE-no-L2');
  expect(Object.fromEntries(replies.map(({ id, status, cause }) => [id, [status, cause ?? '']]))).toEqual(
    Object.fromEntries(measured.map((trial) => [trial.case, [trial.status, trial.cause ?? '']])),
  );
  expect(new Set(replies.map(({ status }) => status))).toEqual(new Set(['delivered', 'refused', 'unclear']));
});

test('what cannot be served is refused at the start', async () => {
  const steps = { answer: { prompt: '{{case.q}}' } };
  const { cli } = await bench(undefined, {
    models: { default: 'openai:gpt-5' },
    harnesses: { bare: { steps }, asks: { steps: { ok: { ask: 'Go on?' }, ...steps } } },
  });
  for (const [args, message] of [
    [[], 'Choose from: bare, asks'],
    [['--harness', 'bear'], 'Did you mean `bare`?'],
    [['--harness', 'bare'], 'OPENAI_API_KEY is not set'],
    [['--harness', 'asks'], 'nobody to ask'],
  ])
    expect(await cli(['serve', 'spec.yaml', '--stdio', ...args])).toMatchObject({
      code: 2,
      stderr: expect.stringContaining(message),
    });
});
