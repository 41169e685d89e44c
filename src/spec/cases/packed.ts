import { brotliCompressSync, brotliDecompressSync, constants } from 'node:zlib';
import type { Case } from '../case.ts';

const CHUNK_CHARACTERS = 1 << 16;
const DECODED_CHUNKS = 8;
/** Up to here memory is cheaper than the time to compress. */
const PLAIN_BYTES = 16 << 20;
const FASTEST = { params: { [constants.BROTLI_PARAM_QUALITY]: 0 } };

interface Chunk {
  first: number;
  bytes: Buffer;
  compressed: boolean;
}

/** Cases as chunks of JSON outside the heap. The few chunks in use are kept decoded. */
export class PackedCases {
  length = 0;
  /** Of all cases, as JSON. */
  characters = 0;
  readonly #chunks: Chunk[] = [];
  readonly #decoded = new Map<Chunk, Case[]>();
  #open: string[] = [];
  #closedCharacters = 0;

  add(item: Case): void {
    const json = JSON.stringify(item);
    this.#open.push(json);
    this.length++;
    this.characters += json.length;
    if (this.characters - this.#closedCharacters >= CHUNK_CHARACTERS) this.#close();
  }

  at(index: number): Case {
    if (this.#open.length > 0) this.#close();
    const chunk = this.#chunkOf(index);
    const item = chunk && this.#decode(chunk)[index - chunk.first];
    if (!item) throw new RangeError(`There is no case ${index} among ${this.length}.`);
    return item;
  }

  #close(): void {
    const plain = Buffer.from(`[${this.#open.join(',')}]`);
    const compressed = this.#closedCharacters > PLAIN_BYTES;
    // The copy lets go of the larger buffer that zlib wrote into.
    const bytes = compressed ? Buffer.from(brotliCompressSync(plain, FASTEST)) : plain;
    this.#chunks.push({ first: this.length - this.#open.length, bytes, compressed });
    this.#open = [];
    this.#closedCharacters = this.characters;
  }

  #chunkOf(index: number): Chunk | undefined {
    let [low, high] = [0, this.#chunks.length - 1];
    while (low < high) {
      const middle = (low + high + 1) >> 1;
      if ((this.#chunks[middle]?.first ?? 0) <= index) low = middle;
      else high = middle - 1;
    }
    return this.#chunks[low];
  }

  #decode(chunk: Chunk): Case[] {
    const known = this.#decoded.get(chunk);
    if (known) return known;
    const items: Case[] = JSON.parse((chunk.compressed ? brotliDecompressSync(chunk.bytes) : chunk.bytes).toString());
    const [oldest] = this.#decoded.keys();
    if (oldest && this.#decoded.size >= DECODED_CHUNKS) this.#decoded.delete(oldest);
    this.#decoded.set(chunk, items);
    return items;
  }
}
