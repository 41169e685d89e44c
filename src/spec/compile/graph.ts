import { UsageError, ValueError } from '../../errors.ts';
import { digest } from '../../hash.ts';
import { asText, isRecord } from '../../json.ts';
import { suggest } from '../../suggest.ts';
import { counted, LIMITS } from '../limits.ts';
import type { CommonStep, Graph, GroupStep, Step, StepBody, UseStep } from '../plan.ts';
import type { Reference } from '../reference.ts';
import type { HarnessSpec, StepSpec } from '../shape.ts';
import type { Site } from '../source/site.ts';
import { isTrue, type Scope, toList, toNumber } from '../values.ts';
import { filesAt } from './command.ts';
import type { Context } from './context.ts';
import { inOrder } from './order.ts';
import { follow } from './outline.ts';
import { emptyResult, fansOut, kindsOf, limitSteps, outlineOfStep, outlineOfSteps, STEP_KINDS } from './results.ts';
import {
  COMMON_KEYS,
  compileAsk,
  compileCompute,
  compilePrompt,
  compileRun,
  compileVerify,
  FURTHER_KEYS,
} from './step-kinds.ts';
import { asIs, BROKEN, expression, numberIn, optional, template, varsRead } from './value.ts';

/** What the steps of one variant share. */
export interface Build {
  /** The harnesses that led here through `use`, the variant's own first. */
  trail: string[];
  /** The variant's choices on the spec's own matrix, which hold in the harnesses that it uses too. */
  specChoices: Scope;
  /** The names of the steps that it lacks. */
  ablated: ReadonlySet<string>;
  /** A digest of each step that does work, by which twins are found. */
  signatures: Map<string, number>;
  /** Everything that decides what the variant does. */
  parts: string[];
}

const WORKERS = {
  prompt: compilePrompt,
  verify: compileVerify,
  run: compileRun,
  ask: compileAsk,
  compute: compileCompute,
};

const stepsRead = (reads: Reference[]): string[] =>
  reads.flatMap(({ path }) => (path[0] === 'steps' ? [path[1] as string] : []));

const runs = (step: Step): boolean => !step.ablated || step.kind === 'verify';

export function within(context: Context, names: Record<string, unknown>): Context {
  return { ...context, outline: { ...context.outline, ...names } };
}

/** The context in which a graph's steps are visible, over those around it. */
export function seeing(context: Context, steps: unknown): Context {
  const own = outlineOfSteps(steps, context.compilation.spec.value);
  return within(context, {
    steps: own && context.outline.steps !== null ? { ...(context.outline.steps as object), ...own } : null,
  });
}

/** Compiles with a context of its own, and passes on what was read except the steps that are only visible there. */
function privately<T>(context: Context, isOwn: (step: string) => boolean, compile: (context: Context) => T): T {
  const reads: Reference[] = [];
  const compiled = compile({ ...context, reads });
  for (const read of reads) if (read.path[0] !== 'steps' || !isOwn(read.path[1] as string)) context.reads.push(read);
  return compiled;
}

function compileGroup(site: Site<StepSpec>, name: string, outer: Context, build: Build): GroupStep {
  const { steps = {}, loop } = site.value;
  const given = site.at('loop');
  const max = loop && template(given.at('max'), outer, numberIn(1, LIMITS.rounds, true));
  const inLoop = loop
    ? within(outer, { round: 0, previous: outlineOfSteps(steps, outer.compilation.spec.value) })
    : outer;
  return privately(
    seeing(inLoop, steps),
    (step) => Object.hasOwn(steps, step),
    (context) => {
      const until = optional(expression, given.at('until'), context, isTrue);
      const best = optional(expression, given.at('best'), context, toNumber);
      return {
        kind: 'steps',
        graph: compileGraph(site, `${name}.`, context, build),
        loop: max && { max, until, best },
      };
    },
  );
}

