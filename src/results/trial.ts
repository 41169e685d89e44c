// A trial's figures. The store keeps these as JSON, so any change but a new optional field needs a migration.

export type Verdict = 'pass' | 'fail' | 'unclear';

/** What the harness did to itself. A flagged trial is still scored. */
export type Flag =
  | 'empty'
  | 'all-reasoning'
  | 'truncated'
  | 'invalid-json'
  | 'missing-field'
  | 'bad-value'
  | 'overflow'
  | 'model-refused'
  | 'crashed'
  | 'tool-failed'
  | 'out-of-turns'
  | 'silent-turn'
  | 'never-stopped'
  | 'meter-unused'
  | 'meter-refused'
  | 'work-left-running'
  | 'estimated-tokens';

export interface CriterionScore {
  name: string;
  /** From 0 to 1. Null where it was left open, or the judge was spared. */
  score: number | null;
  /** The weights of a rubric sum to 1. */
  weight: number;
  required?: true;
  /** Each judge's score, in the panel's order, where there are several. */
  votes?: number[];
  /** Of a `choice` among `labels`: the right one, and the one that the output picked, if any. */
  label?: string;
  picked?: string;
  /** Of a `pairwise` criterion: how many judges were asked, and for how many the order changed the verdict. */
  orders?: { judged: number; changed: number };
  /** Of a `pairwise` criterion: the baseline gave nothing to compare with. */
  unopposed?: true;
}

/** What a `pairwise` score adds to the win rate: 1 for a win, 0.5 for a tie and 0 for a loss. NaN where it is open. */
export const shareOfWin = ({ score, unopposed }: CriterionScore): number => (unopposed ? 1 : (score ?? NaN));

export interface DecisionCosts {
  false_accept?: number;
  false_reject?: number;
  unclear?: number;
}

/** The part of a trial that many trials have in common, so that the analysis keeps each distinct one once. */
export interface TrialOutcome {
  /** `unclear` is a refusal for want of a verdict. An `error` has no score and no figures. */
  status: 'delivered' | 'refused' | 'unclear' | 'error';
  /** Of a refusal: `gates.NAME` or the enforcing step. Of an error: its FailureKind. */
  cause?: string;
  /** Of an error: what went wrong. */
  message?: string;
  /** False where the trial delivered nothing, and not rightly so. Its composite is 0. */
  credited: boolean;
  /** The score that a pass needs. */
  threshold: number;
  criteria: CriterionScore[];
  flags?: Flag[];
  /** Under a `decision` criterion. A late trial counts towards late accepts only, and should be refused. */
  decision?: { expected: 'accept' | 'reject'; late: boolean; costs?: DecisionCosts };
  metrics?: Record<string, number>;
  /** Whether each step with an `if` ever ran, by step name. */
  branches?: Record<string, boolean>;
  /** Each loop's most rounds, and whether its `until` ever held (absent without one), by step name. */
  loops?: Record<string, { rounds: number; done?: boolean }>;
  /** Whether the harness's own `verify` passed the very text that it delivered. */
  selfPassed?: boolean;
}

/** Tokens and cost are null where any call's is unknown. */
export interface Spend {
  calls: number;
  tokens: number | null;
  cost: number | null;
  latencyMs: number;
}

/** One harness on one case in one repeat, without its texts. */
export interface Trial extends Omit<Spend, 'latencyMs'> {
  /** Null where its harness has calls in batches. */
  latencyMs: number | null;
  harness: string;
  case: string;
  /** The case's place among those of the run, from 0. */
  caseIndex: number;
  tags?: string[];
  /** From 1. */
  repeat: number;
  /** Null for an error. */
  quality: number | null;
  outcome: TrialOutcome;
  /** `tokens` by kind, where they are known. `input` includes `cachedInput`. */
  usage?: { input: number; cachedInput: number; output: number };
  /** The mean time to the first token, over its calls that were streamed. */
  firstTokenMs?: number;
  /** Tokens by step name, such as `refine.draft`, summed over rounds and samples. */
  steps: Record<string, number>;
  setup?: Spend;
  /** The scoring judge's. */
  judge?: Spend;
  /** In a conversation: how often the harness replied, and what the model that played the user spent. */
  turns?: number;
  user?: Spend;
  /** When the harness's oldest and newest model call were recorded, in milliseconds since 1970. */
  recorded?: [number, number];
  /** The snapshots that answered its calls, the judge's too: a model's identity, its snapshot and a reply's time. */
  snapshots?: [model: string, snapshot: string, at: number][];
}

export type TrialAddress = Pick<Trial, 'harness' | 'caseIndex' | 'repeat'>;

/** USD for all of a trial, as far as it is known. */
export const priceOfTrial = ({ cost, setup, judge, user }: Trial): number =>
  (cost ?? 0) + (setup?.cost ?? 0) + (judge?.cost ?? 0) + (user?.cost ?? 0);
