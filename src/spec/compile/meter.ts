// `meter` names the models that an agent or a command may call. Its target is then a copy that carries them.

import { asText } from '../../language/json.ts';
import { quoted } from '../../language/values.ts';
import { PROVIDER_KEYS } from '../../models/providers.ts';
import type { Metering, Model } from '../../models/types.ts';
import type { ModelChoice } from '../../plan/plan.ts';
import type { Confinement } from '../../sandbox/types.ts';
import { ValueError } from '../../system/errors.ts';
import { digest } from '../../system/hash.ts';
import { redactValue } from '../../system/redact.ts';
import { suggest } from '../../text/suggest.ts';
import type { Site } from '../source/site.ts';
import type { Compilation, Context } from './context.ts';
import { modelById } from './model.ts';
import { asIs, BROKEN, fixed, template } from './value.ts';

function meteringOf(given: unknown, site: Site, compilation: Compilation): Metering | undefined {
  const declared = Object.keys(compilation.spec.value.models ?? {});
  const names = [...new Set([given].flat(2).map((name) => asText(name).trim()))];
  if (names.length === 0) throw new ValueError('`meter` lists no model', 'Name one under `models`, or remove it.');
  const models = names.flatMap((name) => {
    if (!name.includes(':') && !declared.includes(name))
      throw new ValueError(`there is no model ${quoted(name)} under \`models\``, suggest(name, declared));
    const model = name.includes(':') ? modelById(name, site, compilation) : compilation.models.get(name);
    if (model?.settings.meter !== undefined)
      throw new ValueError(`\`${name}\` has a \`meter\` of its own`, 'Name the model that the code should call.');
    if (model?.settings.batch)
      throw new ValueError(`running code cannot wait for a batch of \`${name}\``, 'Name a model without `batch`.');
    return model ?? [];
  });
  // The fault of a model that did not resolve has been noted.
  if (models.length < names.length) return undefined;
  const isList = Array.isArray(given);
  const parts = models.map((model) => [
    isList && model.name,
    model.identity,
    redactValue(model.sampling, model.secrets),
  ]);
  const secrets = [...compilation.models.values()].flatMap((model) => (model.agent ? [] : model.secrets));
  return { models, isList, identity: `meter=${digest(JSON.stringify(parts))}`, secrets };
}

function withMeter(agent: Model, meter: Metering): Model {
  if (!agent.agent) {
    const fix = 'It is for a `python:`, `js:` or `exec:` agent, and for a `run` step.';
    throw new ValueError(`\`meter\` has no meaning for ${agent.id}, which is not code that runs here`, fix);
  }
  if (meter.models.some(({ identity }) => identity === agent.identity))
    throw new ValueError(`\`${agent.name}\` cannot be its own \`meter\``, 'Name the model that the code should call.');
  const { missingKey, ...rest } = agent;
  // The code does without a provider's key, since the meter gives it one of its own.
  return { ...(PROVIDER_KEYS.has(missingKey ?? '') ? rest : agent), meter };
}

export function meteredCommand(confinement: Confinement, meter: Metering): Confinement & { meter: Metering } {
  return { ...confinement, missing: confinement.missing.filter((name) => !PROVIDER_KEYS.has(name)), meter };
}

/** Call it once all models have been resolved. */
export function meterAgents(compilation: Compilation): void {
  const { spec, models, problems } = compilation;
  for (const [name, site] of spec.at('models').entries()) {
    const agent = models.get(name);
    if (agent?.settings.meter === undefined) continue;
    problems.attempt(site.at('meter'), () => {
      const meter = meteringOf(agent.settings.meter, site.at('meter'), compilation);
      if (meter) models.set(name, withMeter(agent, meter));
    });
  }
}

/** A step's own `meter`. */
export function compileMeter(site: Site, context: Context): Metering | undefined {
  if (site.value === undefined) return undefined;
  const { compilation } = context;
  const given = template(site, context, asIs);
  if (given === BROKEN) return undefined;
  return compilation.problems.attempt(site, () => {
    if (given.fixed) return meteringOf(given.fixed.value, site, compilation);
    throw new ValueError('`meter` can depend on `vars` only', 'Use one step for each model, each with an `if`.');
  });
}

type Choice = Pick<ModelChoice, 'model' | 'candidates'>;

/** Gives the step's `meter` to the agent that it calls, in place of the agent's own. */
export function meterChoice(choice: Choice, site: Site, context: Context): Choice {
  const meter = compileMeter(site, context);
  if (!meter) return choice;
  // Of the models that a router may pick, only the agents are metered.
  const agents = choice.model.fixed ? choice.candidates : choice.candidates.filter(({ agent }) => agent);
  const copies = context.compilation.problems.attempt(
    site,
    () => new Map(agents.map((agent) => [agent, withMeter(agent, meter)])),
  );
  const metered = (model: Model): Model => copies?.get(model) ?? model;
  const { model } = choice;
  return {
    candidates: choice.candidates.map(metered),
    model: model.fixed
      ? fixed(metered(model.fixed.value))
      : { ...model, read: (scope, onMissing) => metered(model.read(scope, onMissing)) },
  };
}
