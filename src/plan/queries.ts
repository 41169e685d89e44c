// Questions about a loaded plan. They stand apart from the compiler, so that asking one does not load it.

import type { Case } from '../datasets/case.ts';
import type { Model } from '../models/types.ts';
import { meterOf } from './effects.ts';
import type { Graph, Plan, Scoring, Step, Variant } from './plan.ts';
import type { Rubric } from './rubric.ts';

/** An ablated verifier still hands its text on. */
export const stillRuns = (step: Step): boolean => !step.ablated || step.kind === 'verify';

/** Every step that can run, nested ones included. */
export function stepsOf(graph: Graph): Step[] {
  return graph.steps
    .filter((step) => !step.ablated)
    .flatMap((step) => ('graph' in step ? [step, ...stepsOf(step.graph)] : [step]));
}

/** An agent or an app, whose prompt says nothing of the model calls behind it. */
export const isAgentOrApp = ({ agent, app }: Model): boolean => Boolean(agent || app);

const withMetered = (model: Model): Model[] => [model, ...(model.meter?.models ?? [])];

/** The models that a step can call, itself or through the code that it meters. */
export function calledBy(step: Step): Model[] {
  if (step.kind === 'run') return meterOf({ target: step.confinement })?.models ?? [];
  const named = 'candidates' in step ? step.candidates.flatMap(withMetered) : [];
  return step.kind === 'verify' ? [...named, ...embeddersOf(step.rubric)] : named;
}

/** The models that its `prompt` and `run` steps can call. */
export function writersOf({ graph }: Variant): Model[] {
  return stepsOf(graph).flatMap((step) => (step.kind === 'verify' ? [] : calledBy(step)));
}

/** The models and agents that its `prompt` steps name. */
export function promptedIn({ graph }: Variant): Model[] {
  return stepsOf(graph).flatMap((step) => (step.kind === 'prompt' ? step.candidates : []));
}

/** The models that a graph may call, its verifiers' included. */
export function modelsIn(graph: Graph): Model[] {
  return [...new Set(stepsOf(graph).flatMap(calledBy))];
}

/** Whether its outputs were written elsewhere: it has no steps, and its `output` is a template over the case. */
export const isLogged = ({ graph }: Variant): boolean => graph.steps.length === 0;

/** Whether it has no latency, because some of its calls go in batches. */
export const isUntimed = ({ models }: Variant): boolean => models.some(({ settings }) => settings.batch);

/** The model that plays the user, if one does. */
function userModels({ user }: Plan): Model[] {
  return user && 'model' in user ? [user.model] : [];
}

/** The models that a plan may call, its judges and its user included. */
export function modelsOf(plan: Plan): Model[] {
  return [
    ...new Set([
      ...plan.variants.flatMap(({ models }) => models),
      ...plan.scoring.judges,
      ...[...plan.scoring.rubrics.values()].flatMap(embeddersOf),
      ...(plan.scoring.opponent?.models ?? []),
      ...userModels(plan).flatMap(withMetered),
    ]),
  ];
}

export function trialCount({ variants, cases, repeat }: Pick<Plan, 'variants' | 'cases' | 'repeat'>): number {
  return variants.length * cases.length * repeat;
}

export function rubricOf({ rubrics }: Scoring, item: Case): Rubric {
  return rubrics.get(item.rubric ?? '') as Rubric;
}

function embeddersOf({ criteria }: Rubric): Model[] {
  return criteria.flatMap((criterion) => (criterion.type === 'similar' && criterion.embedder) || []);
}

export function isJudged({ criteria }: Rubric): boolean {
  return criteria.some(({ type }) => type === 'judge' || type === 'pairwise');
}
