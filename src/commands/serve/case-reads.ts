import { isRecord } from '../../language/json.ts';
import type { Scope } from '../../language/values.ts';
import type { Value, Variant } from '../../plan/plan.ts';
import { ValueError } from '../../system/errors.ts';

interface CaseRead {
  /** Below `case`, up to the first list or computed key. Empty for the whole case. */
  path: string[];
  /** Whether the template does without it, through an `#if`. */
  guarded: boolean;
  /** Whether it is all of a step's `messages`. */
  asMessages: boolean;
}

/** Models, tools and sandboxes hold no templates. */
const OPAQUE = ['candidates', 'tools', 'module', 'confinement', 'empty'];

function* valuesIn(node: unknown, key: string): Generator<[key: string, value: Value]> {
  if (typeof node !== 'object' || node === null) return;
  if (isRecord(node) && node.ablated === true) yield* valuesIn(node.text, 'text');
  else if ('references' in node) yield [key, node as Value];
  else for (const [name, inner] of Object.entries(node)) if (!OPAQUE.includes(name)) yield* valuesIn(inner, name);
}

/** The names that a template misses when there is nothing at all, such as one in the `else` of `{{#if previous}}`. */
function missedBy(value: Value, vars: Scope): Set<string> {
  const missed = new Set<string>();
  try {
    value.read({ case: {}, vars }, (name) => missed.add(name));
  } catch (error) {
    if (!(error instanceof ValueError)) throw error;
  }
  return missed;
}

/** What the harness's templates and expressions read of a case. */
export function caseReads({ graph, files, vars }: Variant): CaseRead[] {
  return [...valuesIn({ graph, files }, '')].flatMap(([key, value]) => {
    const references = value.references.filter(({ path }) => path[0] === 'case');
    // An expression takes a missing number for 0, which could wave an answer past a check. So it guards nothing.
    const missed = !value.lenient && references.some(({ guarded }) => guarded) && missedBy(value, vars);
    return references.map(({ path, text, guarded }) => {
      const end = path.findIndex((part) => typeof part !== 'string');
      return {
        path: path.slice(1, end < 0 ? undefined : end) as string[],
        guarded: guarded && missed && !missed.has(text),
        asMessages: key === 'messages' && value.references.length === 1 && path.length === 2,
      };
    });
  });
}
