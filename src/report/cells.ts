import type { Comparison, Difference, Estimate, HarnessSummary, Summary } from '../analysis/summary.ts';
import { amount, dollars, duration, score, signed, whole } from '../text/wording.ts';
import type { Cell, Field, Link, Table, Tone } from './document.ts';

export type Unit = (value: number) => string;
export type Figure = 'quality' | 'composite' | 'tokens' | 'latency_ms' | 'cost_usd';
export type Units = Record<Figure, Unit>;

export const NONE: Cell = { text: '–', tone: 'faint' };

export const TITLES: Record<Figure, string> = {
  quality: 'Quality',
  composite: 'Composite',
  tokens: 'Tokens',
  latency_ms: 'Latency',
  cost_usd: 'Cost',
};

/** What a trial spends: its key in the summary, and its name in the composite and in the list of trials. */
export const SPEND_FIGURES = [
  { key: 'tokens', part: 'tokens' },
  { key: 'latency_ms', part: 'latency' },
  { key: 'cost_usd', part: 'cost' },
] as const;

/** False where nothing was called or run, as for logged outputs. Their tokens, latency and cost are then left out. */
export function anySpends(harnesses: Pick<HarnessSummary, 'calls' | 'latency_ms'>[]): boolean {
  return harnesses.some(({ calls, latency_ms }) => calls !== 0 || latency_ms?.mean);
}

const VERDICTS: Record<Difference['verdict'], { mark: string; tone?: Tone }> = {
  better: { mark: '✓', tone: 'good' },
  worse: { mark: '✗', tone: 'bad' },
  unclear: { mark: '~' },
};

export const RISKS = [
  ['false_accept', 'False accepts'],
  ['false_reject', 'False rejects'],
  ['late_accept', 'Late accepts'],
] as const;

export const nameField = <Row>(title: string, nameOf: (row: Row) => Cell | string): Field<Row> => ({
  title,
  kind: 'name',
  cell: nameOf,
});

export const toTrials = (filter: Link): Link => ({ view: 'trials', ...filter });
export const toHarness = (harness: string): Link => ({ view: 'harness', harness });

/** A cell that leads to the trials behind its figure, unless it has none. */
export function withTrials(cell: Cell | string, filter: Link): Cell {
  if (cell === NONE) return cell;
  return { ...(typeof cell === 'string' ? { text: cell } : cell), link: toTrials(filter) };
}

export const harnessField = nameField<{ id: string }>('Harness', ({ id }) => ({ text: id, link: toHarness(id) }));

/** How each figure is written: quality on the rubric's scale, and all costs to the decimal that the least needs. */
export function unitsFor(scale: number | null, meanCosts: (number | null | undefined)[]): Units {
  const costs = meanCosts.flatMap((cost) => cost || []);
  const cheapest = costs.length ? Math.min(...costs) : 0;
  return {
    quality: (value) => score(value, scale),
    composite: (value) => score(value),
    tokens: whole,
    latency_ms: duration,
    cost_usd: (value) => dollars(value, cheapest),
  };
}

export function unitsOf({ scale, harnesses }: Pick<Summary, 'scale' | 'harnesses'>): Units {
  return unitsFor(
    scale,
    harnesses.map(({ cost_usd }) => cost_usd?.mean),
  );
}

export function valueCell(value: number | null | undefined, unit: Unit = amount): Cell {
  return value === null || value === undefined ? NONE : { text: unit(value) };
}

/** A score from 0 to 1, as a cell of a heat map. */
export function shadedCell(value: number | null | undefined, unit: Unit): Cell {
  return typeof value === 'number' ? { text: unit(value), shade: value } : NONE;
}

export function spreadCell(estimate: Estimate | null, unit: Unit): Cell {
  if (!estimate) return NONE;
  const aside = estimate.sd === null ? undefined : `± ${unit(estimate.sd).replace('$', '')}`;
  return { text: unit(estimate.mean), aside };
}

export function range({ low, high }: { low: number | null; high: number | null }, unit: Unit): string {
  return low === null || high === null ? '' : `[${unit(low)}, ${unit(high)}]`;
}

