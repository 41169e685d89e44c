import type { Trial } from '../engine/trial.ts';
import { UsageError } from '../errors.ts';
import { isEmpty } from '../spec/values.ts';
import type { StoredRun } from '../store/runs.ts';
import { suggest } from '../suggest.ts';

export interface Wanted {
  harness: string;
  /** A step's name, such as `refine.draft`, or its path, such as `refine#2.draft`. Default: the output. */
  step?: string;
  case?: string;
}

function stepNames(nodes: StoredRun['header']['harnesses'][number]['graph'], prefix = ''): string[] {
  return nodes.flatMap(({ name, children = [] }) => [prefix + name, ...stepNames(children, `${prefix + name}.`)]);
}

/**
 * The text of a harness's best trial: the highest quality, then the fewest tokens, then the earliest.
 * Undefined where no trial delivered one.
 */
export function bestText(
  run: StoredRun,
  wanted: Wanted,
): { text: string; trial: Trial & { quality: number } } | undefined {
  const { id, harnesses } = run.header;
  const variants = harnesses.filter((info) => info.id === wanted.harness);
  if (variants.length === 0)
    variants.push(...harnesses.filter(({ name, ablation }) => name === wanted.harness && !ablation));
  if (variants.length === 0)
    throw new UsageError({
      message: `${id} has no harness \`${wanted.harness}\``,
      fix: suggest(
        wanted.harness,
        harnesses.map((info) => info.id),
      ),
    });
  const known = variants.flatMap(({ graph }) => stepNames(graph));
  const asked = wanted.step?.replace(/#\d+|\[\d+\]/g, '');
  const step = asked && (known.includes(asked) ? asked : known.find((name) => name.endsWith(`.${asked}`)));
  if (asked && !step)
    throw new UsageError({ message: `${wanted.harness} has no step \`${asked}\``, fix: suggest(asked, known) });

  const ids = new Set(variants.map((info) => info.id));
  const cases = new Set<string>();
  const trials: (Trial & { quality: number })[] = [];
  for (const trial of run.trials()) {
    cases.add(trial.case);
    const { harness, quality, outcome } = trial;
    if (
      ids.has(harness) &&
      quality !== null &&
      outcome.status === 'delivered' &&
      (wanted.case ?? trial.case) === trial.case
    )
      trials.push({ ...trial, quality });
  }
  if (wanted.case !== undefined && !cases.has(wanted.case))
    throw new UsageError({ message: `${id} has no case \`${wanted.case}\``, fix: suggest(wanted.case, cases) });
  trials.sort(
    (a, b) =>
      b.quality - a.quality ||
      (a.tokens ?? 0) - (b.tokens ?? 0) ||
      a.repeat - b.repeat ||
      a.caseIndex - b.caseIndex ||
      a.harness.localeCompare(b.harness),
  );

  for (const trial of trials) {
    const { output, steps } = run.trace(trial)?.trace ?? { output: '', steps: [] };
    const ran = steps.filter(
      ({ name, path, skipped }) => !skipped && name === step && (asked === wanted.step || path === wanted.step),
    );
    // Of a step that ran in several rounds or samples, the run nearest to what was delivered earned the score.
    const source = steps
      .filter(({ text }) => text === output)
      .reduce((deepest, { path }) => (path.length > deepest.length ? path : deepest), '');
    const nearness = ({ path }: { path: string }): number =>
      [...`${path} `].findIndex((character, at) => character !== source[at]);
    const text = step ? ran.toSorted((a, b) => nearness(a) - nearness(b)).at(-1)?.text : output;
    if (!isEmpty(text)) return { text: text as string, trial };
  }
  return undefined;
}
