import { expect, test } from 'vitest';
import { project } from '../support/project.ts';

test('plan looks at only a few trials where each fans out widely, and still counts every call and token', async () => {
  const steps = {
    wide: { samples: 30, steps: { say: { samples: 1000, prompt: '{{case.n}}', if: 'index < 1' } }, output: ['say'] },
    last: { prompt: '{{steps.wide.text}}' },
  };
  const { cli } = project({
    'spec.yaml': {
      models: { default: { id: 'ollama:any', max_tokens: 1000 } },
      repeat: 1,
      cases: Array.from({ length: 100 }, (_, n) => ({ n })),
      rubric: { criteria: { says: { type: 'contains', value: 'a' } } },
      harnesses: { one: { steps } },
    },
  });
  const { sampled, calls, tokens } = JSON.parse((await cli(['plan', 'spec.yaml', '--json'])).stdout);
  expect([sampled, calls.most]).toEqual([1, 3100]);
  // Each call's reply, and the reply that the last step reads.
  expect(tokens.most).toBeGreaterThan(3200 * 1000);
});

test('plan counts every call of a fan-out that it takes in several parts', async () => {
  const say = { samples: 700, prompt: '{{case.n}}' };
  const { cli } = project({
    'spec.yaml': {
      models: { default: 'ollama:any' },
      repeat: 1,
      cases: [{ n: 1 }],
      rubric: { criteria: { says: { type: 'contains', value: 'a' } } },
      harnesses: { one: { steps: { wide: { samples: 3, steps: { say } } } } },
    },
  });
  expect(JSON.parse((await cli(['plan', 'spec.yaml', '--json'])).stdout).calls).toEqual({ least: 2100, most: 2100 });
});
