// Runs an agent or a command with the meter at hand, and makes one outcome of it and its inner calls.
import type { Metering } from '../../models/types.ts';
import { totalOf } from '../../plan/children.ts';
import { type Call, meterOf, type Outcome } from '../../plan/effects.ts';
import { CallError } from '../../system/errors.ts';
import { extendTimeouts } from '../../system/interruption.ts';
import type { MeterAccess, TimeRange } from '../../system/meter-access.ts';
import type { Resources } from '../../system/resources.ts';
import { InnerFailure } from '../failed.ts';
import { InnerCalls } from './inner-calls.ts';
import { MeterServer } from './server.ts';
import { layOut } from './timeline.ts';

/** Code that has been refused gets this long to end by itself, which saves starting its process again. */
const GRACE_MS = 500;
const CUT_SHORT = new Error('The meter has ended this call.');

function hasTimedOut({ result }: Outcome): boolean {
  return ('stop' in result && result.stop === 'timeout') || ('killed' in result && result.killed === 'timeout');
}

const isCrash = ({ result }: Outcome): boolean => 'stop' in result && result.stop === 'crashed';

/** What stands for the answer of code that a gate has stopped. The trial is refused, so nothing reads it. */
function noResult({ kind }: Call): Outcome['result'] {
  return kind === 'command' ? { exit: 1, stdout: '', stderr: '', files: {} } : { text: '', stop: 'done' };
}

/** `named` has the variables that the spec lists in `env`, or is undefined where the code gets no others. */
export async function meterLinesFor(
  { secrets }: Metering,
  named: string[] | undefined,
  resources: Resources,
): Promise<Pick<MeterAccess, 'newLine'> & { server: MeterServer }> {
  const server = resources.of(MeterServer, () => new MeterServer());
  await server.ready;
  return { server, newLine: () => server.newLine({ named, secrets }) };
}

export async function runMetered(
  call: Call,
  resources: Resources,
  outer: AbortSignal,
  run: (signal: AbortSignal, access: MeterAccess) => Promise<Outcome>,
): Promise<Outcome> {
  const metering = meterOf(call) as Metering;
  const named = call.kind === 'model' ? (call.target.settings.env ?? []) : undefined;
  const { server, newLine } = await meterLinesFor(metering, named, resources);
  outer.throwIfAborted();

  const control = new AbortController();
  const abort = (): void => control.abort(outer.reason);
  outer.addEventListener('abort', abort);
  let stoppedAt: number | undefined;
  let endedAt: number | undefined;
  let grace: NodeJS.Timeout | undefined;
  const inner = new InnerCalls(call, metering, () => {
    if (endedAt !== undefined) return;
    stoppedAt ??= performance.now();
    grace ??= setTimeout(() => control.abort(CUT_SHORT), GRACE_MS);
  });
  extendTimeouts(control.signal, () => inner.waitedMs());

  let leasedAt = performance.now();
  let readyAt = Infinity;
  let importing: TimeRange[] = [];
  let leftWork: true | undefined;
  let endLease = (): void => {};
  const access: MeterAccess = {
    newLine,
    sessionEnd: call.sessionEnd,
    lease(line) {
      endLease();
      endLease = server.lease(line, inner.handle);
      leasedAt = performance.now();
      endedAt = undefined;
    },
    startClock(at) {
      if (endedAt === undefined) readyAt = at;
    },
    stopClock(imports) {
      if (imports) importing = imports.map(([from, to]) => [readyAt + from, readyAt + to]);
      endedAt ??= stoppedAt ?? performance.now();
    },
    lastCallAt: () => inner.lastCallAt(),
    noteRefusal: (message) => void inner.refusals.add(message),
    noteWorkLeft() {
      leftWork = true;
    },
    release() {
      endLease();
      access.stopClock();
    },
    socket: () => server.socket(),
  };

  let outcome: Outcome | undefined;
  try {
    outcome = await run(control.signal, access);
  } catch (error) {
    if (stoppedAt === undefined || outer.aborted) throw error;
  } finally {
    access.release();
    clearTimeout(grace);
    outer.removeEventListener('abort', abort);
  }
  const closing = inner.close();
  // The call that it was waiting for may never end.
  if (!outcome || !hasTimedOut(outcome)) await closing;

  const failure = inner.failure ?? (inner.gate ? undefined : inner.rejection);
  if (failure) throw new InnerFailure(failure);
  // The call has been tried again and is in the cache, so the next try of the code gets it whole.
  if (inner.hasBrokenStream)
    throw new CallError('transient', 'A stream broke off while the metered code was reading it.');

  const startUpEnd = Math.min(readyAt, inner.calls[0]?.arrivedAt ?? Infinity);
  const startedAt = startUpEnd < Infinity ? startUpEnd : leasedAt;
  const { starts } = layOut(inner.calls, startedAt, endedAt as number, importing);
  const beforeAnswer = inner.calls.filter(({ arrivedAt }) => arrivedAt <= (endedAt as number));
  const { ms } = layOut(beforeAnswer, startedAt, endedAt as number, importing);
  const children = inner.calls.flatMap(({ figures }, index) =>
    figures ? { ...figures, startMs: starts[index] as number } : [],
  );

  const ended = inner.gate || !outcome ? undefined : outcome;
  const refusals = [...inner.refusals];
  const result = {
    ...(ended?.result ?? noResult(call)),
    ...(inner.toolUses.all.length > 0 && { toolUses: inner.toolUses.all }),
    ...(refusals.length > 0 && !(ended && isCrash(ended)) && { refusals }),
    ...(leftWork && { leftWork }),
    ...(inner.gate && { gate: inner.gate }),
  };
  return { result, ...totalOf(children), durationMs: ended && hasTimedOut(ended) ? ended.durationMs : ms, children };
}
