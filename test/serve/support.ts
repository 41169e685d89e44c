import { request } from 'node:http';
import OpenAI from 'openai';
import { vi } from 'vitest';
import { bench } from '../support/bench-spec.ts';

export const until = (condition) => vi.waitUntil(condition, { timeout: 20_000, interval: 10 });

/** A spec whose one harness answers `case.q`. */
export const harness = (gates, answer = {}) => ({
  harnesses: { bare: { gates, steps: { answer: { prompt: '{{case.q}}', ...answer } } } },
});

/** A reply that a scripted model holds back until it is told. */
export function held() {
  const hold = {};
  hold.reply = new Promise((resolve) => Object.assign(hold, { release: resolve }));
  return hold;
}

/** The real CLI, serving a spec on loopback in front of a scripted model. */
export async function served(script, parts, { args = [], env, files } = {}) {
  const place = await bench(script, parts, files);
  const process = place.start(['serve', 'spec.yaml', '--port', '0', ...args], { env });
  await until(() => process.seen.stdout.includes('\n') || process.child.exitCode !== null);
  const url = process.seen.stdout.trim();
  if (!url) throw new Error(process.seen.stderr);

  const call = (method, path, body, options) =>
    new Promise((resolve, reject) => {
      request(new URL(path, url), { method, ...options }, async (response) =>
        resolve({ http: response.statusCode, ...JSON.parse(Buffer.concat(await response.toArray()).toString()) }),
      )
        .on('error', reject)
        .end(typeof body === 'object' && !Buffer.isBuffer(body) ? JSON.stringify(body) : body);
    });
  const turn = (body, options) => call('POST', '/v1/turns', body, options);
  const open = async () => {
    const { id } = await call('POST', '/v1/sessions');
    const path = `/v1/sessions/${id}`;
    return { id, path, say: (input) => call('POST', `${path}/turns`, { input }) };
  };
  const client = new OpenAI({ baseURL: url, apiKey: env?.HARNESSBENCH_TOKEN ?? 'unused' });
  const sent = (index = -1) =>
    place.server.requests.at(index).body.messages.map(({ role, content }) => `${role}: ${content}`);
  return { ...place, ...process, url, call, turn, open, client, sent };
}

/** Pipes lines through `serve --stdio`. An object is written as JSON. */
export async function piped(place, lines, args = []) {
  const stdin = lines.map((line) => (typeof line === 'string' ? line : JSON.stringify(line))).join('\n');
  const result = await place.cli(['serve', place.specPath ?? 'spec.yaml', '--stdio', ...args], { stdin });
  return {
    ...result,
    replies: result.stdout
      .split('\n')
      .filter(Boolean)
      .map((line) => JSON.parse(line)),
  };
}
