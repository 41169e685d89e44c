// Limits on the calls in flight that several lanes share.

import type { Lane } from './lane.ts';

/** Slots that lanes share. A lane takes one only when its own limits let it send at once. */
export class SharedSlots {
  readonly waiting = new Set<Lane>();
  /** Called once, when a slot is next left over. */
  private onFree?: () => void;

  constructor(public free: number) {}

  /** Where no slot is free, `wake` is called as soon as one is. */
  hasRoom(wake: () => void): boolean {
    if (this.free === 0) this.onFree = wake;
    return this.free > 0;
  }

  /** Each free slot goes to the lane with the fewest, so that a slow model does not crowd out a fast one. */
  dispatch(): void {
    while (this.free > 0 && this.waiting.size > 0) {
      const now = performance.now();
      let next: Lane | undefined;
      for (const lane of this.waiting) {
        if ((!next || lane.inFlight < next.inFlight) && lane.wakeOrReady(now)) next = lane;
      }
      if (!next) break;
      next.admit(now);
    }
    const { onFree } = this;
    if (!onFree || this.free === 0) return;
    this.onFree = undefined;
    onFree();
  }
}

/** How many calls the far end takes at a time, where that is known: a local server, or the workers of a queue. */
export class Capacity {
  busy = 0;
  readonly pools = new Set<SharedSlots>();

  constructor(public most: number) {}

  resize(most: number): void {
    this.most = most;
    for (const pool of this.pools) pool.dispatch();
  }
}
