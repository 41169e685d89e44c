import { isRecord } from '../../../language/json.ts';
import { toList, toNumber } from '../../../language/values.ts';
import type { CommonStep } from '../../../plan/plan.ts';
import type { StepSpec } from '../../../shape/step.ts';
import { ValueError } from '../../../system/errors.ts';
import { whole } from '../../../text/wording.ts';
import { LIMITS } from '../../limits.ts';
import type { Site } from '../../source/site.ts';
import type { Context } from '../context.ts';
import { follow } from '../outline.ts';
import { expression, numberIn, optional, template } from '../value.ts';
import { within, withPrivateSteps } from '../visibility.ts';
import { fansOut, outlineOfStep } from './results.ts';

function toItems(value: unknown): unknown[] {
  const items = toList(value);
  if (items.length > LIMITS.fanOut)
    throw new ValueError(`${whole(items.length)} items are more than the limit of ${whole(LIMITS.fanOut)}`);
  return items;
}

/** The fan-out, and the context of each of its runs. */
export function compileFanOut(site: Site<StepSpec>, key: string, context: Context): [CommonStep['fanOut'], Context] {
  const { each, samples, best } = site.value;
  if (each !== undefined && samples !== undefined)
    throw new ValueError('a step has `each` or `samples`, not both', 'Nest one inside `steps`.', 'samples');
  if (!fansOut(site.value)) {
    if (best !== undefined)
      throw new ValueError('`best` needs `each` or `samples`', 'The `best` of a loop goes under `loop`.', 'best');
    return [undefined, context];
  }
  const count = numberIn(1, LIMITS.fanOut, true);
  const indexes = (value: unknown): unknown[] => Array.from({ length: count(value) }, (_, index) => index);
  const compileEach = typeof each === 'string' && !each.includes('{{') ? expression : template;
  const items =
    each === undefined
      ? template(site.at('samples'), context, indexes)
      : compileEach(site.at('each'), context, toItems);
  const [source, another] = items.references;
  const isPlainName = source && !another && source.text === String(each).trim();
  const known = items.fixed?.value ?? (isPlainName ? follow(context.outline, source.path).flat() : []);
  const isUniform = known.length > 0 && known.every(isRecord);
  const inside = within(context, { item: isUniform ? Object.assign({}, ...known) : null, index: 0 });

  // In `best`, the step's own name and `item` are the result of one run.
  const one = outlineOfStep({ ...site.value, each: undefined, samples: undefined }, context.compilation.spec.value);
  const visible = { ...(isRecord(one?.steps) && one.steps), [key]: one };
  const ranking = within(inside, { item: one, steps: { ...(context.outline.steps as object), ...visible } });
  const rank = withPrivateSteps(
    ranking,
    (step) => Object.hasOwn(visible, step),
    (own) => optional(expression, site.at('best'), own, toNumber),
  );
  return [{ kind: each === undefined ? 'samples' : 'each', items, best: rank }, inside];
}
