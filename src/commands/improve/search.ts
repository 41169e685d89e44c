// The rounds of `improve`: study the best harness so far, propose changes to it, and race them against it.

import { meanPricesOfTrial } from '../../analysis/race.ts';
import type { Summary } from '../../analysis/summary.ts';
import type { Model } from '../../models/types.ts';
import type { Plan, Variant } from '../../plan/plan.ts';
import { counted } from '../../text/wording.ts';
import { type Candidate, Candidates, combined } from './candidates.ts';
import type { Proposal } from './draft.ts';
import type { Lab, SearchBudget } from './lab.ts';
import { type Lesson, lessonsOf } from './lessons.ts';
import { cuts } from './proposals/cuts.ts';
import { workedExamples } from './proposals/examples.ts';
import { cheaperModels } from './proposals/models.ts';
import { rewrites } from './proposals/rewrite.ts';
import type { EditableSpec } from './spec-file.ts';
import type { Split } from './split.ts';

/** A round races no more candidates than can have this many trials each, on average. */
const TRIALS_A_CANDIDATE = 12;
const MOST_CANDIDATES = 30;
const FEWEST_CANDIDATES = 4;
/** A round may spend this share of its trials on studying, and twice this share of its money. */
const STUDY_SHARE = 0.2;
const FEWEST_STUDIED = 4;

export interface Round {
  run: string;
  trials: number;
  /** Best first, by the race's estimates. The first is the next round's start. */
  candidates: {
    id: string;
    kind: Proposal['kind'] | 'unchanged';
    change: string;
    trials: number;
    estimate: number | null;
  }[];
}

interface SearchSetup {
  file: EditableSpec;
  lab: Lab;
  cases: Split;
  repeat: number;
  rounds: number;
  proposer?: Model;
  /** What must be left for the test. */
  kept: SearchBudget;
  notify(message: string): void;
}

/** Of the proposals that beat the harness but did not win, those that can be added to the winner's. */
function combinable(proposals: Proposal[], winner: Proposal | undefined): Proposal[] {
  // Cuts add up. Of any other kind, a second would only undo the first.
  const isFirstOfKind = (proposal: Proposal): boolean =>
    [winner, ...proposals].find((other) => other?.kind === proposal.kind) === proposal;
  return proposals.filter((proposal) => proposal.kind === 'cut' || isFirstOfKind(proposal));
}

export class Search {
  best: Candidate;
  readonly rounds: Round[] = [];
  /** Those of the first stage that had errors. */
  errors: Summary['errors'] = [];
  hadNothingToTry = false;
  private readonly candidates: Candidates;
  private readonly lessons = new Map<Candidate, Lesson[]>();
  /** Proposals that did better than the harness that they changed, but did not win their round. */
  private runnersUp: Proposal[] = [];
  private usdATrial = 0;

  constructor(private readonly setup: SearchSetup) {
    const { file } = setup;
    this.best = { name: file.variant.info.name, draft: file.original, changes: [] };
    this.candidates = new Candidates(file);
  }

  /** The plan that has these candidates, and each one's variant. */
  async load(candidates: Candidate[]): Promise<[Plan, Variant[]]> {
    const { file } = this.setup;
    const plan = await file.load(candidates.filter(({ changes }) => changes.length > 0));
    const variantOf = ({ name, changes }: Candidate): Variant =>
      plan.variants.find(({ info }) =>
        changes.length > 0 ? info.name === name : info.id === file.variant.info.id,
      ) as Variant;
    return [plan, candidates.map(variantOf)];
  }

  async run(): Promise<void> {
    const { lab, rounds } = this.setup;
    for (let round = 0; round < rounds && !lab.isInterrupted; round++) if (!(await this.runRound(round))) return;
  }

  private trialsWithin({ trials, usd }: SearchBudget): number {
    return Math.min(trials, this.usdATrial ? usd / this.usdATrial : Infinity);
  }

  /** An even share of what the remaining rounds have. They are fewer where each would get too little to race. */
  private budgetFor(round: number): SearchBudget {
    const { lab, kept, rounds } = this.setup;
    const [trials, usd] = [lab.left.trials - kept.trials, Math.max(0, lab.left.usd - kept.usd)];
    const affordable = this.trialsWithin({ trials, usd }) / (TRIALS_A_CANDIDATE * (FEWEST_CANDIDATES + 1));
    const left = Math.max(1, Math.min(rounds - round, Math.floor(affordable)));
    return { trials: Math.floor(trials / left), usd: usd / left };
  }

