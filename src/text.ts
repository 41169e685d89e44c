import { UsageError } from './errors.ts';

const PIECE_BYTES = 1 << 16;
const LINE_FEED = 0x0a;

/** A user's file as text: UTF-8, or UTF-16 by its BOM. Line ends become LF, so that cache keys are the same anywhere. */
export function decodeText(bytes: Uint8Array, file: string): string {
  return [...decodePieces(bytes, file)].join('');
}

/** The same text in runs of whole lines, so that a large file is never in memory twice. */
export function* decodePieces(bytes: Uint8Array, file: string): Generator<string, void> {
  const encoding = encodingOf(bytes);
  const decoder = new TextDecoder(encoding, { fatal: true });
  for (let start = 0; start < bytes.length; ) {
    const end = (encoding === 'utf-8' && bytes.indexOf(LINE_FEED, start + PIECE_BYTES) + 1) || bytes.length;
    let text: string;
    try {
      text = decoder.decode(bytes.subarray(start, end));
    } catch {
      throw undecodable(bytes, file, /\ufffd/);
    }
    // UTF-16 without a BOM is also valid UTF-8, with a NUL beside each letter.
    if (start === 0 && text.slice(0, 2).includes('\0')) throw undecodable(bytes, file, /^/);
    yield text.includes('\r') ? text.replace(/\r\n?/g, '\n') : text;
    start = end;
  }
}

function encodingOf([first, second]: Uint8Array): string {
  if (first === 0xff && second === 0xfe) return 'utf-16le';
  return first === 0xfe && second === 0xff ? 'utf-16be' : 'utf-8';
}

function undecodable(bytes: Uint8Array, file: string, fault: RegExp): UsageError {
  const encoding = encodingOf(bytes);
  // A replacement character that the file really holds is not the fault.
  const valid = Buffer.from(bytes);
  for (let at = valid.indexOf('\ufffd'); at >= 0; at = valid.indexOf('\ufffd', at)) valid.write('???', at);
  const text = new TextDecoder(encoding).decode(valid);
  const lines = text.slice(0, Math.max(0, text.search(fault))).split(/\r\n?|\n/);
  return new UsageError({
    message: `These bytes are not ${encoding.toUpperCase()} text: the file has another encoding, or is not a text file.`,
    fix: 'Save it as UTF-8 (in Excel: Save As, "CSV UTF-8").',
    at: { file, line: lines.length, column: (lines.at(-1)?.length ?? 0) + 1 },
  });
}
