// The paths that scripts name, since a project's listing leaves out ignored clutter and all that lies outside it.
import { realpathSync } from 'node:fs';
import { dirname, isAbsolute, resolve, sep } from 'node:path';
import { isInside, statOf } from '../system/paths.ts';
import { isLog, isReadBy } from './author.ts';
import { isVirtualEnvironment } from './listing.ts';
import { type Opened, spells, stringsIn } from './opened.ts';

/** The start of a path, up to its first computed part. */
const PATH = /^[\w./ -]{3,200}/;
/** These change by themselves. */
const SYSTEM = /^\/(?:dev|proc|sys|run)\//;

/** The real paths that the scripts' texts spell, from their own folders or from `folders`, and may read. */
export function pathsNamed(scripts: Map<string, string>, folders: string[], { reads, writes }: Opened): string[] {
  const found = new Set<string>();
  for (const [script, text] of scripts) {
    const bases = new Set([dirname(script), ...folders]);
    for (const word of new Set(stringsIn(text).flatMap((string) => PATH.exec(string) ?? []))) {
      for (const path of new Set([...bases].map((base) => resolve(base, word)))) {
        const stats = statOf(path);
        if (!stats || SYSTEM.test(path) || isInside(script, path) || path.split(sep).includes('node_modules')) continue;
        const isRead = isReadBy(reads, path, word);
        const isOutput = isLog(word) || writes.some((parts) => spells(parts, path, true));
        // An absolute path may be a URL's, or a folder that all programs share.
        const counts = isAbsolute(word) ? stats.isFile() && isRead : isRead || !isOutput;
        if (counts && !isVirtualEnvironment(path)) found.add(realpathSync(path));
      }
    }
  }
  return [...found];
}
