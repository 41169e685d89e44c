import { isRecord, type Json, parseExact, parseJson } from './json.ts';

/** Where the brackets that open at `start` close, or else where it is plain that they never will. */
function endOf(text: string, start: number): number {
  let depth = 0;
  let inString = false;
  for (let index = start; index < text.length; index++) {
    const character = text[index];
    if (character === '\n' && text.startsWith('```', index + 1)) return index;
    if (inString) {
      if (character === '\\') index++;
      else if (character === '"') inString = false;
    } else if (character === '"') inString = true;
    else if (character === '{' || character === '[') depth++;
    else if ((character === '}' || character === ']') && --depth === 0) return index + 1;
    // An interval, such as [0, 1).
    else if (character === ')' && depth === 1 && text[start] === '[') return index;
  }
  return text.length;
}

/** Also a dictionary as Python prints it, so that a part of one is not taken for the answer. */
const OPENS_JSON = /\{\s*(?:["}]|'\w+':)|\[\s*(?:["[\]{]|(?:-?\d[\d.eE+-]*|true|false|null)\s*[,\]])/g;
const SCALAR = /^\s*(?:```(?:json)?\s*\n\s*)?(".*"|-?\d[\d.eE+-]*|true|false|null)\s*(?:```\s*)?$/;
const NEARBY = 40;

/** How surely a value is the reply's answer, from least to most. A mark is a footnote, an index or a checkbox. */
const STANDING = { mark: 0, aside: 1, list: 2, plain: 3, fenced: 4, final: 5 };

interface Candidate {
  source: string;
  value: Json;
  standing: number;
}

const CALLED_FINAL =
  /(?<!(?:\bnot|n['’]t|\bnon)[- ](?:(?:the|my|yet) )?)\b(?:final|corrected|revised)(?: \w+){0,2}[*:\s]*(?:(?:```|~~~)\w*\s*|`)?$/i;
const FENCE = /(?:`{3,}|~{3,})(\w*)/g;

function standingOf(value: Json, before: string, after: string, isInBlock: boolean): number {
  if (CALLED_FINAL.test(before)) return STANDING.final;
  if (isInBlock && /(?:```|~~~)(?:json\w?)?\s*$/i.test(before) && /^\s*(?:```|~~~|$)/.test(after))
    return STANDING.fenced;
  if (/(?:^|\n)[ \t]*$/.test(before) && /^[ \t\r]*(?:\n|$)/.test(after)) return STANDING.plain;
  if (!Array.isArray(value)) return Object.keys(value as object).length > 0 ? STANDING.plain : STANDING.aside;
  if (value.some(isRecord)) return STANDING.plain;
  if (value.some((item) => typeof item !== 'number')) return STANDING.list;
  if (/(?:[:=`]|\b(?:is|are))[* ]*$/.test(before)) return STANDING.list;
  return value.length > 1 ? STANDING.aside : STANDING.mark;
}

function candidatesIn(text: string): Candidate[] {
  const scalar = SCALAR.exec(text.trim())?.[1];
  const whole = scalar === undefined ? undefined : parseJson(scalar);
  if (whole !== undefined) return [{ source: scalar as string, value: whole, standing: STANDING.plain }];
  const found: Candidate[] = [];
  if (!text.includes('{') && !text.includes('[')) return found;
  let [isInBlock, previousEnd] = [false, 0];
  OPENS_JSON.lastIndex = 0;
  for (let opening = OPENS_JSON.exec(text); opening; opening = OPENS_JSON.exec(text)) {
    const end = endOf(text, opening.index);
    const source = text.slice(opening.index, end);
    const value = /[\]}]$/.test(source) ? parseJson(source) : undefined;
    const before = text.slice(Math.max(0, opening.index - NEARBY), opening.index);
    // A fence that names a language opens a block. A bare one closes the block that is open.
    for (const [, language] of text.slice(previousEnd, opening.index).matchAll(FENCE))
      isInBlock = !!language || !isInBlock;
    previousEnd = end;
    if (value !== undefined) {
      const standing = standingOf(value, before, text.slice(end, end + NEARBY), isInBlock);
      found.push({ source, value, standing });
    } else if (CALLED_FINAL.test(before) && (isInBlock || /:[*`\s]*$/.test(before))) {
      // A draft does not stand in for a final answer that is broken.
      found.length = 0;
    }
    // A part of a value that is broken or cut off is not the value.
    OPENS_JSON.lastIndex = end;
  }
  // Of two that stand alike, the earlier is the draft.
  return found.reverse().sort((a, b) => b.standing - a.standing);
}

/** The JSON values in a reply, its likeliest answer first: the whole of it, or else each outermost object or list. */
export function jsonIn(text: string): Json[] {
  return candidatesIn(text).map(({ value }) => value);
}

/** The objects and lists in a reply, without footnotes such as [1] and checkboxes. */
export function structuresIn(text: string): Json[] {
  return candidatesIn(text)
    .filter(({ value, standing }) => typeof value === 'object' && value !== null && standing > STANDING.mark)
    .map(({ value }) => value);
}

/** The JSON value that a reply gives as its answer, or null. */
export function findJson(text: string): Json {
  return candidatesIn(text)[0]?.value ?? null;
}

/** As `findJson`, for comparing: a whole number that a double would round stays text. */
export function findExactJson(text: string): Json {
  const [best] = candidatesIn(text);
  return best && /\d{16}/.test(best.source) ? (parseExact(best.source) as Json) : (best?.value ?? null);
}

/** The whole of a command's output, or else its last line, since a script often logs first and prints its result last. */
export function printedJson(stdout: string): Json | undefined {
  return parseJson(stdout) ?? parseJson(stdout.trimEnd().split('\n').at(-1) ?? '');
}
