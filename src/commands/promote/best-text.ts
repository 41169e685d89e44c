import { isEmpty } from '../../language/values.ts';
import { type HarnessInfo, type RunHeader, stepNames } from '../../results/run.ts';
import type { Trace } from '../../results/trace.ts';
import type { Trial } from '../../results/trial.ts';
import type { StoredRun } from '../../store/runs.ts';
import { UsageError } from '../../system/errors.ts';
import { suggest } from '../../text/suggest.ts';

interface Wanted {
  harness: string;
  /** A step's name, such as `refine.draft`, or its path, such as `refine#2.draft`. Default: the output. */
  step?: string;
  case?: string;
}

type ScoredTrial = Trial & { quality: number };

/** A step's whole name, and its path where one round or item is asked for. */
interface StepAddress {
  name: string;
  path?: string;
}

/** The variant with this id, or else all that have this name and lack no piece. */
function variantsCalled(wanted: string, { id, harnesses }: RunHeader): HarnessInfo[] {
  const exact = harnesses.filter((info) => info.id === wanted);
  const found = exact.length > 0 ? exact : harnesses.filter(({ name, ablation }) => name === wanted && !ablation);
  if (found.length > 0) return found;
  const known = harnesses.map((info) => info.id);
  throw new UsageError({ message: `${id} has no harness \`${wanted}\``, fix: suggest(wanted, known) });
}

function findStep({ harness, step }: Wanted, variants: HarnessInfo[]): StepAddress | undefined {
  const asked = step?.replace(/#\d+|\[\d+\]/g, '');
  if (!asked) return undefined;
  const known = variants.flatMap(({ graph }) => stepNames(graph));
  const name = known.includes(asked) ? asked : known.find((other) => other.endsWith(`.${asked}`));
  if (name) return { name, path: asked === step ? undefined : step };
  throw new UsageError({ message: `${harness} has no step \`${asked}\``, fix: suggest(asked, known) });
}

function deliveredTrials(run: StoredRun, variants: HarnessInfo[], caseId: string | undefined): ScoredTrial[] {
  const ids = new Set(variants.map((info) => info.id));
  const cases = new Set<string>();
  const trials: ScoredTrial[] = [];
  for (const trial of run.trials()) {
    cases.add(trial.case);
    const { harness, quality, outcome } = trial;
    const isWanted = ids.has(harness) && (caseId === undefined || caseId === trial.case);
    if (isWanted && quality !== null && outcome.status === 'delivered') trials.push({ ...trial, quality });
  }
  if (caseId === undefined || cases.has(caseId)) return trials;
  throw new UsageError({ message: `${run.header.id} has no case \`${caseId}\``, fix: suggest(caseId, cases) });
}

function bestFirst(a: ScoredTrial, b: ScoredTrial): number {
  return (
    b.quality - a.quality ||
    (a.tokens ?? 0) - (b.tokens ?? 0) ||
    a.repeat - b.repeat ||
    a.caseIndex - b.caseIndex ||
    a.harness.localeCompare(b.harness)
  );
}

/** Of a step that ran in several rounds or samples, the run nearest to what was delivered earned the score. */
function textOfStep(step: StepAddress, { output, steps }: Trace): string | undefined {
  const ran = steps.filter(({ name, path, skipped }) => !skipped && name === step.name && (step.path ?? path) === path);
  const source = steps
    .filter(({ text }) => text === output)
    .reduce((deepest, { path }) => (path.length > deepest.length ? path : deepest), '');
  const sharedStart = ({ path }: { path: string }): number =>
    [...`${path} `].findIndex((character, at) => character !== source[at]);
  return ran.toSorted((a, b) => sharedStart(a) - sharedStart(b)).at(-1)?.text;
}

/**
 * The text of a harness's best trial: the highest quality, then the fewest tokens, then the earliest.
 * Undefined where no trial delivered one.
 */
export function bestText(run: StoredRun, wanted: Wanted): { text: string; trial: ScoredTrial } | undefined {
  const variants = variantsCalled(wanted.harness, run.header);
  const step = findStep(wanted, variants);
  for (const trial of deliveredTrials(run, variants, wanted.case).sort(bestFirst)) {
    const trace = run.trace(trial)?.trace;
    const text = trace && (step ? textOfStep(step, trace) : trace.output);
    if (text !== undefined && !isEmpty(text)) return { text, trial };
  }
  return undefined;
}
