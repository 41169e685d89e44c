import { expect, test } from 'vitest';
import { bench } from '../support/bench-spec.ts';
import { judgedCriteria, verdict } from '../support/chat-server.ts';
import { project } from '../support/project.ts';

const one = (steps, more = {}) => ({ harnesses: { h: { steps, ...more } } });
const echo = ({ prompt }) => prompt;
const has = (value) => ({ criteria: { has: { type: 'contains', value } } });
const roles = ({ body }) => body.messages.map(({ role, content }) => `${role}: ${content}`);

test('a reply that misses its schema gets one repair turn', async () => {
  const schema = { type: 'object', properties: { n: { type: 'integer' } }, required: ['n'] };
  const { run, show, server } = await bench(
    ({ index }) => (index === 0 ? '{"n": "x"}' : 'Here:\n```json\n{"n": 4}\n```'),
    one({ a: { prompt: 'go', schema }, b: { compute: 'steps.a.valid ? steps.a.json.n / 8 : -1' } }),
  );
  await run();
  expect((await show()).output).toBe('0.5');
  expect(server.requests[1].prompt).toContain('/n must be integer');
});

test('invalid JSON and a missing field are flagged and scored, and dependants run', async () => {
  const { run, show } = await bench(
    ({ prompt }) => (prompt.startsWith('ok') ? prompt : '{"other": 1}'),
    one({ a: { prompt: 'go', schema: { type: 'object', required: ['n'] } }, b: { prompt: 'ok [{{steps.a.json.n}}]' } }),
  );
  expect(await run()).toMatchObject({ code: 0, harness: { h: { calls: 3 } } });
  expect(await show()).toMatchObject({
    output: 'ok []',
    trial: { outcome: { flags: ['invalid-json', 'missing-field'] } },
  });
});

test('a value from a model that an expression cannot use is scored as nothing delivered', async () => {
  const { run, show } = await bench(
    () => '{"n": "many"}',
    one({ a: { prompt: 'go' }, b: { compute: 'steps.a.json.n * 2' } }),
  );
  expect(await run()).toMatchObject({ code: 0, harness: { h: { quality: { mean: 0 }, composite: { mean: 0 } } } });
  expect((await show()).notes).toEqual(['b: "many" is not a number']);
});

test('a value from a case that an expression cannot use is an error and no score', async () => {
  const { run } = await bench(echo, one({ b: { compute: 'case.q * 2' } }));
  expect(await run()).toMatchObject({
    code: 3,
    harness: { h: { quality: null } },
    stderr: expect.stringContaining('"question" is not a number'),
  });
});

test('a loop carries its conversation on, stops at `until`, and keeps its best round', async () => {
  const rubric = { criteria: { a: { type: 'contains', value: 'A' }, b: { type: 'contains', value: 'B' } } };
  const draft = {
    system: 'S',
    messages: [
      { role: 'user', content: 'q' },
      { role: 'assistant', content: 'a' },
    ],
    continue: 'previous.draft',
    prompt: '{{#if previous}}{{round}} {{previous.review.notes}}{{else}}start{{/if}}',
  };
  const steps = {
    refine: {
      loop: { max: 3, until: 'steps.review.pass', best: 'steps.review.score' },
      steps: { draft, review: { verify: '{{steps.draft.text}}', rubric } },
    },
  };
  const metrics = {
    rounds: 'steps.refine.rounds',
    done: 'steps.refine.done',
    scores: 'sum(steps.refine.history.map(r, r.review.score))',
  };
  const { run, show, server } = await bench(({ index }) => ['-', 'A', '-', 'AB'][index], one(steps, { metrics }));
  expect((await run()).harness.h.metrics).toEqual({ rounds: 3, done: 0, scores: 0.5 });
  expect((await show()).output).toBe('A');
  expect(roles(server.requests[1])).toEqual([
    'system: S',
    'user: q',
    'assistant: a',
    'user: start',
    'assistant: -',
    'user: 2 - a: does not contain "A"\n- b: does not contain "B"',
  ]);
  expect((await run(['--fresh'])).harness.h.metrics).toEqual({ rounds: 1, done: 1, scores: 1 });
});

