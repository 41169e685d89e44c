import type { Writable } from 'node:stream';
import { LONGEST_REPLY, tooLarge } from '../models/limits.ts';
import type { Agent, EntryPoint } from '../models/user-code.ts';
import { CallError } from '../system/errors.ts';
import { TIMED_OUT, watch } from '../system/interruption.ts';
import type { MeterLine } from '../system/meter-access.ts';
import { LOAD_TIMEOUT_MS } from '../system/module-host.ts';
import type { ProcessMark } from '../system/strays.ts';
import type { AgentEnding } from './answer.ts';
import { REPLY_MARK } from './host-protocol.ts';
import { HOSTS } from './hosts.ts';
import { AgentProcess } from './process.ts';

/** JSON may take six characters for one. */
const LONGEST_LINE = 7 * LONGEST_REPLY;

/** A process that has a `js:` or `python:` agent loaded, and takes one call at a time. */
export class LiveProcess {
  alive = true;
  /** The session that it serves, or served last. */
  session?: string;
  isLeased = false;
  /** Whether it has served more than one session. */
  isShared = false;
  private readonly process: AgentProcess;
  private requests?: Writable;
  private call?: { startedAt: number; resolve(ending: AgentEnding): void; reject(reason: unknown): void };
  private line = '';

  constructor(
    private readonly agent: Agent,
    private readonly entry: EntryPoint,
    owner: ProcessMark,
    private readonly onEnd: () => void,
    /** Its own key to the meter. */
    readonly meterLine?: MeterLine,
  ) {
    const host = HOSTS[entry.language];
    const onExit = (_: unknown, crash: string): void => {
      this.call?.resolve({ crash, durationMs: performance.now() - this.call.startedAt });
      this.stop();
    };
    const command: Agent['command'] = [...agent.command, ...host.args];
    const start = { command, folder: agent.folder, env: meterLine?.env(agent.env) ?? agent.env };
    this.process = new AgentProcess(
      start,
      owner,
      { onExit, onFailure: (error) => this.stop(error) },
      { pipes: host.pipes },
    );
    if (!this.process.hasStarted) return;
    const { requests, replies, printed } = host.streams(this.process.child);
    this.requests = requests;
    replies.setEncoding('utf8').on('data', (text: string) => this.read(text));
    for (const stream of printed) this.process.readLogs(stream);
  }

  async load(): Promise<void> {
    const { agent, entry } = this;
    const firstLine = { ...HOSTS[entry.language].firstLine(entry), metered: this.meterLine !== undefined };
    const ending = await this.send(firstLine, LOAD_TIMEOUT_MS).catch((error) =>
      error === TIMED_OUT ? { crash: 'it took over two minutes' } : Promise.reject(error),
    );
    if (!('crash' in ending)) return;
    this.stop();
    const advice = ending.crash.startsWith('ModuleNotFoundError')
      ? `. It ran on \`${agent.command.join(' ')}\`. Install the package there, or name another interpreter in \`command\`.`
      : '';
    throw new CallError('model', `The agent’s module did not load: ${ending.crash}${advice}`);
  }

  /** Rejects with `TIMED_OUT`, the signal's reason or a CallError, and the process has then ended. */
  send(input: object | number, timeoutMs: number, signal?: AbortSignal): Promise<AgentEnding> {
    const unwatch = watch(timeoutMs, signal, (reason) => this.stop(reason));
    this.process.forgetLogs();
    return new Promise<AgentEnding>((resolve, reject) => {
      this.call = { startedAt: performance.now(), resolve, reject };
      this.requests?.write(`${JSON.stringify(input)}\n`);
    }).finally(unwatch);
  }

  leaseTo(session: string): void {
    this.isShared ||= session !== (this.session ?? session);
    this.session = session;
    this.isLeased = true;
  }

  /** A call that is under way rejects with `reason`. */
  stop(reason: unknown = new CallError('request', 'The agent was stopped.')): void {
    if (!this.alive) return;
    this.alive = false;
    this.call?.reject(reason);
    this.process.kill();
    this.onEnd();
  }

  private read(text: string): void {
    const [first = '', ...others] = text.split('\n');
    this.line += first;
    for (const next of others) {
      if (this.line.startsWith(REPLY_MARK)) this.takeReply(this.line.slice(REPLY_MARK.length));
      this.line = next;
    }
    if (this.line.length > LONGEST_LINE) this.stop(tooLarge(LONGEST_REPLY));
  }

  private takeReply(json: string): void {
    try {
      this.call?.resolve(JSON.parse(json));
    } catch {
      this.stop(new CallError('request', 'The agent wrote into the pipe that carries its replies.'));
    }
  }
}
