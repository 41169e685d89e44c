import { type Context, createContext, Script } from 'node:vm';
import { messageOf, UsageError, ValueError } from './errors.ts';

const TIME_LIMIT_MS = 2000;

/** A user's pattern. Flags go in front, as in `(?i)refund`. */
export function compileRegex(pattern: string): RegExp {
  const [prefix = '', flags = ''] = /^\(\?([imsu]+)\)/.exec(pattern) ?? [];
  try {
    return new RegExp(pattern.slice(prefix.length), `g${flags}`);
  } catch (error) {
    throw new ValueError(
      messageOf(error),
      'Patterns are JavaScript regular expressions; put flags in front, as in (?i).',
    );
  }
}

let timed: { script: Script; context: Context } | undefined;

/** The last match, or its first group where it has one. Only `vm` can stop a pattern that backtracks without end. */
export function lastMatch(regex: RegExp, text: string): string | undefined {
  timed ??= { script: new Script('search()'), context: createContext({}) };
  timed.context.search = (): string | undefined => {
    let last: RegExpMatchArray | undefined;
    // `(.*)` also matches the nothing at the end of a text, which must not count as the last match.
    for (const match of text.matchAll(regex)) if (match[0] || !last) last = match;
    return last && (last.length > 1 ? (last.slice(1).find((group) => group !== undefined) ?? '') : last[0]);
  };
  try {
    return timed.script.runInContext(timed.context, { timeout: TIME_LIMIT_MS });
  } catch {
    throw new UsageError({
      message: `the pattern /${regex.source}/ did not end within ${TIME_LIMIT_MS / 1000}s on a text of ${text.length} characters`,
      fix: 'Rewrite it without nested repeats such as (a+)+. The replies so far are cached.',
    });
  }
}
