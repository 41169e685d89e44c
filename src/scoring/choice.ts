// Which option an output picks. Rules are tried from the most explicit to the least, and a hedge picks nothing.
import { asText, isRecord } from '../language/json.ts';
import { quoted } from '../language/values.ts';
import type { Measure } from '../plan/rubric.ts';
import { ValueError } from '../system/errors.ts';
import { escapeRegExp } from '../system/regexp.ts';
import { suggest } from '../text/suggest.ts';
import { answerText } from './answers.ts';
import { typographyBlind } from './words.ts';

/** Chinese, Japanese and Thai put no space around a word, and Korean none before its ending. */
const UNSPACED = String.raw`\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{scx=Thai}`;
const START = String.raw`(?<!(?![${UNSPACED}])[\p{L}\p{N}])`;
const END = String.raw`(?!(?![${UNSPACED}\p{scx=Hangul}])[\p{L}\p{N}]|['’]\p{L})`;
/** Markdown, brackets, quotes and LaTeX around an option. */
const OPENING = String.raw`(?:[\s*_\x60"'“‘([{$#>]|\\(?:text\w*|math\w+|boxed|\(|\[)){0,20}`;
const CLOSING = String.raw`(?:[ *_\x60"'”’)\]}$]|\\[)\]]){0,20}`;

