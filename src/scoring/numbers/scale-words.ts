// The words for thousands and millions in other languages, as the platform knows them.

/** The powers of ten that `lastNumber` has a word for. */
export const SCALES: Record<string, number> = {
  hundred: 2,
  thousand: 3,
  k: 3,
  万: 4,
  lakh: 5,
  million: 6,
  crore: 7,
  亿: 8,
  billion: 9,
  bn: 9,
  trillion: 12,
};

const LANGUAGES = 'ar cs da de es fi fr hi id it ko nb nl pl pt ro ru sv tr uk vi'.split(' ');
/** Each takes another form of the word in some language. */
const AMOUNTS = [1, 1.5, 2, 5];
/** Abbreviations, and scales of two words. */
const OTHERS: Record<number, string> = {
  3: 'тыс|tys',
  5: 'hundred thousand',
  6: 'mio|млн|mln|百万|백만',
  7: '千万|천만',
  8: 'hundred million',
  9: 'mrd|млрд|mld|thousand million|十亿',
};

interface Scale {
  power: number;
  /** Whether its language writes 2.500 for 2,500. */
  groupsByDots?: boolean;
}

function scaleWords(): Map<string, Scale> {
  const words = new Map<string, Scale>();
  for (const language of LANGUAGES) {
    const options = { notation: 'compact', compactDisplay: 'long', numberingSystem: 'latn' } as const;
    const format = new Intl.NumberFormat(language, options);
    const groupsByDots = format.format(1.5).includes(',');
    for (const power of [3, 4, 5, 6, 7, 8, 9, 12]) {
      for (const amount of AMOUNTS) {
        const word = /^\d(?:[.,]\d)?\s?(\p{L}\D*)$/u.exec(format.format(amount * 10 ** power))?.[1];
        if (word) words.set(word.normalize('NFKC').toLowerCase(), { power, groupsByDots });
      }
    }
  }
  for (const [power, list] of Object.entries(OTHERS))
    for (const word of list.split('|'))
      words.set(word, { power: Number(power), groupsByDots: /^(?:m|т|м)/.test(word) });
  // English comes last, since the French and German `billion` is a thousand times as much.
  for (const word of ['thousand', 'million', 'billion', 'trillion']) words.set(word, { power: SCALES[word] as number });
  return words;
}

let known: { words: Map<string, Scale>; pattern: RegExp } | undefined;

function knownWords(): NonNullable<typeof known> {
  const words = scaleWords();
  const longestFirst = [...words.keys()].sort((a, b) => b.length - a.length).join('|');
  const end = String.raw`(?:(?<=[\p{sc=Han}\p{sc=Hangul}])|(?![\p{L}\p{M}]))`;
  return { words, pattern: new RegExp(String.raw`(\d[\d.,]{0,30})([*$]{0,2}) {0,3}(${longestFirst})${end}`, 'giu') };
}

const wordFor = (power: number): string | undefined => Object.keys(SCALES).find((name) => SCALES[name] === power);

const PART = String.raw`(\d{1,3}) (billion|crore|million|lakh|thousand)`;
const SUM = new RegExp(String.raw`(?<![\d.,])${PART}(?:,? ${PART}){1,3}(?: (\d{3})(?![\d,]))?`, 'g');

/** `2 million 300 thousand` is one number, where `2 million, 3 million` is two. */
function summed(text: string, ...groups: string[]): string {
  const parts = Array.from(text.matchAll(new RegExp(PART, 'g')), ([, digits, name = '']) => {
    const unit = 10 ** (SCALES[name] as number);
    return { unit, value: Number(digits) * unit };
  });
  if (parts.some(({ value }, at) => value >= (parts[at - 1]?.unit ?? Infinity))) return text;
  return String(parts.reduce((sum, { value }) => sum + value, Number(groups[4] ?? 0)));
}

/** Writes `1,5 Mio`, `**1,5** миллиона` and the like as `1,5 million`. */
export function inEnglishScales(text: string): string {
  if (!/\d[*$ ]{0,5}\p{L}/u.test(text)) return text;
  known ??= knownWords();
  const { words, pattern } = known;
  return text
    .replace(pattern, (all, digits: string, closing: string, word: string) => {
      const scale = words.get(word.toLowerCase());
      if (!scale) return all;
      const isGrouped = scale.groupsByDots && /^[1-9]\d{0,2}\.\d{3}$/.test(digits);
      return `${isGrouped ? digits.replace('.', '') : digits} ${wordFor(scale.power)}${closing}`;
    })
    .replace(SUM, summed);
}
