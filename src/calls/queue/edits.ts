// A worker's queues are named after its files as they were when it loaded the spec, so it must notice an edit.
import { setTimeout as sleep } from 'node:timers/promises';
import type { SpecSnapshot } from '../../plan/plan.ts';

/** A look at the files is followed by a pause this many times as long, so that a large project is not looked at all the time. */
const PAUSE_FACTOR = 4;
/** By then, the times at which the code ran are saved, and what it wrote can be told from what the user added. */
const IDLE_MS = 500;

export class EditWatch {
  private readonly noticed = new AbortController();
  readonly signal = this.noticed.signal;
  private running = 0;
  private idleSince = 0;
  private nextLookAt = 0;
  private looking?: Promise<void>;

  constructor(private readonly snapshot: SpecSnapshot) {}

  /** Gives what the code answered, or undefined where its files have been edited. */
  async unlessEdited<T>(runCode: () => Promise<T>): Promise<T | undefined> {
    const wasIdle = this.running === 0 && Date.now() - this.idleSince > IDLE_MS;
    if (wasIdle && this.snapshot.outdatedCode({ exceptOwn: true }).length > 0) this.noticed.abort();
    if (this.signal.aborted) return undefined;
    this.running++;
    try {
      const answer = await runCode();
      this.looking ??= this.look();
      await this.looking;
      return this.signal.aborted ? undefined : answer;
    } finally {
      this.running--;
      this.idleSince = Date.now();
    }
  }

  /** One look serves all the answers that came before it. */
  private async look(): Promise<void> {
    await sleep(Math.max(0, this.nextLookAt - Date.now()));
    this.looking = undefined;
    const start = Date.now();
    if (this.snapshot.codeTouchedSince().length > 0) this.noticed.abort();
    this.nextLookAt = Date.now() + PAUSE_FACTOR * (Date.now() - start);
  }
}
