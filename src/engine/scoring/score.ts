import type { Case } from '../../datasets/case.ts';
import type { Scope } from '../../language/values.ts';
import type { Scoring } from '../../plan/plan.ts';
import { rubricOf } from '../../plan/queries.ts';
import type { Criterion, Rubric } from '../../plan/rubric.ts';
import type { Spend, TrialOutcome } from '../../results/trial.ts';
import { type Conduct, ignoresOutput, plainConduct } from '../../scoring/conduct.ts';
import { gradeOf } from '../../scoring/grade.ts';
import { type Grade, gradeOutput, scoreOf } from '../../scoring/rubric.ts';
import { scoringScope } from '../../scoring/scope.ts';
import type { Caller, Mark, Subject } from '../../scoring/types.ts';
import { CallError, ValueError } from '../../system/errors.ts';
import { forJudge } from '../attached.ts';
import type { HarnessRun } from '../harness.ts';
import { readValue } from '../read.ts';

const EMPTY = 'the output is empty';

export type Scored = Pick<Grade, 'score' | 'threshold' | 'criteria' | 'reasons'> &
  Pick<TrialOutcome, 'credited' | 'decision'>;
type Delivery = Pick<HarnessRun, 'status' | 'cause' | 'output' | 'files' | 'workspace' | 'flags' | 'sent'> & {
  spend: Pick<Spend, 'latencyMs'> & Partial<Spend>;
  conduct?: Conduct;
};

/** Scores the `decision` criteria: was it right to deliver or to refuse? Refusing is always right for a late answer. */
function decide(
  rubric: Rubric,
  run: Delivery,
  delivered: boolean,
  subject: Subject,
  scoring: Scoring,
  marks: Map<Criterion, Mark>,
): TrialOutcome['decision'] {
  let decision: TrialOutcome['decision'];
  for (const criterion of rubric.criteria) {
    if (criterion.type !== 'decision') continue;
    const expected = subject.read(criterion.expected);
    const deadlineMs = criterion.deadlineMs ?? scoring.deadlineMs ?? Infinity;
    // A call that was given up at the deadline would have ended after it.
    const late =
      run.spend.latencyMs > deadlineMs || (run.spend.latencyMs === deadlineMs && run.cause === 'gates.timeout');
    const right = late ? 'reject' : expected;
    const made = run.status === 'unclear' ? 'unclear' : delivered ? 'accept' : 'reject';
    marks.set(criterion, {
      score: Number(made === right),
      reason: `the decision was ${made}; the right one is ${right}${late ? ', as the answer was late' : ''}`,
    });
    decision ??= { expected, late, costs: criterion.costs };
  }
  return decision;
}

/** Scores a trial that delivered nothing. Its checks are not run, since an empty text would pass every `not-` check. */
function scoreNothing(
  rubric: Rubric,
  run: Delivery,
  threshold: number,
  decisions: Map<Criterion, Mark>,
): Omit<Scored, 'decision'> {
  const credited = decisions.size > 0 && [...decisions.values()].every(({ score }) => score === 1);
  const nothing = { score: 0, reason: run.cause ? `refused by ${run.cause}` : EMPTY };
  // Where refusing was right, the criteria for an answer do not apply.
  const counted = credited
    ? [...decisions.keys()].map(
        (criterion) => [{ ...criterion, weight: 1 / decisions.size }, decisions.get(criterion)] as const,
      )
    : rubric.criteria.map((criterion) => [criterion, decisions.get(criterion)] as const);
  const criteria = counted.map(([criterion, mark]) => scoreOf(criterion, mark ?? nothing));
  const reasons = Object.fromEntries(counted.map(([{ name }, mark]) => [name, (mark ?? nothing).reason]));
  return { score: gradeOf(criteria, threshold).score, threshold, criteria, reasons, credited };
}

const unknownFigure = (name: string, fix: string): PropertyDescriptor => ({
  enumerable: true,
  get: () => {
    throw new CallError('spec', `The rubric reads \`spend.${name}\`, which is unknown for this harness. ${fix}`);
  },
});
// Made once, since an object with a getter of its own is slow to make and to read.
const UNKNOWN_TOKENS = unknownFigure('tokens', 'Have the agent report its `usage`.');
const UNKNOWN_COST = unknownFigure('cost', 'Give its model a `price`.');

