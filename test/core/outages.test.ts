// No failure of the user's code outlasts its cause.
import { execFileSync } from 'node:child_process';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { chatServer } from '../support/chat-server.ts';
import { project } from '../support/project.ts';

/** Asks a backend, and then answers with a file's text. A file in `local/` overrides the one in `data/`. */
const asking = (url, name) => `import { appendFileSync, existsSync, readFileSync } from 'node:fs';
export default async () => {
  appendFileSync('${name}.log', 'called\\n');
  appendFileSync('calls.txt', 'called\\n');
  const body = JSON.stringify({ model: '${name}', messages: [] });
  const response = await fetch('${url}', { method: 'POST', body });
  await response.text();
  if (!response.ok) throw new Error('the backend gave ' + response.status);
  return readFileSync(['local/${name}.txt', 'data/${name}.txt'].find(existsSync), 'utf8');
};`;

async function setUp(agent = {}) {
  const world = { down: new Set(), onCall: () => {} };
  const backend = await chatServer(({ model }) => {
    world.onCall();
    return world.down.has(model) ? { status: 503 } : 'ok';
  });
  const models = await chatServer(({ body }) => {
    const last = body.messages.at(-1);
    return last.role === 'tool' ? last.content : { toolCalls: [{ name: 'tool', arguments: {} }] };
  });
  const spec = {
    models: { agent: { id: 'js:agent.mjs', ...agent }, default: models.model() },
    tools: { tool: { js: 'tool.mjs' } },
    repeat: 1,
    cases: [
      { id: 'a', q: 'A?' },
      { id: 'b', q: 'B?' },
    ],
    rubric: {
      criteria: { says: { type: 'contains', value: 'right' }, check: { type: 'javascript', value: './check.mjs' } },
    },
    harnesses: {
      agent: { steps: { say: { model: 'agent', prompt: '{{case.q}}' } } },
      tool: { steps: { say: { prompt: '{{case.q}}', tools: ['tool'] } } },
    },
  };
  const bench = project({
    ...Object.fromEntries(['agent', 'tool', 'check'].map((name) => [`${name}.mjs`, asking(backend.url, name)])),
    'data/agent.txt': 'right',
    'data/tool.txt': 'right',
    'data/check.txt': 'true',
    'spec.yaml': spec,
  });
  return { ...bench, spec, world, backend, models };
}

const scores = ({ summary }) =>
  summary.harnesses.map(({ id, quality, trials }) => [id, quality?.mean ?? null, trials.errors]).sort();
const WHOLE = [
  ['agent', 1, 0],
  ['tool', 1, 0],
];

test('an agent’s crash is an error, a failed tool call is counted, and both are tried again', async () => {
  const { run, world, backend, models } = await setUp();
  world.down = new Set(['agent', 'tool']);
  const during = await run();
  expect([during.code, scores(during)]).toEqual([
    3,
    [
      ['agent', null, 2],
      ['tool', 0.5, 0],
    ],
  ]);
  expect(JSON.stringify(during.summary.errors)).toMatch(/the backend gave 503.*crash: score/);
  expect(during.summary.findings.find(({ code }) => code === 'tool-failed').message).toContain('2 of 2 trials');

  // The same failure leads to the same prompts, which are not paid for again.
  const paid = models.requests.length;
  expect([scores(await run()), models.requests.length]).toEqual([scores(during), paid]);
  const asked = backend.requests.length;
  expect([scores(await run(['--offline'])), backend.requests.length]).toEqual([scores(during), asked]);

  world.down.clear();
  const after = await run();
  expect([after.code, scores(after)]).toEqual([0, WHOLE]);
  const settled = backend.requests.length;
  expect([scores(await run()), backend.requests.length]).toEqual([WHOLE, settled]);
});

test('`crash: score` counts a crash as 0, for as long as the agent crashes', async () => {
  const { run, write, spec, world } = await setUp({ crash: 'score' });
  world.down.add('agent');
  const during = await run();
  expect([during.code, scores(during)[0]]).toEqual([0, ['agent', 0, 0]]);
  write({ 'plain.yaml': { ...spec, models: { ...spec.models, agent: 'js:agent.mjs' } } });
  expect(scores(await run(['--offline'], { spec: 'plain.yaml' }))[0]).toEqual(['agent', null, 2]);
  world.down.clear();
  expect(scores(await run())).toEqual(WHOLE);
});

