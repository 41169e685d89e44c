import type { Case } from '../datasets/case.ts';
import type { Json, JsonObject } from '../language/json.ts';
import type { Scope } from '../language/values.ts';

/** `typed` is what text checks see, where the case has a value that was typed in another way than it prints. */
export type ScoringScope = { case: JsonObject; gold?: Json; vars: Scope; typed?: ScoringScope };

/** The names that a scoring rubric sees for a case. */
export function scoringScope({ fields, hidden, gold, typed }: Case, vars: Scope): ScoringScope {
  const columns = hidden ? { ...fields, ...hidden } : fields;
  // A column's other spellings are not enumerable, so the spread has lost them.
  for (const part of hidden ? [fields, hidden] : [])
    for (const name of Object.getOwnPropertyNames(part))
      if (!Object.hasOwn(columns, name)) Object.defineProperty(columns, name, { value: part[name] });
  const scope: ScoringScope = { case: columns, gold, vars };
  if (typed) scope.typed = scoringScope(typed, vars);
  return scope;
}
