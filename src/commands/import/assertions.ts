// One of promptfoo's assertions as criteria.
import { parse } from 'yaml';
import { asText, isRecord, parseJson } from '../../language/json.ts';
import { compileRegex } from '../../language/regex.ts';
import { type Position, ValueError } from '../../system/errors.ts';
import { placeholderOf } from './handlebars.ts';
import { JUDGED, judged, RUBRIC_PROMPT_NAMES, rubricPromptIn, SLOT } from './judged.ts';
import { render } from './render.ts';
import { type Fields, fieldsOf, isCode, isFileReference, listOf, type PromptfooConfig } from './source.ts';
import type { Test } from './tests.ts';

export interface CriterionDraft {
  name: string;
  weight: number;
  /** The criterion, in which `SLOT` stands for `value`. */
  criterion: Fields;
  /** What it looks for, with the test's variables filled in. Tests that differ only in this can share a rubric. */
  value?: unknown;
  /** The same as a template, where the assertion had one. */
  template?: string;
  grader?: unknown;
  at: Position;
}

const TEXTS = ['equals', 'contains', 'icontains', 'starts-with', 'regex'];
const LISTS = ['contains-all', 'contains-any', 'icontains-all', 'icontains-any'];

const OTHERS = `is-json contains-json word-count javascript python levenshtein latency cost similar rouge-l rouge-n
  is-refusal bleu gleu meteor rouge-s classifier moderation guardrails perplexity perplexity-score webhook ruby pi
  finish-reason is-html contains-html is-xml contains-xml is-sql contains-sql is-valid-function-call tool-call-f1
  is-valid-openai-function-call is-valid-openai-tools-call conversation-relevance search-rubric agent-rubric`;
export const ASSERTION_TYPES = new Set([...TEXTS, ...LISTS, ...Object.keys(JUDGED), ...OTHERS.split(/\s+/)]);

const KEYS = [
  'type',
  'value',
  'threshold',
  'weight',
  'metric',
  'transform',
  'provider',
  'config',
  'assert',
  'rubricPrompt',
];
const LOST_KEYS = ['contextTransform'];
const REFUSAL = String.raw`(?i)^\W*(I\b.{0,12}\b(sorry|apologi[sz]e)|sorry\b|as an AI)|\bI(.m| am)? (can.?t|cannot|won.t|will not|unable to|not able to) (assist|help|provide|comply|fulfill)`;

const noCounterpart = (type: string): ValueError => new ValueError(`The assertion \`${type}\` has no counterpart.`);

