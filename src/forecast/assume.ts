// A plan in which every branch past a cache miss goes the cheapest way, or the dearest.
import type { Graph, Plan, Rubric, Step, Value } from '../spec/plan.ts';

export type Extreme = 'least' | 'most';

/** The length of a list that a model has yet to write. */
export const ASSUMED_ITEMS = 10;

export interface Guessing {
  extreme: Extreme;
  /** Whether the trial has passed a call that is not cached, so that what its steps read is made up. */
  isGuessing(): boolean;
  assumed(what: 'items'): void;
}

function forced<T>(value: Value<T>, guessing: Guessing, assumed: () => T): Value<T> {
  if (!value.references.some(({ path: [root] }) => root === 'steps' || root === 'previous' || root === 'item'))
    return value;
  return { ...value, read: (scope, onMissing) => (guessing.isGuessing() ? assumed() : value.read(scope, onMissing)) };
}

/** A failed required check spares the judge. */
function assumeRubric(rubric: Rubric, { extreme, isGuessing }: Guessing): Rubric {
  if (extreme === 'least') return rubric;
  const criteria = rubric.criteria.map((criterion) => ({
    ...criterion,
    get required() {
      return criterion.required && !isGuessing();
    },
  }));
  return { ...rubric, criteria };
}

function assumeStep(step: Step, guessing: Guessing): Step {
  const isMost = guessing.extreme === 'most';
  const { condition, fanOut } = step;
  const items = (): unknown[] => {
    guessing.assumed('items');
    return isMost ? Array.from({ length: ASSUMED_ITEMS }, (_, index) => `item ${index}`) : [];
  };
  const assumed: Step = {
    ...step,
    condition: condition && { ...condition, ...forced(condition, guessing, () => isMost) },
    // A list of other steps' results has its length already.
    fanOut: fanOut && {
      ...fanOut,
      items: fanOut.items.references.some(({ path }) => path.includes('items'))
        ? fanOut.items
        : forced(fanOut.items, guessing, items),
    },
    get enforce() {
      return step.enforce && !(isMost && guessing.isGuessing());
    },
  };
  if ('model' in assumed && assumed.candidates.length > 1)
    assumed.model = forced(assumed.model, guessing, () => assumed.candidates[0] as (typeof assumed.candidates)[0]);
  if (assumed.kind === 'verify') assumed.rubric = assumeRubric(assumed.rubric, guessing);
  if ('graph' in assumed) assumed.graph = assumeGraph(assumed.graph, guessing);
  if (assumed.kind === 'steps' && assumed.loop?.until)
    assumed.loop = { ...assumed.loop, until: forced(assumed.loop.until, guessing, () => !isMost) };
  return assumed;
}

function assumeGraph(graph: Graph, guessing: Guessing): Graph {
  return { ...graph, steps: graph.steps.map((step) => assumeStep(step, guessing)) };
}

export function assume(plan: Plan, guessing: Guessing): Plan {
  const rubrics = new Map([...plan.scoring.rubrics].map(([key, rubric]) => [key, assumeRubric(rubric, guessing)]));
  const variants = plan.variants.map((variant) => ({ ...variant, graph: assumeGraph(variant.graph, guessing) }));
  return { ...plan, variants, scoring: { ...plan.scoring, rubrics } };
}
