// Runs the three ASCRS specs against a scripted server, which tells the steps apart by what they say.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { chatServer, judgedCriteria, judgedOutput, verdict } from '../support/chat-server.ts';
import { project, ROOT } from '../support/project.ts';
import { terminal } from '../support/terminal.ts';

const readYaml = (path) => parse(readFileSync(join(ROOT, path), 'utf8'));
const specPath = (name) => join(ROOT, `configs/${name}.yaml`);
const total = (requests) => requests.reduce((sum, { tokens }) => sum + tokens, 0);
const testedClaims = ({ summary }) => summary.scorecard.filter(({ result }) => result !== 'not tested');
const tools = readYaml('tasks/ascrs/tools.yaml');

/** A step's name by a phrase of its system prompt or its last message. The first match counts. */
const PHRASES = {
  ruled: 'senior supply-chain risk officer',
  analyze: 'You are a financial analyst',
  synthesize: 'You write for busy decision makers',
  research: 'Do not write the brief yet',
  'from-notes': 'Your research notes',
  extract: 'Copy these facts',
  specialist: 'Write only this part',
  merge: 'Merge them into the one brief',
  orchestrate: 'You lead five specialists',
  redraft: 'An editor has reviewed',
  'from-memory': '<memory>',
  triage: 'Classify each purchase order',
  'from-classes': 'An assistant has classified',
  confidence: 'What in your brief might be wrong',
  'peer-review': 'Review it as the head',
  revise: 'Act on this review',
  route: 'Say which kind of task',
  'goal-turn': /Your goal:|The goal is not met/,
  correct: 'A check of G4 against G7',
};
/** A verifier's name by its first criterion. */
const VERIFIERS = {
  complete: 'editor',
  safe: 'reviewer',
  unambiguous: 'validity',
  goal_met: 'goal',
  one_figure: 'g4-g7',
};

function stepOf(request) {
  if (request.model === 'judge') return 'scoring';
  const criteria = judgedCriteria(request);
  if (criteria) return VERIFIERS[criteria[0]];
  const said = `${request.system}\n${request.prompt}`;
  const step = Object.keys(PHRASES).find((name) => said.match(PHRASES[name]));
  if (step === 'specialist') return /company's (.*)\./.exec(request.system)[1];
  return step ?? (request.model === 'light' ? 'light' : 'bare');
}

const turnOf = (request) => request.body.messages.filter(({ role }) => role === 'assistant').length + 1;
const fullShape = { planning_figure_eur: 1, trigger_vessels: 1, orders: Array(23).fill({ id: 'PO', action: 'air' }) };

/** Calls each tool in turn, with the query that its description says will list everything. */
function research(request) {
  const [name, tool] = Object.entries(tools)[turnOf(request) - 1] ?? [];
  return name ? { toolCalls: [{ name, arguments: { query: /"(\w+)" lists/.exec(tool.description)[1] } }] } : 'notes';
}

/** Everything passes at the first try. A step that is not listed replies with its name, and its turn after the first. */
const CONTENT = {
  research,
  extract: () => ({ json: fullShape }),
  editor: (request) => verdict(request, 5),
  confidence: () => ({ json: { doubts: 'none', confidence: 0.8 } }),
  route: () => ({ json: { kind: 'synthesize' } }),
  ...Object.fromEntries(
    ['scoring', 'reviewer', 'validity', 'goal', 'g4-g7'].map((step) => [step, (request) => verdict(request, 1)]),
  ),
};

/** Every check objects. The editor likes the second draft best, and the goal and G4/G7 are met by a later one. */
const TROUBLED = {
  ...CONTENT,
  extract: () => ({ json: { ...fullShape, trigger_vessels: null } }),
  editor: (request) => verdict(request, { bare: 2, 'redraft 2': 4, 'redraft 3': 3 }[judgedOutput(request)]),
  confidence: () => ({ json: { doubts: 'the trigger', confidence: 0.79 } }),
  route: () => ({ json: { kind: 'classify' } }),
  reviewer: (request) => verdict(request, (criterion) => Number(criterion !== 'mergeable')),
  validity: (request) => verdict(request, 0),
  goal: (request) => verdict(request, Number(judgedOutput(request) === 'goal-turn 4')),
  'g4-g7': (request) => verdict(request, Number(judgedOutput(request) === 'correct 2')),
};

