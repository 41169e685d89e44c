// NDJSON: the process is one session, and each line is a turn.
import { addAbortSignal, type Readable } from 'node:stream';
import type { Json } from '../../language/json.ts';
import { asRejection, Rejection } from './rejection.ts';
import { bodyIn, MOST_BYTES, SIZE_LIMIT, textOf, turnIn } from './request.ts';
import type { Service } from './service.ts';
import { ClientSession, type SessionEnd } from './session.ts';

const LINE_FEED = 0x0a;

/** Undefined stands for a line that was too long to keep. `readline` has no such limit. */
async function* linesOf(input: AsyncIterable<Buffer>): AsyncGenerator<Buffer | undefined> {
  let parts: Buffer[] = [];
  let bytes = 0;
  const add = (part: Buffer): void => {
    bytes += part.length;
    if (bytes <= MOST_BYTES) parts.push(part);
  };
  const take = (): Buffer | undefined => {
    const line = bytes > MOST_BYTES ? undefined : Buffer.concat(parts);
    [parts, bytes] = [[], 0];
    return line;
  };
  for await (const chunk of input) {
    let start = 0;
    for (let end = chunk.indexOf(LINE_FEED); end >= 0; end = chunk.indexOf(LINE_FEED, start)) {
      add(chunk.subarray(start, end));
      yield take();
      start = end + 1;
    }
    add(chunk.subarray(start));
  }
  yield take();
}

interface LineStreams {
  input: Readable;
  /** Gives false once nobody reads. */
  write(line: string): Promise<boolean>;
  /** No more lines are read. */
  stop: AbortSignal;
  /** The turn under way is cut off too. */
  abort: AbortSignal;
}

/** Answers each line with one line, in order. Gives why the session ended. */
export async function serveLines(service: Service, { input, write, stop, abort }: LineStreams): Promise<SessionEnd> {
  const session = new ClientSession(service.variant.gates);
  let isWoundDown = false;

  const answer = async (line: Buffer | undefined): Promise<object | undefined> => {
    let id: Json | undefined;
    try {
      if (!line) throw new Rejection('too_large', `A line may be ${SIZE_LIMIT} at most.`);
      const text = textOf(line);
      if (text.trim() === '') return undefined;
      const body = bodyIn(text);
      id = body.id;
      isWoundDown = body.wind_down === true;
      if (!isWoundDown) return { id, ...(await service.turn(session, turnIn(body), abort)) };
      session.end('wound_down');
      return { id, status: 'wound_down', session: session.view() };
    } catch (error) {
      return { id, ...asRejection(error, service.options.notify).toJSON() };
    }
  };

  try {
    for await (const line of linesOf(addAbortSignal(stop, input))) {
      const reply = await answer(line);
      const isRead = !reply || (await write(`${JSON.stringify(reply)}\n`));
      if (!isRead || isWoundDown || stop.aborted || session.ended() === 'gates.tokens') break;
    }
  } catch (error) {
    if (!stop.aborted) throw error;
  } finally {
    session.end('wound_down');
  }
  return session.ended() as SessionEnd;
}
