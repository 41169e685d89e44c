// A spec once it is loaded: every name is checked, and every template and expression is compiled.

import type { Case } from '../datasets/case.ts';
import type { CaseList } from '../datasets/list.ts';
import type { Files, Json, JsonObject, JsonSchema } from '../language/json.ts';
import type { Reference } from '../language/reference.ts';
import type { OnMissing, Scope } from '../language/values.ts';
import type { Model } from '../models/types.ts';
import type { CompositeSettings, Finding, HarnessInfo, RunHeader } from '../results/run.ts';
import type { Confinement } from '../sandbox/types.ts';
import type { Workspace } from '../sandbox/workspace/types.ts';
import type { Sampling } from '../shape/model.ts';
import type { Bytes } from '../system/bytes.ts';
import type { Position } from '../system/errors.ts';
import type { Secrets } from '../system/secrets.ts';
import type { Tool } from '../tools/types.ts';
import type { SpecAttachments, StepAttachments, StepMessages } from './attachments.ts';
import type { Rubric } from './rubric.ts';

/** A part of the spec that is worked out for each trial. */
export interface Value<T = unknown> {
  /** Throws a ValueError where what it reads is of no use. */
  read(scope: Scope, onMissing?: OnMissing): T;
  references: Reference[];
  /** Set where it is the same in every trial. */
  fixed?: { value: T };
  /** Whether a missing field is simply null, as in an expression. */
  lenient?: true;
}

export type StepResult = { text: string; skipped: boolean } & Record<string | symbol, unknown>;

export interface CommonStep {
  /** Its name among its siblings. */
  key: string;
  /** With the names of the steps around it, such as `refine.draft`. */
  name: string;
  /** The siblings that it waits for. */
  needs: string[];
  condition?: Value<boolean> & { source: string; perItem: boolean };
  /** Its items all start together, unless `atOnce` says how many do. */
  fanOut?: { kind: 'each' | 'samples'; items: Value<unknown[]>; best?: Value<number>; atOnce?: number };
  setup: boolean;
  enforce: boolean;
  ablated: boolean;
  /** Tells it from the harness's earlier steps that may ask the very same thing. Empty for the first. */
  duplicateMark: string;
  /** Its result where it is skipped. */
  empty: StepResult;
}

export interface ModelChoice {
  model: Value<Model>;
  /** Those that it can turn out to be. */
  candidates: Model[];
  overrides: Value<Sampling>;
}

/** The parts of a value that the user wrote, as against a model. */
export interface OwnTexts {
  parts: Value[];
  isAll: boolean;
}

export interface Command {
  argv: Value<string[]>;
  files: Value<Files>;
  confinement: Confinement;
}

export interface PromptStep extends ModelChoice {
  kind: 'prompt';
  /** Absent where `messages` ends with the user's message. */
  prompt?: Value<string>;
  system?: Value<string>;
  messages?: StepMessages;
  attach?: StepAttachments;
  /** The result whose conversation it carries on. */
  continues?: Value & { ownEarlierRound: boolean };
  schema?: Value<JsonSchema | undefined>;
  tools: Tool[];
  editsFiles: boolean;
  maxTurns: Value<number>;
  files: Value<Files>;
}

export interface VerifyStep extends ModelChoice {
  kind: 'verify';
  text: Value<string>;
  rubric: Rubric;
  judge: Value<boolean>;
  attachments: SpecAttachments;
  /** Where its `run` criteria start. */
  workspace?: Value<Workspace | undefined>;
  files: Value<Files>;
  ownFiles: OwnTexts;
}

export interface RunStep extends Command {
  kind: 'run';
  stdin: Value<string>;
  workspace?: Value<Workspace | undefined>;
}

export interface AskStep {
  kind: 'ask';
  question: Value<string>;
  show?: Value<string>;
  choices?: Value<string[]>;
}

export interface ComputeStep {
  kind: 'compute';
  expression: Value;
}

export interface UseStep {
  kind: 'use';
  harness: string;
  vars: Value<Scope>;
  graph: Graph;
  files?: Value<Files>;
}

export interface GroupStep {
  kind: 'steps';
  graph: Graph;
  loop?: { max: Value<number>; until?: Value<boolean>; best?: Value<number> };
}

