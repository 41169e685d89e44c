import { Agent, type Dispatcher, EnvHttpProxyAgent } from 'undici';
import { CallError } from '../../system/errors.ts';
import { isLoopback } from '../../system/hostnames.ts';
import type { Resources } from '../../system/resources.ts';

/** A model may think for minutes before its first byte, so the only deadline is the model's `timeout`. */
const NO_IDLE_LIMITS = { headersTimeout: 0, bodyTimeout: 0 };

/** As for curl, an address without a scheme is that of an HTTP proxy. */
function proxyIn(variable: string): string | undefined {
  const address = (process.env[variable] ?? process.env[variable.toUpperCase()])?.trim();
  return address && !address.includes('://') ? `http://${address}` : address;
}

function throughProxy(): Dispatcher {
  const proxies = { httpProxy: proxyIn('http_proxy'), httpsProxy: proxyIn('https_proxy') };
  try {
    // Many proxies tunnel to port 443 only, so plain HTTP is forwarded instead.
    return new EnvHttpProxyAgent({ ...NO_IDLE_LIMITS, ...proxies, proxyTunnel: false });
  } catch {
    throw new CallError(
      'model',
      'HTTPS_PROXY or HTTP_PROXY is not a URL. Write it in full, such as `http://proxy:3128`.',
    );
  }
}

/** One session's connections to one origin. */
export class Connections {
  readonly dispatcher: Dispatcher;
  /** A server that answered and now refuses connections is restarting, and is worth another try. */
  hasAnswered = false;

  constructor(origin: string) {
    // A proxy's loopback is not ours.
    this.dispatcher = isLoopback(new URL(origin).hostname) ? new Agent(NO_IDLE_LIMITS) : throughProxy();
  }

  close(): Promise<void> {
    return this.dispatcher.destroy();
  }
}

export function connectionsTo(origin: string, resources: Resources): Connections {
  return resources.of(origin, () => new Connections(origin));
}
