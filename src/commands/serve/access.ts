import type { IncomingHttpHeaders } from 'node:http';
import { isIP } from 'node:net';
import type { Environment } from '../../system/environment.ts';
import { UsageError } from '../../system/errors.ts';
import { isSameSecret } from '../../system/hash.ts';
import { hostnameOf, isLoopback, isOwnHost } from '../../system/hostnames.ts';
import { Rejection } from './rejection.ts';

/** A flag would show the token in the list of processes. */
export const TOKEN_VARIABLE = 'HARNESSBENCH_TOKEN';
const SHORTEST_TOKEN = 16;

/** Who may call the service. A call spends its operator's money. */
export class Access {
  private readonly token?: string;
  private readonly names: string[];
  private readonly isExposed: boolean;

  constructor(
    readonly host: string,
    allowedHosts: string[],
    env: Environment,
  ) {
    const token = env[TOKEN_VARIABLE];
    const fix = `Set ${TOKEN_VARIABLE} in the environment or in .env, to something like the output of \`openssl rand -hex 24\`.`;
    this.names = [host, ...allowedHosts].map((name) => hostnameOf(name).replace(/:\d+$/, ''));
    this.isExposed = !isLoopback(hostnameOf(host));
    if (!token && (this.isExposed || allowedHosts.length > 0)) {
      const flag = this.isExposed ? `--host ${host}` : '--allow-host';
      throw new UsageError({ message: `${flag} lets other machines call the service, so it needs a token`, fix });
    }
    if (token && (token.length < SHORTEST_TOKEN || /[^!-~]/.test(token)))
      throw new UsageError({ message: `a token is ${SHORTEST_TOKEN} or more ASCII characters, with no space`, fix });
    this.token = token || undefined;
  }

  get needsToken(): boolean {
    return this.token !== undefined;
  }

  /** Throws a Rejection for a request that may not pass. */
  check({ host, origin, authorization = '' }: IncomingHttpHeaders): void {
    if (!isOwnHost(host, (name) => this.isOwnName(name)))
      throw new Rejection('forbidden', 'The service does not answer to this Host. Start it with --allow-host NAME.');
    // Browsers send it with every POST and DELETE. The service has no page, so the request is from another site.
    if (origin !== undefined && origin !== `http://${host}`)
      throw new Rejection('forbidden', 'The service does not answer web pages. Call it from your server.');
    if (this.token && !isSameSecret(authorization.replace(/^bearer +/i, ''), this.token))
      throw new Rejection('unauthorized', 'Send the service’s token as `Authorization: Bearer TOKEN`.');
  }

  /** An address, unlike a name, cannot be pointed here by another site. */
  private isOwnName(name: string): boolean {
    return isLoopback(name) || this.names.includes(name) || (this.isExposed && isIP(name.replace(/^\[|\]$/g, '')) > 0);
  }
}
