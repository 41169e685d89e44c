// Chooses a race's next trials from the results that have been counted: which variant, and on which case.
import { seededRandom, shuffled } from '../stats/random.ts';
import { type Doubt, doubtsAbout, orderOf, riskOf, stakesOf } from './doubts.ts';
import { RaceLane } from './lane.ts';
import { QualityModel } from './quality-model.ts';
import { meanOfKnown, type RaceSetup, type Standings, standingsOf } from './standings.ts';

/** Every variant gets this many scores before any is left behind. */
const FIRST_SCORES = 3;
/** Trials are planned until they would bring the risk this far under what is allowed, so that the end is no trickle. */
const AIM = 0.7;
/** On the scale of `riskOf`, which is several times the chance of a wrong pick. `fallsFrom` is in trials a variant. */
const RISK = { most: 0.6, least: 0.02, forEachVariant: 0.012, fallsFrom: 25 };
/** A free variant's trials count as this share of the mean price, since they still take time. */
const LEAST_PRICE = 0.05;
/** In logits. Abilities are rounded to this, so that variants of about the same ability share one order of cases. */
const ABILITY_STEP = 1 / 3;

export interface Rules extends RaceSetup {
  variants: number;
  /** The gap to the best that does not matter. */
  margin: number;
  /** There is a budget to spend, so the race stops early only at the least risk. */
  isThorough?: boolean;
}

export interface GridCell {
  variant: number;
  caseIndex: number;
  /** From 1. */
  repeat: number;
}

interface OfferedCase {
  caseIndex: number;
  /** In the shuffle. */
  place: number;
  turn: number;
}

export class Planner {
  readonly lanes: RaceLane[];
  standings?: Standings;
  /** Best first. */
  order: number[] = [];
  doubts: Doubt[] = [];
  /** Trials planned so far. */
  planned = 0;
  private readonly model: QualityModel;
  private readonly shuffledCases: number[];
  /** How many of the shuffled cases have been on offer. */
  private reach = 0;

  constructor(private readonly rules: Rules) {
    this.lanes = Array.from({ length: rules.variants }, () => new RaceLane(rules.cases * rules.repeat));
    this.model = new QualityModel(rules.variants);
    this.shuffledCases = shuffled(Array(rules.cases).keys(), seededRandom());
  }

  /**
   * The risk at which the race stops. It falls with the square of the race's length, as in successive elimination:
   * each further look is another chance to be fooled, and a long race is a close one. A few variants are held to more.
   */
  get allowedRisk(): number {
    const each = meanOfKnown(this.lanes.map(({ drawn }) => drawn.length));
    return this.rules.isThorough
      ? RISK.least
      : Math.max(
          RISK.least,
          Math.min(RISK.most, RISK.forEachVariant * this.lanes.length, RISK.most * (RISK.fallsFrom / each) ** 2),
        );
  }

  /** Takes stock of the results that have been counted. */
  look(): void {
    this.model.fit(this.lanes.map(({ drawn, isOut }) => (isOut ? [] : drawn)));
    const results = this.lanes.map((lane) => (lane.isOut ? [] : lane.results));
    this.standings = standingsOf(results, this.model, this.rules);
    this.order = orderOf(this.standings);
    const [leader] = this.order;
    this.doubts = leader === undefined ? [] : doubtsAbout(leader, this.standings, this.rules.margin);
  }

  /** Up to `count` trials. There are none where those under way should be enough. */
  plan(count: number): GridCell[] {
    const chooseVariant = this.variantChooser();
    const chooseCell = this.cellChooser(count);
    const cells: GridCell[] = [];
    while (cells.length < count) {
      const variant = chooseVariant();
      if (variant === undefined) break;
      const cell = chooseCell(variant);
      if (!cell) continue;
      cells.push(cell);
      (this.lanes[variant] as RaceLane).lastAt = ++this.planned;
    }
    return cells;
  }

