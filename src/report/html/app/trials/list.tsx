import type { JSX } from 'preact';
import { useMemo } from 'preact/hooks';
import type { Result, TrialTable } from '../../../../analysis/table.ts';
import { counted, listed, score, signed, whole } from '../../../../wording.ts';
import { unitsOf } from '../../../cells.ts';
import { LeftOut } from '../overview/about.tsx';
import { Badge, Button, Notice, Table } from '../parts/controls.tsx';
import { SPENDING, SPENDINGS, written } from '../parts/figures.tsx';
import { Await, useLoad } from '../parts/load.tsx';
import { amend, trialLink } from '../route.ts';
import type { PageProps } from '../run.tsx';
import { arrived, source } from '../source.ts';
import { Filters } from './filters.tsx';
import { rowsOf } from './rows.ts';

const PAGE_SIZE = 50;

/** How a trial ended, where there is more to say than its score. */
export function Ending({ outcome: { status, cause, flags } }: Pick<Result, 'outcome'>): JSX.Element {
  return (
    <>
      {status !== 'delivered' && (
        <Badge tone={status === 'error' ? 'bad' : 'plain'}>{cause ? `${status}: ${cause}` : status}</Badge>
      )}
      {flags?.map((flag) => (
        <Badge key={flag} tone="bad">
          {flag}
        </Badge>
      ))}
    </>
  );
}

function missed({ outcome }: Result): string {
  const names = outcome.criteria.filter(({ score }) => score !== null && score < 1).map(({ name }) => name);
  return names.length && outcome.status === 'delivered' ? `missed: ${listed(names)}` : '';
}

function Rows({ run, route, table, found }: PageProps & { table: TrialTable; found?: number[] }): JSX.Element {
  const { page: wanted, ...filters } = route;
  const rows = useMemo(() => rowsOf(table, filters, found && new Set(found)), [table, found, JSON.stringify(filters)]);
  const pages = Math.ceil(rows.length / PAGE_SIZE);
  const page = Math.max(1, Math.min(pages, Math.trunc(Number(wanted)) || 1));
  const { scale, harnesses } = run.summary;
  const write = (value: number): string => score(value, scale);
  const spendings = SPENDINGS.filter((key) => harnesses.some((harness) => harness[key]?.mean)).map(
    (key) => SPENDING[key],
  );
  const units = unitsOf(run.summary);
  const shown = rows.slice((page - 1) * PAGE_SIZE, page * PAGE_SIZE);
  const numbers = shown.map(({ number }) => number);
  const previews = useLoad([run.header.id, numbers], async () => (numbers.length ? source.previews(run, numbers) : []));
  if (!rows.length) return <p class="note">No trial fits these filters.</p>;
  return (
    <>
      <div class="hstack justify-between">
        <p class="note" role="status">
          {counted(rows.length, 'trial')}
          {pages > 1 && `, page ${whole(page)} of ${whole(pages)}`}
        </p>
        {pages > 1 && (
          <div class="hstack fields">
            <Button disabled={page === 1} onClick={() => amend({ page: String(page - 1) })}>
              Previous
            </Button>
            <Button disabled={page === pages} onClick={() => amend({ page: String(page + 1) })}>
              Next
            </Button>
          </div>
        )}
      </div>
      <Table
        class="trials"
        columns={[
          'Case',
          'Harness',
          '#Repeat',
          '#Quality',
          Boolean(route.against) && `#vs ${route.against}`,
          ...spendings.map(({ label }) => `#${label}`),
          'Output',
        ]}
      >
        {shown.map((row, index) => (
          <tr key={row.number}>
            <td class="case">
              {source.file?.kept.has(row.number) === false ? (
                <span title="This file leaves its texts out">{row.case}</span>
              ) : (
                <a href={trialLink(run.header.id, row, { against: route.against })}>{row.case}</a>
              )}
            </td>
            <td>{row.harness}</td>
            <td class="num">{row.repeat}</td>
            <td class="num">{written(row.result.quality, write)}</td>
            {route.against && <td class="num">{written(row.gain, (gain) => signed(write(gain)))}</td>}
            {spendings.map(({ sort, write }) => (
              <td key={sort} class="num">
                {written(row[sort], sort === 'cost' ? units.cost_usd : write)}
              </td>
            ))}
            <td class="output">
              <samp>{previews.value?.[index]}</samp>
              <span class="badges note">
                <Ending outcome={row.result.outcome} />
                {missed(row.result)}
              </span>
            </td>
          </tr>
        ))}
      </Table>
    </>
  );
}

export function TrialList({ run, route }: PageProps): JSX.Element {
  const { text } = route;
  const revision = arrived(run);
  const table = useLoad([run.header.id], () => source.table(run), { revision });
  const found = useLoad(
    [run.header.id, text],
    async (signal) => (text ? source.search(run, text, signal) : undefined),
    { revision },
  );
  return (
    <>
      <h1>Trials of {run.header.name}</h1>
      <LeftOut run={run} />
      {run.options?.criterionWeights && <Notice>These scores are by the run’s own rubric weights.</Notice>}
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
