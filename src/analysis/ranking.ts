import { differenceOf, type Series, signOf } from '../stats/interval.ts';
import { type Contestant, hasScores } from './contestant.ts';

const POSSIBLY_BEST_ALPHA = 0.1;

export interface Place {
  contestant: Contestant;
  /** The figure that it is ranked by. */
  series: Series;
  rank: number;
  possiblyBest: boolean;
}

export interface Ranking {
  by: 'composite' | 'quality';
  /** The harnesses with a score, best first; ties stay in the spec's order. */
  places: Place[];
}

export function beats(first: Series, second: Series, alpha: number): boolean {
  const contrast = differenceOf(first, second);
  return contrast !== undefined && contrast.estimate > 0 && signOf(contrast, alpha) === 1;
}

export function rank(contestants: Contestant[]): Ranking {
  const scored = contestants.filter(hasScores);
  const by = scored.every((contestant) => contestant.composite) ? 'composite' : 'quality';
  const places = scored
    .map((contestant) => ({ contestant, series: contestant[by] as Series, rank: 0, possiblyBest: true }))
    .sort((a, b) => b.series.sample.mean - a.series.sample.mean);
  const alpha = POSSIBLY_BEST_ALPHA / (places.length - 1);
  const hasEveryCase = ({ sample }: Series): boolean => sample.cases === sample.caseMeans.length;
  for (const [index, place] of places.entries()) {
    const { series } = place;
    const above = places[index - 1];
    place.rank = above?.series.sample.mean === series.sample.mean ? above.rank : index + 1;
    // A rival with a lower mean can still be ahead on the cases that the two share.
    const couldBeat = (rival: Series): boolean =>
      rival.sample.mean > series.sample.mean || !hasEveryCase(rival) || !hasEveryCase(series);
    place.possiblyBest = !places.some((rival) => couldBeat(rival.series) && beats(rival.series, series, alpha));
  }
  return { by, places };
}

/** Those whose mean quality no other matches for less, or beats for the same; cheapest first. */
export function paretoFront(contestants: Contestant[], spend: 'tokens' | 'latency' | 'cost'): string[] {
  const points = contestants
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
