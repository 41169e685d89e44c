import { compileExpression, type Expression } from '../language/expression.ts';
import { ValueError } from '../system/errors.ts';
import { amount, listed, score } from '../text/wording.ts';
import { acrossSnapshots } from './snapshots.ts';
import type { Claim, Comparison, HarnessSummary, Summary } from './summary.ts';
import type { TrialTable } from './table.ts';

/** Past this many uncertain figures, they are moved one at a time and not in every combination. */
const MOST_COMBINED = 8;

const MEANS = ['quality', 'tokens', 'latency_ms', 'cost_usd', 'composite'] as const;
const RATES = ['false_accept', 'false_reject', 'late_accept'] as const;
const MAPS = ['criteria', 'steps', 'metrics'] as const;

/** A number that a claim can read. Its ends are null where a single trial gave it. */
interface Figure {
  harness: string;
  name: string;
  value: number;
  low: number | null;
  high: number | null;
}

type Moved = Map<Figure, number>;

/** The ranks that the intervals leave open. */
function rankRange(harness: HarnessSummary, { harnesses, ranked_by, winner }: Summary): { low: number; high: number } {
  const rivals = harnesses.filter((other) => other !== harness && other.rank);
  if (harness.id === winner) return { low: 1, high: 1 };
  const apart = (above: HarnessSummary, below: HarnessSummary): boolean => {
    const figure = below.below_floor && !above.below_floor ? 'quality' : ranked_by;
    if (above.below_floor && !below.below_floor) return false;
    return (above[figure]?.low ?? -Infinity) > (below[figure]?.high ?? Infinity);
  };
  const best = 1 + rivals.filter((rival) => apart(rival, harness)).length;
  const worst = 1 + rivals.filter((rival) => !apart(harness, rival)).length;
  return harness.possibly_best
    ? { low: 1, high: Math.max(2, worst) }
    : { low: Math.max(2, best), high: Math.max(2, worst) };
}

/** The `results` of an expression. It notes which figures are read, and can give others in their place. */
class Results {
  readonly read = new Set<Figure>();
  private moved: Moved = new Map();
  private readonly results: Record<string, object>;

  constructor(summary: Summary) {
    this.results = Object.fromEntries(summary.harnesses.map((each) => [each.id, this.resultOf(each, summary)]));
  }

  private resultOf(harness: HarnessSummary, summary: Summary): object {
    const offer = (on: object, key: string, figure: Omit<Figure, 'harness' | 'name'>, name = key): void => {
      const offered = { ...figure, harness: harness.id, name };
      const get = (): number => {
        this.read.add(offered);
        return this.moved.get(offered) ?? offered.value;
      };
      Object.defineProperty(on, key, { enumerable: true, get });
    };
    const result: Record<string, object> = {};
    for (const key of MEANS) {
      const estimate = harness[key];
      if (estimate) offer(result, key, { ...estimate, value: estimate.mean });
    }
    for (const key of RATES) {
      const rate = harness.decisions?.[key];
      if (rate?.of) offer(result, key, { ...rate, value: rate.count / rate.of });
    }
    if (harness.rank) offer(result, 'rank', { ...rankRange(harness, summary), value: harness.rank });
    for (const key of MAPS) {
      const map = {};
      for (const [name, value] of Object.entries(harness[key])) {
        offer(map, name, { value, low: value, high: value }, `${key}.${name}`);
      }
      result[key] = map;
    }
    return result;
  }

  evaluate(expression: Expression, moved: Moved = new Map()): unknown {
    this.moved = moved;
    this.read.clear();
    return expression.evaluate({ results: this.results }, (path) => {
      throw new ValueError(`this run has no ${path}`);
    });
  }
}

