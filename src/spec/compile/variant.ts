import { DURATION, parseDuration } from '../../duration.ts';
import type { GraphNode } from '../../engine/trial.ts';
import { ValueError } from '../../errors.ts';
import { digest } from '../../hash.ts';
import { asText } from '../../json.ts';
import type { Model } from '../../models/types.ts';
import type { Gates, Graph, Step, Variant } from '../plan.ts';
import { quoted, toNumber } from '../values.ts';
import { filesAt } from './command.ts';
import type { Compilation, Context } from './context.ts';
import { type Build, compileGraph } from './graph.ts';
import type { Choice } from './sweep.ts';
import { Twins } from './twins.ts';
import { BROKEN, expression, numberIn, template, varsRead } from './value.ts';
import { seeing } from './visibility.ts';

function toDuration(value: unknown): number {
  if (DURATION.test(asText(value))) return parseDuration(asText(value));
  throw new ValueError(`${quoted(value)} is not a duration`, 'Write it with a unit: 500ms, 90s or 10m.');
}

const GATES: Record<string, [keyof Gates, (value: unknown) => number]> = {
  timeout: ['timeoutMs', toDuration],
  tokens: ['tokens', numberIn(1, Infinity, true)],
  cost: ['cost', numberIn(0, Infinity)],
  calls: ['calls', numberIn(1, Infinity, true)],
  spike: ['spike', numberIn(1, Infinity)],
  lifetime: ['lifetimeMs', toDuration],
};

function compileGates({ site, ablation }: Choice, context: Context): Gates | undefined {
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

/** Every step that can run, nested ones included. */
export function stepsOf(graph: Graph): Step[] {
  return graph.steps
    .filter((step) => !step.ablated)
    .flatMap((step) => ('graph' in step ? [step, ...stepsOf(step.graph)] : [step]));
}

/** The models that its `prompt` steps can call. */
export function writersOf({ graph }: Variant): Model[] {
  return stepsOf(graph).flatMap((step) => (step.kind === 'prompt' ? step.candidates : []));
}

function detailOf(step: Step): string | undefined {
  if (step.ablated) return 'ablated';
  if (step.kind === 'use') return step.harness;
  if (step.kind === 'run') return step.argv.fixed?.value.join(' ').slice(0, 60);
  if (!('candidates' in step)) return undefined;
  const tools =
    step.kind === 'prompt' ? [...step.tools.map(({ name }) => name), ...(step.editsFiles ? ['files'] : [])] : [];
  return (
    (step.candidates.map(({ name }) => name).join(' or ') || 'checks') +
    (tools.length > 0 ? ` + ${tools.join(', ')}` : '')
  );
}

function repetitionOf(step: Step): string | undefined {
  const count = step.fanOut?.items.fixed?.value.length;
  const loop = step.kind === 'steps' ? step.loop : undefined;
  const fanOut = step.fanOut && `${count ?? 'several'} ${step.fanOut.kind === 'each' ? 'items' : 'samples'}`;
  const rounds = loop && `${loop.until ? 'up to ' : ''}${loop.max.fixed?.value ?? 'several'} rounds`;
  return [fanOut, rounds].filter(Boolean).join(', ') || undefined;
}

function describe({ steps }: Graph): GraphNode[] {
  return steps.map((step) => ({
    name: step.key,
    kind: step.kind,
    needs: step.needs,
    detail: detailOf(step),
    condition: step.condition?.source,
    repetition: repetitionOf(step),
    children: 'graph' in step ? describe(step.graph) : undefined,
  }));
}

export function compileVariant(choice: Choice, vs: string | undefined, compilation: Compilation): Variant {
  const { id, name, site, axes, ablation } = choice;
  const vars = { ...compilation.spec.value.vars, ...site.value.vars, ...choice.values };
  const outline = { case: compilation.columns?.visible ?? null, vars };
  const context = seeing(
    { compilation, outline, fixedVars: vars, scoring: false, conditional: false, reads: [], uses: [] },
    site.value.steps,
  );
  const build: Build = {
    trail: [name],
    specChoices: choice.specValues,
    ablated: ablation?.pieces ?? new Set(),
    twins: new Twins(),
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
  const files = site.value.files === undefined ? undefined : filesAt(site.at('files'), context);
  const metrics = site
    .at('metrics')
    .entries()
    .map(([metric, source]): Variant['metrics'][number] => [metric, expression(source, context, toNumber)]);
  const gates = compileGates(choice, context);
  const steps = stepsOf(graph);
  const fingerprint = digest(
    JSON.stringify([build.parts, site.value.output, site.value.files, gates, varsRead(context)]),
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
      graph: describe(graph),
    },
    vars,
    graph,
    files,
    metrics,
    gates,
    models: [...new Set(steps.flatMap((step) => ('candidates' in step ? step.candidates : [])))],
    asksPerson: steps.some(({ kind }) => kind === 'ask'),
    position: () => site.keyPosition(),
  };
}
