// A race hands out trials and takes their results. It sees only numbers, so it can be tried on any grid of scores.
//
// Trials are planned in batches, several of which are under way at once. A batch is counted only when all of it and all
// batches before it have ended. So no choice depends on which call came back first, and a race that is run again makes
// the same choices, from the cache.
import { sumOf } from '../analysis/groups.ts';
import type { RaceResult } from '../results/race.ts';
import { tidy } from '../stats/sample.ts';
import { riskOf } from './doubts.ts';
import type { RaceLane } from './lane.ts';
import { type GridCell, Planner, type Rules } from './planner.ts';
import type { RacedTrial, Standings } from './standings.ts';

/** With this many batches under way, a trial can take this many times the usual before others wait for it. */
const BATCHES_UNDER_WAY = 4;
/**
 * Batches grow with the race, so that taking stock costs no more than the trials do. They grow slowly, since a batch is
 * chosen without the results of those under way, and so spends trials on variants that those would have ruled out.
 */
const BATCH_SHARE = 0.02;

interface Batch {
  cells: GridCell[];
  /** Null for an error. */
  results: Map<GridCell, RacedTrial | null>;
}

export class Race {
  private readonly planner: Planner;
  private readonly batches: Batch[] = [];
  /** The trials of the newest batch that have not been handed out, last first. */
  private waiting: GridCell[] = [];
  private isPlanEmpty = false;

  constructor(
    private readonly rules: Rules,
    private readonly concurrency: number,
  ) {
    this.planner = new Planner(rules);
  }

  /** A result that was there before the race. Give them in a fixed order, and before asking for a trial. */
  addCached({ variant, caseIndex, repeat }: GridCell, result: RacedTrial | null): void {
    this.planner.lanes[variant]?.addCached((repeat - 1) * this.rules.cases + caseIndex, result);
  }

  /** False while it waits for results, and once it is over. */
  hasNext(): boolean {
    const { planner, batches } = this;
    while (this.waiting.length === 0) {
      if (batches.length < BATCHES_UNDER_WAY && !this.isPlanEmpty) {
        if (!planner.standings && planner.lanes.every((lane) => lane.results.length || !lane.isOpen)) planner.look();
        const cells = planner.plan(Math.max(this.concurrency, Math.floor(BATCH_SHARE * planner.planned)));
        this.isPlanEmpty = cells.length === 0;
        if (cells.length > 0) batches.push({ cells, results: new Map() });
        this.waiting = cells.toReversed();
        continue;
      }
      const [oldest] = batches;
      if (!oldest || oldest.results.size < oldest.cells.length) return false;
      this.count(batches.shift() as Batch);
      if (planner.standings) planner.look();
      this.isPlanEmpty = false;
    }
    return true;
  }

  /** Returns the trial, and the function that takes its result. */
  next(): [GridCell, (result: RacedTrial | null) => void] {
    const cell = this.waiting.pop() as GridCell;
    const { results } = this.batches.at(-1) as Batch;
    return [cell, (result) => results.set(cell, result)];
  }

  private count({ cells, results }: Batch): void {
    for (const cell of cells) {
      const result = results.get(cell);
      if (result !== undefined) this.planner.lanes[cell.variant]?.count(result);
    }
  }

  /** Ends the race, with whatever results have come. `ids` name the variants. */
  finish(ids: string[]): RaceResult {
    const { planner } = this;
    const wasCutShort = this.batches.length > 0;
    for (const batch of this.batches.splice(0)) this.count(batch);
    // Each look moves the fit on a little, so one more could unsettle a race that ended by itself.
    if (wasCutShort || !planner.standings) planner.look();
    const { lanes, doubts, order, allowedRisk } = planner;
    const { by, floor, anchors, variants } = planner.standings as Standings;
    const settled = order.length === lanes.length && riskOf(doubts) <= allowedRisk;
    const inDoubt = new Set(
      doubts.filter((doubt) => !settled && riskOf([doubt]) > allowedRisk / doubts.length).map(({ variant }) => variant),
    );
    const unranked = [...lanes.keys()].filter((variant) => !variants[variant]);
    const places = [...order, ...unranked].map((variant) => ({
      id: ids[variant] as string,
      lastAt: (lanes[variant] as RaceLane).lastAt,
      quality: variants[variant] ? tidy(variants[variant].quality.mean) : null,
      value: variants[variant] ? tidy(variants[variant].value.mean) : null,
      inDoubt: inDoubt.has(variant),
    }));
    const cached = sumOf(lanes, (lane) => lane.cached.size);
    return { settled, cached, by, floor: tidy(floor), anchors, places };
  }
}
