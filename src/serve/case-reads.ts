import { isRecord } from '../json.ts';
import type { Value, Variant } from '../spec/plan.ts';

export interface CaseRead {
  /** Below `case`, up to the first list or computed key. Empty for the whole case. */
  path: string[];
  /** Whether it stands in or under a template's `#if`. */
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

/** What the harness's templates and expressions read of a case. */
export function caseReads({ graph, files }: Variant): CaseRead[] {
  return [...valuesIn({ graph, files }, '')].flatMap(([key, { references, lenient }]) =>
    references
      .filter(({ path }) => path[0] === 'case')
      .map(({ path, guarded }) => {
        const end = path.findIndex((part) => typeof part !== 'string');
        return {
          path: path.slice(1, end < 0 ? undefined : end) as string[],
          // An expression takes a missing number for 0, which could wave an answer past a check.
          guarded: guarded && !lenient,
          asMessages: key === 'messages' && references.length === 1 && path.length === 2,
        };
      }),
  );
}
