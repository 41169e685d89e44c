import type { JSX } from 'preact';
import { useMemo } from 'preact/hooks';
import type { TrialTable } from '../../analysis/table.ts';
import { SPEND_FIGURES, TITLES, unitsOf } from '../../report/cells.ts';
import { trialNumber } from '../../report/html/data.ts';
import { score, signed } from '../../text/wording.ts';
import { breakable } from '../document/table.tsx';
import { Table } from '../parts/controls.tsx';
import { written } from '../parts/figures.tsx';
import { LeftOut } from '../parts/left-out.tsx';
import { Await, Problem, useLoad } from '../parts/load.tsx';
import { Marked } from '../parts/marked.tsx';
import { paged } from '../parts/pages.tsx';
import { searchIn, trialLink } from '../route.ts';
import type { PageProps } from '../run.tsx';
import { arrived, source } from '../source.ts';
import { Filters } from './filters.tsx';
import { Ending, Misses } from './outcome.tsx';
import { rivalIn, rowsOf, type SearchHits } from './rows.ts';

const PAGE_SIZE = 50;

function Labelled({ label, text }: { label: string; text?: string }): JSX.Element | null {
  return text ? (
    <p class="labelled note">
      <b>{label}:</b> {text}
    </p>
  ) : null;
}

function Rows({ run, route, table, found }: PageProps & { table: TrialTable; found?: SearchHits }): JSX.Element {
  const filters = JSON.stringify({ ...route, page: undefined });
  const rows = useMemo(() => rowsOf(table, run, route, found), [table, run, found, filters]);
  const { scale, harnesses } = run.summary;
  const write = (value: number): string => score(value, scale);
  const spendings = SPEND_FIGURES.filter(({ key }) => harnesses.some((harness) => harness[key]?.mean));
  const units = unitsOf(run.summary);
  const { shown, pager, turner } = paged(rows, PAGE_SIZE, route, ['trial']);
  const numbers = shown.map(({ number }) => number);
  const wanted = searchIn(route);
  const [inCases, inOutputs] = ['outputs', 'cases'].map((other) => (route.in === other ? '' : wanted));
  const previews = useLoad([run.header.id, numbers, wanted], () => source.previews(run, numbers, wanted));
  const rivalName = rivalIn(route)?.label;
  const opposite = shown.map((row) => trialNumber(run.header, { ...row, harness: row.rival ?? row.harness }));
  const rivals = useLoad([run.header.id, rivalName, opposite], () =>
    source.previews(run, rivalName === undefined ? [] : opposite),
  );
  if (!rows.length) return <p class="note">No trial fits these filters.</p>;
  if (previews.error !== undefined) return <Problem of={previews} />;
  return (
    <>
      {pager}
      <Table
        class="board trials"
        columns={[
          'Case',
          'Harness',
          '#Repeat',
          '#Quality',
          rivalName !== undefined && `#vs ${rivalName}`,
          ...spendings.map(({ key }) => `#${TITLES[key]}`),
          'Output',
        ]}
      >
        {shown.map((row, index) => (
          <tr key={row.number}>
            <td class="case">
              {source.file?.kept.has(row.number) === false ? (
                <span title="This file leaves its texts out">{row.case}</span>
              ) : (
                <a href={trialLink(run.header.id, row, { against: row.rival })}>
                  <Marked text={row.case} wanted={inCases} />
                </a>
              )}
              <p class="note">
                <Marked text={previews.value?.[index]?.case} wanted={inCases} />
              </p>
              <Labelled label="Gold" text={previews.value?.[index]?.gold} />
            </td>
            <td data-label="Harness">{breakable(row.harness)}</td>
            <td class="num" data-label="Repeat">
              {row.repeat}
            </td>
            <td class="num" data-label="Quality">
              {written(row.result.quality, write)}
            </td>
            {rivalName !== undefined && (
              <td class="num" data-label={`vs ${rivalName}`}>
                {written(row.gain, (gain) => signed(write(gain)))}
              </td>
            )}
            {spendings.map(({ key, part }) => (
              <td key={key} class="num" data-label={TITLES[key]}>
                {written(row[part], units[key])}
              </td>
            ))}
            <td class="output">
              <samp>
                <Marked text={previews.value?.[index]?.output} wanted={inOutputs} />
              </samp>
              <span class="badges note">
                <Ending outcome={row.result.outcome} />
              </span>
              {row.result.outcome.message && <p class="miss note">{row.result.outcome.message}</p>}
              <Misses outcome={row.result.outcome} reasons={previews.value?.[index]?.reasons} only={route.criterion} />
              {row.rival && <Labelled label={row.rival} text={rivals.value?.[index]?.output} />}
            </td>
          </tr>
        ))}
      </Table>
      {turner}
    </>
  );
}

export function TrialList({ run, route }: PageProps): JSX.Element {
  const text = searchIn(route);
  const revision = arrived(run);
  const table = useLoad([run.header.id], () => source.table(run), { revision });
  const found = useLoad(
    [run.header.id, text, route.in],
    async (signal): Promise<SearchHits | undefined> => {
      if (!text) return undefined;
      const [trials, cases] = await Promise.all([
        route.in === 'cases' ? [] : source.search(run, text, signal),
        route.in === 'outputs' ? [] : source.searchCases(run, text, signal),
      ]);
      return { trials: new Set(trials), cases: new Set(cases) };
    },
    { revision },
  );
  return (
    <>
      <h1>Trials of {run.header.name}</h1>
      <LeftOut run={run} />
      <section class="card" aria-label="Trials">
        <Filters summary={run.summary} route={route} />
        <Await on={table}>
          {(table) => (
            <Await on={found}>{(found) => <Rows run={run} route={route} table={table} found={found} />}</Await>
          )}
        </Await>
      </section>
    </>
  );
}
