// Overlap of words with a reference. Published scores come from two scripts, so their rules are followed exactly.
import { quoted } from '../language/values.ts';
import type { Measure } from '../plan/rubric.ts';
import { ValueError } from '../system/errors.ts';
import { answersIn, answerText, measured } from './answers.ts';
import { segmentedWords, UNSPACED } from './words.ts';

// Python's `string.punctuation`, and its `\b` and `str.split()`, which know Unicode.
const PUNCTUATION = /[!-/:-@[-`{-~]/g;
const ARTICLE = /(?<![\p{L}\p{N}])(?:a|an|the)(?![\p{L}\p{N}])/gu;
// biome-ignore lint/suspicious/noControlCharactersInRegex: Python splits at these too.
const WORD = /[^\p{White_Space}\x1c-\x1f]+/gu;

const squadWords = (text: string): string[] =>
  text.toLowerCase().replace(PUNCTUATION, '').replace(ARTICLE, ' ').match(WORD) ?? [];

/** SQuAD's rules would take a Chinese or Thai sentence for one word. Here each Han character is a word. */
const unspacedWords = (text: string): string[] =>
  squadWords(
    text
      .normalize('NFKC')
      .replace(/\p{P}/gu, '')
      .replace(/\p{sc=Han}/gu, ' $& '),
  ).flatMap((run) => (run.length > 1 && UNSPACED.test(run) ? segmentedWords(run) : run));

const rougeWords = (text: string): string[] => text.toLowerCase().match(/[a-z0-9]+/g) ?? [];

function fMeasure(common: number, output: string[], reference: string[]): number {
  if (common === 0) return 0;
  const [precision, recall] = [common / output.length, common / reference.length];
  return (2 * precision * recall) / (precision + recall);
}

function tokenF1(output: string[], reference: string[]): number {
  // SQuAD 2.0's rule for a question that has no answer.
  if (output.length === 0 || reference.length === 0) return Number(output.length === reference.length);
  const left = new Map<string, number>();
  for (const word of reference) left.set(word, (left.get(word) ?? 0) + 1);
  let common = 0;
  for (const word of output) {
    const count = left.get(word);
    if (!count) continue;
    left.set(word, count - 1);
    common++;
  }
  return fMeasure(common, output, reference);
}

/**
 * The length of the longest common subsequence, by the bit-vector method of Crochemore et al. (2001). It takes 30 words
 * of `a` at a time and keeps the carries between blocks, so long texts need little time and no table.
 */
export function commonSubsequence(a: string[], b: string[]): number {
  const BLOCK = 30;
  const ids = new Map<string, number>();
  for (const word of a) if (!ids.has(word)) ids.set(word, ids.size);
  const others = Int32Array.from(b.flatMap((word) => ids.get(word) ?? []));
  const carries = new Uint8Array(others.length);
  const places = new Int32Array(ids.size);
  let length = 0;
  for (let start = 0; start < a.length; start += BLOCK) {
    const block = a.slice(start, start + BLOCK).map((word) => ids.get(word) as number);
    for (const [bit, id] of block.entries()) places[id] = (places[id] as number) | (1 << bit);
    const all = (1 << BLOCK) - 1;
    let row = all;
    for (let at = 0; at < others.length; at++) {
      const matches = row & (places[others[at] as number] as number);
      const sum = row + matches + (carries[at] as number);
      carries[at] = sum >>> BLOCK;
      row = (sum | (row - matches)) & all;
    }
    for (const [bit, id] of block.entries()) {
      length += 1 - ((row >>> bit) & 1);
      places[id] = 0;
    }
  }
  return length;
}

const rougeL = (output: string[], reference: string[]): number =>
  fMeasure(commonSubsequence(reference, output), output, reference);

/** ROUGE drops every other letter, so on Russian or Chinese it would give a number that means nothing. */
function refuseOtherScripts(reference: string): void {
  const others = reference.match(/(?!\p{sc=Latin})\p{L}/gu)?.length ?? 0;
  if (others > 0 && others > (reference.match(/[a-z]/gi)?.length ?? 0))
    throw new ValueError(
      `ROUGE reads only a to z and digits, so it cannot read ${quoted(reference)}`,
      'Use `f1` or `similar`.',
    );
}

const METRICS = {
  f1: { name: 'F1', wordsOf: squadWords, compare: tokenF1 },
  'rouge-l': { name: 'ROUGE-L', wordsOf: rougeWords, compare: rougeL },
};

/** With several references, the best one counts. */
export function overlap(type: keyof typeof METRICS, value: unknown, threshold: number | undefined): Measure {
  const { name, compare } = METRICS[type];
  const references = answersIn(value);
  if (type === 'rouge-l') references.forEach(refuseOtherScripts);
  const isUnspaced = type === 'f1' && references.some((reference) => UNSPACED.test(reference));
  const wordsOf = isUnspaced ? unspacedWords : METRICS[type].wordsOf;
  return (found) => {
    const output = wordsOf(answerText(found));
    const worded = references.map(wordsOf).filter((words) => words.length > 0);
    const best = (worded.length > 0 ? worded : [[]]).reduce((most, words) => Math.max(most, compare(output, words)), 0);
    return measured(name, best, threshold);
  };
}
