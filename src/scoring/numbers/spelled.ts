// An answer that is written in words, as in `The answer is seventy-two.`

const SMALL = `zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen
  seventeen eighteen nineteen`.split(/\s+/);
const TENS = 'twenty thirty forty fifty sixty seventy eighty ninety'.split(' ');
const UNDER_100 = `(${TENS.join('|')})(?:[- ](${SMALL.slice(1, 10).join('|')}))?|(${SMALL.join('|')})`;
const SCALE = ' (?:dozen|hundred|thousand|[mb]illion|trillion)';
const SPELLED = new RegExp(String.raw`^[*\s]{0,9}(?:${UNDER_100}|(half )?a(?=${SCALE}))(${SCALE})?[.!*\s]*$`, 'i');

/**
 * A text that is only a number under 100, or so many dozen or million, gets digits. Any other stays, since `one of them`
 * is no answer.
 */
export function inDigits(text: string): string {
  if (!SPELLED.test(text)) return text;
  const [, tens, units, small, half, scale = ''] = SPELLED.exec(text.toLowerCase()) ?? [];
  if (!tens && !small) return `${half ? 0.5 : 1}${scale}`;
  return `${(tens ? 10 * (TENS.indexOf(tens) + 2) : 0) + SMALL.indexOf(units ?? small ?? 'zero')}${scale}`;
}
