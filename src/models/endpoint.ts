import { unescape as percentDecode } from 'node:querystring';
import { CREDENTIAL_FIELD, credentialsIn, looksLikeKey, withoutScheme } from '../credentials.ts';
import { ValueError } from '../errors.ts';
import { digest } from '../hash.ts';
import { serverOf } from '../hostnames.ts';
import { redact } from '../redact.ts';
import type { ModelSpec } from '../spec/shape.ts';
import type { Environment } from '../spec/surroundings.ts';
import type { Provider } from './providers.ts';
import type { Endpoint, Model } from './types.ts';

const HEADER_NAME = /^[\w!#$%&'*+.^`|~-]+$/;
const HEADER_VALUE = /^[\t\x20-\x7e\xa0-\xff]*$/;
const TRANSPORT_HEADER = /^(content-length|transfer-encoding|connection|keep-alive|upgrade|expect|accept-encoding)$/;
/** Headers that only say who is calling, and so cannot change a reply. */
const LABEL_HEADER = /^(user-agent|http-referer|referer|x-title|openai-organization|openai-project)$/;

type Target = Pick<Model, 'provider' | 'model'>;
type Access = Pick<Model, 'identity' | 'secrets' | 'missingKey'> & { endpoint: Endpoint };

/** Ollama's own clients take a bare host, a bare port, or both. */
function withOllamaDefaults(address: string): string {
  if (address.includes('://')) return address;
  const [, host = '', path = ''] = /^([^/]*)(.*)$/s.exec(address) ?? [];
  const named = host.replace(/^::1?$/, '[$&]').replace(/^(?=:)/, '127.0.0.1');
  return `http://${named}${/:\d+$/.test(named) ? '' : ':11434'}${path}`;
}

function baseUrlOf(target: Target, provider: Provider, spec: ModelSpec, env: Environment): URL {
  const written = (spec.base_url ?? (env[provider.urlVariable ?? '']?.trim() || provider.baseUrl)).trim();
  const url = URL.parse(target.provider === 'ollama' && written ? withOllamaDefaults(written) : written);
  if (url && /^https?:$/.test(url.protocol)) {
    if (url.hostname === '0.0.0.0') url.hostname = '127.0.0.1';
    if (url.hostname === '[::]') url.hostname = 'localhost';
    return url;
  }
  // The address is not quoted, since it may hold a password.
  const inSpec = spec.base_url !== undefined;
  throw new ValueError(
    `\`${inSpec ? 'base_url' : provider.urlVariable}\` is not an http or https URL.`,
    'Write it in full, such as `http://127.0.0.1:8080/v1`.',
    inSpec ? 'base_url' : 'id',
  );
}

function routeAzure(url: URL, base: string, deployment: string, env: Environment): string {
  const root = base || '/openai';
  if (root.endsWith('/v1')) return root;
  const version = url.searchParams.get('api-version') || env.OPENAI_API_VERSION;
  if (version) url.searchParams.set('api-version', version);
  if (root.includes('/deployments/')) return root;
  return version ? `${root}/deployments/${encodeURIComponent(deployment)}` : `${root}/v1`;
}

/** Extends a base URL to the call's own. One that was pasted whole is left as it is. */
function route(url: URL, target: Target, provider: Provider, env: Environment): void {
  const base = url.pathname.replace(/\/+$/, '');
  switch (provider.protocol) {
    case 'chat': {
      const root = base.replace(/\/chat\/completions$/, '');
      const full = target.provider === 'azure' ? routeAzure(url, root, target.model, env) : root;
      url.pathname = `${full || (provider.local ? '/v1' : '')}/chat/completions`;
      return;
    }
    case 'responses':
      url.pathname = `${base.replace(/\/responses$/, '')}/responses`;
      return;
    case 'anthropic':
      url.pathname = `${base.replace(/\/v1(\/messages)?$/, '')}/v1/messages`;
      return;
    case 'google': {
      const versioned = /\/v1(alpha|beta)?$/.test(base) ? base : `${base}/v1beta`;
      const resource = /^(models|tunedModels)\//.test(target.model) ? target.model : `models/${target.model}`;
      url.pathname = `${versioned}/${resource}:streamGenerateContent`;
      url.searchParams.set('alt', 'sse');
      return;
    }
    case 'ollama':
      url.pathname = `${base.replace(/\/(v1|api|api\/chat)$/, '')}/api/chat`;
  }
}

function checkedHeaders(spec: ModelSpec): [string, string][] {
  return Object.entries(spec.headers ?? {}).map(([name, value]) => {
    const refuse = (message: string, fix: string): ValueError => new ValueError(message, fix, 'headers');
    if (!HEADER_NAME.test(name)) throw refuse('A header’s name is not valid.', 'Use letters, digits and hyphens.');
    if (TRANSPORT_HEADER.test(name.toLowerCase())) throw refuse(`The header \`${name}\` cannot be set.`, 'Remove it.');
    if (!HEADER_VALUE.test(value.trim())) {
      throw refuse(`The header \`${name}\` holds a character that HTTP forbids.`, 'Keep it to one line of ASCII.');
    }
    return [name.toLowerCase(), value.trim()];
  });
}

/** A key goes to an address from the spec only where the spec names it, since the spec may be a stranger's. */
function keyVariablesOf(provider: Provider, spec: ModelSpec, url: URL): string[] {
  if (spec.api_key_env === undefined) {
    if (spec.base_url !== undefined) return [];
    return url.origin === 'https://ollama.com' ? ['OLLAMA_API_KEY'] : provider.keyVariables;
  }
  if (/^[A-Za-z_]\w*$/.test(spec.api_key_env)) return [spec.api_key_env];
  const fix = 'Write the name alone, such as `api_key_env: MY_KEY`, and put the key in the environment or in `.env`.';
  throw new ValueError('`api_key_env` takes a variable’s name, not its value.', fix, 'api_key_env');
}

/** Stored keys are made of this, so its form cannot change. */
function identityOf(target: Target, url: URL, headers: [string, string][], spec: ModelSpec, secrets: string[]): string {
  const query = [...url.searchParams].filter(([name]) => !CREDENTIAL_FIELD.test(name));
  const search = query.length > 0 ? `?${new URLSearchParams(query)}` : '';
  const parts = [`${target.provider}:${target.model}`, serverOf(url.origin) + redact(url.pathname + search, secrets)];
  if (target.provider === 'ollama' && spec.context) parts.push(`context=${spec.context}`);
  const telling = headers.filter(([name]) => !CREDENTIAL_FIELD.test(name) && !LABEL_HEADER.test(name));
  parts.push(...telling.map(([name, value]) => `${name}=${digest(redact(value, secrets))}`).sort());
  return parts.join(' ');
}

/** Where and with which credentials a model's API is called. */
export function resolveEndpoint(target: Target, provider: Provider, spec: ModelSpec, env: Environment): Access {
  const url = baseUrlOf(target, provider, spec, env);
  route(url, target, provider, env);
  const own = checkedHeaders(spec);
  const headers: Record<string, string> = { 'content-type': 'application/json', 'user-agent': 'harnessbench' };
  const secrets = credentialsIn(env).filter(
    (value) => url.href.includes(value) || own.some(([, v]) => v.includes(value)),
  );

  if (url.username || url.password) {
    const [user, password] = [percentDecode(url.username), percentDecode(url.password)];
    const basic = Buffer.from(`${user}:${password}`).toString('base64');
    headers.authorization = `Basic ${basic}`;
    secrets.push(basic, password || user);
  }
  for (const [name, value] of [...url.searchParams, ...own]) {
    if (CREDENTIAL_FIELD.test(name)) secrets.push(withoutScheme(value));
  }

  const keyHeader = provider.keyHeader ?? 'authorization';
  const variables = keyVariablesOf(provider, spec, url);
  const variable = variables.find((name) => env[name]?.trim());
  const key = variable && env[variable]?.trim();
  if (key) {
    if (!HEADER_VALUE.test(key)) {
      const near = spec.api_key_env ? 'api_key_env' : 'id';
      throw new ValueError(`\`${variable}\` holds a character that no key has.`, 'Copy the key again.', near);
    }
    headers[keyHeader] = provider.keyHeader ? key : `Bearer ${key}`;
    secrets.push(key);
  }
  Object.assign(headers, Object.fromEntries(own));

  const authorised = key || (!spec.api_key_env && (headers[keyHeader] || headers.authorization));
  const missingKey = url.hostname === 'azure.invalid' ? provider.urlVariable : authorised ? undefined : variables[0];
  const known = [...new Set(secrets)].filter(Boolean);
  return {
    endpoint: { origin: url.origin, path: url.pathname + url.search, headers },
    identity: identityOf(target, url, own, spec, known),
    // A value that only looks like a key is hidden too, but may choose the model and so stays in the identity's digest.
    secrets: [...new Set([...known, ...own.map(([, value]) => value).filter(looksLikeKey)])],
    ...(missingKey && { missingKey }),
  };
}
