import { escapeRegExp } from './regexp.ts';

export const MARK = '[redacted]';

/** Placeholder keys such as `none` or `ollama` are ordinary words, and hiding them would change a model's answer. */
export const SHORTEST_SECRET = 8;

const patterns = new WeakMap<readonly string[], RegExp | null>();

/** Each secret as it is, and as JSON, JSON within JSON or a URL would write it. The longest come first. */
export function spellingsOf(secrets: readonly string[]): string[] {
  const inJson = (text: string): string => JSON.stringify(text).slice(1, -1);
  const spellings = secrets
    .filter((secret) => secret.length >= SHORTEST_SECRET)
    .flatMap((secret) => {
      const escaped = inJson(secret);
      const encoded = encodeURIComponent(Buffer.from(secret).toString());
      return [secret, escaped, inJson(escaped), escaped.replaceAll('/', '\\/'), encoded];
    });
  return [...new Set(spellings)].sort((a, b) => b.length - a.length);
}

export function patternOf(spellings: string[]): RegExp | null {
  if (spellings.length === 0) return null;
  return new RegExp(spellings.map(escapeRegExp).join('|'), 'g');
}

/** Hides each secret, also as JSON or a URL would spell it. The list must not change between calls. */
export function redact(text: string, secrets: readonly string[]): string {
  if (secrets.length === 0) return text;
  let pattern = patterns.get(secrets);
  if (pattern === undefined) {
    pattern = patternOf(spellingsOf(secrets));
    patterns.set(secrets, pattern);
  }
  return pattern ? text.replace(pattern, MARK) : text;
}

const URL_PASSWORD = /(:\/\/[^\s/:@]*:)[^\s/]+(?=@)/g;

/** For an error's words, which are never scored. It also hides the password of any URL, wherever that came from. */
export function redactMessage(text: string, secrets: readonly string[]): string {
  return redact(text, secrets).replace(URL_PASSWORD, `$1${MARK}`);
}

/** A copy of a JSON value with `change` made to each of its texts. `name` is the key under which a text stands. */
export function mapTexts<T>(value: T, change: (text: string, name: string) => string, name = ''): T {
  if (typeof value === 'string') return change(value, name) as T;
  if (typeof value !== 'object' || value === null) return value;
  if (Array.isArray(value)) return value.map((item) => mapTexts(item, change, name)) as T;
  const copy = { ...value };
  for (const key in copy) copy[key] = mapTexts(copy[key], change, key);
  return copy;
}

/** Such as `stdout`. A password may be such a word too, and hiding it would take the field from its readers. */
const FIELD_NAME = /^[a-z][A-Za-z_]{0,29}$/;

/** As `mapTexts`, and also changes the keys that are data, such as the paths of files. */
export function mapTextsAndKeys<T>(value: T, change: (text: string) => string): T {
  if (typeof value === 'string') return change(value) as T;
  if (typeof value !== 'object' || value === null) return value;
  if (Array.isArray(value)) return value.map((item) => mapTextsAndKeys(item, change)) as T;
  const entries = Object.entries(value).map(([key, inner]) => [
    FIELD_NAME.test(key) ? key : change(key),
    mapTextsAndKeys(inner, change),
  ]);
  return Object.fromEntries(entries);
}

/** Whether the pattern of some secrets is found in any text or key of a JSON value. Far quicker than `mapTexts`, as it copies nothing. */
export function holdsSecret(value: unknown, pattern: RegExp): boolean {
  if (typeof value === 'string') return value.length >= SHORTEST_SECRET && value.search(pattern) >= 0;
  if (typeof value !== 'object' || value === null) return false;
  if (Array.isArray(value)) return value.some((item) => holdsSecret(item, pattern));
  for (const key in value)
    if (holdsSecret(key, pattern) || holdsSecret((value as Record<string, unknown>)[key], pattern)) return true;
  return false;
}

/** A copy of a JSON value with the secrets hidden in each of its texts. */
export function redactValue<T>(value: T, secrets: readonly string[]): T {
  return secrets.length === 0 ? value : mapTexts(value, (text) => redact(text, secrets));
}

/** Each ends in a credential, which is its second group. */
const WRITTEN_CREDENTIALS = [
  /((?:authorization|auth|key|token|secret|passw(?:or)?d|credentials?|cookie|signature|jwt|\bsig)_?\d*["']?\s*[:=]\s*["']?(?:(?:Bearer|Basic|Token) +)?)(?!\$\{)([^\s"',}&]{8,})/gi,
  /(api_key_env["']?\s*[:=]\s*["']?)(?!\$\{|[A-Z_][A-Z\d_]*(?![\w-]))([^\s"',}]{8,})/g,
  /((?:KEY|TOKEN|SECRET|PASSWORD)\w*:-|(?:key|token|authorization)["']?: *["']?(?:Bearer )?\$\{\w+:-)([^}]{8,})/gi,
  /(:\/\/[^\s/:@]*:)(?!\$\{)([^\s/]+)(?=@)/g,
  /(^|[^\w/.-])((?=[\w-]*?(?=[A-Za-z]*\d)[A-Za-z\d]{20})[\w-]+)/g,
];

/** Stars out what looks like a credential in a line that could not be understood. Every column stays where it was. */
export function maskCredentials(line: string): string {
  const mask = (_: string, before: string, value: string): string => before + '*'.repeat(value.length);
  return WRITTEN_CREDENTIALS.reduce((text, pattern) => text.replace(pattern, mask), line);
}