test('fan-outs: a vote, the best sample, and a map over a model’s list', async () => {
  const harnesses = {
    vote: {
      steps: {
        try: { prompt: 'n', samples: 3 },
        pick: { compute: "majority(steps.try.items.map(t, extract(t.text, '(\\\\d+)')))" },
      },
    },
    best: {
      steps: {
        try: {
          samples: 3,
          best: 'steps.check.score',
          steps: { draft: { prompt: 'say {{index}}' }, check: { verify: '{{steps.draft.text}}', rubric: has('2') } },
        },
      },
    },
    map: {
      steps: {
        list: { prompt: '["x","y","z"]' },
        part: { each: 'steps.list.json', if: "item != 'y'", prompt: '{{index}}{{item}}' },
      },
      output: '{{steps.part.text}}',
    },
  };
  let votes = 0;
  const { run, show } = await bench(({ prompt }) => (prompt === 'n' ? ['none', 'it is 7', '7.'][votes++] : prompt), {
    harnesses,
  });
  await run();
  expect(await Promise.all(['vote', 'best', 'map'].map(async (id) => (await show(id)).output))).toEqual([
    '7',
    'say 2',
    '0x\n\n2z',
  ]);
});

test('a skipped step is empty, its dependants run, and the first output that ran counts', async () => {
  const steps = {
    a: { if: 'false', prompt: 'never' },
    b: { prompt: 'ok [{{steps.a.text}}{{steps.a.json.x}}] {{steps.a.skipped}}' },
  };
  const { run, show } = await bench(echo, one(steps, { output: ['a', 'b'] }));
  await run();
  const { output, trial } = await show();
  expect([output, trial.outcome.flags]).toEqual(['ok [] true', undefined]);
});

test('`use` takes vars, and `setup` is reported apart', async () => {
  const harnesses = {
    inner: { vars: { word: 'plain' }, steps: { say: { prompt: '{{vars.word}} two' } } },
    outer: {
      steps: {
        memory: { use: 'inner', vars: { word: '{{case.q}}' }, setup: true },
        say: { prompt: 'ok {{steps.memory.steps.say.text}}' },
      },
    },
  };
  const { run, show } = await bench(echo, { harnesses });
  expect((await run()).harness.outer).toMatchObject({ tokens: { mean: 6 }, setup: { tokens: 4 } });
  expect((await show('outer')).output).toBe('ok question two');
});

test('an enforced verifier refuses, or is unclear where its open criteria would decide; ablated, it passes', async () => {
  const guarded = (check) => ({
    steps: {
      a: { prompt: 'ok' },
      check: { verify: '{{steps.a.text}}', enforce: true, ...check },
      b: { prompt: 'then {{steps.check.text}}' },
    },
  });
  const judged = { criteria: { good: { type: 'judge', value: 'Good?' } } };
  const harnesses = {
    blocks: { ...guarded({ rubric: has('no') }), ablate: ['check'] },
    open: guarded({ rubric: judged, judge: false }),
    asks: guarded({ rubric: judged }),
  };
  const { run, show } = await bench((request) => (judgedCriteria(request) ? verdict(request, 1) : request.prompt), {
    harnesses,
  });
  const { harness } = await run();
  expect(
    ['blocks', 'blocks[-check]', 'open', 'asks'].map((id) => [harness[id].quality.mean, harness[id].calls]),
  ).toEqual([
    [0, 1],
    [1, 2],
    [0, 1],
    [1, 3],
  ]);
  expect((await show('open')).trial.outcome).toMatchObject({ status: 'unclear', cause: 'check' });
});

test('the tool loop answers each call, tells the model of its mistakes, and ends at max_turns', async () => {
  const tools = {
    add: { js: './add.mjs', parameters: { type: 'object', properties: { a: { type: 'number' } }, required: ['a'] } },
  };
  const calls = [
    { name: 'add', arguments: { a: 1 } },
    { name: 'add', arguments: '{oops' },
    { name: 'nope', arguments: {} },
  ];
  const files = { 'add.mjs': 'export default ({ a }) => { console.log("noise"); return a + 1; };' };
  const { run, server, show } = await bench(
    () => ({ toolCalls: calls }),
    { tools, ...one({ a: { prompt: 'go', tools: ['add'], max_turns: 2 } }) },
    files,
  );
  await run();
  expect(roles(server.requests[1]).slice(2)).toEqual([
    'tool: 2',
    'tool: The arguments cannot be used: they are not JSON.',
    'tool: There is no tool "nope". The tools are: add.',
  ]);
  expect(server.requests.map(({ body }) => body.tool_choice)).toEqual([undefined, 'none']);
  expect((await show()).trial.outcome.flags).toEqual(['empty', 'out-of-turns']);
});

