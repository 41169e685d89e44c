import { type Position, type Problem, UsageError } from '../system/errors.ts';
import { HOW_TO_SEE_ALL, mostShown } from '../text/long-lists.ts';
import { type CaseHooks, CaseIds, caseOf, checkSize, type Identity, resolver } from './build.ts';
import { ColumnMatcher, type DatasetOptions } from './columns.ts';
import { type CaseSource, pagesOf } from './formats.ts';
import { DATASET_LIMITS } from './limits.ts';
import type { CaseList } from './list.ts';
import { PagedCases } from './paged.ts';
import { type Row, tooLarge } from './row.ts';

/** Checks a dataset a row at a time. The list keeps `bytes`, and no copy of them. Throws one UsageError with its first problems. */
export async function readCases(source: CaseSource, options: DatasetOptions, hooks: CaseHooks): Promise<CaseList> {
  const start: Position = 'file' in source ? { file: source.file } : source.at(0);
  const columns = new ColumnMatcher(options);
  const ids = new CaseIds(hooks);
  const resolved = 'file' in source && options.resolve ? resolver(hooks.resolve.bind(hooks)) : asItIs;
  const cases = new PagedCases(columns, resolved);
  let identities: Identity[] = [];
  const problems: Problem[] = [];

  const problem = (found: Problem): void => {
    if (problems.length < mostShown(DATASET_LIMITS.problems)) problems.push(found);
    else
      throw new UsageError({
        message: 'More problems follow from here on.',
        fix: HOW_TO_SEE_ALL,
        at: { ...start, line: found.at?.line },
      });
  };
  const row = (found: Row): void => {
    const roles = columns.rolesOf(found);
    checkSize(found);
    try {
      const whole = resolved(found);
      const identity = ids.identify(whole, roles);
      identities.push(identity);
      hooks.seen(caseOf(whole, roles, identity));
    } catch (error) {
      problemsOf(error).forEach(problem);
    }
    if (cases.length + identities.length > DATASET_LIMITS.cases)
      throw tooLarge(`There are over ${DATASET_LIMITS.cases} cases`, found.at());
  };

  try {
    for (const page of await pagesOf(source, options)) {
      page({ row, problem });
      cases.add(page, identities);
      identities = [];
    }
    if (cases.length > 0) problems.push(...columns.unmatched(start.file));
  } catch (error) {
    problems.push(...problemsOf(error));
  }
  if (problems.length > 0) throw new UsageError(problems);
  if (cases.length === 0) {
    const fix = 'Add at least one. A table needs a header row, then a row for each case.';
    throw new UsageError({ message: 'There are no cases here.', fix, at: start });
  }
  return cases.list();
}

const asItIs = (row: Row): Row => row;

function problemsOf(error: unknown): Problem[] {
  if (error instanceof UsageError) return error.problems;
  throw error;
}
