import type { Files, Json, JsonObject } from '../language/json.ts';
import type { Scope } from '../language/values.ts';
import type { Attachment } from '../models/attachments/attachment.ts';
import type { CallOptions, CallRecord, EffectKind, Effects } from '../plan/effects.ts';
import type { OwnTexts, Value } from '../plan/plan.ts';
import type { CriterionScore } from '../results/trial.ts';
import type { Workspace } from '../sandbox/workspace/types.ts';
import type { Conduct } from './conduct.ts';

/** How a step, or scoring, reaches the gateway. */
export interface Caller {
  call<K extends EffectKind>(
    kind: K,
    target: Effects[K]['target'],
    request: Effects[K]['request'],
    options?: CallOptions<K>,
  ): Promise<CallRecord<K>>;
}

/** What is being graded. */
export interface Subject {
  output: string;
  files?: Files;
  /** In a `verify` step, those of `files` that the user wrote. */
  ownFiles?: OwnTexts;
  workspace?: Workspace;
  case: JsonObject;
  gold?: Json;
  /** The images and PDFs that a judge may be shown, and the columns that name them. */
  attached?: { columns: ReadonlySet<string>; load(): Promise<Attachment[]> };
  /** Absent in a `verify` step, which reads other steps instead. */
  conduct?: Conduct;
  /** Columns of the case that the judge is not shown, as folded names. */
  unshown?: Set<string>;
  /** For `pairwise`, the baseline's trial. Null where it delivered nothing. */
  opponent?: Subject | null;
  /** A `verify` step's grading, as against the scoring of a trial. */
  insideHarness: boolean;
  /** Works out a value of the rubric, with `names` added to what it sees. */
  read<T>(value: Value<T>, names?: Scope): T;
}

export interface Mark extends Pick<CriterionScore, 'votes' | 'picked' | 'orders' | 'unopposed'> {
  /** Null where the criterion is left open. */
  score: number | null;
  reason: string;
}
