// Finds the base, and loads it from its own commit.
import { readFileSync, realpathSync } from 'node:fs';
import { basename, dirname, join, relative, resolve, sep } from 'node:path';
import type { Plan } from '../../plan/plan.ts';
import type { Finding } from '../../results/run.ts';
import { type LoadOptions, loadSpec } from '../../spec/load.ts';
import { type Problem, UsageError } from '../../system/errors.ts';
import { statOf, withSlashes } from '../../system/paths.ts';
import { suggest } from '../../text/suggest.ts';
import { listed } from '../../text/wording.ts';
import { Checkout } from './checkout.ts';
import { Repository } from './git.ts';
import { lendIgnoredData } from './ignored-data.ts';
import { confined, guardFor } from './trust.ts';

const UNSHALLOW = 'run `git fetch --unshallow`, or on GitHub give actions/checkout `fetch-depth: 0`';

export interface BaseOptions extends Pick<LoadOptions, 'set' | 'env'> {
  /** A spec file, a git ref, or `REF:PATH` where the spec had another path in that commit. */
  base: string;
  /** Lets a base that is not an ancestor of HEAD do all that the user's own spec may. */
  trustBase?: boolean;
}

export interface Base {
  /** Undefined where the commit has no such spec. */
  plan?: Plan;
  commit: string | null;
  /** The files that differ from the commit's. */
  changed?: string[];
  findings: Finding[];
}

async function unknownRef(ref: string, repository: Repository): Promise<UsageError> {
  const message = `--base ${ref} is neither a spec file nor a commit of this repository`;
  if (await repository.isShallow()) return new UsageError({ message, fix: `This clone is shallow: ${UNSHALLOW}.` });
  const known = await repository.branchesAndTags();
  if (known.length === 0)
    return new UsageError({ message, fix: 'The repository has no branch yet. Commit the spec first.' });
  const fix = known.includes(`origin/${ref}`)
    ? `Did you mean \`origin/${ref}\`?`
    : `${suggest(ref, known)} A branch that is only on the remote needs \`git fetch origin\` first.`;
  return new UsageError({ message, fix });
}

async function howToTrust(ref: string, repository: Repository): Promise<string> {
  const otherwise = (await repository.isShallow())
    ? `This clone is shallow, which can hide that it is one: ${UNSHALLOW}.`
    : `Or compare with where you branched off: --base "$(git merge-base HEAD ${ref})".`;
  return `${ref} is not an ancestor of HEAD. If you trust it, add --trust-base. ${otherwise}`;
}

/** Names the base's files as git does, since their temporary folder is gone by the time that anyone reads this. */
function inCommit({ problems }: UsageError, ref: string, { root }: Checkout): UsageError {
  const rename = (text: string): string =>
    [relative('.', root), root].reduce((named, folder) => named.replaceAll(folder + sep, `${ref}:`), text);
  const renamed = ({ at, message, fix }: Problem): Problem => ({
    at: at && { ...at, file: rename(at.file) },
    message: rename(message),
    fix: message.startsWith('there is no file')
      ? 'A base has only the files of its commit. Choose a commit that has this one, or give a spec file as --base.'
      : fix && rename(fix),
  });
  return new UsageError(problems.map(renamed));
}

function outsideFindings(base: Plan, checkout: Checkout): Finding[] {
  const folder = realpathSync(dirname(base.path));
  const outside = [...base.snapshot.files.keys()]
    .map((name) => resolve(folder, name))
    .filter((path) => !checkout.holds(path));
  if (outside.length === 0) return [];
  const message =
    `The base reads ${listed(outside.map((path) => basename(path)))} from outside its commit, so a change there is not seen. ` +
    'Keep such a file in the repository, and name it by a relative path.';
  return [{ code: 'base-reads-outside', message }];
}

/**
 * The path that the spec had in the commit. Git misses a rename that is not yet added, or that came with large edits, so
 * the one spec that was deleted counts too.
 */
async function formerPath(
  name: string,
  commit: string,
  repository: Repository,
  { root }: Checkout,
): Promise<string | undefined> {
  if (statOf(join(root, name))) return name;
  const renamed = await repository.renamedFrom(commit, withSlashes(name));
  if (renamed) return renamed;
  const isSpec = (path: string): boolean =>
    /\.(ya?ml|json)$/.test(path) &&
    statOf(join(root, path))?.isFile() === true &&
    /^\s*"?harnesses"?:/m.test(readFileSync(join(root, path), 'utf8'));
  const [only, another] = (await repository.deletedSince(commit)).filter(isSpec);
  return another ? undefined : only;
}

/** Lends the base to `work`. Its files last no longer than that. */
export async function withBase<T>(candidate: Plan, options: BaseOptions, work: (base: Base) => Promise<T>): Promise<T> {
  const { set, env } = options;
  if (statOf(options.base)?.isFile())
    return work({ plan: await loadSpec(options.base, { set, env }), commit: null, findings: [] });

  const folder = realpathSync(dirname(candidate.path));
  const repository = await Repository.around(folder).catch(({ problems }: UsageError) => {
    const message = `--base ${options.base} is not a file, and ${problems[0]?.message}`;
    throw new UsageError({ message, fix: 'Give another spec file, or keep the spec in a git repository.' });
  });
  const [, ref = options.base, moved] = /^([^:]+):([^}]+)$/.exec(options.base) ?? [];
  const commit = await repository.commitOf(ref);
  if (!commit) throw await unknownRef(ref, repository);
  const isTrusted = options.trustBase || (await repository.isAncestorOfHead(commit));
  const fix = isTrusted ? undefined : await howToTrust(ref, repository);
  const changed = await repository.changedSince(commit);
  const name = relative(repository.root, join(folder, basename(candidate.path)));

  return Checkout.lend(repository, commit, changed, async (checkout) => {
    const former = moved ?? (await formerPath(name, commit, repository, checkout));
    if (former === undefined) {
      const message = `${ref} has no ${name}, so nothing was compared. If the spec was moved, give --base ${ref}:OLD_PATH.`;
      return work({ commit, findings: [{ code: 'no-base-spec', message }] });
    }
    const guard = fix ? guardFor(checkout, candidate, fix) : undefined;
    const copy = { root: checkout.root, of: repository.root, workingFolder: await checkout.workingFolder(repository) };
    const plan = await loadSpec(join(checkout.root, former), { set, env, guard, copy }).catch((error: unknown) => {
      throw error instanceof UsageError ? inCommit(error, ref, checkout) : error;
    });
    const findings = outsideFindings(plan, checkout);
    // Ignored files may hold keys, which are not for a base that is not trusted.
    if (isTrusted && plan.snapshot.fingerprints.length > 0)
      findings.push(...(await lendIgnoredData(checkout.root, repository.root, changed)));
    if (former !== name && !moved)
      findings.push({ code: 'spec-moved', message: `${ref} has no ${name}, so its ${former} is taken as the base.` });
    return work({ plan: fix ? confined(plan, fix) : plan, commit, changed, findings });
  });
}
