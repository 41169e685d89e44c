interface Interrupts {
  /** The first Ctrl-C: send nothing new, and keep what is in flight. */
  signal: AbortSignal;
  /** The second: cut that off too. */
  abort: AbortSignal;
}

/** A terminal signals the whole process group and `npx` forwards it too, so one Ctrl-C can arrive twice. */
const ECHO_MS = 200;

/** Turns Ctrl-C and SIGTERM into signals for as long as `work` takes. */
export async function withInterrupts<T>(
  notify: (message: string) => void,
  work: (interrupts: Interrupts) => Promise<T>,
): Promise<T> {
  const [stop, abort] = [new AbortController(), new AbortController()];
  let firstAt = 0;
  const onSignal = (): void => {
    if (!stop.signal.aborted) {
      firstAt = Date.now();
      notify('Stopping. Waiting for the calls in flight, which are paid for; press Ctrl-C again to drop them.');
      stop.abort();
    } else if (Date.now() - firstAt > ECHO_MS) abort.abort();
  };
  process.on('SIGINT', onSignal).on('SIGTERM', onSignal);
  try {
    return await work({ signal: stop.signal, abort: abort.signal });
  } finally {
    process.off('SIGINT', onSignal).off('SIGTERM', onSignal);
  }
}
