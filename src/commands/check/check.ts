// The CI check: did a change make any harness worse?

import { basename } from 'node:path';
import { sumOf } from '../../analysis/groups.ts';
import { DEFAULT_TOLERANCE } from '../../analysis/regression.ts';
import { queueName } from '../../calls/queue/jobs.ts';
import { CaseList } from '../../datasets/list.ts';
import type { Plan } from '../../plan/plan.ts';
import { storeFor } from '../../run/session.ts';
import { loadSpec } from '../../spec/load.ts';
import { type Selection, select } from '../../spec/select.ts';
import type { RunsFolder } from '../../store/folder.ts';
import { UsageError } from '../../system/errors.ts';
import { isSameFile } from '../../system/paths.ts';
import { shellWord } from '../../text/shell.ts';
import { type Base, type BaseOptions, withBase } from './base.ts';
import { changesOf } from './changes.ts';
import { editedFileTest, groundOf, shareCases } from './common-ground.ts';
import { countsCost, decide, type VerdictOptions } from './decide.ts';
import { withChangedPackages } from './dependencies.ts';
import { gradingFindings, stageFindings } from './findings.ts';
import { editedPairs, pairHarnesses } from './pairing.ts';
import { type CheckReport, type HarnessCheck, worstOf } from './report.ts';
import type { Pair, Stage } from './stage.ts';
import { withCasesLeftOut, withoutFigures } from './unmeasured.ts';

export interface CheckOptions extends BaseOptions, VerdictOptions, Selection {
  /** Told of the spec and its base before anything is run. It may throw to call the check off. */
  onLoaded?(plans: Plan[]): void;
}

const NO_CASES = new CaseList(0, () => ({ id: '', fields: {} }));

/** A worker calls its own address, so both sides of a model that only moved would be answered from one place. */
function requireDistinctQueues(pairs: Pair[]): void {
  const identities = new Map<string, string>();
  for (const target of pairs.flatMap(({ base, candidate }) => [...base.models, ...candidate.models])) {
    const queue = queueName('', { kind: 'model', target });
    if ((identities.get(queue) ?? target.identity) !== target.identity) {
      throw new UsageError({
        message: `the address of the model \`${target.name}\` changed, which workers cannot test, since each uses its own`,
        fix: 'Check this change without --queue.',
      });
    }
    identities.set(queue, target.identity);
  }
}

function totalsOf(
  stages: Stage[],
): Pick<CheckReport, 'complete' | 'calls' | 'spent_usd' | 'errors' | 'trials' | 'stopped' | 'scale' | 'runs'> {
  const summaries = stages.map(({ summary }) => summary);
  const shown = summaries.findLast(({ complete }) => !complete) ?? summaries.at(-1);
  return {
    complete: shown?.complete ?? true,
    stopped: shown?.stopped ?? null,
    trials: shown?.trials ?? { planned: 0, scored: 0, errors: 0 },
    errors: shown?.errors ?? [],
    scale: shown?.scale ?? null,
    calls: { sent: sumOf(summaries, ({ calls }) => calls.sent), cached: sumOf(summaries, ({ calls }) => calls.cached) },
    spent_usd: summaries.some(({ spent_usd }) => spent_usd === null)
      ? null
      : sumOf(summaries, ({ spent_usd }) => spent_usd ?? 0),
    runs: summaries.map(({ run }) => run),
  };
}

async function compare(
  whole: Plan,
  chosen: Plan,
  { plan: base, commit, changed = [], findings }: Base,
  folder: RunsFolder,
  options: CheckOptions,
): Promise<CheckReport> {
  options.onLoaded?.(base ? [whole, base] : [whole]);
  if (base && isSameFile(base.path, whole.path))
    throw new UsageError({
      message: 'the base is the spec itself',
      fix: 'Give a git ref such as HEAD, or another spec file.',
    });
  const pairing = pairHarnesses(base?.variants ?? [], whole.variants);
  const shared = shareCases(base?.cases ?? NO_CASES, whole.cases, chosen.cases, base && editedFileTest(base, whole));
  const { cases, counts } = shared;
  const pairs = editedPairs(chosen.variants, pairing, countsCost(base ?? whole, options));
  const runs = base && pairs.length > 0 && cases.length > 0;
  if (runs && options.queue !== undefined && !options.simulate && !options.offline) requireDistinctQueues(pairs);
  // Where both have recorded the same call, the first answer stays in the cache, and later runs want the candidate's.
  if (runs) for (const plan of [chosen, base]) await storeFor(plan, folder, options);
  const { checks, stages = [] } = runs
    ? await decide(groundOf(base, chosen, shared, options.repeat), pairs, folder, options)
    : {};

  const { tolerance = DEFAULT_TOLERANCE } = options;
  const edited = new Set(pairs.map(({ id }) => id));
  const harnesses = chosen.variants.map((candidate): HarnessCheck => {
    const { id } = candidate.info;
    const was = pairing.baseOf.get(id)?.info.id;
    const { file, line } = candidate.position();
    const found = checks?.get(id) ?? withoutFigures(candidate, pairing, counts);
    const check = edited.has(id) ? withCasesLeftOut(found, counts, base?.cases.length ?? 0, tolerance) : found;
    return {
      id,
      was: was === id ? undefined : was,
      ...check,
      ...withChangedPackages(candidate, check, changed),
      at: { file, line },
    };
  });
  const isAllNew = harnesses.every(({ verdict }) => verdict === 'added');
  if (!options.only?.length)
    for (const { info } of pairing.removed) harnesses.push({ id: info.id, verdict: 'removed' });

  const command = `harnessbench check ${shellWord(whole.path)} --base ${shellWord(options.base)}`;
  return {
    name: whole.name,
    spec: whole.path,
    base: { given: options.base, commit },
    simulated: options.simulate === true,
    verdict: isAllNew ? 'uncompared' : worstOf(harnesses),
    tolerance,
    harnesses,
    cases: counts,
    ...(base
      ? changesOf(base, whole, pairing.renamed)
      : { spec_changes: [], file_changes: [{ path: basename(whole.path), kind: 'added' }] }),
    ...totalsOf(stages),
    findings: [...findings, ...(base ? gradingFindings(base, chosen, counts) : []), ...stageFindings(stages, command)],
  };
}

/** Compares a spec with its base, and runs only the harnesses that changed. Throws a UsageError where it cannot. */
export async function checkSpec(path: string, folder: RunsFolder, options: CheckOptions): Promise<CheckReport> {
  const whole = await loadSpec(path, { set: options.set, env: options.env });
  const chosen = select(whole, options);
  return withBase(whole, options, (base) => compare(whole, chosen, base, folder, options));
}