/** What a rubric sees as `spend`. An unknown figure is an error, since it would pass every limit as 0. */
function spendInScope({ latencyMs, calls = 0, tokens = 0, cost = 0 }: Delivery['spend']): Scope {
  const scope: Scope = { latency_ms: latencyMs, calls };
  if (tokens === null) Object.defineProperty(scope, 'tokens', UNKNOWN_TOKENS);
  else scope.tokens = tokens;
  if (cost === null) Object.defineProperty(scope, 'cost', UNKNOWN_COST);
  else scope.cost = cost;
  return scope;
}

function subjectOf(scoring: Scoring, item: Case, run: Delivery): Subject & { conduct: Conduct } {
  const conduct = run.conduct ?? plainConduct(run.output);
  const ofCase = scoringScope(item, scoring.vars);
  const read: Subject['read'] = (value, names) =>
    // Most values are fixed, and need no scope.
    value.fixed
      ? value.fixed.value
      : readValue(value, { ...ofCase, ...conduct, spend: spendInScope(run.spend), ...names });
  return {
    output: run.output,
    files: run.files,
    workspace: run.workspace,
    case: ofCase.case,
    gold: item.gold,
    conduct,
    attached: forJudge(scoring.attachments, item.fields, run.sent),
    unshown: scoring.loggedColumns,
    insideHarness: false,
    read,
  };
}

const neverStopped = ({ flags }: Delivery): boolean => flags?.includes('never-stopped') === true;

const hasDelivered = (run: Delivery): boolean =>
  run.status === 'delivered' && !run.flags?.includes('empty') && !neverStopped(run);

/**
 * Grades what a harness delivered. `opponent` is the baseline's run on the same case and repeat, for `pairwise`.
 * Rejects with a CallError where that could not be done.
 */
export async function scoreRun(
  scoring: Scoring,
  item: Case,
  run: Delivery,
  caller: Caller,
  opponent?: Delivery,
): Promise<Scored> {
  const rubric = rubricOf(scoring, item);
  const subject = subjectOf(scoring, item, run);
  if (opponent)
    subject.opponent = opponent === run ? subject : hasDelivered(opponent) ? subjectOf(scoring, item, opponent) : null;
  const marks = new Map<Criterion, Mark>();
  const decision = neverStopped(run) ? undefined : decide(rubric, run, hasDelivered(run), subject, scoring, marks);
  const nothing = hasDelivered(run) ? undefined : scoreUndelivered(rubric, run, subject, marks);
  let grade: Omit<Scored, 'credited' | 'decision'>;
  try {
    const judges = scoring.judges.map((model) => ({ model, sampling: model.sampling }));
    grade = nothing ?? (await gradeOutput(rubric, subject, judges, caller, marks));
  } catch (error) {
    throw error instanceof ValueError ? new CallError('spec', `The rubric cannot be applied: ${error.message}`) : error;
  }
  const { score, threshold, criteria, reasons } = grade;
  // An output that picks nothing, or is empty, is still a miss of its right label.
  for (const criterion of rubric.criteria) {
    if (criterion.type !== 'measure' || !criterion.label) continue;
    const own = criteria.find(({ name }) => name === criterion.name);
    if (own) own.label = subject.read(criterion.label);
  }
  return { score, threshold, criteria, reasons, credited: nothing?.credited ?? true, decision };
}

/**
 * A harness that did its work with tools and said nothing is still graded on that work. For such a run this marks the
 * criteria that need an output, and gives undefined.
 */
function scoreUndelivered(
  rubric: Rubric,
  run: Delivery,
  { conduct, read }: ReturnType<typeof subjectOf>,
  marks: Map<Criterion, Mark>,
): Omit<Scored, 'decision'> | undefined {
  if (neverStopped(run))
    return scoreNothing(
      rubric,
      { ...run, cause: 'user.max_turns, as the user had not stopped' },
      read(rubric.pass),
      marks,
    );
  const hasWorked = run.status === 'delivered' && conduct.tool_calls.length > 0 && rubric.criteria.some(ignoresOutput);
  if (!hasWorked) return scoreNothing(rubric, run, read(rubric.pass), marks);
  for (const criterion of rubric.criteria)
    if (!marks.has(criterion) && !ignoresOutput(criterion)) marks.set(criterion, { score: 0, reason: EMPTY });
  return undefined;
}
