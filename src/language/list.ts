import { ValueError } from '../system/errors.ts';
import { asText, type Json, parseJson } from './json.ts';
import { quoted } from './values.ts';

export const QUOTED = String.raw`"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'`;
/** As Python prints a list, a tuple or a set of texts, or NumPy an array, which has no commas. */
const PRINTED = new RegExp(String.raw`^[[({]\s*(?:(?:${QUOTED}|-?[\d.]+(?![\d.]))(?:\s*,)?\s*)+[\])}]$`, 's');
const PRINTED_ITEM = new RegExp(String.raw`${QUOTED}|-?[\d.]+`, 'gs');

/** A whole item in quotes, or else a separator. */
const TOKEN =
  /(?<=^|[,;|\n，、；،؛] ?)(?:"(?:[^"]|"")*"|“[^“”]*”|'[^']*')(?= *(?:$|[,;|\n，、；،؛]))|[,;\n，、；،؛]|(?<=[^|\n])\|(?=[^|\n])/g;
const FIX = 'Write the list as JSON, such as ["2,500", "No, never"].';

function unquoted(item: string): string {
  return /^(?:".*"|“.*”|'.*')$/s.test(item) ? item.slice(1, -1).replaceAll('""', '"') : item;
}

function split(text: string): string[] {
  const marks = [...text.matchAll(TOKEN)].filter(([token]) => token.length === 1);
  const isInNumber = ({ index }: RegExpExecArray): boolean => /^\d,\d{3}(?!\d)/.test(text.slice(index - 1, index + 5));
  const separators = marks.filter((mark) => !isInNumber(mark));
  // In `2,500, 3,000` the spaces tell the two kinds of comma apart.
  const isSpaced =
    separators.length > 0 && separators.every(({ 0: mark, index }) => mark !== ',' || text[index + 1] === ' ');
  if (separators.length < marks.length && !isSpaced)
    throw new ValueError(`in ${quoted(text)}, a comma may be part of a number or may separate two items`, FIX);

  const items: string[] = [];
  const kinds = new Set<string>();
  let start = 0;
  for (const { 0: mark, index } of separators) {
    const item = text.slice(start, index).trim();
    // A semicolon at the end, as in `return x;`, separates nothing.
    if (mark === ';' && index === text.length - 1 && !kinds.has(mark)) break;
    if (item) kinds.add(mark.replace(/[，、،]/, ','));
    items.push(item);
    start = index + 1;
  }
  if (kinds.size > 1) {
    const names = [...kinds].map(quoted).join(' or at each ');
    throw new ValueError(`the list ${quoted(text)} may be split at each ${names}`, FIX);
  }
  const last = text.slice(start).trim();
  // As in `red, green, and blue`.
  const isSeries = items.length > 1 && kinds.has(',');
  return [...items, isSeries ? last.replace(/^(?:and|or) /, '') : last].filter(Boolean).map(unquoted);
}

/** A mark that may also start an item, as in `-1` or `2.5`, is a bullet only before a space. */
export const BULLET = /^(?:(?:[-+*–—]|\d{1,3}[.)])\s|[•◦▪‣●·・]|\d{1,3}[、．）](?!\s*\p{Nd}))\s*/u;

/** The items of a list that has a bullet or a number on each of its lines. */
function bulleted(text: string): string[] | undefined {
  const lines = text.split('\n').flatMap((line) => line.trim() || []);
  return lines.length > 1 && lines.every((line) => BULLET.test(line))
    ? lines.map((line) => line.replace(BULLET, ''))
    : undefined;
}

/** Brackets around a list, or the braces of an array of words that PostgreSQL exported. */
const ENCLOSED = /^\[[^[\]]*\]$|^\{(?!.*, )["\p{L}][^{}:]*\}$/u;

/** The items of a list that is written as text, as in a spreadsheet's cell. Throws a ValueError where it is ambiguous. */
export function listIn(cell: string): Json[] {
  const text = cell.trim();
  const parsed = text.startsWith('[') ? parseJson(text) : undefined;
  if (parsed) return parsed as Json[];
  if (PRINTED.test(text) && /['"]/.test(text))
    return (text.match(PRINTED_ITEM) ?? []).map((item) =>
      item.replace(/^['"]|['"]$/g, '').replace(/\\(['"\\])/g, '$1'),
    );
  return bulleted(text) ?? split(ENCLOSED.test(text) && text.includes(',') ? text.slice(1, -1).trim() : text);
}

/** A value that is a list already, or the items of one that is written as text. */
export const itemsOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : listIn(asText(value)));
