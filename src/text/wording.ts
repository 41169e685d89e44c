// How figures are written, the same in the verdict, the findings and every report.
import { formatDuration } from './duration.ts';

const MOST_NAMED = 4;

export function whole(value: number): string {
  return String(Math.round(value)).replace(/\B(?=(\d{3})+$)/g, ',');
}

/** Up to three decimals, and fewer as the value grows. */
export function amount(value: number): string {
  const size = Math.abs(value);
  if (size >= 1000) return whole(value);
  return String(Number(size < 1 ? value.toPrecision(3) : value.toFixed(size < 100 ? 2 : 1)));
}

export function counted(count: number, noun: string, plural = `${noun}s`): string {
  return `${whole(count)} ${count === 1 ? noun : plural}`;
}

/** With up to three more decimals where rounding would turn some into none, or most into all. */
function partOf(top: number, share: number, decimals: number): string {
  const choices = [0, 1, 2, 3].map((more) => (share * top).toFixed(decimals + more));
  const honest = share > 0 && share < 1 && choices.find((text) => Number(text) > 0 && Number(text) < top);
  return honest || (choices[0] as string);
}

export function percent(share: number, decimals = 0): string {
  return `${partOf(100, share, decimals)}%`;
}

/** A criterion's score, from 0 to 1. */
export const mark = (share: number): string => partOf(1, share, 2);

export const finePercent = (share: number): string => percent(share, 1);

/** With as many decimals as `like` needs to show three digits. Where `like` is 0, as many as the value needs. */
export function dollars(value: number, like = value): string {
  const size = Math.abs(like || value);
  const decimals = size ? Math.min(8, Math.max(2, 2 - Math.floor(Math.log10(size)))) : 0;
  return `${value < 0 ? '-' : ''}$${Math.abs(value).toFixed(decimals)}`;
}

export function duration(ms: number): string {
  return ms < 0 ? `-${formatDuration(-ms)}` : formatDuration(ms);
}

/** A score from 0 to 1, on the rubric's display scale where it has one. */
export function score(value: number, scale: number | null = null): string {
  const top = scale ?? 1;
  const written = (value * top).toFixed(Math.max(0, 3 - Math.round(Math.log10(top))));
  return Number(written) ? written : written.replace('-', '');
}

/** The written number with its sign, unless it was rounded to nothing. */
export function signed(written: string): string {
  if (!/[1-9]/.test(written)) return written.replace('-', '');
  return written.startsWith('-') ? written : `+${written}`;
}

/** A text of over `longest` characters is cut to `kept` of them and an ellipsis. */
export function shortened(text: string, longest: number, kept = longest - 1): string {
  return text.length > longest ? `${text.slice(0, kept)}…` : text;
}

/** `a`, `a and b`, `a, b and c`; a long list ends in the number left out. */
export function listed(items: readonly string[], most = MOST_NAMED): string {
  const shown = items.length > most + 1 ? [...items.slice(0, most), `${whole(items.length - most)} more`] : items;
  return shown.length > 1 ? `${shown.slice(0, -1).join(', ')} and ${shown.at(-1)}` : (shown[0] ?? '');
}

export const SIMULATED_WARNING = 'Simulated: the replies are made up, so the scores mean nothing.';

/** Marks a name, so that a harness called `both` does not read as a word of the sentence. */
export const asName = (name: string): string => `\`${name}\``;

export function listedNames(names: readonly string[]): string {
  return listed(names.map(asName));
}

/** The weights in force, such as `70% quality, 20% tokens, 10% latency`. */
export function weighting(weights: Record<string, number>): string {
  return Object.entries(weights)
    .filter(([, weight]) => weight > 0)
    .map(([part, weight]) => `${amount(weight * 100)}% ${part}`)
    .join(', ');
}

export function runSize(harnesses: number, cases: number, repeat: number): string {
  return [counted(harnesses, 'harness', 'harnesses'), counted(cases, 'case'), counted(repeat, 'repeat')].join(' × ');
}

/** What to run to get a verdict, such as `--repeat 8 or 40 cases`. */
export function largerRun({ repeat, cases }: { repeat: number | null; cases: number | null }): string {
  return [repeat && `--repeat ${repeat}`, cases && counted(cases, 'case')].filter(Boolean).join(' or ');
}

/** Puts one space in place of each run of spaces, line breaks and control characters. */
export const singleSpaced = (text: string): string => text.replace(/[\s\p{Cc}]+/gu, ' ');
