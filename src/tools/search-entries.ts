import { parse as parseCsv } from 'csv-parse/sync';
import { asText, isRecord, type Json, parseJson } from '../json.ts';

const PASSAGE_LENGTH = 1200;

/** Cuts data into the pieces that a search gives back: records, rows or passages. */
export function entriesOf(data: Json): string[] {
  if (typeof data !== 'string') return recordsOf(data, '');
  const text = data.replaceAll('\r\n', '\n').trim();
  const records = parseJson(text) ?? jsonLines(text) ?? tableRows(text);
  return typeof records === 'object' ? recordsOf(records, '') : passagesOf(text);
}

/** Each record is labelled with the keys that lead to it, which are searched too. */
function recordsOf(value: Json, label: string): string[] {
  const labelled = (item: Json): string => (label ? `${label}: ${asText(item)}` : asText(item));
  const isLong = asText(value).length > PASSAGE_LENGTH;
  if (Array.isArray(value)) {
    const isWhole = label !== '' && !isLong && !value.some(isRecord);
    return isWhole ? [labelled(value)] : value.map(labelled);
  }
  if (typeof value === 'string' && isLong) return passagesOf(value).map(labelled);
  const holdsRecords = (item: unknown): boolean => isRecord(item) || (Array.isArray(item) && item.some(isRecord));
  if (!isRecord(value) || (label !== '' && !isLong && !Object.values(value).every(holdsRecords)))
    return [labelled(value)];
  return Object.entries(value).flatMap(([key, item]) => recordsOf(item, label ? `${label}.${key}` : key));
}

function jsonLines(text: string): Json[] | undefined {
  if (!text.startsWith('{')) return undefined;
  const records = text.split(/\n\s*/).map(parseJson);
  return records.every(isRecord) ? (records as Json[]) : undefined;
}

/** The rows of a text whose lines all have the same columns, under a header of short names and at most one title. */
function tableRows(text: string): Json[] | undefined {
  for (const from_line of [1, 2]) {
    for (const delimiter of ['\t', ';', ',']) {
      const [header = [], ...rows] = parseRows(text, delimiter, from_line);
      const isHeader =
        header.every((name) => /^[^.!?\n]{1,40}$|^\S+$/.test(name)) && new Set(header).size === header.length;
      if (header.length < 2 || rows.length === 0 || !isHeader) continue;
      return rows.map((row) => Object.fromEntries(header.map((name, column) => [name, row[column] ?? ''])));
    }
  }
  return undefined;
}

function parseRows(text: string, delimiter: string, from_line: number): string[][] {
  try {
    const body = from_line === 1 ? text : text.slice(text.indexOf('\n') + 1);
    const rows = parseCsv(`${body}\n`, { delimiter, relax_quotes: true, skip_empty_lines: true });
    return rows.map((row) => row.map((cell) => cell.trim())).filter((row) => row.some(Boolean));
  } catch {
    return [];
  }
}

/** Paragraphs, each under its Markdown heading. A long table is cut into rows, each under its header. */
function passagesOf(text: string): string[] {
  let heading = '';
  return text.split(/\n\s*\n|\n(?=#{1,6} )/).flatMap((block) => {
    const title = /^#{1,6} .*/.exec(block)?.[0];
    heading = title ?? heading;
    const body = block.slice(title?.length ?? 0).trim();
    const [header = '', rule = '', ...rows] = body.split('\n');
    const isLongTable = body.length > PASSAGE_LENGTH && /^\|[\s|:-]+$/.test(rule);
    const pieces = isLongTable ? rows.map((row) => `${header}\n${row}`) : cut(body);
    return pieces.map((piece) => `${heading}\n${piece}`.trim());
  });
}

/** Cuts at the last line end, else sentence end, else space, that keeps a piece within the length. */
function cut(text: string): string[] {
  const pieces: string[] = [];
  for (let from = 0; from < text.length; ) {
    const window = text.slice(from, from + PASSAGE_LENGTH);
    const isLast = from + PASSAGE_LENGTH >= text.length;
    const breaks = isLast ? [] : ['\n', '. ', ' '].map((mark) => window.lastIndexOf(mark) + 1);
    const length = breaks.find((at) => at > 1) ?? window.length;
    pieces.push(window.slice(0, length).trim());
    from += length;
  }
  return pieces;
}
