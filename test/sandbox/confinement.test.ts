import { execFileSync, spawn } from 'node:child_process';
import { chmodSync, existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { resolveConfinement } from '../../src/sandbox/resolve.ts';
import { listeningPorts, seatbeltProfile, variablesInside } from '../../src/sandbox/seatbelt.ts';
import { chatServer } from '../support/chat-server.ts';
import { project, ROOT } from '../support/project.ts';
import { execute, processesWith, surroundings, uniqueSeconds } from './support.ts';

const soon = (check) => vi.waitFor(check, { timeout: 30_000, interval: 20 });

test('a command sees neither the project nor the home folder', async () => {
  const { dir } = project({ '.env': 'canary', 'gold.json': 'canary', 'look.sh': 'cat "$@"; ls -A "$(dirname "$0")"' });
  const home = project({ canary: 'canary' }).dir;
  vi.stubEnv('HOME', home);
  onTestFinished(() => void vi.unstubAllEnvs());
  const script = `cat ${dir}/.env ${dir}/gold.json ${home}/canary ~/canary`;
  expect((await execute(dir, ['sh', '-c', script])).stdout).toBe('');
  expect((await execute(dir, ['sh', '-c', script], { sandbox: false })).stdout).toBe('canary'.repeat(4));
  expect((await execute(dir, ['sh', 'look.sh'])).stdout).toBe('look.sh\n');
});

test.runIf(process.platform === 'linux')('a command’s variables act inside the sandbox only', async () => {
  const { dir } = project();
  // The loader complains once for each program that starts with this.
  const env = { LD_PRELOAD: 'absent.so', ODD: '--bind "a" $b\n', EMPTY: '' };
  const { stdout, stderr } = await execute(dir, ['printenv', 'ODD', 'EMPTY'], { env });
  expect(stdout).toBe(`${env.ODD}\n\n`);
  // The two programs that start inside: prlimit, and the command.
  expect(stderr.match(/absent\.so/g)).toHaveLength(2);
  await expect(execute(dir, ['true'], { env: { ODD: 'a\0--share-net' } })).rejects.toThrow('NUL');
});

test('under Seatbelt, variables get their names from a shell inside', () => {
  const { prefix, carriers } = variablesInside({ ODD: '"a" $b' });
  expect(carriers).not.toHaveProperty('ODD');
  const seen = execFileSync(prefix[0], [...prefix.slice(1), '/usr/bin/env'], { env: carriers, encoding: 'utf8' });
  expect(seen.match(/.*ODD.*/g)).toEqual(['ODD="a" $b']);
});

test('a mount and the project’s code are read-only', async () => {
  const { dir, read } = project({
    'data/canary': 'kept',
    'try.sh': 'echo x > ../data/canary; echo x > "$0"; cat ../data/*',
  });
  const { stdout, stderr } = await execute(dir, ['sh', 'try.sh'], { mounts: ['data'] });
  expect(stderr.match(/Read-only/g)).toHaveLength(2);
  expect([stdout, read('data/canary')]).toEqual(['kept', 'kept']);
});

test('a package’s own files stay hidden in the node_modules that holds it', async () => {
  const { dir } = project({
    'node_modules/bench/package.json': '{}',
    'node_modules/bench/canary': 'canary',
    'node_modules/bench/look.sh': 'cat ../node_modules/*/canary',
    'node_modules/other/canary': 'public',
  });
  const result = await execute(join(dir, 'node_modules/bench'), ['sh', 'look.sh'], { mounts: ['node_modules'] });
  expect(result.stdout).toBe('public');
});

test('it has a loopback of its own', async () => {
  const server = await chatServer();
  const script = `
    const own = require('http').createServer((_, response) => response.end('own')).listen(0, 'localhost', async () => {
      console.log(await (await fetch('http://localhost:' + own.address().port)).text());
      console.log(await fetch('${server.url}').catch((error) => error.cause.code));
      console.log(Object.keys(require('os').networkInterfaces()).join());
      process.exit();
    });`;
  expect((await execute(project().dir, ['node', '-e', script])).stdout).toBe('own\nECONNREFUSED\nlo\n');
  expect(server.requests).toEqual([]);
});

test('only text files are read back, and no link is followed', async () => {
  const { dir } = project({ 'private/canary': 'canary' });
  const script = `ln -s ${dir}/private/canary file; ln -s ${dir}/private folder; mkfifo pipe; printf '\\0' > binary; echo é > text`;
  expect((await execute(dir, ['sh', '-c', script])).files).toEqual({ text: 'é\n' });
  expect(existsSync(join(dir, 'private/canary'))).toBe(true);
});

test('a process that leaves its session ends too', async () => {
  const seconds = uniqueSeconds();
  const { exit } = await execute(project().dir, ['sh', '-c', `setsid sleep ${seconds} & sleep 0.1`]);
  expect([exit, processesWith(seconds)]).toEqual([0, []]);
});

describe.each([true, false])('with sandbox: %s', (sandbox) => {
  test('it gets only the variables that it was given', async () => {
    const environment = { CANARY_KEY: 'canary', PASSED: 'yes' };
    vi.stubEnv('OTHER_KEY', 'canary');
    onTestFinished(() => void vi.unstubAllEnvs());
    const { stdout } = await execute(project().dir, ['env'], { sandbox, environment, env: ['PASSED'] });
    expect(stdout).toContain('PASSED=yes');
    expect(stdout).not.toContain('canary');
  });

  test('the timeout ends it and its children', async () => {
    const seconds = uniqueSeconds();
    const result = await execute(project().dir, ['sh', '-c', `sleep ${seconds} & wait`], { sandbox, timeout: '300ms' });
    expect(result).toMatchObject({ exit: 137, killed: 'timeout' });
    await soon(() => expect(processesWith(seconds)).toEqual([]));
  });

  test.each([
    ['output', 'yes'],
    ['files', 'yes | head -c 17000000 > big'],
    ['temporary files', 'truncate -s 600M "$TMPDIR/a" "$TMPDIR/b"; sleep 50'],
  ])('too much in %s ends it', async (_, script) => {
    const result = await execute(project().dir, ['sh', '-c', script], { sandbox, files: { given: '1' } });
    expect(result).toMatchObject({ exit: 137, killed: 'output' });
    expect(result.files).toEqual({ given: '1' });
    expect(result.stdout.length).toBeLessThanOrEqual(4 * 2 ** 20);
  });

  test('an abort gives no result, and leaves no process and no folder', async () => {
    const [seconds, stop, { dir }, temporary] = [uniqueSeconds(), new AbortController(), project(), project().dir];
    vi.stubEnv('TMPDIR', temporary);
    onTestFinished(() => void vi.unstubAllEnvs());
    const running = execute(dir, ['sh', '-c', `sleep ${seconds}`], { sandbox, signal: stop.signal });
    await soon(() => expect(processesWith(seconds)).not.toEqual([]));
    stop.abort(new Error('interrupted'));
    await expect(running).rejects.toThrow('interrupted');
    await soon(() => expect(processesWith(seconds)).toEqual([]));
    expect(readdirSync(temporary)).toEqual([]);
  });

  test('kill -9 of ours leaves no process', async () => {
    const [seconds, { dir }] = [uniqueSeconds(), project()];
    const program = `import { execute } from './test/sandbox/support.ts';
      await execute('${dir}', ['sh', '-c', 'sleep ${seconds} & wait'], { sandbox: ${sandbox} });`;
    const env = { PATH: process.env.PATH, TMPDIR: dir };
    const ours = spawn(process.execPath, ['--import', 'tsx', '--input-type=module', '-e', program], { cwd: ROOT, env });
    onTestFinished(() => void ours.kill());
    await soon(() => expect(processesWith(seconds)).not.toEqual([]));
    ours.kill('SIGKILL');
    await soon(() => expect(processesWith(seconds)).toEqual([]));
  });

  test.runIf(process.platform === 'linux')('nor does a kill -9 at the moment that the command starts', async () => {
    const [seconds, { dir }] = [uniqueSeconds(), project()];
    const program = `import { ChildProcess } from 'node:child_process';
      import { execute } from './test/sandbox/support.ts';
      const { spawn } = ChildProcess.prototype;
      ChildProcess.prototype.spawn = function (options) {
        const result = spawn.call(this, options);
        if (options.args.includes('${seconds}')) process.kill(process.pid, 'SIGKILL');
        return result;
      };
      await execute('${dir}', ['sleep', '${seconds}'], { sandbox: ${sandbox} });`;
    const env = { PATH: process.env.PATH, TMPDIR: dir };
    const ours = spawn(process.execPath, ['--import', 'tsx', '--input-type=module', '-e', program], { cwd: ROOT, env });
    expect(await new Promise((resolve) => ours.on('exit', (_, signal) => resolve(signal)))).toBe('SIGKILL');
    await soon(() => expect(processesWith(seconds)).toEqual([]));
  });
});

test('with no sandbox installed a command is refused, unless it says so', () => {
  const around = surroundings(project().dir, { PATH: '' });
  expect(() => resolveConfinement({}, ['true'], around)).toThrow(
    expect.objectContaining({ fix: expect.stringMatching(/apt install bubblewrap.*sandbox: false/) }),
  );
  expect(resolveConfinement({ sandbox: false }, ['true'], around).sandboxed).toBe(false);
});

test('a sandbox that fails to start is an error, and not a result', async () => {
  const { dir } = project({
    'bin/bwrap': '#!/bin/sh\necho "bwrap: setting up uid map: Permission denied" >&2; exit 1',
  });
  chmodSync(join(dir, 'bin/bwrap'), 0o755);
  await expect(
    execute(dir, ['true'], { environment: { PATH: `${dir}/bin:${process.env.PATH}` } }),
  ).rejects.toMatchObject({
    name: 'CallError',
    message: expect.stringMatching(/did not start.*user namespaces/),
  });
});

test('the Seatbelt profile quotes its paths, and bars the ports that are in use', () => {
  const netstat = `tcp4  0  0  127.0.0.1.11434  *.*  LISTEN\ntcp4  0  0  127.0.0.1.5000  127.0.0.1.443  ESTABLISHED`;
  const profile = seatbeltProfile({ root: '/tmp/a"b', visible: [], hidden: [] }, listeningPorts(netstat));
  expect(profile).toContain('(subpath "/tmp/a\\"b/work")');
  expect(profile.match(/\(deny network-outbound.*/g)).toEqual([
    '(deny network-outbound (remote tcp "localhost:11434"))',
  ]);
});
