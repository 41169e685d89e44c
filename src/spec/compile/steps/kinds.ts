// The steps that do work themselves. Those that hold other steps are in graph.ts.

import { asText, isRecord } from '../../../language/json.ts';
import { isTrue, toList } from '../../../language/values.ts';
import type { AskStep, ComputeStep, PromptStep, RunStep, VerifyStep } from '../../../plan/plan.ts';
import { isJudged } from '../../../plan/queries.ts';
import type { StepKind } from '../../../results/trace.ts';
import { CONFINEMENT_KEYS } from '../../../sandbox/resolve.ts';
import type { StepSpec } from '../../../shape/step.ts';
import { UsageError, ValueError } from '../../../system/errors.ts';
import { suggest } from '../../../text/suggest.ts';
import { LIMITS } from '../../limits.ts';
import { alreadyNoted } from '../../source/problems.ts';
import { Site } from '../../source/site.ts';
import type { Context } from '../context.ts';
import { compileMeter, meteredCommand } from '../meter.ts';
import { fingerprintOfModel } from '../model.ts';
import { follow } from '../outline.ts';
import { compileRubric, namedRubric } from '../scoring/rubric.ts';
import { asIs, BROKEN, expression, fixed, numberIn, optional, schemaAt, template } from '../value.ts';
import { compileCommand, filesAt } from './command.ts';
import { compileMessages } from './messages.ts';
import { compileModelChoice, MODEL_KEYS } from './model-choice.ts';
import { ownTextsOf } from './own-texts.ts';
import { kindsOf, STEP_KINDS } from './results.ts';
import { workspaceAt } from './workspace.ts';

const DEFAULT_TURNS = 10;

export const COMMON_KEYS = ['description', 'if', 'needs', 'each', 'samples', 'best', 'setup'];
const FURTHER_KEYS: Record<StepKind, string[]> = {
  prompt: ['system', 'messages', 'attach', 'continue', 'schema', 'tools', 'max_turns', 'files', ...MODEL_KEYS],
  verify: ['workspace', 'rubric', 'judge', 'enforce', 'files', ...MODEL_KEYS],
  run: ['workspace', 'meter', 'files', 'stdin', 'enforce', ...CONFINEMENT_KEYS],
  ask: ['show', 'choices'],
  compute: [],
  use: ['vars'],
  steps: ['output', 'loop'],
};

