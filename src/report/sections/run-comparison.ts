// What a report says of two runs, in the terminal, in Markdown and on the page.
import type { HarnessChange, RunComparison } from '../../analysis/compare-runs.ts';
import type { SpecChange } from '../../analysis/spec-changes.ts';
import { counted, listedNames, whole } from '../../text/wording.ts';
import {
  changeField,
  changeNotes,
  type Figure,
  NONE,
  nameField,
  SPEND_FIGURES,
  scopeOf,
  TITLES,
  toHarness,
  type Units,
  unitsFor,
  withTrials,
} from '../cells.ts';
import { type Cell, type Field, type Item, type Section, type Tone, tableOf } from '../document.ts';
import { compositeNote } from './leaderboard.ts';
import { errorItems, findingsSection } from './outline.ts';

const MOST_CHANGES = 30;
const MOST_FLIPS = 10;

export interface ComparisonReport extends RunComparison {
  spec_changes: SpecChange[];
  file_changes: SpecChange[];
}

export function changesSection({
  spec_changes,
  file_changes,
}: Pick<ComparisonReport, 'spec_changes' | 'file_changes'>): Section {
  const all = [...spec_changes, ...file_changes.map((change) => ({ ...change, path: `file://${change.path}` }))];
  const items = all.slice(0, MOST_CHANGES).map(
    ({ path, kind, before, after }): Item => ({
      mark: { added: '+', removed: '-', changed: '•' }[kind],
      text: `\`${path}\` ${kind}`,
      detail: before && `${before} → ${after}`,
    }),
  );
  const notes = all.length > MOST_CHANGES ? [`${whole(all.length - MOST_CHANGES)} more in \`--json\`.`] : [];
  return all.length ? { title: 'What changed', items, notes } : { notes: ['The spec and its files are the same.'] };
}

const harnessIn = (run: string): Field<{ id: string }> =>
  nameField('Harness', ({ id }) => ({ text: id, link: { run, ...toHarness(id) } }));

function figures(report: ComparisonReport, units: Units): Section {
  if (!report.harnesses.some(({ change }) => change)) return {};
  const rows = report.harnesses.filter(({ status }) => status === 'same' || status === 'changed');
  const means = (figure: Figure): Field<HarnessChange> => ({
    title: TITLES[figure],
    cell: (row) => {
      const [before, after] = [row.before?.[figure], row.after?.[figure]];
      return typeof before === 'number' && typeof after === 'number'
        ? `${units[figure](before)} → ${units[figure](after)}`
        : NONE;
    },
  });
  const change = (figure: Figure): Field<HarnessChange> => changeField(figure, units, (row) => row.change);
  const hasSpend = rows.some((row) => SPEND_FIGURES.some(({ key }) => row.change?.[key]));
  const table = tableOf(rows, [
    harnessIn(report.after),
    { title: 'Spec', kind: 'words', cell: ({ status }) => status },
    { title: 'Cases', cell: (row) => whole(row.change?.cases ?? 0) },
    means('quality'),
    change('quality'),
    { ...means('composite'), startsGroup: true },
    change('composite'),
    ...(hasSpend ? SPEND_FIGURES : []).map(({ key }) => change(key)),
  ]);
  const notes = [
    `✓ better, ✗ worse, ~ no clear difference, on ${scopeOf(report)}.`,
    ...changeNotes(table),
    compositeNote({ composite: { ...report.composite, pinned: [] } }, units),
  ];
  return { table, notes };
}

