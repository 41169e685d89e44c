import Papa from 'papaparse';
import { type Position, UsageError } from '../../errors.ts';
import { decodePieces } from '../../text.ts';
import { countLines, LIMITS, type RowSink, tooLarge } from './row.ts';
import { isBlank, layoutOf } from './table-layout.ts';

type OnRecord = (cells: string[], at: () => Position, badQuotes: boolean) => void;

/** CSV and TSV. Cells stay text, as typed. */
export function readTable(file: string, bytes: Uint8Array, usualDelimiter: string, sink: RowSink): void {
  const [head = ''] = decodePieces(bytes, file);
  const { delimiter, skip } = layoutOf(head, usualDelimiter);
  let index = 0;
  let onRow: ((cells: string[], at: () => Position) => void) | undefined;
  eachRecord(file, bytes, delimiter, (cells, at, badQuotes) => {
    if (badQuotes) {
      // Where this cell ends is unknown, so any further problem would be an echo of this one.
      throw new UsageError({
        message: 'A cell in this row starts with a quote but does not end with one.',
        fix: 'Put the whole cell in quotes, and double each quote inside it: "She said ""yes"" twice".',
        at: at(),
      });
    }
    if (index++ < skip || isBlank(cells)) return;
    if (onRow) onRow(cells, at);
    else onRow = underHeader(cells, at(), delimiter, sink);
  });
}

function eachRecord(file: string, bytes: Uint8Array, delimiter: string, onRecord: OnRecord): void {
  let pending = '';
  let line = 1;
  const parse = (isPartial: boolean): void => {
    const text = pending;
    let cursor = 0;
    const step = ({ data, errors, meta }: Papa.ParseStepResult<string[][]>): void => {
      const [start, first] = [cursor, line];
      const at = (): Position => ({ file, line: first, source: text.slice(start, start + 200).split('\n', 1)[0] });
      cursor = meta.cursor;
      line += countLines(text, start, cursor);
      onRecord(data[0] ?? [], at, errors.length > 0);
    };
    new Papa.Parser({ delimiter, newline: '\n', fastMode: false, step }).parse(text, 0, isPartial);
    pending = text.slice(cursor);
  };
  let unfinished = 0;
  for (const piece of decodePieces(bytes, file)) {
    pending += piece;
    // A row that spans many pieces is tried again only when it has doubled, which keeps the work linear.
    if (pending.length < 2 * unfinished) continue;
    parse(true);
    unfinished = pending.length;
    if (unfinished > LIMITS.rowCharacters) {
      throw tooLarge(`This row is over ${LIMITS.rowCharacters >> 20} MB`, { file, line }, 'Is a quote left open?');
    }
  }
  parse(false);
}

/** Checks a header, and gives the reader of the rows under it. */
function underHeader(
  cells: string[],
  headerAt: Position,
  delimiter: string,
  sink: RowSink,
): (cells: string[], at: () => Position) => void {
  if (cells.length > LIMITS.columns) throw tooLarge(`The header has over ${LIMITS.columns} columns`, headerAt);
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
  const separator = delimiter === '\t' ? 'a tab' : `"${delimiter}"`;
  // An unnamed first column is a data frame's index.
  const isStray = (cell: string, column: number): boolean => column > 0 && !header[column] && cell.trim() !== '';

  return (row, at) => {
    const isPlain = row.length === names.length && width === names.length;
    const stray = isPlain ? -1 : row.findIndex(isStray);
    if (row.length < width || stray >= header.length) {
      sink.problem({
        message: `This row has ${row.length} ${row.length === 1 ? 'cell' : 'cells'}, but the header on line ${headerAt.line} has ${width}.`,
        fix:
          row.length < width
            ? 'Add the missing cells, or remove the row. A cell that holds a line break needs quotes around it.'
            : `Put quotes around a cell that holds ${separator}.`,
        at: at(),
      });
    } else if (stray >= 0) {
      sink.problem({
        message: `Column ${stray + 1} has a value here, but no name in the header on line ${headerAt.line}.`,
        fix: `Name the column, or put quotes around a cell that holds ${separator}.`,
        at: at(),
      });
    } else {
      const values = isPlain ? row : row.filter((_, column) => header[column]);
      const repeatsHeader = names.length > 1 && values.every((value, column) => value.trim() === names[column]);
      if (!repeatsHeader) sink.row({ names, values, cells: true, at });
    }
  };
}
