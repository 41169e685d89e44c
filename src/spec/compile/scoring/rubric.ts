import { compileExpression, operandsOf } from '../../../language/expression.ts';
import { asText, isRecord } from '../../../language/json.ts';
import { compileRegex } from '../../../language/regex.ts';
import { isTrue, quoted } from '../../../language/values.ts';
import type { Value } from '../../../plan/plan.ts';
import type { Criterion, CriterionBody, JudgedCriterion, Rubric, TextCheck } from '../../../plan/rubric.ts';
import { CONFINEMENT_KEYS } from '../../../sandbox/resolve.ts';
import { readsConduct } from '../../../scoring/conduct.ts';
import { recall, toolCalled } from '../../../scoring/list-checks.ts';
import { overlap } from '../../../scoring/overlap.ts';
import { prepareCheck, type TextCheckType } from '../../../scoring/text-checks.ts';
import type { CriterionSpec, RubricSpec } from '../../../shape/rubric.ts';
import { ValueError } from '../../../system/errors.ts';
import { digest } from '../../../system/hash.ts';
import { parseDuration } from '../../../text/duration.ts';
import { suggest } from '../../../text/suggest.ts';
import { alreadyNoted } from '../../source/problems.ts';
import type { Site } from '../../source/site.ts';
import type { Context } from '../context.ts';
import { compileCommand } from '../steps/command.ts';
import { ownTextsOf } from '../steps/own-texts.ts';
import { typedTemplate } from '../typed-value.ts';
import { asIs, expression, fixed, numberIn, optional, schemaAt, template, varsRead } from '../value.ts';
import { choiceCheck, pairwiseCheck, similarCheck } from './comparing-checks.ts';
import { compileOf, compileSees } from './conduct.ts';
import { compileTransform, promptfooCheck } from './promptfoo-code.ts';
import { scriptCheck } from './script-check.ts';
import { shares } from './weights.ts';

const COMMON_KEYS = ['type', 'value', 'weight', 'required', 'extract'];
const FURTHER_KEYS: Record<string, string[]> = {
  number: ['tolerance'],
  recall: ['k'],
  choice: ['labels'],
  f1: ['threshold'],
  'rouge-l': ['threshold'],
  similar: ['threshold'],
  pairwise: ['sees'],
  judge: ['levels', 'points', 'sees', 'threshold'],
  promptfoo: ['sources', 'timeout'],
  decision: ['costs', 'deadline'],
  javascript: ['sources', 'timeout'],
  run: ['files', ...CONFINEMENT_KEYS],
};

function levelsOf({ levels, points }: CriterionSpec): JudgedCriterion['levels'] {
  if (levels && points)
    throw new ValueError('a judged criterion has `levels` or `points`, not both', 'Remove one.', 'points');
  if (points) return Array.from({ length: points + 1 }, (_, answer) => ({ answer, score: answer / points }));
  const listed = Object.entries(levels ?? { 0: 'No', 1: 'Yes' }).map(([key, meaning]) => ({
    answer: Number(key),
    score: Number(key),
    meaning,
  }));
  if (listed.length < 2 || !listed.every(({ score }) => score >= 0 && score <= 1)) {
    throw new ValueError(
      '`levels` needs two or more scores from 0 to 1',
      'Write it as { 0: Wrong, 0.5: Partly right, 1: Right }, or use `points`.',
      'levels',
    );
  }
  return listed.sort((a, b) => a.score - b.score);
}

function toDecision(value: unknown): 'accept' | 'reject' {
  const word = asText(value).trim().toLowerCase();
  if (word === 'accept' || word === 'reject') return word;
  throw new ValueError(`a decision is \`accept\` or \`reject\`, not ${quoted(value)}`);
}

function textCheck(type: TextCheckType, site: Site<CriterionSpec>, context: Context): CriterionBody {
  const given: Site = site.at('value');
  if (type.endsWith('-json')) {
    const toSchema = schemaAt(given, context);
    const prepare = (value: unknown): TextCheck => prepareCheck(type, value === undefined ? value : toSchema(value));
    return { type: 'text', check: template(given, context, prepare) };
  }
  const prepare = (value: unknown): TextCheck => prepareCheck(type, value, site.value.tolerance);
  const isList = type.includes('contains') || type === 'equals-any';
  return {
    type: 'text',
    check: /^word-count$|-xml$/.test(type)
      ? template(given, context, prepare)
      : typedTemplate(given, context, prepare, isList),
  };
}

/**
 * An output must not pass by what it leaves out: `json(output).risk < 3` is true of a reply with no JSON, since nothing
 * counts as 0. So a pass is worked out again, strictly. A miss keeps its reason.
 */
function confirmed(lenient: Value, source: string, negated: boolean): Value {
  if (!lenient.references.some(({ path }) => path[0] === 'output' || path.includes('json'))) return lenient;
  const strict = compileExpression(source, true);
  const read: Value['read'] = (scope, onMissing) => {
    const value = lenient.read(scope, onMissing);
    if (isTrue(value) !== negated) strict.evaluate(scope);
    return value;
  };
  return { ...lenient, read };
}

/** `output` is the outline of what it looks at. */
function expressionCheck(site: Site, negated: boolean, output: unknown, context: Context): CriterionBody {
  const compiled = expression(site, { ...context, outline: { ...context.outline, output } }, asIs);
  const source = asText(site.value).trim();
  // A verifier's reasons go into prompts, where a change of wording would make cached calls be paid for again.
  const operands = context.scoring && compiled.references.length > 0 ? operandsOf(source) : [];
  const readings = operands
    .filter(({ references }) => references.some((read) => read.path[0] === 'output' || readsConduct(read)))
    .map(({ text, evaluate, references }): [string, Value] => [text, { read: evaluate, references, lenient: true }]);
  return { type: 'expr', expression: confirmed(compiled, source, negated), source, readings: new Map(readings) };
}

