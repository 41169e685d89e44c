import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, dirname, join, relative, resolve } from 'node:path';
import { filesMatching, sourcesBeside } from '../../fingerprint/sources.ts';
import { messageOf, UsageError } from '../../system/errors.ts';
import { ancestors, isInside, isWritable, statOf, withSlashes } from '../../system/paths.ts';
import { suggest } from '../../text/suggest.ts';

/** All of the bundle lies in `dist`. */
const PACKAGE = join(import.meta.dirname, '..');

export const IGNORED = '.env\nruns/\nnode_modules/\n';

/** npm leaves a `.gitignore` out of a package, so these two are not files of the starter. */
const DOT_FILES = {
  '.gitignore': IGNORED,
  '.env.example': `# Copy this file to .env, and fill in the key of each provider that your specs use.
OPENAI_API_KEY=
OPENROUTER_API_KEY=
ANTHROPIC_API_KEY=

# A spec reads these as \${DEFAULT_MODEL} and so on.
# DEFAULT_MODEL=ollama:llama3.2
# SCORER_MODEL=anthropic:claude-haiku-4-5
`,
};

function specsIn(root: string): string[] {
  return readdirSync(join(root, 'configs')).map((name) => basename(name, '.yaml'));
}

export const experiments = (): string[] => specsIn(PACKAGE);

/** A spec and every file that it leads to. It is not loaded, since that would need its sandbox and its packages. */
function filesOf(spec: string, root: string): Set<string> {
  const found = new Set([spec]);
  for (const path of found) {
    for (const [, named = ''] of readFileSync(path, 'utf8').matchAll(/(?:file:\/\/|(?=\.\.?\/))([\w./-]+\w)/g)) {
      const target = resolve(dirname(path), named);
      if (isInside(target, root) && statOf(target)?.isFile())
        for (const file of [target, ...sourcesBeside(target)]) found.add(file);
    }
    for (const [, named = ''] of readFileSync(path, 'utf8').matchAll(/\bworkspace: "?([\w./-]+)/g))
      for (const file of filesMatching(['**'], resolve(dirname(path), named), true)) found.add(file);
  }
  return found;
}

const cannotWrite = (file: string, cause: string): UsageError =>
  new UsageError({ at: { file }, message: `cannot write it: ${cause}`, fix: 'Choose another folder.' });

/** Asked of every file before the first is written, so that a refusal leaves no half of a project. */
function requirePlaceFor(file: string): void {
  if (statOf(file)) return;
  const nearest = ancestors(dirname(file)).find(statOf) ?? '.';
  if (!statOf(nearest)?.isDirectory()) throw cannotWrite(file, `${nearest} is not a folder`);
  if (!isWritable(nearest)) throw cannotWrite(file, `the folder ${nearest} is read-only`);
}

export interface Scaffolded {
  spec: string;
  written: string[];
  kept: string[];
  /** Its replies come with it, so it runs with no key. */
  isRecorded?: boolean;
  /** What was guessed, for the user to confirm. */
  guess?: string;
}

/** Writes the starter project, or a shipped experiment. */
export function scaffold(folder: string, experiment?: string): Scaffolded {
  if (experiment !== undefined && !experiments().includes(experiment)) {
    throw new UsageError({
      message: `there is no experiment \`${experiment}\``,
      fix: suggest(experiment, experiments()),
    });
  }
  const root = experiment === undefined ? join(PACKAGE, 'starter') : PACKAGE;
  const spec = `configs/${experiment ?? specsIn(root)[0]}.yaml`;
  const contents = new Map<string, string | Buffer>(Object.entries(DOT_FILES));
  for (const path of filesOf(join(root, spec), root))
    contents.set(withSlashes(relative(root, path)), readFileSync(path));
  contents.set('schemas/spec.schema.json', readFileSync(join(PACKAGE, 'schemas/spec.schema.json')));
  return { ...writeNew(folder, spec, contents), isRecorded: /^recordings:/m.test(String(contents.get(spec))) };
}

/** Leaves every existing file as it is. */
export function writeNew(folder: string, spec: string, contents: Map<string, string | Buffer>): Scaffolded {
  for (const path of contents.keys()) requirePlaceFor(join(folder, path));
  const result: Scaffolded = { spec, written: [], kept: [] };
  for (const path of [...contents.keys()].sort()) {
    const file = join(folder, path);
    try {
      mkdirSync(dirname(file), { recursive: true });
      writeFileSync(file, contents.get(path) as string, { flag: 'wx' });
      result.written.push(path);
    } catch (error) {
      const { code, syscall } = error as NodeJS.ErrnoException;
      if (code !== 'EEXIST' || syscall !== 'open') throw cannotWrite(file, messageOf(error));
      result.kept.push(path);
    }
  }
  return result;
}