function compileUse(site: Site<StepSpec>, name: string, outer: Context, build: Build): UseStep {
  const { spec } = outer.compilation;
  const harness = template(site.at('use'), outer, asText).fixed?.value ?? (site.value.use as string);
  const used = spec.at('harnesses').at(harness) as Site<HarnessSpec>;
  if (!isRecord(used.value))
    throw new ValueError(
      `there is no harness \`${harness}\``,
      harness.includes('[')
        ? 'Name the harness, not a variant, and give the values under this step’s `vars`.'
        : suggest(harness, Object.keys(spec.value.harnesses)),
      'use',
    );
  if (build.trail.includes(harness)) {
    throw new ValueError(
      `\`use\` goes in a circle: ${[...build.trail, harness].join(' → ')}`,
      'To repeat steps, use a `loop`.',
      'use',
    );
  }
  const ownGates = spec.value.harnesses[build.trail[0] as string]?.gates ?? {};
  const lost = Object.keys(used.value.gates ?? {}).find((gate) => !(gate in ownGates));
  if (lost)
    throw new ValueError(
      `\`${harness}\` has a \`${lost}\` gate, but gates hold for whole trials only`,
      `Give \`${build.trail[0]}\` a \`${lost}\` gate of its own.`,
      'use',
    );

  const base = { ...spec.value.vars, ...used.value.vars, ...build.specChoices };
  const given = site
    .at('vars')
    .entries()
    .map(([key, value]) => [key, template(value, outer, asIs)] as const);
  const fixedVars: Scope = { ...base };
  const outline: Scope = { ...base };
  for (const [key, value] of given) {
    outline[key] = value.fixed ? value.fixed.value : null;
    if (value.fixed) fixedVars[key] = value.fixed.value;
    else delete fixedVars[key];
  }
  const context = seeing(
    { ...outer, outline: { case: outer.outline.case, vars: outline }, fixedVars, reads: [] },
    used.value.steps,
  );
  const graph = compileGraph(used, `${name}.`, context, { ...build, trail: [...build.trail, harness] });
  const files = used.value.files === undefined ? undefined : filesAt(used.at('files'), context);
  build.parts.push(JSON.stringify([used.value.output, used.value.files, varsRead(context)]));
  const vars: UseStep['vars'] = {
    references: given.flatMap(([, value]) => value.references),
    read: (scope, onMissing) => ({
      ...base,
      ...Object.fromEntries(given.map(([key, value]) => [key, value.read(scope, onMissing)])),
    }),
  };
  return { kind: 'use', harness, vars, graph, files };
}

function toItems(value: unknown): unknown[] {
  const items = toList(value);
  if (items.length > LIMITS.fanOut)
    throw new ValueError(`${counted(items.length)} items are more than the limit of ${counted(LIMITS.fanOut)}`);
  return items;
}

/** The fan-out, and the context of each of its runs. */
function compileFanOut(site: Site<StepSpec>, key: string, context: Context): [CommonStep['fanOut'], Context] {
  const { each, samples, best } = site.value;
  if (each !== undefined && samples !== undefined)
    throw new ValueError('a step has `each` or `samples`, not both', 'Nest one inside `steps`.', 'samples');
  if (!fansOut(site.value)) {
    if (best !== undefined)
      throw new ValueError('`best` needs `each` or `samples`', 'The `best` of a loop goes under `loop`.', 'best');
    return [undefined, context];
  }
  const count = numberIn(1, LIMITS.fanOut, true);
  const items =
    each === undefined
      ? template(site.at('samples'), context, (value) => Array.from({ length: count(value) }, (_, index) => index))
      : (typeof each === 'string' && !each.includes('{{') ? expression : template)(site.at('each'), context, toItems);

  const [source, another] = items.references;
  const isPlainName = source && !another && source.text === String(each).trim();
  const known = items.fixed?.value ?? (isPlainName ? follow(context.outline, source.path).flat() : []);
  const isUniform = known.length > 0 && known.every(isRecord);
  const inside = within(context, { item: isUniform ? Object.assign({}, ...known) : null, index: 0 });

  // In `best`, the step's own name and `item` are the result of one run.
  const one = outlineOfStep({ ...site.value, each: undefined, samples: undefined }, context.compilation.spec.value);
  const visible = { ...(isRecord(one?.steps) && one.steps), [key]: one };
  const ranking = within(inside, { item: one, steps: { ...(context.outline.steps as object), ...visible } });
  const rank = privately(
    ranking,
    (step) => Object.hasOwn(visible, step),
    (own) => optional(expression, site.at('best'), own, toNumber),
  );
  return [{ kind: each === undefined ? 'samples' : 'each', items, best: rank }, inside];
}

