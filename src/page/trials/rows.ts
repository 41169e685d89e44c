import { passes } from '../../analysis/harness-trials.ts';
import { erred, riskOf } from '../../analysis/outcomes.ts';
import type { Columns, SharedResult, TrialTable } from '../../analysis/table.ts';
import { mentions, type RunData, trialNumber } from '../../report/html/data.ts';
import type { HarnessInfo } from '../../results/run.ts';
import { type CriterionScore, shareOfWin, type TrialAddress } from '../../results/trial.ts';
import { smallestFirst } from '../order.ts';
import { asShown } from '../reweighted.ts';
import { type Route, searchIn } from '../route.ts';

interface ListedTrial extends TrialAddress {
  number: number;
  case: string;
  result: SharedResult;
  /** NaN where it is unknown. */
  tokens: number;
  latency: number;
  cost: number;
  /** The harness that it is set against. */
  rival?: string;
  /** Its quality minus that of the rival's trial on the same case and repeat. */
  gain: number;
}

function isRisk(risk: string): (result: SharedResult) => boolean {
  return (result) => riskOf(result) === risk && erred(result);
}

/** The harness refused to deliver, at a gate or an enforcing step. */
const isWithheld = ({ outcome }: SharedResult): boolean => outcome.status === 'refused' || outcome.status === 'unclear';

/** These pick whole cases, by whether each of a harness's scored repeats passed. */
const SHOWN_CASES = new Map<string | undefined, (passed: boolean[]) => boolean>([
  ['flaky', (passed) => passed.includes(true) && passed.includes(false)],
  ['ever', (passed) => passed.includes(true)],
  ['always', (passed) => passed.length > 0 && !passed.includes(false)],
]);

const SHOWN = new Map<string | undefined, (result: SharedResult) => boolean>([
  ['passed', passes],
  ['lost', ({ quality }) => quality !== null && quality < 1],
  ['failed', (result) => result.quality !== null && !passes(result)],
  ['withheld', isWithheld],
  ['refused', (result) => isWithheld(result) || Boolean(result.outcome.flags?.includes('model-refused'))],
  ['error', ({ quality }) => quality === null],
  ...['false_accept', 'false_reject', 'late_accept', 'unclear'].map((risk) => [risk, isRisk(risk)] as const),
]);

/** Each puts first what most needs a look. */
const ORDERS = new Map<string | undefined, (row: ListedTrial) => number>([
  ['quality', ({ result }) => result.quality ?? NaN],
  ['tokens', ({ tokens }) => -tokens],
  ['latency', ({ latency }) => -latency],
  ['cost', ({ cost }) => -cost],
]);

const COMPARED = new Map<string | undefined, (mark: CriterionScore) => boolean>([
  ['wins', (mark) => shareOfWin(mark) > 0.5],
  ['ties', (mark) => shareOfWin(mark) === 0.5],
  ['losses', (mark) => shareOfWin(mark) < 0.5],
  ['order changed', ({ orders }) => Boolean(orders?.changed)],
]);

/** Whether it is in the cell of a confusion matrix, or of the win rates, that the address names. */
function fitsCell(mark: CriterionScore, { choice, label, picked, unpicked, pairwise, result }: Route): boolean {
  if (mark.name === pairwise) return COMPARED.get(result)?.(mark) ?? true;
  const fitsPick = unpicked ? mark.picked === undefined : !picked || mark.picked === picked;
  return mark.name === choice && (!label || mark.label === label) && fitsPick;
}

function fitsResult(result: SharedResult, route: Route): boolean {
  const { show, criterion, flag, cause, choice, pairwise } = route;
  const { outcome } = result;
  return (
    (SHOWN.get(show)?.(result) ?? true) &&
    (!criterion || outcome.criteria.some(({ name, score }) => name === criterion && score !== null && score < 1)) &&
    (!(choice || pairwise) || outcome.criteria.some((mark) => fitsCell(mark, route))) &&
    (!flag || Boolean(outcome.flags?.some((own) => own === flag))) &&
    (!cause || (outcome.cause ?? outcome.status) === cause)
  );
}

