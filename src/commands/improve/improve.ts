// `improve`: search for a better harness, and then test it once on cases that the search never saw.

import { createTwoFilesPatch, OMIT_HEADERS } from 'diff';
import { stringify } from 'yaml';
import type { Summary } from '../../analysis/summary.ts';
import type { Model } from '../../models/types.ts';
import type { Plan, Variant } from '../../plan/plan.ts';
import { isAgentOrApp, promptedIn } from '../../plan/queries.ts';
import { missingKeys, needsKeys } from '../../run/keys.ts';
import type { RunOptions } from '../../run/run-plan.ts';
import { refuseBatches } from '../../run/run-race.ts';
import type { RunsFolder } from '../../store/folder.ts';
import { UsageError } from '../../system/errors.ts';
import { suggest } from '../../text/suggest.ts';
import { counted, listedNames } from '../../text/wording.ts';
import { lastingChanges } from './candidates.ts';
import type { HarnessDraft } from './draft.ts';
import { type HeldOut, heldOutResult } from './held-out.ts';
import { Lab } from './lab.ts';
import { type Round, Search } from './search.ts';
import { EditableSpec } from './spec-file.ts';
import { split } from './split.ts';

export const DEFAULT_TRIALS = 1000;
export const DEFAULT_ROUNDS = 3;
const FEWEST_TRIALS = 60;
/** Of the trials and of the money, the most that is kept for the test. */
const TEST_SHARE = 0.4;
/** With fewer held-out cases than this, the spec's repeats make up the number. More cases tell more than repeats do. */
const ENOUGH_CASES = 50;

export interface ImproveOptions extends Omit<RunOptions, 'fresh' | 'race' | 'maxTrials'> {
  /** A harness's name, or a variant's id. It can be left out where the spec has only one. */
  harness?: string;
  /** Where the spec will be saved. */
  output: string;
  trials?: number;
  rounds?: number;
  /** The name of the model that rewrites prompts. */
  proposer?: string;
  set?: string[];
}

export interface Improvement {
  harness: string;
  /** `unfinished`: errors, the budget or Ctrl-C left no answer. */
  result: 'better' | 'not better' | 'unfinished';
  /** The new harness's name in the spec that was written. */
  improved: string | null;
  simulated: boolean;
  cases: { study: number; race: number; held_out: number };
  rounds: Round[];
  changes: string[];
  /** From the original to the best that was found. */
  diff: string;
  held_out: HeldOut | null;
  trials: number;
  calls: Summary['calls'];
  spent_usd: number | null;
  errors: Summary['errors'];
  runs: string[];
}

function variantNamed({ variants }: Plan, wanted: string | undefined): Variant {
  const whole = variants.filter(({ info }) => !info.ablation);
  const found = whole.filter(({ info }) => wanted === undefined || info.id === wanted || info.name === wanted);
  if (found.length === 1) return found[0] as Variant;
  const ids = (found.length > 0 ? found : whole).map(({ info }) => info.id);
  throw new UsageError(
    found.length > 0
      ? {
          message: '`improve` starts from one harness',
          fix: `Name it with --harness: ${listedNames(ids)}. \`run --race\` finds the best of them.`,
        }
      : { message: `the spec has no harness \`${wanted}\``, fix: suggest(wanted ?? '', ids) },
  );
}

/** The one that is asked for, else `proposer`, the judge, or the harness's own model. An agent is not asked to write. */
function proposerFor({ models, scoring }: Plan, variant: Variant, name: string | undefined): Model | undefined {
  if (name !== undefined && !models.has(name))
    throw new UsageError({
      message: `--proposer ${name} is not a name under \`models\``,
      fix: suggest(name, models.keys()),
    });
  return (
    models.get(name ?? 'proposer') ?? [...scoring.judges, ...promptedIn(variant)].find((model) => !isAgentOrApp(model))
  );
}

