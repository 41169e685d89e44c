// A harness as it is written, which proposals edit.
import { isDeepStrictEqual } from 'node:util';
import { isRecord } from '../../language/json.ts';
import type { Plan, Variant } from '../../plan/plan.ts';
import type { HarnessSpec } from '../../shape/harness.ts';
import type { StepSpec } from '../../shape/step.ts';

export type HarnessDraft = Pick<HarnessSpec, 'output'> & { steps: Record<string, StepSpec> };

export interface Proposal {
  kind: 'rewrite' | 'examples' | 'cut' | 'model' | 'combined';
  /** Such as "cut the step `review`". */
  description: string;
  /** Changes a draft in place. It may be a later draft than the one that the proposal was made for. */
  edit(draft: HarnessDraft): void;
  /** Those that a combined proposal makes, in order. */
  parts?: Proposal[];
}

export interface NamedStep {
  /** With the names of the steps around it, such as `refine.draft`. */
  name: string;
  key: string;
  step: StepSpec;
  /** The harness or the step that holds it. */
  parent: HarnessDraft;
}

export const TEXTS = ['system', 'prompt'] as const;
const PLACEHOLDER = /(?<!\\)\{\{[^}]*\}\}+/g;

export const placeholdersIn = (text: string): string[] => text.match(PLACEHOLDER) ?? [];
export const paragraphsOf = (text: string): string[] => text.trim().split(/\n\s*\n/);

/** A model's or a case's text as a template that stands for just that text. */
export const asTemplate = (text: string): string => text.replaceAll('{{', '\\{{').replace(/^(?=file:\/\/)/, ' ');

export function stepsIn(parent: HarnessDraft, prefix = ''): NamedStep[] {
  return Object.entries(parent.steps).flatMap(([key, step]) => [
    { name: prefix + key, key, step, parent },
    ...(step.steps ? stepsIn(step as HarnessDraft, `${prefix + key}.`) : []),
  ]);
}

export const promptStepsIn = (draft: HarnessDraft): NamedStep[] =>
  stepsIn(draft).filter(({ step }) => step.prompt !== undefined);

/** An edit of one step, which does nothing to a draft that no longer has it. */
export function editStep(name: string, edit: (found: NamedStep) => void): Proposal['edit'] {
  return (draft) => {
    const found = stepsIn(draft).find((each) => each.name === name);
    if (found) edit(found);
  };
}

/** Prose that a prompt reads from `vars` is put in its place, so that it can be edited too. */
export function draftOf(plan: Plan, { info, vars }: Variant): HarnessDraft {
  const { steps = {}, output } = (plan.snapshot.resolved.harnesses as unknown as Record<string, HarnessDraft>)[
    info.name
  ] as HarnessDraft;
  const draft = JSON.parse(JSON.stringify({ steps, output }));
  for (const { step } of promptStepsIn(draft)) {
    for (const key of TEXTS) {
      if (step[key] === undefined) continue;
      step[key] = step[key].replace(/(?<!\\)\{\{\s*vars\.(\w+)\s*\}\}/g, (placeholder, name) => {
        const value = vars[name];
        return typeof value === 'string' && /\s/.test(value) ? asTemplate(value) : placeholder;
      });
    }
  }
  return draft;
}

/** What a harness that `extends` the first must say to become the second. */
export function changesBetween(before: object, after: object): Record<string, unknown> {
  const [was, is] = [before, after] as [Record<string, unknown>, Record<string, unknown>];
  const changed = Object.keys({ ...was, ...is }).filter((key) => !isDeepStrictEqual(was[key], is[key]));
  return Object.fromEntries(
    changed.map((key) => {
      const [old, now] = [was[key], is[key]];
      return [key, isRecord(old) && isRecord(now) ? changesBetween(old, now) : (now ?? null)];
    }),
  );
}
