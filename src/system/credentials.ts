import { unescape as percentDecode } from 'node:querystring';
import type { Environment } from './environment.ts';
import { MARK, mapTexts, redactMessage, SHORTEST_SECRET } from './redact.ts';

/** A name that may be a credential's. Its value is hidden, though it can still be a setting. */
export const CREDENTIAL_FIELD = /auth|key|token(?!s)|secret|passw|credential|cookie|signature|jwt|^(sig|code)$/i;
/** Words that only happen to hold `key`, `auth` or `token`. */
const LOOK_ALIKE = /portkey|monkey|turkey|hockey|keyword|keyspace|author(?!i[sz])|tokeni[sz]/gi;
/** Such as `x-token-budget` and `x-routing-key`. */
const SETTING_NAME =
  /[-_](provider|model|mode|budget|limit|count|region|alias|config)$|(^|[-_])(routing|route|partition|shard|sort|variant|model|config|prompt|experiment)[-_]?key$/i;

/** Whether a header or query parameter says only who is calling. Any other can change a reply, and is in the cache key. */
export function isCredentialField(name: string): boolean {
  return CREDENTIAL_FIELD.test(name.replace(LOOK_ALIKE, '_')) && !SETTING_NAME.test(name);
}

/** Such as `postgres` or `customer_id`: a value that a text can hold by chance. */
export function isOrdinaryWord(value: string): boolean {
  return /^[A-Z]?[a-z]{1,14}(_[a-z]{1,14})*$/.test(value);
}

export function isCredentialVariable(name: string): boolean {
  return /(KEY|TOKEN|SECRET|PASSWORD|PASSWD|CREDENTIALS?)(_?\d+)?$|API_?KEY|SECRET/i.test(name);
}

/** `SORT_KEY=name` is a setting, whatever its name says. */
export function isTooShortForKey(value: string | undefined): boolean {
  return Boolean(value && value.length < SHORTEST_SECRET);
}

/** A header's credential, which a server may quote without the word in front. */
export function withoutScheme(value: string): string {
  return value.replace(/^(Bearer|Basic|Token) +/i, '');
}

/** The values of the variables whose names say that they are credentials. */
export function credentialsIn(env: Environment): string[] {
  return Object.entries(env).flatMap(([name, value]) => (value && isCredentialVariable(name) ? [value.trim()] : []));
}

const OTHER_CREDENTIAL_NAME = /(^|_)(PASS|PASSPHRASE|PAT|AUTH)$|._PWD$/i;
/** In a URL, the password or else a long user name, as in a DSN. In a connection string, the password or key. */
const EMBEDDED_CREDENTIAL =
  /:\/\/(?:[^\s/:@]*:([^\s/]+)|([^\s/:@]{20,}))@|(?:^|[\s;?&])\w*(?:password|pwd|key|token|secret|sig)=([^\s;&]+)/gi;

/** The credentials inside a text, such as a URL or a connection string. */
export function passwordsIn(text: string): string[] {
  const parts = Array.from(text.matchAll(EMBEDDED_CREDENTIAL), (match) => match[1] ?? match[2] ?? match[3] ?? '');
  return [...parts, ...parts.map((part) => percentDecode(part))];
}

/** All that must be hidden of an environment: `credentialsIn`, and the credentials inside values such as `DATABASE_URL`. */
export function secretsIn(env: Environment): string[] {
  const others = Object.entries(env).flatMap(([name, value = '']) => [
    ...passwordsIn(value),
    ...(OTHER_CREDENTIAL_NAME.test(name) ? [value] : []),
  ]);
  return [...credentialsIn(env), ...others];
}

/** Narrower than for a header, since `prompt_cache_key` and `eos_token` are settings. */
const BODY_CREDENTIAL =
  /api[-_]?key|secret|passw|credential|(access|auth|session)[-_]?(key|token)|^(key|token|authorization)$/i;

const PLACEHOLDER = /\{\{|\$\{/;

/** The credentials among a model's raw body fields, at any depth. */
export function credentialsAmong(fields: unknown, known: string[], name = ''): string[] {
  if (typeof fields === 'string')
    return BODY_CREDENTIAL.test(name) ? [fields] : known.filter((key) => fields.includes(key));
  if (typeof fields !== 'object' || fields === null) return [];
  return Object.entries(fields).flatMap(([key, value]) => credentialsAmong(value, known, key));
}

/** The credentials that any `extra` in a request or a spec holds, going by their names. */
export function credentialsInExtras(value: unknown): string[] {
  if (typeof value !== 'object' || value === null) return [];
  return Object.entries(value).flatMap(([key, inner]) =>
    key === 'extra'
      ? credentialsAmong(inner, []).filter((text) => !PLACEHOLDER.test(text))
      : credentialsInExtras(inner),
  );
}

/** A request or a spec without the credentials that any `extra` in it holds, going by their names. */
export function withoutCredentials<T>(value: T): T {
  if (typeof value !== 'object' || value === null) return value;
  if (Array.isArray(value)) return value.map(withoutCredentials) as T;
  const hide = (text: string, name: string): string =>
    BODY_CREDENTIAL.test(name) && text.length >= SHORTEST_SECRET && !PLACEHOLDER.test(text) ? MARK : text;
  const entries = Object.entries(value).map(([key, inner]) => [
    key,
    key === 'extra' ? mapTexts(inner, hide) : withoutCredentials(inner),
  ]);
  return Object.fromEntries(entries);
}

const SECRET_VALUE = /:\/\/[^/\s]*:[^/\s]+@|^(?!\/)\S*?(?=[A-Za-z]*\d)[A-Za-z\d]{20}/;

export function looksLikeKey(text: string): boolean {
  return SECRET_VALUE.test(text);
}

const CREDENTIAL_OPTION = /^--(?:api[-_]?key|(?:access-|auth-)?token|password|(?:client-)?secret)(?:=(.+))?$/is;

/** The keys in an argument list: those that `${NAME}` has put there, and the values of options such as `--api-key`. */
export function keysIn(argv: string[], env: Environment): string[] {
  const written = argv.flatMap((word, index) => {
    const option = CREDENTIAL_OPTION.exec(word);
    const value = option && (option[1] ?? argv[index + 1]);
    return value && !value.startsWith('--') ? [value] : [];
  });
  return [...credentialsIn(env).filter((key) => argv.some((word) => word.includes(key))), ...written];
}

/** An argument list as one line for a reader, without the keys that are written in it. */
export function commandToShow(argv: string[]): string {
  return redactMessage(argv.join(' '), keysIn(argv, {}));
}
