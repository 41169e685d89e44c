import { readFileSync } from 'node:fs';
import { basename, isAbsolute, join, resolve } from 'node:path';
import { isInstalledProgram, matchSources, SOURCE_FILE, sourcesBeside } from '../fingerprint/sources.ts';
import { ValueError } from '../system/errors.ts';
import { digest } from '../system/hash.ts';
import { isInside, isInsideAny, statOf } from '../system/paths.ts';
import { SYSTEM_FOLDERS } from './system.ts';
import type { Confinement } from './types.ts';

const MOST_CODE_FILES = 2000;

/** The file that `../NAME/file` means, since a command sees each mount as `../NAME` too. */
function inMount(word: string, mounts: string[]): string | undefined {
  const [, name, rest = ''] = /^\.\.\/([^/]+)(.*)$/.exec(word) ?? [];
  const mount = mounts.find((path) => basename(path) === name);
  const path = mount && join(mount, rest);
  return path && isInside(path, mount) ? path : undefined;
}

/** The project's files that a command needs: those that `words` name, and `sources` or the source files next to them. */
export function findCode(
  words: string[],
  sources: string[] | undefined,
  { folder, mounts, sandboxed }: Pick<Confinement, 'folder' | 'mounts' | 'sandboxed'>,
): Pick<Confinement, 'code' | 'named'> {
  const paths = matchSources(sources ?? [], folder);
  // A spec can itself lie in a mount, as part of a package. Its own scripts are still code.
  const foreign = mounts.filter((mount) => !isInside(folder, mount));
  const named = new Map<string, string>();
  for (const [index, word] of words.entries()) {
    const inProject = resolve(folder, word);
    const path = statOf(inProject) ? inProject : (inMount(word, mounts) ?? inProject);
    const stats = statOf(path);
    const isInstalled =
      (isAbsolute(word) && isInsideAny(path, SYSTEM_FOLDERS) && !SOURCE_FILE.test(word)) ||
      (index === 0 && isInstalledProgram(word));
    if (word === '' || word.includes('{{') || isInstalled) continue;
    if (stats && isInsideAny(path, foreign) && (stats.isFile() || word.includes('/'))) named.set(word, path);
    else if (stats?.isFile()) {
      named.set(word, path);
      paths.push(path, ...(sources ? [] : sourcesBeside(path)));
    } else if (/^\.\.\/\S+$/.test(word)) {
      // It cannot mean one of the step's files, and a command that fails on it would be scored.
      if (!stats) throw new ValueError(`There is no file \`${word}\`.`, `It is relative to ${folder}.`, word);
      if (sandboxed && !isInsideAny(path, mounts) && !paths.some((source) => isInside(source, path))) {
        throw new ValueError(`The sandbox cannot see the folder \`${word}\`.`, `Add \`mounts: [${word}]\`.`, word);
      }
      named.set(word, path);
    }
  }
  const unique = [...new Set(paths)].sort();
  if (unique.length > MOST_CODE_FILES) {
    throw new ValueError(`The command has over ${MOST_CODE_FILES} source files.`, 'Narrow `sources`.', 'sources');
  }
  return {
    code: Object.fromEntries(unique.map((path) => [path, digest(readFileSync(path))])),
    named: Object.fromEntries(named),
  };
}
