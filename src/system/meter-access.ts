// What the runners of agents and commands know of the meter, the local server through which users' code calls models.

/** `{{meter.url}}` is rendered as this, so that no port is in a cache key. A runner replaces it with the line's `url`. */
export const METER_URL_MARK = 'http://meter.invalid/v1';

/** The last characters of a key are not checked, so that code can use them to say whose call it is. */
export const TAG_LENGTH = 12;

/**
 * A throwaway key to the meter, for one process or thread. A client library reads its key once, so a process that
 * stays alive keeps its line, whichever trial and models it serves. The key works only while the line is leased.
 */
export interface MeterLine {
  /**
   * `base` without real keys, and with the meter's addresses and the line's key. Give `origin` where the process
   * reaches the meter at another address than ours, as from inside a sandbox.
   */
  env(base: Record<string, string>, origin?: string): Record<string, string>;
  /** The value of `OPENAI_BASE_URL`. */
  url(origin?: string): string;
  /** Has `mayCall` decide on each call by its tag, leased or not. Gives the function that ends this. */
  guard(mayCall: (tag: string) => boolean): () => void;
}

export type TimeRange = readonly [from: number, to: number];

/** Given to a runner with each metered call. */
export interface MeterAccess {
  newLine(): MeterLine;
  /** Aborts when the call's session is over. */
  sessionEnd?: AbortSignal;
  /** Charges the line's calls to this call until the runner returns. */
  lease(line: MeterLine): void;
  /**
   * The code has started up, and gets its input `at` this time, by `performance.now()`. The step's clock runs from then or
   * from the code's first call, whichever is earlier. With neither, it runs from the lease.
   */
  startClock(at: number): void;
  /**
   * The code has answered. Calls that it still makes are charged to it, and add no latency. Nor do its `imports`, which
   * are in milliseconds from `startClock`.
   */
  stopClock(imports?: readonly TimeRange[]): void;
  /** When a call of the code was last under way, by `performance.now()`. */
  lastCallAt(): number;
  /** Raises a finding about a call that is not counted. */
  noteRefusal(message: string): void;
  /** Raises a finding that the code still has work running, whose calls cannot be counted. */
  noteWorkLeft(): void;
  /** Ends the lease and stops the step's clock, for a runner that has more to do before it returns. */
  release(): void;
  /** The path of a Unix socket on which the meter listens too. */
  socket(): Promise<string>;
}