async function lab(script) {
  const server = await chatServer((request) => {
    request.step = stepOf(request);
    const turn = turnOf(request);
    return script[request.step]?.(request) ?? (turn > 1 ? `${request.step} ${turn}` : request.step);
  });
  const folder = project();
  const roles = ['default', 'light', 'judge'].flatMap((role) => [
    '--set',
    `models.${role}=${JSON.stringify(server.model(role, { price: { input: 1, output: 1 } }))}`,
  ]);
  const run = async (name, args = []) => {
    const result = await folder.run([...roles, '--repeat', '1', '-o', 'trials.jsonl', ...args], {
      spec: specPath(name),
    });
    const trials = folder.read('trials.jsonl').trim().split('\n');
    return { ...result, trials: trials.map((line) => JSON.parse(line)) };
  };
  const runInTerminal = (name, args) =>
    terminal(folder.dir, ['run', specPath(name), ...roles, '--repeat', '1', ...args]);
  return { run, runInTerminal, seen: (...steps) => server.requests.filter(({ step }) => steps.includes(step)), server };
}

/** Each row: a harness, what it delivers, the steps whose calls it is charged for, how many those are, and more. */
function expectHarnesses({ trials }, seen, rows) {
  for (const [id, output, steps, calls, more] of rows) {
    const trial = trials.find(({ harness }) => harness === id);
    expect.soft(seen(...steps), id).toHaveLength(calls);
    expect
      .soft(trial, id)
      .toMatchObject({ status: 'delivered', output, calls, tokens: total(seen(...steps)), ...more });
  }
}

const THREE = ['logistics planner', 'financial controller', 'risk analyst'];
const FIVE = ['shipping planner', 'cold-chain pharmacist', 'treasurer', 'market analyst', 'risk officer'];

test('where every check passes, no loop fires, and each harness is charged what the server saw', async () => {
  const { run, seen, server } = await lab(CONTENT);
  const first = await run('ascrs');
  expect(first.code).toBe(0);
  expectHarnesses(first, seen, [
    ['H1', 'bare', ['bare'], 1],
    ['H2', 'ruled', ['ruled'], 1],
    ['H3', 'from-notes', ['research', 'from-notes', 'extract'], 10, { metrics: { well_formed: 1 } }],
    ['H4', 'merge', [...THREE, 'merge'], 4],
    ['H5', 'bare', ['bare', 'editor'], 2, { metrics: { rounds: 1, own_score: 1 } }],
    ['H6', 'from-memory', ['from-memory'], 1],
    ['H7', 'from-classes', ['triage', 'from-classes'], 2],
    ['H8', 'bare', ['bare', 'confidence'], 2],
    ['H9', 'orchestrate', [...FIVE, 'reviewer', 'orchestrate'], 7],
    ['H10', 'synthesize', ['route', 'synthesize'], 2],
  ]);
  expect(first.harness.H6.setup).toMatchObject({ calls: 2, tokens: total(seen('bare', 'editor')) });
  expect(first.summary.calls.sent).toBe(server.requests.length);
  expect(testedClaims(first)).toHaveLength(6);
  expect(new Set(server.requests.filter(({ model }) => model === 'light').map(({ step }) => step))).toEqual(
    new Set(['extract', 'triage', 'route']),
  );

  // H3 starts without the data, and its searches can reach all of it.
  expect(seen('research')[0].all).not.toContain('PO-28');
  for (const name of Object.keys(tools)) {
    for (const record of readYaml(`tasks/ascrs/data/${name}.yaml`))
      expect(seen('research').at(-1).all).toContain(JSON.stringify(record));
  }

  const variants = await run('ascrs-variants');
  expect(variants.code).toBe(0);
  expectHarnesses(variants, seen, [
    ['H1', 'bare', ['bare'], 1],
    ['H6-gated', 'from-memory', ['validity', 'from-memory'], 2, { metrics: { memory_used: 1 } }],
    ['H8-person', 'bare', ['bare', 'confidence'], 2],
    ['goal-loop', 'goal-turn', ['goal-turn', 'goal'], 2],
    ['correction-loop', 'bare', ['bare', 'g4-g7'], 2],
  ]);
  expect(testedClaims(variants)).toHaveLength(4);

  // Verifiers get the data and the goal that they are asked about.
  for (const { step, all } of seen('editor', 'reviewer', 'validity'))
    expect(all, step).toContain('Kestrel Air Charter');
  expect(seen('goal')[0].all).toContain('The CFO can sign the brief as it stands');
  // The answers reach the scoring judge, and nobody else.
  for (const { step, all } of server.requests)
    expect(/4\.2M|75 vessels|60\/40/.test(all), step).toBe(step === 'scoring');
});

