import { createServer } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { onTestFinished } from 'vitest';

const words = (text) => text.split(/\s+/).filter(Boolean).length;

/**
 * A scripted Chat Completions server on loopback. It counts a word as a token.
 * `script(request)` gets `{ body, headers, model, prompt, system, all, index }` and gives a text, or
 * `{ text | json, reasoning, toolCalls: [{ name, arguments }], finish, usage, delay }`, or `{ status, body, headers }`.
 */
export async function chatServer(script = () => 'ok') {
  const requests = [];
  const load = { now: 0, peak: 0 };
  const server = createServer(async (incoming, response) => {
    const body = JSON.parse(Buffer.concat(await incoming.toArray()).toString());
    const contentOf = (role) => body.messages.findLast((message) => message.role === role)?.content ?? '';
    const request = {
      body,
      headers: incoming.headers,
      model: body.model,
      prompt: contentOf('user'),
      system: contentOf('system'),
      all: body.messages.map((message) => message.content ?? '').join('\n'),
      index: requests.length,
    };
    requests.push(request);
    load.peak = Math.max(load.peak, ++load.now);
    const scripted = await script(request);
    const reply = typeof scripted === 'string' ? { text: scripted } : scripted;
    if (reply.delay) await sleep(reply.delay);
    load.now--;
    if (reply.status) {
      response.writeHead(reply.status, { 'content-type': 'application/json', ...reply.headers });
      response.end(JSON.stringify(reply.body ?? { error: { message: 'scripted failure' } }));
      return;
    }
    const content = 'json' in reply ? JSON.stringify(reply.json) : (reply.text ?? '');
    const { input, output } = reply.usage ?? { input: words(request.all), output: words(content) };
    request.tokens = input + output;
    const usage = reply.usage === null ? undefined : { prompt_tokens: input, completion_tokens: output };
    const tool_calls = reply.toolCalls?.map((call, index) => ({
      index,
      id: `call_${index}`,
      type: 'function',
      function: {
        name: call.name,
        arguments: typeof call.arguments === 'string' ? call.arguments : JSON.stringify(call.arguments),
      },
    }));
    const message = { role: 'assistant', content, reasoning: reply.reasoning, tool_calls };
    const finish_reason = reply.finish ?? (tool_calls ? 'tool_calls' : 'stop');
    if (!body.stream) {
      response.writeHead(200, { 'content-type': 'application/json' });
      response.end(JSON.stringify({ model: body.model, choices: [{ index: 0, message, finish_reason }], usage }));
      return;
    }
    const events = [
      { model: body.model, choices: [{ index: 0, delta: message, finish_reason }] },
      { choices: [], usage },
    ];
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    response.end(`${events.map((event) => `data: ${JSON.stringify(event)}\n\n`).join('')}data: [DONE]\n\n`);
  });
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  onTestFinished(() => server.close().closeAllConnections());
  const url = `http://127.0.0.1:${server.address().port}/v1`;
  return {
    url,
    requests,
    load,
    model: (name = 'writer', settings = {}) => ({ id: `openai:${name}`, base_url: url, ...settings }),
  };
}

/** The names of the criteria that a request asks a judge about, or undefined where it is not a judge's. */
export function judgedCriteria(request) {
  if (!request.system.startsWith('You grade one output')) return undefined;
  return Object.keys(request.body.response_format.json_schema.schema.properties);
}

/** The text that a judge's request puts up for grading. */
export function judgedOutput(request) {
  return /<output-(\w+)>\n(.*)\n<\/output-\1>/s.exec(request.all)[2];
}

/** A judge's reply that gives each criterion `score`, or `score(name)`: a level, points, or 1 and 0 for yes and no. */
export function verdict(request, score) {
  const scoreOf = typeof score === 'function' ? score : () => score;
  return {
    json: Object.fromEntries(
      judgedCriteria(request).map((name) => [name, { reason: `on ${name}`, score: scoreOf(name) }]),
    ),
  };
}
