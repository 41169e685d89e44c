// Ollama's replies name only the tag, which `ollama pull` or `ollama create` can point at new weights.
import type { Resources } from '../system/resources.ts';
import { connectionsTo } from './http/connections.ts';
import { getText } from './http/get.ts';
import type { Endpoint, Model } from './types.ts';

const TIMEOUT_MS = 5000;
/** A long run or a worker must notice new weights, without a look-up for every call. */
const TRUSTED_MS = 5000;
/** As many as `ollama list` shows. */
const DIGITS = 12;

interface LookUp {
  at: number;
  snapshot?: Promise<string | undefined>;
}

async function lookUp(
  { model }: Model,
  { origin, path, headers }: Endpoint,
  resources: Resources,
): Promise<string | undefined> {
  const { dispatcher } = connectionsTo(origin, resources);
  const list = await getText(dispatcher, { origin, path: path.replace('/api/chat', '/api/tags'), headers }, TIMEOUT_MS);
  const { models } = JSON.parse(list) as { models: { name: string; digest: string }[] };
  const names = [model, `${model}:latest`].map((name) => name.toLowerCase());
  const found = models.find(({ name }) => names.includes(name.toLowerCase()));
  return found && `${model}@${found.digest.slice(0, DIGITS)}`;
}

/** Such as `llama3.2@a80c4f17acd5`. Undefined where the server does not list its models, as behind some proxies. */
export function ollamaSnapshot(model: Model, endpoint: Endpoint, resources: Resources): Promise<string | undefined> {
  const last = resources.of<LookUp>(`digest of ${model.identity}`, () => ({ at: 0 }));
  if (!last.snapshot || Date.now() - last.at > TRUSTED_MS) {
    last.at = Date.now();
    last.snapshot = lookUp(model, endpoint, resources).catch(() => undefined);
  }
  return last.snapshot;
}
