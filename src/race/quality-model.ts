// Predicts the scores that a race has not run from those that it has. It is the Rasch model of test theory: a variant
// has an ability, a case has an ease, and the expected score is the logistic function of their sum.

/** A case's ease is one of this many levels. How common each level is, is learnt. */
const LEVELS = 9;
/** The logits between two levels where scores are 0 or 1. Scores that vary less get closer levels. */
const WIDEST_STEP = 1.4;
/** Of the prior on abilities, in logits. It is wide and fixed, so that one good variant among many equals is not missed. */
const ABILITY_SD = 3;
/** No case is taken to be surer than this, since a variant may pass what all others fail. */
const LEAST_VARIANCE = 0.02;
/** Each fit starts from the last, so a few passes are enough. */
const PASSES = 2;

export interface Score {
  caseIndex: number;
  quality: number;
}

interface Prediction {
  /** The expected sum of the scores that were not run. */
  sum: number;
  /** The variance of that sum, as it shows above the mean and below it. The two differ near 0 and 1. */
  above: number;
  below: number;
}

/** Sums over one variant's scores. */
interface Residuals {
  /** The scores less the expected scores. */
  surplus: number;
  /** How fast the expected scores rise with the ability. It is also their variance, where scores are 0 or 1. */
  slope: number;
  /** The variance of the expected scores, from not knowing the cases' ease. */
  blur: number;
  /** The squared errors. */
  squares: number;
  /** How far the scores are from being 0 or 1. */
  graded: number;
}

const logistic = (logit: number): number => 1 / (1 + Math.exp(-logit));
const at = (numbers: ArrayLike<number>, index: number): number => numbers[index] as number;

export class QualityModel {
  private readonly abilities: Float64Array;
  /** What each variant's scores say of its ability: the inverse of its variance. */
  private precisions: number[] = [];
  /**
   * The abilities, drawn towards their mean by how little they have been seen to differ. The cases are fitted to these.
   * Otherwise the first cases would look easy, since the variants that go on are those that were lucky on them.
   */
  private readonly shrunk: Float64Array;
  private abilityVariance = 1;
  /** Each variant's variance as a share of what scores of 0 and 1 would have. */
  private readonly dispersions: Float64Array;
  private step = WIDEST_STEP;
  private shares = Float64Array.from({ length: LEVELS }, () => 1 / LEVELS);
  /** For each case that has a score, the chance of each level. */
  private readonly beliefs = new Map<number, Float64Array>();

  constructor(variants: number) {
    this.abilities = new Float64Array(variants);
    this.shrunk = new Float64Array(variants);
    this.dispersions = new Float64Array(variants).fill(1);
  }

  /** Expectation-maximisation. `scores` are by variant. */
  fit(scores: Score[][]): void {
    this.step = WIDEST_STEP * Math.sqrt(spreadOf(scores));
    for (let pass = 0; pass < PASSES; pass++) {
      this.fitCases(scores);
      const precisions = this.fitVariants(scores, this.shrunk, this.abilityVariance);
      const centre = this.usualAbility;
      const squares = precisions.map((precision, variant) => (at(this.shrunk, variant) - centre) ** 2 + 1 / precision);
      // One made-up variant keeps the variance from 0.
      this.abilityVariance = squares.reduce((sum, square) => sum + square, 1) / (squares.length + 1);
    }
    for (let pass = 0; pass < PASSES; pass++)
      this.precisions = this.fitVariants(scores, this.abilities, ABILITY_SD ** 2);
  }

  /** In logits. */
  abilityOf(variant: number): number {
    return at(this.shrunk, variant);
  }

  /** How much a score on each case is expected to vary at this ability, and so how much running it would tell. */
  variancesAt(ability: number): (caseIndex: number) => number {
    const variances = this.curve(ability).map((score) => score * (1 - score));
    return (caseIndex) => {
      const belief = this.beliefs.get(caseIndex) ?? this.shares;
      let variance = 0;
      for (let level = 0; level < LEVELS; level++) variance += at(belief, level) * at(variances, level);
      return Math.max(LEAST_VARIANCE, variance);
    };
  }

  /** For each variant, the trials of the grid that are not among its `known` scores. */
  predict(known: Score[][], cases: number, repeat: number): Prediction[] {
    const inGrid = this.shares.map((share) => share * (cases - this.beliefs.size) * repeat);
    for (const belief of this.beliefs.values()) addTo(inGrid, belief, repeat);
    return known.map((scores, variant) => {
      if (scores.length === cases * repeat) return { sum: 0, above: 0, below: 0 };
      const left = inGrid.slice();
      for (const { caseIndex } of scores) addTo(left, this.beliefs.get(caseIndex) ?? this.shares, -1);
      const total = (ability: number, of: (score: number) => number = (score) => score): number =>
        this.curve(ability).reduce((sum, score, level) => sum + Math.max(0, at(left, level)) * of(score), 0);
      const ability = at(this.abilities, variant);
      const sum = total(ability);
      const chance =
        at(this.dispersions, variant) * total(ability, (score) => Math.max(LEAST_VARIANCE, score * (1 - score)));
      const twoErrors = 2 / Math.sqrt(at(this.precisions, variant));
      const variance = (shift: number): number => ((total(ability + shift) - sum) / 2) ** 2 + chance;
      return { sum, above: variance(twoErrors), below: variance(-twoErrors) };
    });
  }

