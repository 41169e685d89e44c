import { type ComponentChildren, Fragment, type JSX } from 'preact';
import type { HarnessSummary, Summary } from '../../analysis/summary.ts';
import type { Section } from '../../report/document.ts';
import { shortfallOf } from '../../report/shortfall.ts';
import { Notes } from '../document/section.tsx';
import { breakable, TableView } from '../document/table.tsx';
import { Badge } from '../parts/controls.tsx';
import { harnessLink, trialsLink } from '../route.ts';

interface RowProps {
  harness: HarnessSummary;
  summary: Summary;
}

export function Shortfall({ harness, summary }: RowProps): JSX.Element {
  return (
    <>
      {shortfallOf(harness, summary).map(({ text, filter }, index) => (
        <Fragment key={text}>
          {index > 0 && '; '}
          <a class="quiet" href={trialsLink(summary.run, { harness: harness.id, ...filter })}>
            {text}
          </a>
        </Fragment>
      ))}
    </>
  );
}

function Naming({ harness, summary }: RowProps): JSX.Element {
  return (
    <>
      <div class="naming">
        <a class="quiet main" href={harnessLink(summary.run, harness.id)}>
          {breakable(harness.id)}
        </a>
        {harness.possibly_best && summary.harnesses.some((other) => other.rank && !other.possibly_best) && (
          <Badge tone="good">possibly best</Badge>
        )}
        <span class="note about" title={harness.description}>
          {harness.description}
        </span>
      </div>
      <p class="why">
        <Shortfall harness={harness} summary={summary} />
      </p>
    </>
  );
}

interface Props {
  summary: Summary;
  section: Section;
  children: ComponentChildren;
}

/** What keeps a harness behind the first stands under its name, where the terminal has a second table. */
export function Leaderboard({ summary, section: { table, notes }, children }: Props): JSX.Element | null {
  if (!table) return null;
  return (
    <section class="card leaderboard" aria-label="Leaderboard">
      <div class="weights">
        <h2>Leaderboard</h2>
        {children}
      </div>
      <TableView
        all
        table={table}
        run={summary.run}
        heading={(row) => <Naming harness={summary.harnesses[row] as HarnessSummary} summary={summary} />}
      />
      <Notes
        notes={[
          ...(notes ?? []),
          ...(table.rows.length > 1
            ? ['The upright line is the baseline. Under each name is what keeps it behind the first.']
            : []),
        ]}
      />
    </section>
  );
}
