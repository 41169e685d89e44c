// A rubric once it is compiled.

import type { Json } from '../language/json.ts';
import type { Model } from '../models/types.ts';
import type { DecisionCosts } from '../results/trial.ts';
import type { Tool } from '../tools/types.ts';
import type { Command, OwnTexts, Value } from './plan.ts';

export interface Observation {
  pass: boolean;
  /** What was seen. It is true whether or not the check is negated. */
  reason: string;
  /** The map or list that the output had to equal. */
  wanted?: unknown;
}

export type TextCheck = (output: string) => Observation | Promise<Observation>;

/** Scores a value, which is the output or what `of` gives, from 0 to 1. Throws a ValueError where it has the wrong form. */
export type Measure = (found: unknown) => { score: number; reason: string; picked?: string };

export interface JudgedCriterion {
  type: 'judge';
  question: Value<string>;
  /** What the judge may answer, each with its score from 0 to 1 and its meaning. */
  levels: { answer: number; score: number; meaning?: string }[];
  /** With it, the score is 1 from this level on, and 0 below it. */
  threshold?: number;
  /** All that the judge is shown. Default: the case, the gold answer and the output. */
  sees?: { source: string; value: Value }[];
}

export interface PairwiseCriterion extends Pick<JudgedCriterion, 'question' | 'sees'> {
  type: 'pairwise';
}

export interface SimilarCriterion {
  type: 'similar';
  /** The texts to compare with. */
  check: Value<string[]>;
  embedder: Model;
  threshold?: number;
}

export type CriterionBody =
  | JudgedCriterion
  | PairwiseCriterion
  | SimilarCriterion
  | { type: 'text'; check: Value<TextCheck> }
  /** `label` is the right one, for a `choice` among `labels`. */
  | { type: 'measure'; check: Value<Measure>; label?: Value<string> }
  /** `readings` are what it makes of the output before it compares, by their text. */
  | { type: 'expr'; expression: Value; source: string; readings: Map<string, Value> }
  /** With `assertion`, the module is the one that runs promptfoo's assertions. */
  | { type: 'javascript'; module: Tool; assertion?: Value<Json> }
  /** `own` is for one in a `verify` step. */
  | ({ type: 'run'; own?: { argv: OwnTexts; files: OwnTexts } } & Command)
  | { type: 'decision'; expected: Value<'accept' | 'reject'>; costs?: DecisionCosts; deadlineMs?: number };

export type Criterion<Body extends CriterionBody = CriterionBody> = Body & {
  name: string;
  weight: number;
  required: boolean;
  negated: boolean;
  /** What it looks at in place of the output. */
  of?: Value;
  /** Code that changes what it looks at, and the module that runs that code. */
  transform?: { steps: string[]; module: Tool };
  extract?: RegExp;
  hint?: Value<string>;
};

export interface Rubric {
  pass: Value<number>;
  scale?: number;
  criteria: Criterion[];
  /** Which of `tool_calls`, `transcript`, `state` and `evidence` it reads. */
  conduct: string[];
  /** Changes with anything in it. */
  fingerprint: string;
}
