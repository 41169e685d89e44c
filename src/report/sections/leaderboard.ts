import type { Estimate, HarnessSummary, Summary } from '../../analysis/summary.ts';
import { amount, listed, percent, weighting } from '../../text/wording.ts';
import {
  anySpends,
  changeNotes,
  comparisonCell,
  type Figure,
  harnessField,
  NONE,
  passesDiffer,
  range,
  scopeOf,
  spreadCell,
  TITLES,
  toHarness,
  type Unit,
  type Units,
  unitsOf,
  valueCell,
  withTrials,
} from '../cells.ts';
import { type Cell, type Field, type Link, type Section, showsInterval, tableOf } from '../document.ts';

const BAR_WIDTH = 13;
const MOST_ON_FRONT = 10;

/** Each harness's interval of quality, drawn on one axis that ends at the nearest tenths. */
function intervalField({ harnesses, scale }: Summary, unit: Unit): Field<HarnessSummary> | false {
  const ends = harnesses.flatMap(({ quality }) => [quality?.low ?? [], quality?.high ?? []].flat());
  if (!ends.length) return false;
  const from = Math.floor(Math.min(...ends) * 10) / 10;
  const to = Math.ceil(Math.max(...ends) * 10) / 10;
  const place = (value: number): number => Math.round(((value - from) / (to - from)) * (BAR_WIDTH - 1));
  const bar = (mean: number, low: number, high: number): string =>
    Array.from({ length: BAR_WIDTH }, (_, at) => {
      if (at === place(mean)) return '●';
      return at >= place(low) && at <= place(high) ? '─' : '·';
    }).join('');
  const cell = (quality: Estimate | null): Cell =>
    !quality || quality.low === null || quality.high === null
      ? NONE
      : { text: range(quality, unit), drawing: bar(quality.mean, quality.low, quality.high) };
  const [left, right] = [from, to].map((end) => amount(end * (scale ?? 1))) as [string, string];
  return {
    title: '95% interval',
    only: 'print',
    drawing: left + right.padStart(BAR_WIDTH - left.length),
    cell: ({ quality }) => cell(quality),
  };
}

export function compositeNote(
  { composite: { weights, anchors, pinned } }: { composite: Omit<Summary['composite'], 'min_quality'> },
  units: Units,
): string {
  const written = {
    tokens: (value: number) => `${units.tokens(value)} tokens`,
    latency: units.latency_ms,
    cost: units.cost_usd,
  };
  const scales = (['tokens', 'latency', 'cost'] as const).flatMap((part) => {
    const anchor = anchors[part];
    return weights[part] && anchor !== null
      ? `${written[part](anchor)}${pinned.includes(part) ? ' (pinned)' : ''}`
      : [];
  });
  return `Composite: ${weighting(weights)}${scales.length ? `; anchors ${scales.join(', ')}` : ''}.`;
}

export function leaderboard(summary: Summary): Section {
  const { harnesses, baseline, scale } = summary;
  const units = unitsOf(summary);
  const base = harnesses.find(({ id }) => id === baseline);
  const compared = harnesses.some(({ vs_baseline }) => vs_baseline);
  const several = harnesses.length > 1;
  const figure = (name: Figure, sort: string): Field<HarnessSummary> => ({
    title: name === 'quality' && scale ? `Quality of ${scale}` : TITLES[name],
    cell(harness) {
      const estimate = harness[name];
      if (!estimate) return harness.quality ? { text: 'unknown', tone: 'faint' } : NONE;
      const cell = withTrials(spreadCell(estimate, units[name]), { harness: harness.id, sort });
      if (name !== 'quality' && name !== 'composite') return cell;
      const { mean: value, low, high } = estimate;
      const tone = harness.possibly_best ? 'good' : undefined;
      return {
        ...cell,
        bar: { value, low, high, mark: base?.[name]?.mean, tone, caption: range(estimate, units[name]) },
      };
    },
  });
  const trialCount = (name: 'refused' | 'errors', title: string, filter: Link): Field<HarnessSummary> | false =>
    harnesses.some(({ trials }) => trials[name]) && {
      title,
      cell: ({ id, trials }) =>
        trials[name] ? withTrials({ text: amount(trials[name]), tone: 'warning' }, { harness: id, ...filter }) : NONE,
    };
  const baseTokens = compared && base?.rank && base.tokens?.mean;
  const spends = anySpends(harnesses);
  const table = tableOf(harnesses, [
    several && { title: '#', cell: ({ rank, possibly_best }) => (rank ? `${possibly_best ? '*' : ''}${rank}` : NONE) },
    {
      ...harnessField,
      cell: ({ id, rank }) => ({ text: id, tone: rank === 1 ? 'strong' : undefined, link: toHarness(id) }),
    },
    harnesses.some(({ cases }) => cases && cases < summary.cases) && {
      title: 'Cases',
      cell: ({ cases }) => amount(cases),
    },
    figure('composite', 'quality'),
    figure('quality', 'quality'),
    intervalField(summary, units.quality),
    compared && {
      title: 'Lift',
      cell: ({ id, vs_baseline }) =>
        id === baseline
          ? { text: 'baseline', tone: 'faint' }
          : withTrials(comparisonCell(vs_baseline, 'quality', units.quality), { harness: id, against: baseline }),
    },
    spends && { ...figure('tokens', 'tokens'), startsGroup: true },
    !!baseTokens && {
      title: '× base',
      cell: ({ tokens, rank }) => (tokens && rank ? (tokens.mean / baseTokens).toFixed(2) : NONE),
    },
    spends && figure('latency_ms', 'latency'),
    spends && figure('cost_usd', 'cost'),
    passesDiffer(summary) && {
      title: 'Passes',
      cell: ({ id, passes }) => withTrials(valueCell(passes?.rate, percent), { harness: id, show: 'passed' }),
    },
    trialCount('refused', 'Refused', { show: 'withheld' }),
    trialCount('errors', 'Errors', { show: 'error' }),
  ]);
  const hasSpread = harnesses.some(({ quality }) => typeof quality?.sd === 'number');
  const interval = showsInterval(table) ? ` Quality’s 95% interval is for ${scopeOf(summary)}.` : '';
  const legend = [
    several && harnesses.some(({ possibly_best }) => possibly_best) && '* possibly best.',
    compared && 'Lift in quality: ✓ better, ✗ worse, ~ no clear difference.',
    ...changeNotes(table),
  ].filter(Boolean);
  const front = summary.pareto.tokens;
  const notes = [
    `Means a trial${hasSpread ? ' ± sd over repeats' : ''}.${interval}`,
    legend.length > 0 && legend.join(' '),
    compositeNote(summary, units),
    spends &&
      harnesses.length > 2 &&
      front.length > 0 &&
      `Pareto front of quality for tokens, cheapest first: ${listed(front, MOST_ON_FRONT)}.`,
  ];
  return { table, notes: notes.filter((note) => note !== false) };
}
