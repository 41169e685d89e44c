// The CI check: did a change make any harness worse?

import { basename } from 'node:path';
import { flaggedTrials } from '../../analysis/findings/flags.ts';
import { sumOf } from '../../analysis/groups.ts';
import { harnessesOf } from '../../analysis/harness-trials.ts';
import { DEFAULT_TOLERANCE, MOST_MISSING } from '../../analysis/regression.ts';
import { snapshotFindings } from '../../analysis/snapshots.ts';
import { queueName } from '../../calls/queue/jobs.ts';
import { CaseList } from '../../datasets/list.ts';
import type { Plan, Variant } from '../../plan/plan.ts';
import { storeFor } from '../../run/session.ts';
import { loadSpec } from '../../spec/load.ts';
import { type Selection, select } from '../../spec/select.ts';
import type { RunsFolder } from '../../store/folder.ts';
import { UsageError } from '../../system/errors.ts';
import { isSameFile } from '../../system/paths.ts';
import { shellWord } from '../../text/shell.ts';
import { counted, listed } from '../../text/wording.ts';
import { type Base, type BaseOptions, withBase } from './base.ts';
import { changesOf } from './changes.ts';
import {
  columnAliasesForBoth,
  editedFileTest,
  gradingFindings,
  type SharedCases,
  shareCases,
} from './common-ground.ts';
import { countsCost, decide, type VerdictOptions } from './decide.ts';
import { withChangedPackages } from './dependencies.ts';
import { type Pairing, pairHarnesses } from './pairing.ts';
import { type CaseCounts, type CheckReport, type HarnessCheck, worstOf } from './report.ts';
import type { Pair, Stage } from './stage.ts';

export interface CheckOptions extends BaseOptions, VerdictOptions, Selection {
  /** Told of the spec and its base before anything is run. It may throw to call the check off. */
  onLoaded?(plans: Plan[]): void;
}

const NO_CASES = new CaseList(0, () => ({ id: '', fields: {} }));

/**
 * Where this is equal, two variants ask for the very same records, so there is no need to fetch them.
 * A step may pick its model by name, and a price can trip a gate.
 */
function conductOf({ info, models, gates }: Variant, withPrices: boolean): string {
  const cast = models.map(({ name, settings }) => [name, (withPrices || gates?.cost !== undefined) && settings.price]);
  return JSON.stringify([info.fingerprint, cast]);
}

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

/** The candidate's plan, but graded as the base grades. A change cannot weaken its own test by lowering `repeat`. */
function groundOf(
  base: Plan,
  candidate: Plan,
  shared: SharedCases,
  repeat = Math.max(base.repeat, candidate.repeat),
): Plan {
  const { scoring, composite, user, state = candidate.state } = base;
  if (Boolean(user) !== Boolean(candidate.user))
    throw new UsageError({
      message: `only the ${user ? 'base' : 'candidate'} has a \`user\`, so the two cannot be compared`,
      fix: 'Check the spec again once this change is on the base branch.',
    });
  const withColumnAliases = columnAliasesForBoth(base, candidate, shared);
  return {
    ...candidate,
    name: `${candidate.name} check`,
    scoring,
    user,
    state,
    composite,
    cases: shared.cases,
    withColumnAliases,
    repeat,
    // A check is about its own cases, and not about others like them.
    scope: 'suite',
    expect: [],
    findings: [],
  };
}

/** The verdict on a harness that was not run, or whose trials were the same on both sides. */
function withoutFigures(
  candidate: Variant,
  pairing: Pairing,
  { shared }: CaseCounts,
): Pick<HarnessCheck, 'verdict' | 'reason'> {
  const uncompared = (reason: string) => ({ verdict: 'uncompared', reason }) as const;
  if (pairing.baseOf.has(candidate.info.id))
    return shared > 0 ? { verdict: 'unchanged' } : uncompared('No case is shared with the base.');
  const possible = pairing.possibleBases(candidate).map(({ info }) => `\`${info.id}\``);
  if (possible.length > 0) {
    return uncompared(
      `The base has no such harness, and it is not clear whether it replaces ${listed(possible)}. ` +
        'Rename, remove and edit harnesses in separate changes.',
    );
  }
  return { verdict: 'added' };
}

