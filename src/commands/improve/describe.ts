// What `improve` prints.
import { comparisonCell, type Figure, levelText, nameField, TITLES, unitsFor, valueCell } from '../../report/cells.ts';
import { type Section, showsInterval, tableOf } from '../../report/document.ts';
import { errorItems, trafficOf } from '../../report/sections/outline.ts';
import { asName, counted, SIMULATED_WARNING, score, signed, whole } from '../../text/wording.ts';
import type { HeldOut } from './held-out.ts';
import type { Improvement } from './improve.ts';
import type { Round } from './search.ts';

const MOST_PRINTED = 8;
const FIGURES: Figure[] = ['composite', 'quality', 'tokens', 'latency_ms', 'cost_usd'];

function roundSection({ candidates, trials }: Round, index: number): Section {
  const table = tableOf(
    candidates,
    [
      { title: '≈ Score', cell: ({ estimate }) => valueCell(estimate, score) },
      { title: 'Trials', cell: (row) => whole(row.trials) },
      { title: 'Change', kind: 'words', cell: ({ change }) => change },
    ],
    ({ kind }, place) => place < MOST_PRINTED || kind === 'unchanged',
  );
  return { title: `Round ${index + 1}: ${counted(trials, 'trial')}`, table };
}

function heldOutSection({ gain, scale, latency_left_out: isLatencyLeftOut }: HeldOut): Section {
  if (!gain) return {};
  const units = unitsFor(scale, [gain.means.cost_usd, gain.against_means.cost_usd]);
  const table = tableOf(
    FIGURES.filter(
      (figure) => gain[figure] && (figure !== 'cost_usd' || gain.means[figure] || gain.against_means[figure]),
    ),
    [
      nameField('', (figure) => TITLES[figure]),
      { title: 'Before', cell: (figure) => valueCell(gain.against_means[figure], units[figure]) },
      { title: 'After', cell: (figure) => valueCell(gain.means[figure], units[figure]) },
      { title: 'Change', cell: (figure) => comparisonCell(gain, figure, units[figure], true) },
      { title: 'Level', cell: (figure) => valueCell(gain[figure]?.level, levelText) },
    ],
  );
  const notes = [
    showsInterval(table) && 'Each interval is at the level of its test.',
    isLatencyLeftOut && 'Latency has no weight here, since the cached replies of one side were timed earlier.',
  ].filter((note) => note !== false);
  return { title: `On ${counted(gain.cases, 'held-out case')}`, table, notes };
}

function verdictOf({ result, harness, improved, held_out: test, errors, rounds }: Improvement, file: string): string {
  const name = asName(harness);
  if (result === 'unfinished') {
    const why = errors.length > 0 ? 'some trials ended in errors' : 'it was stopped, or its budget was too small';
    return `No answer: ${why}. The same command goes on from here, and pays for no finished call twice.`;
  }
  if (!test) {
    const why =
      rounds.length > 0 ? `no proposal beat ${name} in the races` : `${name} has no prompt, step or model to change`;
    return `No gain: ${why}. Nothing was written.`;
  }
  const gain = test.gain?.[test.by];
  const write = (value: number): string => signed(unitsFor(test.scale, [])[test.by](value));
  const interval =
    gain && gain.low !== null && gain.high !== null ? ` (${write(gain.low)} to ${write(gain.high)})` : '';
  const figure = `the ${test.by} changes by ${write(gain?.delta ?? 0)}${interval} on held-out cases`;
  if (result === 'better')
    return `Better: ${figure}. ${improved ? `${file} has it as ${asName(improved)}, beside ${name}.` : 'Nothing was written.'}`;
  const why = gain?.verdict === 'worse' ? 'a loss' : 'within the noise';
  return `No gain: ${figure}, ${test.below_floor ? 'and quality falls under the floor' : `which is ${why}`}. Nothing was written.`;
}

/** The sections that come before the diff, and those that come after it. */
export function improvementSections(report: Improvement, file: string): [Section[], Section[]] {
  const { harness, simulated, cases, rounds, changes, held_out: test, errors, trials } = report;
  const heading = {
    title: `Improving ${harness}${simulated ? ' (SIMULATED)' : ''}`,
    notes: [
      `Cases: ${whole(cases.study)} to study, ${whole(cases.race)} to race on, ${whole(cases.held_out)} held out.`,
    ],
  };
  const found =
    changes.length > 0
      ? [{ title: 'The best that was found', items: changes.map((text) => ({ mark: '·', text })) }]
      : [];
  const simulation = simulated ? `${SIMULATED_WARNING} ` : '';
  return [
    [heading, ...rounds.map(roundSection), ...found],
    [
      test ? heldOutSection(test) : {},
      { items: errorItems(errors) },
      { lead: simulation + verdictOf(report, file) },
      {
        notes: [
          `${counted(trials, 'trial')}; ${trafficOf(report)}. \`harnessbench view\` shows each race and the test.`,
        ],
      },
    ],
  ];
}
