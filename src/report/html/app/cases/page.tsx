import type { JSX } from 'preact';
import { counted, duration, listed, score } from '../../../../wording.ts';
import type { RunData, TrialDetail } from '../../data.ts';
import { Badge } from '../parts/controls.tsx';
import { Await, useLoad } from '../parts/load.tsx';
import { paged } from '../parts/pages.tsx';
import { caseLink, trialLink } from '../route.ts';
import type { PageProps } from '../run.tsx';
import { arrived } from '../source.ts';
import { Ending, Misses } from '../trials/outcome.tsx';
import { FirstPrompt, Missing, RepeatChoice, shownTrial, trialAt } from '../trials/trial.tsx';

const PAGE_SIZE = 24;

function Output({ run, detail }: { run: RunData; detail: TrialDetail }): JSX.Element {
  const { trial, trace } = shownTrial(detail, run);
  const { harness, quality, tokens, latencyMs, outcome } = trial;
  const first = run.summary.harnesses[0]?.id;
  return (
    <section class="card" aria-label={harness}>
      <div class="hstack justify-between">
        <h2 class="badges">
          {harness} <Ending outcome={outcome} />
        </h2>
        {quality !== null && <Badge tone={quality < 1 ? 'bad' : 'good'}>{score(quality, run.summary.scale)}</Badge>}
      </div>
      <pre>{trace.output}</pre>
      <div class="stack">
        {outcome.message && <p class="reason">{outcome.message}</p>}
        <Misses outcome={outcome} reasons={trace.reasons} />
      </div>
      <p class="hstack note">
        {quality !== null && tokens !== null && <span>{counted(tokens, 'token')}</span>}
        {quality !== null && <span>{duration(latencyMs)}</span>}
        <a href={trialLink(run.header.id, trial)}>Steps</a>
        {harness !== first && <a href={trialLink(run.header.id, trial, { against: first })}>Diff with {first}</a>}
      </p>
    </section>
  );
}

/** One case and repeat, with each harness's output side by side in the leaderboard's order. */
export function CasePage({ run, route }: PageProps): JSX.Element {
  const { id, cases, baseline } = run.header;
  const { shown, pager } = paged(run.summary.harnesses, PAGE_SIZE, route, ['harness', 'harnesses']);
  const harnesses = shown.map((harness) => harness.id);
  const loaded = useLoad(
    [id, harnesses.toSorted(), route.place, route.repeat],
    async () =>
      (await Promise.all(harnesses.map((harness) => trialAt(run, harness, route)))).flatMap((each) => each ?? []),
    { revision: arrived(run) },
  );
  const caseIndex = Number(route.place) - 1;
  const neighbours = [
    { label: 'Previous case', at: caseIndex - 1 },
    { label: 'Next case', at: caseIndex + 1 },
  ].filter(({ at }) => at >= 0 && at < cases);
  return (
    <>
      <div class="hstack justify-between">
        <h1>Case {loaded.value?.[0]?.trial.case}</h1>
        <div class="hstack fields">
          <RepeatChoice run={run} route={route} />
          {neighbours.map(({ label, at }) => (
            <a key={label} class="button outline" href={caseLink(id, at, Number(route.repeat))}>
              {label}
            </a>
          ))}
        </div>
      </div>
      <Await on={loaded}>
        {(details) => {
          const of = (harness: string): TrialDetail | undefined =>
            details.find(({ trial }) => trial.harness === harness);
          const opening = of(baseline) ?? details[0];
          if (!opening) return <Missing run={run} />;
          return (
            <>
              <FirstPrompt detail={opening} />
              {run.summary.harnesses.length > PAGE_SIZE && pager}
              <div class="outputs">
                {harnesses
                  .flatMap((harness) => of(harness) ?? [])
                  .map((detail) => (
                    <Output key={detail.trial.harness} run={run} detail={detail} />
                  ))}
              </div>
              {details.length < harnesses.length && (
                <p class="note">Not here: {listed(harnesses.filter((harness) => !of(harness)))}.</p>
              )}
            </>
          );
        }}
      </Await>
    </>
  );
}
