// A report as a value, which the terminal and Markdown each spell in their own way.
// All text in it is raw: each renderer escapes it. In prose, `backticks` mark code.

export type Tone = 'good' | 'bad' | 'warning' | 'faint' | 'strong';

export interface Cell {
  text: string;
  /** Follows the text, aligned on its own: a spread, an interval or a mark. */
  aside?: string;
  tone?: Tone;
  /** What the terminal shows in place of the text. */
  drawing?: string;
}

export interface Column {
  title: string;
  /** `name` is code and heads its row, also where a narrow terminal splits the table. `words` is prose. */
  kind?: 'name' | 'words' | 'figure';
  /** Where a table must be split, it is first split here. */
  startsGroup?: true;
  drawing?: string;
}

export interface Table {
  columns: Column[];
  rows: Cell[][];
}

export interface Item {
  mark: string;
  tone?: Tone;
  text: string;
  detail?: string;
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
}

/** A column with the way to fill it. */
export type Field<Row> = Column & { cell(row: Row): Cell | string };

const MOST_ROWS = 60;

/** A field that is false is left out. Rows past the limit are counted in a last row. */
export function tableOf<Row>(rows: readonly Row[], fields: (Field<NoInfer<Row>> | false)[]): Table {
  const columns = fields.filter((field) => field !== false);
  const cells = rows.slice(0, MOST_ROWS).map((row) =>
    columns.map((column) => {
      const cell = column.cell(row);
      return typeof cell === 'string' ? { text: cell } : cell;
    }),
  );
  if (rows.length > MOST_ROWS) {
    const heading = columns.find(({ kind }) => kind === 'name');
    const text = `… ${rows.length - MOST_ROWS} more in --json`;
    cells.push(columns.map((column): Cell => (column === heading ? { text, tone: 'faint' } : { text: '' })));
  }
  return { columns, rows: cells };
}
