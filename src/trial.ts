// What a run leaves behind. The store keeps these as JSON, so any change but a new optional field needs a migration.
import type { Files } from './json.ts';

export type StepKind = 'prompt' | 'verify' | 'run' | 'ask' | 'compute' | 'use' | 'steps';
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
  | 'out-of-turns'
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
}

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
export interface Trial extends Spend {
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
  /** Tokens by step name, such as `refine.draft`, summed over rounds and samples. */
  steps: Record<string, number>;
  setup?: Spend;
  /** The scoring judge's. */
  judge?: Spend;
  /** When the harness's oldest and newest model call were recorded, in milliseconds since 1970. */
  recorded?: [number, number];
}

export type TrialAddress = Pick<Trial, 'harness' | 'caseIndex' | 'repeat'>;

export interface StepTrace {
  /** Unique in the trial: `refine#2.draft` in a second round, `try[0]` for a first item. */
  path: string;
  /** The path without rounds and items. */
  name: string;
  kind: StepKind;
  /** On the trial's own clock, which adds up recorded durations. */
  startMs: number;
  endMs: number;
  skipped?: true;
  setup?: true;
  /** Ids of its records, in order. */
  calls: number[];
  text: string;
  files?: Files;
  /** Of a `verify` step. */
  grade?: { score: number; verdict: Verdict; criteria: CriterionScore[]; reasons: Record<string, string> };
}

/** A trial's texts. */
export interface Trace {
  output: string;
  files?: Files;
  steps: StepTrace[];
  /** The start of the case's gold answer, for a reader. */
  gold?: string;
  /** Why each criterion got its score. */
  reasons: Record<string, string>;
  /** Ids of the records that scoring asked for. */
  scoringCalls: number[];
  /** What lies behind the flags. */
  notes?: string[];
}

/** The ids of all the records that a trial used, the harness's first. */
export function callsOf({
  steps,
  scoringCalls,
}: {
  steps: Pick<StepTrace, 'calls'>[];
  scoringCalls: number[];
}): number[] {
  return [...steps.flatMap((step) => step.calls), ...scoringCalls];
}

export interface GraphNode {
  name: string;
  kind: StepKind;
  /** The siblings that it waits for. */
  needs: string[];
  /** A short label: the model, the command or the harness used. */
  detail?: string;
  condition?: string;
  /** Such as `3 samples` or `up to 4 rounds`. */
  repetition?: string;
  children?: GraphNode[];
}

/** Such as `refine` and `refine.draft`, in the graph's order. */
export function stepNames(nodes: GraphNode[], prefix = ''): string[] {
  return nodes.flatMap(({ name, children = [] }) => [prefix + name, ...stepNames(children, `${prefix + name}.`)]);
}

export interface HarnessInfo {
  /** Such as `e1[context=minimal]` or `full[-review]`. */
  id: string;
  /** Its name under `harnesses`. */
  name: string;
  description?: string;
  /** Its label on each matrix axis. */
  axes: Record<string, string>;
  /** The piece that it lacks, and the id of the variant that has it. */
  ablation?: { label: string; of: string };
  /** The id of the step before it on a staircase. */
  vs?: string;
  /** Changes with anything that can change its calls or its output. */
  fingerprint: string;
  graph: GraphNode[];
}

export interface CompositeSettings {
  /** They sum to 1. */
  weights: { quality: number; tokens: number; latency: number; cost: number };
  /** Those that the spec pins. Latency is in milliseconds. */
  anchors: { tokens?: number; latency?: number; cost?: number };
}

export interface Finding {
  code: string;
  /** What was seen, its cause and the next step. */
  message: string;
  harnesses?: string[];
}

/** All that the analysis needs to know of a run besides its trials. Written before the first of them. */
export interface RunHeader {
  id: string;
  name: string;
  description?: string;
  /** The spec's path as it was given. */
  spec: string;
  /** ISO 8601. */
  startedAt: string;
  simulated: boolean;
  repeat: number;
  cases: number;
  harnesses: HarnessInfo[];
  baseline: string;
  composite: CompositeSettings;
  band?: [number, number];
  /** The rubric's display scale. */
  scale?: number;
  expect: { claim: string; that: string; required?: boolean }[];
  /** `provider:model` by name. */
  models: Record<string, string>;
  /** The names of the scoring judges. */
  judges: string[];
  /** Changes with the rubrics or the judges. */
  scoringFingerprint: string;
  /** What the spec alone shows, such as a verifier that uses the scoring judge. */
  findings: Finding[];
}

/** Written when a run ends. A run that was killed, or is under way, has none. */
export interface RunFooter {
  finishedAt: string;
  /** Model calls. One that was shared in flight counts as cached. */
  calls: { sent: number; cached: number };
  /** USD paid in this run, the judge included. Null where a price is unknown. */
  spent: number | null;
  /** Why trials were left undone. */
  stopped?: 'interrupted' | 'budget';
  /** Where replies came from a cache export: when and on what they were recorded. */
  recordings?: { calls: number; from: string; to: string; machine: string; models: string[] };
}