function fitsHarness({ id, name, axes, ablation }: HarnessInfo, route: Route): boolean {
  const levels = Object.entries(route).filter(([key]) => key.startsWith('axis.'));
  return (
    (!route.harness || id === route.harness) &&
    (!route.family || name === route.family) &&
    levels.every(([key, label]) => !ablation && axes[key.slice('axis.'.length)] === label)
  );
}

/** `against=NAME` sets every trial against one harness, and `against.AXIS=LABEL` against its own variant at that level. */
export function rivalIn(route: Route): { axis?: string; label: string } | undefined {
  const [key, label] = Object.entries(route).find(([key]) => /^against(\.|$)/.test(key)) ?? [];
  return key && label ? { axis: key.slice('against.'.length) || undefined, label } : undefined;
}

function rivalOf(own: HarnessInfo, all: HarnessInfo[], route: Route): string | undefined {
  const { axis, label } = rivalIn(route) ?? {};
  if (!axis) return all.find(({ id }) => id === label)?.id;
  const levelsOf = ({ name, axes }: HarnessInfo): Route => ({ harness: name, ...axes });
  const wanted = Object.entries({ ...levelsOf(own), [axis]: label });
  return all.find((other) => !other.ablation && wanted.every(([key, level]) => levelsOf(other)[key] === level))?.id;
}

/** What has the text that is searched for: trials by their output, and cases by their fields. */
export interface SearchHits {
  trials: Set<number>;
  cases: Set<number>;
}

/** The trials that the filters in the address leave. */
export function rowsOf(table: TrialTable, run: RunData, route: Route, found?: SearchHits): ListedTrial[] {
  const { header, caseIds } = table;
  const results = table.results.map((result) => asShown(result, run));
  const fitting = results.map((result) => fitsResult(result, route));
  const tagged = route.tag ? new Set(table.tags.get(route.tag)) : undefined;
  const text = searchIn(route);
  const resultAt = (columns: Columns | undefined, at: number): SharedResult | undefined =>
    results[(columns?.result[at] ?? 0) - 1];
  const fitsCase = SHOWN_CASES.get(route.show);
  const passesIn = (columns: Columns, caseIndex: number): boolean[] => {
    const tries = Array.from(
      { length: header.repeat },
      (_, index) => resultAt(columns, caseIndex * header.repeat + index) ?? [],
    ).flat();
    return tries.filter(({ quality }) => quality !== null).map(passes);
  };
  const harnesses = header.harnesses
    .filter((info) => fitsHarness(info, route))
    .map((info) => ({
      id: info.id,
      rival: rivalOf(info, header.harnesses, route),
      columns: table.columns.get(info.id) as Columns,
      first: trialNumber(header, { harness: info.id, caseIndex: 0, repeat: 1 }),
    }));

  const rows: ListedTrial[] = [];
  for (const [caseIndex, id] of caseIds.entries()) {
    if (id === undefined || (tagged && !tagged.has(caseIndex)) || (route.case && id !== route.case)) continue;
    const named = !text || (route.in !== 'outputs' && mentions(id, text)) || found?.cases.has(caseIndex);
    for (const { id: harness, rival, columns, first } of harnesses) {
      if (fitsCase && !fitsCase(passesIn(columns, caseIndex))) continue;
      for (let repeat = 1; repeat <= header.repeat; repeat++) {
        const at = caseIndex * header.repeat + repeat - 1;
        const result = resultAt(columns, at);
        if (!result || !fitting[(columns.result[at] as number) - 1] || !(named || found?.trials.has(first + at)))
          continue;
        const figure = (column: Float64Array): number => (result.quality === null ? NaN : (column[at] as number));
        const gain = (result.quality ?? NaN) - (resultAt(table.columns.get(rival ?? ''), at)?.quality ?? NaN);
        const [tokens, latency, cost] = [figure(columns.tokens), figure(columns.latency), figure(columns.cost)];
        rows.push({
          number: first + at,
          harness,
          case: id,
          caseIndex,
          repeat,
          result,
          tokens,
          latency,
          cost,
          rival,
          gain,
        });
      }
    }
  }
  const order = ORDERS.get(route.sort) ?? (rivalIn(route) && (({ gain }: ListedTrial): number => -Math.abs(gain)));
  return order ? smallestFirst(rows, order) : rows;
}
