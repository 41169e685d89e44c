import { expect, test } from 'vitest';
import { chatServer } from '../support/chat-server.ts';
import { project } from '../support/project.ts';

const spec = (model, extras) => ({
  repeat: 1,
  models: { default: { max_tokens: 1000, ...model } },
  cases: [{ q: 'a' }],
  rubric: { criteria: { right: { type: 'contains', value: 'a' } } },
  harnesses: Object.fromEntries(
    extras.map((extra, at) => [`h${at}`, { steps: { answer: { prompt: '{{case.q}}', extra } } }]),
  ),
});

async function plannedCosts(model, extras) {
  // Behind a gateway, the model is priced as usual and is never refused as retired.
  const { url } = await chatServer();
  const { stdout } = await project({ 'spec.yaml': spec({ ...model, base_url: url }, extras) }).cli([
    'plan',
    'spec.yaml',
    '--json',
  ]);
  return JSON.parse(stdout).harnesses.map(({ cost_usd }) => cost_usd?.most ?? null);
}

test('plan does not give the standard price for a call that asks for a dearer rate', async () => {
  const claude = [{}, { speed: 'fast' }, { inference_geo: 'us' }, { service_tier: 'auto' }];
  const [standard, ...others] = await plannedCosts({ id: 'anthropic:claude-opus-4-6' }, claude);
  expect(others).toEqual([null, null, standard]);
  const [usual, priority] = await plannedCosts({ id: 'openai:gpt-5' }, [{}, { service_tier: 'priority' }]);
  expect(priority / usual).toBeCloseTo(2);
});

test('a budget that covers only the standard price sends no call at a dearer rate', async () => {
  const server = await chatServer(() => 'a');
  const fast = { id: 'anthropic:claude-opus-4-6', base_url: server.url };
  const { cli } = project({
    'standard.yaml': spec(server.model('gpt-5'), [{}]),
    'priority.yaml': spec(server.model('gpt-5'), [{ service_tier: 'priority' }]),
    'fast-step.yaml': spec(fast, [{ speed: 'fast' }]),
    'fast-model.yaml': spec({ ...fast, extra: { speed: 'fast' } }, [{}]),
  });
  await cli(['run', 'priority.yaml', '--budget', '0.015']);
  for (const file of ['fast-step.yaml', 'fast-model.yaml']) {
    const { stdout, stderr } = await cli(['run', file, '--budget', '5']);
    expect(stdout + stderr).toContain('--budget needs the price');
  }
  expect(server.requests).toHaveLength(0);
  await cli(['run', 'standard.yaml', '--budget', '0.015']);
  expect(server.requests).toHaveLength(1);
});
