/** A longer delay makes a timer fire at once. */
const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** Calls `act` at a time on `performance.now()`'s clock. Returns the function that cancels it. */
export function alarmAt(time: number, act: () => void): () => void {
  let timer: NodeJS.Timeout | undefined;
  const wait = (): void => {
    const ring = (): void => (performance.now() >= time ? act() : wait());
    timer = setTimeout(ring, Math.min(Math.max(time - performance.now(), 1), LONGEST_TIMER_MS));
  };
  if (time < Infinity) wait();
  return () => clearTimeout(timer);
}