export function kindOf(site: Site<StepSpec>, { compilation: { problems } }: Context): StepKind {
  const [kind, another] = kindsOf(site.value);
  if (!kind && problems.damaged.has(site.value)) throw alreadyNoted();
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

function compileContinue(site: Site<string | undefined>, key: string, context: Context): PromptStep['continues'] {
  if (site.value === undefined) return undefined;
  const result = expression(site, context, asIs);
  if (result === BROKEN) return undefined;
  const path = result.references[0]?.path ?? [];
  const samples = follow(context.outline, path);
  const talks = samples.every(
    (sample) => sample === null || (isRecord(sample) && ('reasoning' in sample || 'steps' in sample)),
  );
  if (path.length === 0 || !talks) {
    context.compilation.problems.add(
      site.position(),
      '`continue` must name a `prompt` step',
      'Write steps.NAME, or previous.NAME inside a loop.',
    );
  }
  return { ...result, ownEarlierRound: path[0] === 'previous' && path[1] === key };
}

/** `offered` are the names that a step may give. */
function toolNames(site: Site, offered: string[], context: Context): string[] {
  const { problems } = context.compilation;
  return site.listed().flatMap((entry) => {
    const given = template(entry, context, (value) => [value ?? []].flat().map(asText));
    if (!given.fixed && given !== BROKEN) {
      const fix = 'Use one step per set of tools, each with an `if`.';
      problems.add(entry.position(), 'a tool’s name can depend on `vars` only', fix);
    }
    const names = given.fixed?.value ?? [];
    for (const name of names) {
      if (!offered.includes(name))
        problems.add(entry.position(), `there is no tool \`${name}\` under \`tools\``, suggest(name, offered));
    }
    return names;
  });
}

export function compilePrompt(site: Site<StepSpec>, key: string, context: Context): PromptStep {
  const { spec, tools } = context.compilation;
  const declared = Object.keys(spec.value.tools ?? {});
  const names = toolNames(site.at('tools'), [...declared, 'files'], context);
  const used = [...new Set(names)].flatMap((name) => tools.get(name) ?? []);
  context.uses.push(...used.map((tool) => tool.identity + JSON.stringify(tool.declarations)));
  const toSchema = schemaAt(site.at('schema'), context);
  return {
    kind: 'prompt',
    ...compileModelChoice(site, context),
    prompt: optional(template, site.at('prompt'), context, asText),
    system: optional(template, site.at('system'), context, asText),
    messages: compileMessages(site, context),
    attach: context.compilation.attacher.compile(site.at('attach'), context),
    continues: compileContinue(site.at('continue'), key, context),
    schema: optional(template, site.at('schema'), context, (value) => (value === null ? undefined : toSchema(value))),
    tools: used,
    editsFiles: names.includes('files') && !declared.includes('files'),
    maxTurns:
      optional(template, site.at('max_turns'), context, numberIn(1, LIMITS.rounds, true)) ?? fixed(DEFAULT_TURNS),
    files: filesAt(site.at('files'), context),
  };
}

export function compileVerify(site: Site<StepSpec>, _key: string, context: Context): VerifyStep {
  const { spec, problems } = context.compilation;
  let given: Site = site.at('rubric');
  if (given.value === undefined && !problems.damaged.has(site.value)) {
    problems.add(
      site.keyPosition(),
      'a `verify` step needs a `rubric`',
      'Give one in place, as a `file://`, or by its name under `rubrics`.',
    );
  }
  if (typeof given.value === 'string')
    given = new Site(template(given, context, asIs).fixed?.value ?? given.value, given.origin);
  const rubric = problems.attempt(given, () => compileRubric(namedRubric(given, spec), context));
  const judge = optional(template, site.at('judge'), context, isTrue) ?? fixed(true);
  context.uses.push(rubric?.fingerprint ?? '');
  return {
    kind: 'verify',
    ...compileModelChoice(site, context, rubric !== undefined && isJudged(rubric) && judge.fixed?.value !== false),
    text: template(site.at('verify'), context, asText),
    rubric: rubric ?? { pass: BROKEN, criteria: [], conduct: [], fingerprint: '' },
    judge,
    attachments: context.compilation.attacher,
    files: filesAt(site.at('files'), context),
    ownFiles: ownTextsOf(site.at('files'), context),
    workspace: workspaceAt(site.at('workspace'), context),
  };
}

export function compileRun(site: Site<StepSpec>, _key: string, context: Context): RunStep {
  const meter = compileMeter(site.at('meter'), context);
  const isMetered = site.value.meter !== undefined;
  const inner = isMetered ? { ...context, outline: { ...context.outline, meter: { url: '' } } } : context;
  const command = compileCommand(site, site.at('run'), inner);
  context.uses.push(...(meter?.models.map(fingerprintOfModel) ?? []));
  return {
    kind: 'run',
    ...command,
    confinement: meter && command.confinement ? meteredCommand(command.confinement, meter) : command.confinement,
    stdin: template(site.at('stdin'), inner, asText),
    workspace: workspaceAt(site.at('workspace'), context),
  };
}

export function compileAsk(site: Site<StepSpec>, _key: string, context: Context): AskStep {
  return {
    kind: 'ask',
    question: template(site.at('ask'), context, asText),
    show: optional(template, site.at('show'), context, asText),
    choices: optional(template, site.at('choices'), context, (value) => toList(value).map(asText)),
  };
}

export function compileCompute(site: Site<StepSpec>, _key: string, context: Context): ComputeStep {
  return { kind: 'compute', expression: expression(site.at('compute'), context, asIs) };
}