function compileBody(type: string, site: Site<CriterionSpec>, context: Context): CriterionBody {
  const value = site.at('value');
  switch (type) {
    case 'judge':
      return {
        type,
        question: template(value, context, asText),
        levels: levelsOf(site.value),
        threshold: site.value.threshold,
        sees: compileSees(site.at('sees'), context),
      };
    case 'pairwise':
      return pairwiseCheck(site, context);
    case 'similar':
      return similarCheck(site, context);
    case 'choice':
      return choiceCheck(site, context);
    case 'f1':
    case 'rouge-l':
      return {
        type: 'measure',
        check: typedTemplate(value, context, (given) => overlap(type, given, site.value.threshold)),
      };
    case 'recall':
      return { type: 'measure', check: template(value, context, (wanted) => recall(wanted, site.value.k)) };
    case 'tool-called':
      return { type: 'measure', check: template(value, context, toolCalled) };
    case 'expr':
      return expressionCheck(
        value,
        site.value.type !== type,
        (site.value.of ?? site.value.transform) ? null : '',
        context,
      );
    case 'javascript':
      return scriptCheck(site, context);
    case 'promptfoo':
      return promptfooCheck(site, context);
    case 'run': {
      const command = compileCommand(site, value, context);
      if (context.scoring) return { type, ...command };
      return {
        type,
        ...command,
        own: { argv: ownTextsOf(value, context), files: ownTextsOf(site.at('files'), context) },
      };
    }
    case 'decision': {
      if (!context.scoring)
        throw new ValueError('a `decision` criterion grades a whole trial', 'Move it to the scoring rubric.', 'type');
      const { costs, deadline } = site.value;
      return {
        type,
        expected: template(value, context, toDecision),
        costs,
        deadlineMs: deadline ? parseDuration(deadline) : undefined,
      };
    }
    default:
      return textCheck(type as TextCheckType, site, context);
  }
}

function compileCriterion(name: string, weight: number, site: Site<CriterionSpec>, context: Context): Criterion {
  const { problems } = context.compilation;
  const { type: written, required = false, extract, value } = site.value;
  const type = written.replace(/^not-/, '');
  const allowed = [
    ...COMMON_KEYS,
    ...(['judge', 'pairwise', 'decision'].includes(type) ? [] : ['hint']),
    ...(type === 'decision' ? [] : ['of']),
    ...(['pairwise', 'decision'].includes(type) ? [] : ['transform']),
    ...(FURTHER_KEYS[type] ?? []),
  ];
  for (const [key, stray] of site.entries()) {
    if (!allowed.includes(key) && !key.startsWith('x-'))
      problems.add(stray.keyPosition(), `\`${key}\` means nothing for a \`${written}\` criterion`, 'Remove it.');
  }
  if ((value === undefined || value === null) && !/-(json|xml)$/.test(type)) {
    if (problems.damaged.has(site.value)) throw alreadyNoted();
    throw new ValueError(
      `a \`${written}\` criterion needs a \`value\``,
      type === 'judge' || type === 'pairwise'
        ? 'It is the question that the judge answers.'
        : 'For the case’s right answer, write value: "{{gold}}".',
    );
  }
  const pattern = extract === undefined ? undefined : problems.attempt(site.at('extract'), () => compileRegex(extract));
  return {
    ...compileBody(type, site, context),
    name,
    weight,
    required,
    negated: type !== written,
    of: compileOf(type, site, context),
    transform: compileTransform(site, context),
    extract: pattern,
    hint: optional(template, site.at('hint'), context, asText),
  };
}

/** The rubric at a site, or the one under `rubrics` that the site names. */
export function namedRubric(site: Site, spec: Site): Site<RubricSpec> {
  if (typeof site.value !== 'string') return site as Site<RubricSpec>;
  const named = spec.at('rubrics').at(site.value);
  if (isRecord(named.value)) return named as Site<RubricSpec>;
  const fix = /\.(ya?ml|json)$/.test(site.value)
    ? `To read a file, write file://${site.value}`
    : suggest(site.value, Object.keys(spec.at('rubrics').value ?? {}));
  throw new ValueError(`there is no rubric ${quoted(site.value)} under \`rubrics\``, fix);
}

export function compileRubric(site: Site<RubricSpec>, outer: Context): Rubric {
  const { problems } = outer.compilation;
  const context: Context = { ...outer, reads: [], uses: [] };
  const entries = site.at('criteria').entries<CriterionSpec>();
  const isDamaged = entries.some(([, criterion]) => problems.damaged.has(criterion.value));
  const weights = isDamaged
    ? []
    : problems.attempt(site.at('criteria'), () => shares(entries.map(([, criterion]) => criterion.value.weight)));
  const criteria = entries.flatMap(
    ([name, criterion], index) =>
      problems.attempt(criterion, () => compileCriterion(name, weights?.[index] ?? 0, criterion, context)) ?? [],
  );
  const pass = optional(template, site.at('pass'), context, numberIn(0, 1)) ?? fixed(1);
  outer.reads.push(...context.reads);
  outer.uses.push(...context.uses);
  const fingerprint = digest(JSON.stringify([site.value.criteria, site.value.pass, varsRead(context), context.uses]));
  const conduct = [...new Set(context.reads.filter(readsConduct).map(({ path }) => path[0] as string))];
  return { pass, scale: site.value.scale, criteria, conduct, fingerprint };
}
