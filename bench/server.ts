import { once } from 'node:events';
import { createServer, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { prose } from './text.ts';

/** Every reply holds it, so every tool's check must pass. */
export const NEEDLE = 'ANSWER';
const REPLY_CHARACTERS = 1000;
const STREAMED_PARTS = 4;
const TEXT = prose(-2, 300_000);

export interface Server {
  url: string;
  delayMs: number;
  /** Asked of each request. One that it does not allow gets a 429, and is not counted. */
  allows?(): boolean;
  /** Gives the reply to a prompt, in place of the usual text. */
  script?(prompt: string): string;
  /** Since the start: requests, and the bytes of their bodies. */
  calls: number;
  bytes: number;
  close(): void;
}

interface ChatRequest {
  model: string;
  messages: { content: string }[];
  stream?: boolean;
  response_format?: { json_schema?: { schema: { properties: object } } };
}

/** A Chat Completions server that does as little as it can. It streams when asked to. */
export async function startServer(): Promise<Server> {
  const http = createServer({ keepAliveTimeout: 60_000 }, (incoming, response) => {
    const chunks: Buffer[] = [];
    incoming.on('data', (chunk) => chunks.push(chunk));
    incoming.on('end', () => {
      if (!incoming.url?.endsWith('/chat/completions')) return void response.writeHead(404).end();
      if (server.allows?.() === false) return void response.writeHead(429, { 'retry-after': '1' }).end();
      const body = Buffer.concat(chunks);
      const serial = server.calls++;
      server.bytes += body.length;
      const send = (): void => reply(response, JSON.parse(body.toString()), body.length, serial, server.script);
      if (server.delayMs > 0) setTimeout(send, server.delayMs);
      else send();
    });
  });
  await once(http.listen(0, '127.0.0.1'), 'listening');
  const server: Server = {
    url: `http://127.0.0.1:${(http.address() as AddressInfo).port}/v1`,
    delayMs: 0,
    calls: 0,
    bytes: 0,
    close: () => http.close().closeAllConnections(),
  };
  return server;
}

function reply(
  response: ServerResponse,
  request: ChatRequest,
  bytes: number,
  serial: number,
  script: Server['script'],
): void {
  const content = script?.(request.messages.at(-1)?.content ?? '') ?? contentFor(request, serial);
  const [input, output] = [bytes >> 2, content.length >> 2];
  const usage = { prompt_tokens: input, completion_tokens: output, total_tokens: input + output };
  const common = { id: `chatcmpl-${serial}`, created: 0, model: request.model };
  if (!request.stream) {
    const choices = [{ index: 0, message: { role: 'assistant', content }, finish_reason: 'stop' }];
    response.setHeader('content-type', 'application/json');
    response.end(JSON.stringify({ ...common, object: 'chat.completion', choices, usage }));
    return;
  }
  const event = (fields: object): string =>
    `data: ${JSON.stringify({ ...common, object: 'chat.completion.chunk', ...fields })}\n\n`;
  const size = Math.ceil(content.length / STREAMED_PARTS);
  let stream = '';
  for (let at = 0; at < content.length; at += size) {
    const finish_reason = at + size < content.length ? null : 'stop';
    stream += event({ choices: [{ index: 0, delta: { content: content.slice(at, at + size) }, finish_reason }] });
  }
  response.setHeader('content-type', 'text/event-stream');
  response.end(`${stream}${event({ choices: [], usage })}data: [DONE]\n\n`);
}

/** A judge gets full marks for each criterion in its schema. No two other replies are alike, so a store keeps each. */
function contentFor({ response_format }: ChatRequest, serial: number): string {
  const start = (serial * 1009) % (TEXT.length - REPLY_CHARACTERS);
  const text = `${NEEDLE} ${serial} ${TEXT.slice(start, start + REPLY_CHARACTERS)}`.slice(0, REPLY_CHARACTERS);
  const criteria = response_format?.json_schema?.schema.properties;
  if (!criteria) return text;
  const verdicts = Object.keys(criteria).map((name) => [name, { reason: text.slice(0, 150), score: 1 }]);
  return JSON.stringify(Object.fromEntries(verdicts));
}