  private async study(round: number, plan: Plan, variant: Variant): Promise<Lesson[]> {
    const { lab, cases } = this.setup;
    const known = this.lessons.get(this.best);
    if (known) return known;
    const { trials, usd } = this.budgetFor(round);
    const limit = Math.max(FEWEST_STUDIED, Math.floor(STUDY_SHARE * trials));
    const studied = cases.study.select({ limit });
    const { run, summary } = await lab.run('study', plan, [variant], studied, 1, {
      usd: 2 * STUDY_SHARE * usd,
    });
    const prices = summary.harnesses.flatMap((harness) => meanPricesOfTrial(harness, summary));
    this.usdATrial = prices.filter(Number.isFinite).reduce((sum, usd) => sum + usd, 0);
    if (this.errors.length === 0) this.errors = summary.errors;
    const lessons = lessonsOf(run, studied, lab.folder.store(summary.simulated ? 'simulated' : 'real').records);
    this.lessons.set(this.best, lessons);
    return lessons;
  }

  private async propose(round: number): Promise<Proposal[]> {
    const { file, lab, proposer } = this.setup;
    const { draft } = this.best;
    const [plan, [variant]] = (await this.load([this.best])) as [Plan, [Variant]];
    const lessons = await this.study(round, plan, variant);
    if (lessons.length === 0 || lab.isInterrupted) return [];
    const { usd } = this.budgetFor(round);
    return [
      ...combined(this.runnersUp),
      ...(proposer ? await lab.asking(proposer, usd, (ask) => rewrites(draft, lessons, round, ask)) : []),
      ...workedExamples(draft, file.original, lessons, round),
      ...cuts(draft),
      ...(await cheaperModels(plan, variant)),
    ];
  }

  /** Returns whether there was anything to race. */
  private async runRound(round: number): Promise<boolean> {
    const { lab, cases, repeat, notify } = this.setup;
    const affordable = (): number => this.trialsWithin(this.budgetFor(round));
    if (round > 0 && affordable() < 2 * TRIALS_A_CANDIDATE) return false;
    const proposals = await this.propose(round);
    const room = Math.max(FEWEST_CANDIDATES, Math.min(MOST_CANDIDATES, affordable() / TRIALS_A_CANDIDATE - 1));
    const field = [this.best, ...(await this.candidates.from(this.best, proposals, room))];
    this.hadNothingToTry = field.length < 2 && Boolean(this.lessons.get(this.best)?.length);
    if (field.length < 2 || lab.isInterrupted) return false;

    notify(`Round ${round + 1}: racing ${counted(field.length - 1, 'proposal')}.`);
    const [plan, variants] = await this.load(field);
    const { summary } = await lab.run('race', plan, variants, cases.race, repeat, {
      ...this.budgetFor(round),
      isRace: true,
    });
    if (this.errors.length === 0) this.errors = summary.errors;
    this.takeResult(summary, new Map(variants.map(({ info }, at) => [info.id, field[at] as Candidate])));
    return true;
  }

  /** Notes a race, and makes its winner the best. `field` has the candidates by their variants' ids. */
  private takeResult({ run, trials, harnesses, ranked_by }: Summary, field: Map<string, Candidate>): void {
    const candidates = harnesses.map((row): Round['candidates'][number] => {
      const proposal = field.get(row.id) === this.best ? undefined : field.get(row.id)?.changes.at(-1);
      return {
        id: row.id,
        kind: proposal?.kind ?? 'unchanged',
        change: proposal?.description ?? 'the best so far',
        trials: row.trials.scored + row.trials.errors,
        estimate: row[ranked_by]?.mean ?? null,
      };
    });
    this.rounds.push({ run, trials: trials.planned, candidates });

    const bestAt = candidates.findIndex(({ kind }) => kind === 'unchanged');
    const ahead = harnesses.slice(0, bestAt).flatMap(({ id, rank }) => (rank ? (field.get(id) as Candidate) : []));
    const [winning, ...others] = ahead.map(({ changes }) => changes.at(-1) as Proposal);
    this.runnersUp = combinable(others, winning);
    this.best = ahead[0] ?? this.best;
  }
}
