import { spawn } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { onTestFinished } from 'vitest';
import { stringify } from 'yaml';

export const ROOT = join(import.meta.dirname, '../..');
export const BIN = join(ROOT, 'bin/harnessbench.js');

/** A scratch folder in which the real CLI runs. An object is written as YAML. Removed when the test ends. */
export function project(files = {}) {
  const dir = mkdtempSync(join(tmpdir(), 'harnessbench-test-'));
  onTestFinished(() => rmSync(dir, { recursive: true, force: true }));

  const write = (more) => {
    for (const [path, content] of Object.entries(more)) {
      mkdirSync(dirname(join(dir, path)), { recursive: true });
      const isBytes = typeof content === 'string' || content instanceof Uint8Array;
      writeFileSync(join(dir, path), isBytes ? content : stringify(content));
    }
  };

  const start = (args, { env = {}, stdin = '' } = {}) => {
    const child = spawn(process.execPath, [BIN, ...args], {
      cwd: dir,
      env: { PATH: process.env.PATH, HOME: dir, ...env },
    });
    onTestFinished(() => child.kill('SIGKILL'));
    if (stdin !== null) child.stdin.end(stdin);
    const seen = { stdout: '', stderr: '' };
    child.stdout.setEncoding('utf8').on('data', (text) => (seen.stdout += text));
    child.stderr.setEncoding('utf8').on('data', (text) => (seen.stderr += text));
    const done = new Promise((resolve) => child.on('close', (code) => resolve({ code, ...seen })));
    return { child, seen, done };
  };

  const cli = (args, options) => start(args, options).done;

  /** `run SPEC --json`: the summary, its harnesses by id, and the exit code. */
  const run = async (args = [], { spec = 'spec.yaml', ...options } = {}) => {
    const result = await cli(['run', spec, '--json', ...args], options);
    if (!result.stdout) throw new Error(`exit ${result.code} with no summary:\n${result.stderr}`);
    const summary = JSON.parse(result.stdout);
    return { ...result, summary, harness: Object.fromEntries(summary.harnesses.map((h) => [h.id, h])) };
  };

  write(files);
  return { dir, write, read: (path) => readFileSync(join(dir, path), 'utf8'), start, cli, run };
}
