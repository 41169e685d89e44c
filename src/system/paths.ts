import { accessSync, constants, readlinkSync, realpathSync, type Stats, statSync } from 'node:fs';
import { basename, delimiter, dirname, isAbsolute, join, sep } from 'node:path';

export function isInside(path: string, folder: string): boolean {
  return path === folder || path.startsWith(folder.endsWith(sep) ? folder : folder + sep);
}

export function isInsideAny(path: string, folders: string[]): boolean {
  return folders.some((folder) => isInside(path, folder));
}

/** With forward slashes on every system, as stores, cache keys and specs spell a path. */
export const withSlashes = (path: string): string => (sep === '/' ? path : path.replaceAll(sep, '/'));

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

/** As many as Linux follows. */
const MOST_LINKS = 40;

/** Where a path leads once its links are followed, whether or not its last parts exist. */
export function destinationOf(path: string, links = 0): string {
  try {
    return realpathSync.native(path);
  } catch {
    if (dirname(path) === path) return path;
  }
  const folder = destinationOf(dirname(path), links);
  const place = join(folder, basename(path));
  try {
    const target = readlinkSync(place);
    return links < MOST_LINKS ? destinationOf(isAbsolute(target) ? target : folder + sep + target, links + 1) : place;
  } catch {
    return place;
  }
}

/** One look at the file, since another process may remove it between two. An inode's number can exceed 53 bits. */
function inodeOf(path: string): string | undefined {
  try {
    const { dev, ino } = statSync(path, { bigint: true });
    return `${dev}:${ino}`;
  } catch {
    return undefined;
  }
}

/** By any spelling, link or hard link. Neither has to exist. */
export function isSameFile(a: string, b: string): boolean {
  const [first, second] = [inodeOf(a), inodeOf(b)];
  return first && second ? first === second : destinationOf(a) === destinationOf(b);
}

export function isWritable(path: string): boolean {
  try {
    accessSync(path, constants.W_OK);
    return true;
  } catch {
    return false;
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
