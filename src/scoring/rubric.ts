// Grades an output by a rubric, for a harness's `verify` step and for the scoring of a trial alike.

import { isEmpty } from '../language/values.ts';
import type { Criterion, JudgedCriterion, PairwiseCriterion, Rubric } from '../plan/rubric.ts';
import type { CriterionScore, Verdict } from '../results/trial.ts';
import { ValueError } from '../system/errors.ts';
import { type Check, runCheck } from './checks.ts';
import { ignoresOutput } from './conduct.ts';
import { failsRequired, gradeOf } from './grade.ts';
import type { Judge } from './judge.ts';
import { lookAt, lookThroughTransform } from './looked-at.ts';
import { markJudged, markPairwise } from './panel.ts';
import type { Caller, Mark, Subject } from './types.ts';

export interface Grade {
  score: number;
  verdict: Verdict;
  threshold: number;
  criteria: CriterionScore[];
  reasons: Record<string, string>;
  /** Whether a verifier was asked, and left its criteria open. */
  unanswered: boolean;
}

export function scoreOf(
  { name, weight, required }: Criterion,
  { score, votes, picked, orders, unopposed }: Mark,
): CriterionScore {
  const scored: CriterionScore = { name, score, weight };
  if (required) scored.required = true;
  if (votes) scored.votes = votes;
  if (picked !== undefined) scored.picked = picked;
  if (orders) scored.orders = orders;
  if (unopposed) scored.unopposed = true;
  return scored;
}

const isCheck = (criterion: Criterion): criterion is Check =>
  criterion.type !== 'judge' && criterion.type !== 'pairwise' && criterion.type !== 'decision';

async function observe(criterion: Check, subject: Subject, caller: Caller): Promise<Mark> {
  const seen = criterion.transform
    ? await lookThroughTransform(criterion, subject, caller)
    : lookAt(criterion, subject);
  if (!('found' in seen)) return seen;
  try {
    const { score, reason, picked } = await runCheck(criterion, seen.excerpt ?? seen.found, subject, caller);
    return {
      score: score === null ? 0 : criterion.negated ? 1 - score : score,
      reason: criterion.negated && score ? `${reason}, but must not` : reason,
      picked,
    };
  } catch (error) {
    // A verifier's values may come from a model, and one that is of no use is the harness's own failure.
    if (error instanceof ValueError && subject.insideHarness) return { score: 0, reason: error.message };
    throw error;
  }
}

/**
 * Checks run first, and one that is required and fails spares the judge. With no judges, judged criteria stay open.
 * `marks` holds the criteria that the caller has already settled.
 */
export async function gradeOutput(
  rubric: Rubric,
  subject: Subject,
  judges: Judge[],
  caller: Caller,
  marks = new Map<Criterion, Mark>(),
): Promise<Grade> {
  const threshold = subject.read(rubric.pass);
  const judged: Criterion<JudgedCriterion | PairwiseCriterion>[] = [];
  let hasFailedRequired = false;
  for (const criterion of rubric.criteria) {
    if (isCheck(criterion) && !marks.has(criterion)) {
      const seen = await observe(criterion, subject, caller);
      marks.set(
        criterion,
        criterion.hint && seen.score !== 1 ? { ...seen, reason: subject.read(criterion.hint) } : seen,
      );
    }
    const mark = marks.get(criterion);
    if (mark) hasFailedRequired ||= criterion.required && failsRequired(scoreOf(criterion, mark), threshold);
    else judged.push(criterion as (typeof judged)[number]);
  }

  if (isEmpty(subject.output) && isEmpty(subject.files))
    for (const criterion of judged)
      if (!criterion.of && !ignoresOutput(criterion)) marks.set(criterion, { score: 0, reason: 'is empty' });
  const toAsk = judged.filter((criterion) => !marks.has(criterion));
  if (toAsk.length > 0 && judges.length > 0 && !hasFailedRequired) {
    for (const criterion of toAsk)
      if (criterion.type === 'pairwise') marks.set(criterion, await markPairwise(criterion, judges, subject, caller));
    await markJudged(
      toAsk.filter((criterion) => criterion.type === 'judge'),
      judges,
      subject,
      caller,
      marks,
    );
  }

  const open: Mark = {
    score: null,
    reason: hasFailedRequired ? 'not judged, as a required check failed' : 'not judged',
  };
  const criteria = rubric.criteria.map((criterion) => scoreOf(criterion, marks.get(criterion) ?? open));
  const reasons: Grade['reasons'] = {};
  for (const criterion of rubric.criteria) reasons[criterion.name] = (marks.get(criterion) ?? open).reason;
  const { score, verdict } = gradeOf(criteria, threshold);
  return {
    score,
    verdict,
    threshold,
    criteria,
    reasons,
    unanswered: judged.some((criterion) => marks.get(criterion)?.score === null),
  };
}
