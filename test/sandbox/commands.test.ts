import { chmodSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { resolveConfinement } from '../../src/sandbox/resolve.ts';
import { runCommand } from '../../src/sandbox/run.ts';
import { project } from '../support/project.ts';
import { execute, NEVER, surroundings } from './support.ts';

const CODE = {
  'configs/spec.yaml': '',
  'tasks/score.mjs': `#!/usr/bin/env node\nimport { n } from './helper.mjs'; console.log(n);`,
  'tasks/helper.mjs': 'export const n = 1;',
  'tasks/notes.md': 'notes',
  'data/rows.csv': 'a,b',
};
const SCORE = ['node', '../tasks/score.mjs'];

function configs(files = {}) {
  const made = project({ ...CODE, ...files });
  return { ...made, folder: join(made.dir, 'configs') };
}

describe.each([true, false])('with sandbox: %s', (sandbox) => {
  test('an argument can name a file in a mount as ../NAME/file', async () => {
    const result = await execute(project(CODE).dir, ['cat', '../data/rows.csv'], { sandbox, mounts: ['data'] });
    expect(result.stdout).toBe('a,b');
  });

  test('files, input, output and the exit code go in and come out', async () => {
    const files = { 'src/in.txt': '\uFEFFé', gone: '' };
    const result = await execute(
      project().dir,
      ['sh', '-c', 'cat src/in.txt - | tee out; rm gone; echo bad >&2; exit 3'],
      { sandbox, files, stdin: '!' },
    );
    expect(result).toEqual({
      exit: 3,
      stdout: '\uFEFFé!',
      stderr: 'bad\n',
      files: { out: '\uFEFFé!', 'src/in.txt': '\uFEFFé' },
    });
  });

  test('arguments meet no shell, and input may go unread', async () => {
    const result = await execute(project().dir, ['echo', '$(id); *', '"'], { sandbox, stdin: 'x'.repeat(2 ** 21) });
    expect(result.stdout).toBe('$(id); * "\n');
  });

  test.each([[SCORE], [['../tasks/score.mjs']]])(
    'the project’s script runs as %j, with its neighbours',
    async (argv) => {
      expect(await execute(configs().folder, argv, { sandbox })).toMatchObject({ stdout: '1\n', files: {} });
    },
  );

  test('an option or a template can name a file of the project', async () => {
    const { folder } = configs({ 'tasks/patterns.txt': 'needle' });
    const grep = ['grep', '--file=../tasks/patterns.txt'];
    expect((await execute(folder, grep, { sandbox, stdin: 'hay\nneedle' })).stdout).toBe('needle\n');
    const confinement = resolveConfinement(
      { sandbox, sources: ['../tasks/*.mjs'] },
      ['node', '../tasks/{{case.script}}'],
      surroundings(folder),
    );
    expect((await runCommand(confinement, { argv: SCORE, files: {}, stdin: '' }, NEVER)).stdout).toBe('1\n');
  });

  test('a mount of node_modules serves the imports of the step’s files', async () => {
    const { folder } = configs({ 'node_modules/greet/index.js': 'module.exports = "hello"' });
    const files = { 'app.mjs': 'import greet from "greet"; console.log(greet)' };
    expect((await execute(folder, ['node', 'app.mjs'], { sandbox, files, mounts: ['node_modules'] })).stdout).toBe(
      'hello\n',
    );
  });

  test('a program that is not installed is an error, but a step’s missing script is its result', async () => {
    const { dir } = project();
    await expect(execute(dir, ['no-such-program'], { sandbox })).rejects.toMatchObject({ name: 'CallError' });
    expect((await execute(dir, ['./app.sh'], { sandbox })).exit).toBe(127);
    expect((await execute(dir, ['./app.sh'], { sandbox, files: { 'app.sh': '#!/bin/sh\nexit 4' } })).exit).toBe(4);
    expect((await execute(dir, ['echo', 'a\0b'], { sandbox })).exit).toBe(126);
  });

  test('exit 125 says "cannot test" from a project’s script only', async () => {
    const { dir } = project({ 'check.sh': 'echo no browser >&2; exit 125' });
    await expect(execute(dir, ['sh', 'check.sh', 'a b'], { sandbox })).rejects.toThrow(
      "'a b'` could not run: no browser",
    );
    expect((await execute(dir, ['sh', '-c', 'exit 125'], { sandbox })).exit).toBe(125);
  });

  test('code that changes during a run is not run under its old identity', async () => {
    const { folder, write } = configs();
    const confinement = resolveConfinement({ sandbox }, SCORE, surroundings(folder));
    write({ 'tasks/helper.mjs': 'export const n = 2;' });
    await expect(runCommand(confinement, { argv: SCORE, files: {}, stdin: '' }, NEVER)).rejects.toThrow(
      'helper.mjs has changed',
    );
  });
});

test('a delivered file cannot stand in for the project’s script, but a declared one does', async () => {
  const { dir } = project({ 'score.sh': 'echo project' });
  const request = { argv: ['sh', 'score.sh'], files: { 'score.sh': 'echo step' }, stdin: '' };
  const ran = async (spec) =>
    (await runCommand(resolveConfinement(spec, request.argv, surroundings(dir)), request, NEVER)).stdout;
  expect(await ran({ files: '{{steps.build.files}}' })).toBe('project\n');
  expect(await ran({ files: { 'score.sh': '{{steps.draft.text}}' } })).toBe('step\n');
});

test('a program that a version manager installed runs, without the settings next to it', async () => {
  const { dir: tools } = project({
    '.fooenv/shims/foo': '#!/bin/sh\nexit 9',
    '.fooenv/bin/fooenv': '#!/bin/sh\necho "$FOOENV_ROOT/v1/bin/$2"',
    '.fooenv/v1/lib/foo.sh': '#!/bin/sh\ncd "$(dirname "$0")/.."; cat lib/greeting etc/canary',
    '.fooenv/v1/lib/greeting': 'hello',
    '.fooenv/v1/bin/other': '',
    '.fooenv/v1/etc/canary': 'canary',
  });
  for (const path of ['shims/foo', 'bin/fooenv', 'v1/lib/foo.sh']) chmodSync(join(tools, '.fooenv', path), 0o755);
  symlinkSync('../lib/foo.sh', join(tools, '.fooenv/v1/bin/foo'));
  const environment = { PATH: `${tools}/.fooenv/shims:${process.env.PATH}` };
  expect((await execute(project().dir, ['foo'], { environment })).stdout).toBe('hello');
  expect((await execute(project().dir, [`${tools}/.fooenv/v1/bin/foo`])).stdout).toBe('hello');
});

test.each([
  ['import "greet"', { mounts: ['node_modules'] }, 'Add `mounts: [node_modules]`'],
  ['import "../lib/util.mjs"', { sources: ['../lib/*'] }, 'does not show `../lib/util.mjs`'],
  [
    '(await import("fs")).readFileSync(new URL("notes.md", import.meta.url))',
    { sources: ['../tasks/*'] },
    'does not show `../tasks/notes.md`',
  ],
])('a script that lacks a part of the project is an error that names the fix: %s', async (source, fix, message) => {
  const { folder } = configs({ 'tasks/score.mjs': source, 'lib/util.mjs': '', 'node_modules/greet/index.js': '' });
  await expect(execute(folder, SCORE)).rejects.toThrow(message);
  expect((await execute(folder, SCORE, fix)).exit).toBe(0);
});

test('a script that fails on the step’s own files gives a result', async () => {
  const { folder } = configs({
    'tasks/score.mjs': 'await import(process.cwd() + "/app.mjs")',
    'node_modules/greet/index.js': '',
  });
  expect((await execute(folder, SCORE)).exit).toBe(1);
  expect((await execute(folder, SCORE, { files: { 'app.mjs': 'import "greet"' } })).exit).toBe(1);
});

test('a program of a virtual environment brings that environment', async () => {
  const { dir, folder } = configs({
    '.venv/pyvenv.cfg': '',
    '.venv/lib/greeting': 'hello',
    '.venv/bin/tool': '#!/bin/sh\ncat "$(dirname "$0")/../lib/greeting"',
  });
  chmodSync(join(dir, '.venv/bin/tool'), 0o755);
  expect((await execute(folder, ['../.venv/bin/tool'])).stdout).toBe('hello');
});

test('the identity follows code, data and settings, but neither the place nor a key', () => {
  const identity = (files = {}, env = {}, more = {}) => {
    const spec = { mounts: ['../data'], env: ['MODE', 'API_KEY'], ...more };
    return resolveConfinement(spec, SCORE, surroundings(configs(files).folder, env)).identity;
  };
  const same = [identity(), identity({ 'tasks/notes.md': 'edited' }), identity({}, { API_KEY: 'canary-key' })];
  const others = [
    identity({ 'tasks/score.mjs': '' }),
    identity({ 'tasks/helper.mjs': '' }),
    identity({ 'data/rows.csv': '' }),
    identity({}, { MODE: 'strict' }),
    identity({}, {}, { timeout: '5s' }),
    identity({}, {}, { sources: ['../tasks/*'] }),
  ];
  expect(new Set(same).size).toBe(1);
  expect(new Set([same[0], ...others]).size).toBe(7);
});

test('keys are secrets and settings are not; a missing key stops the command', async () => {
  const env = { API_KEY: 'canary-key', DB: 'postgres://u:canary@db/x', MODEL: 'claude-haiku-4-5-20251001' };
  const { dir } = project();
  expect(resolveConfinement({ env }, ['true'], surroundings(dir)).secrets).toEqual([env.API_KEY, env.DB]);
  await expect(execute(dir, ['true'], { env: ['API_KEY'] })).rejects.toThrow('Set API_KEY');
});

test.each([
  [['node', '../tasks/scroe.mjs'], {}, 'There is no file `../tasks/scroe.mjs`'],
  [['ls', '../data'], {}, 'cannot see the folder'],
  [SCORE, { sources: ['*.py'] }, 'matches no file'],
  [SCORE, { mounts: ['data'] }, 'not a folder'],
  [SCORE, { env: ['A=1'] }, 'not the name of a variable'],
  [SCORE, { env: { A: '{{case.id}}' } }, 'no templates'],
  [SCORE, { timeout: '0s' }, 'above 0'],
])('refuses %j with %j at load time', (argv, spec, message) => {
  expect(() => resolveConfinement(spec, argv, surroundings(configs().folder))).toThrow(message);
});
