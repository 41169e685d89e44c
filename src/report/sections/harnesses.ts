// Tables with a row for each harness.
import { adviceOn } from '../../analysis/advice.ts';
import type { Comparison, HarnessSummary, Rate, Summary } from '../../analysis/summary.ts';
import { amount, finePercent, listed, mark, percent, whole } from '../../text/wording.ts';
import {
  anySpends,
  changeField,
  changeNotes,
  harnessField,
  mapFields,
  NONE,
  nameField,
  RISKS,
  range,
  SPEND_FIGURES,
  shadedCell,
  unitsOf,
  valueCell,
  withTrials,
} from '../cells.ts';
import { type Cell, type Field, type Link, type Section, showsInterval, tableOf } from '../document.ts';

const MOST_COLUMNS = 40;

/** The part of each harness that has it, with the harness's id. */
function having<Part extends object>(
  { harnesses }: Summary,
  partOf: (harness: HarnessSummary) => Part | null,
): (Part & { id: string })[] {
  return harnesses.flatMap((harness) => {
    const part = partOf(harness);
    return part ? [{ ...part, id: harness.id }] : [];
  });
}

export function criteria(summary: Summary): Section[] {
  if (summary.criteria.length < 2) return [];
  const shown = summary.criteria.slice(0, MOST_COLUMNS);
  const fields = shown.map(
    ({ name, weight }): Field<HarnessSummary> => ({
      title: name,
      note: percent(weight),
      cell: ({ id, criteria: means }) => withTrials(shadedCell(means[name], mark), { harness: id, criterion: name }),
    }),
  );
  const weights = shown.map(({ name, weight }) => `${name} ${percent(weight)}`).join(', ');
  const table = tableOf(summary.harnesses, [harnessField, ...fields]);
  const rubricsDiffer = summary.criteria.reduce((sum, { weight }) => sum + weight, 0) > 1.01;
  const title = rubricsDiffer ? 'Mean weights in the rubrics that have them' : 'Weights';
  const notes = [`From 0 to 1, over the trials in which each was scored. ${title}: ${weights}.`];
  if (shown.length < summary.criteria.length) notes.push(`The first ${MOST_COLUMNS} criteria; \`--json\` has all.`);
  return [{ title: 'Criteria', table, notes }];
}

export function metrics({ harnesses }: Summary): Section[] {
  const rows = harnesses.filter((harness) => Object.keys(harness.metrics).length);
  const fields = mapFields(rows, (harness) => harness.metrics, amount);
  return rows.length ? [{ title: 'Metrics', table: tableOf(rows, [harnessField, ...fields]) }] : [];
}

export function decisions(summary: Summary): Section[] {
  const rows = having(summary, (harness) => harness.decisions);
  if (!rows.length) return [];
  const rateCell = (rate: Rate): Cell =>
    rate.of
      ? {
          text: `${rate.count}/${rate.of}`,
          aside: `${finePercent(rate.count / rate.of)} ${range(rate, finePercent)}`,
          bar: { value: rate.count / rate.of, low: rate.low, high: rate.high, tone: rate.count ? 'bad' : 'good' },
        }
      : NONE;
  const field = ([risk, title]: (typeof RISKS)[number]): Field<(typeof rows)[number]> => ({
    title,
    axis: [0, 1],
    cell: (row) => withTrials(rateCell(row[risk]), { harness: row.id, show: risk }),
  });
  const [accepts, rejects, late] = RISKS;
  const table = tableOf(rows, [
    harnessField,
    field(accepts),
    field(rejects),
    rows.some((row) => row.late_accept.of) && field(late),
    { title: 'Unclear', cell: (row) => withTrials(whole(row.unclear), { harness: row.id, show: 'unclear' }) },
    rows.some((row) => row.cost !== null) && { title: 'Error cost', cell: (row) => valueCell(row.cost) },
  ]);
  const note = `Trials, less the unclear.${showsInterval(table) ? ' The Wilson 95% intervals count each case once.' : ''}`;
  return [{ title: 'Decisions', table, notes: [note] }];
}

/** Of all harnesses, or `only` of one. */
export function againstBaseline(summary: Summary, only?: string): Section[] {
  const rows = having(summary, (harness) => harness.vs_baseline).filter(({ id }) => id === (only ?? id));
  if (!rows.length) return [];
  const units = unitsOf(summary);
  const table = tableOf(rows, [
    harnessField,
    changeField(
      'quality',
      units,
      (row) => row,
      ({ id, against }) => ({ harness: id, against }),
    ),
    ...(anySpends(summary.harnesses) ? SPEND_FIGURES : []).map(
      ({ key }): Field<Comparison> => ({ ...changeField<Comparison>(key, units, (row) => row), only: 'page' }),
    ),
    changeField('composite', units, (row) => row),
    rows.some((row) => row.to_decide) && {
      title: 'To decide on quality',
      kind: 'words',
      cell: ({ to_decide, cases }) => (to_decide ? adviceOn(to_decide, { cases, repeat: summary.repeat }) : ''),
    },
  ]);
  const note = ['On shared cases.', ...changeNotes(table)].join(' ');
  return [{ title: `Against the baseline ${summary.baseline}`, table, notes: [note], detail: true }];
}

