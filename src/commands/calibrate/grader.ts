import type { Case } from '../../datasets/case.ts';
import type { HarnessRun } from '../../engine/harness.ts';
import { type Scored, scoreRun } from '../../engine/scoring/score.ts';
import { ScoringCalls } from '../../engine/scoring/scoring-calls.ts';
import { play, untouchedState } from '../../engine/state/play.ts';
import type { Files } from '../../language/json.ts';
import { asText } from '../../language/json.ts';
import { isEmpty } from '../../language/values.ts';
import type { Gateway } from '../../plan/effects.ts';
import type { Plan, Variant } from '../../plan/plan.ts';
import { rubricOf } from '../../plan/queries.ts';
import type { Session } from '../../run/session.ts';
import { type Conduct, plainConduct } from '../../scoring/conduct.ts';
import { CallError } from '../../system/errors.ts';

/** An output to be graded. Each `repeat` gets a verdict of its own. */
export interface Specimen {
  item: Case;
  output: string;
  files?: Files;
  /** What the harness did, where the output is a trial's. */
  conduct?: Partial<Conduct>;
  /** Where to get what `conduct` lacks: from the baseline's cached trial, or as if the harness had done nothing. */
  conductFrom?: 'trial' | 'inaction';
  repeat: number;
}

export interface JudgedScore {
  name: string;
  score: number;
}

/** `verdicts` has the judged criteria, and is empty where the judge was not asked. */
export type Graded<T extends Specimen> = T & { grade: Scored; verdicts: JudgedScore[] };

/** Grades outputs exactly as a run would, and through the same cache. */
export class Grader {
  readonly errors = new Set<string>();
  /** The outputs that could not be graded, with what the rubric reads and they lack. */
  readonly ungraded = new Map<Specimen, string[]>();

  constructor(
    private readonly plan: Plan,
    private readonly gateway: Gateway,
    private readonly session: Pick<Session, 'stop' | 'window'>,
  ) {}

  /** Each specimen with its grade, less those that could not be graded. */
  async grade<T extends Specimen>(specimens: T[]): Promise<Graded<T>[]> {
    const { stop, window } = this.session;
    const graded: Graded<T>[] = [];
    for (let from = 0; from < specimens.length && !stop.signal.aborted; from += window) {
      const batch = specimens.slice(from, from + window);
      graded.push(...(await Promise.all(batch.map((specimen) => this.gradeOne(specimen)))).flat());
    }
    return graded;
  }

  /** Under `pairwise`, an output meets the baseline's. The gold answer does not, since it could rightly tie with it. */
  private async opponentOf({ output, repeat }: Specimen, item: Case): Promise<HarnessRun | undefined> {
    const { opponent } = this.plan.scoring;
    if (!opponent || output === asText(item.gold)) return undefined;
    const { run } = await play(this.plan, opponent, item, repeat, this.gateway);
    if (run.failure) throw run.failure;
    return run;
  }

  private async conductOf({ conduct = {}, conductFrom, output }: Specimen, item: Case): Promise<Partial<Conduct>> {
    const { plan, gateway } = this;
    if (!conductFrom || rubricOf(plan.scoring, item).conduct.every((name) => name in conduct)) return conduct;
    const baseline = plan.variants[0] as Variant;
    if (conductFrom === 'inaction')
      return { ...plainConduct(output), state: await untouchedState(plan, baseline, item, gateway) };
    const { run } = await play(plan, baseline, item, 1, gateway);
    if (run.failure) throw run.failure;
    return run.conduct;
  }

  private async gradeOne<T extends Specimen>(specimen: T): Promise<Graded<T>[]> {
    const { item, output, files, repeat } = specimen;
    const { scoring } = this.plan;
    const rubric = rubricOf(scoring, item);
    const flags = isEmpty(output) && !files ? ['empty' as const] : undefined;
    try {
      const calls = new ScoringCalls(this.gateway, item.id, repeat);
      const aliased = this.plan.withColumnAliases(item);
      const known = await this.conductOf(specimen, aliased);
      // A grade that lacks what the rubric looks at would not be the grade of a run.
      const lacking = rubric.conduct.filter((name) => !(name in known));
      if (lacking.length > 0) {
        this.ungraded.set(specimen, lacking);
        return [];
      }
      const conduct = { ...plainConduct(output), ...known };
      const delivery = { status: 'delivered' as const, output, files, flags, conduct, spend: { latencyMs: 0 } };
      const grade = await scoreRun(scoring, aliased, delivery, calls, await this.opponentOf(specimen, aliased));
      const judged = calls.spend ? rubric.criteria.filter(({ type }) => type === 'judge') : [];
      const verdicts = grade.criteria.flatMap(({ name, score }) =>
        score !== null && judged.some((criterion) => criterion.name === name) ? { name, score } : [],
      );
      return [{ ...specimen, grade, verdicts }];
    } catch (error) {
      if (error instanceof CallError) this.errors.add(error.message);
      else if (error !== this.session.stop.signal.reason) throw error;
      return [];
    }
  }
}
