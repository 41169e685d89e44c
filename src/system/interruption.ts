type Cancel = (reason: unknown) => void;

/**
 * Emptied when its call ends. V8 keeps a set's outgrown tables, with their entries, until its next full collection, and
 * through `cancel` they would keep each call's whole reply.
 */
interface Watcher {
  cancel?: Cancel;
}

const watchers = new WeakMap<AbortSignal, Set<Watcher>>();

function watchersOf(signal: AbortSignal): Set<Watcher> {
  const known = watchers.get(signal);
  if (known) return known;
  const waiting = new Set<Watcher>();
  watchers.set(signal, waiting);
  signal.addEventListener('abort', () => {
    for (const { cancel } of waiting) cancel?.(signal.reason);
  });
  return waiting;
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
  const watcher: Watcher = { cancel };
  const waiting = signal && watchersOf(signal).add(watcher);
  return () => {
    clearTimeout(timer);
    waiting?.delete(watcher);
    watcher.cancel = undefined;
  };
}
