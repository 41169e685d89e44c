import { expect, test } from 'vitest';
import { project } from '../support/project.ts';

test('among many quick checks, one that hangs, exits or throws fails only its own trial', async () => {
  const faults = { 150: 'for (;;);', 200: 'process.exit(1);', 250: 'throw new Error("no");' };
  const code = Object.entries(faults).map(([n, fault]) => `if (output === '${n}') { ${fault} }`);
  const { cli, read } = project({
    'spec.yaml': {
      repeat: 1,
      cases: Array.from({ length: 300 }, (_, n) => ({ id: `${n}`, said: `${n}` })),
      harnesses: { logged: { output: '{{case.said}}' } },
      rubric: {
        criteria: {
          even: { type: 'javascript', value: `${code.join('\n')}\nreturn output % 2 === 0;`, timeout: '1s' },
        },
      },
    },
  });
  await cli(['run', 'spec.yaml', '-o', 'trials.jsonl']);
  const trials = read('trials.jsonl').trim().split('\n').map(JSON.parse);
  expect(trials).toHaveLength(300);
  for (const trial of trials) expect(trial.passed, trial.case).toBe(trial.case in faults ? null : trial.case % 2 === 0);
});
