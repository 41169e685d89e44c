import { compileExpression, type Expression } from '../../language/expression.ts';
import { asText, isRecord, type JsonSchema } from '../../language/json.ts';
import { validatorFor } from '../../language/json-schema.ts';
import type { Reference } from '../../language/reference.ts';
import { compileTemplate } from '../../language/template.ts';
import { isNumeric, quoted } from '../../language/values.ts';
import type { Value } from '../../plan/plan.ts';
import { ValueError } from '../../system/errors.ts';
import { digest } from '../../system/hash.ts';
import { whole } from '../../text/wording.ts';
import { Site } from '../source/site.ts';
import type { Context } from './context.ts';
import { follow } from './outline.ts';

type Convert<T> = (value: unknown) => T;

export function fixed<T>(value: T): Value<T> {
  return { read: () => value, references: [], fixed: { value } };
}

/** Stands for a value whose fault has been noted, so it is never run. */
export const BROKEN: Value<never> = { read: () => undefined as never, references: [] };

/** Throws where a var is missing here because it belongs to a matrix that does not reach this far. */
function checkAxis(name: string, { compilation: { spec }, outline, scoring }: Context): void {
  if (!isRecord(outline.vars) || Object.hasOwn(outline.vars, name)) return;
  const sweeps = (holder: unknown): boolean =>
    isRecord(holder) && isRecord(holder.matrix) && Object.hasOwn(holder.matrix, name);
  const owner = Object.entries(spec.value.harnesses ?? {}).find(([, harness]) => sweeps(harness))?.[0];
  if (owner === undefined && !sweeps(spec.value)) return;
  throw new ValueError(
    `\`vars\` has no \`${name}\``,
    scoring
      ? 'Scoring sees no `matrix`, so that all variants are graded alike.'
      : `The \`matrix\` of \`${owner}\` does not pass through \`extends\` or \`use\`. Set \`${name}\` under \`vars\` there.`,
  );
}

function checkReference(reference: Reference, context: Context): void {
  const { compilation, outline, scoring, conditional } = context;
  const { columns } = compilation;
  const path = columns?.match(reference.path, scoring) ?? reference.path;
  const [root, name] = path;
  if (root === 'steps' && 'steps' in outline && typeof name !== 'string') {
    throw new ValueError(
      '`steps` needs the name of a step',
      'A step waits for those that it names, as in steps.draft.text.',
    );
  }
  if (root === undefined) throw new ValueError(`\`${reference.text}\` means nothing outside #each and #with`);
  if (root === 'vars' && typeof name === 'string') checkAxis(name, context);
  follow(outline, path);
  const lacking = root === 'case' && !reference.guarded && !conditional ? columns?.lacking(String(name)) : 0;
  if (lacking)
    throw new ValueError(
      `${whole(lacking)} of the cases lack \`${String(name)}\``,
      `Fill it in, or put this inside {{#if case.${String(name)}}}.`,
    );
}

function compileSource(site: Site, context: Context, kind: 'template' | 'expression'): Value {
  const { problems, compiled } = context.compilation;
  const source = site.value as string;
  const roots = Object.keys(context.outline);
  const family = kind === 'template' ? roots.join() : kind;
  const known = compiled.get(family) ?? new Map<string, Expression>();
  compiled.set(family, known);
  const program =
    known.get(source) ??
    problems.attempt(site, () => (kind === 'template' ? compileTemplate(source, roots) : compileExpression(source)));
  if (!program) return BROKEN;
  known.set(source, program);

  let isSound = true;
  for (const reference of program.references) {
    try {
      checkReference(reference, context);
      context.reads.push(reference);
    } catch (error) {
      problems.note(
        site,
        error instanceof ValueError ? new ValueError(error.message, error.fix, reference.text) : error,
      );
      isSound = false;
    }
  }
  return isSound ? { read: program.evaluate, references: program.references } : BROKEN;
}

