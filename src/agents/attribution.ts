// A process that stays alive has one key to the meter, and serves one trial after another. A call is charged to the trial
// under way only where it must be that trial's: it has the trial's tag, or the process has served no other.
import { CallError } from '../system/errors.ts';
import type { MeterAccess, MeterLine } from '../system/meter-access.ts';
import type { AgentEnding, AgentInput } from './answer.ts';
import { BackgroundWork } from './background.ts';
import type { LiveProcess } from './live-process.ts';

const REFUSED =
  'A call came from a thread, timer or process that an earlier trial had left running. It was refused, and is not counted.';

/** For all the metered processes of one agent. */
export class Attribution {
  /** The agent makes calls that tags do not explain, so each new session needs a new process. */
  needsIsolation = false;
  private readonly background = new BackgroundWork();
  private readonly haveRefused = new WeakSet<LiveProcess>();
  private hasUnreportedRefusal = false;

  mayCall(process: LiveProcess, tag: string): boolean {
    const { session, isLeased, isShared } = process;
    // Without a session it is still loading, and the meter turns the call down by itself.
    if (!session || (isLeased && session.endsWith(tag))) return true;
    this.needsIsolation = true;
    if (isLeased && !isShared) return true;
    this.haveRefused.add(process);
    this.hasUnreportedRefusal = true;
    return false;
  }

  /** `send` sends the process a line, and gives its reply. */
  async run(
    process: LiveProcess,
    input: AgentInput,
    meter: MeterAccess,
    send: (line: AgentInput | number) => Promise<AgentEnding>,
  ): Promise<AgentEnding> {
    this.haveRefused.delete(process);
    meter.lease(process.meterLine as MeterLine);
    meter.startClock(performance.now());
    const ending = await send(input);
    // The answer may have depended on the refused call, as where a worker that an earlier trial started serves them all.
    if (this.haveRefused.has(process)) throw new CallError('transient', REFUSED);
    meter.stopClock(ending.imports);
    // The answer stands, even where the work takes the process with it.
    const isBusyAfter = async (ms: number): Promise<boolean> =>
      process.alive && (await send(ms).catch(() => undefined))?.isBusy === true;
    if (ending.isBusy && (await this.background.outlast(meter, isBusyAfter))) meter.noteWorkLeft();
    if (this.hasUnreportedRefusal) meter.noteRefusal(REFUSED);
    this.hasUnreportedRefusal = false;
    return ending;
  }
}
