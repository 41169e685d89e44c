import { refusalOf } from '../models/catalog/refusals.ts';
import type { Call } from '../plan/effects.ts';
import { UsageError } from '../system/errors.ts';
import { listed } from '../text/wording.ts';

const MOST_NAMED = 3;

/** The calls of a forecast that are known to fail. Only those that the cache lacks count, so old replies still replay. */
export class RefusedCalls {
  private readonly byMessage = new Map<string, { fix: string; harnesses: Set<string> }>();

  /** `misses` are one trial's, in order. */
  note(harness: string, misses: Call[]): void {
    for (const call of misses) {
      // A made-up result of a tool or a command leads to requests that differ from the real ones, which may be cached.
      if (call.kind !== 'model') return;
      const refusal = refusalOf(call.target, call.request);
      if (!refusal) continue;
      const seen = this.byMessage.get(refusal.message) ?? { fix: refusal.fix, harnesses: new Set() };
      this.byMessage.set(refusal.message, seen);
      seen.harnesses.add(harness);
    }
  }

  throwIfAny(): void {
    const problems = [...this.byMessage].map(([message, { fix, harnesses }]) => {
      const more = harnesses.size > MOST_NAMED ? [`${harnesses.size - MOST_NAMED} more`] : [];
      return { message: `${message} (in ${listed([...[...harnesses].slice(0, MOST_NAMED), ...more])})`, fix };
    });
    if (problems.length > 0) throw new UsageError(problems);
  }
}
