// Finds the last number of a text that is in plain notation.
import { SCALES } from './scale-words.ts';

export interface Amount {
  value: number;
  /** Set for a whole number that a double would round. */
  exact?: bigint;
  /** For `1.5 million`, this is 1.5. */
  unscaled?: number;
  isPercent?: boolean;
}

/** A number with the text around it. */
export interface NumberInText extends Amount {
  typed: string;
  before: string;
  after: string;
}

/** 1,200 and India's 3,40,000. */
const COMMA_GROUPS = String.raw`(?:[1-9]\d{0,2}(?:,\d{3})+|[1-9]\d?(?:,\d\d){1,8},\d{3})(?!\d)(?:\.\d+)?`;
const DIGITS = [
  COMMA_GROUPS,
  // 6 000,5 and 6'000.5
  String.raw`[1-9]\d{0,2}(?:[ ']\d{3})+(?!\d)(?:[.,]\d+)?`,
  // 1.200,5 and 1.200.000
  String.raw`[1-9]\d{0,2}(?:\.\d{3}){1,8}(?:,\d+|\.\d{3}(?!\d))`,
  // 6,4 but not the list 6,4,2
  String.raw`(?<!\d,)\d+,\d+(?![,.]?\d)`,
  String.raw`\d+(?:\.\d+)?`,
  String.raw`(?<![\w.])\.\d+`,
].join('|');
const power = (name: string): string => String.raw`\^ ?[{(]?(?<${name}>[-+]?\d{1,3})(?![\d/]|\.\d)[})]?`;
const CURRENCY = String.raw`\p{Sc}|\b(?:Rs\.?|Rp|RM|USD|EUR|GBP|INR|CHF|R(?=\d\d))`;
const DOZEN = 'dozens?|[Dd]utzend|docenas?|douzaines?|dozzin[ae]|dúzias?';

const NUMBER = [
  // A minus counts only where it cannot be a subtraction or a hyphen.
  String.raw`(?<minus>(?<![\w).])-)?(?:(?:${CURRENCY}) ?)?`,
  String.raw`(?:(?<whole>\d{1,15}) (?=\d+/\d))?(?<digits>${DIGITS})`,
  String.raw`(?:[eE](?<e>[-+]?\d+)| ?[×x*·] ?10${power('tens')}|${power('power')}`,
  String.raw`|(?<!/\d+)(?:/| / )(?<divisor>-?(?:${DIGITS}))(?![/\d]))?`,
  String.raw`(?:(?: (?!k))?(?<scale>${DOZEN}|${Object.keys(SCALES).join('|')})(?![A-Za-zΩ]))?(?<percent> ?(?:%|percent\b))?`,
].join('');
/** Digits that belong to a unit or a name: cm^2, CO2, x_1, COVID-19. */
const NAME = String.raw`[A-Za-zµμ](?:\^[{(]?-?\d[})]?|_?\d+(?:\.\d+)*|_\{\d+\})|[A-Z]{2}-\d+`;
const TOKEN = new RegExp(`${NUMBER}|${NAME}`, 'gu');
const HAS_COMMA_GROUPS = new RegExp(`^-?${COMMA_GROUPS}$`);

/** The digits as JavaScript reads them. */
function decimalOf(typed: string): string {
  if (HAS_COMMA_GROUPS.test(typed)) return typed.replaceAll(',', '');
  const joined = typed.replace(/[ ']/g, '');
  return /,|\..*\./.test(joined) ? joined.replaceAll('.', '').replace(',', '.') : joined;
}

function amountOf({
  minus,
  whole,
  digits = '',
  e,
  tens,
  power,
  divisor,
  scale,
  percent,
}: Record<string, string | undefined>): Amount {
  const decimal = decimalOf(digits);
  const sign = minus ? -1 : 1;
  const below = divisor === undefined ? 1 : Number(decimalOf(divisor));
  // Exponents are applied to the text, since 4.1 * 1e9 is not exactly 4.1e9.
  const shifted = (places: number): number => {
    const base = power === undefined ? decimal : decimal === '10' ? '1' : String(Number(decimal) ** Number(power));
    const [mantissa, own = 0] = base.split('e');
    const exponent = places + Number(own) + Number(e ?? tens ?? (decimal === '10' ? power : 0) ?? 0);
    const wholePart = Number(decimal) < below ? Number(`${whole ?? 0}e${places}`) : 0;
    return (sign * (wholePart * below + Number(`${mantissa}e${exponent}`))) / below;
  };
  const amount: Amount = { value: scale && !(scale in SCALES) ? 12 * shifted(0) : shifted(SCALES[scale ?? ''] ?? 0) };
  if (scale) amount.unscaled = shifted(0);
  if (percent) amount.isPercent = true;
  const isWhole = /^\d+(\.0+)?$/.test(decimal) && !(e ?? tens ?? divisor ?? scale) && !power?.startsWith('-');
  if (isWhole && !Number.isSafeInteger(amount.value))
    amount.exact =
      BigInt(sign) * BigInt(decimal.split('.')[0] as string) ** BigInt(decimal.length < 20 ? (power ?? 1) : 1);
  return amount;
}

export function lastNumber(text: string): NumberInText | undefined {
  let last: RegExpExecArray | undefined;
  for (const match of text.matchAll(TOKEN)) if (match.groups?.digits) last = match;
  if (!last?.groups) return undefined;
  const [typed] = last;
  return {
    ...amountOf(last.groups),
    typed,
    before: text.slice(0, last.index),
    after: text.slice(last.index + typed.length),
  };
}
