import type { JSX } from 'preact';
import { useEffect } from 'preact/hooks';
import { whole } from '../../../wording.ts';
import type { RunData } from '../data.ts';
import { HarnessPage } from './harness/page.tsx';
import { Overview } from './overview/page.tsx';
import { Notice } from './parts/controls.tsx';
import { Await, useLoad } from './parts/load.tsx';
import type { Route } from './route.ts';
import { arrived, source } from './source.ts';
import { TrialList } from './trials/list.tsx';
import { TrialPage } from './trials/page.tsx';

export interface PageProps {
  run: RunData;
  route: Route;
}

const PAGES = new Map([
  ['trials', TrialList],
  ['trial', TrialPage],
  ['harness', HarnessPage],
]);

const PREFETCH_AFTER_MS = 1000;

/** A large run is looked at less often, so that watching it does not slow it. */
const pause = (run: RunData): number | undefined => (run.live ? Math.max(1000, arrived(run) / 20) : undefined);

function Notices({ run }: { run: RunData }): JSX.Element {
  const { simulated, trials } = run.summary;
  return (
    <>
      {simulated && (
        <Notice tone="bad">
          <strong>Simulated run.</strong> The replies were made up, so these figures say nothing of any model.
        </Notice>
      )}
      {run.live && (
        <p class="card" role="status">
          <span>
            <strong>Running:</strong> {whole(arrived(run))} of {whole(trials.planned)} trials
            {trials.errors > 0 && `, ${whole(trials.errors)} failed`}. The figures will move until it ends.
          </span>
          <progress value={arrived(run)} max={trials.planned} />
        </p>
      )}
    </>
  );
}

export function RunPage({ id, route }: { id: string; route: Route }): JSX.Element {
  const loaded = useLoad([id], () => source.run(id), { again: pause });
  const name = loaded.value?.header.name;
  useEffect(() => {
    document.title = name ? `${name} · harnessbench` : 'harnessbench';
    return () => {
      document.title = 'harnessbench';
    };
  }, [name]);
  // A large run's figures take a moment to read, so they are sent for while the overview is being read.
  useEffect(() => {
    const run = loaded.value;
    const timer = run && !run.live ? setTimeout(() => source.table(run).catch(() => {}), PREFETCH_AFTER_MS) : undefined;
    return () => clearTimeout(timer);
  }, [loaded.value]);
  const Page = PAGES.get(route.view ?? '') ?? Overview;
  return (
    <Await on={loaded}>
      {(run) => (
        <>
          <Notices run={run} />
          <Page run={run} route={route} />
        </>
      )}
    </Await>
  );
}
