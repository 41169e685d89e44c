import type { ChildProcessWithoutNullStreams } from 'node:child_process';
import type { Readable } from 'node:stream';
import type { Agent } from '../models/user-code.ts';
import { CallError } from '../system/errors.ts';
import { type Descriptors, killGroup, spawnGroup } from '../system/process-group.ts';
import { ProcessMark } from '../system/strays.ts';

const KEPT_OUTPUT = 65_536;
const MOST_PRINTED_MB = 64;
/** After the process has exited, pipes that stay open this long are held by something that it started. */
const LINGER_MS = 200;

export interface Listener {
  /** It has ended by itself. `how` has the end of what it printed. */
  onExit(code: number | null, how: string): void;
  /** It did not start, or printed without end. */
  onFailure(error: CallError): void;
}

function startFailure(program: string, code = ''): CallError {
  const message = `The agent’s program \`${program}\` did not start (${code}).`;
  return ['EAGAIN', 'EMFILE', 'ENOMEM'].includes(code)
    ? new CallError('transient', message)
    : new CallError('model', `${message} Check that it is installed and on PATH.`);
}

/** One process of an agent of any kind, with all that it starts. */
export class AgentProcess {
  readonly child: ChildProcessWithoutNullStreams;
  private readonly mark: ProcessMark;
  private printed = '';
  private printedLength = 0;

  constructor(
    { command, folder, env }: Pick<Agent, 'command' | 'folder' | 'env'>,
    owner: ProcessMark,
    private readonly listener: Listener,
    descriptors: Descriptors,
  ) {
    this.mark = new ProcessMark(owner);
    this.child = spawnGroup(command, { cwd: folder, env: { ...env, ...this.mark.env }, ...descriptors });
    this.child.on('error', ({ code }: NodeJS.ErrnoException) => listener.onFailure(startFailure(command[0], code)));
    if (!this.hasStarted) return;
    // A write fails only where the process has ended, which `close` reports.
    for (const stream of this.child.stdio) stream?.on('error', () => {});
    let lingering: NodeJS.Timeout | undefined;
    this.child.on('exit', () => {
      // What waits in the pipes is read first, in case it was we who were late.
      lingering = setTimeout(() => setImmediate(() => this.kill()), LINGER_MS);
    });
    this.child.on('close', (code, killedBy) => {
      clearTimeout(lingering);
      const how = killedBy ? `it was ended by ${killedBy}` : `it exited with code ${code}`;
      listener.onExit(code, this.printed.trim() ? `${how}: ${this.printed.trim()}` : how);
    });
  }

  get hasStarted(): boolean {
    return this.child.pid !== undefined;
  }

  /** Keeps the end of a stream of logs, for the message about a crash. */
  readLogs(stream: Readable): void {
    stream.setEncoding('utf8').on('data', (text: string) => {
      this.printed += text;
      this.printedLength += text.length;
      // Whole lines, since redaction would miss half a key.
      if (this.printed.length > KEPT_OUTPUT) this.printed = this.printed.slice(-KEPT_OUTPUT).replace(/^.*/, '');
      if (this.printedLength <= MOST_PRINTED_MB * 2 ** 20) return;
      const message = `The agent printed over ${MOST_PRINTED_MB} MB in one call, and was stopped. Make it log less.`;
      this.listener.onFailure(new CallError('request', message));
    });
  }

  forgetLogs(): void {
    this.printed = '';
    this.printedLength = 0;
  }

  kill(): void {
    // First, while its children can still be traced to it.
    this.mark.killAll();
    killGroup(this.child);
    for (const stream of this.child.stdio ?? []) stream?.destroy();
  }
}
