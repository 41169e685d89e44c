type Cancel = (reason: unknown) => void;

/** Those who watch one signal. Not a `Set`: V8 keeps its outgrown tables, and what they held, until a full collection. */
class Watchers {
  private readonly slots: (Cancel | undefined)[] = [];
  private readonly free: number[] = [];

  constructor(signal: AbortSignal) {
    signal.addEventListener('abort', () => {
      for (const cancel of this.slots) cancel?.(signal.reason);
    });
  }

  add(cancel: Cancel): number {
    const slot = this.free.pop() ?? this.slots.length;
    this.slots[slot] = cancel;
    return slot;
  }

  remove(slot: number): void {
    this.slots[slot] = undefined;
    this.free.push(slot);
  }
}

const watchers = new WeakMap<AbortSignal, Watchers>();

function watchersOf(signal: AbortSignal): Watchers {
  if (!watchers.has(signal)) watchers.set(signal, new Watchers(signal));
  return watchers.get(signal) as Watchers;
}

/** A timer that is this late shows that the process was suspended or its event loop blocked. */
export const SHORTEST_STALL_MS = 150;

export const TIMED_OUT = Symbol('timed out');

const extensions = new WeakMap<AbortSignal, () => number>();

/** Each timeout that is watched with this signal is put off by `extraMs()`, which may grow. */
export function extendTimeouts(signal: AbortSignal, extraMs: () => number): void {
  extensions.set(signal, extraMs);
}

/**
 * Calls `cancel` with `TIMED_OUT` after `timeoutMs`, or with the signal's reason. Gives the function that stops watching.
 * All calls share one listener, since adding and removing one each costs as much as the rest of a call.
 */
export function watch(timeoutMs: number, signal: AbortSignal | undefined, cancel: Cancel): () => void {
  const dueAt = performance.now() + timeoutMs;
  let extendedMs = 0;
  let timer = setTimeout(function expire() {
    const moreMs = ((signal && extensions.get(signal)?.()) ?? 0) - extendedMs;
    if (moreMs >= 1) {
      // Never less than this, so that a long wait is not polled by the millisecond.
      timer = setTimeout(expire, Math.max(moreMs, SHORTEST_STALL_MS / 3));
      extendedMs += Math.max(moreMs, SHORTEST_STALL_MS / 3);
      return;
    }
    // After a stall of ours the answer may be waiting unread, so the time is given once more.
    if (performance.now() - dueAt - extendedMs < SHORTEST_STALL_MS) cancel(TIMED_OUT);
    else timer = setTimeout(cancel, timeoutMs, TIMED_OUT);
  }, timeoutMs);
  let waiting = signal && watchersOf(signal);
  const slot = waiting?.add(cancel) ?? 0;
  return () => {
    clearTimeout(timer);
    waiting?.remove(slot);
    // By a second call, the slot may be another's.
    waiting = undefined;
  };
}
