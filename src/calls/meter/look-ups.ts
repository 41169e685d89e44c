// What the vendors' clients ask beside their model calls. These cost nothing, so the meter answers them itself.
import { unescape as decodePath } from 'node:querystring';
import { estimateInput } from '../../models/cost.ts';
import type { Metering } from '../../models/types.ts';
import type { Incoming } from './incoming.ts';
import { readRequest } from './inner-request.ts';
import { modelNamed } from './model-choice.ts';

const MODELS_PATH = /^(?:\/v1\w*){0,2}\/models(?:\/(.*))?$/;

/** With the fields of OpenAI, Anthropic and Gemini, since the first two share a path. */
function entryOf(id: string): object {
  return {
    ...{ id, object: 'model', created: 0, owned_by: '' },
    ...{ type: 'model', display_name: id, created_at: '1970-01-01T00:00:00Z' },
    ...{ name: `models/${id}`, displayName: id, supportedGenerationMethods: ['generateContent', 'countTokens'] },
  };
}

/** The list of models, or the entry of one. Undefined for any other address. */
export function describeModels(metering: Metering, url = ''): object | undefined {
  const [isMatch, name] = MODELS_PATH.exec(url.split('?')[0] as string) ?? [];
  if (!isMatch) return undefined;
  if (name) {
    // Refuses a name that a call could not use either.
    modelNamed(metering, decodePath(name));
    return entryOf(decodePath(name));
  }
  const entries = metering.models.map(({ model }) => entryOf(model));
  return { object: 'list', data: entries, has_more: false, models: entries };
}

/** An estimate, since most servers cannot count ahead, and the code must get the same answer in each run. */
export async function countTokens(metering: Metering, incoming: Incoming): Promise<object> {
  const model = modelNamed(metering, incoming.model);
  const tokens = estimateInput(model, (await readRequest(model, incoming)).request);
  return incoming.api === 'gemini'
    ? { totalTokens: tokens }
    : { object: 'response.input_tokens', input_tokens: tokens };
}