function kindOf(site: Site<StepSpec>, { compilation: { problems } }: Context): StepBody['kind'] {
  const [kind, another] = kindsOf(site.value);
  if (!kind && problems.damaged.has(site.value)) throw new Error('follows from a fault that is noted');
  if (!kind)
    throw new UsageError({
      at: site.keyPosition(),
      message: 'this step does nothing',
      fix: `Give it one of: ${STEP_KINDS.join(', ')}.`,
    });
  if (another)
    throw new ValueError(
      `a step cannot be both \`${kind}\` and \`${another}\``,
      'Make two steps, or remove an inherited one with `null`.',
      another,
    );
  for (const [key, stray] of site.entries()) {
    if (key === kind || COMMON_KEYS.includes(key) || FURTHER_KEYS[kind].includes(key) || key.startsWith('x-')) continue;
    const homes = STEP_KINDS.filter((other) => FURTHER_KEYS[other].includes(key));
    problems.add(
      stray.keyPosition(),
      `\`${key}\` means nothing on a \`${kind}\` step`,
      `It belongs to: ${homes.join(', ')}.`,
    );
  }
  return kind;
}

/**
 * Steps that differ only in which step they read may well send the same request, and must not share its answer.
 * Their order is settled here, since at run time it would depend on who finishes first.
 */
function twinOrdinal(spec: StepSpec, context: Context, { signatures }: Build): number {
  const asked = Object.entries(spec).filter(
    ([key]) => !COMMON_KEYS.includes(key) && !['model', 'enforce'].includes(key),
  );
  const source = JSON.stringify(asked.sort(([a], [b]) => (a < b ? -1 : 1))).replace(/\b(steps|previous)\.\w+/g, 'step');
  const signature = digest(source + JSON.stringify([varsRead(context), context.uses]));
  const ordinal = signatures.get(signature) ?? 0;
  signatures.set(signature, ordinal + 1);
  return ordinal;
}

function compileStep(site: Site<StepSpec>, key: string, name: string, outer: Context, build: Build): Step {
  const spec = site.value;
  const kind = kindOf(site, outer);
  const context: Context = { ...outer, reads: [], uses: [], conditional: outer.conditional || spec.if !== undefined };
  const [fanOut, inside] = compileFanOut(site, key, context);
  const test = optional(expression, site.at('if'), inside, isTrue);
  const perItem =
    fanOut !== undefined && test?.references.some(({ path }) => path[0] === 'item' || path[0] === 'index') === true;

  const working: Context = { ...inside, reads: [] };
  const body =
    kind === 'steps'
      ? compileGroup(site, name, working, build)
      : kind === 'use'
        ? compileUse(site, name, working, build)
        : WORKERS[kind](site, key, working);
  const twin = 'graph' in body ? 0 : twinOrdinal(spec, working, build);
  for (const read of working.reads) context.reads.push(read);
  for (const need of site.at('needs').listed()) {
    const path = ['steps', need.value.replace(/^steps\./, '')];
    if (outer.compilation.problems.attempt(need, () => follow(outer.outline, path)))
      context.reads.push({ path, text: need.value, guarded: true });
  }
  for (const read of context.reads) outer.reads.push(read);

  const isEmptied = 'graph' in body && body.graph.steps.length > 0 && !body.graph.steps.some(runs);
  const ablated = build.ablated.has(name) || isEmptied;
  build.parts.push(
    JSON.stringify([
      name,
      { ...spec, steps: undefined, description: undefined },
      ablated,
      varsRead(context),
      context.uses,
    ]),
  );
  return {
    ...body,
    key,
    name,
    needs: [...new Set(stepsRead(context.reads))],
    condition: test && { ...test, source: String(spec.if).trim(), perItem },
    fanOut,
    setup: spec.setup ?? false,
    enforce: spec.enforce ?? false,
    ablated,
    twin,
    empty: emptyResult(kind, spec, 'graph' in body ? body.graph : undefined),
  };
}

