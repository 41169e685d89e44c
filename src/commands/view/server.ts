import { randomBytes } from 'node:crypto';
import { createServer, type IncomingMessage } from 'node:http';
import { pageOf } from '../../report/html/page.ts';
import type { RunsFolder } from '../../store/folder.ts';
import { messageOf, UsageError } from '../../system/errors.ts';
import { isSameSecret } from '../../system/hash.ts';
import { isOwnHost, LOOPBACK } from '../../system/hostnames.ts';
import { listen } from '../../system/listen.ts';
import { answer } from './api.ts';
import { Catalogue } from './catalogue.ts';

const USUAL_PORT = 7431;

const HEADERS = {
  'cache-control': 'no-store',
  'content-security-policy': "frame-ancestors 'none'",
  'cross-origin-resource-policy': 'same-origin',
  'referrer-policy': 'no-referrer',
  'x-content-type-options': 'nosniff',
};

type Reply = [status: number, body: string, type?: string];

async function reply(
  request: IncomingMessage,
  secret: string,
  catalogue: Catalogue,
  page: string,
  signal: AbortSignal,
): Promise<Reply> {
  if (!isOwnHost(request.headers.host)) return [403, 'The viewer answers only at localhost or 127.0.0.1.'];
  if (request.method !== 'GET' && request.method !== 'HEAD') return [405, 'The viewer only reads.'];
  try {
    const { pathname, searchParams } = new URL(`http://${LOOPBACK}${request.url}`);
    const [, given = '', path = ''] = /^\/([^/]*)(\/.*)$/.exec(pathname) ?? [];
    if (!isSameSecret(given, secret))
      return [403, 'Open the whole address that `harnessbench view` printed when it started.'];
    if (path === '/') return [200, page, 'text/html'];
    const found = await answer(catalogue, path.replace(/^\/api\//, ''), searchParams, signal);
    return found === undefined ? [404, 'There is no such page.'] : [200, JSON.stringify(found), 'application/json'];
  } catch (error) {
    return [error instanceof UsageError ? 400 : 500, messageOf(error)];
  }
}

interface Viewer {
  url: string;
  close(): void;
}

/**
 * Serves the page and the folder's runs. Every account on the machine can reach the port, so the address starts with a
 * secret. A cookie would not do: browsers send it to every port of the host.
 */
export async function startViewer(folder: RunsFolder, port?: number): Promise<Viewer> {
  const catalogue = new Catalogue(folder);
  const page = pageOf();
  const secret = randomBytes(16).toString('hex');
  const server = createServer(async (request, response) => {
    const interest = new AbortController();
    response.on('close', () => interest.abort());
    const [status, body, type = 'text/plain'] = await reply(request, secret, catalogue, page, interest.signal);
    response.writeHead(status, { ...HEADERS, 'content-type': `${type}; charset=utf-8` }).end(body);
  });
  // The usual port suits a standing SSH tunnel. Where it is taken, any free one will do.
  const origin = await (port === undefined
    ? listen(server, USUAL_PORT).catch(() => listen(server, 0))
    : listen(server, port));
  return {
    url: `${origin}/${secret}/`,
    close: () => server.close().closeAllConnections(),
  };
}
