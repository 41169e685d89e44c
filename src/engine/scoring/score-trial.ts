// The scoring pass. It reads trials whose harnesses have ended, and runs no harness itself.
import type { Case } from '../../datasets/case.ts';
import { isEmpty } from '../../language/values.ts';
import type { Gateway } from '../../plan/effects.ts';
import type { Scoring } from '../../plan/plan.ts';
import type { Trace } from '../../results/trace.ts';
import type { Trial, TrialOutcome } from '../../results/trial.ts';
import { withoutFileBytes } from '../../scoring/attached.ts';
import { CallError } from '../../system/errors.ts';
import { mapTexts } from '../../system/redact.ts';
import { shortened } from '../../text/wording.ts';
import type { HarnessRun } from '../harness.ts';
import type { Snapshots } from '../snapshots.ts';
import { type Scored, scoreRun } from './score.ts';
import { ScoringCalls } from './scoring-calls.ts';

const LONGEST_GOLD = 1000;

/** Every stored trace holds the start of the gold answer, for lists. The rest is stored once, with the case. */
function caseToShow(
  { fields: given, hidden, gold }: Case,
  attached: ReadonlySet<string>,
): Pick<Trace, 'gold' | 'case'> {
  const fields = attached.size > 0 ? mapTexts(given, withoutFileBytes) : given;
  if (gold === undefined) return { case: { fields, hidden } };
  const whole = typeof gold === 'string' ? gold : JSON.stringify(gold, null, 1).replace(/\n */g, ' ');
  const start = shortened(whole, LONGEST_GOLD, LONGEST_GOLD);
  const goldValue = typeof gold === 'string' ? undefined : gold;
  return { gold: start, case: { fields, hidden, gold: start === whole ? undefined : whole, goldValue } };
}

export interface UnscoredTrial {
  /** The variant's id. */
  harness: string;
  item: Case;
  caseIndex: number;
  repeat: number;
  run: HarnessRun;
  /** The baseline's run on the same case and repeat, where a `pairwise` criterion needs it. */
  opponent?: HarnessRun;
  /** Those that answered the harness. Scoring adds the judges'. */
  snapshots: Snapshots;
  isUntimed?: boolean;
}

export interface Finished {
  trial: Trial;
  trace: Trace;
}

export async function scoreTrial(scoring: Scoring, unscored: UnscoredTrial, gateway: Gateway): Promise<Finished> {
  const { harness, item, caseIndex, repeat, run, opponent, snapshots } = unscored;
  const calls = new ScoringCalls(gateway, item.id, repeat, snapshots);
  let scored: Scored | undefined;
  let outcome: TrialOutcome;
  try {
    if (run.failure) throw run.failure;
    if (opponent?.failure)
      throw new CallError(
        opponent.failure.kind,
        `The baseline gave no output to compare with. ${opponent.failure.message}`,
      );
    scored = await scoreRun(scoring, item, run, calls, opponent);
    const { status, cause, flags, metrics, branches, loops, selfPassed } = run;
    const { credited, threshold, criteria, decision } = scored;
    outcome = { status, cause, credited, threshold, criteria, flags, decision, metrics, branches, loops, selfPassed };
  } catch (error) {
    if (!(error instanceof CallError)) throw error;
    outcome = {
      status: 'error',
      cause: error.kind,
      message: error.message,
      credited: false,
      threshold: 1,
      criteria: [],
    };
  }

  const { spend } = run;
  const shown = caseToShow(item, scoring.attachments.columns);
  return {
    trial: {
      harness,
      case: item.id,
      caseIndex,
      tags: item.tags,
      repeat,
      quality: scored ? scored.score : null,
      calls: spend.calls,
      tokens: spend.tokens,
      cost: spend.cost,
      latencyMs: unscored.isUntimed ? null : spend.latencyMs,
      usage: run.usage,
      firstTokenMs: run.firstTokenMs,
      outcome,
      steps: run.stepTokens,
      setup: run.setup,
      judge: calls.spend,
      user: run.user,
      turns: run.turns?.length,
      recorded: run.recorded,
      snapshots: snapshots.length > 0 ? snapshots : undefined,
    },
    trace: {
      output: run.output,
      files: run.files,
      steps: run.steps,
      gold: shown.gold,
      case: shown.case,
      reasons: scored?.reasons ?? {},
      scoringCalls: calls.ids,
      notes: run.notes,
      turns: run.turns,
      farewell: run.farewell,
      changes: run.changes,
      evidence: isEmpty(run.conduct.evidence) ? undefined : run.conduct.evidence,
      otherCalls: run.otherCalls,
    },
  };
}
