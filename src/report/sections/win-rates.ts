import type { Summary } from '../../analysis/summary.ts';
import { percent, whole } from '../../text/wording.ts';
import { harnessField, NONE, range, scopeOf, withTrials } from '../cells.ts';
import { type Field, type Section, showsInterval, tableOf } from '../document.ts';

const EVEN = 0.5;

export function winRateSection(summary: Summary): Section[] {
  const rows = summary.harnesses.flatMap(({ id, pairwise = [] }) => pairwise.map((one) => ({ ...one, id })));
  if (rows.length === 0) return [];
  type Row = (typeof rows)[number];
  const trials = (
    { id, criterion }: Row,
    count: number,
    text: string,
    result: string,
  ): ReturnType<Field<Row>['cell']> => (count ? withTrials(text, { harness: id, pairwise: criterion, result }) : text);
  const countField = (title: string, key: 'wins' | 'ties' | 'losses'): Field<Row> => ({
    title,
    cell: (row) => trials(row, row[key], whole(row[key]), key),
  });
  const table = tableOf(rows, [
    harnessField,
    new Set(rows.map(({ criterion }) => criterion)).size > 1 && {
      title: 'Criterion',
      kind: 'name',
      cell: ({ criterion }) => criterion,
    },
    {
      title: 'Win rate',
      axis: [0, 1],
      cell: ({ win_rate: { mean, low, high } }) => ({
        text: percent(mean),
        aside: range({ low, high }, percent),
        bar: { value: mean, low, high, mark: EVEN },
      }),
    },
    countField('Wins', 'wins'),
    countField('Ties', 'ties'),
    countField('Losses', 'losses'),
    {
      title: 'Order changed the verdict',
      cell: (row) => {
        const { judged, order_changed: changed } = row;
        const text = `${whole(changed)} of ${whole(judged)} (${percent(changed / judged)})`;
        return judged ? trials(row, changed, text, 'order changed') : NONE;
      },
    },
  ]);
  const interval = showsInterval(table) ? ` The 95% intervals are for ${scopeOf(summary)}.` : '';
  const note = `A tie counts as half a win, and a verdict that changes with the order is a tie.${interval}`;
  return [{ title: 'Head to head with the baseline', table, notes: [note] }];
}
