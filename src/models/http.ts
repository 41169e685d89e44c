import { Agent, type Dispatcher, EnvHttpProxyAgent } from 'undici';
import { parseJson } from '../json.ts';
import type { BodyParser } from './body.ts';
import { watch } from './interruption.ts';
import { ReportedFailure } from './protocols/protocol.ts';
import { isLoopback } from './providers.ts';
import type { Endpoint } from './types.ts';

type Headers = ReportedFailure['headers'];

const LONGEST_ERROR_BODY = 65_536;
/** A model may think for minutes before its first byte, so the only deadline is the model's `timeout`. */
const NO_IDLE_LIMITS = { headersTimeout: 0, bodyTimeout: 0 };

const dispatchers = new Map<string, Dispatcher>();

function dispatcherFor(origin: string): Dispatcher {
  let dispatcher = dispatchers.get(origin);
  if (!dispatcher) {
    // A proxy's loopback is not ours.
    const direct = isLoopback(new URL(origin).hostname);
    dispatcher = direct ? new Agent(NO_IDLE_LIMITS) : new EnvHttpProxyAgent(NO_IDLE_LIMITS);
    dispatchers.set(origin, dispatcher);
  }
  return dispatcher;
}

export async function closeConnections(): Promise<void> {
  const open = [...dispatchers.values()];
  dispatchers.clear();
  await Promise.all(open.map((dispatcher) => dispatcher.destroy()));
}

class Exchange implements Dispatcher.DispatchHandler {
  private controller?: Dispatcher.DispatchController;
  private startedAt = 0;
  private refusal?: { status: number; headers: Headers; chunks: Buffer[]; bytes: number };
  private settled = false;
  private readonly unwatch: () => void;

  constructor(
    private readonly parser: BodyParser,
    private readonly resolve: (durationMs: number) => void,
    private readonly reject: (reason: unknown) => void,
    timeoutMs: number,
    signal: AbortSignal | undefined,
  ) {
    this.unwatch = watch(timeoutMs, signal, (reason) => this.fail(reason));
  }

  /** The clock starts on a connected socket: only the first calls pay for a handshake, whichever harness they are of. */
  onRequestStart(controller: Dispatcher.DispatchController): void {
    this.controller = controller;
    this.startedAt = performance.now();
    if (this.settled) controller.abort(new Error('The call was given up.'));
  }

  onResponseStart(_: unknown, status: number, headers: Headers): void {
    if (status >= 300) this.refusal = { status, headers, chunks: [], bytes: 0 };
  }

  onResponseData(_: unknown, chunk: Buffer): void {
    const { refusal } = this;
    try {
      if (!refusal) {
        this.parser.write(chunk);
        return;
      }
      refusal.chunks.push(chunk);
      refusal.bytes += chunk.length;
      if (refusal.bytes > LONGEST_ERROR_BODY) this.fail(this.reported());
    } catch (error) {
      this.fail(error);
    }
  }

  onResponseEnd(): void {
    const durationMs = performance.now() - this.startedAt;
    this.controller = undefined;
    try {
      if (this.refusal) throw this.reported();
      this.parser.end();
      this.unwatch();
      this.resolve(durationMs);
    } catch (error) {
      this.fail(error);
    }
  }

  onResponseError(_: unknown, error: unknown): void {
    this.controller = undefined;
    this.fail(this.reported() ?? error);
  }

  private reported(): ReportedFailure | undefined {
    if (!this.refusal) return undefined;
    const text = Buffer.concat(this.refusal.chunks).toString();
    return new ReportedFailure(parseJson(text) ?? text, this.refusal.status, this.refusal.headers);
  }

  private fail(reason: unknown): void {
    if (this.settled) return;
    this.settled = true;
    this.unwatch();
    this.reject(reason);
    this.controller?.abort(new Error('The call was given up.'));
  }
}

/**
 * Posts `body`, writes the response to `parser` and gives the milliseconds that it took. Rejects with `TIMED_OUT`, the
 * signal's reason, a `ReportedFailure`, or the error of the socket or the parser. Redirects are not followed.
 */
export function post(
  { origin, path, headers }: Endpoint,
  body: string,
  parser: BodyParser,
  timeoutMs: number,
  signal: AbortSignal | undefined,
): Promise<number> {
  return new Promise((resolve, reject) => {
    const dispatcher = dispatcherFor(origin);
    const exchange = new Exchange(parser, resolve, reject, timeoutMs, signal);
    dispatcher.dispatch({ origin, path, method: 'POST', headers, body }, exchange);
  });
}