export type StepBody = PromptStep | VerifyStep | RunStep | AskStep | ComputeStep | UseStep | GroupStep;
export type Step<Body extends StepBody = StepBody> = CommonStep & Body;

export interface Graph {
  /** Each after those that it needs. */
  steps: Step[];
  /** Steps of which the first that ran counts, or a template. */
  output: string[] | Value<string>;
  /** The steps of enclosing graphs that it reads. */
  outer: string[];
}

export interface Gates {
  timeoutMs?: number;
  tokens?: number;
  cost?: number;
  calls?: number;
  spike?: number;
  lifetimeMs?: number;
}

/** A harness with one choice on each axis, and perhaps without one piece. */
export interface Variant {
  info: HarnessInfo;
  vars: Scope;
  graph: Graph;
  files?: Value<Files>;
  metrics: [name: string, value: Value<number>][];
  evidence: [name: string, value: Value][];
  gates?: Gates;
  /** Those that it may call, its verifiers' included. */
  models: Model[];
  asksPerson: boolean;
  /** Whether any of its tools or models may remember earlier calls. */
  keepsState: boolean;
  /** The servers whose `final` tools give its trials' state. */
  finals: Tool[];
  /** Where it uses none of the spec's servers that have a `final` tool: those, which it leaves as they started. */
  untouched: Tool[];
  /** Where its harness is declared. */
  position(): Position;
}

export interface SimulatedUser {
  model: Model;
  instructions: Value<string>;
}

/** Who the harness talks to. It is the same for every harness. */
export type User = (SimulatedUser | { script: Value<string[]> }) & {
  stop: string;
  /** Whether this message, after so many turns, ends the conversation. */
  isStop(said: string, turns: number): boolean;
  stopTools: string[];
  maxTurns: number;
};

/** How trials are graded. It is the same for every harness. */
export interface Scoring {
  /** By `Case.rubric`; the spec's own is under the empty name. */
  rubrics: Map<string, Rubric>;
  vars: Scope;
  judges: Model[];
  /** The spec's baseline, where a `pairwise` criterion compares with it. It stays, whichever variants a run selects. */
  opponent?: Variant;
  /** The columns that hold logged outputs, as folded names. The judge is not shown them with the case. */
  loggedColumns?: Set<string>;
  /** The columns that a saved page may hold. */
  shownColumns?: string[];
  attachments: SpecAttachments;
  /** The shortest `gates.timeout` in the spec, after which an answer is late. */
  deadlineMs?: number;
  fingerprint: string;
}

/** The spec as a run keeps it, without credentials. */
export interface SpecSnapshot {
  /** With `file://`, `--set` and `extends` applied, and `${}` as written. */
  resolved: JsonObject;
  /** By path, relative to the spec. */
  files: Map<string, Bytes>;
  /** The paths in `files` and `code` are the true ones. This hides any key in them, for a store or a report. */
  hideKeys(text: string): string;
  /** The digests of the fingerprints whose files have been edited since the spec was loaded. */
  outdatedCode(options?: { orTouched?: boolean; exceptOwn?: boolean }): string[];
  /** Those with a file that was saved after `time`, whatever it holds now. Default: since the spec was loaded. */
  codeTouchedSince(time?: number): string[];
  /** The paths of the files in the project around the spec. */
  projectFiles(): string[];
  /** The digests of all its fingerprints. */
  fingerprints: string[];
  /** The digest of each file that the spec's code could read, by the same paths. */
  code: Map<string, string>;
}

export interface Plan {
  name: string;
  description?: string;
  /** The spec's path as it was given. */
  path: string;
  models: Map<string, Model>;
  tools: Map<string, Tool>;
  cases: CaseList;
  /** Adds the names that the spec uses for a case's columns, such as `question` for a column `Question`. */
  withColumnAliases(item: Case): Case;
  variants: Variant[];
  baseline: string;
  scoring: Scoring;
  user?: User;
  /** What each trial's `state` starts as. */
  state?: Value<Json>;
  repeat: number;
  composite: CompositeSettings;
  scope?: RunHeader['scope'];
  band?: [number, number];
  expect: RunHeader['expect'];
  /** The absolute path of a cache export. */
  recordings?: string;
  /** What the spec alone shows. */
  findings: Finding[];
  /** The user's code that would run outside the sandbox, each in a few words. */
  unconfined: string[];
  snapshot: SpecSnapshot;
  secrets: Secrets;
}
