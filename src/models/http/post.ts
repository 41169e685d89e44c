import { type Dispatcher, errors } from 'undici';
import { parseJson } from '../../language/json.ts';
import { TIMED_OUT, watch } from '../../system/interruption.ts';
import { type Parser, ReportedFailure } from '../protocols/protocol.ts';
import type { Endpoint } from '../types.ts';

type Headers = ReportedFailure['headers'];

/** Milliseconds from sending a request. */
export interface Timing {
  lastByteMs: number;
  firstTokenMs?: number;
}

const LONGEST_ERROR_BODY = 65_536;
/** Bounds a proxy's tunnel as well, which undici's own limit does not. */
const CONNECT_TIMEOUT_MS = 30_000;

class ResponseHandler implements Dispatcher.DispatchHandler {
  private controller?: Dispatcher.DispatchController;
  private parser?: Parser;
  private startedAt = 0;
  private firstTokenMs?: number;
  private refusal?: { status: number; headers: Headers; chunks: Buffer[]; bytes: number };
  private settled = false;
  private unwatch: () => void;

  constructor(
    private readonly openParser: () => Parser,
    private readonly resolve: (timing: Timing) => void,
    private readonly reject: (reason: unknown) => void,
    private readonly timeoutMs: number,
    private readonly signal: AbortSignal | undefined,
  ) {
    this.unwatch = watch(CONNECT_TIMEOUT_MS, signal, (reason) =>
      this.fail(reason === TIMED_OUT ? new errors.ConnectTimeoutError() : reason),
    );
  }

  /** The clock starts on a connected socket: only the first calls pay for a handshake, whichever harness they are of. */
  onRequestStart(controller: Dispatcher.DispatchController): void {
    if (this.settled) {
      controller.abort(new errors.RequestAbortedError());
      return;
    }
    this.controller = controller;
    this.startedAt = performance.now();
    this.unwatch();
    this.unwatch = watch(this.timeoutMs, this.signal, (reason) => this.fail(reason));
  }

  onResponseStart(_: unknown, status: number, headers: Headers): void {
    if (status >= 300) this.refusal = { status, headers, chunks: [], bytes: 0 };
  }

  onResponseData(_: unknown, chunk: Buffer): void {
    const { refusal } = this;
    try {
      if (!refusal) {
        this.parser ??= this.openParser();
        this.parser.write(chunk);
        if (this.firstTokenMs === undefined && this.parser.hasStreamedOutput) {
          this.firstTokenMs = performance.now() - this.startedAt;
        }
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
    const lastByteMs = performance.now() - this.startedAt;
    this.controller = undefined;
    try {
      if (this.refusal) throw this.reported();
      (this.parser ?? this.openParser()).end();
      this.unwatch();
      this.resolve({ lastByteMs, firstTokenMs: this.firstTokenMs });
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
    const whole = Buffer.concat(this.refusal.chunks).toString();
    // A cut body may end in half a key, which redaction would miss.
    const text = this.refusal.bytes > LONGEST_ERROR_BODY ? whole.slice(0, whole.lastIndexOf(' ') + 1) : whole;
    return new ReportedFailure(parseJson(text) ?? text, this.refusal.status, this.refusal.headers);
  }

  private fail(reason: unknown): void {
    if (this.settled) return;
    this.settled = true;
    this.unwatch();
    this.reject(reason);
    this.controller?.abort(new errors.RequestAbortedError());
  }
}

/**
 * Sends a POST, or a GET where there is no `body`, and follows no redirect. The response goes to a parser that is
 * opened as it arrives. Rejects with `TIMED_OUT`, the signal's reason, a `ReportedFailure`, or the error of the socket
 * or the parser.
 */
export function post(
  dispatcher: Dispatcher,
  { origin, path, headers }: Endpoint,
  body: string | undefined,
  openParser: () => Parser,
  timeoutMs: number,
  signal: AbortSignal | undefined,
): Promise<Timing> {
  return new Promise((resolve, reject) => {
    const handler = new ResponseHandler(openParser, resolve, reject, timeoutMs, signal);
    const method = body === undefined ? 'GET' : 'POST';
    // Requests are not pipelined, so none needs to block its connection.
    dispatcher.dispatch({ origin, path, method, headers, body, blocking: false }, handler);
  });
}
