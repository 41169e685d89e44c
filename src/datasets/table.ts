import Papa from 'papaparse';
import type { Bytes } from '../system/bytes.ts';
import { piecesOf } from '../system/decode.ts';
import { type Position, UsageError } from '../system/errors.ts';
import { folded } from '../text/folded.ts';
import { counted } from '../text/wording.ts';
import { DATASET_LIMITS } from './limits.ts';
import { countLines, headOf, type Page, type RowSink, tooLarge } from './row.ts';
import { evenlySpaced, isBlank, layoutOf, type TableOptions } from './table-layout.ts';

type RowReader = (cells: string[], at: () => Position, sink: RowSink) => void;

/** Where a row starts: in which piece of the file, how many characters into it, and on which line. */
interface Mark {
  piece: number;
  offset: number;
  line: number;
}

const TOTALS = {
  message: 'The last row looks like a spreadsheet’s totals, which would be run and scored as a case.',
  fix: 'Remove it. If it is a case, move it up a row.',
};

function isTotals([label = '', ...sums]: string[]): boolean {
  return /^\s*(grand )?totals?:?\s*$/i.test(label) && !isBlank(sums) && !sums.some((cell) => /\p{L}/u.test(cell));
}

/** CSV and TSV. Cells stay text, as typed. */
export function* tablePages(file: string, bytes: Bytes, options: TableOptions): Generator<Page> {
  const pieces = piecesOf(bytes, file);
  const { delimiter, skip } = layoutOf(headOf(pieces), options);
  const { columns, isSheet } = options;
  const parser = new Papa.Parser({ delimiter, newline: '\n', fastMode: false });
  let skipped = 0;
  let header: { line: number; read: RowReader } | undefined = columns && {
    line: skip,
    read: underHeader(columns, { file }, delimiter, isSheet),
  };

  /** Sends the whole rows from `from` up to the piece `end`, and gives the start of the next row. */
  const send = (from: Mark, end: number, sink: RowSink): Mark => {
    const texts = pieces.slice(from.piece, end).map((piece) => piece());
    const text = texts.join('').slice(from.offset);
    const spaced = evenlySpaced(text, delimiter);
    const { data, errors, meta }: Papa.ParseResult<string[]> = parser.parse(spaced, 0, end < pieces.length);
    const cursor = spaced === text ? meta.cursor : sameLineStart(spaced, meta.cursor, text);
    const last = end < pieces.length ? -1 : data.findLastIndex((cells) => !isBlank(cells));
    let { line } = from;
    for (const [index, cells] of data.entries()) {
      const first = line++;
      const at = (): Position => ({ file, line: first, source: cells.join(delimiter).split('\n', 1)[0] });
      if (!isSheet) for (const cell of cells) line += countLines(cell, 0, cell.length);
      if (errors[0]?.row === index) throw unclosedQuote(at());
      if (header) {
        if (index === last && isTotals(cells)) sink.problem({ ...TOTALS, at: at() });
        if (first > header.line && !isBlank(cells)) header.read(cells, at, sink);
      } else if (skipped++ >= skip && !isBlank(cells)) {
        header = { line: first, read: underHeader(cells, at(), delimiter, isSheet) };
      }
    }
    if (text.length - cursor > DATASET_LIMITS.rowCharacters) {
      throw tooLarge(
        `This row is over ${DATASET_LIMITS.rowCharacters >> 20} MB`,
        { file, line },
        'Is a quote left open?',
      );
    }
    const next = { piece: from.piece, offset: from.offset + cursor, line };
    for (const { length } of texts) {
      if (next.offset < length) break;
      next.piece++;
      next.offset -= length;
    }
    return next;
  };

  let next: Mark = { piece: 0, offset: 0, line: 1 };
  for (let reached = 0; reached < pieces.length; ) {
    // A row that spans many pieces is tried again with twice as many, which keeps the work linear.
    const [from, end] = [next, reached + Math.max(1, reached - next.piece)];
    yield (sink) => {
      next = send(from, end, sink);
    };
    reached = end;
  }
}

