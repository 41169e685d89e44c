import { scryptSync } from 'node:crypto';
import { isOrdinaryWord } from './credentials.ts';
import { holdsSecret, MARK, mapTexts, mapTextsAndKeys, patternOf, spellingsOf } from './redact.ts';

const TAGGED_MARK = /\[redacted:([\da-f]{8})\]/g;
/** What stands next to the place where a text was shortened. */
const BESIDE_A_CUT = /(?<![\w-])[\w-]{8,}(?= ?…)|(?<=… ?)[\w-]{8,}/g;

/**
 * The credentials that a spec can reach. Harnesses and checks work on the true text, so that hiding changes no score.
 * What is stored or shown has a mark such as `[redacted:1a2b3c4d]` in each credential's place. One who holds the same
 * credential can put it back, so a cached reply is scored as it was at first.
 */
export class Secrets {
  // Private in the language's own sense, so that neither JSON nor the console shows them.
  readonly #spellings: string[];
  readonly #pattern: RegExp | null;
  readonly #patternOrCut: RegExp | null;
  readonly #unsent: RegExp | null;
  readonly #tags = new Map<string, string>();

  /** `unsent` are those of the values that no provider may be sent. */
  constructor(values: readonly string[], unsent: readonly string[] = []) {
    this.#unsent = patternOf(spellingsOf(unsent));
    this.#spellings = spellingsOf(values);
    this.#pattern = patternOf(this.#spellings);
    this.#patternOrCut = this.#pattern && patternOf([...this.#spellings, '…']);
  }

  /** A slow hash, so that a mark is of little help in guessing a weak password. */
  #tagOf(spelling: string): string {
    const tag = this.#tags.get(spelling) ?? scryptSync(spelling, 'harnessbench', 4, { N: 4096 }).toString('hex');
    this.#tags.set(spelling, tag);
    return tag;
  }

  #spellingOf(tag: string): string | undefined {
    return this.#spellings.find((spelling) => this.#tagOf(spelling) === tag);
  }

  areIn(value: unknown): boolean {
    return this.#pattern !== null && holdsSecret(value, this.#pattern);
  }

  /** A JSON value with a mark for each secret. The marks' tags are added to `tags`. */
  hide<T>(value: T, tags?: Set<string>): T {
    const pattern = this.#pattern;
    if (!pattern || !this.areIn(value)) return value;
    const mark = (spelling: string): string => {
      const tag = this.#tagOf(spelling);
      tags?.add(tag);
      return `[redacted:${tag}]`;
    };
    return mapTextsAndKeys(value, (text) => text.replace(pattern, mark));
  }

  /** As `hide`, for what is only ever shown. It also hides the part of a secret that a shortened quotation has left. */
  hideForDisplay<T>(value: T): T {
    if (!this.#patternOrCut || !holdsSecret(value, this.#patternOrCut)) return value;
    const hidePart = (part: string): string => (this.#spellings.some((whole) => whole.includes(part)) ? MARK : part);
    return mapTextsAndKeys(value, (text) => {
      const hidden = this.hide(text);
      return hidden.includes('…') ? hidden.replace(BESIDE_A_CUT, hidePart) : hidden;
    });
  }

  /** As `hide`, for a machine that may not hold the secret. An ordinary word stays, since its mark would change a score. */
  hideKeys<T>(value: T): T {
    const pattern = this.#pattern;
    if (!pattern) return value;
    return mapTextsAndKeys(value, (text) =>
      text.replace(pattern, (found) => (isOrdinaryWord(found) ? found : this.hide(found))),
    );
  }

  /** A copy with `[redacted]`, `[redacted-2]` and so on for the unsent secrets, and what each mark stands for. */
  withhold<T>(value: T): { value: T; keys: Map<string, string> } | undefined {
    const pattern = this.#unsent;
    if (!pattern || !holdsSecret(value, pattern)) return undefined;
    const marks = new Map<string, string>();
    let count = 0;
    const markOf = (key: string): string => {
      while (!marks.has(key)) {
        const mark = ++count === 1 ? MARK : `[redacted-${count}]`;
        // A text may have such a mark of its own.
        if (!JSON.stringify(value).includes(mark)) marks.set(key, mark);
      }
      return marks.get(key) as string;
    };
    const copy = mapTexts(value, (text) => text.replace(pattern, markOf));
    return { value: copy, keys: new Map([...marks].map(([key, mark]) => [mark, key])) };
  }

  canRestore(tags: readonly string[]): boolean {
    return tags.every((tag) => this.#spellingOf(tag) !== undefined);
  }

  /** Undoes `hide`. The mark of a secret that is not among these stays. */
  restore<T>(value: T): T {
    if (!this.#pattern) return value;
    return mapTextsAndKeys(value, (text) =>
      text.replace(TAGGED_MARK, (mark, tag: string) => this.#spellingOf(tag) ?? mark),
    );
  }
}
