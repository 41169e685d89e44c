// Which runs are runs of one spec. Its name does not tell: `pa/spec.yaml` and `pb/spec.yaml` are both named `spec`.
import { basename, dirname, extname, normalize, relative, resolve } from 'node:path';
import type { RunHeader } from '../results/run.ts';
import { destinationOf, withSlashes } from '../system/paths.ts';

export type SpecOfRun = Pick<RunHeader, 'name' | 'spec' | 'location'>;

const projectOf = (runsFolder: string): string => destinationOf(dirname(resolve(runsFolder)));

/** A spec's path from the folder that holds the runs folder. It stays the same when the project is moved. */
export function locationIn(runsFolder: string, specPath: string): string {
  return withSlashes(relative(projectOf(runsFolder), destinationOf(resolve(specPath))));
}

/** A run without a location has the path as it was typed, which is the same for the default runs folder. */
export const locationOf = ({ location, spec }: SpecOfRun): string => location ?? withSlashes(normalize(spec));

export const specPathOf = (runsFolder: string, run: SpecOfRun): string =>
  resolve(projectOf(runsFolder), locationOf(run));

/** A spec that has a `name` of its own keeps its history when its file is moved. */
export function shareHistory(a: SpecOfRun, b: SpecOfRun): boolean {
  const isNamed = ({ name, spec }: SpecOfRun): boolean => !name.startsWith(basename(spec, extname(spec)));
  return a.name === b.name && (locationOf(a) === locationOf(b) || isNamed(a) || isNamed(b));
}
