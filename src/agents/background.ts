// A function may answer and leave work running, such as a task that summarises the conversation. The model calls of
// that work belong to the trial, which therefore keeps its process until the work has ended.
import type { MeterAccess } from '../system/meter-access.ts';

/** Work that makes no model call for this long is taken to be endless, like a server or a forgotten timer. */
const LONGEST_QUIET_MS = 2000;
/** For work that never stops calling. */
const LONGEST_WAIT_MS = 60_000;
const SLICE_MS = 50;

/** Waits for the work that one agent's calls leave running. */
export class BackgroundWork {
  /** It halves with each wait that brings no call, so that code which always leaves a timer loses 4 s in all. */
  private quietMs = LONGEST_QUIET_MS;

  /**
   * Gives true if work is still running when the wait ends.
   * `isBusyAfter` lets the work go on for up to `ms`, and says whether any is left.
   */
  async outlast(meter: MeterAccess, isBusyAfter: (ms: number) => Promise<boolean>): Promise<boolean> {
    const { quietMs } = this;
    const answeredAt = performance.now();
    let isBusy = true;
    while (isBusy && performance.now() - answeredAt < LONGEST_WAIT_MS) {
      const leftMs =
        (meter.lastCallAt() > answeredAt ? LONGEST_QUIET_MS : quietMs) -
        (performance.now() - Math.max(answeredAt, meter.lastCallAt()));
      if (leftMs < 1) break;
      isBusy = await isBusyAfter(Math.min(leftMs, SLICE_MS));
    }
    if (meter.lastCallAt() > answeredAt) this.quietMs = LONGEST_QUIET_MS;
    else if (isBusy) this.quietMs = quietMs / 2;
    return isBusy;
  }
}
