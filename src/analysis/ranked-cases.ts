// Errors can leave a harness without its hardest cases, which would flatter its mean.
// So every ranked harness is measured on the same cases: those on which all of them have a score.
import { type HarnessTrials, hasScores, restrictedTo } from './harness-trials.ts';

interface SharedGround {
  /** Every harness, in the spec's order. The ranked ones have only the shared cases. */
  all: HarnessTrials[];
  ranked: HarnessTrials[];
  /** The number of shared cases. */
  cases: number;
}

const casesOf = ({ quality }: HarnessTrials): number => quality.sample.cases;

function sharedBy(harnesses: HarnessTrials[]): boolean[] {
  const means = harnesses.map(({ quality }) => quality.sample.caseMeans);
  return Array.from(means[0] ?? [], (_, index) => means.every((ofCase) => !Number.isNaN(ofCase[index])));
}

/** A harness that lost most of its cases is left unranked, or it would take those cases from all the others too. */
export function onSharedGround(harnesses: HarnessTrials[]): SharedGround {
  const fullestFirst = harnesses.filter(hasScores).sort((a, b) => casesOf(b) - casesOf(a));
  const most = Math.max(...fullestFirst.map(casesOf));
  const chosen = fullestFirst.filter((harness, place) => place < 2 || casesOf(harness) >= most / 2);
  let shared = sharedBy(chosen);
  while (chosen.length > 1 && !shared.includes(true)) {
    chosen.pop();
    shared = sharedBy(chosen);
  }
  const cases = shared.filter(Boolean).length;
  const isRanked = harnesses.map((harness) => chosen.includes(harness));
  const all = harnesses.map((harness, at) =>
    isRanked[at] && casesOf(harness) > cases ? restrictedTo(harness, shared) : harness,
  );
  return { all, ranked: all.filter((_, at) => isRanked[at]), cases };
}