/** Letters are matched by case, so the words around them cannot use the `i` flag. */
const anyCase = (words: string): string => words.replace(/[a-z]/g, (letter) => `[${letter}${letter.toUpperCase()}]`);
const KINDS = anyCase('answer|label|category|class|classification|sentiment|verdict|intent|choice|option|decision');
const VERB = String.raw`(?:\s+${anyCase('(?:is|would be|should be)')}\b\s*:?|[*_"']{0,4}\s*[:=>])`;
const NOUN = `(?:${anyCase('option|choice|letter')}${OPENING})?`;
const IS_DENIED = /(?:\bnot|n['’]t|\bnever|\bneither|\bnor|\bthan|\bnon)\W{1,4}(?:(?:a|an|very|really)\W{1,4})?$/i;
/** The same in Chinese and Thai, and after the option in Japanese and Korean. */
const IS_DENIED_UNSPACED = /(?:[不非没沒无無未]\p{sc=Han}{0,2}|ไม่(?:ใช่)?)\s?$/u;
const IS_DENIED_AFTER = /^(?:的?(?:では|じゃ|で)(?:な[いく]|ありません)|적?[이가]? ?아[니닙])/;

function isDenied(text: string, { index, 0: option }: RegExpExecArray): boolean {
  // 非常 means "very".
  const before = text.slice(Math.max(0, index - 24), index).replaceAll('非常', '');
  const after = text.slice(index + option.length, index + option.length + 12);
  return IS_DENIED.test(before) || IS_DENIED_UNSPACED.test(before) || IS_DENIED_AFTER.test(after);
}

interface Options {
  /** Matches any one option. */
  pattern: string;
  /** Also matches those that are ordinary words unless they stand out, such as `A`, `I` and `b`. */
  markedPattern: string;
  flags: string;
  /** The form of Unicode in which an output is searched. `NFKC` makes the full-width `Ｂ` a `B`. */
  form: 'NFC' | 'NFKC';
  /** The option that a match spells. */
  named(text: string): string | undefined;
  /** The one option that the value of a check names. */
  expected(value: unknown): string;
}

const keyOf = (text: string): string =>
  typographyBlind(text)
    .replace(/(?<=\S)[\s_-]+(?=\S)/g, ' ')
    .trim();

function letterOptions(letters = 'ABCDEFGHIJKLMNOPQRSTUVWXYZ'): Options {
  const asWord = String.raw`A (?!(?:because|since|as|and|or|is|was|which|with)\b)\p{Ll}|I \p{Ll}`;
  return {
    pattern: `(?!${asWord})(?<!\\b\\p{Lu}\\.)[${letters}](?!\\.\\p{L}|-\\p{L})`,
    markedPattern: `[${letters}${letters.toLowerCase()}]`,
    flags: 'gu',
    form: 'NFKC',
    named: (text) => text.toUpperCase(),
    expected(value) {
      const letter = /^\W*([a-z])\W*$|^\(?([A-Z])[).:] /i.exec(asText(value))?.slice(1).join('').toUpperCase();
      if (letter && letters.includes(letter)) return letter;
      throw new ValueError(
        `${quoted(value)} is not the letter of an option`,
        'List the options under `labels`. For numbered answers, write labels: { 0: A, 1: B, 2: C, 3: D }.',
      );
    },
  };
}

function labelOptions(labels: string[]): Options {
  const byKey = new Map(labels.map((label) => [keyOf(label), label]));
  if (byKey.size < labels.length || byKey.size < 2 || byKey.has(''))
    throw new ValueError('`labels` needs two or more labels that differ by more than letter case', undefined, 'labels');
  const patternFor = (label: string): string =>
    escapeRegExp(label.normalize())
      .replace(/(?<=\S)[\s_-]+(?=\S)/g, '[\\s_-]+')
      .replace(/['’]/g, "['’]");
  // The longest first, so that `very positive` is not taken for `positive`. A label `1` is not in `1.5` or `-1`.
  const longestFirst = labels.toSorted((a, b) => b.length - a.length).map(patternFor);
  const pattern = `(?!(?<=\\d[.,]|(?<!\\w)-)\\d)(?:${longestFirst.join('|')})(?!(?<=\\d)[.,]\\d)`;
  const named = (text: string): string | undefined => byKey.get(keyOf(text));
  return {
    pattern,
    markedPattern: pattern,
    flags: 'giu',
    form: 'NFC',
    named,
    expected(value) {
      const label = named(asText(value));
      if (label !== undefined) return label;
      const fix = /^\d+$/.test(asText(value))
        ? `For numbered answers, give each label its number: labels: { 0: ${labels[0]}, 1: ${labels[1]} }.`
        : suggest(asText(value), labels);
      throw new ValueError(`${quoted(value)} is not one of \`labels\``, fix);
    },
  };
}

function pickerFor({ pattern, markedPattern, flags, form, named }: Options): (output: string) => string | undefined {
  const regex = (source: string, more = ''): RegExp => new RegExp(source, flags + more);
  const option = `${START}(${pattern})${END}`;
  const marked = `${START}(${markedPattern})${END}`;
  const ruledOut = `(?:(?:${markedPattern})${CLOSING} is (?:wrong|incorrect),? so (?:it is |it['’]s )?${OPENING})?`;
  const stated = `${ruledOut}(?:${option}|${marked}(?=[)*}\\]<"]|\\.?\\s*$))`;
  const hedge = regex(`^${CLOSING}(?:,? (?:or|and)\\b|/)${OPENING}${option}`);
  const whole = regex(`^${OPENING}${marked}${CLOSING}[.!]?${CLOSING}$`);
  const statements = [
    regex(
      `(?:\\\\boxed|${START}${anyCase('(?:answer|(?:correct|best|right) (?:choice|option))')}${VERB})${OPENING}${NOUN}${stated}`,
    ),
    regex(`(?:答案|答え|正解|정답)[是为為は은]?[:：]?${OPENING}${option}(?!\\s?[或か和、])`),
    regex(`${START}(?:${KINDS})${VERB}${OPENING}${NOUN}${stated}`),
  ];
  const mentions = [
    regex(`^${OPENING}${marked}${CLOSING}[.!]?${CLOSING}$`, 'm'),
    regex(`\\*\\*${OPENING}${NOUN}${option}(?=[).:*])`),
    regex(`^${OPENING}${option}(?=[).:]|${CLOSING}(?:[,;!]| [-–—]))`, 'm'),
    regex(`\\(${option}\\)`),
    regex(option),
  ];
  const nameOf = (match: RegExpExecArray): string | undefined => named(match[1] ?? match[2] ?? '');
  const find = (text: string, rule: RegExp): RegExpExecArray[] => [...text.matchAll(rule)];

  return (output) => {
    const text = output.normalize(form).trim();
    const [alone] = find(text, whole);
    if (alone) return nameOf(alone);
    const isHedged = ({ index, 0: all }: RegExpExecArray): boolean =>
      find(text.slice(index + all.length, index + all.length + 200), hedge).length > 0;
    for (const rule of statements) {
      // A model may change its mind, so its last statement counts.
      const last = find(text, rule).at(-1);
      if (last) return isHedged(last) ? undefined : nameOf(last);
    }
    for (const rule of mentions) {
      const found = find(text, rule).filter((match) => !isDenied(text, match));
      const names = new Set(found.map(nameOf));
      if (names.size === 1 && !found.some(isHedged)) return [...names][0];
    }
    return undefined;
  };
}

export interface ChoiceCheck {
  /** The option that a check's value names. Throws a ValueError where it names none. */
  expected(value: unknown): string;
  measure(value: unknown): Measure;
}

/** `labels` is a list, or a map from the dataset's code for each label. Without it the options are letters. */
export function choiceAmong(labels: unknown[] | Record<string, unknown> | undefined): ChoiceCheck {
  const names = labels && [...new Set(Object.values(labels).map((label) => asText(label).trim()))];
  const options =
    !names || names.every((name) => /^[A-Z]$/.test(name)) ? letterOptions(names?.join('')) : labelOptions(names);
  const codes = new Map(isRecord(labels) ? Object.entries(labels).map(([code, label]) => [keyOf(code), label]) : []);
  const expected = (value: unknown): string => options.expected(codes.get(keyOf(asText(value))) ?? value);
  let pick: ReturnType<typeof pickerFor> | undefined;
  return {
    expected,
    measure(value) {
      const right = expected(value);
      return (found) => {
        pick ??= pickerFor(options);
        const picked = pick(answerText(found));
        if (picked === undefined)
          return { score: 0, reason: `picks no single option; the right one is ${quoted(right)}` };
        const reason = `picks ${quoted(picked)}${picked === right ? '' : `, not ${quoted(right)}`}`;
        return { score: Number(picked === right), reason, picked };
      };
    },
  };
}
