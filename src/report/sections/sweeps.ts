// Tables of what changing one thing does.
import type { Ablation, Summary, Sweep } from '../../analysis/summary.ts';
import { signed } from '../../text/wording.ts';
import {
  changeFields,
  changeNotes,
  NONE,
  nameField,
  shadedCell,
  type Units,
  unitsOf,
  valueCell,
  withTrials,
} from '../cells.ts';
import { type Field, type Link, type Section, tableOf } from '../document.ts';

type Level = Sweep['effects'][number]['levels'][number];

const whereOf = ({ harness }: Sweep): string => (harness === null ? '' : ` in ${harness}`);

/** Picks the trials of the sweep's variants at these levels. */
function filterOf({ harness }: Sweep, ...levels: [axis: string, label: string | undefined][]): Link {
  const picked = levels.map(([axis, label]) => [axis === 'harness' ? 'family' : `axis.${axis}`, label]);
  return { family: harness ?? undefined, ...Object.fromEntries(picked) };
}

function effectSection(sweep: Sweep, { axis, levels }: Sweep['effects'][number], units: Units): Section {
  const first = levels.find(({ scored }) => scored);
  // After `exclude` or errors, each level may be matched with other variants of the first.
  const firstVaries = levels.some(({ effect }) => effect && effect.against_means.quality !== first?.quality);
  const table = tableOf(levels, [
    nameField<Level>(axis, ({ label }) => label),
    {
      title: 'Quality',
      cell: ({ label, scored, quality }) =>
        scored ? withTrials(valueCell(quality, units.quality), filterOf(sweep, [axis, label])) : 'no score',
    },
    firstVaries && { title: 'Against', cell: ({ effect }) => valueCell(effect?.against_means.quality, units.quality) },
    { title: 'Tokens', cell: ({ tokens }) => valueCell(tokens, units.tokens) },
    ...changeFields<Level>(
      units,
      ({ effect }) => effect,
      ({ label }) => ({ ...filterOf(sweep, [axis, label]), [`against.${axis}`]: first?.label }),
    ),
  ]);
  return { title: `Effect of ${axis}${whereOf(sweep)}, against ${first?.label}`, table, notes: changeNotes(table) };
}

function gridSection(sweep: Sweep, grid: Sweep['grids'][number], units: Units): Section {
  const columns = grid.columns.map(
    (title, column): Field<number> => ({
      title,
      cell: (row) => {
        const means = grid.cells[row]?.[column];
        if (!means) return NONE;
        const cell = {
          ...shadedCell(means.quality, units.quality),
          aside: `(${valueCell(means.tokens, units.tokens).text})`,
        };
        return withTrials(cell, filterOf(sweep, [grid.row_axis, grid.rows[row]], [grid.column_axis, title]));
      },
    }),
  );
  const heading = nameField<number>(grid.row_axis, (row) => grid.rows[row] as string);
  return {
    title: `Quality (tokens) by ${grid.row_axis} and ${grid.column_axis}${whereOf(sweep)}`,
    table: tableOf([...grid.rows.keys()], [heading, ...columns]),
  };
}

export function sweeps(summary: Summary): Section[] {
  const units = unitsOf(summary);
  return summary.sweeps.flatMap((sweep) => [
    ...sweep.effects.map((effect) => effectSection(sweep, effect, units)),
    ...sweep.grids.map(
      (grid, index): Section => ({ ...gridSection(sweep, grid, units), ...(index > 0 && { detail: true }) }),
    ),
  ]);
}

const bothSides = ({ harness, gain }: Pick<Ablation, 'harness' | 'gain'>): Link => ({ harness, against: gain.against });

export function ablations(summary: Summary): Section[] {
  if (!summary.ablations.length) return [];
  const units = unitsOf(summary);
  const one = new Set(summary.ablations.map(({ harness }) => harness)).size === 1;
  const table = tableOf(summary.ablations, [
    nameField<Ablation>('Piece', ({ harness, piece }) => (one ? piece : `${harness}: ${piece}`)),
    ...changeFields<Ablation>(units, ({ gain }) => gain, bothSides),
    { title: 'Per 1k', cell: (row) => valueCell(row.gain_per_1k_tokens, (gain) => signed(units.quality(gain))) },
  ]);
  const title = `What each piece adds${one ? ` to ${summary.ablations[0]?.harness}` : ''}`;
  const note = 'With the piece minus without it. Per 1k is the quality gained for each 1,000 tokens that it adds.';
  return [{ title, table, notes: [note, ...changeNotes(table)] }];
}

export function staircase(summary: Summary): Section[] {
  if (!summary.staircase.length) return [];
  type Step = Summary['staircase'][number];
  const table = tableOf(summary.staircase, [
    nameField<Step>('Step', ({ harness, gain }) => `${gain.against} → ${harness}`),
    ...changeFields<Step>(unitsOf(summary), ({ gain }) => gain, bothSides),
  ]);
  return [{ title: 'Staircase', table, notes: changeNotes(table), chart: 'staircase' }];
}
