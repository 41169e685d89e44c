import { expect, test } from 'vitest';
import { bench } from '../support/bench-spec.ts';

const echo = ({ prompt }) => prompt;
const has = (value) => ({ criteria: { has: { type: 'contains', value } } });
const codes = ({ summary }) => summary.findings.map(({ code }) => code);

/** One run of several harnesses, with each one's output. */
async function outcome(harnesses, script = echo) {
  const { run, cli } = await bench(script, { harnesses });
  const result = await run();
  const rows = (await cli(['report', '--format', 'jsonl'])).stdout.trim().split('\n');
  const outputs = Object.fromEntries(rows.map((row) => JSON.parse(row)).map((row) => [row.harness, row.output]));
  return { ...result, outputs };
}

test('two parents may remove the same thing', async () => {
  const { outputs } = await outcome({
    base: { steps: { a: { prompt: 'a', system: 'be brief' }, x: { prompt: 'x' } } },
    left: { extends: 'base', steps: { x: null, a: { system: null } } },
    right: { extends: 'base', steps: { x: null, a: { system: null, prompt: 'right' } } },
    both: { extends: ['left', 'right'] },
  });
  expect(outputs.both).toBe('right');
});

test('a matrix that does not reach an heir, a `use` or scoring is named as the cause', async () => {
  const { cli } = await bench(echo, {
    rubric: has('{{vars.n}}'),
    expect: [{ claim: 'Good', that: 'results.base.quality > 0' }],
    harnesses: {
      base: { matrix: { n: [1, 2] }, steps: { a: { prompt: '{{vars.n}}' } } },
      heir: { extends: 'base' },
      user: { steps: { a: { use: 'base[n=1]' } } },
    },
  });
  const { stderr } = await cli(['plan', 'spec.yaml']);
  expect(stderr).toContain('The `matrix` of `base` does not pass through `extends` or `use`');
  expect(stderr).toContain('Name the harness, not a variant');
  expect(stderr).toContain('Scoring sees no `matrix`');
  expect(stderr).toContain("as in results['base[n=1]']");
});

test('an ablation that empties a nested graph removes it, and what it stills is no finding', async () => {
  const review = { verify: '{{steps.draft.text}}', rubric: has('mended') };
  const result = await outcome({
    inner: { steps: { a: { prompt: 'inner' } } },
    group: { ablate: ['only'], steps: { a: { prompt: 'first' }, g: { steps: { only: { prompt: 'second' } } } } },
    user: { ablate: ['u.a'], steps: { z: { prompt: 'first' }, u: { use: 'inner' } } },
    branch: {
      ablate: ['review'],
      output: ['mend', 'draft'],
      steps: { draft: { prompt: 'draft' }, review, mend: { if: '!steps.review.pass', prompt: 'mended' } },
    },
    loop: {
      ablate: ['review'],
      steps: {
        l: {
          loop: { max: 3, until: 'steps.review.pass' },
          steps: { draft: { prompt: '{{#if previous}}mended{{else}}draft{{/if}}' }, review },
        },
      },
    },
  });
  expect(result.outputs).toMatchObject({ 'group[-only]': 'first', 'user[-u.a]': 'first', 'loop[-review]': 'draft' });
  expect(codes(result).filter((code) => /never|empty/.test(code))).toEqual([]);
});

test('the result that stands for a fan-out', async () => {
  const pick = (each) => ({
    steps: { v: { each, verify: '{{item}}', rubric: has('ok'), best: 'item.score', enforce: true } },
  });
  const result = await outcome({
    onePasses: pick(['bad', 'ok']),
    nonePasses: pick(['bad', 'worse']),
    parts: {
      steps: {
        v: { each: ['a', 'b'], verify: 'x', rubric: has('{{item}}'), files: { '{{item}}.txt': '{{index}}!' } },
        all: { compute: '[steps.v.files, steps.v.notes]' },
      },
    },
    loops: {
      metrics: { done: 'steps.l.done' },
      steps: { l: { each: [1, 5], loop: { max: 2, until: 'round >= item' }, steps: { a: { prompt: 'go' } } } },
    },
  });
  expect(result.outputs.onePasses).toBe('ok');
  expect(result.harness.nonePasses.trials.refused).toBe(1);
  expect(JSON.parse(result.outputs.parts)).toEqual([
    { 'a.txt': '0!', 'b.txt': '1!' },
    '- has: does not contain "a"\n- has: does not contain "b"',
  ]);
  expect(result.harness.loops.metrics).toEqual({ done: 0 });
  expect(codes(result)).not.toContain('loop-never-converged');
});

test('metrics see how far a step had got when the trial ended inside it', async () => {
  const guarded = {
    a: { prompt: 'round {{round}}' },
    v: { verify: '{{steps.a.text}}', rubric: has('1'), enforce: true },
  };
  const metrics = { rounds: 'steps.l.rounds' };
  const { harness } = await outcome({
    gated: { gates: { calls: 3 }, metrics, steps: { l: { loop: { max: 5 }, steps: { a: { prompt: 'go' } } } } },
    refused: { metrics, steps: { l: { loop: { max: 5 }, steps: guarded } } },
    used: { metrics: { rounds: 'steps.u.steps.l.rounds' }, steps: { u: { use: 'refused' } } },
    items: {
      metrics: { passed: 'sum(steps.v.items.map(v, v.pass))' },
      steps: { v: { each: ['ok', 'no', 'ok'], verify: '{{item}}', rubric: has('ok'), enforce: true } },
    },
  });
  expect(['gated', 'refused', 'used', 'items'].map((id) => [harness[id].trials.refused, harness[id].metrics])).toEqual([
    [1, { rounds: 3 }],
    [1, { rounds: 2 }],
    [1, { rounds: 2 }],
    [1, { passed: 2 }],
  ]);
});

test('an axis that reaches no step is a finding', async () => {
  const { run } = await bench(echo, {
    vars: { n: 0 },
    matrix: { tone: ['dry', 'warm'] },
    harnesses: {
      inner: { steps: { a: { prompt: '{{vars.n}} {{vars.tone}}' } } },
      unread: { matrix: { temperature: [0, 1] }, steps: { a: { prompt: 'go' } } },
      notHanded: { matrix: { n: [1, 2] }, steps: { a: { use: 'inner' } } },
      handed: { matrix: { n: [1, 2] }, steps: { a: { use: 'inner', vars: { n: '{{vars.n}}' } } } },
      gated: { matrix: { n: [1, 2] }, gates: { calls: '{{vars.n}}' }, steps: { a: { prompt: 'go' } } },
    },
  });
  const idle = (await run()).summary.findings.filter(({ code }) => code === 'idle-axis');
  expect(idle.map(({ message }) => message.split(' changes')[0])).toEqual([
    'The axis `temperature` of unread',
    'The axis `n` of notHanded',
  ]);
});

test('rightly refused trials leave the rubric’s weights as they were written', async () => {
  const { run } = await bench(echo, {
    cases: [
      { q: 'ok', gold: 'accept' },
      { q: 'no', gold: 'reject' },
    ],
    rubric: { criteria: { right: { type: 'decision', value: '{{gold}}' }, ...has('o').criteria } },
    harnesses: { h: { steps: { v: { verify: '{{case.q}}', rubric: has('ok'), enforce: true } } } },
  });
  expect((await run()).summary.criteria.map(({ weight }) => weight)).toEqual([0.5, 0.5]);
});
