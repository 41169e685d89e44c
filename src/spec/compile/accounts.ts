import { isRecord } from '../../language/json.ts';
import { PROVIDERS } from '../../models/providers.ts';
import type { Model } from '../../models/types.ts';
import type { Tool } from '../../tools/types.ts';
import { variablesIn } from '../source/environment.ts';

const CREDENTIAL_SETTINGS = ['api_key_env', 'base_url', 'headers', 'extra', 'env', 'command', 'run', 'mcp'];

/** The variables and literal keys that its settings name. It is the same on a machine where no key is set. */
function accountOf(holder: Model | Tool, written: unknown): string {
  const { secrets } = holder;
  const settings = isRecord(written) ? written : { id: written };
  const keys = 'app' in holder ? [...CREDENTIAL_SETTINGS, 'id', 'body'] : CREDENTIAL_SETTINGS;
  const text = JSON.stringify(keys.map((key) => settings[key]));
  const passed = Array.isArray(settings.env) ? settings.env.toSorted() : [];
  const literal = secrets.filter((secret) => secret && text.includes(secret));
  return JSON.stringify([settings.api_key_env, variablesIn(text), passed, literal]);
}

/** At a provider's own address a key only says who pays, and cannot choose who answers. */
function isAtProvidersOwnAddress(holder: Model | Tool): boolean {
  const address = 'provider' in holder && PROVIDERS.get(holder.provider)?.baseUrl;
  return Boolean(address && holder.endpoint?.origin === new URL(address).origin);
}

/**
 * Credentials are in no cache key, but at a gateway the key can choose who answers. So where models, or tools, differ
 * only in their credentials, each gets its name added to its identity.
 */
export function separateAccounts(holders: Map<string, Model | Tool>, written: unknown): void {
  if (!isRecord(written)) return;
  const accounts = new Map<string, Set<string>>();
  const routed = [...holders].filter(([, holder]) => !isAtProvidersOwnAddress(holder));
  for (const [name, holder] of routed) {
    const seen = accounts.get(holder.identity) ?? new Set();
    accounts.set(holder.identity, seen.add(accountOf(holder, written[name])));
  }
  for (const [name, holder] of routed)
    if ((accounts.get(holder.identity)?.size ?? 0) > 1) holder.identity += ` as=${name}`;
}
