// A minus counts only where it cannot be a subtraction or a hyphen. Commas count only between groups of three digits.
const NUMBER = /((?<![\w).])[-−–][$€£]?)?((?:\d{1,3}(?:,\d{3})+(?!\d)|\d+)(?:\.\d+)?(?:e[-+]?\d+)?|(?<![\w.])\.\d+)/g;

/** The last number in a text, however it is dressed: `**1,200**`, `\boxed{72}`, `-$5`, `3/4`, `72 clips.` */
export function lastNumber(text: string): number | undefined {
  const plain = text.replace(/\{,\}|,\\!/g, ',').replace(/\\[dt]?frac\{([\d.]+)\}\{([\d.]+)\}/g, '$1/$2');
  let before: RegExpExecArray | undefined;
  let last: RegExpExecArray | undefined;
  for (const match of plain.matchAll(NUMBER)) [before, last] = [last, match];
  if (!last) return undefined;

  const amountOf = ([, minus, digits = '']: RegExpExecArray): number =>
    Number(digits.replaceAll(',', '')) * (minus ? -1 : 1);
  const isFraction =
    before && plain.slice(before.index + before[0].length, last.index) === '/' && plain[before.index - 1] !== '/';
  return before && isFraction && amountOf(last) !== 0 ? amountOf(before) / amountOf(last) : amountOf(last);
}
