// Keeps the listing behind each fingerprint, so that `plan` can name the file that changed.
import { digest } from '../system/hash.ts';
import type { Listing } from './listing.ts';
import { hasNote, readNote, writeNote } from './notes.ts';
import { MARKED } from './written.ts';

const KEPT_LISTINGS = 60;
const FINGERPRINT = /\bcode=([\w-]{22})/;

export function digestOfListing(files: Listing): string {
  let text = '';
  for (const name of [...files.keys()].sort()) text += `${name}\0${files.get(name)}\0`;
  const id = digest(text);
  if (!hasNote(`listings/${id}`)) writeNote(`listings/${id}`, [...files], KEPT_LISTINGS);
  return id;
}

/** An identity, with the fingerprint of its code where it has one. */
export function withCode(identity: string, fingerprint?: { digest: string }): string {
  return fingerprint ? `${identity} code=${fingerprint.digest}` : identity;
}

interface Versioned {
  version?: string | number;
}

export const versionOf = ({ version = '' }: Versioned): string => String(version).trim();

/** An identity, with the user's label for what no file shows, such as a service that the code calls. */
export function withVersion(identity: string, spec: Versioned): string {
  return versionOf(spec) ? `${identity} version=${digest(versionOf(spec))}` : identity;
}

/** The files and variables in which the code of two identities differs. Empty where that is not known. */
export function changedBetween(...identities: [string, string]): string[] {
  const [was, now] = identities.map((identity) => {
    const id = FINGERPRINT.exec(identity)?.[1];
    const entries = id && readNote<[string, string][]>(`listings/${id}`);
    return entries ? new Map(entries) : undefined;
  });
  const names = was && now ? namesThatDiffer(was, now) : [];
  return names.filter((name) => !(name.endsWith(MARKED) && names.includes(name.slice(0, -MARKED.length))));
}

export function namesThatDiffer(was: Listing, now: Listing): string[] {
  return [...new Set([...now.keys(), ...was.keys()])].filter((name) => was.get(name) !== now.get(name)).sort();
}
