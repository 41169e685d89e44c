import type { Outcome } from '../plan/effects.ts';
import { SHORTEST_STALL_MS } from '../system/interruption.ts';

const TICK_MS = 25;
/** A reply that waited out a stall is read within this long of its end. */
const CATCHING_UP_MS = 500;
const KEPT_STALLS = 16;
const KEPT_DURATIONS = 31;

/**
 * Keeps this process's stalls out of the durations of calls. A reply that comes while the process is suspended, or its
 * event loop is blocked, is read only afterwards. All that is known then is that the call took at least the time for
 * which we were awake. It is given the median of its target's recent calls, if that is longer.
 */
export class Stalls {
  private readonly stalls: { from: number; to: number }[] = [];
  /** By a target's identity. */
  private readonly recent = new Map<string, number[]>();
  private awakeAt = performance.now();
  private readonly timer = setInterval(() => this.now(), TICK_MS).unref();

  /** Reads the clock, and notes a stall if the last reading was long ago. */
  now(): number {
    const now = performance.now();
    if (now - this.awakeAt >= SHORTEST_STALL_MS) {
      if (this.stalls.push({ from: this.awakeAt, to: now }) > KEPT_STALLS) this.stalls.shift();
    }
    this.awakeAt = now;
    return now;
  }

  /** Corrects the duration of a call that began at `startedAt` and has just ended. */
  correct(outcome: Outcome, identity: string, startedAt: number): void {
    const endedAt = this.now();
    const recent = this.recent.get(identity) ?? [];
    this.recent.set(identity, recent);
    const leastMs = this.timeAwake(outcome.durationMs, startedAt, endedAt);
    if (leastMs === undefined) {
      if (recent.push(outcome.durationMs) > KEPT_DURATIONS) recent.shift();
      return;
    }
    const usualMs = recent.toSorted((a, b) => a - b)[recent.length >> 1] ?? 0;
    outcome.durationMs = Math.round(Math.min(outcome.durationMs, Math.max(leastMs, usualMs)));
    if (outcome.firstTokenMs !== undefined) outcome.firstTokenMs = Math.min(outcome.firstTokenMs, outcome.durationMs);
  }

  /** How much of `durationMs` we were awake for, or undefined where no stall can have lengthened it. */
  private timeAwake(durationMs: number, startedAt: number, endedAt: number): number | undefined {
    if ((this.stalls.at(-1)?.from ?? -Infinity) < startedAt) return undefined;
    const stalls = this.stalls.filter(({ from }) => from >= startedAt);
    const awakeMs = stalls.reduce((left, { from, to }) => left - (to - from), endedAt - startedAt);
    // The stall came before or after the timed part, such as while a connection was made.
    if (durationMs <= awakeMs) return undefined;
    const delaysMs = stalls
      // A call that outlasted a stall by far was not waiting for it to end.
      .filter(({ from, to }) => startedAt + durationMs - to <= Math.min(to - from, CATCHING_UP_MS))
      .map(({ from, to }) => to - from)
      // A duration that is shorter than the stall was measured elsewhere, such as in an agent's thread.
      .filter((lengthMs) => lengthMs <= durationMs + TICK_MS);
    return delaysMs.length === 0 ? undefined : Math.max(0, Math.min(awakeMs, durationMs - Math.max(...delaysMs)));
  }

  close(): void {
    clearInterval(this.timer);
  }
}
