import { findJson } from '../../language/find-json.ts';
import type { StepResult, VerifyStep } from '../../plan/plan.ts';
import { gradeOutput } from '../../scoring/rubric.ts';
import type { Subject } from '../../scoring/types.ts';
import type { Activity } from '../activity.ts';
import { forVerifier } from '../attached.ts';
import { chooseModel } from './sampling.ts';

export async function runVerify(step: VerifyStep, activity: Activity): Promise<StepResult> {
  const { scope, ledger } = activity.frame;
  const text = activity.read(step.text);
  const files = activity.read(step.files);
  const subject: Subject = {
    output: text,
    files,
    ownFiles: step.ownFiles,
    workspace: step.workspace && activity.read(step.workspace),
    case: ledger.setting.fields,
    attached: forVerifier(step.attachments, activity),
    insideHarness: true,
    read: (value, names) => activity.read(value, names ? { ...scope, ...names } : scope),
  };
  const judges = step.candidates.length > 0 && activity.read(step.judge) ? [chooseModel(step, activity)] : [];
  const { score, verdict, criteria, reasons, unanswered } = await gradeOutput(step.rubric, subject, judges, activity);
  if (unanswered)
    ledger.flag('invalid-json', `${activity.step.name}: the verifier gave no usable verdict in two tries`);
  activity.grade = { score, verdict, criteria, reasons };

  const shortfalls = criteria.filter((criterion) => criterion.score !== null && criterion.score < 1);
  return {
    text,
    skipped: false,
    score,
    verdict,
    pass: verdict === 'pass',
    notes: shortfalls.map(({ name }) => `- ${name}: ${reasons[name]}`).join('\n'),
    criteria: Object.fromEntries(
      criteria.map(({ name, score }) => [name, { score, pass: score === 1, reason: reasons[name] }]),
    ),
    json: findJson(text),
    files,
  };
}

/** An ablated verifier passes everything, and hands its text on. */
export function waveThrough(step: VerifyStep, activity: Activity): StepResult {
  const text = activity.read(step.text);
  const criteria = Object.fromEntries(
    step.rubric.criteria.map(({ name }) => [name, { score: 1, pass: true, reason: '' }]),
  );
  return {
    text,
    skipped: false,
    score: 1,
    verdict: 'pass',
    pass: true,
    notes: '',
    criteria,
    json: findJson(text),
    files: activity.read(step.files),
  };
}
