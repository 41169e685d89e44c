import { expect, test } from 'vitest';
import { asking } from '../check/support.ts';
import { chatServer } from '../support/chat-server.ts';
import { project } from '../support/project.ts';

const rubric = { criteria: { right: { type: 'equals', value: 'ok' } } };

test('a cost beside a free model is not rounded to $0', async () => {
  const server = await chatServer(() => ({ text: 'ok', usage: { input: 1000, output: 1000 } }));
  const specAt = (price) => ({
    models: { default: server.model(`at-${price}`, { price: { input: price, output: price } }) },
    cases: Array.from({ length: 6 }, (_, id) => ({ id })),
    repeat: 1,
    rubric,
    harnesses: { plain: asking('{{case.id}}') },
  });
  const { cli } = project({ 'free.yaml': specAt(0), 'paid.yaml': specAt(2) });
  const check = await cli(['check', 'paid.yaml', '--base', 'free.yaml', '--metric', 'cost']);
  expect(check.stdout).toContain('Its cost went from $0.00000 to $0.00400: +$0.00400');
  await cli(['run', 'paid.yaml']);
  await cli(['run', 'free.yaml']);
  expect((await cli(['compare'])).stdout).toContain('-$0.00400 ✓');
});

test('the cost of setup is shown where the other steps are free', async () => {
  const server = await chatServer(() => ({ text: 'ok', usage: { input: 1000, output: 1000 } }));
  const priced = (price) => server.model(`at-${price}`, { price: { input: price, output: price } });
  const steps = {
    notes: { setup: true, model: 'paid', prompt: 'Write notes.' },
    answer: { prompt: '{{steps.notes}}' },
  };
  const { cli } = project({
    'spec.yaml': {
      models: { default: priced(0), paid: priced(2) },
      cases: [{ id: 1 }],
      repeat: 1,
      rubric,
      harnesses: { plain: { steps } },
    },
  });
  expect((await cli(['run', 'spec.yaml'])).stdout).toMatch(/Setup, which.*\n.*\nplain .* \$0\.00400\n/);
});

test('a large plan does not say that it detects a difference of 0.00', async () => {
  const { cli } = project({
    'spec.yaml': {
      models: { default: 'ollama:llama3.2' },
      cases: Array.from({ length: 40 }, (_, id) => ({ id })),
      repeat: 1000,
      scope: 'suite',
      rubric,
      harnesses: { one: asking('a'), two: asking('b') },
    },
  });
  expect((await cli(['plan', 'spec.yaml'])).stdout).toMatch(/about\s0\.003\sunder\sa\sgraded/);
});

test('show does not round a criterion’s weight to none or all', async () => {
  const server = await chatServer();
  const criterion = (weight) => ({ type: 'equals', value: 'ok', weight });
  const { cli } = project({
    'spec.yaml': {
      models: { default: server.model() },
      cases: [{ id: 1 }],
      repeat: 1,
      rubric: { criteria: { main: criterion(99.7), slight: criterion(0.3) } },
      harnesses: { plain: asking('a') },
    },
  });
  await cli(['run', 'spec.yaml']);
  expect((await cli(['show'])).stdout).toMatch(/main \(99\.7%\).*\n.*slight \(0\.3%\)/);
});