  /** After the first trials, each goes where it takes away the most risk for its price. */
  private variantChooser(): () => number | undefined {
    const { lanes, standings, allowedRisk } = this;
    const doubts = this.doubts.filter(({ sources }) => sources.some(([variant]) => lanes[variant]?.isOpen));
    const aim = riskOf(doubts) > allowedRisk ? AIM * allowedRisk : allowedRisk;
    const known = lanes.map(({ price }) => price);
    const usual = meanOfKnown(known);
    const prices = known.map((price) => (usual > 0 && price >= 0 ? Math.max(LEAST_PRICE, price / usual) : 1));
    const given = ({ drawn, pending }: RaceLane): number => drawn.length + pending;
    const best = (worth: (lane: RaceLane, variant: number) => number): number | undefined => {
      let [chosen, most] = [-1, 0];
      for (const [variant, lane] of lanes.entries()) {
        const own = lane.isOpen ? worth(lane, variant) : 0;
        if (own > most) [chosen, most] = [variant, own];
      }
      return most > 0 ? chosen : undefined;
    };
    const leader = lanes[this.order[0] ?? -1];
    const isOwed = (lane: RaceLane, variant: number): boolean =>
      !standings ||
      given(lane) < FIRST_SCORES ||
      (leader !== undefined && standings.looseAnchors.includes(variant) && given(lane) < given(leader) / 4);

    return () => {
      const owed = best((lane, variant) => (isOwed(lane, variant) ? 1 / (1 + given(lane)) : 0));
      if (owed !== undefined) return owed;
      const shrink = lanes.map((lane) => lane.shrink);
      if (riskOf(doubts, shrink) <= aim) return undefined;
      const stakes = stakesOf(doubts, shrink);
      return best(
        (lane, variant) =>
          ((stakes[variant] as number) * (1 - lane.uncertainty(1) / lane.uncertainty())) / (prices[variant] as number),
      );
    };
  }

  /**
   * The ability at which a case best tells a variant from the leader, which is halfway between the two. A rival that
   * makes up for its quality with tokens or speed keeps to the leader's cases, since those figures vary by case too.
   */
  private abilityToTest(variant: number, leader: number): number {
    const top = this.model.abilityOf(leader);
    const [own, lead] = [this.standings?.variants[variant], this.standings?.variants[leader]];
    if (!own || !lead || own.quality.mean >= lead.quality.mean) return top;
    const share = (lead.value.mean - own.value.mean) / (lead.quality.mean - own.quality.mean);
    const behind = Math.max(0, Math.min(1, share)) * Math.max(0, top - this.model.abilityOf(variant));
    return top - ABILITY_STEP * Math.round(behind / 2 / ABILITY_STEP);
  }

  /**
   * Each variant's order of the first `count` shuffled cases, in which a case moves up if it could go either way at
   * the ability to test. So close rivals run the same cases, and one that is far behind runs easier ones.
   */
  private caseOrders(count: number): (variant: number) => OfferedCase[] {
    const [leader] = this.order;
    const orders = new Map<number, OfferedCase[]>();
    return (variant) => {
      const ability = leader === undefined ? 0 : this.abilityToTest(variant, leader);
      const known = orders.get(ability);
      if (known) return known;
      const varianceOn = this.model.variancesAt(ability);
      const order = this.shuffledCases
        .slice(0, count)
        .map((caseIndex, place) => ({ caseIndex, place, turn: (place + 1) / varianceOn(caseIndex) ** 2 }))
        .sort((a, b) => a.turn - b.turn);
      orders.set(ability, order);
      return order;
    };
  }

  /** A variant has every case before it repeats one. The chooser gives nothing where the trial was cached. */
  private cellChooser(count: number): (variant: number) => GridCell | undefined {
    const { cases } = this.rules;
    const orderFor = this.caseOrders(this.reach + count);
    const cursors = this.lanes.map(() => 0);

    return (variant) => {
      const lane = this.lanes[variant] as RaceLane;
      const offered = orderFor(variant);
      const round = Math.floor(lane.taken.size / cases);
      let cursor = lane.taken.size % cases ? (cursors[variant] as number) : 0;
      while (cursor < offered.length && lane.taken.has(round * cases + (offered[cursor]?.caseIndex as number)))
        cursor++;
      cursors[variant] = cursor;
      // Cached trials can use up all that is on offer.
      if (cursor === offered.length)
        offered.push({ caseIndex: this.shuffledCases[cursor] as number, place: cursor, turn: Infinity });
      const { caseIndex, place } = offered[cursor] as OfferedCase;
      this.reach = Math.max(this.reach, place + 1);
      return lane.take(round * cases + caseIndex) ? { variant, caseIndex, repeat: round + 1 } : undefined;
    };
  }
}
