import { type JSX, render } from 'preact';
import { useEffect, useRef } from 'preact/hooks';
import { href, type Route, trialsLink, useRoute } from './route.ts';
import { RunPage } from './run.tsx';
import { ComparePage } from './runs/compare.tsx';
import { RunList } from './runs/list.tsx';
import { source } from './source.ts';

function switchTheme(): void {
  const { dataset } = document.documentElement;
  const dark = dataset.theme ? dataset.theme === 'dark' : matchMedia('(prefers-color-scheme: dark)').matches;
  dataset.theme = dark ? 'light' : 'dark';
}

function Top({ route: { run, view } }: { route: Route }): JSX.Element {
  const tabs = [
    !source.file && { label: 'Runs', to: '#', here: !run },
    run && { label: 'Overview', to: href({ run }), here: !view },
    run && { label: 'Trials', to: trialsLink(run), here: view === 'trials' || view === 'trial' },
  ];
  return (
    <header class="top">
      <nav>
        <span class="brand">harnessbench</span>
        {tabs.map(
          (tab) =>
            tab && (
              <a key={tab.label} href={tab.to} aria-current={tab.here ? 'page' : undefined}>
                {tab.label}
              </a>
            ),
        )}
        <button type="button" class="button" aria-label="Switch between light and dark" onClick={switchTheme}>
          ◐
        </button>
      </nav>
    </header>
  );
}

function App(): JSX.Element {
  const route = { ...useRoute(), ...(source.file && { run: source.file.run }) } as Route;
  const { run, view } = route;
  const main = useRef<HTMLElement>(null);
  // The link that was followed is gone, so the keyboard starts again from the top of the new page.
  useEffect(() => {
    main.current?.focus({ preventScroll: true });
    scrollTo(0, 0);
  }, [run, view]);
  return (
    <>
      <Top route={route} />
      <main ref={main} tabIndex={-1}>
        {run ? (
          <RunPage id={run} route={route} />
        ) : view === 'compare' ? (
          <ComparePage route={route} />
        ) : (
          <RunList route={route} />
        )}
      </main>
    </>
  );
}

render(<App />, document.getElementById('page') as HTMLElement);
