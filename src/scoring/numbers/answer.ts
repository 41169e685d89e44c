// Which number a reply, or a gold answer, gives as its answer.

import { lastNumber, type NumberInText } from './last-number.ts';
import { plainNotation } from './notation.ts';
import { withoutClosingRemark } from './remarks.ts';
import { inDigits } from './spelled.ts';

/** `typed` alone, where the answer is something else, such as `3√2` or `16:45`. */
export type NumericAnswer = NumberInText | { typed: string; value?: undefined };

/** How much of the text before a number can bear on it. */
const NEARBY = 200;

/** What each `\boxed{}` holds. An empty one only repeats the instructions, and `\boxed{2} or \boxed{3}` is one answer. */
function boxesIn(text: string): string[] {
  const boxes: string[] = [];
  if (!text.includes('box')) return boxes;
  let [start, end, depth, isJoined] = [0, 0, 0, false];
  for (const { 0: token, index } of text.matchAll(/\\(?:boxed|fbox)\s*\{|[{}]/g)) {
    if (token.length > 1) {
      isJoined = index - end < 20 && /^[ $\\(),]*(?:(?:and|or)[ $\\(]*)?$/.test(text.slice(end, index));
      [start, depth] = [index + token.length, 1];
    } else if (depth > 0 && token === '{') depth++;
    else if (depth > 0 && --depth === 0) {
      const content = text.slice(start, index).trim();
      if (content && content !== boxes.at(-1))
        boxes.push(isJoined && boxes.length > 0 ? `${boxes.pop()}, ${content}` : content);
      end = index + 1;
    }
  }
  return boxes;
}

/** Whether the number is a piece of a root, a multiple of π or of a variable, a time, a ratio, a pair or a bound. */
function isPiece({ before, after, value, exact }: NumberInText): boolean {
  const left = before.slice(-NEARBY);
  return (
    !(Number.isFinite(value) || exact) ||
    /(?:√(?:\[\d\])? ?[{(]?|sqrt\(|\^[{(]?|\d_\{?|\\[a-z]+\{|\}\{|[π√][\d{}]*\)? ?\/ ?|(?:\d|\bErr):|± ?|(?::\**|\bis) (?:[<>]=?|[≤≥]) ?)$/.test(
      left,
    ) ||
    /^(?: ?[π√^]|\}\{|:\d|[abeijnyz](?![\p{L}.'-])|x(?! ?\p{L})|[yz]\.| ?(?![ms])[A-Za-z]\^)/u.test(after) ||
    (/[([]-?[\d./]+(?:, ?-?[\d./]+)*, ?$/.test(left) && /^[)\]]/.test(after))
  );
}

/** Words and units, such as ` km/h.` or ` m^2`, and no more maths. */
const ONLY_WORDS =
  /^(?![ ]?[-/] ?(?:$|\p{L}(?!\p{L}))|[a-zA-Z]+\d| ?[xyz]\W*$|-[A-Z][a-z]{2}$| or (?:more|less|fewer))(?:[^\\=+<>^_×±π√∞()[\]]|(?<=\p{L} ?)[\^_×]|\([\p{L} ]{3,}\))*$/u;
/** What may lead up to an answer where there are no words: `x =`, `48 + 24 =`, or the choice `(B)`. */
const LEAD_IN = /^(?:\(?[A-E][):]|[~≈+]|[\p{L}\\ ]+(?:_\{?\w+\}?|\(\w\))? ?[=≈:]|[^\p{L},;]+[=≈])?$/u;
const WORD = /(?<![\\\p{L}])(?!(?:and|sin|cos|tan|log|mod)\b)\p{L}{3}|\p{Lo}/u;
/** Joins two numbers into one answer: `2 or 3`, `5 hours 30`, `May 5, 2020`, `x = 2 and y = 3`. */
const SECOND_OF_TWO =
  /\d[%°]?(?:,? (?!(?:is|are|was|equals|gives|makes|leaves|so|costs?|has)\b)\p{L}+){0,2}(?:,| \p{L} ?=)?$/u;

/** Whether the text has the number as its one answer, alone or at the end of a worked solution. */
function isSoleAnswer(found: NumberInText): boolean {
  if (isPiece(found) || found.after.length > 5 * NEARBY || !ONLY_WORDS.test(found.after)) return false;
  const left = found.before.slice(-NEARBY).replace(/[*_`"'{$ \t]+$/, '');
  if (/\b(?:than|at least|at most|not)$/i.test(left) || (left === '' && found.after === '!')) return false;
  if (!WORD.test(left) && !left.endsWith(' is'))
    return (
      LEAD_IN.test(
        left
          .slice(left.trimEnd().lastIndexOf('\n') + 1)
          .replace(/^[$*]+/, '')
          .trim(),
      ) || left.endsWith('\n')
    );
  return /(?:[\p{L}=≈~:,.#\n]|>>)$/u.test(left) && !SECOND_OF_TWO.test(left);
}

function soleAnswer(text: string): NumericAnswer | undefined {
  const found = lastNumber(
    plainNotation(text)
      .trim()
      .replace(/^- (?=[\d\p{Sc}])/u, '-'),
  );
  return found && (isSoleAnswer(found) ? found : { typed: text.trim() });
}

const LABELLED = new RegExp(
  [
    '^#### (?!(?:final )?answer)(?<hashed>.+)$',
    String.raw`(?:<answer>\s*|"(?:final[_ ]?)?answer": ?)(?<tagged>(?<=: ?)(?:"[^"\n]{1,200}"|-?\d[\d.e+-]*)|(?<=>\s*)[^<]{1,200}(?=</answer>))`,
    String.raw`(?:^[#* ]{0,8}answer\**:|^[#* ]{1,8}(?:final )?answer\**(?= *\r?$)|\bfinal answer\**(?: is\b:?|:))(?<gap>[*\s]{0,8})(?=(?<named>.{1,400}))`,
  ].join('|'),
  'gim',
);
/** A sentence that states the answer. It counts for less than a label, since a model may go on to think again. */
const STATED =
  /(?:^|[.!] |\b(?:so|thus|hence|therefore),? )the (?:correct )?answer is\b:?(?<gap>[*\s]{0,8})(?=(?<named>.{1,400}))/gim;
const SECOND_THOUGHT = /\b(?:wait|actually|but|however|no|not|wrong|mistake|correction|instead|answer)\b|=/i;

/** What an answer is for, where that ends the reply: the ` for 150 jars.` of `13 crates for 150 jars.` */
const CLOSING_REMARK =
  /(?:(?<=\p{L}) (?:from|in|after|over|across|with|on|at|per)|(?<=[\p{L}\d*]) for) (?!.*\b(?:is|are|was|equals?|gives?|makes?|leaves?|so|or|costs?|has)\b)(?:[\p{L}\p{Sc}\d% ]|[.,](?=\d))+[.*\s]*$/u;

function lastLabel(text: string): RegExpExecArray | undefined {
  const label = [...text.matchAll(LABELLED)].at(-1);
  if (label) return label;
  const stated = [...text.matchAll(STATED)].at(-1);
  return stated && !SECOND_THOUGHT.test(text.slice(stated.index + stated[0].length)) ? stated : undefined;
}

/** The last answer that has a label, where it starts with its number. A heading such as `#### 2. Add` does not. */
function labelled(text: string): NumericAnswer | undefined {
  const label = lastLabel(text);
  if (!label?.groups) return undefined;
  const { hashed, tagged, gap, named } = label.groups;
  // The 1 that starts a list of steps is not the answer.
  if (named && /^1[.)]\** \S/.test(named) && (gap?.includes('\n') || /\s\**2[.)]\** /.test(text.slice(label.index))))
    return undefined;
  // What follows the answer's clause, as in `48 (after 6 weeks)`, is a remark on it.
  const line = named && text.trimEnd().endsWith(named.trimEnd()) ? named.replace(CLOSING_REMARK, '') : named;
  const clause = named?.includes('=') ? named : line?.split(/\. | \(|, (?=\p{L}{3})/u)[0];
  const content = hashed ?? tagged?.replace(/^"|"$/g, '') ?? clause;
  if (content === undefined || (hashed && /^\W*\d+[.):] /.test(hashed))) return undefined;
  const answer = soleAnswer(inDigits(content));
  return answer?.value !== undefined && (tagged || !WORD.test(answer.before)) ? answer : undefined;
}

function marked(text: string, box: string | undefined): NumericAnswer | undefined {
  if (box === undefined) return labelled(text);
  const boxed = soleAnswer(box) ?? { typed: box };
  // A box may hold only a step on the way, where a final answer follows it.
  const rest = text.slice(text.lastIndexOf('box'));
  return (boxed.value !== undefined && /final answer/i.test(rest) && labelled(rest)) || boxed;
}

const HEDGE_OR_DATE = new RegExp(
  [
    String.raw`(?<![\d.,/])(\d+) or (?!\1$)\d+$`,
    String.raw`\bbetween \S{1,20}\d and \S+$`,
    String.raw`\b\d{4}-\d\d-\d\d$`,
    String.raw`(?<![\w.,-])\d[\d.,]{0,20}%?-\p{Sc}?\d\S*(?: \p{L}+)?$`,
    String.raw`(?:\bnot|n't) \**\p{Sc}?-?\d\S*(?: \p{L}+)?$`,
  ].join('|'),
  'iu',
);

/** The whole of `12 or 15`, `12-15`, `not 15` or `2031-05-06`, where the number is only the end of it. */
function hedgeOrDate({ before, typed }: NumberInText): string | undefined {
  return HEDGE_OR_DATE.exec(before.slice(-NEARBY) + typed)?.[0];
}

/** The boxed or labelled answer of a reply, or else its last number. */
export function answerOf(reply: string): NumericAnswer | undefined {
  const answer = marked(reply, boxesIn(reply).at(-1));
  if (answer) return answer;
  const found = lastNumber(plainNotation(inDigits(withoutClosingRemark(reply))));
  if (!found) return undefined;
  const typed = hedgeOrDate(found);
  if (typed) return { typed };
  if (!isPiece(found)) return found;
  return { typed: `${/\S*$/.exec(found.before.slice(-NEARBY))?.[0]}${found.typed}${/^\S*/.exec(found.after)?.[0]}` };
}

/** Stricter than for a reply: the last number of `(2, 8)` or `x + 8` is not its answer. */
export function goldAnswerOf(gold: string): NumericAnswer | undefined {
  const boxes = [...new Set(boxesIn(gold))];
  return boxes.length > 1 ? { typed: boxes.join(', ') } : (marked(gold, boxes[0]) ?? soleAnswer(gold));
}