/** The figures at the ends of their intervals. */
function* extremes(figures: Figure[]): Iterable<Moved> {
  const end = (figure: Figure, upper: number): [Figure, number] => [
    figure,
    (upper ? figure.high : figure.low) as number,
  ];
  if (figures.length > MOST_COMBINED) {
    for (const figure of figures) yield* [0, 1].map((upper) => new Map([end(figure, upper)]));
    return;
  }
  for (let corner = 0; corner < 2 ** figures.length; corner++) {
    yield new Map(figures.map((figure, at) => end(figure, (corner >> at) & 1)));
  }
}

/** Where two harnesses were compared trial by trial, their gap is known better than their two intervals suggest. */
function withinKnownGaps(moved: Moved, summary: Summary): Moved {
  const comparisonsOf = (id: string): (Comparison | null | undefined)[] => [
    summary.harnesses.find((harness) => harness.id === id)?.vs_baseline,
    summary.staircase.find(({ harness }) => harness === id)?.gain,
    ...summary.ablations.filter(({ harness }) => harness === id).map(({ gain }) => gain),
  ];
  for (const [figure, value] of moved) {
    const key = MEANS.find((name) => name === figure.name);
    for (const comparison of key ? comparisonsOf(figure.harness) : []) {
      const other = [...moved.keys()].find(({ harness, name }) => harness === comparison?.against && name === key);
      const gap = key && comparison?.[key];
      if (!other || !gap || gap.verdict === 'unclear') continue;
      const from = moved.get(other) as number;
      moved.set(figure, Math.min(Math.max(value, from + (gap.low as number)), from + (gap.high as number)));
    }
  }
  return moved;
}

function describeFigure({ harness, name, value }: Figure, { scale }: Summary): string {
  const scaled = name === 'quality' && scale ? ` (${score(value, scale)} of ${scale})` : '';
  return `${harness} ${name} ${amount(value)}${scaled}`;
}

/** Throws where the harnesses that a claim reads were not measured alike. */
function requireComparable(read: Figure[], summary: Summary, table: TrialTable): void {
  const readsRank = read.some(({ name }) => name === 'rank');
  const sides = summary.harnesses.filter(
    ({ id, rank }) => (readsRank && rank) || read.some(({ harness }) => harness === id),
  );
  if (sides.length < 2) return;
  const unranked = sides.filter(({ rank }) => !rank).map(({ id }) => id);
  if (unranked.length) throw new ValueError(`too few cases have a score for ${listed(unranked)}`);
  if (acrossSnapshots(sides.flatMap(({ id }) => table.columns.get(id) ?? [])))
    throw new ValueError('the replies come from two snapshots of a model');
}

function testClaim(
  that: string,
  results: Results,
  summary: Summary,
  table: TrialTable,
): Pick<Claim, 'result' | 'within_noise' | 'detail'> {
  const expression = compileExpression(that);
  const holds = results.evaluate(expression);
  if (typeof holds !== 'boolean') throw new ValueError('its expression gives neither true nor false');
  const read = [...results.read];
  requireComparable(read, summary, table);
  const changes = (moved: Moved): boolean => {
    try {
      return results.evaluate(expression, withinKnownGaps(moved, summary)) !== holds;
    } catch (error) {
      // Such as a division by a figure that may be 0.
      if (error instanceof ValueError) return true;
      throw error;
    }
  };
  const uncertain = read.filter(({ low, high }) => low !== high);
  return {
    result: holds ? 'confirmed' : 'contradicted',
    within_noise: read.some(({ low }) => low === null) || [...extremes(uncertain)].some(changes),
    detail: listed(read.map((figure) => describeFigure(figure, summary))),
  };
}

/** Decides each prediction on the means. */
export function scoreClaims(summary: Summary, table: TrialTable): Claim[] {
  const results = new Results(summary);
  return table.header.expect.map(({ claim, that, required = false }) => {
    try {
      return { claim, that, required, ...testClaim(that, results, summary, table) };
    } catch (error) {
      if (!(error instanceof ValueError)) throw error;
      return { claim, that, required, result: 'not tested', within_noise: false, detail: error.message };
    }
  });
}