/** Where the line that starts at `offset` of one text starts in another that has the same line breaks. */
function sameLineStart(text: string, offset: number, other: string): number {
  if (offset === text.length) return other.length;
  let start = 0;
  for (let lines = countLines(text, 0, offset); lines > 0; lines--) start = other.indexOf('\n', start) + 1;
  return start;
}

/** Thrown and not collected: where the cell ends is unknown, so any further problem would be an echo. */
function unclosedQuote(at: Position): UsageError {
  return new UsageError({
    message: 'A cell in this row starts with a quote but does not end with one.',
    fix: 'Put the whole cell in quotes, and double each quote inside it: "She said ""yes"" twice".',
    at,
  });
}

/** Checks a header, and gives the reader of the rows under it. A header with no line is the option `columns`. */
function underHeader(cells: string[], headerAt: Position, delimiter: string, isSheet?: boolean): RowReader {
  if (cells.length > DATASET_LIMITS.columns)
    throw tooLarge(`The header has over ${DATASET_LIMITS.columns} columns`, headerAt);
  const header = cells.map((cell) => cell.trim());
  const names = header.filter((name) => name !== '');
  const twice = names.find((name, index) => names.indexOf(name) < index);
  if (twice !== undefined) {
    throw new UsageError({
      message: `Two columns are named \`${twice}\`.`,
      fix: 'Rename one. The first row of the table must name the columns.',
      at: headerAt,
    });
  }
  const width = header.findLastIndex((name) => name !== '') + 1;
  const isOption = headerAt.line === undefined;
  const headerName = isOption ? '`columns`' : `the header ${isSheet ? 'in row' : 'on line'} ${headerAt.line}`;
  const separator = delimiter === '\t' ? 'a tab' : `"${delimiter}"`;
  // An unnamed first column is a data frame's index.
  const isStray = (cell: string, column: number): boolean => column > 0 && !header[column] && cell.trim() !== '';

  // Typed as `a, b, c`, though not so evenly that the space could count as part of the separator.
  const isSpaced = cells.length > 1 && cells.every((cell, column) => cell.startsWith(' ') === column > 0);
  const unspaced = (cell: string, column: number): string =>
    column === 0 ? cell : cell.replace(/^ "(.*)"$|^ /s, (_, quoted = '') => quoted.replaceAll('""', '"'));

  return (typed, at, sink) => {
    const row = isSpaced ? typed.map(unspaced) : typed;
    const isPlain = row.length === names.length && width === names.length;
    const stray = isPlain ? -1 : row.findIndex(isStray);
    if (row.length < width || (stray >= header.length && !isSheet)) {
      sink.problem({
        message: `This row has ${counted(row.length, 'cell')}, but ${headerName} has ${width}.`,
        fix:
          row.length < width
            ? 'Add the missing cells, or remove the row. A cell that holds a line break needs quotes around it.'
            : `Put quotes around a cell that holds ${separator}.`,
        at: at(),
      });
    } else if (stray >= 0) {
      sink.problem({
        message: `Column ${stray + 1} has a value here, but no name in ${headerName}.`,
        fix: `Name the column, or ${isSheet ? 'delete it' : `put quotes around a cell that holds ${separator}`}.`,
        at: at(),
      });
    } else {
      const values = isPlain ? row : row.filter((_, column) => header[column]);
      const repeatsHeader = isOption
        ? values.every((value, column) => value.length < 100 && folded(value) === folded(names[column] ?? ''))
        : names.length > 1 && values.every((value, column) => value.trim() === names[column]);
      // A data frame gives an empty row an index too.
      if (!repeatsHeader && (isPlain || !isBlank(values))) sink.row({ names, values, cells: true, at });
    }
  };
}
