// When the user's code ran. A file that changed at another time was not written by it.
import { randomUUID } from 'node:crypto';
import { notesIn, readNote, writeNote } from './notes.ts';
import type { Opened } from './opened.ts';

/** How often the times are saved, and so how much of them a `kill -9` loses. */
const SAVE_MS = 200;
const KEPT_RUNS = 100;
const KEPT_PERIODS = 200;

/** The files that a piece of code has to do with. */
export interface Reach {
  /** Names the sets of files that it could read. */
  sets: string[];
  opened: Opened;
}

/** The calls that a run has made so far to one agent, tool or check, less those that failed or are under way. */
interface Calls {
  firstStart: number;
  /** The first call may only ask a server for its tools, so it is the second by which its files are there. */
  secondEnd?: number;
  lastStart: number;
  /** How many of them were made one after another, and when the last of those ended. */
  rounds: number;
  roundEnd: number;
}

/** What one session ran of the user's code. Times are in milliseconds since 1970. */
export interface CodeRun extends Opened {
  id: string;
  sets: string[];
  /** The stretches of time in which calls were under way. */
  periods: { from: number; to: number }[];
  /** The last period is still going, or its process was killed. */
  isOpen: boolean;
  calls: Calls[];
}

/** This process's sessions by their notes, which may be a moment behind. */
const sessions = new Map<string, RunTimes>();

/** Oldest first. */
export function runsOf(set: string): CodeRun[] {
  return notesIn('runs')
    .flatMap((name) => sessions.get(name)?.untilNow() ?? readNote<CodeRun>(name) ?? [])
    .filter(({ sets }) => sets.includes(set))
    .sort((a, b) => (a.periods[0]?.from ?? 0) - (b.periods[0]?.from ?? 0));
}

/** Notes the times at which one session runs the user's code. */
export class RunTimes {
  private readonly id = `runs/${randomUUID()}`;
  private readonly periods: CodeRun['periods'] = [];
  private readonly calls = new Map<string, Calls>();
  private readonly reaches = new Set<Reach>();
  private readonly opened: Opened = { writes: [], reads: [] };
  private running = 0;
  private timer?: NodeJS.Timeout;

  /** `identity` is that of what is called, where the work is a call. */
  async during<T>(reach: Reach, work: () => Promise<T>, identity?: string): Promise<T> {
    const period = this.begin(reach);
    const start = Date.now();
    try {
      const result = await work();
      if (identity) this.noteCall(identity, start);
      return result;
    } finally {
      this.running--;
      period.to = Date.now() + 1;
    }
  }

  /** `shutDown` ends the code's servers and threads, which may write as they go. */
  async finish(shutDown: () => Promise<void>): Promise<void> {
    const [reach] = this.reaches;
    await (reach ? this.during(reach, shutDown) : shutDown());
    this.close();
    sessions.delete(this.id);
  }

  untilNow(): CodeRun {
    const { id, periods } = this;
    const period = periods.at(-1);
    if (period && this.running > 0) period.to = Date.now() + 1;
    const sets = [...new Set([...this.reaches].flatMap((reach) => reach.sets))];
    const isOpen = this.timer !== undefined;
    return { id, periods, isOpen, sets, ...this.opened, calls: [...this.calls.values()] };
  }

  private noteCall(identity: string, start: number): void {
    const now = Date.now();
    const calls = this.calls.get(identity);
    if (!calls) return void this.calls.set(identity, { firstStart: start, lastStart: start, rounds: 1, roundEnd: now });
    calls.firstStart = Math.min(calls.firstStart, start);
    calls.secondEnd ??= now;
    calls.lastStart = Math.max(calls.lastStart, start);
    if (start >= calls.roundEnd) [calls.rounds, calls.roundEnd] = [calls.rounds + 1, now];
  }

  private close(): void {
    if (!this.timer) return;
    clearInterval(this.timer);
    this.timer = undefined;
    this.save();
  }

  private begin(reach: Reach): { to: number } {
    if (!this.timer) {
      sessions.set(this.id, this);
      if (this.periods.push({ from: Date.now(), to: Date.now() }) > KEPT_PERIODS) this.periods.shift();
      this.timer = setInterval(() => (this.running > 0 ? this.save() : this.close()), SAVE_MS).unref();
    }
    this.running++;
    if (!this.reaches.has(reach)) {
      this.reaches.add(reach);
      const { writes, reads } = reach.opened;
      this.opened.writes.push(...writes);
      this.opened.reads.push(...reads);
      this.save();
    }
    return this.periods.at(-1) as { to: number };
  }

  private save(): void {
    writeNote(this.id, this.untilNow(), KEPT_RUNS);
  }
}