test('reasoning is never graded, and a reply that is all reasoning is flagged', async () => {
  const { run, show } = await bench(() => ({ text: '', reasoning: 'ok ok', finish: 'length' }));
  expect((await run()).harness.bare).toMatchObject({ quality: { mean: 0 }, composite: { mean: 0 } });
  expect((await show()).trial.outcome.flags).toEqual(['all-reasoning', 'empty', 'truncated']);
});

/** An agent whose prompt says how long it took; each call is 10 tokens and a cent. */
const timed = (harnesses) =>
  project({
    'agent.mjs':
      'export default ({ messages }) => ({ text: "ok", usage: { input: 6, output: 4 }, cost: 0.01, duration_ms: parseInt(messages.at(-1).content) });',
    'spec.yaml': { models: { default: 'js:./agent.mjs' }, cases: [{ q: 1 }], rubric: has('ok'), repeat: 1, harnesses },
  });
const diamond = {
  a: { prompt: '100' },
  b: { prompt: '200 {{steps.a.text}}' },
  c: { prompt: '700 {{steps.a.text}}' },
  d: { prompt: '50 {{steps.b.text}}{{steps.c.text}}' },
};

test('latency is the longest path', async () => {
  expect((await timed({ h: { steps: diamond } }).run()).harness.h.latency_ms.mean).toBe(850);
});

test('each gate fires on recorded figures, holds back the calls after it, and passes at its limit', async () => {
  const gates = { timeout: ['799ms', '850ms'], tokens: [25, 40], cost: [0.025, 0.04], calls: [3, 4], spike: [6, 7] };
  const harnesses = Object.entries(gates).flatMap(([gate, limits]) =>
    limits.map((limit, at) => [gate + at, { steps: diamond, gates: { [gate]: limit } }]),
  );
  const { run, cli } = timed(Object.fromEntries(harnesses));
  const { harness } = await run();
  for (const gate of Object.keys(gates)) {
    expect(harness[`${gate}0`]).toMatchObject({ calls: 3, trials: { refused: 1 }, quality: { mean: 0 } });
    expect(harness[`${gate}1`]).toMatchObject({ calls: 4, trials: { refused: 0 } });
    expect((await cli(['show', `${gate}0`])).stdout).toContain(`refused by gates.${gate}`);
  }
});

test('no answer within a model’s timeout refuses a trial with no more time left, and is an error for any other', async () => {
  const steps = { a: { prompt: 'go' } };
  const harnesses = { tight: { steps, gates: { timeout: '200ms' } }, loose: { steps, gates: { timeout: '1m' } } };
  const { run } = await bench(
    () => new Promise(() => {}),
    (server) => ({ harnesses, models: { default: server.model('m', { timeout: '200ms', retries: 0 }) } }),
  );
  expect(await run()).toMatchObject({
    code: 3,
    harness: { tight: { trials: { refused: 1 } }, loose: { trials: { errors: 1 } } },
  });
  expect(await run(['--only', 'tight'])).toMatchObject({ code: 0, summary: { calls: { sent: 0 } } });
});

test('`show` keeps a model’s control codes off the terminal', async () => {
  const { run, cli } = await bench(() => 'ok \x1b]0;title\x07\x1b[2Jtext');
  await run();
  const { stdout } = await cli(['show']);
  expect(stdout).toContain('│ ok text');
  expect(stdout).not.toContain('\x1b');
});

test('each row runs the variants in another order, so that none always finds a server’s prompt cache warm', async () => {
  const harnesses = { h: { matrix: { name: ['a', 'b', 'c'] }, steps: { say: { prompt: '{{vars.name}}' } } } };
  const { run, prompts } = await bench(echo, { harnesses, repeat: 40 });
  await run(['--concurrency', '1']);
  const rows = prompts().join('').match(/.../g);
  expect(new Set(rows)).toEqual(new Set(['abc', 'acb', 'bac', 'bca', 'cab', 'cba']));
});
