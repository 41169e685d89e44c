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
/** A round may spend this much on studying, and as much again on the rewrites. */
const STUDY_SHARE_OF_ALLOWANCE = 0.2;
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

export interface Setting {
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

  constructor(private readonly setting: Setting) {
    const { file } = setting;
    this.best = { name: file.variant.info.name, draft: file.original, changes: [] };
    this.candidates = new Candidates(file);
  }

  /** The plan that has these candidates, and each one's variant. */
  async load(candidates: Candidate[]): Promise<[Plan, Variant[]]> {
    const { file } = this.setting;
    const plan = await file.load(candidates.filter(({ changes }) => changes.length > 0));
    const variantOf = ({ name, changes }: Candidate): Variant =>
      plan.variants.find(({ info }) =>
        changes.length > 0 ? info.name === name : info.id === file.variant.info.id,
      ) as Variant;
    return [plan, candidates.map(variantOf)];
  }

  async run(): Promise<void> {
    const { lab, rounds } = this.setting;
    for (let round = 0; round < rounds && !lab.isInterrupted; round++) if (!(await this.runRound(round))) return;
  }

  /** An even share of what the remaining rounds have. They are fewer where each would get too little to race. */
  private allowanceFor(round: number): SearchBudget {
    const { lab, kept, rounds } = this.setting;
    const [trials, usd] = [lab.left.trials - kept.trials, Math.max(0, lab.left.usd - kept.usd)];
    const affordable = Math.min(trials, this.usdATrial ? usd / this.usdATrial : Infinity);
    const left = Math.max(
      1,
      Math.min(rounds - round, Math.floor(affordable / (TRIALS_A_CANDIDATE * (FEWEST_CANDIDATES + 1)))),
    );
    return { trials: Math.floor(trials / left), usd: usd / left };
  }

  private async study(round: number, plan: Plan, variant: Variant): Promise<Lesson[]> {
    const { lab, cases } = this.setting;
    const known = this.lessons.get(this.best);
    if (known) return known;
    const { trials, usd } = this.allowanceFor(round);
    const limit = Math.max(FEWEST_STUDIED, Math.floor(STUDY_SHARE_OF_ALLOWANCE * trials));
    const studied = cases.study.select({ limit });
    const { run, summary } = await lab.run('study', plan, [variant], studied, 1, {
      usd: 2 * STUDY_SHARE_OF_ALLOWANCE * usd,
    });
    const prices = summary.harnesses.flatMap((harness) => meanPricesOfTrial(harness, summary));
    this.usdATrial = prices.filter(Number.isFinite).reduce((sum, usd) => sum + usd, 0);
    if (this.errors.length === 0) this.errors = summary.errors;
    const lessons = lessonsOf(run, studied, lab.folder.store(summary.simulated ? 'simulated' : 'real').records);
    this.lessons.set(this.best, lessons);
    return lessons;
  }

  private async propose(round: number): Promise<Proposal[]> {
    const { file, lab, proposer } = this.setting;
    const { draft } = this.best;
    const [plan, [variant]] = (await this.load([this.best])) as [Plan, [Variant]];
    const lessons = await this.study(round, plan, variant);
    if (lessons.length === 0 || lab.isInterrupted) return [];
    const { usd } = this.allowanceFor(round);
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
    const { lab, cases, repeat, notify } = this.setting;
    const affordable = (): number => {
      const { trials, usd } = this.allowanceFor(round);
      return Math.min(trials, this.usdATrial ? usd / this.usdATrial : Infinity);
    };
    if (round > 0 && affordable() < 2 * TRIALS_A_CANDIDATE) return false;
    const proposals = await this.propose(round);
    const room = Math.max(FEWEST_CANDIDATES, Math.min(MOST_CANDIDATES, affordable() / TRIALS_A_CANDIDATE - 1));
    const field = [this.best, ...(await this.candidates.from(this.best, proposals, room))];
    this.hadNothingToTry = field.length < 2 && Boolean(this.lessons.get(this.best)?.length);
    if (field.length < 2 || lab.isInterrupted) return false;

    notify(`Round ${round + 1}: racing ${counted(field.length - 1, 'proposal')}.`);
    const [plan, variants] = await this.load(field);
    const { summary } = await lab.run('race', plan, variants, cases.race, repeat, {
      ...this.allowanceFor(round),
      isRace: true,
    });
    if (this.errors.length === 0) this.errors = summary.errors;
    const ranked = summary.harnesses.map((row) => ({
      row,
      candidate: field[variants.findIndex(({ info }) => info.id === row.id)] as Candidate,
    }));
    this.rounds.push({
      run: summary.run,
      trials: summary.trials.planned,
      candidates: ranked.map(({ row, candidate }) => {
        const proposal = candidate === this.best ? undefined : candidate.changes.at(-1);
        const estimate = row[summary.ranked_by]?.mean ?? null;
        const trials = row.trials.scored + row.trials.errors;
        return {
          id: row.id,
          kind: proposal?.kind ?? 'unchanged',
          change: proposal?.description ?? 'the best so far',
          trials,
          estimate,
        };
      }),
    });
    const ahead = ranked
      .slice(
        0,
        ranked.findIndex(({ candidate }) => candidate === this.best),
      )
      .filter(({ row }) => row.rank);
    const [winner, ...others] = ahead.map(({ candidate }) => candidate);
    const won = winner?.changes.at(-1)?.kind;
    // Cuts add up. Of any other kind, a second would only undo the first.
    const proposed = others.map(({ changes }) => changes.at(-1) as Proposal);
    this.runnersUp = proposed.filter(
      ({ kind }, index) =>
        kind === 'cut' || (kind !== won && proposed.findIndex((other) => other.kind === kind) === index),
    );
    this.best = winner ?? this.best;
    return true;
  }
}
