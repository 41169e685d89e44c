import type { ModelChoice } from '../../plan/plan.ts';
import type { Judge } from '../../scoring/judge.ts';
import type { Sampling } from '../../shape/model.ts';
import type { Activity } from '../activity.ts';

const ORDER = ['temperature', 'top_p', 'max_tokens', 'seed', 'stop', 'reasoning', 'image_detail', 'extra'];

/** The step's model and sampling settings. The settings are sorted, because their order is part of the cache key. */
export function chooseModel(choice: ModelChoice, activity: Activity): Judge {
  const model = activity.read(choice.model);
  const overrides = activity.read(choice.overrides);
  if (Object.keys(overrides).length === 0) return { model, sampling: model.sampling };
  const merged: Sampling = { ...model.sampling, ...overrides };
  if (merged.extra) merged.extra = { ...model.sampling.extra, ...overrides.extra };
  return {
    model,
    sampling: Object.fromEntries(Object.entries(merged).sort(([a], [b]) => ORDER.indexOf(a) - ORDER.indexOf(b))),
  };
}
