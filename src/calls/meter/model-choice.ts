// Which of the meter's models a call goes to.
import type { Metering, Model } from '../../models/types.ts';
import { MeterRefusal } from './refusal.ts';

const embedders = new WeakMap<Model, Map<string, Model>>();

/** The embedding model of that name at the same server. The spec's price and settings are for the other model. */
function embedderBeside(model: Model, name: string): Model {
  const known = embedders.get(model) ?? new Map<string, Model>();
  embedders.set(model, known);
  if (!known.has(name)) {
    const id = `${model.provider}:${name}`;
    const { price, ...settings } = model.settings;
    const isFree = price?.input === 0;
    // Gemini has the model's name in the path.
    const path = model.endpoint?.path.replace(
      /\/(?:models|tunedModels)\/[^/]+(?=:\w+(?:\?|$))/,
      `/models/${encodeURIComponent(name)}`,
    );
    known.set(name, {
      ...model,
      id,
      model: name,
      endpoint: model.endpoint && { ...model.endpoint, path: path as string },
      identity: model.identity.replace(/^\S+/, () => id),
      settings: isFree ? model.settings : settings,
    });
  }
  return known.get(name) as Model;
}

const namesOf = ({ name, model, id }: Model): string[] => [name, model, id];

/** The model that a call goes to, where the code asks for that name. */
export function modelNamed({ models, isList }: Metering, asked: string, isEmbedding = false): Model {
  const named = models.find(({ name }) => name === asked) ?? models.find((model) => namesOf(model).includes(asked));
  if (named) return named;
  const only = models[0] as Model;
  if (!isList) return isEmbedding && asked ? embedderBeside(only, asked) : only;
  const allowed = models.map(({ name, model }) => (name === model ? name : `${name} (${model})`)).join(', ');
  throw new MeterRefusal(
    404,
    `The model \`${asked.slice(0, 200)}\` is not in \`meter\`, which lists ${allowed}.`,
    'model_not_found',
  );
}
