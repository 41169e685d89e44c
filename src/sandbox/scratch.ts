import { isUtf8 } from 'node:buffer';
import { execFile } from 'node:child_process';
import { constants, type Stats } from 'node:fs';
import { lstat, mkdir, mkdtemp, readdir, readFile, realpath, rm, symlink, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { basename, dirname, join, relative } from 'node:path';
import { promisify } from 'node:util';
import type { Files } from '../language/json.ts';
import { changedSinceStart } from '../system/errors.ts';
import { digest } from '../system/hash.ts';
import { ancestors, isInside, withSlashes } from '../system/paths.ts';
import { MOST_FILE_BYTES, MOST_FILES, pathFault } from './files.ts';
import type { Confinement } from './types.ts';

const OWN_FOLDERS = ['work', 'code', 'tmp'];
const NOT_READ_BACK = ['node_modules', '__pycache__', '.git'];

/**
 * A command's own folder: `work` has its files, `code` copies of the project's, and `tmp` is its home.
 * Each mount has a link next to these, which is where Node looks for `node_modules`.
 */
export async function createScratch(): Promise<string> {
  const root = await realpath(await mkdtemp(join(tmpdir(), 'harnessbench-')));
  await Promise.all(OWN_FOLDERS.map((name) => mkdir(join(root, name))));
  return root;
}

export async function fillScratch(root: string, confinement: Confinement, files: Files): Promise<void> {
  for (const [path, text] of Object.entries(files)) await place(join(root, 'work', path), Buffer.from(text));
  const top = topOfCode(confinement);
  for (const [path, expected] of Object.entries(confinement.code)) {
    const content = await readFile(path).catch(() => undefined);
    if (!content || digest(content) !== expected) throw changedSinceStart(path);
    if (confinement.sandboxed) await place(join(root, placeOfCode(path, top)), content);
  }
  const links = new Map(confinement.mounts.map((mount) => [basename(mount), mount]));
  for (const [name, mount] of links) {
    if (name !== '' && !OWN_FOLDERS.includes(name)) await symlink(mount, join(root, name), 'junction');
  }
}

/** Where the copy of a project's file is, in the scratch folder. Copies keep their places relative to each other. */
export function placeOfCode(path: string, top: string): string {
  return join('code', relative(top, path));
}

/** The project's folder that `code` stands for. */
export function topOfCode({ code, folder }: Confinement): string {
  return ancestors(folder).find((above) => Object.keys(code).every((file) => isInside(file, above))) ?? folder;
}

async function place(path: string, content: Buffer): Promise<void> {
  await mkdir(dirname(path), { recursive: true });
  await writeFile(path, content, { mode: modeForContent(content) });
}

export function modeForContent(content: Buffer): number {
  return /^(#!|.ELF)/.test(content.toString('latin1', 0, 4)) ? 0o755 : 0o644;
}

export const isText = (content: Buffer): boolean => !content.includes(0) && isUtf8(content);

/** Entries that vanish or cannot be read are passed over, and links are not followed. */
export async function* walk(folder: string, skipped: string[] = []): AsyncGenerator<[string, Stats]> {
  for (const name of (await readdir(folder).catch(() => [])).sort()) {
    const path = join(folder, name);
    const stats = await lstat(path).catch(() => undefined);
    if (!stats) continue;
    yield [path, stats];
    if (stats.isDirectory() && !skipped.includes(name)) yield* walk(path, skipped);
  }
}

/** The text files in `work`, or undefined where they are more than a step can hold. */
export async function readBack(root: string): Promise<Files | undefined> {
  const work = join(root, 'work');
  const files: [string, string][] = [];
  let bytes = 0;
  for await (const [path, stats] of walk(work, NOT_READ_BACK)) {
    const name = withSlashes(relative(work, path));
    if (!stats.isFile() || pathFault(name)) continue;
    if (stats.size > MOST_FILE_BYTES) return undefined;
    const content = await readUnlessLink(path).catch(() => undefined);
    if (!content || !isText(content)) continue;
    bytes += content.length;
    if (files.push([name, content.toString()]) > MOST_FILES || bytes > MOST_FILE_BYTES) return undefined;
  }
  return Object.fromEntries(files);
}

export async function readUnlessLink(path: string): Promise<Buffer | undefined> {
  if ((await realpath(path)) !== path) return undefined;
  return readFile(path, { flag: constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK });
}

export async function removeScratch(root: string): Promise<void> {
  // The system's tools cope with locked folders and with paths that are too long for Node.
  const force = ['-c', 'chmod -R u+rwx "$0"; rm -rf "$0"; exit 0', root];
  await rm(root, { recursive: true, force: true }).catch(() => promisify(execFile)('/bin/sh', force));
}
