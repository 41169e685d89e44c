// An `exec:` agent is a process for each call: the request as JSON on stdin, the answer on stdout.
import { parseJson } from '../language/json.ts';
import { LONGEST_REPLY, tooLarge } from '../models/limits.ts';
import type { Agent } from '../models/user-code.ts';
import { watch } from '../system/interruption.ts';
import type { MeterAccess, MeterLine } from '../system/meter-access.ts';
import { ProcessMark } from '../system/strays.ts';
import { type AgentEnding, isEnvelope, type Runner } from './answer.ts';
import { AgentProcess } from './process.ts';
import { WatchedInput } from './watched-input.ts';

function withMeter({ command, folder, env }: Agent, line: MeterLine): Agent {
  const words = command.map((word) => word.replaceAll('{{meter.url}}', line.url())) as Agent['command'];
  return { command: words, folder, env: line.env(env) };
}

/** The envelope is the whole output or, after a library's log lines, the last line. Other JSON stays as it was written. */
function answerIn(stdout: string): unknown {
  const text = stdout.replace(/\r?\n$/, '');
  const lastLine = text.trimEnd().slice(text.trimEnd().lastIndexOf('\n') + 1);
  const whole = parseJson(text);
  if (isEnvelope(whole)) return whole;
  const last = parseJson(lastLine);
  return isEnvelope(last) && 'usage' in last ? last : text;
}

/** The processes that one session has running for one agent. */
export class Programs implements Runner {
  private readonly running = new Set<AgentProcess>();
  private readonly mark = new ProcessMark();

  constructor(private readonly agent: Agent) {}

  close(): void {
    for (const process of this.running) process.kill();
    // Not after each call, since looking through all processes would take longer than many calls do.
    this.mark.killAll();
  }

  run(input: object, timeoutMs: number, signal: AbortSignal | undefined, meter?: MeterAccess): Promise<AgentEnding> {
    const line = meter?.newLine();
    const start = line ? withMeter(this.agent, line) : this.agent;
    if (line) meter?.lease(line);
    return new Promise((resolve, reject) => {
      const request = `${JSON.stringify(input)}\n`;
      const watched = meter && new WatchedInput(request, (at) => meter.startClock(at));
      const startedAt = performance.now();
      let stdout = '';
      let durationMs = 0;
      const fail = (reason: unknown): void => {
        unwatch();
        watched?.close();
        if (this.running.delete(process)) process.kill();
        reject(reason);
      };
      const onExit = (code: number | null, crash: string): void => {
        unwatch();
        if (!this.running.delete(process)) return;
        resolve(code === 0 ? { answer: answerIn(stdout), durationMs } : { crash, durationMs });
      };
      const process = new AgentProcess(start, this.mark, { onExit, onFailure: fail }, { stdin: watched?.descriptor });
      const unwatch = watch(timeoutMs, signal, fail);
      if (!process.hasStarted) return;

      this.running.add(process);
      const { child } = process;
      child.stdout.setEncoding('utf8').on('data', (text: string) => {
        stdout += text;
        if (stdout.length > LONGEST_REPLY) fail(tooLarge(LONGEST_REPLY));
      });
      process.readLogs(child.stderr);
      if (!watched) child.stdin.end(request);
      child.on('exit', () => {
        durationMs = performance.now() - startedAt;
        watched?.close();
      });
    });
  }
}
