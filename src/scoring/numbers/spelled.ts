// An answer that is written in words, as in `The answer is seventy-two.`

const SMALL = `zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen
  seventeen eighteen nineteen`.split(/\s+/);
const TENS = 'twenty thirty forty fifty sixty seventy eighty ninety'.split(' ');
const SPELLED = new RegExp(
  String.raw`^(?:(${TENS.join('|')})(?:[- ](${SMALL.slice(1, 10).join('|')}))?|(${SMALL.join('|')}))[.!*\s]*$`,
);

/** A text that is only a number under 100 becomes its digits. Any other stays, since `one of them` is no answer. */
export function inDigits(text: string): string {
  const [isSpelled, tens, units, small] = SPELLED.exec(text.toLowerCase()) ?? [];
  if (!isSpelled) return text;
  return String((tens ? 10 * (TENS.indexOf(tens) + 2) : 0) + SMALL.indexOf(units ?? small ?? 'zero'));
}