export function reliability(summary: Summary): Section[] {
  const rows = having(summary, (harness) => harness.passes).filter(({ k }) => k > 1);
  const k = rows[0]?.k;
  if (!k) return [];
  const same = rows.every((row) => row.k === k);
  const table = tableOf(rows, [
    harnessField,
    !same && { title: 'k', cell: (row) => whole(row.k) },
    { title: 'pass@1', cell: (row) => withTrials(finePercent(row.rate), { harness: row.id, show: 'passed' }) },
    {
      title: `pass@${same ? k : 'k'}`,
      cell: (row) => withTrials(finePercent(row.at_k), { harness: row.id, show: 'ever' }),
    },
    {
      title: `pass^${same ? k : 'k'}`,
      cell: (row) => withTrials(finePercent(row.all_k), { harness: row.id, show: 'always' }),
    },
    {
      title: 'Flaky cases',
      kind: 'words',
      cell: ({ id, flaky, flaky_cases: ids }) =>
        flaky
          ? withTrials(`${whole(flaky)}: ${ids.slice(0, 3).join(', ')}${flaky > 3 ? ', …' : ''}`, {
              harness: id,
              show: 'flaky',
            })
          : NONE,
    },
  ]);
  const note = 'pass@k: any of k tries passes. pass^k: all do. A flaky case both passed and failed.';
  return [{ title: 'Reliability', table, notes: [note], detail: true }];
}

export function tags(summary: Summary): Section[] {
  if (!summary.tags.length) return [];
  const { quality } = unitsOf(summary);
  const shown = summary.tags.toSorted((a, b) => b.cases - a.cases).slice(0, MOST_COLUMNS);
  const fields = shown.map(
    (tag): Field<HarnessSummary> => ({
      title: `${tag.tag} (${whole(tag.cases)})`,
      cell: ({ id }) => withTrials(shadedCell(tag.quality[id]?.mean, quality), { harness: id, tag: tag.tag }),
    }),
  );
  const notes = summary.tags.length > MOST_COLUMNS ? [`The ${MOST_COLUMNS} largest tags; \`--json\` has all.`] : [];
  return [
    {
      title: 'Quality by tag (cases)',
      table: tableOf(summary.harnesses, [harnessField, ...fields]),
      notes,
      detail: true,
    },
  ];
}

export function steps(summary: Summary): Section[] {
  const spending = (harness: HarnessSummary): [string, number][] =>
    Object.entries(harness.steps).filter(([, tokens]) => tokens);
  if (!summary.harnesses.some((harness) => spending(harness).length > 1)) return [];
  const table = tableOf(summary.harnesses, [
    harnessField,
    { title: 'Calls', cell: ({ calls }) => valueCell(calls) },
    {
      title: 'Tokens by step',
      kind: 'words',
      cell: (harness) =>
        spending(harness)
          .map(([name, tokens]) => `${name} ${whole(tokens)}`)
          .join(' · '),
    },
  ]);
  return [{ title: 'Where the tokens go', table, detail: true }];
}

/** How many trials each gate or step refused, and how many have each flag. */
export function incidents({ harnesses }: Summary): Section[] {
  const fields = (
    key: 'refusals' | 'flags',
    title: string,
    filterOf: (name: string) => Link,
  ): Field<HarnessSummary>[] =>
    mapFields(harnesses, (harness) => harness[key], whole).map(({ title: name, cell }) => ({
      title: `${title} ${name}`,
      cell: (harness) => withTrials(cell(harness), { harness: harness.id, ...filterOf(name) }),
    }));
  const columns = [
    ...fields('refusals', 'Refused by', (cause) => ({ show: 'withheld', cause })),
    ...fields('flags', 'Flagged', (flag) => ({ flag })),
  ];
  if (!columns.length) return [];
  return [{ title: 'Refusals and flags', table: tableOf(harnesses, [harnessField, ...columns]), detail: true }];
}

export function setup(summary: Summary): Section[] {
  const rows = having(summary, (harness) => harness.setup);
  if (!rows.length) return [];
  const units = unitsOf(summary);
  const table = tableOf(rows, [
    harnessField,
    { title: 'Calls', cell: (row) => amount(row.calls) },
    { title: 'Tokens', cell: (row) => valueCell(row.tokens, units.tokens) },
    { title: 'Latency', cell: (row) => units.latency_ms(row.latency_ms) },
    { title: 'Cost', cell: (row) => valueCell(row.cost_usd, units.cost_usd) },
  ]);
  return [{ title: 'Setup, which is in no other figure', table }];
}

export function panel({ panel }: Summary): Section[] {
  if (!panel) return [];
  const rows = Object.entries(panel.criteria).map(([name, criterion]) => ({ name, ...criterion }));
  type Row = (typeof rows)[number];
  const table = tableOf(rows, [
    nameField<Row>('Criterion', ({ name }) => name),
    { title: 'Agreement', cell: ({ agreement }) => percent(agreement) },
    ...panel.judges.map((title, seat): Field<Row> => ({ title, cell: ({ means }) => valueCell(means[seat], mark) })),
  ]);
  const note = `${listed(panel.judges)} all gave the same score ${percent(panel.agreement)} of the time. Under each is its mean.`;
  return [{ title: 'Judge panel', table, notes: [note] }];
}
