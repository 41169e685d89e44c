import { StringDecoder } from 'node:string_decoder';
import { isRecord, parseJson } from '../../language/json.ts';
import { CallError } from '../../system/errors.ts';
import { TIMED_OUT } from '../../system/interruption.ts';
import { connectionFailure } from '../failures.ts';
import type { Connections } from '../http/connections.ts';
import { post } from '../http/post.ts';
import { LONGEST_REPLY, tooLarge } from '../limits.ts';
import { ReportedFailure } from '../protocols/protocol.ts';
import type { Endpoint, Model } from '../types.ts';

const QUERY_TIMEOUT_MS = 120_000;
/** For hundreds of megabytes on a slow line. */
const TRANSFER_TIMEOUT_MS = 3_600_000;
const MODEL_PATH = /\/(?:chat\/completions|responses|messages)$/;

/** Single requests to the batch API beside a model's endpoint. Each rejects with a CallError or a ReportedFailure. */
export class BatchClient {
  constructor(
    private readonly model: Model,
    private readonly endpoint: Endpoint,
    private readonly connections: Connections,
    private readonly signal: AbortSignal,
  ) {}

  get<T>(path: string): Promise<T> {
    return this.json(path, undefined, QUERY_TIMEOUT_MS);
  }

  post<T>(path: string, body: string, type = 'application/json'): Promise<T> {
    return this.json(path, { body, type }, TRANSFER_TIMEOUT_MS);
  }

  /** Hands on the values of a JSONL file as they arrive. */
  async download(path: string, take: (values: unknown[]) => void): Promise<void> {
    let held = '';
    const onText = (text: string): void => {
      const lines = text.includes('\n') ? (held + text).split('\n') : [held + text];
      held = lines.pop() as string;
      if (held.length > LONGEST_REPLY) throw tooLarge(LONGEST_REPLY);
      take(lines.filter((line) => line.trim()).map(objectIn));
    };
    await this.send(path, undefined, TRANSFER_TIMEOUT_MS, onText);
    onText('\n');
  }

  private async json<T>(path: string, sent: { body: string; type: string } | undefined, timeoutMs: number): Promise<T> {
    let text = '';
    await this.send(path, sent, timeoutMs, (more) => {
      text += more;
      if (text.length > LONGEST_REPLY) throw tooLarge(LONGEST_REPLY);
    });
    return objectIn(text) as T;
  }

  private async send(
    path: string,
    sent: { body: string; type: string } | undefined,
    timeoutMs: number,
    onText: (text: string) => void,
  ): Promise<void> {
    const { model, endpoint, connections, signal } = this;
    const own = new URL(endpoint.origin + endpoint.path);
    const url = new URL(own.origin + own.pathname.replace(MODEL_PATH, '') + path);
    for (const [name, value] of own.searchParams) url.searchParams.append(name, value);
    const headers = { ...endpoint.headers, ...(sent && { 'content-type': sent.type }) };
    const decoder = new StringDecoder();
    let fault: unknown;
    const write = (chunk: Buffer): void => {
      try {
        onText(decoder.write(chunk));
      } catch (error) {
        fault = error;
        throw error;
      }
    };
    const parser = { hasStreamedOutput: false, write, end() {} };
    const target = { origin: url.origin, path: url.pathname + url.search, headers };
    try {
      await post(connections.dispatcher, target, sent?.body, () => parser, timeoutMs, signal);
    } catch (error) {
      if (error === TIMED_OUT) throw new CallError('transient', 'The batch API gave no answer.');
      if (error === fault || error instanceof ReportedFailure || signal.aborted) throw error;
      throw connectionFailure(model, error, connections.hasAnswered);
    }
    connections.hasAnswered = true;
  }
}

function objectIn(text: string): unknown {
  const value = parseJson(text);
  if (isRecord(value)) return value;
  throw new CallError('transient', 'The batch API’s answer is not JSON, or was cut short.');
}
