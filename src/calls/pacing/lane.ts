import type { Usage } from '../../models/types.ts';
import { Fifo } from './fifo.ts';
import { type Size, Spacing, type TokenCharge, TokenWindow } from './rate.ts';
import type { Capacity, SharedSlots } from './slots.ts';
import { type PacedAttempt, Throttle } from './throttle.ts';

export interface LaneLimits {
  concurrency?: number;
  rpm?: number;
  tpm?: number;
}

/** The right to make one attempt. */
export interface Permit {
  start: PacedAttempt;
  charge?: TokenCharge;
}

interface Waiter {
  size?: Size;
  signal?: AbortSignal;
  resolve(turn: Permit): void;
  reject(reason: unknown): void;
}

const NOTHING = { input: 0, output: 0 };

/** The calls to one model, in order, within the limits that the user set and those that the provider shows. */
export class Lane {
  inFlight = 0;
  private readonly limits: LaneLimits = {};
  private readonly throttle = new Throttle();
  private readonly fresh = new Fifo<Waiter>();
  private readonly retried = new Fifo<Waiter>();
  private readonly closing = new AbortController();
  private readonly paused = new Set<() => void>();
  private requests?: Spacing;
  private tokens?: TokenWindow;
  private timer?: { at: number; handle: NodeJS.Timeout };

  constructor(
    private readonly pool: SharedSlots,
    private readonly capacity?: Capacity,
  ) {
    capacity?.pools.add(pool);
  }

  /** Aborted, with the reason, once the lane takes no more calls. */
  get closed(): AbortSignal {
    return this.closing.signal;
  }

  get countsTokens(): boolean {
    return this.tokens !== undefined;
  }

  /** Where several names lead here, the strictest of their limits holds. */
  restrict({ concurrency, rpm, tpm }: LaneLimits): void {
    const { limits } = this;
    if (concurrency) limits.concurrency = Math.min(concurrency, limits.concurrency ?? Infinity);
    if (rpm && rpm < (limits.rpm ?? Infinity)) {
      limits.rpm = rpm;
      this.requests = Spacing.perMinute(rpm);
    }
    if (tpm) {
      this.tokens ??= new TokenWindow(tpm);
      this.tokens.perMinute = Math.min(tpm, this.tokens.perMinute);
    }
  }

  /** Each turn must be followed by one of `answered`, `refused` and `failed`, and then by `leave`. */
  enter(size: Size | undefined, isRetry: boolean, signal?: AbortSignal): Permit | Promise<Permit> {
    signal?.throwIfAborted();
    this.closed.throwIfAborted();
    const now = performance.now();
    if (this.pool.free > 0 && !this.next && this.readyAt(size, now) <= now) return this.take(size, now);
    return new Promise((resolve, reject) => {
      (isRetry ? this.retried : this.fresh).push({ size, signal, resolve, reject });
      signal?.addEventListener('abort', () => this.dropAbandoned());
      this.pool.waiting.add(this);
      this.pool.dispatch();
    });
  }

  answered({ start, charge }: Permit, usage: Usage | null): void {
    this.throttle.answered(start, this.inFlight, performance.now());
    if (charge) this.tokens?.settle(charge, usage);
  }

  refused({ start, charge }: Permit, retryAfterMs?: number): void {
    this.throttle.refused(start, this.inFlight - 1, performance.now(), retryAfterMs);
    if (charge) this.tokens?.settle(charge, NOTHING);
  }

  failed({ charge }: Permit): void {
    if (charge) this.tokens?.settle(charge, null);
  }

  leave(): void {
    this.inFlight--;
    this.pool.free++;
    if (this.capacity) this.capacity.busy--;
    this.pool.dispatch();
  }

  /** A wait outside the lane, which holds no slot and ends early if the lane closes. */
  pause(ms: number): Promise<void> {
    this.closed.throwIfAborted();
    return new Promise((resolve) => {
      const wake = (): void => {
        clearTimeout(timer);
        this.paused.delete(wake);
        resolve();
      };
      const timer = setTimeout(wake, Math.ceil(ms));
      this.paused.add(wake);
    });
  }

  /** Rejects the calls that wait, and all later ones. */
  close(reason: unknown): void {
    this.closing.abort(reason);
    this.rest();
    for (const waiter of [...this.retried.drain(), ...this.fresh.drain()]) waiter.reject(reason);
    for (const wake of this.paused) wake();
  }

  /** Whether the first call may start now. If only time is in its way, the pool is woken then. */
  wakeOrReady(now: number): boolean {
    const at = this.readyAt(this.next?.size, now);
    if (at <= now) return true;
    if (at < (this.timer?.at ?? Infinity)) {
      clearTimeout(this.timer?.handle);
      const wake = (): void => {
        this.timer = undefined;
        this.pool.dispatch();
      };
      this.timer = { at, handle: setTimeout(wake, Math.ceil(at - now)) };
    }
    return false;
  }

  admit(now: number): void {
    const waiter = this.retried.shift() ?? this.fresh.shift();
    if (waiter?.signal) this.dropAbandoned();
    // To the back of the line, so that lanes with equal claims take turns.
    const { waiting } = this.pool;
    if (!this.next) this.rest();
    else if (waiting.size > 1 && waiting.delete(this)) waiting.add(this);
    waiter?.resolve(this.take(waiter.size, now));
  }

  private get next(): Waiter | undefined {
    return this.retried.first ?? this.fresh.first;
  }

  /** A call that nobody waits for must not use up a slot of a rate limit. */
  private dropAbandoned(): void {
    for (const line of [this.retried, this.fresh]) {
      for (let first = line.first; first?.signal?.aborted; first = line.first)
        line.shift()?.reject(first.signal.reason);
    }
    if (!this.next) this.rest();
  }

  private rest(): void {
    this.pool.waiting.delete(this);
    clearTimeout(this.timer?.handle);
    this.timer = undefined;
  }

  private readyAt(size: Size | undefined, now: number): number {
    const most = Math.min(this.limits.concurrency ?? Infinity, this.throttle.window);
    if (this.inFlight + 1 > most || (this.capacity && this.capacity.busy >= this.capacity.most)) return Infinity;
    const forTokens = size ? this.tokens?.readyAt(size, now) : undefined;
    return Math.max(this.throttle.readyAt, this.requests?.readyAt ?? 0, forTokens ?? 0);
  }

  private take(size: Size | undefined, now: number): Permit {
    this.inFlight++;
    this.pool.free--;
    if (this.capacity) this.capacity.busy++;
    this.requests?.started(now);
    return { start: this.throttle.started(now), charge: size && this.tokens?.charge(size, now) };
  }
}
