// promptfoo's assertions that a model grades, as questions for our judge.
import { asText, parseJson } from '../../language/json.ts';
import { ValueError } from '../../system/errors.ts';
import { render } from './render.ts';
import { type Fields, fieldsOf, isCode, isFileReference, listOf, type PromptfooConfig } from './source.ts';

/** Stands in a criterion for what it looks for. */
export const SLOT = '\0value';

/** The question for each judged assertion, what the judge sees, and the usual threshold of one that has a scale. */
export const JUDGED: Record<string, { ask(value: string): string; sees?: string; threshold?: number }> = {
  'llm-rubric': { ask: (value) => `Does the output meet this rubric? ${value}` },
  'model-graded-closedqa': { ask: (value) => `Does the output meet this criterion? ${value}`, sees: 'case' },
  factuality: { ask: (value) => `Is the output free of factual conflict with this reference? ${value}`, sees: 'case' },
  'g-eval': {
    ask: (value) => `How well does the output meet these criteria, on average? ${value}`,
    sees: 'case',
    threshold: 0.7,
  },
  'answer-relevance': {
    ask: () => 'How directly does the output answer the question of the case?',
    sees: 'case',
    threshold: 0.5,
  },
  'context-faithfulness': {
    ask: () => 'What share of the output’s claims does the case’s context support?',
    sees: 'case',
    threshold: 0.5,
  },
  'context-recall': {
    ask: (value) => `What share of these facts does the case’s context hold? ${value}`,
    sees: 'case',
    threshold: 0.5,
  },
  'context-relevance': {
    ask: () => 'What share of the case’s context is needed to answer its query?',
    sees: 'case',
    threshold: 0.5,
  },
};
JUDGED['model-graded-factuality'] = JUDGED.factuality as (typeof JUDGED)[string];

/** What a `rubricPrompt` calls the assertion's value and the output, for the types whose own prompt can be kept. */
export const RUBRIC_PROMPT_NAMES: Record<string, [value: string, output: string]> = {
  'llm-rubric': ['rubric', 'output'],
  'model-graded-closedqa': ['criteria', 'completion'],
};

/** A `rubricPrompt` as one template. It may be a text or a chat, written in place or in a file. */
export function rubricPromptIn(given: unknown, source: PromptfooConfig): string {
  if (isFileReference(given) && isCode(given))
    throw new ValueError('A `rubricPrompt` that code writes would need that code to run.');
  const read = source.follow(given);
  const parsed = typeof read === 'string' && /^\s*\[/.test(read) ? (parseJson(read) ?? read) : read;
  return listOf(parsed)
    .map((turn) => asText(fieldsOf(turn).content ?? turn).trim())
    .join('\n\n');
}

type Question = { question: string; value: string };

/** The judge keeps its own frame, in which the output is fenced off as data, and its own form of reply. */
function askedBy(template: string, type: string, value: string, vars: Fields): Question {
  const [valueName, outputName] = RUBRIC_PROMPT_NAMES[type] as [string, string];
  const filled = (others: Fields, rubric: string): string =>
    render(template, { input: '[the case]', ...others, [valueName]: rubric, [outputName]: '[the output to grade]' });
  const ask = (text: string): string =>
    `Does the output pass by these instructions? Keep to the reply format and the scores that you were given, not to theirs.\n${text}`;
  const [own, frame] = [filled(vars, value), filled(vars, SLOT)];
  const readsVars = Object.keys(vars).some((name) =>
    new RegExp(`\\{[{%][^}]*\\b${name.replace(/\W/g, '.')}\\b`).test(template),
  );
  // Tests can share a rubric only where all that differs among them is the value.
  return readsVars || frame.replaceAll(SLOT, () => value) !== own
    ? { question: ask(SLOT), value: own }
    : { question: ask(frame), value };
}

export function judged(
  type: string,
  not: boolean,
  given: unknown,
  threshold: number | undefined,
  own?: { template: string; vars: Fields },
): { criterion: Fields; value: string } {
  const { ask, sees, threshold: usual } = JUDGED[type] as (typeof JUDGED)[string];
  const least = type === 'llm-rubric' || usual ? (threshold ?? usual) : undefined;
  if (not && least !== undefined) throw new ValueError(`\`not-${type}\` with a threshold has no counterpart.`);
  const scale = least === undefined ? not && { levels: { 1: 'No', 0: 'Yes' } } : { points: 10, threshold: least };
  const text = listOf(given).map(asText).join('; ').trim();
  if (!text && !own && ask(SLOT).includes(SLOT)) throw new ValueError(`This \`${type}\` has no \`value\`.`);
  const { question, value } = own ? askedBy(own.template, type, text, own.vars) : { question: ask(SLOT), value: text };
  return { criterion: { type: 'judge', value: question, sees: sees ? [sees, 'output'] : ['output'], ...scale }, value };
}
