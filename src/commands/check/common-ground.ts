// What both sides are measured on: the cases that they share, graded as the base grades them.

import type { Case } from '../../datasets/case.ts';
import type { CaseList } from '../../datasets/list.ts';
import { byKey, type JsonObject } from '../../language/json.ts';
import type { AttachmentSource } from '../../models/attachments/source.ts';
import type { Plan } from '../../plan/plan.ts';
import { UsageError } from '../../system/errors.ts';
import { digest } from '../../system/hash.ts';
import type { CaseCounts } from './report.ts';

/** The order of columns is no change. */
const inOrder = (columns: JsonObject = {}): unknown => Object.entries(columns).sort(byKey);
const visiblePart = ({ fields }: Case): string => digest(JSON.stringify(inOrder(fields)));
/** What a case asks, whichever column holds its id. */
const contentOf = ({ id, fields }: Case): string =>
  digest(
    JSON.stringify(
      inOrder(
        Object.fromEntries(
          Object.entries(fields).filter(([name, value]) => !(/id$/i.test(name) && String(value) === id)),
        ),
      ),
    ),
  );
const gradedPart = ({ gold, hidden, rubric }: Case): string => digest(JSON.stringify([gold, inOrder(hidden), rubric]));

/**
 * Whether a case differs only in its tags, or in having more columns or fewer. One with both may have been rewritten
 * under new names, and a column that the base hides would give the answer away.
 */
function isReshaped(base: Case, candidate: Case): boolean {
  const [{ tags: _, ...before }, { tags: __, ...after }] = [base.fields, candidate.fields];
  const added = Object.keys(after).filter((name) => !Object.hasOwn(before, name));
  const kept = Object.keys(before).filter((name) => Object.hasOwn(after, name));
  if (added.length > 0 && kept.length < Object.keys(before).length) return false;
  if (added.some((name) => Object.hasOwn(base.hidden ?? {}, name))) return false;
  return kept.every((name) => JSON.stringify(before[name]) === JSON.stringify(after[name]));
}

/** Today's id of each of the base's cases that has only a new id. */
function renamedCases(base: CaseList, candidate: CaseList): Map<string, string> {
  const idsOf = (cases: CaseList): Set<string> => new Set(Array.from(cases, ({ id }) => id));
  const [before, after] = [idsOf(base), idsOf(candidate)];
  const byContent = (cases: CaseList, others: Set<string>): Map<string, string | null> => {
    const ids = new Map<string, string | null>();
    for (const item of cases) {
      if (others.has(item.id)) continue;
      const content = contentOf(item);
      // Two cases that ask the same cannot be told apart.
      ids.set(content, ids.has(content) ? null : item.id);
    }
    return ids;
  };
  const renamed = new Map<string, string>();
  if ([...before].every((id) => after.has(id))) return renamed;
  const added = byContent(candidate, before);
  for (const [content, id] of byContent(base, after)) {
    const newId = added.get(content);
    if (id && newId) renamed.set(id, newId);
  }
  return renamed;
}

/** Whether a file that both sides attach for a case has other bytes now, so that they would be asked different things. */
export function editedFileTest(base: Plan, candidate: Plan): ((item: Case) => boolean) | undefined {
  if (base.scoring.attachments.columns.size === 0) return undefined;
  return (item) => {
    const filesIn = (plan: Plan): AttachmentSource[] =>
      plan.scoring.attachments.sourcesOf(plan.withColumnAliases(item).fields);
    const now = filesIn(candidate);
    return filesIn(base).some(
      (was) => was.stamp && now.some((file) => file.name === was.name && !file.read().equals(was.read())),
    );
  };
}

interface SharedCases {
  cases: CaseList;
  counts: CaseCounts;
  /** The candidate's version of a shared case, where its columns or tags differ. */
  counterpartOf(id: string): Case | undefined;
}

/** The base's cases that the candidate has too, and that are among the `chosen`. */
export function shareCases(
  base: CaseList,
  candidate: CaseList,
  chosen: CaseList,
  hasEditedFile?: (item: Case) => boolean,
): SharedCases {
  const unmatched = new Map<string, { at: number; visible: string; graded: string }>();
  for (let at = 0; at < candidate.length; at++) {
    const item = candidate.at(at);
    unmatched.set(item.id, { at, visible: visiblePart(item), graded: gradedPart(item) });
  }
  const reshaped = new Map<string, number>();
  const wanted = chosen.length < candidate.length ? new Set(Array.from(chosen, ({ id }) => id)) : undefined;
  const counts = { removed: 0, changed: 0, regraded: 0 };
  const kept: number[] = [];
  const renamed = renamedCases(base, candidate);
  for (let index = 0; index < base.length; index++) {
    const item = base.at(index);
    const id = renamed.get(item.id) ?? item.id;
    const other = unmatched.get(id);
    unmatched.delete(id);
    const isAlike = id !== item.id || other?.visible === visiblePart(item);
    if (!other) counts.removed++;
    else if ((!isAlike && !isReshaped(item, candidate.at(other.at))) || hasEditedFile?.(item)) counts.changed++;
    else if (wanted?.has(id) ?? true) {
      kept.push(index);
      if (!isAlike) reshaped.set(item.id, other.at);
      if (other.graded !== gradedPart(item)) counts.regraded++;
    }
  }
  return {
    cases: base.pick(kept),
    counts: { shared: kept.length, added: unmatched.size, reshaped: reshaped.size, ...counts },
    counterpartOf: (id) => (reshaped.has(id) ? candidate.at(reshaped.get(id) ?? -1) : undefined),
  };
}

/**
 * The base's case, with the candidate's own columns and spellings for whatever names them. They are not enumerable, so
 * `{{case}}` and the judge do not see them.
 */
function columnAliasesForBoth(base: Plan, candidate: Plan, { counterpartOf }: SharedCases): Plan['withColumnAliases'] {
  return (item) => {
    const [forBase, forCandidate] = [
      base.withColumnAliases(item),
      candidate.withColumnAliases(counterpartOf(item.id) ?? item),
    ];
    if (forCandidate === item) return forBase;
    const fields = Object.defineProperties({}, Object.getOwnPropertyDescriptors(forBase.fields));
    for (const name of Object.getOwnPropertyNames(forCandidate.fields))
      if (!Object.hasOwn(fields, name)) Object.defineProperty(fields, name, { value: forCandidate.fields[name] });
    return { ...forBase, fields };
  };
}

/** The candidate's plan, but graded as the base grades. A change cannot weaken its own test by lowering `repeat`. */
export function groundOf(
  base: Plan,
  candidate: Plan,
  shared: SharedCases,
  repeat = Math.max(base.repeat, candidate.repeat),
): Plan {
  const { scoring, composite, user, state = candidate.state } = base;
  if (Boolean(user) !== Boolean(candidate.user))
    throw new UsageError({
      message: `only the ${user ? 'base' : 'candidate'} has a \`user\`, so the two cannot be compared`,
      fix: 'Check the spec again once this change is on the base branch.',
    });
  const withColumnAliases = columnAliasesForBoth(base, candidate, shared);
  return {
    ...candidate,
    name: `${candidate.name} check`,
    scoring,
    user,
    state,
    composite,
    cases: shared.cases,
    withColumnAliases,
    repeat,
    // A check is about its own cases, and not about others like them.
    scope: 'suite',
    expect: [],
    findings: [],
  };
}