function flips(report: ComparisonReport, units: Units): Section {
  const { harnesses, flip_rule } = report;
  const rows = harnesses.flatMap(({ id, flipped }) => flipped.map((flip, place) => ({ id, place, ...flip })));
  if (!rows.length) return harnesses.some(({ change }) => change) ? { notes: ['No case flipped.'] } : {};
  const down = rows.filter(({ before, after }) => after < before).length;
  const mean = (side: 'before' | 'after', row: (typeof rows)[number], tone?: Tone): Cell =>
    withTrials({ text: units.quality(row[side]), tone }, { run: report[side], harness: row.id, case: row.case });
  const labels: Field<(typeof rows)[number]> = { title: 'Fields', kind: 'words', cell: ({ label = '' }) => label };
  const table = tableOf(
    rows,
    [
      harnessIn(report.after),
      nameField('Case', (row) => row.case),
      { title: 'Before', cell: (row) => mean('before', row) },
      { title: 'After', cell: (row) => mean('after', row, row.after < row.before ? 'bad' : 'good') },
      ...(rows.some(({ label }) => label) ? [labels] : []),
    ],
    ({ place }) => place < MOST_FLIPS,
  );
  const rule =
    flip_rule === 'pass'
      ? 'Each passes in most repeats of one run only.'
      : 'The mean of each moved by a quarter of the scale or more.';
  const notes = [`${rule} A harness’s largest drop comes first.`];
  return { title: `Cases that flipped: ${whole(down)} down, ${whole(rows.length - down)} up`, table, notes };
}

function failures(report: ComparisonReport, side: 'before' | 'after'): Section {
  const items = errorItems(report.errors[side], report[side]);
  return items.length
    ? { title: `Trials without a score in the ${side === 'before' ? 'first' : 'second'} run`, items }
    : {};
}

function conclusion({ harnesses, scope }: ComparisonReport): Section {
  const quality = scope === 'suite' ? 'On these cases, quality' : 'Quality';
  const say = (label: string, test: (harness: HarnessChange) => boolean): string[] => {
    const ids = harnesses.filter(test).map(({ id }) => id);
    return ids.length ? [`${label} ${listedNames(ids)}.`] : [];
  };
  const sentences = [
    ...say(`${quality} is clearly worse in`, ({ change }) => change?.quality.verdict === 'worse'),
    ...say(`${quality} is clearly better in`, ({ change }) => change?.quality.verdict === 'better'),
    ...say(
      'No clear change in the quality of',
      ({ change }) => change?.quality.verdict === 'unclear' && !change.model_changed,
    ),
    ...say('The model changed, so there is no verdict on', ({ change }) => !!change?.model_changed),
    ...say(
      'No case has a score in both runs for',
      ({ change, status }) => !change && ['same', 'changed'].includes(status),
    ),
    ...say('Only the second run has', ({ status }) => status === 'added'),
    ...say('Only the first run has', ({ status }) => status === 'removed'),
  ];
  return { lead: sentences.join(' ') };
}

interface ComparisonOutline {
  heading: Section;
  changes: Section;
  figures: Section;
  flips: Section;
  /** Errors and findings. */
  warnings: Section[];
  conclusion: Section;
}

export function comparisonOutline(report: ComparisonReport): ComparisonOutline {
  const { before, after, simulated, cases, harnesses, scale } = report;
  const units = unitsFor(
    scale,
    harnesses.map((harness) => harness.after?.cost_usd),
  );
  const sizes =
    cases.shared < Math.max(cases.before, cases.after) ? ` of ${whole(cases.before)} and ${whole(cases.after)}` : '';
  return {
    heading: {
      title: `${before} → ${after}${simulated ? ' (SIMULATED)' : ''}`,
      notes: [`The runs share ${counted(cases.shared, 'case')}${sizes}.`],
    },
    changes: changesSection(report),
    figures: figures(report, units),
    flips: flips(report, units),
    warnings: [failures(report, 'before'), failures(report, 'after'), ...findingsSection(report.findings)],
    conclusion: conclusion(report),
  };
}

/** In the order in which they are printed. */
export function comparisonSections(report: ComparisonReport): Section[] {
  const { heading, changes, figures, flips, warnings, conclusion } = comparisonOutline(report);
  return [heading, changes, figures, flips, ...warnings, conclusion];
}
