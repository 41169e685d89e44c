// What the terminal and Markdown say of a calibration.

import { groupBy } from '../../analysis/groups.ts';
import { nameField, range, type Unit, valueCell } from '../../report/cells.ts';
import { type Cell, type Field, type Item, type Section, type Tone, tableOf } from '../../report/document.ts';
import { trafficOf } from '../../report/sections/outline.ts';
import { counted, listed, listedNames, percent, score, signed, whole } from '../../text/wording.ts';
import type { Bounded, CalibrationReport, CalibrationTest, TestResult } from './report.ts';

const MOST_ERRORS = 5;
const MARKS: Record<TestResult, [mark: string, tone: Tone]> = {
  pass: ['✓', 'good'],
  warning: ['!', 'warning'],
  fail: ['✗', 'bad'],
  skipped: ['–', 'faint'],
};

const labelOf = ({ subject, name }: CalibrationTest): string => `${subject}: ${name}`;
const boundedCell = (figure: Bounded, unit: Unit): Cell => ({ text: unit(figure.mean), aside: range(figure, unit) });

function results({ tests }: CalibrationReport): Section[] {
  const table = tableOf(tests, [
    nameField('Test', labelOf),
    {
      title: 'Result',
      kind: 'words',
      cell: ({ result }) => ({ text: `${MARKS[result][0]} ${result}`, tone: MARKS[result][1] }),
    },
    { title: 'Measured', cell: ({ value }) => valueCell(value, score) },
    { title: 'Wanted', cell: ({ wanted }) => wanted },
    { title: 'Outputs', cell: ({ count }) => whole(count) },
  ]);
  const explained = groupBy(
    tests.filter(({ message }) => message),
    ({ message = '' }) => message,
  );
  const items = [...explained].map(([message, alike]): Item => {
    const [mark, tone] = MARKS[(alike[0] as CalibrationTest).result];
    return { mark, tone, text: `${listedNames(alike.map(({ name }) => name))}: ${message}` };
  });
  return [{ table }, { items }];
}

function agreement({ labels }: CalibrationReport): Section[] {
  if (!labels?.criteria.length) return [];
  const count: Field<{ labels: number }> = { title: 'Labels', cell: (row) => whole(row.labels) };
  const bias: Field<{ bias: Bounded }> = {
    title: 'Bias',
    cell: (row) => boundedCell(row.bias, (value) => signed(value.toFixed(2))),
  };
  const criteria = tableOf(labels.criteria, [
    nameField('Criterion', ({ name }) => name),
    count,
    { title: 'Agreement', cell: (row) => boundedCell(row.agreement, percent) },
    { title: 'Kappa', cell: ({ kappa }) => valueCell(kappa, (value) => value.toFixed(2)) },
    bias,
  ]);
  const harnesses = tableOf(labels.harnesses, [nameField('Harness', ({ name }) => name), count, bias]);
  return [
    {
      title: 'The judge against the labels',
      table: criteria,
      notes: ['Bias is the judge’s score minus the label. Intervals are 95%.'],
    },
    labels.harnesses.length > 1
      ? { table: harnesses, notes: ['A judge that favours one harness can decide the ranking.'] }
      : {},
  ];
}

function conclusion({ tests, complete, simulated }: CalibrationReport): string {
  const failed = tests.filter(({ result }) => result === 'fail').map(labelOf);
  const sentences = [
    simulated && 'SIMULATED, so this says nothing of real models.',
    failed.length > 0 ? `Failed: ${listed(failed)}.` : complete && 'No test failed.',
    !complete && 'The calibration is incomplete.',
  ];
  return sentences.filter(Boolean).join(' ');
}

export function calibrationSections(report: CalibrationReport): Section[] {
  const errors = report.errors.slice(0, MOST_ERRORS).map((text): Item => ({ mark: '✗', tone: 'bad', text }));
  const hidden = report.errors.length - errors.length;
  const notes = hidden > 0 ? [`${counted(hidden, 'more error')} in \`--json\`.`] : [];
  return [
    { title: `${report.name}: calibration on ${counted(report.cases, 'case')}` },
    ...results(report),
    ...agreement(report),
    errors.length > 0 ? { title: 'Not measured', items: errors, notes } : {},
    { lead: conclusion(report) },
    { notes: [`${trafficOf(report)}.`] },
  ];
}