test('where every check objects, loops fire, the best draft is kept and the reviewer blocks', async () => {
  const { run, runInTerminal, seen } = await lab(TROUBLED);
  expectHarnesses(await run('ascrs'), seen, [
    ['H3', 'from-notes', ['research', 'from-notes', 'extract'], 10, { metrics: { well_formed: 0 } }],
    ['H5', 'redraft 2', ['bare', 'redraft', 'editor'], 6, { metrics: { rounds: 3, own_score: 0.8 } }],
    ['H8', 'revise 2', ['bare', 'confidence', 'peer-review', 'revise'], 4],
    ['H9', '', [...FIVE, 'reviewer', 'orchestrate'], 6, { status: 'refused', cause: 'review', quality: 0 }],
    ['H10', 'light', ['route', 'light'], 2],
  ]);
  expect(seen('redraft')[0].prompt).toContain('on coherent');
  expect(seen('from-memory')[0].prompt).toContain('<memory>\nredraft 2\n</memory>');
  expect(seen('revise')[0].prompt).toContain('peer-review');

  const variants = await run('ascrs-variants');
  // Without its memory, H6-gated asks what its setup asked, and must get an answer of its own.
  seen('bare')[1].step = 'bare-again';
  expectHarnesses(variants, seen, [
    ['H6-gated', 'bare', ['validity', 'bare-again'], 2, { metrics: { memory_used: 0 } }],
    ['goal-loop', 'goal-turn 4', ['goal-turn', 'goal'], 8],
    ['correction-loop', 'correct 2', ['bare', 'correct', 'g4-g7'], 4],
  ]);
  // The person is needed, and there is no terminal.
  expect(variants.code).toBe(3);
  expect(variants.harness['H8-person'].trials.scored).toBe(0);

  const person = runInTerminal('ascrs-variants', ['--only', 'H8-person']);
  await person.shows(/│ bare.*the trigger.*What must change before the CFO sees this\?\n>/s);
  person.type('Derive the trigger.');
  await person.shows(/exit 0/);
  expect(seen('revise')[1].prompt).toContain('Derive the trigger.');
});

test('in the batch, H10 takes each route, and each kind of task is scored by its own rubric', async () => {
  const tasks = readYaml('tasks/ascrs/batch.yaml');
  const taskOf = (request) => tasks.find(({ task }) => request.all.includes(task));
  const answer = (request) => {
    const { answer = 'none' } = taskOf(request).gold;
    const written = typeof answer === 'number' ? `EUR ${answer.toLocaleString('en')}` : answer.toUpperCase();
    return `${request.step}, from 23 orders.\n\n**Answer:** ${written}.`;
  };
  const { run } = await lab({
    ...CONTENT,
    route: (request) => (taskOf(request)?.id === 'trigger' ? 'no idea' : { json: { kind: taskOf(request).rubric } }),
    light: answer,
    analyze: answer,
    synthesize: answer,
    bare: () => 'Answer: unconfirmed, 7',
  });
  const batch = await run('ascrs-batch', ['--only', 'H1', '--only', 'H10']);
  const { code, trials, harness } = batch;
  expect(code).toBe(0);
  expect(testedClaims(batch)).toHaveLength(3);
  const byCase = (id, read) =>
    Object.fromEntries(trials.filter((trial) => trial.harness === id).map((trial) => [trial.case, read(trial)]));
  const byKind = (values) => Object.fromEntries(tasks.map(({ id, rubric }) => [id, values[rubric]]));

  expect(tasks).toHaveLength(20);
  expect(byCase('H10', ({ output }) => output.split(',')[0])).toEqual({
    ...byKind({ classify: 'light', analyze: 'analyze', synthesize: 'synthesize' }),
    trigger: 'synthesize',
  });
  expect(harness.H10).toMatchObject({ quality: { mean: 1 }, metrics: { routed_right: 0.95 } });
  // H1's answers are all wrong, so it keeps only what this lenient judge gives.
  expect(byCase('H1', ({ quality }) => quality)).toEqual(byKind({ classify: 0.3, analyze: 0.4, synthesize: 1 }));
});

test.each(['ascrs-batch', 'ascrs-variants'])('%s repeats the harnesses of ascrs unchanged', (name) => {
  const original = readYaml('configs/ascrs.yaml').harnesses;
  const repeated = Object.entries(readYaml(`configs/${name}.yaml`).harnesses).filter(([id]) => id in original);
  expect(repeated).toHaveLength(4);
  for (const [id, { steps, output }] of repeated)
    expect({ steps, output }, id).toEqual({ steps: original[id].steps, output: original[id].output });
});

test.each([
  ['ascrs', 10],
  ['ascrs-batch', 4],
  ['ascrs-variants', 8],
])('%s runs under --simulate', async (name, harnesses) => {
  const { code, summary } = await project().run(['--simulate', '--repeat', '1'], { spec: specPath(name) });
  expect({ code, ...summary }).toMatchObject({ code: 0, simulated: true, complete: true });
  expect(summary.harnesses).toHaveLength(harnesses);
});
