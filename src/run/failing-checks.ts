import type { Finished } from '../engine/scoring/score-trial.ts';
import type { Scoring } from '../plan/plan.ts';
import type { Finding } from '../results/run.ts';
import { singleSpaced, whole } from '../text/wording.ts';

const QUOTED_LENGTH = 400;
/** How the reason of a `run` check begins where its command failed and printed no score. */
const FAILED = /^(?:exited with [1-9]|was stopped at)/;

/** Finds `run` checks that every trial fails. Such a check may be broken in a way that its error does not show. */
export class FailingChecks {
  private readonly suspects = new Map<string, { trials: number; reason?: string }>();

  constructor({ rubrics }: Scoring) {
    for (const { criteria } of rubrics.values())
      for (const { type, name, negated } of criteria)
        if (type === 'run' && !negated) this.suspects.set(name, { trials: 0 });
  }

  add({ trial, trace }: Finished): void {
    for (const [name, suspect] of this.suspects) {
      const score = trial.outcome.criteria.find((criterion) => criterion.name === name)?.score;
      const reason = trace.reasons[name] ?? '';
      if (score) this.suspects.delete(name);
      else if (score === 0 && FAILED.test(reason)) {
        suspect.trials++;
        // Trials end in any order, and the report must not depend on it.
        if (suspect.reason === undefined || reason < suspect.reason) suspect.reason = reason;
      }
    }
  }

  findings(): Finding[] {
    return [...this.suspects].flatMap(([name, { trials, reason }]) => {
      if (reason === undefined) return [];
      const lines = reason.split('\n').filter((line) => !/^\s*(?:$|at |[\^~]+$|Node\.js v)/.test(line));
      const quoted = singleSpaced(lines.join(' ')).slice(-QUOTED_LENGTH);
      const message = `No trial passed the check \`${name}\`, whose command failed in ${whole(trials)} of them. See whether the check itself is broken. One failure reads: ${quoted}`;
      return { code: 'check-always-fails', message };
    });
  }
}
