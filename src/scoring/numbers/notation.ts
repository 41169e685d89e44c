// Rewrites LaTeX and Unicode maths as it would be typed on a keyboard, so that one pattern can find the numbers.
import { inEnglishScales } from './scale-words.ts';

const isDigit = (code: number): boolean => /\p{Nd}/u.test(String.fromCodePoint(code));

/** Unicode keeps each script's digits together, from 0 to 9. */
function asciiDigit(digit: string): string {
  const code = digit.codePointAt(0) as number;
  let zero = code;
  while (isDigit(zero - 1)) zero--;
  return String((code - zero) % 10);
}

function fromUnicode(text: string): string {
  return (
    text
      // Normalising alone would turn 3½ into 31/2, and 10³ into 103.
      .replace(/(?<=\d)(?=[¼-¾⅐-⅞])/g, ' ')
      .replace(/[⁻⁺]?[⁰¹²³⁴-⁹]+/g, '^$&')
      .replace(/[₀-₉]+/g, '_$&')
      .replace(/，(?!\p{Nd}{3})/gu, ', ')
      .normalize('NFKC')
      .replace(/(?![0-9])\p{Nd}/gu, asciiDigit)
      .replace(/[−‐‒–]/g, '-')
      .replace(/[⁄∕]/g, '/')
      .replace(/[’٬]/g, "'")
      .replaceAll('٫', '.')
  );
}

const SYMBOLS: Record<string, string> = {
  times: '×',
  cdot: '×',
  approx: '≈',
  pi: 'π',
  sqrt: '√',
  pm: '±',
  mu: 'μ',
  Omega: 'Ω',
  AA: 'Å',
};
const FRACTION_PART = String.raw`\s*(?:\{\s*(-?[\d.,]+)\s*\}|(\d))`;
const FRACTION = new RegExp(String.raw`(\d ?)?\\[dtc]?frac${FRACTION_PART}${FRACTION_PART}`, 'g');

function fromLatex(text: string): string {
  return text
    .replace(/\{,\}|,\\! ?/g, ',')
    .replace(/\\(?:[!()[\]]|(?:left|right|displaystyle)\b)/g, '')
    .replace(/\\(?:[,;: ]|q?quad\b)/g, ' ')
    .replace(/\\([$%])/g, '$1')
    .replace(/\^\s*(?:\\circ|\{\\circ\})|\\degree/g, '°')
    .replace(/\\(?:text(?:bf|rm|it|normal)?|math(?:rm|bf)|mbox|operatorname)\s*\{([^{}]*)\}/g, (_, inner) =>
      /^\p{L}/u.test(inner) ? ` ${inner}` : inner,
    )
    .replace(/\\(?:mathbf|textbf|bm|boldsymbol|underline)(?=\{)/g, '')
    .replace(/\\(times|cdot|approx|pi|sqrt|pm|mu|Omega|AA)(?![a-z])/g, (_, name) => SYMBOLS[name] as string)
    .replace(FRACTION, (_, whole, top, topDigit, bottom, bottomDigit) => {
      const fraction = `${top ?? topDigit}/${bottom ?? bottomDigit}`;
      return whole ? `${whole.trim()} ${fraction}` : fraction;
    });
}

const MONEY_SCALES: Record<string, string> = { K: 'thousand', M: 'million', B: 'billion' };

/** Ways to write one number with words, letters or a programming language's signs. */
function fromShorthand(text: string): string {
  return (
    text
      .replace(/(?<=(?:^|\bis|[:=])[ *]{0,3})(?:minus|negative) (?=\d)/gi, '-')
      // Without a currency, these letters are units.
      .replace(/(?<=\p{Sc}[\d.,]{1,20})[KMB]\b/gu, (letter) => ` ${MONEY_SCALES[letter]}`)
      .replace(/(?<![\w.])\d{1,3}(?:_\d{3})+\b/g, (digits) => digits.replaceAll('_', ''))
      .replace(/(?<=(?<![*\d.,])\d{1,15})\*\*(?=-?\d)/g, '^')
  );
}

/** Not where it is the kilo- of a unit, as in 5千克, or part of 千万. */
const THOUSAND = /(?<=\d) ?千(?![万克米瓦卡帕伏焦赫欧牛]|字节)/g;

/** Chinese and Japanese count in ten thousands: 1億2000万 is one number, and so is 1万3千5百. */
function fromMyriads(text: string): string {
  return text
    .replaceAll('億', '亿')
    .replaceAll('萬', '万')
    .replace(/(?<=\d)千(\d)百/g, (_, hundreds: string) => `${hundreds}00`)
    .replace(/(?<=\d)千(?=\d{3}(?!\d))/g, '')
    .replace(/(?<=[万亿]\d)千/g, '000')
    .replace(THOUSAND, ' thousand ')
    .replace(/(?<![\d.,])(?:(\d{1,4})亿)?(?:(\d{1,4})万)?(\d{3,4}(?![\d.,万亿]))?/g, (all, ...parts: string[]) => {
      const [large, middle, small] = parts;
      if ([large, middle, small].filter(Boolean).length < 2) return all;
      return String(Number(large ?? 0) * 1e8 + Number(middle ?? 0) * 1e4 + Number(small ?? 0));
    });
}

export function plainNotation(text: string): string {
  const ascii = /[^\0-~]/.test(text) ? fromMyriads(fromUnicode(text)) : text;
  const plain = ascii.includes('\\') || ascii.includes('{,}') ? fromLatex(ascii) : ascii;
  return inEnglishScales(fromShorthand(plain)).replace(/= ?- (?=\d)/g, '= -');
}
