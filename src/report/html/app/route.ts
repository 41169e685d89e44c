import { useEffect, useState } from 'preact/hooks';
import type { TrialAddress } from '../data.ts';

/** All of the page's state lives in the address, so that a link survives a reload and can be sent on. */
export type Route = Record<string, string | undefined>;

export function href(route: Route): string {
  const given = Object.entries(route).filter((entry): entry is [string, string] => Boolean(entry[1]));
  return `#${new URLSearchParams(given)}`;
}

const currentRoute = (): Route => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));

/** Changes the current page's state without a new entry in the browser's history. */
export function amend(changes: Route): void {
  location.replace(href({ ...currentRoute(), ...changes }));
}

export function useRoute(): Route {
  const [route, setRoute] = useState(currentRoute);
  useEffect(() => {
    const follow = (): void => setRoute(currentRoute());
    addEventListener('hashchange', follow);
    follow();
    return () => removeEventListener('hashchange', follow);
  }, []);
  return route;
}

export const trialsLink = (run: string, filters: Route = {}): string => href({ run, view: 'trials', ...filters });
export const harnessLink = (run: string, harness: string): string => href({ run, view: 'harness', harness });
export const trialLink = (run: string, { harness, caseIndex, repeat }: TrialAddress, more: Route = {}): string =>
  href({ run, view: 'trial', harness, place: String(caseIndex + 1), repeat: String(repeat), ...more });
export const compareLink = (before: string, after: string): string => href({ view: 'compare', before, after });