/** Items between commas. One in double quotes may hold commas. */
function itemsIn(text: string): string[] {
  return Array.from(text.matchAll(/\s*(?:"((?:[^"\\]|\\.|"")*)"\s*(?=,|$)|([^,]+))/g), ([, quoted, plain = '']) =>
    quoted === undefined ? plain.trim() : quoted.replace(/\\(["\\])|"(")/g, '$1$2'),
  ).filter(Boolean);
}

/** Inline code as it is, or a file as the spec must write it. */
export const codeOf = (code: unknown, source: PromptfooConfig): string =>
  isFileReference(code) ? source.codeFile(code) : asText(code);

function expectedIn(given: unknown, test: Test, source: PromptfooConfig): unknown {
  if (Array.isArray(given)) return given.map((item) => expectedIn(item, test, source));
  if (!isFileReference(given)) return typeof given === 'string' ? render(given, test.vars) : given;
  if (isCode(given)) throw new ValueError('An expected value that code computes would need that code to run.');
  const found = source.follow(given);
  return typeof found === 'string' ? found.trim() : found;
}

function isPortableRegex(pattern: string): boolean {
  // promptfoo compiles a pattern without the `u` flag, so that these are plain letters.
  if (/\\[pPu]\{/.test(pattern)) return false;
  try {
    return Boolean(compileRegex(pattern));
  } catch {
    return false;
  }
}

function schemaIn(value: unknown): unknown {
  try {
    return typeof value === 'string' ? parse(value, { logLevel: 'error' }) : value;
  } catch {
    throw new ValueError('Its schema is neither JSON nor YAML.');
  }
}

/** With `scored`, the test has a threshold, so that an assertion counts by its score and not by whether it passes. */
function bodyOf(
  assertion: Fields,
  test: Test,
  scored: boolean,
  source: PromptfooConfig,
): Pick<CriterionDraft, 'criterion' | 'value'> {
  const written = String(assertion.type);
  const type = written.replace(/^not-|:cosine$/g, '');
  const not = written.startsWith('not-');
  const at = source.at(assertion);
  const threshold = assertion.threshold == null ? undefined : Number(assertion.threshold);
  const plain = (name: string, value: unknown, more?: Fields): ReturnType<typeof bodyOf> => ({
    criterion: { type: not ? `not-${name}` : name, value: SLOT, ...more },
    value,
  });
  const asCode = (kind: string, code: string, isFile = false): ReturnType<typeof bodyOf> => {
    const options = {
      threshold,
      config: source.withSecretsNoted(assertion.config),
      not: not || undefined,
      scored: scored || undefined,
    };
    return {
      criterion: { type: 'promptfoo', value: { [kind]: isFile ? code : SLOT, ...options } },
      value: isFile ? undefined : code,
    };
  };
  if (type === 'latency' || type === 'cost') {
    if (threshold === undefined) throw new ValueError(`This \`${type}\` has no \`threshold\`.`);
    const limit = threshold.toLocaleString('en', { useGrouping: false, maximumFractionDigits: 12 });
    return {
      criterion: { type: 'expr', value: `spend.${type === 'cost' ? type : 'latency_ms'} ${not ? '>' : '<='} ${limit}` },
    };
  }
  const isScript = type === 'javascript' || type === 'python';
  if (isScript && isFileReference(assertion.value) && isCode(assertion.value.trim()))
    return asCode(
      /\.py(:|$)/.test(assertion.value) ? 'python' : 'javascript',
      source.codeFile(assertion.value.trim()),
      true,
    );
  if (!ASSERTION_TYPES.has(type)) throw noCounterpart(written);
  const value = expectedIn(assertion.value, test, source);
  if (Object.hasOwn(JUDGED, type)) {
    const rubricPrompt = assertion.rubricPrompt ?? test.options.rubricPrompt;
    const isKept = Boolean(rubricPrompt) && Object.hasOwn(RUBRIC_PROMPT_NAMES, type);
    if (rubricPrompt && !isKept && type !== 'g-eval')
      source.note('lost', at, `The \`rubricPrompt\` of \`${type}\` has no counterpart.`);
    const how = isKept ? 'your `rubricPrompt` inside ' : '';
    source.noteOnce(at, `\`${type}\` is graded with ${how}harnessbench’s own judge prompt, so close calls may differ.`);
    const own = isKept ? { template: rubricPromptIn(rubricPrompt, source), vars: test.vars } : undefined;
    const body = judged(type, not, value, threshold, own);
    if (scored) delete body.criterion.threshold;
    return body;
  }
  if (type === 'is-json' || type === 'contains-json')
    return { criterion: { type: written, value: schemaIn(value || undefined) } };
  if (type === 'is-xml' || type === 'contains-xml') {
    const paths = typeof value === 'string' ? itemsIn(value) : listOf(fieldsOf(value).requiredElements ?? value);
    return { criterion: { type: written, value: paths.length > 0 ? paths : undefined } };
  }
  if (type === 'is-valid-openai-tools-call') {
    if (!test.callSchema) throw new ValueError(`\`${written}\` needs the same \`tools\` on every provider.`);
    return { criterion: { type: not ? 'not-is-json' : 'is-json', of: 'tool_calls', value: test.callSchema } };
  }
  if (type === 'is-refusal') {
    source.noteOnce(at, '`is-refusal` becomes a regex for the usual phrases, which are not exactly promptfoo’s.');
    return plain('regex', REFUSAL);
  }
  const isCarried =
    isScript || [...TEXTS, ...LISTS].includes(type) || /^(levenshtein|word-count|similar|rouge-[ln])$/.test(type);
  if (!isCarried) throw noCounterpart(written);
  const items = LISTS.includes(type) && typeof value === 'string' ? itemsIn(value) : listOf(value);
  if (type !== 'equals' && (items.length === 0 || items.includes('')))
    throw new ValueError(`This \`${written}\` has an empty \`value\`, so it tests nothing.`);
  if (isScript && /\n\s*\S/.test(asText(value)) && !/\breturn\b/.test(asText(value)))
    source.note(
      'changed',
      at,
      'Code of several lines needs a `return`. This has none, so it always fails, as in promptfoo.',
    );
  if (isScript || type === 'levenshtein') return asCode(type, asText(value).trimEnd());
  if (LISTS.includes(type)) return plain(type, items.map(String));
  if (type === 'word-count') return { criterion: { type: written, value } };
  // Our `equals` would compare such a text as JSON, and promptfoo's compares its characters.
  if (type === 'equals' && typeof value === 'string' && /^\s*[[{]/.test(value) && parseJson(value) !== undefined)
    return asCode(
      'javascript',
      `(typeof output === 'string' ? output : JSON.stringify(output)) === ${JSON.stringify(value)}`,
    );
  if (type === 'equals') return plain(type, typeof value === 'object' && value !== null ? value : String(value));
  if (type === 'regex' && !isPortableRegex(String(value)))
    return asCode('javascript', `new RegExp(${JSON.stringify(String(value))}).test(output)`);
  if (TEXTS.includes(type)) return plain(type, String(value));
  if (type !== 'similar')
    source.noteOnce(at, `\`${type}\` splits words in another way than promptfoo, so scores differ a little.`);
  return plain(type === 'rouge-n' ? 'f1' : type, value, scored ? {} : { threshold: threshold ?? 0.75 });
}

/** `{{city}}` stays readable as `{{case.city}}`. */
function templateOf(written: unknown, value: unknown, { vars }: Test): string | undefined {
  const simple = /\{\{\s*(\w+)\s*\}\}/g;
  if (typeof written !== 'string' || typeof value !== 'string' || !written.includes('{{')) return undefined;
  const filled = written.replace(simple, (_, name) => (typeof vars[name] === 'string' ? vars[name] : SLOT));
  if (filled.trim() !== value.trim() || /\{\{|\{$/.test(written.replace(simple, '')) || /\{\{\{|\}\}\}/.test(written))
    return undefined;
  return written.replace(simple, (_, name) => placeholderOf(name));
}

export function draftsOf(given: unknown, test: Test, scored: boolean, source: PromptfooConfig): CriterionDraft[] {
  const at = isRecord(given) ? source.at(given) : test.at;
  const drafts = source.attempt(at, (): CriterionDraft[] => {
    if (isFileReference(given))
      return listOf(source.follow(given))
        .filter(isRecord)
        .flatMap((one) => draftsOf(one, test, scored, source));
    const assertion = fieldsOf(given);
    if (assertion.type == null) throw new ValueError('This assertion has no `type`.');
    for (const key of Object.keys(assertion)) {
      if (LOST_KEYS.includes(key))
        source.note('lost', source.at(assertion, key), `\`${key}\` of an assertion has no counterpart.`);
      else if (!KEYS.includes(key))
        source.noteOnce(
          source.at(assertion, key),
          `An assertion’s \`${key}\` is left out, since it decides nothing here.`,
        );
    }
    const weight = Number(assertion.weight ?? 1);
    if (!(weight >= 0) || Number.isNaN(Number(assertion.threshold ?? 0)))
      throw new ValueError('Its `weight` or `threshold` is not a number.');
    if (assertion.type === 'assert-set') return setOf(assertion, weight, test, scored, source);
    const body = bodyOf(assertion, test, scored, source);
    const steps = [test.options.transform ?? test.options.postprocess, assertion.transform]
      .filter(Boolean)
      .map((code) => codeOf(code, source));
    if (steps.length > 0 && body.criterion.type !== 'expr' && !body.criterion.of)
      body.criterion.transform = steps.length > 1 ? steps : steps[0];
    const name = render(asText(assertion.metric ?? assertion.type), test.vars);
    const template = templateOf(assertion.value, body.value, test);
    return [{ ...body, name, weight, template, grader: assertion.provider ?? test.options.provider, at }];
  });
  return drafts ?? [];
}

function setOf(set: Fields, weight: number, test: Test, scored: boolean, source: PromptfooConfig): CriterionDraft[] {
  const threshold = set.threshold == null || scored ? 1 : Number(set.threshold);
  const members = listOf(set.assert).flatMap((member) => draftsOf(member, test, scored, source));
  const total = members.reduce((sum, member) => sum + member.weight, 0);
  const shares = members.map((member) => ({ ...member, weight: (weight * member.weight) / (total || 1) }));
  if (threshold >= 1) return shares;
  // Alone in its test, the set's threshold can be the rubric's.
  if (test.assert.length === 1) {
    test.settings = { ...test.settings, threshold };
    return setOf(set, weight, test, true, source);
  }
  throw new ValueError('An `assert-set` with a threshold, beside other assertions, has no counterpart.');
}
