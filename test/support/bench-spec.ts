import { chatServer } from './chat-server.ts';
import { project } from './project.ts';

/** A scripted server and a project with one small spec for it. `parts` lie over the spec; a function of the server may give them. */
export async function bench(script, parts = {}, files = {}) {
  const server = await chatServer(script);
  const spec = {
    models: { default: server.model('writer'), judge: server.model('grader') },
    cases: [{ id: 'one', q: 'question' }],
    rubric: { criteria: { ok: { type: 'contains', value: 'ok' } } },
    repeat: 1,
    harnesses: { bare: { steps: { answer: { prompt: '{{case.q}}' } } } },
    ...(typeof parts === 'function' ? parts(server) : parts),
  };
  const folder = project({ 'spec.yaml': spec, ...files });
  const show = async (...args) => JSON.parse((await folder.cli(['show', '--json', ...args])).stdout);
  return { ...folder, server, spec, show, prompts: () => server.requests.map(({ prompt }) => prompt) };
}