test('a new `version` asks an agent or a tool again, and nothing else', async () => {
  const { run, write, spec, backend } = await setUp({ version: 1 });
  await run();
  const askedAfter = async (change) => {
    const before = backend.requests.length;
    change();
    write({ 'spec.yaml': spec });
    await run();
    return backend.requests.slice(before).map(({ body }) => body.model);
  };
  expect(await askedAfter(() => (spec.models.agent.version = 2))).toEqual(['agent', 'agent']);
  expect(await askedAfter(() => (spec.tools.tool.version = 'May'))).toEqual(['tool', 'tool']);
});

test('a finding quotes a check that every trial fails', async () => {
  const { run, write, spec } = await setUp();
  write({
    'score.py': 'print({}["gold"])',
    'spec.yaml': { ...spec, rubric: { criteria: { suite: { type: 'run', value: ['python3', 'score.py'] } } } },
  });
  const { summary } = await run(['--only', 'agent']);
  expect(summary.findings[0]).toMatchObject({
    code: 'check-always-fails',
    message: expect.stringContaining('KeyError'),
  });
});

const SEEDS = Number(process.env.CACHE_SEEDS ?? 2);

test.each(Array.from({ length: SEEDS }, (_, index) => index + 1))(
  'after any edits, outages and kills, the kept cache gives the scores of an empty one (seed %i)',
  async (seed) => {
    let state = seed * 7919;
    const pick = (items) => {
      state = (state * 48_271) % 2_147_483_647;
      return items[state % items.length];
    };
    const { dir, run, start, write, spec, world } = await setUp({ crash: pick(['error', 'score']) });
    const git = (...args) =>
      execFileSync('git', ['-c', 'user.name=Test', '-c', 'user.email=test@example.invalid', ...args], {
        cwd: dir,
        stdio: 'ignore',
      });
    const commit = () => {
      git('add', '--all');
      git('commit', '--allow-empty', '--message', 'Change');
    };
    if (seed % 2) git('init');
    const edit = () => {
      const name = pick(['agent', 'tool', 'check']);
      const path = `${pick(['data', 'local'])}/${name}.txt`;
      write({ [path]: pick(name === 'check' ? ['true', 'false'] : ['right', 'wrong']) });
    };
    const remove = () => rmSync(join(dir, 'local'), { recursive: true, force: true });
    /** Runs with something happening at one of the backend's first calls. */
    const disturbed = async (happen, skipped = 0) => {
      const { child, done } = start(['run', 'spec.yaml']);
      world.onCall = () => {
        if (skipped-- !== 0) return;
        happen(child);
      };
      await done;
      world.onCall = () => {};
    };
    const events = {
      edit,
      newCase: () => {
        spec.cases.push({ id: `c${spec.cases.length}`, q: `${spec.cases.length}?` });
        write({ 'spec.yaml': spec });
      },
      commit: () => seed % 2 && commit(),
      outage: async () => {
        edit();
        world.down.add(pick(['agent', 'tool', 'check']));
        await run();
        world.down.clear();
      },
      kill: () => {
        edit();
        return disturbed((child) => child.kill('SIGKILL'));
      },
      editInRun: async () => {
        await events.newCase();
        await disturbed(edit, pick([0, 1, 2, 3]));
        pick([edit, remove, () => {}])();
      },
      editInTwoRuns: async () => {
        await events.editInRun();
        await events.editInRun();
      },
    };
    const history = [];
    for (let step = 0; step < 2; step++) {
      for (const name of [pick(Object.keys(events)), pick(['edit', 'outage', 'kill', 'editInRun', 'editInTwoRuns'])]) {
        history.push(name);
        await events[name]();
      }
      const [kept, empty] = await Promise.all([run(), run(['--runs-dir', `empty-${step}`])]);
      expect(scores(kept), history.join(', ')).toEqual(scores(empty));
    }
  },
  60_000,
);
