import { PROVIDER_KEYS } from '../../models/providers.ts';
import { isCredentialVariable, isTooShortForKey } from '../../system/credentials.ts';

/** The variables from which the vendors' clients read their keys. */
const KEY_VARIABLES = ['OPENAI_API_KEY', 'ANTHROPIC_API_KEY', 'GOOGLE_API_KEY', 'GEMINI_API_KEY'];

/** What decides which variables metered code keeps. */
export interface VariableFilter {
  /** The variables that the spec names in `env`. Undefined where the code gets no others. */
  named?: readonly string[];
  /** The credentials of the models. */
  secrets: readonly string[];
}

/** A key to another service, such as a search engine, stays if the spec names it. A model's never does. */
function isWithheld(name: string, value: string, { named, secrets }: VariableFilter): boolean {
  if (PROVIDER_KEYS.has(name) || name === 'ANTHROPIC_AUTH_TOKEN') return true;
  if (secrets.some((secret) => !isTooShortForKey(secret) && value.includes(secret))) return true;
  return named !== undefined && !named.includes(name) && isCredentialVariable(name);
}

export function meteredEnvironment(
  base: Record<string, string>,
  filter: VariableFilter,
  origin: string,
  key: string,
): Record<string, string> {
  const direct = [base.NO_PROXY ?? base.no_proxy ?? [], new URL(origin).hostname].flat().join(',');
  return {
    ...Object.fromEntries(Object.entries(base).filter(([name, value]) => !isWithheld(name, value, filter))),
    ...Object.fromEntries(KEY_VARIABLES.map((name) => [name, key])),
    OPENAI_BASE_URL: `${origin}/v1`,
    OPENAI_API_BASE: `${origin}/v1`,
    ANTHROPIC_BASE_URL: origin,
    GOOGLE_GEMINI_BASE_URL: origin,
    NO_PROXY: direct,
    no_proxy: direct,
  };
}
