import { digest } from '../system/hash.ts';
import { type Database, parseStored } from './database.ts';

export const LONGEST_INLINE = 2048;
const SHORTEST_CHUNK = 256;
const LONGEST_CHUNK = 8192;
const LONGEST_LIST = 64;
const MOST_REMEMBERED = 4096;

/**
 * Cuts where the last 32 characters say so (a Gear hash, as in FastCDC), so that a context which many prompts
 * share falls into the same chunks wherever it stands in them.
 */
function cut(text: string): string[] {
  const chunks: string[] = [];
  let start = 0;
  let gear = 0;
  for (let index = 0; index < text.length; index++) {
    const code = text.charCodeAt(index);
    gear = ((gear << 1) + Math.imul(code, 0x9e3779b1)) | 0;
    const length = index + 1 - start;
    const splitsCharacter = (code & 0xfc00) === 0xd800;
    if (length >= SHORTEST_CHUNK && (gear >>> 24 === 0 || length >= LONGEST_CHUNK) && !splitsCharacter) {
      chunks.push(text.slice(start, index + 1));
      start = index + 1;
    }
  }
  return start < text.length ? [...chunks, text.slice(start)] : chunks;
}

/** Cuts a list of ids after about every 16th, chosen by the id, so that lists which share a stretch share its pieces. */
function cutList(ids: number[]): number[][] {
  const pieces: number[][] = [[]];
  for (const id of ids) {
    const piece = pieces.at(-1) as number[];
    piece.push(id);
    if (piece.length >= 4 && (Math.imul(id, 0x9e3779b1) >>> 28 === 0 || piece.length >= 64)) pieces.push([]);
  }
  return pieces;
}

/**
 * Keeps long JSON objects as lists of shared chunks, and short ones as they are. A long list is kept in chunks in turn,
 * and there a negative id stands for a list of further ids. So a text that repeats a long one, as each request of a
 * conversation repeats the last, takes little more room than what is new in it.
 */
export class Chunks {
  private readonly ids = new Map<string, number>();

  constructor(private readonly db: Database) {}

  /** Call inside a transaction. */
  pack(json: string): string {
    if (json.length <= LONGEST_INLINE) return json;
    let ids = cut(json).map((chunk) => this.idOf(chunk));
    while (ids.length > LONGEST_LIST) {
      const pieces = cutList(ids);
      // The last piece is the one that the next request of a conversation would not share.
      const last = pieces.pop() as number[];
      ids = [...pieces.map((piece) => -this.idOf(JSON.stringify(piece))), ...last];
    }
    return JSON.stringify(ids);
  }

  /** Adds the ids of all chunks that a packed text needs. */
  addIds(packed: string, used: Set<number>, lists = new Set<number>()): void {
    if (!packed.startsWith('[')) return;
    for (const id of parseStored(packed) as number[]) {
      used.add(Math.abs(id));
      if (id > 0 || lists.has(id)) continue;
      lists.add(id);
      this.addIds(this.bodyOf(-id), used, lists);
    }
  }

  unpack(packed: string): string {
    if (!packed.startsWith('[')) return packed;
    const ids: number[] = parseStored(packed);
    return ids.map((id) => (id < 0 ? this.unpack(this.bodyOf(-id)) : this.bodyOf(id))).join('');
  }

  private bodyOf(id: number): string {
    return this.db.sql<string>('SELECT body FROM chunks WHERE id = ?').pluck().get(id) ?? '';
  }

  private idOf(chunk: string): number {
    const key = digest(chunk);
    let id = this.ids.get(key);
    if (id === undefined) {
      id =
        this.db.sql<number>('SELECT id FROM chunks WHERE digest = ?').pluck().get(key) ??
        Number(this.db.sql('INSERT INTO chunks (digest, body) VALUES (?, ?)').run(key, chunk).lastInsertRowid);
      if (this.ids.size >= MOST_REMEMBERED) this.ids.clear();
      this.ids.set(key, id);
    }
    return id;
  }
}

/** Call inside a transaction. */
export function removeUnusedChunks(db: Database): void {
  const [chunks, used, lists] = [new Chunks(db), new Set<number>(), new Set<number>()];
  for (const source of ['SELECT request FROM records', 'SELECT trace FROM trials', 'SELECT spec FROM run_specs']) {
    for (const packed of db.sql<string>(source).pluck().iterate()) chunks.addIds(packed, used, lists);
  }
  db.sql('DELETE FROM chunks WHERE id NOT IN (SELECT value FROM json_each(?))').run(JSON.stringify([...used]));
}
