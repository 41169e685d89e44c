import { asText } from '../../../language/json.ts';
import { quoted } from '../../../language/values.ts';
import type { Model } from '../../../models/types.ts';
import type { ModelChoice, Value } from '../../../plan/plan.ts';
import type { Sampling } from '../../../shape/model.ts';
import type { StepSpec } from '../../../shape/step.ts';
import { ValueError } from '../../../system/errors.ts';
import { suggest } from '../../../text/suggest.ts';
import { Site } from '../../source/site.ts';
import type { Context } from '../context.ts';
import { meterChoice } from '../meter.ts';
import { fingerprintOfModel, modelById } from '../model.ts';
import { asIs, BROKEN, fixed, numberIn, template } from '../value.ts';

function toDetail(value: unknown): unknown {
  if (value === 'low' || value === 'high') return value;
  throw new ValueError(`\`image_detail\` is \`low\` or \`high\`, not ${quoted(value)}`);
}

const SAMPLING: Record<keyof Sampling, (value: unknown) => unknown> = {
  temperature: numberIn(0, Infinity),
  top_p: numberIn(0, 1),
  max_tokens: numberIn(1, Infinity, true),
  seed: numberIn(-Infinity, Infinity, true),
  stop: asIs,
  reasoning: asIs,
  image_detail: toDetail,
  extra: asIs,
};
export const MODEL_KEYS = ['model', 'meter', ...Object.keys(SAMPLING)];

function compileOverrides(site: Site<StepSpec>, context: Context): Value<Sampling> {
  const parts = Object.entries(SAMPLING)
    .filter(([key]) => key in site.value)
    .map(
      ([key, convert]) =>
        [key, template(site.at(key), context, (value) => (value === null ? undefined : convert(value)))] as const,
    );
  const read: Value<Sampling>['read'] = (scope, onMissing) =>
    Object.fromEntries(
      parts.map(([key, part]) => [key, part.read(scope, onMissing)]).filter(([, value]) => value !== undefined),
    );
  return parts.every(([, part]) => part.fixed)
    ? fixed(read({}))
    : { read, references: parts.flatMap(([, part]) => part.references) };
}

/** `isCalled` is false for a verifier that has nothing for a model to judge. */
export function compileModelChoice(site: Site<StepSpec>, context: Context, isCalled = true): ModelChoice {
  const { models, spec, judges, problems } = context.compilation;
  const given = site.at('model');
  const overrides = compileOverrides(site, context);
  if (!isCalled && given.value === undefined) return { model: BROKEN, candidates: [], overrides };

  const declared = Object.keys(spec.value.models ?? {});
  const name = template(new Site(given.value ?? 'default', given.origin), context, (value) => asText(value).trim());
  const pick = (chosen: string, among: string[]): Model => {
    if (among.includes(chosen)) return models.get(chosen) as Model;
    const fix = given.value === undefined ? 'Add it, or give this step a `model`.' : suggest(chosen, among);
    throw new ValueError(`there is no model ${quoted(chosen)} under \`models\``, fix);
  };

  let choice: Pick<ModelChoice, 'model' | 'candidates'>;
  if (name.fixed) {
    const id = name.fixed.value;
    const model = problems.attempt(given, () =>
      id.includes(':') ? modelById(id, given, context.compilation) : pick(id, declared),
    );
    choice = model ? { model: fixed(model), candidates: [model] } : { model: BROKEN, candidates: [] };
  } else {
    // A name that a case or a router picks can be any but a judge's.
    const among = declared.filter((other) => !judges.includes(other) || spec.value.judge?.allow_self);
    const model: Value<Model> = {
      references: name.references,
      read: (scope, onMissing) => pick(name.read(scope, onMissing), among),
    };
    choice = { model, candidates: name === BROKEN ? [] : among.flatMap((other) => models.get(other) ?? []) };
  }
  if (!isCalled) return { ...choice, candidates: [], overrides };
  choice = meterChoice(choice, site.at('meter'), context);
  context.uses.push(...choice.candidates.map(fingerprintOfModel));
  return { ...choice, overrides };
}