/** Refuses a proposer that lacks its key, or a price for `--budget`, before any trial is paid for. */
async function requireUsable(proposer: Model, options: ImproveOptions): Promise<void> {
  if (proposer.missingKey !== undefined && needsKeys(options)) throw missingKeys([proposer]);
  if (options.budget !== undefined && !options.simulate)
    await (await import('../../calls/budget/budget.ts')).createBudget(options.budget, [proposer]);
}

function diffOf(before: HarnessDraft, after: HarnessDraft): string {
  const [was, is] = [before, after].map((draft) => stringify(draft, { lineWidth: 0 })) as [string, string];
  return was === is ? '' : createTwoFilesPatch('', '', was, is, '', '', { context: 2, headerOptions: OMIT_HEADERS });
}

/** `spec` is the text to save, where the result is better. */
export async function improve(
  plan: Plan,
  folder: RunsFolder,
  options: ImproveOptions,
): Promise<{ report: Improvement; spec?: string }> {
  const {
    budget,
    trials = budget === undefined ? DEFAULT_TRIALS : Infinity,
    rounds = DEFAULT_ROUNDS,
    notify = () => {},
  } = options;
  if (trials < FEWEST_TRIALS)
    throw new UsageError({
      message: `--trials ${trials} is too few for a race and a test`,
      fix: `Give ${FEWEST_TRIALS} or more.`,
    });
  const variant = variantNamed(plan, options.harness);
  refuseBatches({ ...plan, variants: [variant] });
  const proposer = proposerFor(plan, variant, options.proposer);
  if (proposer) await requireUsable(proposer, options);
  const file = new EditableSpec(plan, variant, options.set);
  await file.requireSameAt(options.output);

  const cases = split(plan.cases);
  const repeat = Math.min(plan.repeat, Math.ceil(ENOUGH_CASES / cases.heldOut.length));
  const heldOut = cases.heldOut.select({ limit: Math.max(1, Math.floor((TEST_SHARE * trials) / (2 * repeat))) });
  const lab = new Lab({ ...plan, variants: [variant] }, folder, options, { trials, usd: budget ?? Infinity });
  const kept = { trials: 2 * repeat * heldOut.length, usd: TEST_SHARE * (budget ?? 0) };
  const search = new Search({ file, lab, cases, repeat, rounds, proposer, kept, notify });
  const original = search.best;
  await search.run();

  const changes = lastingChanges(original.draft, search.best).map(({ description }) => description);
  const best = {
    ...search.best,
    name: file.freeName('improved'),
    description: `Found by improve: ${changes.join('; ')}.`,
  };
  let test: HeldOut | null = null;
  if (changes.length > 0 && !lab.isInterrupted) {
    notify(`Testing the best on ${counted(heldOut.length, 'held-out case')}.`);
    const [both, variants] = await search.load([original, best]);
    test = heldOutResult(await lab.run('test', both, variants, heldOut, repeat));
  }
  // Errors can fall on one side's hardest cases, so a test that has any gives no answer.
  const errors = test ? test.errors : search.errors;
  const hasAnswer =
    !lab.isInterrupted &&
    errors.length === 0 &&
    (test ? test.gain !== null : search.rounds.length > 0 || search.hadNothingToTry);
  const isBetter = hasAnswer && test?.better === true;
  const isSaved = isBetter && !options.simulate;
  const { used } = lab;
  const report: Improvement = {
    harness: variant.info.id,
    result: isBetter ? 'better' : hasAnswer ? 'not better' : 'unfinished',
    improved: isSaved ? best.name : null,
    simulated: options.simulate === true,
    cases: { study: cases.study.length, race: cases.race.length, held_out: heldOut.length },
    rounds: search.rounds,
    changes,
    diff: diffOf(original.draft, best.draft),
    held_out: test,
    trials: used.trials,
    calls: { sent: used.sent, cached: used.cached },
    spent_usd: used.usd,
    errors,
    runs: lab.runs,
  };
  return { report, spec: isSaved ? file.textFor(options.output, [best]) : undefined };
}
