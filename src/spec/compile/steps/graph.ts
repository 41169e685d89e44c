import { asText, isRecord } from '../../../language/json.ts';
import type { Reference } from '../../../language/reference.ts';
import { isTrue, type Scope, toNumber } from '../../../language/values.ts';
import type { Graph, GroupStep, Step, UseStep } from '../../../plan/plan.ts';
import { stillRuns } from '../../../plan/queries.ts';
import type { HarnessSpec } from '../../../shape/harness.ts';
import type { SpecFile } from '../../../shape/spec.ts';
import type { StepSpec } from '../../../shape/step.ts';
import { ValueError } from '../../../system/errors.ts';
import { suggest } from '../../../text/suggest.ts';
import { LIMITS } from '../../limits.ts';
import type { Site } from '../../source/site.ts';
import type { Context } from '../context.ts';
import { follow } from '../outline.ts';
import { asIs, expression, numberIn, optional, template, varsRead } from '../value.ts';
import { seeingSteps, within, withPrivateSteps } from '../visibility.ts';
import { filesAt } from './command.ts';
import type { Duplicates } from './duplicates.ts';
import { compileFanOut } from './fan-out.ts';
import { compileAsk, compileCompute, compilePrompt, compileRun, compileVerify, kindOf } from './kinds.ts';
import { inOrder } from './order.ts';
import { compileOutput } from './output.ts';
import { emptyResult, limitSteps, outlineOfSteps } from './results.ts';

/** What the steps of one variant share. */
export interface Build {
  /** The harnesses that led here through `use`, the variant's own first. */
  trail: string[];
  /** The variant's choices on the spec's own matrix, which hold in the harnesses that it uses too. */
  specChoices: Scope;
  /** The names of the steps that it lacks. */
  ablated: ReadonlySet<string>;
  duplicates: Duplicates;
  /** Everything that decides what the variant does. */
  parts: string[];
}

const COMPILERS = {
  prompt: compilePrompt,
  verify: compileVerify,
  run: compileRun,
  ask: compileAsk,
  compute: compileCompute,
};

const stepsRead = (reads: Reference[]): string[] =>
  reads.flatMap(({ path }) => (path[0] === 'steps' ? [path[1] as string] : []));

function compileGroup(site: Site<StepSpec>, name: string, outer: Context, build: Build): GroupStep {
  const { steps = {}, loop } = site.value;
  const given = site.at('loop');
  const max = loop && template(given.at('max'), outer, numberIn(1, LIMITS.rounds, true));
  const inLoop = loop
    ? within(outer, { round: 0, previous: outlineOfSteps(steps, outer.compilation.spec.value) })
    : outer;
  return withPrivateSteps(
    seeingSteps(inLoop, steps),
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

/** The harness that a `use` names. Throws a ValueError where it cannot be used from here. */
function usableHarness(harness: string, spec: Site<SpecFile>, build: Build): Site<HarnessSpec> {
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
  return used;
}

function compileUse(site: Site<StepSpec>, name: string, outer: Context, build: Build): UseStep {
  const { spec } = outer.compilation;
  const harness = template(site.at('use'), outer, asText).fixed?.value ?? (site.value.use as string);
  const used = usableHarness(harness, spec, build);
  const base = { ...spec.value.vars, ...used.value.vars, ...build.specChoices };
  const given = site
    .at('vars')
    .entries()
    .map(([key, value]) => [key, template(value, outer, asIs)] as const);
  const fixedVars: Scope = { ...base };
  const outline: Scope = { ...base };
  const input = 'input' in outer.outline && { input: '' };
  for (const [key, value] of given) {
    outline[key] = value.fixed ? value.fixed.value : null;
    if (value.fixed) fixedVars[key] = value.fixed.value;
    else delete fixedVars[key];
  }
  const context = seeingSteps(
    { ...outer, outline: { case: outer.outline.case, vars: outline, ...input }, fixedVars, reads: [] },
    used.value.steps,
  );
  const graph = compileGraph(used, `${name}.`, context, { ...build, trail: [...build.trail, harness] });
  const files = used.value.files === undefined ? undefined : filesAt(used.at('files'), context);
  outer.reads.push(...context.reads.filter(({ path }) => path[0] === 'input'));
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
        : COMPILERS[kind](site, key, working);
  for (const read of working.reads) context.reads.push(read);
  for (const need of site.at('needs').listed()) {
    const path = ['steps', need.value.replace(/^steps\./, '')];
    if (outer.compilation.problems.attempt(need, () => follow(outer.outline, path)))
      context.reads.push({ path, text: need.value, guarded: true });
  }
  for (const read of context.reads) outer.reads.push(read);

  const needs = [...new Set(stepsRead(context.reads))].sort();
  const duplicateMark =
    'graph' in body ? '' : build.duplicates.markOf(spec, working, name.slice(0, -key.length) + needs.join());
  const isEmptied = 'graph' in body && body.graph.steps.length > 0 && !body.graph.steps.some(stillRuns);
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
    needs,
    condition: test && { ...test, source: String(spec.if).trim(), perItem },
    fanOut,
    setup: spec.setup ?? false,
    enforce: spec.enforce ?? false,
    ablated,
    duplicateMark,
    empty: emptyResult(kind, spec, 'graph' in body ? body.graph : undefined),
  };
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
