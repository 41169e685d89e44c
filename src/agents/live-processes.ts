import { availableParallelism } from 'node:os';
import type { Agent, EntryPoint } from '../models/user-code.ts';
import { CallError } from '../system/errors.ts';
import type { MeterAccess, MeterLine } from '../system/meter-access.ts';
import { Pool } from '../system/pool.ts';
import { ProcessMark } from '../system/strays.ts';
import type { AgentEnding, AgentInput, Runner } from './answer.ts';
import { Attribution } from './attribution.ts';
import { LiveProcess } from './live-process.ts';

/** Far more than are under way at once. */
const REMEMBERED_SESSIONS = 50_000;
/** Imports keep a core busy, and the calls under way must not wait for one. */
const MOST_STARTING = Math.ceil(availableParallelism() / 2);

/** The processes of a `js:` or `python:` agent. A conversation stays with one, which may remember it by its `session`. */
export class LiveProcesses implements Runner {
  private readonly all = new Set<LiveProcess>();
  private readonly pool = new Pool(() => this.start(), MOST_STARTING);
  private readonly bySession = new Map<string, LiveProcess>();
  /** Those that serve one session, outside the pool, and end with it. */
  private readonly isolated = new WeakSet<LiveProcess>();
  private readonly attribution = new Attribution();
  private readonly mark = new ProcessMark();
  private isClosed = false;

  constructor(
    private readonly agent: Agent,
    private readonly entry: EntryPoint,
    private readonly newMeterLine?: () => MeterLine,
  ) {}

  async run(
    input: AgentInput,
    timeoutMs: number,
    signal: AbortSignal | undefined,
    meter?: MeterAccess,
  ): Promise<AgentEnding> {
    const process = await this.take(input, signal);
    const send = (line: AgentInput | number): Promise<AgentEnding> => process.send(line, timeoutMs, signal);
    try {
      signal?.throwIfAborted();
      process.leaseTo(input.session);
      return await (meter ? this.attribution.run(process, input, meter, send) : send(input));
    } finally {
      process.isLeased = false;
      if (this.attribution.needsIsolation && !process.isShared) this.isolate(process, meter?.sessionEnd);
      else this.pool.release(process);
    }
  }

  /** Starts processes ahead of the calls, until there are `count`. */
  async warmUp(count: number): Promise<void> {
    const add = async (): Promise<void> => {
      while (this.all.size < count) this.pool.release(await this.start());
    };
    await Promise.all(Array.from({ length: MOST_STARTING }, add));
  }

  close(): void {
    this.isClosed = true;
    for (const process of this.all) process.stop();
  }

  private async take({ session, messages }: AgentInput, signal: AbortSignal | undefined): Promise<LiveProcess> {
    const held = this.bySession.get(session);
    if (held?.alive && this.isolated.has(held)) return held;
    const takeAny = (): Promise<LiveProcess> =>
      this.attribution.needsIsolation ? this.start() : this.pool.take(signal);
    let process = await (held ? this.pool.take(signal, held) : takeAny());
    if (!process.alive) {
      this.bySession.delete(session);
      if (messages.some(({ role }) => role === 'assistant')) {
        const cause = 'The process that held this conversation has ended, after a crash or a timeout.';
        throw new CallError('request', `${cause} The next run tries again.`);
      }
      process = await takeAny();
    }
    if (this.bySession.set(session, process).size > REMEMBERED_SESSIONS) this.forgetOlderSessions();
    return process;
  }

  private isolate(process: LiveProcess, sessionEnd: AbortSignal | undefined): void {
    if (!sessionEnd || sessionEnd.aborted) process.stop();
    else if (!this.isolated.has(process)) sessionEnd.addEventListener('abort', () => process.stop());
    this.isolated.add(process);
  }

  private forgetOlderSessions(): void {
    for (const session of [...this.bySession.keys()].slice(0, REMEMBERED_SESSIONS / 2)) this.bySession.delete(session);
  }

  private async start(): Promise<LiveProcess> {
    if (this.isClosed) throw new CallError('request', 'The agent was stopped.');
    const line = this.newMeterLine?.();
    const unguard = line?.guard((tag) => this.attribution.mayCall(process, tag));
    const onEnd = (): void => {
      this.all.delete(process);
      unguard?.();
    };
    const process: LiveProcess = new LiveProcess(this.agent, this.entry, this.mark, onEnd, line);
    this.all.add(process);
    await process.load();
    return process;
  }
}
