// The installed packages that scripts import. A patch to one leaves its version as it was, and Python's may lie outside
// the project.
import { realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { ancestors, findProgram, statOf } from '../system/paths.ts';
import { digestOfAll, entriesOf, hasMoreThan, type Listing } from './listing.ts';
import { modulesIn } from './opened.ts';

/** A larger package is known by its version alone. */
const MOST_IN_PACKAGE = 3000;
const INSTALLED = /[\\/](node_modules|(?:site|dist)-packages)[\\/]/;

/** The folders in which a script finds its packages, nearest first. */
function packageFolders(script: string): string[] {
  const above = ancestors(dirname(script));
  if (!script.endsWith('.py')) return above.map((folder) => join(folder, 'node_modules'));
  const python = findProgram('python3', process.env.PATH ?? '');
  const prefix = python ? dirname(dirname(python)) : '/usr';
  return [...above.map((folder) => join(folder, '.venv')), join(prefix, 'local'), prefix, join(homedir(), '.local')]
    .flatMap((place) => entriesOf(join(place, 'lib')).map(({ name }) => join(place, 'lib', name)))
    .filter((lib) => basename(lib).startsWith('python'))
    .flatMap((lib) => [join(lib, 'site-packages'), join(lib, 'dist-packages')]);
}

function digestOfPackage(place: string): string {
  if (!hasMoreThan(MOST_IN_PACKAGE, place)) return digestOfAll(place);
  const beside = entriesOf(dirname(place)).map(({ name }) => name);
  return beside.filter((name) => name.startsWith(`${basename(place)}-`) && name.endsWith('.dist-info')).join();
}

export function packagesImported(scripts: Map<string, string>): Listing {
  const places = new Map<string, string>();
  const foldersOf = new Map<string, string[]>();
  for (const [script, text] of scripts) {
    const isPython = script.endsWith('.py');
    const key = `${isPython} ${dirname(script)}`;
    const folders = foldersOf.get(key) ?? packageFolders(script).filter(statOf);
    foldersOf.set(key, folders);
    const top = isPython ? /^\w+/ : /^(?:@[\w.-]+\/)?\w[\w.-]*/;
    for (const name of modulesIn(text).flatMap((module) => top.exec(module) ?? [])) {
      const place = folders.flatMap((folder) => [join(folder, name), join(folder, `${name}.py`)]).find(statOf);
      if (place) places.set(name, realpathSync(place));
    }
  }
  // A linked package is listed with the project.
  const installed = [...places].filter(([, place]) => INSTALLED.test(place));
  return new Map(installed.map(([name, place]) => [`${INSTALLED.exec(place)?.[1]}/${name}`, digestOfPackage(place)]));
}
