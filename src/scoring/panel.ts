// Puts a rubric's judged criteria to each judge, and combines their marks.
import { asText } from '../language/json.ts';
import type { Criterion, JudgedCriterion, PairwiseCriterion } from '../plan/rubric.ts';
import { whenAllEnd } from '../system/promises.ts';
import { askJudge, type Judge, type JudgeQuestion } from './judge.ts';
import { lookAt, lookThroughTransform } from './looked-at.ts';
import { compareWithBaseline } from './pairwise.ts';
import type { Caller, Mark, Subject } from './types.ts';

const NO_VERDICT: Mark = { score: null, reason: 'the verifier gave no usable verdict' };

/** `given` has a mark of each judge, in their order. */
function panelMark(given: Mark[], judges: Judge[]): Mark {
  if (given.length === 1) return given[0] as Mark;
  const votes = given.map(({ score }) => score as number);
  const reason = given.map((mark, seat) => `${judges[seat]?.model.name}: ${mark.reason}`).join('\n');
  const changed = given.filter(({ orders }) => orders?.changed).length;
  const orders = given[0]?.orders && { judged: given.length, changed };
  return { score: votes.reduce((sum, vote) => sum + vote) / votes.length, reason, votes, orders };
}

function againstThreshold(mark: Mark, threshold: number | undefined): Mark {
  return threshold === undefined || mark.score === null
    ? mark
    : { ...mark, score: Number(mark.score + 1e-9 >= threshold) };
}

/** Criteria that show the judge the same material, and so are asked in one call. */
interface JudgeCall {
  shown: Subject;
  asked: Criterion<JudgedCriterion>[];
  questions: JudgeQuestion[];
}

/** Groups the criteria into calls to the judge. One that has nothing to look at gets its mark at once. */
async function judgeCallsFor(
  criteria: Criterion<JudgedCriterion>[],
  subject: Subject,
  caller: Caller,
  marks: Map<Criterion, Mark>,
): Promise<JudgeCall[]> {
  const calls = new Map<string, JudgeCall>();
  for (const criterion of criteria) {
    const { name, question, levels, sees } = criterion;
    const isNarrowed = Boolean(criterion.of || criterion.transform);
    const seen = await lookThroughTransform(criterion, subject, caller);
    if (!('found' in seen)) {
      marks.set(criterion, seen);
      continue;
    }
    const output = asText(seen.found);
    const key = JSON.stringify([isNarrowed && output, sees?.map(({ source }) => source)]);
    const call = calls.get(key) ?? {
      shown: isNarrowed ? { ...subject, output, files: undefined } : subject,
      asked: [],
      questions: [],
    };
    calls.set(key, call);
    call.asked.push(criterion);
    call.questions.push({ name, text: subject.read(question), levels, excerpt: seen.excerpt, sees });
  }
  return [...calls.values()];
}

export async function markJudged(
  criteria: Criterion<JudgedCriterion>[],
  judges: Judge[],
  subject: Subject,
  caller: Caller,
  marks: Map<Criterion, Mark>,
): Promise<void> {
  // One after another, since a `verify` step makes one request at a time.
  for (const { shown, asked, questions } of await judgeCallsFor(criteria, subject, caller, marks)) {
    // Every judge is waited for, so that what the others cost is counted where one fails.
    const panel = await whenAllEnd(judges.map((one) => askJudge(one, questions, shown, caller)));
    for (const [index, criterion] of asked.entries()) {
      const given = panel.map((verdict) => verdict?.[index] ?? NO_VERDICT);
      marks.set(criterion, againstThreshold(panelMark(given, judges), criterion.threshold));
    }
  }
}

/** The subject with only the part that the criterion looks at, or the mark for having no such part. */
function narrowed(criterion: Criterion, subject: Subject): Subject | Mark {
  if (!criterion.of && !criterion.extract) return subject;
  const seen = lookAt(criterion, subject);
  return 'found' in seen ? { ...subject, output: seen.excerpt ?? asText(seen.found), files: undefined } : seen;
}

export async function markPairwise(
  criterion: Criterion<PairwiseCriterion>,
  judges: Judge[],
  subject: Subject,
  caller: Caller,
): Promise<Mark> {
  const own = narrowed(criterion, subject);
  if ('score' in own) return own;
  if (subject.opponent === subject) return { score: 0.5, reason: 'is the baseline, which ties with itself' };
  const other = subject.opponent ? narrowed(criterion, subject.opponent) : undefined;
  const baseline = other && 'output' in other ? other : undefined;
  return panelMark(await compareWithBaseline(criterion, own, baseline, judges, caller), judges);
}
