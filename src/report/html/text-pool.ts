const SHORTEST_SHARED = 48;
/** No text starts with this once it is packed, unless it is a list of places in the pool. */
const MARK = '\u0001';

/** Keeps each long paragraph once: a context that every prompt repeats would otherwise fill the file. */
export class TextPool {
  private readonly places = new Map<string, number>();
  /** The characters that it holds. */
  size = 0;

  get texts(): string[] {
    return [...this.places.keys()];
  }

  /** The value as JSON, with its long texts in the pool. */
  pack(value: unknown): string {
    return JSON.stringify(value, (_key, part) => {
      if (typeof part !== 'string' || (part.length < SHORTEST_SHARED && !part.startsWith(MARK))) return part;
      return MARK + part.split(/(?<=\n\n)(?!\n)/).map((paragraph) => this.placeOf(paragraph));
    });
  }

  private placeOf(text: string): number {
    let place = this.places.get(text);
    if (place === undefined) {
      place = this.places.size;
      this.places.set(text, place);
      this.size += text.length;
    }
    return place;
  }
}

export function unpack<T>(packed: string, texts: string[]): T {
  return JSON.parse(packed, (_key, part) => {
    if (typeof part !== 'string' || !part.startsWith(MARK)) return part;
    return part
      .slice(MARK.length)
      .split(',')
      .map((place) => texts[Number(place)])
      .join('');
  });
}
