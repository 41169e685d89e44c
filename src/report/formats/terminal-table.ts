// Lays a table out in a fixed width. Nothing is dropped: long text wraps, and a wide table becomes several.
import stringWidth from 'fast-string-width';
import { sumOf } from '../../analysis/groups.ts';
import type { Cell, Column, Table, Tone } from '../document.ts';
import { oneLine } from '../plain-text.ts';
import { wrap, wrapName } from './wrap.ts';

export type Paint = (text: string, tone: Tone | undefined) => string;

const GAP = 2;
const NARROWEST_TEXT = 20;

interface Strip {
  column: Column;
  title: string;
  cells: (Cell & { aside: string })[];
  /** Of the widest aside, with the space before it. */
  asideWidth: number;
  width: number;
}

const widest = (texts: string[]): number => Math.max(0, ...texts.map((text) => stringWidth(text)));
const spaces = (count: number): string => ' '.repeat(Math.max(0, count));
const isText = ({ column }: Strip): boolean => column.kind === 'name' || column.kind === 'words';
const totalWidth = (strips: Strip[], widthOf = ({ width }: Strip): number => width): number =>
  sumOf(strips, widthOf) + GAP * (strips.length - 1);
const leastWidth = (strip: Strip): number => (isText(strip) ? Math.min(strip.width, NARROWEST_TEXT) : strip.width);

function stripsOf({ columns, rows }: Table): Strip[] {
  return columns.map((column, at) => {
    const cells = rows.map((row) => {
      const { text, aside = '', tone, drawing } = row[at] as Cell;
      return { text: drawing ?? oneLine(text), aside: oneLine(aside), tone };
    });
    const asides = widest(cells.map(({ aside }) => aside));
    const asideWidth = asides && asides + 1;
    const title = oneLine(column.title);
    const content = widest(cells.map(({ text }) => text)) + asideWidth;
    return { column, title, cells, asideWidth, width: Math.max(content, Math.min(stringWidth(title), NARROWEST_TEXT)) };
  });
}

/** The columns of each table that this one becomes. Each after the first starts with the names again. */
function split(strips: Strip[], width: number): Strip[][] {
  if (totalWidth(strips) <= width) return [strips];
  const names = strips.filter(({ column }) => column.kind === 'name');
  const parts: Strip[][] = [[]];
  for (const strip of strips) {
    const part = parts.at(-1) as Strip[];
    const hasFigures = part.length > 0 && !names.includes(part.at(-1) as Strip) && !names.includes(strip);
    const full = strip.column.startsGroup || totalWidth([...part, strip], leastWidth) > width;
    if (hasFigures && full) parts.push([...names, strip]);
    else part.push(strip);
  }
  return parts;
}

/** Narrows the columns of text until the table fits: prose first, then names. */
function fitted(strips: Strip[], width: number): Strip[] {
  const narrowed = strips.map((strip) => ({ ...strip }));
  for (const kind of ['words', 'name']) {
    for (const strip of narrowed.filter(({ column }) => column.kind === kind)) {
      strip.width = Math.max(leastWidth(strip), strip.width - Math.max(0, totalWidth(narrowed) - width));
    }
  }
  return narrowed;
}

function cellLines(strip: Strip, { text, aside, tone }: Strip['cells'][number], paint: Paint): string[] {
  const room = strip.width - strip.asideWidth;
  const lines = (strip.column.kind === 'name' ? wrapName : wrap)(text, room);
  return lines.map((line, at) => {
    const padding = spaces(room - stringWidth(line));
    const after = at === 0 && aside ? ` ${aside}` : '';
    const main = isText(strip) ? paint(line, tone) + padding : padding + paint(line, tone);
    return main + paint(after, 'faint') + spaces(strip.asideWidth - stringWidth(after));
  });
}

/** A title stands over the main figures, and spills over their asides only where it must. */
function titleLines(strip: Strip, paint: Paint): string[] {
  const { drawing } = strip.column;
  return [...wrap(strip.title, strip.width), ...(drawing ? [drawing] : [])].map((line) => {
    const before = isText(strip) ? '' : spaces(strip.width - strip.asideWidth - stringWidth(line));
    return before + paint(line, 'faint') + spaces(strip.width - before.length - stringWidth(line));
  });
}

function sideBySide(strips: Strip[], linesOf: (strip: Strip) => string[]): string[] {
  const cells = strips.map(linesOf);
  return Array.from({ length: Math.max(...cells.map(({ length }) => length)) }, (_, at) =>
    cells
      .map((lines, column) => lines[at] ?? spaces((strips[column] as Strip).width))
      .join(spaces(GAP))
      .trimEnd(),
  );
}

export function tableLines(table: Table, width: number, paint: Paint): string[] {
  return split(stripsOf(table), width).flatMap((part, index) => {
    const strips = fitted(part, width);
    return [
      ...(index ? [''] : []),
      ...sideBySide(strips, (strip) => titleLines(strip, paint)),
      ...table.rows.flatMap((_, row) =>
        sideBySide(strips, (strip) => cellLines(strip, strip.cells[row] as Strip['cells'][number], paint)),
      ),
    ];
  });
}
