/** An accent may be one character or two, and looks the same either way. Characters below U+0300 never change. */
export const withAccentsJoined = (text: string): string => (/[^\0-\u02ff]/.test(text) ? text.normalize() : text);

/** Upper case comes last, since it makes `ß` equal to `ss`, and `ς` to `σ`. */
export const caseBlind = (text: string): string =>
  text.normalize().toLowerCase().toUpperCase().replaceAll('I\u0307', 'I').normalize();

/** Also blind to how quotes, hyphens, spaces and ligatures are typeset. */
export function typographyBlind(text: string): string {
  const spaced = /[^\0-~]/.test(text)
    ? text
        // Without the space, 2½ would hold 21.
        .replace(/(?<=\d)(?=[¼-¾⅐-⅞])/g, ' ')
        // Superscripts stay, or 10² would hold 102.
        .replace(/(?:\P{No}|[¼-¾⅐-⅞]|(?<!\d)[₀-₉])+/gu, (run) => run.replaceAll('´', "'").normalize('NFKC'))
        .replace(/\p{Default_Ignorable_Code_Point}/gu, '')
        .replace(/[‘’‚‛ʼʻ′‹›]/g, "'")
        .replaceAll('⁄', '/')
        .replace(/[“”„‟«»]/g, '"')
        .replace(/[‐‒–−]/g, '-')
    : text;
  return caseBlind(spaced.replace(/\s+/g, ' '));
}

export const UNSPACED =
  /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}\p{sc=Tibetan}]/u;
let segmenter: Intl.Segmenter | undefined;

/** The words of a text that has no spaces between them, as a dictionary finds them. */
export function segmentedWords(run: string): string[] {
  segmenter ??= new Intl.Segmenter('en', { granularity: 'word' });
  const words: string[] = [];
  // The segmenter takes quadratic time, so it gets a clause at a time.
  for (const [clause] of run.matchAll(/[^，。、！？]{1,1000}/gu))
    for (const { isWordLike, segment } of segmenter.segment(clause)) if (isWordLike) words.push(segment);
  return words;
}

/** A word is what stands between spaces. In scripts that have none, such as Chinese and Thai, a dictionary decides. */
export function countWords(text: string): number {
  const runs: string[] = text.match(/\S+/g) ?? [];
  if (!UNSPACED.test(text)) return runs.length;
  return runs.reduce((words, run) => words + (UNSPACED.test(run) ? segmentedWords(run).length : 1), 0);
}
