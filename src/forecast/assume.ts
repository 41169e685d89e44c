// A plan in which every branch past a cache miss goes the cheapest way, or the dearest.

import { widthOf } from '../engine/schedule.ts';
import { readPath, type Scope } from '../language/values.ts';
import type { Model } from '../models/types.ts';
import type { Graph, GroupStep, Plan, Step, User, Value } from '../plan/plan.ts';
import type { Rubric } from '../plan/rubric.ts';
import { ValueError } from '../system/errors.ts';
import { computed, filled, lengthened, madeUp, madeUpFrom } from './made-up.ts';

type FanOut = NonNullable<Step['fanOut']>;
type Loop = NonNullable<GroupStep['loop']>;

export type Extreme = 'least' | 'most';

/** The length of a list, or the number of rounds, that a model has yet to write. */
export const ASSUMED_ITEMS = 10;

/** Each step under way takes memory, and a forecast gains nothing from running many together. */
const STEPS_AT_ONCE = 500;

export interface Guessing {
  extreme: Extreme;
  /** Whether the trial has passed a call that is not cached, so that what its steps read is made up. */
  isGuessing(): boolean;
  assumed(what: 'items'): void;
  /** The cheapest of the models, or the dearest. */
  pick(models: Model[]): Model;
}

/** A value that reads other steps' results gives `assumed` once those are made up. */
function forced<T>(value: Value<T>, guessing: Guessing, assumed: (scope: Scope) => T): Value<T> {
  if (!value.references.some(({ path: [root] }) => root === 'steps' || root === 'previous' || root === 'item'))
    return value;
  return {
    ...value,
    read: (scope, onMissing) => (guessing.isGuessing() ? assumed(scope) : value.read(scope, onMissing)),
  };
}

function attempted<T>(value: Value<T>, scope: Scope): T | undefined {
  try {
    return value.read(scope);
  } catch (error) {
    if (error instanceof ValueError) return undefined;
    throw error;
  }
}

/** A failed required check spares the judge, and so does an `extract` that finds nothing. */
function assumeRubric(rubric: Rubric, { extreme, isGuessing }: Guessing): Rubric {
  if (extreme === 'least') return rubric;
  const criteria = rubric.criteria.map((criterion) => ({
    ...criterion,
    get required() {
      return criterion.required && !isGuessing();
    },
    get extract() {
      return isGuessing() ? undefined : criterion.extract;
    },
  }));
  return { ...rubric, criteria };
}

function assumeFanOut(fanOut: FanOut, guessing: Guessing): FanOut {
  const isMost = guessing.extreme === 'most';
  const { items, best } = fanOut;
  const assumedItems = (scope: Scope): unknown[] => {
    const unknown = madeUpFrom(items, scope, true);
    // What is made of other steps' results is as long as their list, unless it is filtered.
    const [source] = items.references.flatMap(({ path }) =>
      path.includes('items') ? [readPath(scope, path.slice(0, path.indexOf('items') + 1))] : [],
    );
    if (Array.isArray(source)) {
      const given = attempted(items, scope) ?? [];
      return isMost && unknown && given.length < source.length ? source : given;
    }
    guessing.assumed('items');
    return isMost ? Array.from({ length: ASSUMED_ITEMS }, (_, index) => madeUp(`${unknown}${index}`)) : [];
  };
  return { ...fanOut, items: forced(items, guessing, assumedItems), best: best && forced(best, guessing, () => 0) };
}

function assumeLoop({ max, until, best }: Loop, guessing: Guessing): Loop {
  const isMost = guessing.extreme === 'most';
  const rounds = (): number => {
    guessing.assumed('items');
    return isMost ? ASSUMED_ITEMS : 1;
  };
  return {
    max: forced(max, guessing, (scope) => attempted(max, scope) ?? rounds()),
    until: until && forced(until, guessing, () => !isMost),
    best: best && forced(best, guessing, () => 0),
  };
}

function assumeStep(step: Step, guessing: Guessing): Step {
  const isMost = guessing.extreme === 'most';
  const { condition, fanOut } = step;
  const assumed: Step = {
    ...step,
    condition: condition && { ...condition, ...forced(condition, guessing, () => isMost) },
    fanOut: fanOut && {
      ...assumeFanOut(fanOut, guessing),
      atOnce: Math.ceil(STEPS_AT_ONCE / ('graph' in step ? widthOf(step.graph) : 1)),
    },
    get enforce() {
      return step.enforce && !(isMost && guessing.isGuessing());
    },
  };
  if ('model' in assumed && assumed.candidates.length > 0) {
    const model = guessing.pick(assumed.candidates);
    assumed.model = forced(assumed.model, guessing, () => model);
  }
  if (assumed.kind === 'prompt' && assumed.attach) {
    // A made-up reply names no file, but the call that follows it must still be counted.
    const { attach } = assumed;
    assumed.attach = { ...attach, ...forced(attach, guessing, (scope) => attempted(attach, scope) ?? []) };
  }
  if (assumed.kind === 'verify') assumed.rubric = assumeRubric(assumed.rubric, guessing);
  if ('graph' in assumed) assumed.graph = assumeGraph(assumed.graph, guessing);
  if (assumed.kind === 'steps' && assumed.loop) assumed.loop = assumeLoop(assumed.loop, guessing);
  if (!isMost) return assumed;

  if (assumed.kind === 'prompt') {
    assumed.prompt &&= lengthened(assumed.prompt);
    assumed.system &&= lengthened(assumed.system);
  }
  if (assumed.kind === 'verify') assumed.text = lengthened(assumed.text);
  if (assumed.kind === 'compute') assumed.expression = computed(assumed.expression);
  if (assumed.kind === 'use') assumed.vars = filled(assumed.vars);
  return assumed;
}

function assumeGraph({ steps, output, outer }: Graph, guessing: Guessing): Graph {
  return {
    steps: steps.map((step) => assumeStep(step, guessing)),
    output: Array.isArray(output) || guessing.extreme === 'least' ? output : lengthened(output),
    outer,
  };
}

/** A model that plays the user stops after one turn, or after the last that it may take. */
function assumeUser(user: User, { extreme, isGuessing }: Guessing): User {
  if ('script' in user) return user;
  const last = extreme === 'most' ? user.maxTurns : 1;
  return { ...user, isStop: (said, turns) => user.isStop(said, turns) || (isGuessing() && turns >= last) };
}

export function assume(plan: Plan, guessing: Guessing): Plan {
  const rubrics = new Map([...plan.scoring.rubrics].map(([key, rubric]) => [key, assumeRubric(rubric, guessing)]));
  const variants = plan.variants.map((variant) => ({ ...variant, graph: assumeGraph(variant.graph, guessing) }));
  const given = plan.scoring.opponent;
  const opponent =
    given && (variants[plan.variants.indexOf(given)] ?? { ...given, graph: assumeGraph(given.graph, guessing) });
  return {
    ...plan,
    variants,
    user: plan.user && assumeUser(plan.user, guessing),
    scoring: { ...plan.scoring, rubrics, opponent },
  };
}
