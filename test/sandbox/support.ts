import { readdirSync, readFileSync } from 'node:fs';
import { resolveConfinement } from '../../src/sandbox/resolve.ts';
import { runCommand } from '../../src/sandbox/run.ts';
import { SpecFiles } from '../../src/spec/source/files.ts';

export const NEVER = new AbortController().signal;

export function surroundings(folder, env = {}) {
  return new SpecFiles(folder, { PATH: process.env.PATH, ...env }).around(folder);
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
