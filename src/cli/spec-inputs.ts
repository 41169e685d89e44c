// The files that a spec reads, which no report may replace.
import { basename, dirname, resolve } from 'node:path';
import { isReadBy } from '../fingerprint/author.ts';
import { filesOpened, scriptsAmong } from '../fingerprint/opened.ts';
import { isOutput } from '../fingerprint/outputs.ts';
import { isRecord, type JsonObject } from '../language/json.ts';
import type { Plan } from '../plan/plan.ts';
import type { RunsFolder } from '../store/folder.ts';
import type { StoredRun } from '../store/runs.ts';
import { specPathOf } from '../store/spec-identity.ts';
import { bufferOf } from '../system/bytes.ts';
import { destinationOf, isInside, isSameFile, statOf } from '../system/paths.ts';
import type { Need } from './output-files.ts';

const CODE_FILE = /\.([cm]?[jt]s|py|sh|rb)$/;
const QUOTED_FILE = /(?<=['"`])[^'"`\n]{1,200}\.\w{1,8}(?=['"`])/g;

interface Inputs {
  path: string;
  resolved: JsonObject;
  /** The files that loading it read, relative to its folder. */
  names: string[];
  textOf(name: string): string;
}

/** Every short text in a part of a spec, since any may be a path: a command's argument, a mount, `recordings`. */
function wordsIn(value: unknown, onlyUnder?: string): string[] {
  if (typeof value === 'string') return onlyUnder || value.length > 1000 ? [] : [value.replace(/^file:\/\//, '')];
  if (!isRecord(value) && !Array.isArray(value)) return [];
  return Object.entries(value).flatMap(([key, part]) => wordsIn(part, key === onlyUnder ? undefined : onlyUnder));
}

function reads({ path, resolved: { cases: _, ...settings }, names, textOf }: Inputs, file: string): boolean {
  const folder = dirname(path);
  const isAny = (words: string[], from: string): boolean =>
    words.some((word) => statOf(resolve(from, word)) && isSameFile(file, resolve(from, word)));
  const isMounted = (mount: string): boolean => isInside(destinationOf(file), destinationOf(resolve(folder, mount)));
  const kept = names
    .filter((name) => CODE_FILE.test(name))
    .map((name) => [resolve(folder, name), textOf(name)] as const);
  const scripts = new Map([...scriptsAmong(kept.map(([script]) => script)), ...kept]);
  const isNamedIn = ([script, text]: [string, string]): boolean =>
    [dirname(script), folder, '.'].some((from) => isAny(text.match(QUOTED_FILE) ?? [], from));
  return (
    isAny([resolve(path), resolve('.env'), ...names, ...wordsIn(settings)], folder) ||
    wordsIn(settings, 'mounts').some(isMounted) ||
    [...scripts].some(isNamedIn) ||
    // Such as f"prompts/{name}.md". A report of ours may lie among those files.
    (!isOutput(statOf(file)) && isReadBy(filesOpened([...scripts.values()]).reads, resolve(file), basename(file)))
  );
}

/** The spec is looked at only where the output exists already. */
function neededBy(shown: string, inputs: () => Inputs): Need {
  return (file) => (statOf(file) && reads(inputs(), file) ? `a file that ${shown} reads` : undefined);
}

export function readByPlan({ path, snapshot: { resolved, files } }: Plan): Need {
  const textOf = (name: string): string => bufferOf(files.get(name) ?? Buffer.alloc(0)).toString();
  return neededBy(path, () => ({ path, resolved, names: [...files.keys()], textOf }));
}

/** What this run's spec read, and what each other spec in the runs folder read when it last ran. */
export function readByStoredSpecs(folder: RunsFolder, run: StoredRun): Need {
  const readBy = (stored: StoredRun): Need =>
    neededBy(stored.header.spec, () => ({
      path: specPathOf(folder.path, stored.header),
      resolved: stored.spec(),
      names: Object.keys(stored.fileDigests()),
      textOf: (name) => stored.file(name).toString(),
    }));
  return (file) => {
    if (!statOf(file)) return undefined;
    const oldestFirst = folder.runs().reverse();
    const newest = new Map(oldestFirst.map((listing) => [listing.location ?? listing.spec, listing]));
    const runs = [run, ...Array.from(newest.values(), ({ open }) => open())];
    return runs.reduce<string | undefined>((role, stored) => role ?? readBy(stored)(file), undefined);
  };
}
