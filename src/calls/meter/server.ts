// The meter's HTTP server. It finds the call that a request belongs to by the request's key, and does nothing else.
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { createServer, type IncomingMessage, type Server, type ServerResponse } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { listen } from '../../system/listen.ts';
import { type MeterLine, TAG_LENGTH } from '../../system/meter-access.ts';
import { MeterRefusal, refuse } from './refusal.ts';
import { meteredEnvironment, type VariableFilter } from './variables.ts';

export type Handler = (request: IncomingMessage, response: ServerResponse) => void;

/** A request never times out here, and a connection that we closed as idle could cross a client's next request. */
const NO_TIMEOUTS = { requestTimeout: 0, keepAliveTimeout: 0 };

const NO_KEY = new MeterRefusal(
  401,
  'The meter takes only the key that it gave the code, and only while a trial is under way. Read the key from ' +
    'OPENAI_API_KEY, ANTHROPIC_API_KEY or GOOGLE_API_KEY, and do not let a `.env` file override it.',
);

const NOT_ITS_TRIAL = new MeterRefusal(400, 'This call comes from work that an earlier trial left running.');

function keysOf({ headers, url = '' }: IncomingMessage): string[] {
  const bearer = headers.authorization?.replace(/^bearer\s+/i, '');
  return [bearer, headers['x-api-key'], headers['x-goog-api-key'], /[?&]key=([\w-]+)/.exec(url)?.[1]].map(String);
}

const untagged = (key: string): string => key.slice(0, -TAG_LENGTH);

export class MeterServer {
  private readonly keys = new WeakMap<MeterLine, string>();
  private readonly leases = new Map<unknown, Handler>();
  private readonly guards = new Map<string, (tag: string) => boolean>();
  private readonly servers: Server[] = [];
  private origin = '';
  private socketFolder?: string;
  private socketPath?: Promise<string>;
  readonly ready = listen(this.newServer(), 0).then((origin) => {
    this.origin = origin;
  });

  newLine(filter: VariableFilter): MeterLine {
    const key = `meter-${randomBytes(24).toString('hex')}`;
    const line: MeterLine = {
      env: (base, origin = this.origin) => meteredEnvironment(base, filter, origin, key + '0'.repeat(TAG_LENGTH)),
      url: (origin = this.origin) => `${origin}/v1`,
      guard: (mayCall) => {
        this.guards.set(key, mayCall);
        return () => void this.guards.delete(key);
      },
    };
    this.keys.set(line, key);
    return line;
  }

  /** Gives the function that ends the lease. */
  lease(line: MeterLine, handler: Handler): () => void {
    const key = this.keys.get(line);
    this.leases.set(key, handler);
    // A process may be leased to its next call before its last one has wound up.
    return () => void (this.leases.get(key) === handler && this.leases.delete(key));
  }

  socket(): Promise<string> {
    this.socketPath ??= (async () => {
      this.socketFolder = mkdtempSync(join(tmpdir(), 'harnessbench-meter-'));
      const path = join(this.socketFolder, 'socket');
      await once(this.newServer().listen(path), 'listening');
      return path;
    })();
    return this.socketPath;
  }

  close(): void {
    for (const server of this.servers) server.close().closeAllConnections();
    if (this.socketFolder) rmSync(this.socketFolder, { recursive: true, force: true });
  }

  private newServer(): Server {
    const server = createServer(NO_TIMEOUTS, (request, response) => {
      const key =
        keysOf(request).find((given) => this.leases.has(untagged(given)) || this.guards.has(untagged(given))) ?? '';
      const handle = this.leases.get(untagged(key));
      const mayCall = request.method === 'POST' ? this.guards.get(untagged(key)) : undefined;
      const isAllowed = mayCall?.(key.slice(-TAG_LENGTH)) ?? true;
      if (handle && isAllowed) handle(request, response);
      else refuse(response, handle ? NOT_ITS_TRIAL : NO_KEY);
    });
    this.servers.push(server);
    return server;
  }
}
