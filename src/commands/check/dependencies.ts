// A commit does not hold its installed packages, so the base runs on today's, and a change to them is not compared.
// Nor is a change to a committed `.env`, since both sides get today's environment.
import { basename, resolve } from 'node:path';
import type { Variant } from '../../plan/plan.ts';
import { stepsOf } from '../../plan/queries.ts';
import { withSlashes } from '../../system/paths.ts';
import { listed } from '../../text/wording.ts';
import type { HarnessCheck } from './report.ts';

const LOCKFILE =
  /^(package-lock\.json|npm-shrinkwrap\.json|pnpm-lock\.yaml|(yarn|bun|uv|poetry|pdm|Pipfile)\.lock|bun\.lockb|requirements[\w.-]*\.txt)$/;
const MANIFEST = /^(package\.json|pyproject\.toml|Pipfile)$/;

function runsOwnCode({ models, graph }: Variant): boolean {
  const isOwnCode = (step: ReturnType<typeof stepsOf>[number]): boolean =>
    step.kind === 'run'
      ? !step.confinement.sandboxed
      : step.kind === 'prompt' && step.tools.some((tool) => tool.unconfined);
  return models.some(({ agent }) => agent) || stepsOf(graph).some(isOwnCode);
}

/** What takes the place of a harness's verdict where its packages or `.env` changed. `changed` are the files that git lists. */
export function withChangedPackages(
  variant: Variant,
  { verdict }: Pick<HarnessCheck, 'verdict'>,
  changed: string[],
): Pick<HarnessCheck, 'verdict' | 'reason'> | undefined {
  const lockfiles = changed.filter((path) => LOCKFILE.test(basename(path)));
  const isOpen = verdict === 'unchanged' || verdict === 'pass' || verdict === 'inconclusive';
  const settings = changed.find((path) => withSlashes(resolve('.env')).endsWith(`/${path}`));
  if (settings && isOpen)
    return {
      verdict: changed.length === 1 || verdict === 'unchanged' ? 'uncompared' : 'inconclusive',
      reason: `${settings} changed, but both sides ran with today’s variables. To compare a setting, write it in the spec or in a file that the code reads.`,
    };
  if (lockfiles.length === 0 || !isOpen || !runsOwnCode(variant)) return undefined;
  const isAllThatChanged = changed.every((path) => lockfiles.includes(path) || MANIFEST.test(basename(path)));
  return {
    verdict: isAllThatChanged ? 'uncompared' : 'inconclusive',
    reason:
      `${listed(lockfiles)} changed, but both sides ran on the packages that are installed now. ` +
      'To compare them, install the base in another folder (`git worktree add`), and give its spec file as --base.',
  };
}
