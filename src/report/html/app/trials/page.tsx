import type { JSX } from 'preact';
import { score, whole } from '../../../../wording.ts';
import type { RunData, TrialDetail } from '../../data.ts';
import { LeftOut } from '../overview/about.tsx';
import { asOptions, Fold, Notice, Section, Select, Tile } from '../parts/controls.tsx';
import { SPENDING, written } from '../parts/figures.tsx';
import { Await, type Loaded, useLoad } from '../parts/load.tsx';
import { amend, harnessLink, type Route, trialsLink } from '../route.ts';
import type { PageProps } from '../run.tsx';
import { arrived, source } from '../source.ts';
import { Call, callsWith, FileTexts, Grades } from './calls.tsx';
import { Diff, type Side } from './diff.tsx';
import { Ending } from './list.tsx';
import { Rounds, Steps } from './steps.tsx';

function useTrial(run: RunData, harness: string | undefined, route: Route): Loaded<TrialDetail | null> {
  const [caseIndex, repeat] = [Number(route.place) - 1, Number(route.repeat)];
  const known =
    run.header.harnesses.some(({ id }) => id === harness) &&
    caseIndex < run.header.cases &&
    repeat <= run.header.repeat;
  const load = async (): Promise<TrialDetail | null> =>
    harness && known && caseIndex >= 0 && repeat >= 1 ? source.trial(run, { harness, caseIndex, repeat }) : null;
  return useLoad([run.header.id, harness, caseIndex, repeat], load, { revision: arrived(run) });
}

function Missing({ run }: { run: RunData }): JSX.Element {
  return (
    <>
      <Notice tone="bad">That trial is not in this {source.file ? 'file' : 'run'}.</Notice>
      <LeftOut run={run} />
    </>
  );
}

function Figures({ run, detail: { trial, trace } }: { run: RunData; detail: TrialDetail }): JSX.Element {
  const { scale } = run.summary;
  const scored = trial.quality !== null;
  const spend = [
    [SPENDING.tokens, trial.tokens],
    [SPENDING.latency_ms, trial.latencyMs],
    [SPENDING.cost_usd, trial.cost],
  ] as const;
  return (
    <section class="card" aria-label="Figures">
      <dl class="tiles">
        <Tile label="Harness" value={<a href={harnessLink(run.header.id, trial.harness)}>{trial.harness}</a>}>
          <span class="badges">
            <Ending outcome={trial.outcome} />
          </span>
        </Tile>
        <Tile
          label={scale ? `Quality, of ${scale}` : 'Quality'}
          value={written(trial.quality, (value) => score(value, scale))}
        />
        {scored &&
          spend.map(([{ label, write }, value]) => <Tile key={label} label={label} value={written(value, write)} />)}
        {scored && <Tile label="Calls" value={whole(trial.calls)} />}
      </dl>
      {[trial.outcome.message ?? [], trace.notes ?? []].flat().map((note) => (
        <Notice key={note} tone="bad">
          {note}
        </Notice>
      ))}
    </section>
  );
}

function Scores({ detail: { trial, trace, calls }, title }: { detail: TrialDetail; title: string }): JSX.Element {
  const { criteria } = trial.outcome;
  return (
    <Section title={title}>
      {criteria.length ? (
        <Grades criteria={criteria} reasons={trace.reasons} />
      ) : (
        <p class="note">No criterion was scored.</p>
      )}
      {trace.scoringCalls.length > 0 && (
        <Fold summary="The calls that scored it">
          <div class="column">
            {callsWith(trace.scoringCalls, calls).map((call, index) => (
              <Call key={index} call={call} />
            ))}
          </div>
        </Fold>
      )}
    </Section>
  );
}

function SideBySide({ run, detail, other }: { run: RunData; detail: TrialDetail; other: TrialDetail }): JSX.Element {
  const sideOf = ({ trial, trace }: TrialDetail): Side => ({
    title: `${trial.harness} · quality ${written(trial.quality, (value) => score(value, run.summary.scale))} · ${written(trial.tokens, whole)} tokens`,
    text: trace.output,
  });
  return (
    <>
      <Section title="Outputs side by side">
        <Diff before={sideOf(other)} after={sideOf(detail)} />
      </Section>
      <div class="pair">
        <Scores detail={other} title={`Scores of ${other.trial.harness}`} />
        <Scores detail={detail} title={`Scores of ${detail.trial.harness}`} />
      </div>
    </>
  );
}

function Alone({ detail }: { detail: TrialDetail }): JSX.Element {
  return (
    <div class="pair">
      <Section title="Output">
        <pre>{detail.trace.output}</pre>
        <FileTexts files={detail.trace.files} />
      </Section>
      <Scores detail={detail} title="Scores" />
    </div>
  );
}

export function TrialPage({ run, route }: PageProps): JSX.Element {
  const { id, harnesses, repeat } = run.header;
  const loaded = useTrial(run, route.harness, route);
  const rival = useTrial(run, route.against, route);
  const ids = asOptions(harnesses.map((harness) => harness.id));
  const repeats = asOptions(Array.from({ length: repeat }, (_, index) => String(index + 1)));
  const caseId = loaded.value?.trial.case;
  return (
    <>
      <div class="hstack justify-between">
        <div class="stack">
          <h1>Case {caseId}</h1>
          {caseId && <a href={trialsLink(id, { case: caseId })}>All trials of this case</a>}
        </div>
        <div class="hstack fields">
          <Select label="Harness" value={route.harness} options={ids} onChange={(harness) => amend({ harness })} />
          <Select label="Repeat" value={route.repeat} options={repeats} onChange={(repeat) => amend({ repeat })} />
          <Select
            label="Compare with"
            value={route.against}
            options={[['', 'None'], ...ids]}
            onChange={(against) => amend({ against })}
          />
        </div>
      </div>
      <Await on={loaded}>
        {(detail) =>
          detail ? (
            <>
              <Figures run={run} detail={detail} />
              {route.against ? (
                <Await on={rival}>
                  {(other) => (other ? <SideBySide run={run} detail={detail} other={other} /> : <Missing run={run} />)}
                </Await>
              ) : (
                <Alone detail={detail} />
              )}
              <Steps detail={detail} graph={harnesses.find(({ id }) => id === route.harness)?.graph ?? []} />
              <Rounds steps={detail.trace.steps} route={route} />
            </>
          ) : (
            <Missing run={run} />
          )
        }
      </Await>
    </>
  );
}
