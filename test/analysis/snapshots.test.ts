import { createServer } from 'node:http';
import { expect, onTestFinished, test } from 'vitest';
import { project } from '../support/project.ts';

/** Speaks Ollama's API and Chat Completions. Its old weights are always wrong, and its new ones always right. */
async function changingServer() {
  const state = { weights: 'old', calls: 0 };
  const server = createServer(async (request, response) => {
    await request.toArray();
    const message = { role: 'assistant', content: state.weights === 'new' ? 'right' : 'wrong' };
    const bodies = {
      '/api/tags': { models: [{ name: 'm:latest', digest: state.weights }] },
      '/api/chat': { message, done: true, prompt_eval_count: 5, eval_count: 1 },
      '/chat/completions': { model: `m-${state.weights}`, choices: [{ message, finish_reason: 'stop' }] },
    };
    if (request.method === 'POST') state.calls++;
    response.writeHead(200, { 'content-type': 'application/json' }).end(`${JSON.stringify(bodies[request.url])}\n`);
  });
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  onTestFinished(() => server.close().closeAllConnections());
  return { state, url: `http://127.0.0.1:${server.address().port}` };
}

const specOf = (id, base_url, prompts, more) => ({
  models: { default: { id, base_url } },
  cases: Array.from({ length: 12 }, (_, id) => ({ id })),
  rubric: { criteria: { right: { type: 'equals', value: 'right' } } },
  repeat: 1,
  harnesses: Object.fromEntries(
    Object.entries(prompts).map(([name, text]) => [name, { steps: { ask: { prompt: `${text} {{case.id}}` } } }]),
  ),
  ...more,
});

test('an Ollama tag with new weights gives no verdict, until the finding’s command has asked the old calls again', async () => {
  const { state, url } = await changingServer();
  const lab = project({ 'spec.yaml': specOf('ollama:m', url, { first: 'Say' }) });
  const before = await lab.run();
  state.weights = 'new';
  const expectation = { expect: [{ claim: 'better', that: 'results.second.quality > results.first.quality' }] };
  lab.write({ 'spec.yaml': specOf('ollama:m', url, { first: 'Say', second: 'Tell' }, expectation) });
  const { summary, harness } = await lab.run();
  expect(summary).toMatchObject({
    winner: null,
    calls: { sent: 12, cached: 12 },
    scorecard: [{ result: 'not tested' }],
  });
  expect(harness.second.vs_baseline).toMatchObject({ model_changed: true, quality: { delta: 1, verdict: 'unclear' } });

  const [, command] = /`harnessbench (.*?)`/.exec(
    summary.findings.find(({ code }) => code === 'model-changed').message,
  );
  expect(command).toBe('run spec.yaml --reask m@old');
  const mended = await lab.cli([...command.split(' '), '--json']);
  expect(mended.stderr).toMatch(/12 calls to send/);
  expect(JSON.parse(mended.stdout).calls).toEqual({ sent: 12, cached: 12 });
  const after = await lab.run();
  expect(after.summary.calls.sent).toBe(0);
  expect(after.harness.second.vs_baseline).toMatchObject({ model_changed: false, quality: { delta: 0 } });

  const compared = JSON.parse((await lab.cli(['compare', before.summary.run, 'latest', '--json'])).stdout);
  expect(compared.harnesses[0].change).toMatchObject({
    model_changed: true,
    quality: { delta: 1, verdict: 'unclear' },
  });
  expect(compared.findings[0].message).toContain('--reask m@old');
});

test('check does not pass a change that was measured on a newer snapshot of an alias', async () => {
  const { state, url } = await changingServer();
  const lab = project({
    'base.yaml': specOf('openai:m', url, { h: 'Say' }),
    'spec.yaml': specOf('openai:m', url, { h: 'Tell' }),
  });
  await lab.run([], { spec: 'base.yaml' });
  state.weights = 'new';
  const check = ['check', 'spec.yaml', '--base', 'base.yaml', '--json'];
  const { code, stdout } = await lab.cli(check);
  expect([code, JSON.parse(stdout).verdict]).toEqual([1, 'uncompared']);
  expect(stdout).toContain(`harnessbench ${check.slice(0, -1).join(' ')} --reask m-old`);
  const mended = await lab.cli([...check, '--reask', 'm-old']);
  expect([mended.code, JSON.parse(mended.stdout).harnesses[0].metrics[0].delta, state.calls]).toEqual([0, 0, 36]);
});

test('the spec sets the scope and the quality floor', async () => {
  const { url } = await changingServer();
  const settings = { repeat: 2, scope: 'suite', composite: { min_quality: 0.6 } };
  const { summary } = await project({ 'spec.yaml': specOf('openai:m', url, { a: 'Say' }, settings) }).run();
  expect(summary).toMatchObject({ scope: 'suite', composite: { min_quality: 0.6, weights: { quality: 0.7 } } });
});

test('--reask of the present snapshot pays once for a call that two harnesses make at different times', async () => {
  const { url } = await changingServer();
  const ask = { prompt: 'Say {{case.id}}' };
  const harnesses = {
    first: { steps: { ask } },
    second: { steps: { think: { prompt: 'Think {{case.id}}' }, ask: { ...ask, needs: ['think'] } } },
  };
  const lab = project({ 'spec.yaml': specOf('openai:m', url, {}, { harnesses }) });
  expect((await lab.run(['--reask', 'm-old'])).summary.calls).toEqual({ sent: 24, cached: 12 });
});

test('a gap across snapshots is marked as untested, and one within a snapshot still rules a harness out', async () => {
  const { state, url } = await changingServer();
  const lab = project({ 'spec.yaml': specOf('openai:m', url, { first: 'Say' }) });
  await lab.run();
  state.weights = 'new';
  const spec = specOf('openai:m', url, { first: 'Say', second: 'Tell', third: 'Ask' });
  spec.harnesses.third.output = 'not {{steps.ask.text}}';
  lab.write({ 'spec.yaml': { ...spec, composite: { quality: 1, min_quality: 0 } } });
  const { harness } = await lab.run();
  expect([harness.first, harness.second, harness.third].map((each) => each.possibly_best)).toEqual([true, true, false]);
  const { stdout } = await lab.cli(['report']);
  expect(stdout).toMatch(/second .* \+1\.000 \?/);
  expect(stdout).toContain('? no verdict');
});
