import { randomUUID } from 'node:crypto';
import { createParser } from 'eventsource-parser';
import { parseJson } from '../../language/json.ts';
import { connectionFailure, replyOrThrow } from '../../models/failures.ts';
import { connectionsTo } from '../../models/http/connections.ts';
import { post } from '../../models/http/post.ts';
import { LONGEST_REPLY, tooLarge } from '../../models/limits.ts';
import { type Parser, ReportedFailure } from '../../models/protocols/protocol.ts';
import type { Model, ModelOutcome, ModelRequest } from '../../models/types.ts';
import type { App } from '../../models/user-code.ts';
import { CallError } from '../../system/errors.ts';
import { TIMED_OUT } from '../../system/interruption.ts';
import type { Resources } from '../../system/resources.ts';
import { inputOf, outcomeOf, timedOut } from '../answer.ts';

function eventsIn(text: string): unknown[] {
  const events: unknown[] = [];
  const parser = createParser({
    onEvent({ event, data }) {
      if (event === 'error') throw new ReportedFailure(parseJson(data) ?? data);
      if (data !== '[DONE]') events.push(parseJson(data) ?? data);
    },
  });
  parser.feed(`${text}\n\n`);
  return events;
}

/** JSON as its value, a stream of events or JSON lines as the list of them, and anything else as text. */
function responseIn(text: string): unknown {
  const whole = /^\s*["[{]/.test(text) ? parseJson(text) : undefined;
  if (whole !== undefined) return whole;
  if (/^(data|event|id|retry)?:/.test(text) && /^data:/m.test(text)) return eventsIn(text);
  const lines = text.startsWith('{') ? text.trim().split(/\n+/).map(parseJson) : [undefined];
  return lines.includes(undefined) ? text : lines;
}

class WholeBody implements Parser {
  readonly hasStreamedOutput = false;
  response: unknown;
  private readonly chunks: Buffer[] = [];
  private bytes = 0;

  write(chunk: Buffer): void {
    this.bytes += chunk.length;
    if (this.bytes > LONGEST_REPLY) throw tooLarge(LONGEST_REPLY);
    this.chunks.push(chunk);
  }

  end(): void {
    this.response = responseIn(new TextDecoder().decode(Buffer.concat(this.chunks)));
  }
}

export async function callApp(
  model: Model,
  app: App,
  request: ModelRequest,
  resources: Resources,
  signal: AbortSignal | undefined,
  session: string = randomUUID(),
): Promise<ModelOutcome> {
  const { messages } = inputOf(request, session);
  const input = request.messages.findLast(({ role }) => role === 'user')?.content ?? '';
  const endpoint = app.endpointFor(session);
  const connections = connectionsTo(endpoint.origin, resources);
  const [sent, received] = [app.write({ input, messages, session }), new WholeBody()];
  const startedAt = performance.now();
  let durationMs: number;
  try {
    durationMs = (await post(connections.dispatcher, endpoint, sent, () => received, model.timeoutMs, signal))
      .lastByteMs;
  } catch (error) {
    if (error === TIMED_OUT) return timedOut(model);
    if (error instanceof CallError || (signal?.aborted && error === signal.reason)) throw error;
    if (!(error instanceof ReportedFailure)) throw connectionFailure(model, error, connections.hasAnswered);
    const result = replyOrThrow(model, request, error);
    return { result, usage: null, cost: null, durationMs: Math.round(performance.now() - startedAt) };
  }
  connections.hasAnswered = true;
  try {
    return outcomeOf(model, request, { answer: app.read(received.response), durationMs });
  } catch (error) {
    // The app has done its work, at a cost that we cannot read.
    throw error instanceof CallError ? new CallError(error.kind, error.message, undefined, null) : error;
  }
}
