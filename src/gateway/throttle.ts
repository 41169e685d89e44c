import { Fifo } from './fifo.ts';
import { Spacing } from './rate.ts';

const FIRST_HOLD_MS = 50;
const LONGEST_HOLD_MS = 10_000;
/** A rate is measured over at least this long, and from at least this many calls. */
const SPAN_MS = 1000;
const FEWEST_CALLS = 10;
const HEADROOM = 0.98;
const SHORTEST_GAP_MS = 2;
/** A learnt rate is forgotten after this long, in case the provider now allows more. */
const MEMORY_MS = 60_000;
const MOST_PATIENCE = 256;

export interface Start {
  at: number;
  /** How many slow-downs came before it. Calls that are refused together cause one. */
  era: number;
  refused?: true;
}

/**
 * Learns a provider's limit from its refusals. The limit may be on calls at a time or on calls a second, and
 * some refusals have no limit behind them, so nothing learnt compounds: a rate is measured only while none is
 * imposed, and is dropped as soon as it fails to prevent a refusal.
 */
export class Throttle {
  /** Most calls at a time. */
  window = Infinity;
  /** Up to here the window grows by one for each answer; beyond, by one for `patience` windows of answers. */
  private threshold = 0;
  private patience = 1;
  private lastLevel = 0;
  private era = 0;
  /** The era since whose beginning no call has been let in, and how often the model was held back in that time. */
  private troubledEra = Infinity;
  private holds = 0;
  private troubledLevel = 0;
  private latencyMs = 0;
  private smoothAt = 0;
  private holdUntil = 0;
  private refusedAt = -Infinity;
  private pace?: Spacing;
  private watch?: { since: number; starts: Fifo<Start>; span?: { from: number; ms: number } };

  get readyAt(): number {
    return Math.max(this.holdUntil, this.smoothAt, this.pace?.readyAt ?? 0);
  }

  started(now: number): Start {
    const start = { at: now, era: this.era };
    if (now - this.refusedAt > MEMORY_MS) this.pace = this.watch = undefined;
    if (this.watch?.span) this.measure(this.watch.starts, this.watch.span);
    this.watch?.starts.push(start);
    this.pace?.started(now);
    // Calls that end together would start together, and a limit on bursts would look like one on calls at a time.
    const gapMs = this.latencyMs / this.window / 2;
    if (gapMs >= SHORTEST_GAP_MS) this.smoothAt = now + gapMs;
    return start;
  }

  answered(start: Start, inFlight: number, now: number): void {
    this.latencyMs += (now - start.at - this.latencyMs) / 8;
    if (start.era >= this.troubledEra) [this.troubledEra, this.holds] = [Infinity, 0];
    // A window that is not in use has not been tested, so it does not grow.
    if (this.window > 2 * inFlight + 2) return;
    this.window += this.window < this.threshold ? 1 : 1 / (this.window * this.patience);
  }

  /** `inFlight` is what the provider has not refused. */
  refused(start: Start, inFlight: number, now: number, retryAfterMs = 0): void {
    // The refused call always waits as it was told. A second is the least that the header can say, and servers say
    // it of any shorter wait, so after the first time that little does not hold the other calls back.
    if (retryAfterMs > SPAN_MS || now - this.refusedAt > MEMORY_MS) this.hold(now + retryAfterMs);
    start.refused = true;
    this.refusedAt = now;
    if (start.era === this.era) this.slowDown(inFlight, now, retryAfterMs);
    this.window = Math.max(1, Math.min(this.window, inFlight));
    this.lastLevel = inFlight;
    // A call that is refused alone shows that the limit is not on calls at a time, so the window may soon reopen.
    this.threshold = inFlight === 0 ? this.troubledLevel : 0;
    if (inFlight === 0) this.patience = 1;
  }

  private hold(until: number): void {
    this.holdUntil = Math.max(this.holdUntil, until);
  }

  private slowDown(inFlight: number, now: number, retryAfterMs: number): void {
    this.era++;
    // Refused twice at one level: that is the limit, and it is tried less and less often.
    this.patience = inFlight === this.lastLevel ? Math.min(MOST_PATIENCE, this.patience * 4) : 1;
    if (this.troubledEra < Infinity) {
      if (inFlight === 0) this.hold(now + Math.min(LONGEST_HOLD_MS, FIRST_HOLD_MS * 2 ** this.holds++));
      return;
    }
    this.troubledEra = this.era;
    this.troubledLevel = inFlight + 1;

    const ms = Math.max(SPAN_MS, retryAfterMs);
    if (!this.watch) this.watch = { since: now, starts: new Fifo() };
    // Counted at the next start, when the calls that were refused together with this one are known.
    else if (now - this.watch.since >= ms) this.watch.span = { from: now - ms, ms };
    this.pace = undefined;
  }

  private measure(starts: Fifo<Start>, { from, ms }: { from: number; ms: number }): void {
    const accepted = starts.drain().filter((start) => start.at > from && !start.refused).length;
    if (accepted >= FEWEST_CALLS) this.pace = new Spacing(ms / (accepted * HEADROOM));
    this.watch = undefined;
  }
}
