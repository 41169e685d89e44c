// A sample of a run's outputs for a person to score: what the judge saw, with no harness and no score.
import { takingTurns } from '../../analysis/groups.ts';
import { csvText } from '../../report/formats/csv.ts';
import type { Trial } from '../../results/trial.ts';
import { asksForGrades, type Shown, shownIn } from '../../scoring/judge.ts';
import type { StoredRun } from '../../store/runs.ts';
import { UsageError } from '../../system/errors.ts';
import { digest } from '../../system/hash.ts';

export const SCORE_PREFIX = 'score: ';

/** A trial's id on the sheet, which does not give its harness away. Letters alone, so that no spreadsheet takes it for a number or a date. */
export function itemOf({ header }: StoredRun, { harness, caseIndex, repeat }: Trial): string {
  const bytes = Buffer.from(digest(JSON.stringify([header.id, harness, caseIndex, repeat])), 'base64url');
  return Array.from(bytes.subarray(0, 10), (byte) => String.fromCharCode(97 + (byte % 26))).join('');
}

function shownToJudge(run: StoredRun, trial: Trial): Shown | undefined {
  const calls = run.trace(trial)?.trace.scoringCalls.map((id) => run.records.call(id));
  const request = calls?.flatMap((call) => (call?.kind === 'model' ? call.request : [])).find(asksForGrades);
  return request && shownIn(request);
}

/** As CSV. The sample is random, and takes from each harness in turn. */
export function blindSheet(run: StoredRun, size: number): string {
  const judged: { item: string; trial: Trial }[] = [];
  for (const trial of run.trials())
    if (trial.judge && trial.quality !== null) judged.push({ item: itemOf(run, trial), trial });
  if (judged.length === 0) {
    throw new UsageError({
      message: `no output of ${run.header.id} went to a judge`,
      fix: 'Labels test a judge. Choose a run whose rubric has a `judge` criterion.',
    });
  }
  const byItem = (a: { item: string }, b: { item: string }): number => (a.item < b.item ? -1 : 1);
  // Items are as good as random, so their order both draws the sample and shuffles it.
  const sample = takingTurns(judged.sort(byItem), ({ trial }) => trial.harness)
    .slice(0, size)
    .sort(byItem)
    .map((entry) => ({ ...entry, ...shownToJudge(run, entry.trial) }));

  const names = [...new Set(sample.flatMap(({ names = [] }) => names))];
  if (names.length === 0) {
    const fix = 'A sheet holds `judge` criteria, and not `pairwise` or `similar` ones.';
    throw new UsageError({ message: `no output in the sample of ${run.header.id} was graded by a judge`, fix });
  }
  const header = [
    'item',
    'run',
    'case',
    'task',
    'reference',
    'output',
    'criteria',
    ...names.map((name) => SCORE_PREFIX + name),
  ];
  const rows = sample.map(({ item, trial, task, reference, output, criteria }) => [
    item,
    run.header.id,
    trial.case,
    task,
    reference,
    output,
    criteria,
    ...names.map(() => ''),
  ]);
  // Without the byte-order mark, Excel garbles all but ASCII.
  return `\ufeff${csvText([header, ...rows])}`;
}
