import Papa from 'papaparse';
import type { Bytes } from '../../system/bytes.ts';
import { UsageError } from '../../system/errors.ts';
import { folded } from '../../text/folded.ts';
import { suggest } from '../../text/suggest.ts';
import type { DatasetOptions } from '../columns.ts';
import { DATASET_LIMITS } from '../limits.ts';
import { tooLarge } from '../row.ts';
import { localTimeText, timeOfDayText } from './dates.ts';
import { unpack } from './unpack.ts';
import { type Sheet, TextRuns, unescaped, Workbook, type XmlVisitor } from './workbook.ts';

const MILLISECONDS_PER_DAY = 86_400_000;
const DAYS_TO_1970 = { from1900: 25_569, from1904: 24_107 };
const MOST_ROWS = 1 << 20;
const HEAD_CHARACTERS = 4000;
const HEAD_ROWS = 25;

/** A sheet as CSV with a row for each of its rows, empty ones too. */
export function sheetAsCsv(file: string, bytes: Bytes, { sheet: name, gold = 'gold' }: DatasetOptions): Promise<Bytes> {
  async function* parts(): AsyncGenerator<string> {
    const workbook = await Workbook.open(file, bytes);
    const { sheets } = workbook;
    const candidates = sheets.filter((sheet) => (name ? folded(sheet.name) === folded(name) : !sheet.isHidden));
    if (name && candidates.length === 0) {
      const names = sheets.map((sheet) => sheet.name);
      throw new UsageError({ message: `There is no sheet \`${name}\`.`, fix: suggest(name, names), at: { file } });
    }
    const sheet = candidates.length > 1 ? await likeliest(file, workbook, candidates, gold) : candidates[0];
    if (sheet) yield* csvOf(file, workbook, sheet);
  }
  return unpack(file, bytes, 'an Excel workbook', parts());
}

async function* csvOf(file: string, workbook: Workbook, sheet: Sheet): AsyncGenerator<string> {
  const reader = new SheetReader(file, workbook, sheet);
  try {
    for await (const _ of workbook.stream(sheet.part, reader, DATASET_LIMITS.sheetBytes)) yield reader.take();
  } catch (error) {
    // The rows above a faulty cell still tell which sheet this is.
    yield reader.take();
    throw error;
  }
}

/** Notes often come first. So this is the first sheet with the gold column, or else with a table, or else with a value. */
async function likeliest(file: string, workbook: Workbook, sheets: Sheet[], gold: string): Promise<Sheet | undefined> {
  let table: Sheet | undefined;
  let filled: Sheet | undefined;
  for (const sheet of sheets) {
    let head = '';
    try {
      for await (const part of csvOf(file, workbook, sheet)) {
        head += part;
        if (head.length > HEAD_CHARACTERS) break;
      }
    } catch (error) {
      // It is reported only if this sheet is the one to read.
      if (!(error instanceof UsageError)) throw error;
      filled ??= sheet;
    }
    const rows = Papa.parse<string[]>(head, { delimiter: ',', preview: HEAD_ROWS }).data.map((row) =>
      row.filter(Boolean),
    );
    const wide = rows.filter((row) => row.length > 1);
    if (wide.flat().some((cell) => folded(cell) === folded(gold))) return sheet;
    if (wide.length > 1) table ??= sheet;
    if (head) filled ??= sheet;
  }
  return table ?? filled;
}

function columnOf(address: string): number {
  let column = 0;
  for (let at = 0; address.charCodeAt(at) > 64; at++) column = 26 * column + (address.charCodeAt(at) & 31);
  return column - 1;
}

class SheetReader implements XmlVisitor {
  #rowsWritten = 0;
  #csv = '';
  #row = 0;
  #column = -1;
  #width = 0;
  #cells: string[] = [];
  #attributes: Record<string, string> = {};
  #value = '';
  #hasFormula = false;
  readonly #runs = new TextRuns();
  readonly #numberTexts: ((value: number) => string)[];

  constructor(
    private readonly file: string,
    private readonly workbook: Workbook,
    private readonly sheet: Sheet,
  ) {
    this.#numberTexts = workbook.formats.map((format) => numberText(format, workbook.countsFrom1904));
  }

  take(): string {
    const csv = this.#csv;
    this.#csv = '';
    return csv;
  }

