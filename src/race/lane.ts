// One variant's part in a race: the trials that it has been given, and what came of them.
import { meanOfKnown, type RacedTrial } from './standings.ts';

/** After this many errors in a row a variant gets no more trials. */
const MOST_ERRORS = 8;

/** A trial's place in a variant's row of the grid is `(repeat - 1) * cases + caseIndex`. */
export class RaceLane {
  /** Every score that is known. */
  readonly results: RacedTrial[] = [];
  /** The scores of the trials that the race chose. Cached trials may be a biased sample, so only these predict others. */
  readonly drawn: RacedTrial[] = [];
  readonly cached = new Map<number, RacedTrial | null>();
  readonly taken = new Set<number>();
  /** Trials that have been given, and whose results have not been counted yet. */
  pending = 0;
  errors = 0;
  /** How many trials the whole race had started when this variant got its last. */
  lastAt = 0;
  private errorsInARow = 0;
  private cachedAndTaken = 0;

  constructor(private readonly size: number) {}

  /** It keeps failing and has more errors than scores, so it cannot be ranked. */
  get isOut(): boolean {
    return this.errorsInARow >= MOST_ERRORS && this.errors > this.results.length;
  }

  /** It can be given another trial. */
  get isOpen(): boolean {
    return this.untried > 0 && this.errorsInARow < MOST_ERRORS;
  }

  get price(): number {
    return meanOfKnown(this.results.map(({ price }) => price));
  }

  private get untried(): number {
    return this.size - this.taken.size - (this.cached.size - this.cachedAndTaken);
  }

  /** In proportion to the variance of its mean, once the pending trials and `more` have been counted. */
  uncertainty(more = 0): number {
    return (this.size - this.results.length - this.pending - more) / (this.drawn.length + this.pending + more + 1);
  }

  /** The share of its variance that its pending trials will leave. */
  get shrink(): number {
    return this.pending ? this.uncertainty() / this.uncertainty(-this.pending) : 1;
  }

  addCached(place: number, result: RacedTrial | null): void {
    this.cached.set(place, result);
    if (result) this.results.push(result);
    // A whole row is a fair sample.
    if (this.cached.size === this.size) for (const all of this.cached.keys()) this.take(all);
  }

  /** Returns whether the trial has yet to run. */
  take(place: number): boolean {
    this.taken.add(place);
    const result = this.cached.get(place);
    if (result === undefined) {
      this.pending++;
      return true;
    }
    if (result) this.drawn.push(result);
    this.cachedAndTaken++;
    return false;
  }

  /** Null stands for an error. */
  count(result: RacedTrial | null): void {
    this.pending--;
    this.errorsInARow = result ? 0 : this.errorsInARow + 1;
    if (!result) this.errors++;
    else for (const list of [this.results, this.drawn]) list.push(result);
  }
}
