// What a report says, as data. The terminal, Markdown and the page only lay it out.
// All text in it is raw: each renderer escapes it. In prose, `backticks` mark code.
import { whole } from '../text/wording.ts';

export type Tone = 'good' | 'bad' | 'warning' | 'faint' | 'strong';

/** A place in the page, such as `{ view: 'trials', harness: 'bare' }`. Without `run`, it is in the report's own run. */
export type Link = Record<string, string | undefined>;

/** A figure on its interval, which the page draws. A column's bars share one axis. */
export interface Bar {
  value: number;
  low: number | null;
  high: number | null;
  /** Where to draw a line to compare with. */
  mark?: number;
  tone?: Tone;
  /** The interval in words, where the cell's aside is something else. */
  caption?: string;
  /** The confidence level of a difference's interval. */
  level?: number | null;
}

export interface Cell {
  text: string;
  /** Follows the text, aligned on its own: a spread, an interval or a mark. */
  aside?: string;
  tone?: Tone;
  /** What the terminal shows in place of the text. */
  drawing?: string;
  link?: Link;
  bar?: Bar;
  /** From 0 (bad) to 1 (good). The page draws a table of such cells as a heat map. */
  shade?: number;
}

export interface Column {
  title: string;
  /** `name` is code and heads its row, also where a narrow terminal splits the table. `words` is prose. */
  kind?: 'name' | 'words' | 'figure';
  /** Where a table must be split, it is first split here. */
  startsGroup?: true;
  /** The axis of its cells' drawings, which the terminal shows under the title. */
  drawing?: string;
  /** Small print under the title, on the page. */
  note?: string;
  /** `page`: a terminal has no room for it. `print`: the page draws the same thing as a bar. */
  only?: 'page' | 'print';
  /** The ends of its bars' axis. By default it just holds them. */
  axis?: [number, number];
}

export interface Table {
  columns: Column[];
  rows: Cell[][];
  /** For each row, whether the terminal and Markdown show it. The page has them all. */
  printed: boolean[];
}

export interface Item {
  mark: string;
  tone?: Tone;
  text: string;
  detail?: string;
  link?: Link;
}

export interface Section {
  title?: string;
  /** A paragraph that stands out. */
  lead?: string;
  table?: Table;
  items?: Item[];
  /** Small print. */
  notes?: string[];
  /** For the reader who wants more than the answer. */
  detail?: true;
  /** A chart of the same figures, which the page draws above the table. */
  chart?: 'staircase';
}

/** A column with the way to fill it. */
export type Field<Row> = Column & { cell(row: Row): Cell | string };

const MOST_PRINTED_ROWS = 60;

/** A field that is false is left out. */
export function tableOf<Row>(
  rows: readonly Row[],
  fields: (Field<NoInfer<Row>> | false)[],
  isPrinted: (row: NoInfer<Row>, index: number) => boolean = (_row, index) => index < MOST_PRINTED_ROWS,
): Table {
  const columns = fields.filter((field) => field !== false);
  const cells = rows.map((row) =>
    columns.map((column) => {
      const cell = column.cell(row);
      return typeof cell === 'string' ? { text: cell } : cell;
    }),
  );
  return { columns, rows: cells, printed: rows.map(isPrinted) };
}

/** A caption may speak of intervals only where this holds: a single trial has none. */
export function showsInterval({ rows }: Table): boolean {
  return rows.some((row) => row.some(({ bar }) => typeof bar?.low === 'number'));
}

/** The table without the columns that are only for the other medium. */
export function columnsFor(medium: 'page' | 'print', table: Table): Table {
  const kept = table.columns.map(({ only = medium }) => only === medium);
  const keep = <T>(row: T[]): T[] => row.filter((_each, at) => kept[at]);
  return { ...table, columns: keep(table.columns), rows: table.rows.map(keep) };
}

/** What the terminal and Markdown show of a table. A last row counts those that are left out. */
export function printedPart(table: Table): Table {
  const { columns, rows: all } = columnsFor('print', table);
  const rows = all.filter((_row, at) => table.printed[at]);
  if (rows.length < all.length) {
    const heading = columns.find(({ kind }) => kind === 'name');
    const text = `… ${whole(all.length - rows.length)} more in --json`;
    rows.push(columns.map((column): Cell => (column === heading ? { text, tone: 'faint' } : { text: '' })));
  }
  return { columns, rows, printed: rows.map(() => true) };
}
