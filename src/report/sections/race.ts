// The drawing of a race: how long each variant stayed in it, and what that saved.
import type { HarnessSummary, Summary } from '../../analysis/summary.ts';
import { counted, dollars, whole } from '../../text/wording.ts';
import { harnessField, NONE, TITLES, unitsOf, valueCell, withTrials } from '../cells.ts';
import { type Cell, type Field, type Section, tableOf } from '../document.ts';

const LANE_WIDTH = 24;
const MOST_PRINTED = 20;

function fateOf({ id, rank, below_floor, possibly_best }: HarnessSummary, { race, finished_at }: Summary): Cell {
  if (id === race?.pick) return { text: race.settled ? 'pick' : 'leads', tone: 'good' };
  if (rank === null) return finished_at ? { text: 'no rank', tone: 'bad' } : NONE;
  if (below_floor) return { text: 'under the floor', tone: 'faint' };
  return possibly_best ? { text: 'still in' } : { text: 'out', tone: 'faint' };
}

function savings({ race, spent_usd: spent, simulated, stopped }: Summary): string {
  const { trials, of, cached, saved_usd: saved } = race as NonNullable<Summary['race']>;
  const money = saved && !simulated ? `, which would have cost about ${dollars(saved)}` : '';
  const paid = money && spent ? ` It paid ${dollars(spent)}.` : '';
  const free = cached ? ` ${counted(cached, 'trial')} came from other runs, through the cache.` : '';
  return `The race ${stopped ? 'was cut short, and left out' : 'saved'} ${counted(of - trials, 'trial')}${money}.${paid}${free}`;
}

export function raceSection(summary: Summary): Section[] {
  const { race, harnesses, ranked_by: by, finished_at: finishedAt } = summary;
  if (!race) return [];
  const units = unitsOf(summary);
  const laneOf = (harness: HarnessSummary): Cell => {
    const leftAt = harness.possibly_best ? race.trials : (race.left_at[harness.id] ?? 0);
    const tone = harness.id === race.pick ? 'good' : 'faint';
    const line = '━'.repeat(Math.round(((LANE_WIDTH - 1) * leftAt) / (race.trials || 1)));
    return {
      text: whole(leftAt),
      tone,
      drawing: `${line}${harness.possibly_best ? '▶' : '╸'}`.padEnd(LANE_WIDTH),
      bar: { value: leftAt, low: 0, high: leftAt, tone },
    };
  };
  const figure = (key: keyof typeof units, mark = ''): Field<HarnessSummary> | false =>
    harnesses.some((harness) => harness[key]?.mean) && {
      title: mark + TITLES[key],
      cell: (harness) => valueCell(harness[key]?.mean, units[key]),
    };
  const table = tableOf(
    harnesses,
    [
      { title: '#', cell: ({ rank }) => valueCell(rank, whole) },
      harnessField,
      { title: 'Result', kind: 'words', cell: (harness) => fateOf(harness, summary) },
      finishedAt !== null && {
        title: 'In the race until trial',
        drawing: `0${whole(race.trials).padStart(LANE_WIDTH - 1)}`,
        axis: [0, race.trials],
        cell: laneOf,
      },
      { title: 'Trials', cell: ({ id, trials }) => withTrials(whole(trials.scored + trials.errors), { harness: id }) },
      by === 'composite' && figure('composite', '≈ '),
      figure('quality', '≈ '),
      figure('tokens'),
      figure('cost_usd'),
    ],
    (_row, index) => index < MOST_PRINTED,
  );
  const notes = [
    finishedAt && savings(summary),
    '≈ is the race’s estimate. It is rough for a variant that left early, which the ranks allow for, and it flatters the pick, which was chosen for its scores. For figures with intervals, run the variants that you care about with `--only` and without `--race`.',
  ];
  return [{ title: 'The race', table, notes: notes.filter((note) => note !== null) }];
}