function compileTree(site: Site, context: Context): Value {
  const { value } = site;
  if (typeof value === 'string' && value.includes('{{')) return compileSource(site, context, 'template');
  if (typeof value !== 'object' || value === null) return fixed(value);
  // A key is a template too, so that each item of a fan-out can name its own file.
  const parts = site
    .entries()
    .map(([key, child]) => [compileTree(new Site(key, child.origin), context), compileTree(child, context)] as const);
  const all = parts.flat();
  if (all.includes(BROKEN)) return BROKEN;
  if (all.every((part) => part.fixed)) return fixed(value);
  return {
    references: all.flatMap((part) => part.references),
    read: Array.isArray(value)
      ? (scope, onMissing) => parts.map(([, part]) => part.read(scope, onMissing))
      : (scope, onMissing) =>
          Object.fromEntries(
            parts.map(([key, part]) => [asText(key.read(scope, onMissing)), part.read(scope, onMissing)]),
          ),
  };
}

/** What reads only fixed vars is worked out now, so that its faults show before anything is sent. */
function finish<T>(raw: Value, site: Site, { compilation, fixedVars }: Context, convert: Convert<T>): Value<T> {
  if (raw === BROKEN) return BROKEN;
  const isFixed = raw.references.every(
    ({ path: [root, name] }) => root === 'vars' && typeof name === 'string' && Object.hasOwn(fixedVars, name),
  );
  if (!isFixed) return { references: raw.references, read: (scope, onMissing) => convert(raw.read(scope, onMissing)) };
  return compilation.problems.attempt(site, () => fixed(convert(raw.read({ vars: fixedVars })))) ?? BROKEN;
}

/** A value in which every text is a template. */
export function template<T>(site: Site, context: Context, convert: Convert<T>): Value<T> {
  return finish(compileTree(site, context), site, context, convert);
}

export function expression<T>(site: Site, context: Context, convert: Convert<T>): Value<T> {
  const value = finish(
    typeof site.value === 'string' ? compileSource(site, context, 'expression') : fixed(site.value),
    site,
    context,
    convert,
  );
  return value === BROKEN ? value : { ...value, lenient: true };
}

export function optional<T>(
  compile: typeof template,
  site: Site,
  context: Context,
  convert: Convert<T>,
): Value<T> | undefined {
  return site.value === undefined ? undefined : compile(site, context, convert);
}

export const asIs = (value: unknown): unknown => value;

export function numberIn(least: number, most: number, isWhole = false): Convert<number> {
  return (value) => {
    const amount = isNumeric(value) ? Number(value) : Number.NaN;
    if (amount >= least && amount <= most && (!isWhole || Number.isInteger(amount))) return amount;
    const range = most === Infinity ? `of ${least} or more` : `from ${least} to ${whole(most)}`;
    throw new ValueError(`${quoted(value)} is not a ${isWhole ? 'whole ' : ''}number ${range}`);
  };
}

/** Converts to a JSON Schema. One that is known now is compiled now, so that a fault in it is shown with its place. */
export function schemaAt(site: Site, { compilation }: Context): Convert<JsonSchema> {
  return (value) => {
    if (!isRecord(value))
      throw new ValueError(`${quoted(value)} is not a JSON Schema`, 'A schema is a map, such as { type: object }.');
    if (compilation.pending && !compilation.pending.has(value)) {
      compilation.pending.set(
        value,
        validatorFor(value).then(
          () => {},
          (error) => compilation.problems.note(site, error),
        ),
      );
    }
    return value;
  };
}

/** Digests of the fixed vars that were read, since a template's source alone does not show what it says. */
export function varsRead({ reads, fixedVars, compilation: { digests } }: Context): string[] {
  return reads
    .filter(({ path }) => path[0] === 'vars')
    .map(({ path: [, name] }) => {
      const value = typeof name === 'string' ? fixedVars[name] : fixedVars;
      const known = digests.get(value) ?? digest(JSON.stringify(value ?? null));
      digests.set(value, known);
      return known;
    });
}

/** Whether it reads only the case and fixed vars, so that no step, and no model, has a say in it. */
export function dependsOnCaseAlone({ references }: Value, { fixedVars }: Context): boolean {
  return references.every(
    ({ path: [root, name] }) => root === 'case' || (root === 'vars' && Object.hasOwn(fixedVars, String(name))),
  );
}
