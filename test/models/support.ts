import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { localExecutor } from '../../src/calls/live.ts';
import { resolveModel } from '../../src/spec/compile/model.ts';

let executor = localExecutor(1);
export const callModel = (target, request, signal, session) =>
  executor.execute({ kind: 'model', target, request, session }, signal ?? new AbortController().signal);

export function closeModels() {
  const closing = executor.close();
  executor = localExecutor(1);
  return closing;
}

export function modelOf(spec, env = {}, folder = import.meta.dirname) {
  const read = (path) => readFileSync(join(folder, path), 'utf8');
  const around = {
    folder,
    env,
    read,
    fingerprint: () => ({ digest: 'code', sets: [], opened: { writes: [], reads: [] } }),
  };
  return resolveModel('default', typeof spec === 'string' ? { id: spec } : spec, around);
}

export const ask = (content = 'Hello', more = {}) => ({ messages: [{ role: 'user', content }], ...more });

/** Server-sent events, named after their `type` where they have one. */
export const sse = (...events) =>
  events
    .map(
      (event) =>
        `${event.type ? `event: ${event.type}\n` : ''}data: ${typeof event === 'string' ? event : JSON.stringify(event)}\n\n`,
    )
    .join('');

/** A loopback server. `reply` is a body, `{ status, headers, body }`, or a function of the response and the request. */
export async function wireServer(reply) {
  const requests = [];
  const server = createServer(async (incoming, response) => {
    if (incoming.url.endsWith('/api/tags')) return response.writeHead(404).end();
    const body = JSON.parse(Buffer.concat(await incoming.toArray()).toString());
    const request = { url: incoming.url, headers: incoming.headers, body };
    requests.push(request);
    const given = typeof reply === 'function' ? await reply(response, request) : reply;
    if (given === undefined) return;
    const { status = 200, headers, body: content = '' } = typeof given === 'string' ? { body: given } : given;
    const isText = typeof content === 'string';
    response.writeHead(status, { 'content-type': isText ? 'text/event-stream' : 'application/json', ...headers });
    response.end(isText ? content : JSON.stringify(content));
  });
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  onTestFinished(() => server.close().closeAllConnections());
  return { url: `http://127.0.0.1:${server.address().port}`, requests, server };
}

/** One call to a server that gives `reply`: the outcome or the error, and the request that it saw. */
export async function exchange(id, reply, request = ask(), settings = {}, env = {}) {
  const { url, requests } = await wireServer(reply);
  const model = modelOf({ id, base_url: url, ...settings }, env);
  const outcome = await callModel(model, request).catch((error) => ({ error }));
  return { ...outcome, sent: requests[0] };
}

export const said = (content, finish_reason = 'stop', usage = { prompt_tokens: 7, completion_tokens: 3 }) =>
  sse({ choices: [{ delta: { content }, finish_reason }] }, { choices: [], usage }, '[DONE]');
