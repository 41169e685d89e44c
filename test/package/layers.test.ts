import { readdirSync, readFileSync } from 'node:fs';
import { join, posix, sep } from 'node:path';
import { describe, expect, it } from 'vitest';

const SRC = join(import.meta.dirname, '../../src');

/** A folder imports only from the rows above its own. */
const LAYERS = [
  ['system', 'text'],
  ['language', 'fingerprint'],
  ['shape', 'results', 'stats'],
  ['datasets', 'models', 'sandbox'],
  ['agents', 'tools'],
  ['plan'],
  ['scoring'],
  ['spec'],
  ['engine', 'store', 'analysis'],
  ['calls', 'race'],
  ['forecast'],
  ['report'],
  ['run', 'page'],
  ['commands'],
  ['library'],
  ['cli', 'index.ts'],
];

const sources = readdirSync(SRC, { recursive: true })
  .filter((path) => /\.tsx?$/.test(path))
  .map((path) => ({ path: path.replaceAll(sep, '/'), text: readFileSync(join(SRC, path), 'utf8') }));

const folderOf = (path) => path.split('/')[0];
const layerOf = (path) => LAYERS.findIndex((folders) => folders.includes(folderOf(path)));

const IMPORT = /(?:^(?:import|export) (?:[^';]*from )?|\bimport\(\s*)'(\.[^']+)'/gm;

const imports = sources.flatMap(({ path, text }) =>
  Array.from(text.matchAll(IMPORT), ([, target]) => ({
    from: path,
    to: posix.join(posix.dirname(path), target),
  })).filter(({ to }) => !to.startsWith('..')),
);

describe('the layers of src', () => {
  it('name every folder, and no other', () => {
    expect(new Set(sources.map(({ path }) => folderOf(path)))).toEqual(new Set(LAYERS.flat()));
  });

  it('import one way', () => {
    const upward = imports.filter(({ from, to }) => folderOf(from) !== folderOf(to) && layerOf(to) >= layerOf(from));
    expect(upward).toEqual([]);
  });

  it('leave printing and exiting to cli', () => {
    const speakers = sources
      .filter(({ text }) => /\bprocess\.(exit|stdout|stderr)|\bconsole\.\w+\(/.test(text))
      .map(({ path }) => path);
    // These hold the code of threads and processes that run a user's module.
    expect(speakers.filter((path) => folderOf(path) !== 'cli')).toEqual([
      'agents/node-host.ts',
      'system/threads.ts',
      'system/worker-in-folder.ts',
    ]);
  });
});
