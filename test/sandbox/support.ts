import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ValueError } from '../../src/errors.ts';
import { resolveConfinement } from '../../src/sandbox/resolve.ts';
import { runCommand } from '../../src/sandbox/run.ts';

export const NEVER = new AbortController().signal;

export function surroundings(folder, env = {}) {
  const read = (path) => {
    try {
      return readFileSync(join(folder, path), 'utf8');
    } catch {
      throw new ValueError(`There is no file \`${path}\`.`);
    }
  };
  return { folder, env: { PATH: process.env.PATH, ...env }, read, fingerprint: (words) => words.map(read).join() };
}

/** Resolves and runs a command that is declared in `folder`. */
export function execute(folder, argv, { files = {}, stdin = '', environment = {}, signal = NEVER, ...spec } = {}) {
  return runCommand(resolveConfinement(spec, argv, surroundings(folder, environment)), { argv, files, stdin }, signal);
}

/** The live processes that have `mark` as their first or a later argument. */
export function processesWith(mark) {
  return readdirSync('/proc').filter((pid) => {
    try {
      return /^\d+$/.test(pid) && readFileSync(`/proc/${pid}/cmdline`, 'utf8').split('\0').includes(mark);
    } catch {
      return false;
    }
  });
}

/** A time for `sleep` that no other process has. */
export const uniqueSeconds = () => `120.${String(Math.random()).slice(2, 12)}`;