/** The change with its mark, and if wanted its interval. */
export function changeCell(change: Difference | null | undefined, unit: Unit, withInterval = false): Cell {
  if (!change) return NONE;
  const withSign: Unit = (value) => signed(unit(value));
  const { mark, tone } = VERDICTS[change.verdict];
  const cell = { text: `${withSign(change.delta)} ${mark}`, tone };
  if (!withInterval) return cell;
  const { delta: value, low, high, level } = change;
  const excludesZero = (low ?? 0) > 0 || (high ?? 0) < 0;
  // Neither an interval that has too few trials for a verdict, nor one that is rounded to 0, may seem to deny its mark.
  if (excludesZero && change.verdict === 'unclear') return { ...cell, aside: 'too few trials' };
  const end: Unit = (at) => (excludesZero && !/[1-9]/.test(unit(at)) ? `${at > 0 ? '>' : '<'}0` : withSign(at));
  return { ...cell, aside: range(change, end), bar: { value, low, high, level, mark: 0, tone } };
}

const NO_VERDICT = '?';

/** One figure of a comparison. Across two snapshots of a model nothing was tested, so `~` would be untrue. */
export function comparisonCell(comparison: Comparison | null, figure: Figure, unit: Unit, withInterval = false): Cell {
  const change = comparison?.[figure];
  return change && comparison.model_changed
    ? { text: `${signed(unit(change.delta))} ${NO_VERDICT}` }
    : changeCell(change, unit, withInterval);
}

/** A confidence level, with as many decimals as it takes to tell it from 100%. */
export const levelText = (level: number): string =>
  `${Number((100 - Number((100 - 100 * level).toPrecision(3))).toFixed(10))}%`;

/** What a reader must know of a table of differences: the level of its intervals, and why a verdict is missing. */
export function changeNotes({ rows }: Table): string[] {
  const cells = rows.flat();
  const levels = [...new Set(cells.flatMap(({ bar }) => bar?.level ?? []))].sort().map(levelText);
  return [
    levels.length > 0 && `Each interval is at ${levels.join(' or ')}, the level of its test.`,
    cells.some(({ text }) => /\d/.test(text) && text.endsWith(` ${NO_VERDICT}`)) &&
      `${NO_VERDICT} no verdict, since the model changed.`,
  ].filter((note) => note !== false);
}

/** Only quality comes with its interval, and leads to the trials that `filterOf` picks. */
export function changeField<Row>(
  figure: Figure,
  units: Units,
  comparisonOf: (row: Row) => Comparison | null,
  filterOf?: (row: Row) => Link,
): Field<Row> {
  return {
    title: `Δ ${TITLES[figure].toLowerCase()}`,
    cell(row) {
      const cell = comparisonCell(comparisonOf(row), figure, units[figure], figure === 'quality');
      return figure === 'quality' && filterOf ? withTrials(cell, filterOf(row)) : cell;
    },
  };
}

export function changeFields<Row>(
  units: Units,
  comparisonOf: (row: Row) => Comparison | null,
  filterOf: (row: Row) => Link,
): Field<Row>[] {
  const field = (figure: Figure): Field<Row> => changeField(figure, units, comparisonOf, filterOf);
  return [field('quality'), field('tokens'), { ...field('latency_ms'), only: 'page' }, field('composite')];
}

/** Rows in which each has a map of figures: a column for every name, in order of first appearance. */
export function mapFields<Row>(rows: Row[], mapOf: (row: Row) => Record<string, number>, unit: Unit): Field<Row>[] {
  return [...new Set(rows.flatMap((row) => Object.keys(mapOf(row))))].map((name) => ({
    title: name,
    cell: (row) => (Object.hasOwn(mapOf(row), name) ? valueCell(mapOf(row)[name], unit) : NONE),
  }));
}

/** Where every score is 0 or 1, the pass rate is the quality over again. */
export function passesDiffer({ harnesses }: Summary): boolean {
  return harnesses.some(({ passes, quality }) => passes && passes.rate !== quality?.mean);
}

/** What the run's intervals describe. */
export const scopeOf = ({ scope }: Pick<Summary, 'scope'>): string =>
  scope === 'suite' ? 'these cases' : 'new cases like these';
