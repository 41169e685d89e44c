// The threads of a module that all trials share.
import { TIMED_OUT, watch } from '../system/interruption.ts';
import type { ModuleEnding } from '../system/module-host.ts';
import { Pool } from '../system/pool.ts';
import type { Thread } from '../system/threads.ts';

/** A call that is shorter takes less than its way to the thread and back, so more threads would not help. */
const QUICK_MS = 0.5;
/** How many calls show that a module is quick. */
const SAMPLE = 32;

interface Waiting {
  input: unknown;
  settle(ending: ModuleEnding | undefined): void;
}

export class SharedThreads {
  private readonly all = new Set<Thread>();
  private readonly pool: Pool<Thread>;
  private waiting: Waiting[] = [];
  private readonly seen = { calls: 0, ms: 0 };
  private isClosed = false;

  constructor(
    start: () => Thread,
    loaded: (thread: Thread) => Promise<Thread>,
    private readonly file: string,
    private readonly timeoutMs: number,
  ) {
    this.pool = new Pool(() => {
      for (const thread of this.all) if (!thread.alive) this.all.delete(thread);
      const thread = start();
      this.all.add(thread);
      return loaded(thread).catch((error) => thread.stop().then(() => Promise.reject(error)));
    });
  }

  /** It goes by the mean, so that calls which wait for a rare slow one lose little in all. */
  get isQuick(): boolean {
    return this.seen.calls >= SAMPLE && this.seen.ms < this.seen.calls * QUICK_MS;
  }

  take(signal?: AbortSignal): Promise<Thread> {
    return this.pool.take(signal);
  }

  /** Gives a thread back, after `calls` that took `ms` in all. */
  release(thread: Thread, ms = this.timeoutMs, calls = 1): void {
    this.seen.calls += calls;
    this.seen.ms += ms;
    if (ms < calls * QUICK_MS) this.pool.pauseGrowth();
    this.pool.release(thread);
  }

  /**
   * Makes the call in one message with the others of this moment, since waking a thread costs more than a quick call.
   * Gives nothing where one of them ends the thread or hangs: each must then be made again, alone.
   */
  callTogether(input: unknown, signal: AbortSignal): Promise<ModuleEnding | undefined> {
    return new Promise((resolve, reject) => {
      const unwatch = watch(this.timeoutMs, signal, (reason) => {
        unwatch();
        if (reason === TIMED_OUT) resolve(undefined);
        else reject(reason);
      });
      const settle = (ending: ModuleEnding | undefined): void => {
        unwatch();
        resolve(ending);
      };
      if (this.waiting.push({ input, settle }) === 1) setImmediate(() => void this.send());
    });
  }

  private async send(): Promise<void> {
    const thread = this.isClosed ? undefined : await this.pool.take().catch(() => undefined);
    const calls = this.waiting;
    this.waiting = [];
    const inputs = calls.map(({ input }) => input);
    const endings = await thread?.callEach(this.file, inputs, this.timeoutMs);
    const ms = endings?.reduce((sum, { durationMs }) => sum + durationMs, 0);
    if (thread) this.release(thread, ms, calls.length);
    for (const [index, { settle }] of calls.entries()) settle(endings?.[index]);
  }

  async close(): Promise<void> {
    this.isClosed = true;
    await Promise.all([...this.all].map((thread) => thread.stop()));
  }
}