function compileOutput(
  site: Site<Pick<StepSpec, 'steps' | 'output'>>,
  steps: Step[],
  context: Context,
): Graph['output'] {
  const { problems } = context.compilation;
  const given = site.at('output');
  const keys = Object.keys(site.value.steps ?? {});
  if (typeof given.value === 'string' && given.value.includes('{{')) return template(given, context, asText);

  if (given.value !== undefined) {
    const names = given.listed().map((entry) => {
      if (!keys.includes(entry.value))
        problems.add(entry.position(), `there is no step \`${entry.value}\``, suggest(entry.value, keys));
      return entry.value;
    });
    if (names.length === 0) problems.add(given.position(), '`output` is empty');
    if (
      steps.some(runs) &&
      names.length > 0 &&
      names.every((key) => steps.some((step) => step.key === key && !runs(step)))
    ) {
      problems.add(
        given.position(),
        'an ablation leaves this harness with no output',
        'List a step to fall back on, as in [revise, draft].',
      );
    }
    return names;
  }
  const last = steps.findLast(runs);
  if (last && steps.length === keys.length && (last.condition || last.kind === 'ask' || last.kind === 'run')) {
    const why = last.condition ? 'may be skipped' : `is ${last.kind === 'ask' ? 'an `ask`' : 'a `run`'} step`;
    const example = last.condition ? keys.slice(-2).reverse().join(', ') : (keys.at(-2) ?? last.key);
    problems.add(
      site.at('steps').at(last.key).keyPosition(),
      `the last step, \`${last.key}\`, ${why}, so the output must be named`,
      `Add, beside \`steps\`: output: [${example}]`,
    );
  }
  return last ? [last.key] : BROKEN;
}

/** `context` already sees the graph's own steps. */
export function compileGraph(
  site: Site<Pick<StepSpec, 'steps' | 'output'>>,
  prefix: string,
  context: Context,
  build: Build,
): Graph {
  const { compilation } = context;
  const entries = site.at('steps').entries<StepSpec>();
  compilation.steps += entries.length;
  if (prefix.split('.').length > LIMITS.stepDepth)
    throw new ValueError(`steps and \`use\` are nested more than ${LIMITS.stepDepth} deep`);
  // Where a template names the harness to use, the steps could not be counted ahead.
  limitSteps(compilation.steps, compilation.spec.at('harnesses'), compilation.problems);

  const keys = new Set(entries.map(([key]) => key));
  const steps = entries.flatMap(
    ([key, step]) =>
      compilation.problems.attempt(step, () => compileStep(step, key, prefix + key, context, build)) ?? [],
  );
  const output = compileOutput(site, steps, context);
  const outer = [...new Set(stepsRead(context.reads))].filter((key) => !keys.has(key));
  for (const step of steps) step.needs = step.needs.filter((key) => keys.has(key));

  if (steps.length < keys.size) return { steps, output, outer };
  const { ordered, circle } = inOrder(steps);
  if (circle) {
    const fix =
      'previous' in context.outline
        ? `To read the round before, write previous.${circle[1]}.`
        : 'To go round, put the steps in a `loop` and read `previous`.';
    compilation.problems.add(
      site
        .at('steps')
        .at(circle[0] as string)
        .keyPosition(),
      `these steps wait for each other: ${circle.slice(0, 12).join(' → ')}`,
      fix,
    );
  }
  return { steps: ordered, output, outer };
}