/** A change must not get through by dropping or rewriting the cases that it fails. */
function withCasesLeftOut(
  check: Pick<HarnessCheck, 'verdict'>,
  { removed, changed }: CaseCounts,
  total: number,
): Pick<HarnessCheck, 'verdict' | 'reason'> {
  const leftOut = removed + changed;
  if (leftOut <= MOST_MISSING * total || ['regressed', 'uncompared'].includes(check.verdict)) return check;
  const reason = `${leftOut} of the base’s ${counted(total, 'case')} were removed or edited, so a loss on them would go unseen. Change the cases and the harnesses in separate steps.`;
  if (leftOut > total / 2) return { ...check, verdict: 'uncompared', reason };
  return check.verdict === 'inconclusive' ? check : { ...check, verdict: 'inconclusive', reason };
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
  const withPrices = countsCost(base ?? whole, options);
  const pairs = chosen.variants.flatMap((candidate): Pair[] => {
    const { id } = candidate.info;
    const earlier = pairing.baseOf.get(id);
    const differs = earlier && conductOf(earlier, withPrices) !== conductOf(candidate, withPrices);
    return differs ? [{ id, base: earlier, candidate }] : [];
  });
  const runs = base && pairs.length > 0 && cases.length > 0;
  if (runs && options.queue !== undefined && !options.simulate && !options.offline) requireDistinctQueues(pairs);
  // Where both have recorded the same call, the first answer stays in the cache, and later runs want the candidate's.
  if (runs) for (const plan of [chosen, base]) await storeFor(plan, folder, options);
  const { checks, stages = [] } = runs
    ? await decide(groundOf(base, chosen, shared, options.repeat), pairs, folder, options)
    : {};

  const edited = new Set(pairs.map(({ id }) => id));
  const harnesses = chosen.variants.map((candidate): HarnessCheck => {
    const { id } = candidate.info;
    const was = pairing.baseOf.get(id)?.info.id;
    const { file, line } = candidate.position();
    const found = checks?.get(id) ?? withoutFigures(candidate, pairing, counts);
    const check = edited.has(id) ? withCasesLeftOut(found, counts, base?.cases.length ?? 0) : found;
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

  const last = stages.at(-1);
  const command = `harnessbench check ${shellWord(whole.path)} --base ${shellWord(options.base)}`;
  return {
    name: whole.name,
    spec: whole.path,
    base: { given: options.base, commit },
    simulated: options.simulate === true,
    verdict: isAllNew ? 'uncompared' : worstOf(harnesses),
    tolerance: options.tolerance ?? DEFAULT_TOLERANCE,
    harnesses,
    cases: counts,
    ...(base
      ? changesOf(base, whole, pairing.renamed)
      : { spec_changes: [], file_changes: [{ path: basename(whole.path), kind: 'added' }] }),
    ...totalsOf(stages),
    findings: [
      ...findings,
      ...(base ? gradingFindings(base, chosen, counts) : []),
      ...(last
        ? snapshotFindings(
            [last.base, last.candidate].flatMap((side) => harnessesOf(side)),
            command,
          )
        : []),
      ...(stages[0] ? flaggedTrials({ harnesses: harnessesOf(stages[0].candidate) }) : []),
    ],
  };
}

/** Compares a spec with its base, and runs only the harnesses that changed. Throws a UsageError where it cannot. */
export async function checkSpec(path: string, folder: RunsFolder, options: CheckOptions): Promise<CheckReport> {
  const whole = await loadSpec(path, { set: options.set, env: options.env });
  const chosen = select(whole, options);
  return withBase(whole, options, (base) => compare(whole, chosen, base, folder, options));
}
