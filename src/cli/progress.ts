import type { RunEvent } from '../run/run-plan.ts';
import { formatDuration } from '../text/duration.ts';
import { type Streams, tell } from './io.ts';

const REDRAW_MS = 100;
const PLAIN_LINE_MS = 10_000;
const BAR_WIDTH = 12;
const FEWEST_FOR_PACE = 3;
const MOST_ERRORS_TOLD = 5;
const CLEAR_LINE = '\r\x1b[2K';

/** One line that is redrawn on a terminal, and a plain line now and then elsewhere. */
export class Progress {
  private readonly isLive: boolean;
  private readonly told = new Set<string>();
  private timer?: NodeJS.Timeout;
  private last: Pick<RunEvent, 'done' | 'total' | 'traffic'> = {
    done: 0,
    total: 0,
    traffic: { sent: 0, cached: 0, spent: 0 },
  };
  private failed = 0;
  private simulated = false;
  /** A race ends long before its total, and nobody knows when. */
  private isRace = false;
  private isFinished = false;
  private held?: string[];
  /** When the first call came back. Cache hits before it would make the rest look quick. */
  private pace?: { at: number; done: number };

  constructor(private readonly streams: Streams) {
    this.isLive = streams.stderr.isTTY === true && process.env.TERM !== 'dumb';
  }

  readonly onEvent = (event: RunEvent): void => {
    this.last = event;
    if (event.type === 'start') {
      this.simulated = event.header.simulated;
      this.isRace = event.header.race !== undefined;
      this.isFinished = false;
      // `check` and `improve` make several runs, and the line is about one.
      this.failed = 0;
      this.pace = undefined;
      this.start();
      return;
    }
    if (event.traffic.sent > 0) this.pace ??= { at: Date.now(), done: event.done };
    const { status, message = '' } = event.trial.outcome;
    if (status !== 'error') return;
    this.failed++;
    if (this.told.has(message) || this.told.size >= MOST_ERRORS_TOLD) return;
    this.told.add(message);
    this.notify(`${event.trial.harness} on case ${event.trial.case}: ${message}`);
  };

  readonly notify = (message: string): void => {
    if (this.held?.push(message)) return;
    if (this.isLive) this.streams.stderr.write(CLEAR_LINE);
    tell(this.streams, message);
  };

  private line(): string {
    const { done, total, traffic } = this.last;
    const spend =
      traffic.spent === null
        ? 'spend unknown'
        : `$${traffic.spent.toFixed(traffic.spent < 1 && traffic.spent > 0 ? 4 : 2)}`;
    const parts = [
      this.isRace ? `${done} raced, of ${total} at most` : `${done}/${total} done`,
      `${traffic.sent} sent`,
      `${traffic.cached} cached`,
      `${this.failed} failed`,
      this.simulated ? 'simulated' : spend,
    ];
    if (!this.isRace && this.pace && done - this.pace.done >= FEWEST_FOR_PACE && done < total) {
      const leftMs = ((Date.now() - this.pace.at) / (done - this.pace.done)) * (total - done);
      const unit = leftMs < 120_000 ? 1000 : 60_000;
      parts.push(`${formatDuration(Math.ceil(leftMs / unit) * unit)} left`);
    }
    return parts.join(' · ');
  }

  private draw(): void {
    const { stderr } = this.streams;
    if (!this.isLive) {
      stderr.write(`${this.line()}\n`);
      return;
    }
    const filled = Math.floor((BAR_WIDTH * this.last.done) / (this.last.total || 1));
    stderr.write(
      CLEAR_LINE + `${'█'.repeat(filled).padEnd(BAR_WIDTH, '░')} ${this.line()}`.slice(0, (stderr.columns || 80) - 1),
    );
  }

  /** Lends the terminal to a question. Messages wait until it is answered. */
  async paused<T>(work: () => Promise<T>): Promise<T> {
    this.clear();
    this.held = [];
    try {
      return await work();
    } finally {
      this.release();
      if (!this.isFinished) this.start();
    }
  }

  private release(): void {
    const held = this.held ?? [];
    this.held = undefined;
    held.forEach(this.notify);
  }

  private start(): void {
    clearInterval(this.timer);
    this.timer = setInterval(() => this.draw(), this.isLive ? REDRAW_MS : PLAIN_LINE_MS);
  }

  private clear(): void {
    clearInterval(this.timer);
    if (this.isLive) this.streams.stderr.write(CLEAR_LINE);
  }

  finish(): void {
    this.isFinished = true;
    this.clear();
    this.release();
    if (!this.isLive && this.last.total > 0) this.draw();
  }
}
