// A metered step's latency is the code's own time, with each inner call at its recorded duration. So it is the same
// whether a call was sent at once, waited for a rate limit, or came from the cache.
import type { TimeRange } from '../../system/meter-access.ts';

/** One inner call. Times are on our own clock. */
export interface Span {
  /** Names the call in the `beside` of others. */
  tag: string;
  arrivedAt: number;
  answeredAt: number;
  /** As recorded. */
  durationMs: number;
  /** The calls that were under way when this one was first made. From the cache they may have been answered before it. */
  beside: readonly string[];
}

/** Where a call's real time is further than this from its recorded duration, that time is not counted as the code's own. */
const SLACK_MS = 10;

/** How much of the time between `from` and `to` lies in any of the intervals, which are in the order of their starts. */
export function covered(intervals: readonly TimeRange[], from: number, to: number): number {
  let total = 0;
  let reached = from;
  for (const [start, end] of intervals) {
    if (start >= to) break;
    const until = Math.min(end, to);
    if (until <= reached) continue;
    total += until - Math.max(start, reached);
    reached = until;
  }
  return total;
}

const wereTogether = (a: Span, b: Span): boolean => a.beside.includes(b.tag) || b.beside.includes(a.tag);

/**
 * When each call starts on the step's own clock, and the step's duration. `spans` are in the order of their arrival.
 * The time in `startUp` is not the code's own.
 */
export function layOut(
  spans: readonly Span[],
  startedAt: number,
  endedAt: number,
  startUp: readonly TimeRange[] = [],
): { starts: number[]; ms: number } {
  const leftOut = spans
    .filter(({ arrivedAt, answeredAt, durationMs }) => Math.abs(answeredAt - arrivedAt - durationMs) > SLACK_MS)
    .map(({ arrivedAt, answeredAt }): TimeRange => [arrivedAt, answeredAt])
    .concat(startUp)
    .sort((a, b) => a[0] - b[0]);
  const origin: Span = { tag: '', arrivedAt: startedAt, answeredAt: startedAt, durationMs: 0, beside: [] };
  const starts = new Map([[origin, 0]]);
  /** The last answered call of each chain of calls. The code's next call is taken to continue one of these chains. */
  const latest = new Set([origin]);
  const followed = new Map<Span, Span[]>();

  const clockAt = (now: number, span?: Span): number => {
    let ms = 0;
    for (const earlier of latest) {
      const ownMs = Math.max(0, now - earlier.answeredAt - covered(leftOut, earlier.answeredAt, now));
      const start = starts.get(earlier) as number;
      ms = Math.max(ms, span && wereTogether(span, earlier) ? start : start + earlier.durationMs + ownMs);
    }
    return ms;
  };
  const unanswered = spans.toSorted((a, b) => b.answeredAt - a.answeredAt);
  const answerUntil = (now: number): void => {
    while ((unanswered.at(-1)?.answeredAt ?? Infinity) < now) {
      const span = unanswered.pop() as Span;
      for (const earlier of followed.get(span) ?? []) latest.delete(earlier);
      latest.add(span);
    }
  };

  for (const span of spans) {
    answerUntil(span.arrivedAt);
    starts.set(span, clockAt(span.arrivedAt, span));
    followed.set(
      span,
      [...latest].filter((earlier) => !wereTogether(span, earlier)),
    );
  }
  answerUntil(endedAt);
  return { starts: spans.map((span) => Math.round(starts.get(span) as number)), ms: Math.round(clockAt(endedAt)) };
}
