// The warnings of a check: the cases or the grading differ from the base's, or the trials showed a fault.
import { flaggedTrials } from '../../analysis/findings/flags.ts';
import { harnessesOf } from '../../analysis/harness-trials.ts';
import { snapshotFindings } from '../../analysis/snapshots.ts';
import { sameModel } from '../../models/same-model.ts';
import type { Plan, Variant } from '../../plan/plan.ts';
import { writersOf } from '../../plan/queries.ts';
import type { Finding } from '../../results/run.ts';
import { counted, listed } from '../../text/wording.ts';
import type { CaseCounts } from './report.ts';
import type { Stage } from './stage.ts';

function caseFindings({ shared, added, removed, changed, reshaped, regraded }: CaseCounts): Finding[] {
  const findings: Finding[] = [];
  const leftOut = Object.entries({ added, removed, changed }).flatMap(([how, count]) =>
    count ? `${counted(count, 'case')} ${how}` : [],
  );
  if (leftOut.length > 0) {
    const rest = shared
      ? `Both sides are compared on the ${counted(shared, 'case')} that they share.`
      : 'No case is shared, so nothing could be compared. Change the cases and the harnesses in separate steps.';
    findings.push({ code: 'cases-changed', message: `The cases differ: ${listed(leftOut)}. ${rest}` });
  }
  if (reshaped) {
    const message = `The columns or tags differ in ${counted(reshaped, 'case')}. Both sides get the base’s, and a new column only where a harness names it.`;
    findings.push({ code: 'columns-changed', message });
  }
  if (regraded) {
    const message = `The gold answer, a hidden column or the rubric changed in ${counted(regraded, 'case')}. Both sides are graded by the base’s.`;
    findings.push({ code: 'gold-changed', message });
  }
  return findings;
}

function writesWithJudge(variant: Variant, { scoring }: Plan): boolean {
  return writersOf(variant).some((writer) => scoring.judges.some((judge) => sameModel(writer, judge)));
}

/** The ways in which the candidate would be graded otherwise, were it run alone. */
export function gradingFindings(base: Plan, candidate: Plan, counts: CaseCounts): Finding[] {
  const findings = caseFindings(counts);
  if (base.scoring.fingerprint === candidate.scoring.fingerprint) return findings;
  findings.push({
    code: 'scoring-changed',
    message:
      'The rubric or the judge changed. Both sides are graded by the base’s; `harnessbench calibrate` tests the new one.',
  });
  const harnesses = candidate.variants.filter((variant) => writesWithJudge(variant, base)).map(({ info }) => info.id);
  if (harnesses.length > 0) {
    const message = `The base’s judge is a model that writes for ${listed(harnesses)}, and a model overrates its own work. Change the judge and the harness in separate steps.`;
    findings.push({ code: 'judge-is-contestant', message, harnesses });
  }
  return findings;
}

/** What the trials showed. `command` is the one to run again. */
export function stageFindings(stages: Stage[], command: string): Finding[] {
  const [first, last] = [stages[0], stages.at(-1)];
  if (!first || !last) return [];
  return [
    ...snapshotFindings([...harnessesOf(last.base), ...harnessesOf(last.candidate)], command),
    ...flaggedTrials({ harnesses: harnessesOf(first.candidate) }),
  ];
}
