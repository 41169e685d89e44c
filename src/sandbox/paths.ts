import { accessSync, constants, type Stats, statSync } from 'node:fs';
import { basename, delimiter, dirname, isAbsolute, join, sep } from 'node:path';
import type { View } from './types.ts';

/** Where the system keeps its programs and libraries. Every sandbox sees these, read-only. */
export const SYSTEM_FOLDERS =
  process.platform === 'darwin'
    ? ['/usr', '/bin', '/sbin', '/System/Library', '/Library/Developer', '/Library/Frameworks', '/opt/homebrew']
    : ['/usr', '/bin', '/sbin', '/lib', '/lib32', '/lib64', '/nix/store'];

export function isInside(path: string, folder: string): boolean {
  return path === folder || path.startsWith(folder.endsWith(sep) ? folder : folder + sep);
}

export function isInsideAny(path: string, folders: string[]): boolean {
  return folders.some((folder) => isInside(path, folder));
}

/** The private folders that would show through, such as a project in /usr/src/app or in a mounted `node_modules`. */
export function maskedFolders({ visible, hidden }: View): string[] {
  const open = [...SYSTEM_FOLDERS, ...visible.filter((path) => basename(path) === 'node_modules')];
  const isNeeded = (folder: string): boolean =>
    open.includes(folder) || /^\/usr(\/local)?(\/s?bin|\/lib\d*|\/share)?$/.test(folder);
  return hidden.filter((folder) => isInsideAny(folder, open) && !isNeeded(folder));
}

/** A folder and those above it, nearest first. */
export function ancestors(folder: string): string[] {
  return dirname(folder) === folder ? [folder] : [folder, ...ancestors(dirname(folder))];
}

/** Undefined for any word that names nothing, such as a script that is too long to be a path. */
export function statOf(path: string): Stats | undefined {
  try {
    return statSync(path, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

export function isProgram(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

export function findProgram(name: string, searchPath: string): string | undefined {
  return searchPath
    .split(delimiter)
    .filter((folder) => isAbsolute(folder))
    .map((folder) => join(folder, process.platform === 'win32' ? `${name}.exe` : name))
    .find(isProgram);
}

/** The program that confines commands on this system, if it is installed. */
export function findSandbox(searchPath: string): string | undefined {
  if (process.platform === 'darwin') return findProgram('sandbox-exec', '/usr/bin');
  return process.platform === 'linux' ? findProgram('bwrap', searchPath) : undefined;
}
