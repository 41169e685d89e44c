// A harness's tokens by kind and by step, its turns, and its time to a first token. Each is a mean of case means.

import { stepNames } from '../results/run.ts';
import type { Sample } from '../stats/sample.ts';
import { tidy } from '../stats/sample.ts';
import { type HarnessTrials, trialsInCase } from './harness-trials.ts';
import type { HarnessSummary } from './summary.ts';
import type { UsageSum } from './table.ts';

/** `sums` are by case. A case with no score in `scores` is left out. */
function sumOfCaseMeans(sums: Float64Array | undefined, { values, repeat }: Sample): number {
  let total = 0;
  for (let index = 0; sums && index < sums.length; index++) {
    const trials = trialsInCase(values, index, repeat);
    if (trials) total += (sums[index] as number) / trials;
  }
  return total;
}

/** In the order of the graph. They sum to the mean tokens, and are unknown where that is. */
export function stepTokens({
  info,
  columns: { steps },
  quality: { sample },
  tokens,
}: HarnessTrials): Record<string, number> {
  if (!tokens) return {};
  const names = [...new Set([...stepNames(info.graph), ...[...steps.keys()].sort()])].filter((name) => steps.has(name));
  return Object.fromEntries(names.map((name) => [name, tidy(sumOfCaseMeans(steps.get(name), sample) / sample.cases)]));
}

/** Null where its trials are not conversations. */
export function meanTurns({ columns, quality: { sample } }: HarnessTrials): number | null {
  const turns = columns.usage.get('turns');
  return turns && sample.cases ? tidy(sumOfCaseMeans(turns, sample) / sample.cases) : null;
}

/** Input and output add up to the mean tokens. Null where that is unknown, or the run did not record them. */
export function usageOf({ columns, quality, tokens }: HarnessTrials): HarnessSummary['usage'] {
  if (!tokens) return null;
  const total = (name: UsageSum): number => sumOfCaseMeans(columns.usage.get(name), quality.sample);
  const [input, cachedInput, output] = [total('input'), total('cachedInput'), total('output')];
  const { mean } = tokens.sample;
  if (input + output === 0 && mean !== 0) return null;
  // The mean includes an estimate for a trial without a count. That is split in the same proportions.
  const scale = mean && mean / (input + output);
  return { input: tidy(input * scale), cached_input: tidy(cachedInput * scale), output: tidy(output * scale) };
}

/** Over the trials that had a streamed call. */
export function firstTokenMs({ columns, quality }: HarnessTrials): number | null {
  const { values, repeat } = quality.sample;
  const sums = columns.usage.get('firstTokenMs');
  let total = 0;
  let cases = 0;
  for (const [index, streamed] of columns.usage.get('streamed')?.entries() ?? []) {
    if (!streamed || !trialsInCase(values, index, repeat)) continue;
    total += (sums?.[index] ?? 0) / streamed;
    cases++;
  }
  return cases ? tidy(total / cases) : null;
}
