import { APP, isAddress, resolveApp } from '../../agents/app/resolve.ts';
import { resolveAgent } from '../../agents/resolve.ts';
import { isCloud } from '../../models/clouds/location.ts';
import { resolveEndpoint } from '../../models/endpoint.ts';
import { AGENT_PROVIDERS, PROVIDERS, unsupportedSetting } from '../../models/providers.ts';
import type { Model, ModelId } from '../../models/types.ts';
import type { ModelSpec, Sampling } from '../../shape/model.ts';
import type { Surroundings } from '../../shape/surroundings.ts';
import { credentialsAmong, credentialsIn } from '../../system/credentials.ts';
import { ValueError } from '../../system/errors.ts';
import { parseDuration } from '../../text/duration.ts';
import { suggest } from '../../text/suggest.ts';
import type { Site } from '../source/site.ts';
import type { Compilation } from './context.ts';

const DEFAULT_TIMEOUT = '30m';
/** Node's timers overflow a little above this. */
const LONGEST_TIMEOUT_MS = 24 * 24 * 3_600_000;
/** Agents share this machine's cores, so many at once would count as latency. */
const AGENT_CONCURRENCY = 4;
const BATCH_PROVIDERS = ['openai', 'openai-responses', 'anthropic'];
const SAMPLING_KEYS = [
  'temperature',
  'top_p',
  'max_tokens',
  'seed',
  'stop',
  'reasoning',
  'image_detail',
  'extra',
] as const;

function splitId(id: string): ModelId {
  if (isAddress(id)) return APP;
  const [, provider, model = ''] = /^([^:]*):(.*)$/s.exec(id)?.map((part) => part.trim()) ?? [];
  if (provider === undefined) {
    const fix = `Write \`provider:model\`, such as \`${id.includes('/') ? 'openrouter' : 'openai'}:${id || 'MODEL'}\`.`;
    throw new ValueError(`The model \`${id}\` names no provider.`, fix, 'id');
  }
  if (!PROVIDERS.has(provider) && !AGENT_PROVIDERS.includes(provider)) {
    const fix = suggest(provider, [...PROVIDERS.keys(), ...AGENT_PROVIDERS]);
    throw new ValueError(`Unknown provider \`${provider}\`.`, fix, 'id');
  }
  if (!model) throw new ValueError(`\`${id}\` names no model.`, 'Write its name after the colon.', 'id');
  return { provider, model };
}

/** promptfoo writes the API between the provider and the model, as in `openai:chat:MODEL`. */
function withoutApiName({ provider, model }: ModelId): string {
  const [, api, name] = /^(chat|messages|responses):(.+)$/.exec(model) ?? [];
  if (!name || !/^(openai|azure|anthropic)/.test(provider)) return model;
  const written = `${provider}:${api}`;
  if (written === 'openai:chat' || written === 'anthropic:messages') return name;
  const meant = written === 'openai:responses' ? 'openai-responses' : provider;
  throw new ValueError(`\`${api}:\` is no part of a model’s name.`, `Write \`${meant}:${name}\`.`, 'id');
}

function refuseMisplacedKeys(provider: string, spec: ModelSpec): void {
  const isAgent = AGENT_PROVIDERS.includes(provider);
  const misplaced: (keyof ModelSpec)[] = isAgent ? ['base_url', 'api_key_env', 'headers'] : ['env', 'sources', 'crash'];
  if (provider === APP.provider) misplaced.push('base_url', 'context', ...SAMPLING_KEYS);
  else misplaced.push('body', 'text', 'data', 'usage');
  if (!isAgent && provider !== APP.provider) misplaced.push('version');
  if (!isCloud(provider)) misplaced.push('region');
  if (spec.batch && !BATCH_PROVIDERS.includes(provider))
    throw new ValueError(
      `A \`${provider}:\` model cannot use batches.`,
      'Only OpenAI’s and Anthropic’s are supported.',
      'batch',
    );
  if (provider !== 'vertex') misplaced.push('project');
  if (provider !== 'exec' && provider !== 'python') misplaced.push('command');
  const key = misplaced.find((name) => spec[name] !== undefined);
  if (!key) return;
  const [kind, fix] =
    provider === APP.provider
      ? ['an app', 'It is sent only its `body` and `headers`.']
      : [`a \`${provider}:\` model`, 'Remove it.'];
  throw new ValueError(`\`${key}\` has no meaning for ${kind}.`, fix, key);
}

export function resolveModel(name: string, spec: ModelSpec, around: Surroundings): Model {
  const target = splitId(spec.id);
  refuseMisplacedKeys(target.provider, spec);
  const sampling: Sampling = Object.fromEntries(
    SAMPLING_KEYS.filter((key) => spec[key] !== undefined).map((key) => [key, spec[key]]),
  );
  const unsupported = unsupportedSetting(target, sampling);
  if (unsupported) throw new ValueError(unsupported.message, unsupported.fix, unsupported.key);
  const timeoutMs = Math.round(parseDuration(spec.timeout ?? DEFAULT_TIMEOUT));
  if (!(timeoutMs >= 1 && timeoutMs <= LONGEST_TIMEOUT_MS)) {
    throw new ValueError('`timeout` must be between 1ms and 576h.', 'Leave it out for 30m.', 'timeout');
  }

  const provider = PROVIDERS.get(target.provider);
  const resolveOwn = target === APP ? resolveApp : resolveAgent;
  const access = provider ? resolveEndpoint(target, provider, spec, around.env) : resolveOwn(target, spec, around);
  const concurrency = spec.concurrency ?? ('agent' in access ? AGENT_CONCURRENCY : provider?.local && 1);
  return {
    name,
    id: spec.id,
    provider: target.provider,
    model: withoutApiName(target),
    ...access,
    secrets: [...new Set([...access.secrets, ...credentialsAmong(spec.extra, credentialsIn(around.env))])],
    sampling,
    settings: spec,
    timeoutMs,
    ...(concurrency && { concurrency }),
  };
}

/** `provider:model` may stand for a name, so that a matrix can sweep models that need no settings. */
export function modelById(id: string, site: Site, { models, files }: Compilation): Model {
  const model = models.get(id) ?? resolveModel(id, { id }, files.around(site.origin.file.folder));
  models.set(id, model);
  return model;
}

/** What a model adds to the fingerprint of a harness that calls it: all that can change a reply or its cost. */
export function fingerprintOfModel(model: Model): string {
  const own = model.identity + JSON.stringify([model.sampling, model.settings.price, model.timeoutMs]);
  return own + (model.meter?.models.map(fingerprintOfModel).join() ?? '');
}
