import { asText } from '../../language/json.ts';
import { quoted, toNumber } from '../../language/values.ts';
import type { Model } from '../../models/types.ts';
import type { Gates, Variant } from '../../plan/plan.ts';
import { modelsIn, stepsOf } from '../../plan/queries.ts';
import { ValueError } from '../../system/errors.ts';
import { digest } from '../../system/hash.ts';
import { DURATION, DURATION_FIX, parseDuration } from '../../text/duration.ts';
import type { Tool } from '../../tools/types.ts';
import { LIMITS } from '../limits.ts';
import type { Site } from '../source/site.ts';
import { FEWER_STEPS, fewestSteps, TOO_MANY_STEPS } from '../step-limit.ts';
import { type Compilation, type Context, rootContext } from './context.ts';
import { describeGraph } from './describe.ts';
import { filesAt } from './steps/command.ts';
import { Duplicates } from './steps/duplicates.ts';
import { type Build, compileGraph } from './steps/graph.ts';
import { countSteps, limitSteps, outlineOfSteps } from './steps/results.ts';
import { expandSweep, findChoice, type VariantChoice } from './sweep.ts';
import { asIs, BROKEN, expression, numberIn, template, varsRead } from './value.ts';
import { seeingSteps } from './visibility.ts';

function toDuration(value: unknown): number {
  if (DURATION.test(asText(value))) return parseDuration(asText(value));
  throw new ValueError(`${quoted(value)} is not a duration`, DURATION_FIX);
}

const GATES: Record<string, [keyof Gates, (value: unknown) => number]> = {
  timeout: ['timeoutMs', toDuration],
  tokens: ['tokens', numberIn(1, Infinity, true)],
  cost: ['cost', numberIn(0, Infinity)],
  calls: ['calls', numberIn(1, Infinity, true)],
  spike: ['spike', numberIn(1, Infinity)],
  lifetime: ['lifetimeMs', toDuration],
};

function compileGates({ site, ablation }: VariantChoice, context: Context): Gates | undefined {
  const gates: Gates = {};
  for (const [name, [key, convert]] of Object.entries(GATES)) {
    const gate = site.at('gates').at(name);
    if (gate.value === undefined || ablation?.pieces.has(`gates.${name}`)) continue;
    const limit = template(gate, context, convert);
    if (limit.fixed) gates[key] = limit.fixed.value;
    else if (limit !== BROKEN) context.compilation.problems.add(gate.position(), 'a gate can depend on `vars` only');
  }
  return Object.keys(gates).length > 0 ? gates : undefined;
}

function compileVariant(choice: VariantChoice, vs: string | undefined, compilation: Compilation): Variant {
  const { id, name, site, axes, ablation } = choice;
  const vars = { ...compilation.spec.value.vars, ...site.value.vars, ...choice.values };
  const hasUser = compilation.spec.value.user !== undefined;
  const outline = { case: compilation.columns?.visible ?? null, vars, ...(hasUser && { input: '' }) };
  const context = seeingSteps(rootContext(compilation, outline, vars), site.value.steps);
  const build: Build = {
    trail: [name],
    specChoices: choice.specValues,
    ablated: ablation?.pieces ?? new Set(),
    duplicates: new Duplicates(),
    parts: [],
  };

  const graph = compileGraph(site, '', context, build);
  if (graph.steps.length > 0 && stepsOf(graph).length === 0) {
    compilation.problems.add(
      site.at('ablate').position(),
      `\`${id}\` has no steps left`,
      'Ablate a part of the harness, not all of it.',
    );
  }
  const isSound = !compilation.problems.any;
  if (hasUser && isSound && !ablation && !context.reads.some(({ path }) => path[0] === 'input')) {
    const fix = 'With `user`, put {{input}} in a prompt: it is the user’s message.';
    compilation.problems.add(site.keyPosition(), `\`${name}\` never reads what the user says`, fix);
  }
  if (fewestSteps(graph) > LIMITS.stepsInTrial)
    compilation.problems.add(site.keyPosition(), TOO_MANY_STEPS, FEWER_STEPS);
  const files = site.value.files === undefined ? undefined : filesAt(site.at('files'), context);
  const metrics = site
    .at('metrics')
    .entries()
    .map(([metric, source]): Variant['metrics'][number] => [metric, expression(source, context, toNumber)]);
  const evidence = site
    .at('evidence')
    .entries()
    .map(([key, source]): Variant['evidence'][number] => [key, expression(source, context, asIs)]);
  const gates = compileGates(choice, context);

  const prompts = stepsOf(graph).filter((step) => step.kind === 'prompt');
  const remembers = (thing: Tool | Model): boolean =>
    thing.keepsState === true || ('kind' in thing && thing.kind === 'js' && compilation.spec.value.state !== undefined);
  const servers = [...compilation.tools.values()].filter((tool) => tool.final !== undefined);
  const ownServers = servers.filter((server) => prompts.some(({ tools }) => tools.includes(server)));

  const fingerprint = digest(
    JSON.stringify([build.parts, site.value.output, site.value.files, gates, varsRead(context)]) +
      asText(site.value.evidence),
  );
  return {
    info: {
      id,
      name,
      description: site.value.description,
      axes,
      ablation: ablation && { label: ablation.label, of: ablation.of },
      vs,
      fingerprint,
      graph: describeGraph(graph),
    },
    vars,
    graph,
    files,
    metrics,
    evidence,
    gates,
    models: modelsIn(graph),
    asksPerson: stepsOf(graph).some(({ kind }) => kind === 'ask'),
    keepsState: prompts.some(({ tools, candidates }) => [...tools, ...candidates].some(remembers)),
    finals: ownServers,
    untouched: ownServers.length > 0 ? [] : servers,
    position: () => site.keyPosition(),
  };
}

/** Every variant of every harness. A level of a matrix is not labelled with any of `keys`. */
export function compileVariants(compilation: Compilation, keys: string[]): { variants: Variant[]; baseline?: string } {
  const { spec, problems } = compilation;
  const choices = expandSweep(spec, problems, keys);
  const steps = choices.reduce((sum, { site }) => sum + countSteps(outlineOfSteps(site.value.steps, spec.value)), 0);
  limitSteps(steps, spec.at('harnesses'), problems);
  const variants = choices.flatMap((choice) => {
    const given = choice.site.at('vs') as Site<string>;
    const isCompared = given.value !== undefined && !choice.ablation;
    const named = isCompared ? findChoice(given, choices, problems, choice.axes)?.id : undefined;
    const vs = named === choice.id ? undefined : named;
    return problems.attempt(choice.site, () => compileVariant(choice, vs, compilation)) ?? [];
  });
  const baseline =
    spec.value.baseline === undefined ? choices[0] : findChoice(spec.at('baseline') as Site<string>, choices, problems);
  return { variants, baseline: baseline?.id };
}
