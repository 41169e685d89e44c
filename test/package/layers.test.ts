import { readdirSync, readFileSync } from 'node:fs';
import { join, posix, sep } from 'node:path';
import { describe, expect, it } from 'vitest';

const SRC = join(import.meta.dirname, '../../src');

/** A folder imports only from the rows above its own. `.` is the files directly in src/. */
const LAYERS = [
  ['.'],
  ['stats', 'models', 'sandbox'],
  ['tools', 'scoring'],
  ['spec'],
  ['engine', 'store', 'analysis'],
  ['gateway'],
  ['forecast', 'queue'],
  ['report'],
  ['run'],
  ['check', 'calibrate', 'serve', 'view'],
  ['library'],
  ['cli', 'index.ts'],
];

/** These say what passes between folders, so any folder may `import type` from them. */
const SEAMS = [
  'spec/shape.ts',
  'spec/surroundings.ts',
  'spec/plan.ts',
  'gateway/types.ts',
  'run/preview.ts',
  'check/report.ts',
  'calibrate/report.ts',
];

const sources = readdirSync(SRC, { recursive: true })
  .filter((path) => /\.tsx?$/.test(path))
  .map((path) => ({ path: path.replaceAll(sep, '/'), text: readFileSync(join(SRC, path), 'utf8') }));

const folderOf = (path) => (path.includes('/') || path === 'index.ts' ? path.split('/')[0] : '.');
const layerOf = (path) => LAYERS.findIndex((folders) => folders.includes(folderOf(path)));

const IMPORT = /(?:^(?:import|export) (type )?(?:[^';]*from )?|\bimport\(\s*)'(\.[^']+)'/gm;

const imports = sources.flatMap(({ path, text }) =>
  Array.from(text.matchAll(IMPORT), ([, type, target]) => ({
    from: path,
    to: posix.join(posix.dirname(path), target),
    isType: type !== undefined,
  })).filter(({ to }) => !to.startsWith('..')),
);

describe('the layers of src', () => {
  it('name every folder, and no other', () => {
    expect(new Set(sources.map(({ path }) => folderOf(path)))).toEqual(new Set(LAYERS.flat()));
  });

  it('import one way', () => {
    const upward = imports.filter(({ from, to }) => folderOf(from) !== folderOf(to) && layerOf(to) >= layerOf(from));
    const isAllowed = ({ to, isType }) => isType && SEAMS.includes(to);
    expect(upward.filter((edge) => !isAllowed(edge))).toEqual([]);
    expect(new Set(upward.map(({ to }) => to))).toEqual(new Set(SEAMS));
  });

  it('leave printing and exiting to cli', () => {
    const speakers = sources
      .filter(({ text }) => /\bprocess\.(exit|stdout|stderr)|\bconsole\.\w+\(/.test(text))
      .map(({ path }) => path);
    // It only turns what a user's module prints away from stdout.
    expect(speakers.filter((path) => folderOf(path) !== 'cli')).toEqual(['threads.ts']);
  });
});
