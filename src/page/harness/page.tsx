import type { JSX } from 'preact';
import { summarise } from '../../analysis/summarise.ts';
import type { Summary } from '../../analysis/summary.ts';
import type { RunData } from '../../report/html/data.ts';
import { againstBaseline, decisions } from '../../report/sections/harnesses.ts';
import { findingsSection, findingsToShow } from '../../report/sections/outline.ts';
import { mark, whole } from '../../text/wording.ts';
import { BEHIND } from '../cases/rows.ts';
import { SectionCard } from '../document/section.tsx';
import { breakable } from '../document/table.tsx';
import { Shortfall } from '../overview/leaderboard.tsx';
import { FigureTiles } from '../overview/verdict.tsx';
import { asOptions, Card, Notice, Select, Tile } from '../parts/controls.tsx';
import { UNKNOWN, written } from '../parts/figures.tsx';
import { Await, type Loaded, useLoad } from '../parts/load.tsx';
import { amend, runLink, trialsLink } from '../route.ts';
import type { PageProps } from '../run.tsx';
import { source } from '../source.ts';
import { HarnessGraph } from '../trials/graph.tsx';
import { History } from './history.tsx';

interface Bar {
  label: string;
  share: number;
  text: string;
  to: string;
}

function Bars({ title, bars }: { title: string; bars: Bar[] }): JSX.Element | null {
  if (!bars.length) return null;
  return (
    <Card title={title}>
      <div class="bars">
        {bars.map(({ label, share, text, to }) => (
          <a key={label} href={to}>
            <span>{label}</span>
            <meter value={share} aria-hidden="true" />
            <span class="num">{text}</span>
          </a>
        ))}
      </div>
    </Card>
  );
}

/** The summary with another harness in the baseline's place. */
function useAgainst(run: RunData, baseline: string | undefined): Loaded<Summary> {
  const load = async (): Promise<Summary> =>
    !baseline || baseline === run.summary.baseline
      ? run.summary
      : summarise(await source.table(run), run.footer, { ...run.options, baseline });
  return useLoad([run.header.id, baseline], load, { revision: run });
}

function Against({ summary, id }: { summary: Summary; id: string }): JSX.Element {
  const [section] = againstBaseline(summary, id);
  const title = `Against ${summary.baseline}`;
  return <SectionCard run={summary.run} section={{ notes: ['No case has a score in both.'], ...section, title }} />;
}

export function HarnessPage({ run, route }: PageProps): JSX.Element {
  const { summary, header } = run;
  const id = route.harness ?? summary.harnesses[0]?.id;
  const others = summary.harnesses.filter((other) => other.id !== id);
  const rival = others.find((other) => other.id === (route.against ?? summary.baseline)) ?? others[0];
  const against = useAgainst(run, rival?.id);
  const harness = summary.harnesses.find((each) => each.id === id);
  const info = header.harnesses.find((each) => each.id === id);
  if (!id || !harness || !info) return <Notice tone="bad">This run has no such harness.</Notice>;
  const { tokens } = harness;
  const first = harness.rank === 1 ? undefined : summary.harnesses.find(({ rank }) => rank === 1);
  const trials = (filter = {}): string => trialsLink(header.id, { harness: id, ...filter });
  const alone = { ...summary, harnesses: [harness] };
  const findings = findingsToShow(summary, run.live).filter((finding) => finding.harnesses?.includes(id));
  const sections = [...decisions(alone), ...findingsSection(findings)];
  return (
    <>
      <div class="hstack justify-between">
        <div class="stack">
          <h1>{breakable(id)}</h1>
          {harness.description && <p class="unclear">{harness.description}</p>}
        </div>
        {rival && (
          <div class="hstack fields">
            <Select
              label="Harness"
              value={id}
              options={asOptions(summary.harnesses.map((each) => each.id))}
              onChange={(harness) => amend({ harness })}
            />
            <Select
              label="Compare with"
              value={rival.id}
              options={asOptions(others.map((each) => each.id))}
              onChange={(against) => amend({ against })}
            />
          </div>
        )}
      </div>
      <section class="card" aria-label="Figures">
        <dl class="tiles">
          <Tile label="Rank" value={`${harness.rank ?? UNKNOWN} of ${summary.harnesses.length}`}>
            {summary.race ? 'in a race' : <Shortfall harness={harness} summary={summary} />}
          </Tile>
          <FigureTiles summary={summary} harness={harness} />
        </dl>
        <p class="hstack links">
          <a href={trials()}>Its trials</a>
          {rival && <a href={trials({ against: rival.id })}>Its outputs beside those of {rival.id}</a>}
          {first && (
            <a href={runLink(header.id, { view: 'cases', sort: BEHIND + id })}>Where it is behind {first.id}</a>
          )}
        </p>
      </section>
      {rival && !summary.race && <Await on={against}>{(compared) => <Against summary={compared} id={id} />}</Await>}
      {sections.map((section) => (
        <SectionCard key={section.title} section={section} run={header.id} />
      ))}
      {info.graph.length > 0 && (
        <Card
          title="Steps"
          note="An arrow points to the step that waits. A dashed step runs only if its condition holds."
        >
          <HarnessGraph nodes={info.graph} />
        </Card>
      )}
      <div class="pair">
        <Bars
          title="Tokens by step"
          bars={Object.entries(harness.steps).map(([label, mean]) => ({
            label,
            share: mean / (tokens?.mean || 1),
            text: whole(mean),
            to: trials({ sort: 'tokens' }),
          }))}
        />
        <Bars
          title={rival ? `Score by criterion, against ${rival.id}` : 'Score by criterion'}
          bars={Object.entries(harness.criteria).map(([label, share]) => ({
            label,
            share,
            text: mark(share) + (rival ? ` against ${written(rival.criteria[label], mark)}` : ''),
            to: trials({ criterion: label }),
          }))}
        />
      </div>
      {!source.file && <History run={run} harness={id} />}
    </>
  );
}
