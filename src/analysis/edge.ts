// What puts the first harness ahead of the second, where that is not quality.
import { counted, dollars, duration } from '../text/wording.ts';
import { SPENDS } from './composite.ts';
import { gapIn } from './method.ts';
import type { Ranking } from './ranking.ts';
import type { Summary } from './summary.ts';

type Spend = (typeof SPENDS)[number];

interface Edge {
  part: Spend;
  /** Completes "wins by". */
  words: string;
  /** Too little time for anyone to notice, and so not worth a larger run. */
  isTrifle: boolean;
}

const NOTICEABLE_MS = 100;

const WORDS: Record<Spend, (saved: number) => string> = {
  tokens: (saved) => `using ${counted(Math.max(1, Math.round(saved)), 'fewer token')}`,
  latency: (saved) => `being ${saved < 1 ? 'under 1ms' : duration(saved)} faster`,
  cost: (saved) => `costing ${dollars(saved)} less`,
};

/** Undefined where quality is clearly higher, or is the largest part of the lead. */
export function edgeOf({ places: [first, second], by, method }: Ranking, { composite }: Summary): Edge | undefined {
  if (!first || !second || second.belowFloor || by === 'quality') return undefined;
  const { weights, anchors } = composite;
  const quality = gapIn('quality', first.harness, second.harness, method);
  if (!quality || quality.lead > 0) return undefined;
  const [largest] = SPENDS.map((part) => {
    const saved = (second.harness[part]?.sample.mean ?? NaN) - (first.harness[part]?.sample.mean ?? NaN);
    const anchor = anchors[part];
    return { part, saved, gain: anchor ? (weights[part] * saved) / anchor : 0 };
  })
    .filter(({ gain }) => gain > Math.max(0, weights.quality * quality.contrast.estimate))
    .sort((a, b) => b.gain - a.gain);
  if (!largest) return undefined;
  const { part, saved } = largest;
  return { part, words: WORDS[part](saved), isTrifle: part === 'latency' && saved < NOTICEABLE_MS };
}
