import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { unescape as decodePath } from 'node:querystring';
import type { JsonObject } from '../../language/json.ts';
import { listen } from '../../system/listen.ts';
import { readBody } from '../../system/request-body.ts';
import type { Access } from './access.ts';
import { asRejection, Rejection } from './rejection.ts';
import { badRequest, bodyIn, MOST_BYTES, SIZE_LIMIT, textOf } from './request.ts';
import { type HttpRoute, type ResponseBody, routesOf } from './routes.ts';
import type { Service } from './service.ts';
import { type SessionLimits, Sessions } from './sessions.ts';

/** For a request to arrive in, and for a connection to stay idle: longer than a load balancer's minute. */
const SERVER_LIMITS = { requestTimeout: 60_000, headersTimeout: 20_000, keepAliveTimeout: 65_000 };
const GONE = badRequest('The client went away.');
const TOO_LARGE = new Rejection('too_large', `A body may be ${SIZE_LIMIT} at most.`);

async function bodyOf(request: IncomingMessage): Promise<JsonObject> {
  return bodyIn(textOf(await readBody(request, MOST_BYTES, { tooLarge: TOO_LARGE, brokenOff: GONE })));
}

function dispatch(
  routes: HttpRoute[],
  request: IncomingMessage,
  signal: AbortSignal,
): ResponseBody | Promise<ResponseBody> {
  const [path = ''] = (request.url ?? '').split('?');
  const [pattern, methods] = routes.find(([pattern]) => pattern.test(path)) ?? [];
  if (!pattern || !methods)
    throw new Rejection('not_found', 'There is no such path. Try /v1/turns, /v1/sessions or /v1/chat/completions.');
  const handle = methods[request.method ?? ''];
  if (!handle) throw new Rejection('method_not_allowed', `This path takes ${Object.keys(methods).join(' or ')}.`);
  const name = decodePath(pattern.exec(path)?.[1] ?? '');
  return handle({
    name,
    sessionId: request.headers['x-session-id'] as string | undefined,
    body: () => bodyOf(request),
    signal,
  });
}

function send(response: ServerResponse, answer: ResponseBody): void {
  const isEvents = typeof answer === 'string';
  response.statusCode = answer instanceof Rejection ? answer.status : 200;
  // The models' calls have had their retries, and OpenAI's clients would pay for the whole turn twice more.
  if (answer instanceof Rejection && ['upstream', 'internal'].includes(answer.code))
    response.setHeader('x-should-retry', 'false');
  response.setHeader('content-type', `${isEvents ? 'text/event-stream' : 'application/json'}; charset=utf-8`);
  response.setHeader('cache-control', 'no-store').setHeader('x-content-type-options', 'nosniff');
  response.end(isEvents ? answer : `${JSON.stringify(answer)}\n`);
}

interface HttpOptions extends SessionLimits {
  access: Access;
  port: number;
  onListening(origin: string): void;
  /** No more requests are taken. */
  stop: AbortSignal;
  /** The turns under way are cut off too. */
  abort: AbortSignal;
}

/** Serves until it is stopped, and the last turn has been answered. */
export async function serveHttp(service: Service, options: HttpOptions): Promise<void> {
  const { access, port, stop, abort } = options;
  const { notify } = service.options;
  const sessions = new Sessions(service.variant.gates, options);
  const routes = routesOf(service, sessions);
  const underWay = new Set<AbortController>();

  const server = createServer(SERVER_LIMITS, async (request, response) => {
    const interest = new AbortController();
    underWay.add(interest);
    response.on('close', () => {
      interest.abort(GONE);
      underWay.delete(interest);
      if (stop.aborted && underWay.size === 0) server.closeAllConnections();
    });
    try {
      access.check(request.headers);
      if (stop.aborted) throw new Rejection('shutting_down', 'The service is shutting down.');
      send(response, await dispatch(routes, request, interest.signal));
    } catch (error) {
      if (error instanceof Rejection && error.code === 'upstream') notify(error.message);
      send(response, asRejection(error, notify));
    }
  });
  abort.addEventListener('abort', () => {
    for (const interest of underWay) interest.abort(abort.reason);
    // After their answers have been written.
    setImmediate(() => server.closeAllConnections());
  });

  options.onListening(await listen(server, port, access.host));
  if (!stop.aborted) await once(stop, 'abort');
  server.close();
  if (underWay.size === 0) server.closeAllConnections();
  await once(server, 'close');
  sessions.close();
}
