// Reads a person's scores: a filled-in blind sheet, or any table with `case`, `output` and a column per criterion.

import { readFileSync } from 'node:fs';
import { groupBy } from '../../analysis/groups.ts';
import type { Case } from '../../datasets/case.ts';
import { DATASET_LIMITS } from '../../datasets/limits.ts';
import { tablePages } from '../../datasets/table.ts';
import { asText } from '../../language/json.ts';
import type { Plan } from '../../plan/plan.ts';
import { rubricOf } from '../../plan/queries.ts';
import type { Criterion, JudgedCriterion } from '../../plan/rubric.ts';
import type { Trial } from '../../results/trial.ts';
import { conductIn } from '../../scoring/conduct.ts';
import type { RunsFolder } from '../../store/folder.ts';
import type { StoredRun } from '../../store/runs.ts';
import { cannotRead, type Position, type Problem, UsageError, ValueError } from '../../system/errors.ts';
import { folded } from '../../text/folded.ts';
import { HOW_TO_SEE_ALL, mostShown } from '../../text/long-lists.ts';
import { suggest } from '../../text/suggest.ts';
import { counted } from '../../text/wording.ts';
import type { Specimen } from './grader.ts';
import { itemOf, SCORE_PREFIX } from './sheet.ts';

export interface Labelled extends Specimen {
  harness?: string;
  /** The person's, from 0 to 1, by criterion. */
  scores: Map<string, number>;
}

interface Row {
  /** By folded column name. */
  cells: Map<string, string>;
  at: Position;
}

type Origin = Omit<Labelled, 'item' | 'scores'> & { caseId: string };

function readRows(file: string): Row[] {
  let bytes: Buffer;
  try {
    bytes = readFileSync(file);
  } catch (error) {
    throw cannotRead(file, error);
  }
  if (/\.(xlsx?|ods|numbers)$/i.test(file))
    throw new UsageError({ at: { file }, message: 'this is a workbook', fix: 'Save it as "CSV UTF-8".' });
  const rows: Row[] = [];
  for (const page of tablePages(file, bytes, { usualDelimiter: ',' })) {
    page({
      row: ({ names, values, at }) =>
        rows.push({ cells: new Map(names.map((name, index) => [folded(name), asText(values[index])])), at: at() }),
      problem(problem) {
        throw new UsageError(problem);
      },
    });
  }
  return rows;
}

/** A spreadsheet alters and cuts long texts, so a sheet's outputs are taken from the run. */
function originsIn(folder: RunsFolder, rows: Row[]): (row: Row) => Origin {
  const ids = groupBy(rows, ({ cells }) => cells.get('run')?.trim() ?? '');
  const stored = new Map<string, [StoredRun, Trial]>();
  for (const listing of folder.runs().filter(({ id }) => ids.has(id))) {
    const run = listing.open();
    for (const trial of run.trials()) if (trial.judge) stored.set(itemOf(run, trial), [run, trial]);
  }
  return ({ cells }) => {
    const [run, trial] = stored.get(folded(cells.get('item') ?? '')) ?? [];
    const trace = trial && run?.trace(trial)?.trace;
    if (trial && trace)
      return {
        caseId: trial.case,
        harness: trial.harness,
        repeat: trial.repeat,
        output: trace.output,
        files: trace.files,
        conduct: conductIn(trace),
      };
    const [caseId, output] = [cells.get('case')?.trim(), cells.get('output')];
    if (caseId === undefined || output === undefined) {
      throw new ValueError(
        'this row names no stored trial, and has no `case` and `output`',
        'Keep the sheet’s `item` and `run` columns, or pass --runs-dir.',
      );
    }
    // The sheet guards what looks like a formula with an apostrophe.
    const plain = (text: string): string => (cells.has('item') ? text.replace(/^'(?=[=+\-@\t\r])/, '') : text);
    return {
      caseId: plain(caseId),
      harness: cells.get('harness')?.trim() || undefined,
      repeat: 1,
      output: plain(output),
    };
  };
}

/** A cell holds what the judge may answer: a level, points, or yes or no. */
function scoreIn(cell: string, { name, levels }: Criterion<JudgedCriterion>): number {
  const typed = folded(cell)
    .replace(/^true$/, 'yes')
    .replace(/^false$/, 'no');
  const level = levels.find(
    ({ answer, meaning }) => answer === Number(typed.replace(',', '.')) || typed === folded(meaning ?? ''),
  );
  if (level) return level.score;
  throw new ValueError(
    `${JSON.stringify(cell)} is not a score of \`${name}\``,
    `Give one of ${levels.map(({ answer }) => answer).join(', ')}, or leave it empty.`,
  );
}

function scoresIn({ cells }: Row, criteria: Criterion<JudgedCriterion>[]): Map<string, number> {
  const scores = new Map<string, number>();
  for (const [column, cell] of cells) {
    const isScore = column.startsWith(SCORE_PREFIX);
    const name = isScore ? column.slice(SCORE_PREFIX.length) : column;
    if (!cell.trim() || (!isScore && (cells.has(SCORE_PREFIX + column) || ['case', 'output'].includes(column))))
      continue;
    const criterion = criteria.find((each) => folded(each.name) === name);
    if (criterion) scores.set(criterion.name, scoreIn(cell, criterion));
    else if (isScore) {
      const known = criteria.map((each) => each.name);
      throw new ValueError(`this case’s rubric has no judged criterion \`${name}\``, suggest(name, known));
    }
  }
  return scores;
}

/** The rows that have a score. Throws one UsageError with the file's first problems. */
export function readLabels(file: string, plan: Plan, folder: RunsFolder): Labelled[] {
  const rows = readRows(file);
  const originOf = originsIn(folder, rows);
  const problems: Problem[] = [];
  const attempt = <T>({ at }: Row, work: () => T[]): T[] => {
    try {
      return work();
    } catch (error) {
      if (!(error instanceof ValueError)) throw error;
      problems.push({ at, message: error.message, fix: error.fix });
      return [];
    }
  };

  const origins = rows.flatMap((row) => attempt(row, () => [{ row, ...originOf(row) }]));
  const cases = new Map<string, Case | undefined>(origins.map(({ caseId }) => [caseId, undefined]));
  for (const item of plan.cases) if (cases.has(item.id)) cases.set(item.id, item);
  const labelled = origins.flatMap(({ row, caseId, ...origin }) =>
    attempt(row, () => {
      const item = cases.get(caseId);
      if (!item)
        throw new ValueError(`the spec has no case \`${caseId}\``, 'Remove the row, or give the spec that was run.');
      const scores = scoresIn(
        row,
        rubricOf(plan.scoring, item).criteria.filter((criterion) => criterion.type === 'judge'),
      );
      return scores.size > 0 ? [{ ...origin, item, scores }] : [];
    }),
  );
  const hidden = problems.splice(mostShown(DATASET_LIMITS.problems)).length;
  if (hidden > 0)
    problems.push({ at: { file }, message: `and ${counted(hidden, 'more problem')}`, fix: HOW_TO_SEE_ALL });
  if (problems.length > 0) throw new UsageError(problems);
  if (labelled.length > 0) return labelled;
  throw new UsageError({
    at: { file },
    message: 'it holds no score',
    fix: 'Fill in a column that is named after a judged criterion. `harnessbench report --sheet FILE` writes such a table.',
  });
}
