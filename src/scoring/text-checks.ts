import { findExactJson, structuresIn } from '../language/find-json.ts';
import { asText, isRecord, type Json, type JsonSchema, parseExact, parseJson } from '../language/json.ts';
import { validatorFor } from '../language/json-schema.ts';
import { itemsOf, listIn } from '../language/list.ts';
import { compileRegex, lastMatch } from '../language/regex.ts';
import { splitThinking } from '../language/thinking.ts';
import { areEqual, isNumeric, quoted } from '../language/values.ts';
import type { Observation, TextCheck } from '../plan/rubric.ts';
import type { NegatableType } from '../shape/check-types.ts';
import { ValueError } from '../system/errors.ts';
import { answersIn, recordedIn } from './answers.ts';
import { quotedItems } from './list-checks.ts';
import { numberCheck } from './numbers/check.ts';
import { caseBlind, countWords, typographyBlind, withAccentsJoined } from './words.ts';
import { xmlCheck } from './xml.ts';

export type TextCheckType = Exclude<
  NegatableType,
  'expr' | 'javascript' | 'tool-called' | 'f1' | 'rouge-l' | 'similar'
>;

/** Throws a ValueError where the value is of no use. */
type Prepare = (value: unknown, tolerance?: number) => TextCheck;

function needle(value: unknown): string {
  const text = asText(value);
  if (text === '') throw new ValueError('the value to look for is empty, so every output would have it');
  return text;
}

function needlesIn(value: unknown): string[] {
  const listed = itemsOf(value);
  // An empty list is refused as an empty text is.
  return (listed.length > 0 ? listed : ['']).map(needle);
}

function contains(needs: 'one' | 'all' | 'any', isBlind: boolean): Prepare {
  return (value) => {
    if (needs === 'one' && Array.isArray(value))
      throw new ValueError('this check looks for one text, not a list', 'Use its -all or -any form.');
    const needles = needs === 'one' ? [needle(value)] : needlesIn(value);
    return (output) => {
      const haystack = isBlind ? typographyBlind(output) : withAccentsJoined(output);
      const found = needles.filter((text) => {
        if (!isBlind) return haystack.includes(withAccentsJoined(text));
        // Who looks for a dash or a curly quote alone means that very character.
        return /[\p{L}\p{N}]/u.test(text)
          ? haystack.includes(typographyBlind(text))
          : caseBlind(output).includes(caseBlind(text));
      });
      const pass = needs === 'any' ? found.length > 0 : found.length === needles.length;
      const shown = pass ? found : needles.filter((text) => !found.includes(text));
      return { pass, reason: `${pass ? 'contains' : 'does not contain'} ${shown.map(quoted).join(', ')}` };
    };
  };
}

function json(candidates: (output: string) => Json[], absent: string): Prepare {
  return (schema) => async (output) => {
    const values = candidates(output);
    if (values.length === 0) return { pass: false, reason: absent };
    const faults = schema === undefined ? [undefined] : values.map(await validatorFor(schema as JsonSchema));
    return faults.includes(undefined)
      ? { pass: true, reason: 'has valid JSON' }
      : { pass: false, reason: `its JSON misses the schema: ${faults[0]}` };
  };
}

/** The map or list that a value is, or that it spells as JSON, as a spreadsheet's cell does. */
function structureOf(value: unknown): unknown {
  if (typeof value !== 'string') return typeof value === 'object' ? value : null;
  return /^\s*[[{]/.test(value) && parseJson(value) ? parseExact(value) : null;
}

const textsOf = (answer: unknown): string[] => (isRecord(answer) ? answersIn(answer) : [asText(answer)]);

const TEXT_CHECKS: Record<TextCheckType, Prepare> = {
  equals: (value) => (output) => {
    const structure = structureOf(value);
    const pass = structure
      ? areEqual(findExactJson(output), structure)
      : withAccentsJoined(output.trim()) === withAccentsJoined(asText(value).trim());
    return {
      pass,
      reason: pass ? `is ${quoted(value)}` : `is ${quoted(output.trim())}, not ${quoted(value)}`,
      wanted: structure,
    };
  },
  'equals-any': (value) => {
    const listed =
      typeof value === 'string'
        ? (recordedIn(value) ?? listIn(value))
        : Array.isArray(value)
          ? value
          : answersIn(value);
    if (listed.length === 0) throw new ValueError('the list of answers is empty, so no output could pass');
    // A cell such as `Paris, France` may be one answer, too.
    const answers = [...listed, ...answersIn(value)];
    const checks = answers.map((answer) => TEXT_CHECKS.equals(answer) as (output: string) => Observation);
    return (output) =>
      checks.map((check) => check(output)).find(({ pass }) => pass) ?? {
        pass: false,
        reason: `is ${quoted(output.trim())}, not one of ${quotedItems([...new Set(listed.flatMap(textsOf))])}`,
      };
  },
  contains: contains('one', false),
  'contains-all': contains('all', false),
  'contains-any': contains('any', false),
  icontains: contains('one', true),
  'icontains-all': contains('all', true),
  'icontains-any': contains('any', true),
  'starts-with': (value) => {
    const start = withAccentsJoined(needle(value));
    return (output) => {
      const pass = [output, output.trimStart()].some((text) => withAccentsJoined(text).startsWith(start));
      return { pass, reason: `${pass ? 'starts' : 'does not start'} with ${quoted(start)}` };
    };
  },
  regex: (value) => {
    const regex = compileRegex(needle(value));
    return (output) => {
      const pass = lastMatch(regex, output) !== undefined;
      return { pass, reason: `${pass ? 'matches' : 'does not match'} /${regex.source}/` };
    };
  },
  'is-json': json((output) => [parseJson(output)].filter((value) => value !== undefined), 'is not JSON'),
  'contains-json': json(structuresIn, 'contains no JSON'),
  'is-xml': (value) => xmlCheck(true, value),
  'contains-xml': (value) => xmlCheck(false, value),
  'word-count': (value) => {
    const { min = 0, max = Infinity, ...stray } = isRecord(value) ? value : { min: value, max: value };
    if (!isNumeric(min) || !isNumeric(max) || Object.keys(stray).length > 0) {
      throw new ValueError(`${quoted(value)} is not a word count`, 'Give a number, or { min: 100, max: 400 }.');
    }
    const range = min === max ? min : max === Infinity ? `at least ${min}` : `${min} to ${max}`;
    return (output) => {
      const words = countWords(output);
      const pass = words >= Number(min) && words <= Number(max);
      return { pass, reason: pass ? `has ${words} words` : `has ${words} words, not ${range}` };
    };
  },
  number: numberCheck,
};

/** Makes a check from its `value`. It looks past a model's inline reasoning, unless the value speaks of the tags. */
export function prepareCheck(type: TextCheckType, value: unknown, tolerance?: number): TextCheck {
  const check = TEXT_CHECKS[type](value, tolerance);
  if (asText(value).includes('think>')) return check;
  const pastReasoning: TextCheck = (output) => check(splitThinking(output).text);
  return Object.assign(pastReasoning, check);
}