  open(tag: string, attributes: () => Record<string, string>): void {
    if (tag === 'c') {
      this.#attributes = attributes();
      this.#column = this.#attributes.r ? columnOf(this.#attributes.r) : this.#column + 1;
      this.#value = '';
      this.#hasFormula = false;
    } else if (tag === 'row') {
      this.#row = Number(attributes().r ?? this.#row + 1);
      if (!(this.#row <= MOST_ROWS)) throw new Error(`it has a row ${this.#row}`);
      this.#column = -1;
      this.#cells = [];
    }
  }

  close(tag: string, text: string): void {
    if (tag === 'v') this.#value = text;
    else if (tag === 'f') this.#hasFormula = true;
    else if (tag === 'c') this.#addCell(this.#cellText());
    else if (tag === 'row' && this.#cells.length > 0) this.#addRow();
    else this.#runs.close(tag, text);
  }

  #addCell(text: string): void {
    if (text === '') return;
    if (this.#column >= DATASET_LIMITS.columns)
      throw tooLarge(`This row has over ${DATASET_LIMITS.columns} columns`, { file: this.file, line: this.#row });
    this.#cells[this.#column] = /[",\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
  }

  #addRow(): void {
    // A sheet leaves out a row's last cells where they are empty, but in CSV a short row is a fault.
    this.#width = Math.max(this.#width, this.#cells.length);
    this.#cells.length = this.#width;
    this.#csv += `${'\n'.repeat(Math.max(0, this.#row - this.#rowsWritten - 1))}${this.#cells.join()}\n`;
    this.#rowsWritten = this.#row;
  }

  #cellText(): string {
    const { t: type = 'n', s: style = 0, r: address = '' } = this.#attributes;
    const value = this.#value;
    if (type === 'inlineStr') return this.#runs.take();
    if (type === 'str') return unescaped(value);
    if (value === '' && this.#hasFormula) {
      throw new UsageError({
        message: `Cell ${address} of the sheet \`${this.sheet.name}\` has a formula whose result was never saved.`,
        fix: 'Open the file in a spreadsheet program and save it, or write the value in place of the formula.',
        at: { file: this.file, line: this.#row },
      });
    }
    if (value === '') return '';
    if (type === 's') return this.workbook.strings[Number(value)] ?? '';
    if (type === 'b') return value === '0' ? 'FALSE' : 'TRUE';
    if (type === 'd') return value.replace('T', ' ').replace(/ 00:00:00(\.0+)?Z?$/, '');
    return type === 'n' ? (this.#numberTexts[Number(style)] ?? withoutNoise)(Number(value)) : value;
  }
}

/** A spreadsheet keeps 15 digits. Any further ones are noise, as in 0.30000000000000004. */
const withoutNoise = (value: number): string => String(Number.isInteger(value) ? value : Number(value.toPrecision(15)));

/** A format says what was typed: a date, a time, a percentage, a code with leading zeros. Its rounding is not applied. */
function numberText(format: string, countsFrom1904: boolean): (value: number) => string {
  const codes = format.replace(/"[^"]*"|[\\_*].|\[(?!(h+|m+|s+)\])[^\]]*\]|General/gi, '');
  const nanoseconds = (days: number): bigint => BigInt(Math.round(days * MILLISECONDS_PER_DAY)) * 1_000_000n;
  if (codes.includes('['))
    return (days) =>
      timeOfDayText(nanoseconds(days)).replace(/^\d+/, (hours) => String(+hours + 24 * Math.floor(days)));
  if (/[ymdhs]/i.test(codes)) {
    const isTime = !/[yd]/i.test(codes) && /[hs]/i.test(codes);
    const start = countsFrom1904 ? DAYS_TO_1970.from1904 : DAYS_TO_1970.from1900;
    return (days) => (isTime && days < 1 ? timeOfDayText(nanoseconds(days)) : localTimeText(nanoseconds(days - start)));
  }
  if (codes.includes('%')) return (value) => `${withoutNoise(100 * value)}%`;
  if (/^00+$/.test(codes))
    return (value) => withoutNoise(value).replace(/^\d+$/, (all) => all.padStart(codes.length, '0'));
  if (/^0\.0+$/.test(codes)) {
    const padded = (value: number): string => value.toFixed(Math.min(codes.length - 2, 15));
    return (value) => (Number(padded(value)) === value ? padded(value) : withoutNoise(value));
  }
  return withoutNoise;
}
