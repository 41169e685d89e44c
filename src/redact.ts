const MARK = '[redacted]';

/** Placeholder keys such as `none` or `ollama` are ordinary words, and hiding them would change a model's answer. */
export const SHORTEST_SECRET = 8;

const patterns = new WeakMap<readonly string[], RegExp | null>();

function patternOf(secrets: readonly string[]): RegExp | null {
  const spellings = secrets
    .filter((secret) => secret.length >= SHORTEST_SECRET)
    .flatMap((secret) => {
      const escaped = JSON.stringify(secret).slice(1, -1);
      const encoded = encodeURIComponent(Buffer.from(secret).toString());
      return [secret, escaped, escaped.replaceAll('/', '\\/'), encoded];
    });
  if (spellings.length === 0) return null;
  const longestFirst = [...new Set(spellings)].sort((a, b) => b.length - a.length);
  return new RegExp(longestFirst.map((text) => text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&')).join('|'), 'g');
}

/** Hides each secret, also as JSON or a URL would spell it. The list must not change between calls. */
export function redact(text: string, secrets: readonly string[]): string {
  if (secrets.length === 0) return text;
  let pattern = patterns.get(secrets);
  if (pattern === undefined) {
    pattern = patternOf(secrets);
    patterns.set(secrets, pattern);
  }
  return pattern ? text.replace(pattern, MARK) : text;
}

/** A copy of a JSON value with the secrets hidden in each of its texts. */
export function redactValue<T>(value: T, secrets: readonly string[]): T {
  if (secrets.length === 0) return value;
  if (typeof value === 'string') return redact(value, secrets) as T;
  if (typeof value !== 'object' || value === null) return value;
  if (Array.isArray(value)) return value.map((item) => redactValue(item, secrets)) as T;
  const copy = { ...value };
  for (const key in copy) copy[key] = redactValue(copy[key], secrets);
  return copy;
}
