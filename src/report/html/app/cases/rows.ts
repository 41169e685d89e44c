import { contestantsOf } from '../../../../analysis/contestant.ts';
import { sumOf } from '../../../../analysis/groups.ts';
import type { TrialTable } from '../../../../analysis/table.ts';
import { tidy } from '../../../../stats/sample.ts';
import { mentions, type RunData } from '../../data.ts';
import type { Route } from '../route.ts';

export interface CaseRow {
  caseIndex: number;
  id: string;
  /** Each harness's mean quality, in the leaderboard's order. NaN where it has no score. */
  means: number[];
}

/** `behind:NAME` puts first the cases on which that harness is furthest behind the first. */
export const BEHIND = 'behind:';

export function caseRowsOf(table: TrialTable, { summary, options }: RunData): CaseRow[] {
  const contestants = new Map(contestantsOf(table, options?.criterionWeights).map((each) => [each.info.id, each]));
  const columns = summary.harnesses.map(({ id }) => contestants.get(id)?.quality.sample.caseMeans);
  return table.caseIds.flatMap((id, caseIndex) =>
    id === undefined ? [] : { caseIndex, id, means: columns.map((means) => tidy(means?.[caseIndex] ?? NaN)) },
  );
}

/** Smallest first. */
function measureOf(sort: string | undefined, { summary }: RunData): (row: CaseRow) => number {
  const known = ({ means }: CaseRow): number[] => means.filter((mean) => !Number.isNaN(mean));
  const column = summary.harnesses.findIndex(({ id }) => BEHIND + id === sort);
  if (column >= 0) return ({ means }) => (means[column] as number) - (means[0] as number);
  if (sort === 'place') return ({ caseIndex }) => caseIndex;
  if (sort === 'quality') return (row) => sumOf(known(row), Number) / known(row).length;
  return (row) => Math.min(...known(row)) - Math.max(...known(row));
}

/** The cases that the address's filters leave, in its order. */
export function arranged(rows: CaseRow[], table: TrialTable, run: RunData, { text, tag, sort }: Route): CaseRow[] {
  const tagged = tag ? new Set(table.tags.get(tag)) : undefined;
  const measure = measureOf(sort, run);
  return rows
    .filter(({ id, caseIndex }) => (!text || mentions(id, text)) && (!tagged || tagged.has(caseIndex)))
    .map((row) => ({ row, key: tidy(measure(row)) }))
    .map(({ row, key }) => ({ row, key: Number.isFinite(key) ? key : Number.MAX_VALUE }))
    .sort((a, b) => a.key - b.key)
    .map(({ row }) => row);
}

/** On how many of the cases a column is below the first, and on how many above. */
export function recordOf(rows: CaseRow[], column: number): { behind: number; ahead: number } {
  const gaps = rows.map(({ means }) => (means[column] as number) - (means[0] as number));
  return { behind: gaps.filter((gap) => gap < 0).length, ahead: gaps.filter((gap) => gap > 0).length };
}
