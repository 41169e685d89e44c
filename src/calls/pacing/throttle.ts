import { LearntRate, SPAN_MS, type Start } from './learnt-rate.ts';

const FIRST_HOLD_MS = 50;
const LONGEST_HOLD_MS = 10_000;
const SHORTEST_GAP_MS = 2;
/** A learnt rate is forgotten after this long without a refusal. */
const MEMORY_MS = 60_000;
const MOST_PATIENCE = 256;

export interface PacedAttempt extends Start {
  /** How many slow-downs came before it started. Calls that are refused together then cause only one slow-down. */
  era: number;
}

/** Learns a provider's limit from its refusals, whether it is on calls at a time or on calls a second. */
export class Throttle {
  /** Most calls at a time. */
  window = Infinity;
  /** Up to here the window grows by one for each answer; beyond, by one for `patience` windows of answers. */
  private threshold = 0;
  private patience = 1;
  private lastLevel = 0;
  private era = 0;
  /** Set from a refusal until a call that started after it is answered. `level` is the calls in flight at its start. */
  private trouble?: { era: number; level: number; holds: number; isOfRate: boolean };
  private holdUntil = 0;
  private refusedAt = -Infinity;
  private latencyMs = 0;
  private rate?: LearntRate;

  get readyAt(): number {
    return Math.max(this.holdUntil, this.rate?.readyAt ?? 0);
  }

  started(now: number): PacedAttempt {
    const attempt = { at: now, era: this.era };
    if (now - this.refusedAt > MEMORY_MS) this.rate = undefined;
    this.rate?.started(attempt);
    // Calls that end together would start together, and a limit on bursts would look like one on calls at a time.
    const gapMs = this.latencyMs / this.window / 2;
    if (gapMs >= SHORTEST_GAP_MS) this.hold(now + gapMs);
    return attempt;
  }

  answered(attempt: PacedAttempt, inFlight: number, now: number): void {
    this.latencyMs += (now - attempt.at - this.latencyMs) / 8;
    if (this.trouble && attempt.era >= this.trouble.era) this.trouble = undefined;
    // A window that is not in use has not been tested, so it does not grow.
    if (this.window > 2 * inFlight + 2) return;
    this.window += this.window < this.threshold ? 1 : 1 / (this.window * this.patience);
  }

  /** `inFlight` counts the other calls in flight. */
  refused(attempt: PacedAttempt, inFlight: number, now: number, retryAfterMs = 0): void {
    // The refused call always waits for Retry-After. Servers round it up to 1 s, so after the first 429 only longer
    // values pause the other calls too.
    if (retryAfterMs > SPAN_MS || now - this.refusedAt > MEMORY_MS) this.hold(now + retryAfterMs);
    attempt.refused = true;
    this.refusedAt = now;
    if (attempt.era === this.era) this.slowDown(inFlight, now, retryAfterMs);
    this.window = Math.max(1, Math.min(this.window, inFlight));
    this.lastLevel = inFlight;
    // A call that is refused alone shows that the limit is not on calls at a time, so the window may soon reopen.
    const isOfRate = inFlight === 0 || this.trouble?.isOfRate;
    this.threshold = isOfRate ? (this.trouble?.level ?? 0) : 0;
    if (isOfRate) this.patience = 1;
  }

  private hold(until: number): void {
    this.holdUntil = Math.max(this.holdUntil, until);
  }

  private slowDown(inFlight: number, now: number, retryAfterMs: number): void {
    this.era++;
    // Two refusals with the same number of calls in flight suggest that this is the limit, so we test it less often.
    this.patience = inFlight === this.lastLevel ? Math.min(MOST_PATIENCE, this.patience * 4) : 1;
    if (!this.trouble) {
      this.rate ??= new LearntRate(now + retryAfterMs);
      this.trouble = { era: this.era, level: inFlight + 1, holds: 0, isOfRate: this.rate.refused(now, retryAfterMs) };
    } else if (inFlight === 0) this.hold(now + Math.min(LONGEST_HOLD_MS, FIRST_HOLD_MS * 2 ** this.trouble.holds++));
  }
}
