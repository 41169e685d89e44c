// Writing the files that a command is asked for, without destroying one that it needs.

import { randomUUID } from 'node:crypto';
import { accessSync, constants, createWriteStream, mkdirSync, renameSync, rmSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { noteOutput } from '../fingerprint/outputs.ts';
import { filesOfStore, STORE_FILES } from '../store/privacy.ts';
import { startOfFile } from '../system/bytes.ts';
import { messageOf, UsageError } from '../system/errors.ts';
import { ancestors, destinationOf, isSameFile, isWritable, statOf } from '../system/paths.ts';
import { batched, cannotWrite } from './io.ts';

/** Says what a file is needed as, such as "a file that spec.yaml reads", or nothing where it may be replaced. */
export type Need = (file: string) => string | undefined;

export const neededAs =
  (role: string, path: string | undefined): Need =>
  (file) =>
    path !== undefined && isSameFile(file, path) ? role : undefined;

/** The first bytes of a regular file. Empty for anything else, and for a file that cannot be read. */
export function startOf(file: string): string {
  if (!statOf(file)?.isFile()) return '';
  try {
    return startOfFile(file, 64).toString();
  } catch {
    return '';
  }
}

/** A store of this runs folder is recognised even through a link. Another folder's is recognised by its file name. */
function asStore(file: string, runsDir: string): string | undefined {
  const names = Object.values(STORE_FILES).flatMap(filesOfStore);
  const isStore =
    names.includes(basename(destinationOf(file))) || names.some((name) => isSameFile(file, join(runsDir, name)));
  return isStore ? 'a store of runs and replies' : undefined;
}

function requireWritable(file: string): void {
  if (statOf(file)?.isDirectory() || /[\\/]$/.test(file)) throw cannotWrite(file, 'it is a folder');
  const nearest = statOf(file) ? file : (ancestors(destinationOf(file)).find(statOf) as string);
  if (nearest !== file && !statOf(nearest)?.isDirectory()) throw cannotWrite(file, `${nearest} is not a folder`);
  try {
    accessSync(nearest, constants.W_OK);
  } catch (error) {
    throw cannotWrite(file, messageOf(error));
  }
}

/** Refuses now, before anything is paid for or written, an output that cannot be written or would destroy data. */
export function checkOutputs(files: string[], runsDir: string, ...needs: Need[]): void {
  for (const [at, file] of files.entries()) {
    requireWritable(file);
    // A terminal or a pipe holds nothing to lose.
    if (statOf(file)?.isFile() === false) continue;
    const others = files.slice(0, at).filter((other) => other !== file);
    const all = [...needs, ...others.map((other) => neededAs(`also the output ${other}`, other))];
    const role = all.reduce((found, need) => found ?? need(file), asStore(file, runsDir));
    if (role) {
      throw new UsageError({
        at: { file },
        message: `this is ${role}, so nothing was written`,
        fix: 'Choose another path for the output.',
      });
    }
  }
}

/**
 * A file is replaced only once the new one is whole, also through a link. A device, or a file in a folder that cannot be
 * written, is written in place. Without `mode`, a file keeps the one it has.
 */
export async function saveInput(path: string, pieces: Iterable<string>, mode?: number): Promise<void> {
  requireWritable(path);
  const old = statOf(path);
  const target = destinationOf(path);
  const isInPlace = old && (!old.isFile() || resolve(path).startsWith('/dev/') || !isWritable(dirname(target)));
  const draft = isInPlace ? path : join(dirname(target), `.harnessbench-${randomUUID()}.tmp`);
  try {
    mkdirSync(dirname(draft), { recursive: true });
    await pipeline(batched(pieces), createWriteStream(draft, { mode: mode ?? old?.mode }));
    if (!isInPlace) renameSync(draft, target);
  } catch (error) {
    if (!isInPlace) rmSync(draft, { force: true });
    throw (error as NodeJS.ErrnoException).syscall ? cannotWrite(path, messageOf(error)) : error;
  }
}

/** The same for a report or an export, which does not make the project's code run again. */
export async function save(path: string, pieces: Iterable<string>, mode?: number): Promise<void> {
  await saveInput(path, pieces, mode);
  noteOutput(statOf(path));
}
