// Where an installed program comes from.
import { existsSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { basename, dirname, isAbsolute, join } from 'node:path';
import { FileDigests } from '../fingerprint/digests.ts';
import { isVirtualEnvironment } from '../fingerprint/listing.ts';
import { digestOfMount } from '../fingerprint/mounts.ts';
import { startOfFile } from '../system/bytes.ts';
import { digest } from '../system/hash.ts';
import { ancestors, findProgram, isProgram } from '../system/paths.ts';

/** These differ from one machine to the next, and what they run is known by its own files. */
const INTERPRETERS = /^(?:node|python[\d.]*|ruby|perl|env|(?:ba|da|z)?sh)$/;

/** The absolute path on a script's `#!` line. pip, pipx and uv write a virtual environment's Python there. */
export function interpreterOf(program: string): string | undefined {
  try {
    const path = /^#! ?(\/\S+)/.exec(startOfFile(program, 512).toString())?.[1];
    return path !== undefined && isProgram(path) ? path : undefined;
  } catch {
    // A program can be run without being readable.
    return undefined;
  }
}

/** The outermost `node_modules` around a program, in which Node finds its dependencies. */
export function packagesAround(program: string): string | undefined {
  return ancestors(program).findLast((folder) => basename(folder) === 'node_modules');
}

/** Changes when an agent on the PATH is upgraded, so that the new version is not given the old one's results. */
export function programVersion(name: string, searchPath: string): string | undefined {
  const path = isAbsolute(name) ? name : findProgram(name, searchPath);
  if (!path || !isProgram(path)) return undefined;
  const environment = [interpreterOf(path) ?? path, path]
    .map((file) => dirname(dirname(file)))
    .find(isVirtualEnvironment);
  if (environment) return digestOfMount(environment, environment);
  if (INTERPRETERS.test(basename(name))) return undefined;
  const real = realpathSync(path);
  const digests = new FileDigests(real);
  const parts = [digests.of(real, statSync(real))];
  digests.save();
  const manifests = packagesAround(real) ? ancestors(real).map((folder) => join(folder, 'package.json')) : [];
  const manifest = manifests.find((file) => existsSync(file));
  return digest([...parts, manifest && readFileSync(manifest, 'utf8')].join());
}
