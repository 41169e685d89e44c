// What both sides are measured on: the cases that they share, graded as the base grades them.
import { counted, listed } from '../analysis/wording.ts';
import type { Finding } from '../engine/trial.ts';
import { digest } from '../hash.ts';
import type { JsonObject } from '../json.ts';
import { sameModel } from '../models/resolve.ts';
import type { Case } from '../spec/case.ts';
import { CaseList } from '../spec/cases/list.ts';
import { writersOf } from '../spec/compile/variant.ts';
import type { Plan, Variant } from '../spec/plan.ts';
import type { CaseCounts } from './report.ts';

/** The order of columns is no change. */
const inOrder = (columns: JsonObject = {}): unknown => Object.entries(columns).sort(([a], [b]) => (a < b ? -1 : 1));
const visiblePart = ({ fields }: Case): string => digest(JSON.stringify(inOrder(fields)));
const gradedPart = ({ gold, hidden, rubric }: Case): string => digest(JSON.stringify([gold, inOrder(hidden), rubric]));

/** The base's cases that the candidate has too, and that are among the `chosen`. */
export function shareCases(
  base: CaseList,
  candidate: CaseList,
  chosen: CaseList,
): { cases: CaseList; counts: CaseCounts } {
  const unmatched = new Map<string, { visible: string; graded: string }>();
  for (const item of candidate) unmatched.set(item.id, { visible: visiblePart(item), graded: gradedPart(item) });
  const wanted = chosen.length < candidate.length ? new Set(Array.from(chosen, ({ id }) => id)) : undefined;
  const counts = { removed: 0, changed: 0, regraded: 0 };
  const kept: number[] = [];
  for (let index = 0; index < base.length; index++) {
    const item = base.at(index);
    const other = unmatched.get(item.id);
    unmatched.delete(item.id);
    if (!other) counts.removed++;
    else if (other.visible !== visiblePart(item)) counts.changed++;
    else if (wanted?.has(item.id) ?? true) {
      kept.push(index);
      if (other.graded !== gradedPart(item)) counts.regraded++;
    }
  }
  return {
    cases: new CaseList(kept.length, (index) => base.at(kept[index] ?? -1)),
    counts: { shared: kept.length, added: unmatched.size, ...counts },
  };
}

/** A case with its columns under the spellings of both specs. */
export function speltForBoth(base: Plan, candidate: Plan): Plan['spelt'] {
  return (item) => {
    const [forBase, forCandidate] = [base.spelt(item), candidate.spelt(item)];
    if (forCandidate === item) return forBase;
    const fields = {
      ...Object.getOwnPropertyDescriptors(forBase.fields),
      ...Object.getOwnPropertyDescriptors(forCandidate.fields),
    };
    return { ...forBase, fields: Object.defineProperties({}, fields) };
  };
}

function caseFindings({ shared, added, removed, changed, regraded }: CaseCounts): Finding[] {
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
