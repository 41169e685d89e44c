import type { JSX } from 'preact';
import { useMemo } from 'preact/hooks';
import type { TrialTable } from '../../../../analysis/table.ts';
import { score, whole } from '../../../../wording.ts';
import { trialNumber } from '../../data.ts';
import { LeftOut } from '../overview/about.tsx';
import { asOptions, type Option, Search, Select } from '../parts/controls.tsx';
import { HeatMap } from '../parts/heat-map.tsx';
import { Await, useLoad } from '../parts/load.tsx';
import { paged } from '../parts/pages.tsx';
import { amend, caseLink, trialsLink } from '../route.ts';
import type { PageProps } from '../run.tsx';
import { arrived, source } from '../source.ts';
import { arranged, BEHIND, caseRowsOf, recordOf } from './rows.ts';

const PAGE_SIZE = 50;

function Grid({ run, route, table }: PageProps & { table: TrialTable }): JSX.Element {
  const { header, summary } = run;
  const all = useMemo(() => caseRowsOf(table, run), [table, run]);
  const rows = useMemo(() => arranged(all, table, run, route), [all, route.text, route.tag, route.sort]);
  const columns = useMemo(
    () =>
      summary.harnesses.map(({ id, rank }, column) => {
        const { behind, ahead } = recordOf(rows, column);
        const note = column ? `${whole(behind)} behind\n${whole(ahead)} ahead` : 'ranked\nfirst';
        return { name: id, note: rank ? note : 'no score' };
      }),
    [rows],
  );
  const { shown, pager } = paged(rows, PAGE_SIZE, route, ['case']);
  const numbers = shown.map(({ caseIndex }) => trialNumber(header, { harness: header.baseline, caseIndex, repeat: 1 }));
  const prompts = useLoad([header.id, numbers], () => source.prompts(run, numbers));
  if (!rows.length) return <p class="note">No case fits these filters.</p>;
  return (
    <>
      {pager}
      <HeatMap
        class="cases"
        rows={shown.map(({ id, caseIndex }, row) => (
          <>
            <a href={caseLink(header.id, caseIndex)}>{id}</a>
            <span class="note">{prompts.value?.[row]}</span>
          </>
        ))}
        columns={columns}
        cell={(row, column) => {
          const value = shown[row]?.means[column] ?? NaN;
          const to = trialsLink(header.id, { harness: columns[column]?.name, case: shown[row]?.id });
          return Number.isNaN(value) ? undefined : { value, text: score(value, summary.scale), to };
        }}
      />
    </>
  );
}

export function CaseGrid({ run, route }: PageProps): JSX.Element {
  const { harnesses, tags } = run.summary;
  const table = useLoad([run.header.id], () => source.table(run), { revision: arrived(run) });
  const set = (key: string) => (value: string) => amend({ [key]: value, page: undefined });
  const orders: Option[] = [
    ['', 'Most disagreement'],
    ['quality', 'Lowest quality'],
    ['place', 'As in the dataset'],
    ...harnesses.slice(1).map(({ id }): Option => [BEHIND + id, `Where ${id} is behind`]),
  ];
  return (
    <>
      <div class="stack">
        <h1>Cases of {run.header.name}</h1>
        <p class="unclear">
          Mean quality on each case. Under a harness’s name, the cases on which it is behind and ahead of the first. A
          case’s name opens all its outputs side by side.
        </p>
      </div>
      <LeftOut run={run} />
      <section class="card" aria-label="Cases">
        <div class="hstack fields">
          <Search label="Search case ids" value={route.text} onSearch={set('text')} />
          {tags.length > 0 && (
            <Select
              label="Tag"
              value={route.tag}
              options={[['', 'Any'], ...asOptions(tags.map(({ tag }) => tag))]}
              onChange={set('tag')}
            />
          )}
          <Select label="Order" value={route.sort} options={orders} onChange={set('sort')} />
        </div>
        <Await on={table}>{(table) => <Grid run={run} route={route} table={table} />}</Await>
      </section>
    </>
  );
}
