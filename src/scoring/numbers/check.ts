import { asText } from '../../language/json.ts';
import { quoted } from '../../language/values.ts';
import type { TextCheck } from '../../plan/rubric.ts';
import { ValueError } from '../../system/errors.ts';
import { answerOf, goldAnswerOf } from './answer.ts';
import type { Amount } from './last-number.ts';

/** What a gold answer shows of its dataset's separators. `1,250` and `1.250` can be read `either` way. */
export type Separators = { separators?: 'decimal-comma' | 'either' };

function separatorsOf(typed: string): Separators['separators'] {
  if (/^\D*[1-9]\d{0,2}[.,]\d{3}\D*$/.test(typed)) return 'either';
  return /^\D*0,\d|,(?:\d{1,2}|\d{4,})(?![\d,])/.test(typed) ? 'decimal-comma' : undefined;
}

function wantedIn(value: unknown): Amount & { typed: string } {
  const text = asText(value);
  if (/^-?\d{1,15}(\.\d+)?$/.test(text)) return { value: Number(text), typed: text };
  const answer = goldAnswerOf(text);
  if (!answer) throw new ValueError(`there is no number in ${quoted(value)}`);
  if (answer.value === undefined) {
    throw new ValueError(
      `${quoted(answer.typed.length > 70 ? `…${answer.typed.slice(-60)}` : answer.typed)} is not one plain number`,
      'Give the answer as a number, such as 12.12 with a `tolerance`, or grade it with `equals` or a judge.',
    );
  }
  if (/^-?(?!0,)\d+,(?!\d{3}$)\d+$/.test(answer.typed) && !/[\p{L}\p{Sc}]/u.test(answer.before + answer.after)) {
    throw new ValueError(
      `${quoted(answer.typed)} may be one number or two`,
      `If it is one, write ${answer.typed.replace(',', '.')}.`,
    );
  }
  return answer;
}

/** 25% is also 0.25. */
function isShareOf(share: Amount, percentage: Amount): boolean {
  if (!percentage.isPercent || share.isPercent || Math.abs(share.value) >= 1) return false;
  return share.value === Number((percentage.value / 100).toPrecision(15));
}

function agree(seen: Amount, wanted: Amount, tolerance: number): boolean {
  if (seen.exact !== undefined && wanted.exact !== undefined)
    return Math.abs(Number(seen.exact - wanted.exact)) <= tolerance;
  const isNear = (value: number): boolean => {
    // As doubles, 1.1 and 1.0 are a little more than 0.1 apart, and a formula saves 0.3 as 0.30000000000000004.
    const isExact = tolerance === 0 && Number.isInteger(value) && Number.isInteger(wanted.value);
    const slack = isExact ? 0 : 4 * Number.EPSILON * Math.max(Math.abs(wanted.value), Math.abs(value));
    return Number.isFinite(value) && Math.abs(value - wanted.value) <= tolerance + slack;
  };
  // A question that asks "how many million" has the gold answer 3 for `3 million`.
  const isUnit = seen.unscaled !== undefined && wanted.unscaled === undefined && isNear(seen.unscaled);
  return isNear(seen.value) || isUnit || isShareOf(seen, wanted) || isShareOf(wanted, seen);
}

const shown = ({ exact, value }: Amount): string => String(exact ?? value);

export function numberCheck(value: unknown, tolerance = 0): TextCheck & Separators {
  const wanted = wantedIn(value);
  const check: TextCheck = (output) => {
    const seen = answerOf(output);
    if (!seen) return { pass: false, reason: 'has no number' };
    if (seen.value === undefined)
      return { pass: false, reason: `its answer is ${quoted(seen.typed)}, not ${shown(wanted)}` };
    const pass = agree(seen, wanted, tolerance);
    return { pass, reason: `its last number is ${shown(seen)}${pass ? '' : `, not ${shown(wanted)}`}` };
  };
  return Object.assign(check, { separators: typeof value === 'string' ? separatorsOf(wanted.typed) : undefined });
}
