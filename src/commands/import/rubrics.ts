// Turns each test's assertions into a rubric. Tests that differ only in what they expect share one.
import { mapTexts } from '../../system/redact.ts';
import { type CriterionDraft, draftsOf } from './assertions.ts';
import { groupsOf } from './groups.ts';
import { asLiteral } from './handlebars.ts';
import { SLOT } from './judged.ts';
import { Names } from './names.ts';
import type { Fields, PromptfooConfig } from './source.ts';
import type { Test } from './tests.ts';

export interface TestWithDrafts {
  test: Test;
  drafts: CriterionDraft[];
}

export interface SharedRubric {
  rubric: Fields;
  tests: Test[];
}

/** With fewer tests of one shape, each is easier to read with its own rubric. */
const FEWEST_TO_SHARE = 4;

/** Leaves out a test none of whose assertions came over, since it would pass on any answer. */
export function draftCriteria(tests: Test[], source: PromptfooConfig): TestWithDrafts[] {
  const criteria = new Map<string, Fields>();
  // Tests mostly differ only in their values, so each criterion is held once.
  const shared = (criterion: Fields): Fields => {
    const key = JSON.stringify(criterion);
    return criteria.get(key) ?? (criteria.set(key, criterion).get(key) as Fields);
  };
  const drafted = tests.map((test) => ({
    test,
    drafts: draftsFor(test, source).map(({ name, weight, criterion, value, template, grader, at }) => ({
      name,
      weight,
      criterion: shared(criterion),
      value,
      template,
      grader,
      at,
    })),
  }));
  return drafted.filter(({ drafts }) => drafts.length > 0);
}

function draftsFor(test: Test, source: PromptfooConfig): CriterionDraft[] {
  const { threshold } = test.settings;
  if (threshold != null && !(typeof threshold === 'number' && threshold >= 0 && threshold <= 1)) {
    source.note('lost', test.at, 'A test’s `threshold` must be a number from 0 to 1.');
    test.settings = { ...test.settings, threshold: undefined };
  }
  const drafts = test.assert.flatMap((one) => draftsOf(one, test, test.settings.threshold != null, source));
  if (test.assert.length === 0) {
    const column = Object.keys(test.vars).find((name) => /^_?expected/i.test(name));
    const hint = column ? ` To check against \`${column}\`, name that column \`__expected\`.` : '';
    source.noteOnce(test.at, `A test with no assertion passes on any answer, as in promptfoo.${hint}`);
  } else if (drafts.length === 0) {
    source.note('lost', test.at, 'None of this test’s assertions came over, so the test is left out.');
    return [];
  }
  // promptfoo passes a test that has nothing to fail.
  if (drafts.every(({ weight }) => weight === 0))
    drafts.push({ name: 'answers', weight: 1, criterion: { type: 'expr', value: 'true' }, at: test.at });
  test.assert = [];
  return drafts;
}

const writtenValue = ({ template, value }: CriterionDraft): unknown => template ?? mapTexts(value, asLiteral);

function criterionOf({ criterion: { value, ...others } }: CriterionDraft, written: unknown): Fields {
  const fill = (text: string): string => asLiteral(text).replaceAll(SLOT, () => String(written));
  return { type: others.type, value: value === SLOT ? written : mapTexts(value, fill), ...others };
}

function rubricOf({ test, drafts }: TestWithDrafts, values: unknown[]): Fields {
  const pass = test.settings.threshold ?? undefined;
  const total = drafts.reduce((sum, { weight }) => sum + weight, 0);
  const areEqual = drafts.every(({ weight }) => weight === drafts[0]?.weight);
  // A score can lie exactly on a threshold, so there the weights keep their digits.
  const share = (weight: number): number => Number(((100 * weight) / total).toPrecision(pass === undefined ? 5 : 15));
  const names = new Names();
  const criteria = drafts.map((draft, at) => [
    names.take(draft.name, 'check'),
    { ...criterionOf(draft, values[at]), weight: areEqual ? undefined : share(draft.weight) },
  ]);
  return { pass, criteria: Object.fromEntries(criteria) };
}

/** Adds to the tests' fields a column for each value that differs among the tests of a rubric. */
export function shareRubrics(all: TestWithDrafts[]): { rubrics: SharedRubric[]; hidden: string[] } {
  const hidden = new Set<string>();
  const shapeOf = ({ test, drafts }: TestWithDrafts): unknown => [
    test.settings.threshold,
    drafts.map(({ name, weight, criterion }) => [name, weight, criterion]),
  ];
  const groups = groupsOf(all, shapeOf).flatMap((group) =>
    group.length >= FEWEST_TO_SHARE ? [group] : groupsOf(group, ({ drafts }) => drafts.map(writtenValue)),
  );
  const rubrics = groups.map((group) => {
    let columns = 0;
    const values = group[0].drafts.map((draft, at) => {
      const first = JSON.stringify(writtenValue(draft));
      if (group.every(({ drafts }) => JSON.stringify(writtenValue(drafts[at] as CriterionDraft)) === first))
        return writtenValue(draft);
      const column = `__expected${++columns > 1 ? columns : ''}`;
      hidden.add(column);
      for (const { test, drafts } of group) test.fields[column] = drafts[at]?.value;
      return `{{case.${column}}}`;
    });
    return { rubric: rubricOf(group[0], values), tests: group.map(({ test }) => test) };
  });
  return { rubrics, hidden: [...hidden] };
}