  private curve(ability: number): Float64Array {
    const curve = new Float64Array(LEVELS);
    for (let level = 0; level < LEVELS; level++)
      curve[level] = logistic(ability + (level - (LEVELS - 1) / 2) * this.step);
    return curve;
  }

  private fitCases(scores: Score[][]): void {
    const expected = Array.from(this.shrunk, (ability) => this.curve(ability));
    const prior = this.shares.map(Math.log);
    for (const belief of this.beliefs.values()) belief.set(prior);
    for (const [variant, own] of scores.entries()) {
      const weight = 1 / at(this.dispersions, variant);
      const pass = (expected[variant] as Float64Array).map((score) => weight * Math.log(score));
      const fail = (expected[variant] as Float64Array).map((score) => weight * Math.log1p(-score));
      for (const { caseIndex, quality } of own) {
        if (!this.beliefs.has(caseIndex)) this.beliefs.set(caseIndex, prior.slice());
        const belief = this.beliefs.get(caseIndex) as Float64Array;
        if (quality > 0) addTo(belief, pass, quality);
        if (quality < 1) addTo(belief, fail, 1 - quality);
      }
    }
    const counts = new Float64Array(LEVELS).fill(1);
    for (const belief of this.beliefs.values()) addTo(counts, toChances(belief), 1);
    this.shares = counts.map((count) => count / (LEVELS + this.beliefs.size));
  }

  /** One Newton step for each of `abilities`, under a prior with this variance. Returns their precisions. */
  private fitVariants(scores: Score[][], abilities: Float64Array, priorVariance: number): number[] {
    const centre = this.usualAbility;
    const sums = scores.map((own, variant) => this.residualsOf(own, this.curve(at(abilities, variant))));
    const count = scores.reduce((sum, own) => sum + own.length, 0);
    const pooled = (part: keyof Residuals): number => sums.reduce((sum, own) => sum + own[part], 0) / (count || 1);
    const [usualSquares, usualGraded] = [pooled('squares'), pooled('graded')];
    const prior = 1 / priorVariance;
    return sums.map(({ surplus, slope, blur, squares, graded }, variant) => {
      // A variant starts with a few trials like everyone's, and one bad miss that it may not have shown yet.
      const varied = squares + 4 * usualSquares + 0.25;
      const dispersion = varied / (varied + graded + 4 * usualGraded);
      const pull = surplus / dispersion - prior * (at(abilities, variant) - centre);
      abilities[variant] = at(abilities, variant) + Math.max(-1, Math.min(1, pull / (slope / dispersion + prior)));
      this.dispersions[variant] = dispersion;
      // Doubt about a case's ease blurs what its score says, though only half of it, as rivals run the same cases.
      // A variant that fits badly, failing easy cases and passing hard ones, gets the variance that it has shown.
      const variance = Math.max(dispersion * slope + blur / 2, squares - blur);
      return prior + (variance > 0 ? slope ** 2 / variance : 0);
    });
  }

  private get usualAbility(): number {
    return this.shrunk.reduce((sum, ability) => sum + ability, 0) / this.shrunk.length;
  }

  private residualsOf(scores: Score[], expected: Float64Array): Residuals {
    const sums = { surplus: 0, slope: 0, blur: 0, squares: 0, graded: 0 };
    for (const { caseIndex, quality } of scores) {
      const belief = this.beliefs.get(caseIndex) as Float64Array;
      let mean = 0;
      let square = 0;
      for (let level = 0; level < LEVELS; level++) {
        mean += at(belief, level) * at(expected, level);
        square += at(belief, level) * at(expected, level) ** 2;
      }
      sums.surplus += quality - mean;
      sums.slope += mean - square;
      sums.blur += square - mean ** 2;
      sums.squares += (quality - mean) ** 2 + square - mean ** 2;
      sums.graded += quality * (1 - quality);
    }
    return sums;
  }
}

function addTo(sums: Float64Array, parts: Float64Array, times: number): void {
  for (let level = 0; level < LEVELS; level++) sums[level] = at(sums, level) + times * at(parts, level);
}

/** Turns logarithms of odds into chances that sum to 1, in place. */
function toChances(logs: Float64Array): Float64Array {
  let most = -Infinity;
  let total = 0;
  for (let level = 0; level < LEVELS; level++) most = Math.max(most, at(logs, level));
  for (let level = 0; level < LEVELS; level++) {
    logs[level] = Math.exp(at(logs, level) - most);
    total += at(logs, level);
  }
  for (let level = 0; level < LEVELS; level++) logs[level] = at(logs, level) / total;
  return logs;
}

/** The variance of all scores, as a share of what scores of 0 and 1 with the same mean would have. */
function spreadOf(scores: Score[][]): number {
  let [count, sum, squares] = [2, 1, 1];
  for (const own of scores) {
    count += own.length;
    for (const { quality } of own) {
      sum += quality;
      squares += quality ** 2;
    }
  }
  return (squares - sum ** 2 / count) / (sum - sum ** 2 / count);
}
