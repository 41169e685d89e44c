// Ollama drops the images of a request to a model that cannot see, and answers as if all were well.
import { CallError } from '../../system/errors.ts';
import type { Resources } from '../../system/resources.ts';
import { connectionsTo } from '../http/connections.ts';
import { getText } from '../http/get.ts';
import type { Endpoint, Model } from '../types.ts';
import { noImages } from './refusals.ts';

const TIMEOUT_MS = 10_000;

/** Throws where the server says that the model has no vision. One that cannot be asked, as behind some proxies, passes. */
export async function requireOllamaVision(model: Model, endpoint: Endpoint, resources: Resources): Promise<void> {
  const known = resources.of<{ capabilities?: string[] }>(`vision of ${model.identity}`, () => ({}));
  const { dispatcher } = connectionsTo(endpoint.origin, resources);
  const show = { ...endpoint, path: endpoint.path.replace(/\/(api|v1)\/.*/, '/api/show') };
  known.capabilities ??= await getText(dispatcher, show, TIMEOUT_MS, JSON.stringify({ model: model.model }))
    .then((text) => JSON.parse(text).capabilities)
    .catch(() => undefined);
  if (!known.capabilities || known.capabilities.includes('vision')) return;
  const { message, fix } = noImages(model);
  throw new CallError('request', `${message}. ${fix}`);
}
