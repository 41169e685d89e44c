import type { Series } from '../stats/interval.ts';
import { type HarnessTrials, hasScores } from './harness-trials.ts';
import { gapIn, type Method } from './method.ts';
import { acrossSnapshots } from './snapshots.ts';

export interface RankedHarness {
  harness: HarnessTrials;
  /** The figure that it is ranked by. */
  series: Series;
  rank: number;
  /** Its quality is under the floor, so it ranks after the others and cannot win. */
  belowFloor: boolean;
  possiblyBest: boolean;
}

export interface Ranking {
  by: 'composite' | 'quality';
  /** Best first; ties stay in the spec's order. */
  places: RankedHarness[];
  method: Method;
  /** The replies come from two snapshots of a model, so none wins. */
  modelChanged: boolean;
}

/** Luck alone can put a harness under the floor, so a lead over one must show in quality. */
export function isClearlyAhead(
  leader: RankedHarness,
  other: RankedHarness,
  { by, method }: Pick<Ranking, 'by' | 'method'>,
): boolean {
  return gapIn(other.belowFloor ? 'quality' : by, leader.harness, other.harness, method)?.lead === 1;
}

/** The harnesses must have scores on the same cases. */
export function rank(ranked: HarnessTrials[], floor: number, method: Method): Ranking {
  const isBelowFloor = ({ quality }: HarnessTrials): boolean => quality.sample.mean < floor;
  const noneReachesFloor = ranked.length > 0 && ranked.every(isBelowFloor);
  const by = ranked.every(({ composite }) => composite) && !noneReachesFloor ? 'composite' : 'quality';
  const order = (a: RankedHarness, b: RankedHarness): number =>
    Number(a.belowFloor) - Number(b.belowFloor) || b.series.sample.mean - a.series.sample.mean;
  const places = ranked
    .map((harness): RankedHarness => {
      const series = harness[by] as Series;
      return { harness, series, rank: 0, belowFloor: isBelowFloor(harness), possiblyBest: false };
    })
    .sort(order);
  for (const [index, place] of places.entries()) {
    const above = places[index - 1];
    place.rank = above && order(above, place) === 0 ? above.rank : index + 1;
    const isBeatenBy = (rival: RankedHarness): boolean =>
      isClearlyAhead(rival, place, { by, method }) && !acrossSnapshots([rival.harness, place.harness]);
    place.possiblyBest = !place.belowFloor && !places.slice(0, index).some(isBeatenBy);
  }
  return { by, places, method, modelChanged: acrossSnapshots(ranked) };
}

/** The harness that is clearly ahead of every other, if there is one. */
export function winnerOf(ranking: Ranking): RankedHarness | undefined {
  const [leader, ...others] = ranking.places;
  if (!leader || !others.length || leader.belowFloor || ranking.modelChanged || !leader.harness.quality.sample.mean)
    return undefined;
  return others.every((other) => isClearlyAhead(leader, other, ranking)) ? leader : undefined;
}

/** Those whose mean quality no other matches for less, or beats for the same; cheapest first. */
export function paretoFront(harnesses: HarnessTrials[], spend: 'tokens' | 'latency' | 'cost'): string[] {
  const points = harnesses
    .filter(hasScores)
    .flatMap(({ info, quality, [spend]: series }) =>
      series ? [{ id: info.id, quality: quality.sample.mean, spent: series.sample.mean }] : [],
    )
    .sort((a, b) => a.spent - b.spent || b.quality - a.quality);
  const front: typeof points = [];
  for (const point of points) {
    const last = front.at(-1);
    const same = last?.quality === point.quality && last.spent === point.spent;
    if (!last || same || point.quality > last.quality) front.push(point);
  }
  return front.map(({ id }) => id);
}
