import { expect, test } from 'vitest';
import { bench } from '../support/bench-spec.ts';

test.each([
  [
    'js:./agent/main.mjs',
    {
      'agent/main.mjs': 'import { word } from "./lib/a.mjs"; export default () => word',
      'agent/lib/a.mjs': 'export * from\n"../../shared/b.mjs"',
    },
    (word) => ({ 'shared/b.mjs': `export const word = "${word}"` }),
  ],
  [
    'exec:./agent/main.py',
    { 'agent/main.py': 'import os, lib.a as a\nprint(a.b.word)', 'agent/lib/a.py': 'from .deep import (\n  b,\n)' },
    (word) => ({ 'agent/lib/deep/b.py': `word = "${word}"` }),
  ],
])('an edit to a file that %s imports from another folder asks again', async (id, files, helper) => {
  const { run, write } = await bench(undefined, { models: { default: id } }, { ...files, ...helper('ok') });
  expect((await run()).harness.bare.quality.mean).toBe(1);
  expect((await run()).summary.calls).toEqual({ sent: 0, cached: 1 });
  write(helper('wrong'));
  expect((await run()).harness.bare.quality.mean).toBe(0);
});
