// The summary's shape, written once: its JSON Schema and its types come from it.
// Only the build runs this file; the product imports its types. A figure that is unknown is null, never 0.
import { type Static, type TSchema, type TUnsafe, Type } from '@sinclair/typebox';

const note = <T extends TSchema>(schema: T, description: string): T => ({ ...schema, description });
const orNull = <T extends TSchema>(schema: T) => Type.Union([schema, Type.Null()]);
const listOf = <T extends TSchema>(item: T) => Type.Array(item);
const mapOf = <T extends TSchema>(value: T): TUnsafe<Record<string, Static<T>>> =>
  Type.Unsafe({ type: 'object', additionalProperties: value });
const oneOf = <const T extends string>(...values: T[]): TUnsafe<T> => Type.Unsafe({ type: 'string', enum: values });
const object = <T extends Record<string, TSchema>>(properties: T, description?: string) =>
  Type.Object(properties, { description, additionalProperties: false });

const text = Type.String();
const flag = Type.Boolean();
const number = Type.Number();
const count = Type.Integer({ minimum: 0 });
const maybe = orNull(number);

const Estimate = object(
  {
    mean: note(number, 'The mean of the case means.'),
    sd: note(maybe, 'Sample standard deviation of the per-repeat means. Null with one repeat.'),
    low: maybe,
    high: maybe,
  },
  'A mean with its 95% interval. A single trial has no interval.',
);

const Difference = object(
  {
    delta: note(number, 'This side minus the other, on the cases that they share.'),
    low: maybe,
    high: maybe,
    level: note(maybe, 'The interval’s confidence level, such as 0.965. Null where there is no interval.'),
    verdict: note(oneOf('better', 'worse', 'unclear'), 'Fewer tokens, less time and less money are better.'),
  },
  'A difference, with its interval at the level of its test.',
);

const Means = object({ quality: maybe, composite: maybe, tokens: maybe, latency_ms: maybe, cost_usd: maybe });

const Comparison = object({
  against: note(text, 'The other side.'),
  cases: note(count, 'Cases on which both sides have a score.'),
  paired: note(flag, 'Both sides have the same trials, so they were compared one by one.'),
  model_changed: note(flag, 'The replies come from two snapshots of a model, so no difference has a verdict.'),
  means: note(Means, 'This side’s means on those cases.'),
  against_means: note(Means, 'The other side’s means on those cases.'),
  quality: Difference,
  composite: orNull(Difference),
  tokens: orNull(Difference),
  latency_ms: orNull(Difference),
  cost_usd: orNull(Difference),
  to_decide: note(
    orNull(object({ repeat: orNull(count), cases: orNull(count) })),
    'Where quality is unclear: the repeats, or else the cases, that would show a gap of the size seen.',
  ),
});

const Rate = object(
  { count, of: count, low: maybe, high: maybe },
  'A share of trials. Its Wilson 95% interval counts each case once.',
);

const Decisions = object({
  false_accept: Rate,
  false_reject: Rate,
  late_accept: Rate,
  unclear: note(count, 'Trials with no decision. They are in no denominator but that of late accepts.'),
  cost: note(maybe, 'The mean price of a trial’s errors, by the criterion’s `costs`.'),
});

const Passes = object(
  {
    k: note(count, 'The fewest scored trials that a case has.'),
    rate: note(number, 'The chance that one try passes.'),
    at_k: note(number, 'pass@k: the chance that any of k tries passes.'),
    all_k: note(number, 'pass^k: the chance that all of k tries pass.'),
    all_by_k: note(listOf(number), 'pass^1, pass^2 and so on up to k, or to 100.'),
    flaky: note(count, 'Cases that both passed and failed.'),
    flaky_cases: note(listOf(text), 'The first 20 of them.'),
  },
  'Where every score or every criterion’s score is 0 or 1, or the rubric sets `pass`.',
);

const Classification = object(
  {
    criterion: text,
    accuracy: number,
    macro_f1: object(
      { mean: number, low: number, high: number },
      'Over the labels that were right or picked. Its 95% interval is for new cases like these.',
    ),
    labels: listOf(
      object({
        label: text,
        precision: maybe,
        recall: maybe,
        f1: maybe,
        support: note(count, 'Trials with this right label.'),
      }),
    ),
    matrix: note(
      listOf(listOf(count)),
      'Trials by right label, then by pick, in the order of `labels`. The last column is for no pick.',
    ),
  },
  'Of a `choice` criterion with `labels`.',
);

const WinRate = object(
  {
    criterion: text,
    win_rate: note(Estimate, 'The mean score, in which a tie is half a win.'),
    wins: count,
    ties: count,
    losses: count,
    judged: note(count, 'Comparisons that a judge made, each in both orders. Equal outputs need none.'),
    order_changed: note(count, 'Those in which the two orders gave different verdicts.'),
  },
  'Of a `pairwise` criterion, against the spec’s baseline.',
);

const Spend = object({ calls: number, tokens: maybe, cost_usd: maybe, latency_ms: number });

const HarnessSummary = object({
  id: text,
  name: note(text, 'Its name under `harnesses`.'),
  description: Type.Optional(text),
  axes: note(mapOf(text), 'Its label on each matrix axis.'),
  rank: note(orNull(count), 'From 1, by `ranked_by`; ties share a rank. Null where it has too few scores.'),
  below_floor: note(flag, 'Its quality is under `composite.min_quality`, so it ranks after the others.'),
  possibly_best: note(flag, 'It is ranked, reaches the floor, and no rival clearly beats it.'),
  cases: note(count, 'The cases that its means rest on. All ranked harnesses have the same ones.'),
  trials: object({ scored: note(count, 'Refused ones included.'), refused: count, errors: count }),
  quality: orNull(Estimate),
  tokens: orNull(Estimate),
  latency_ms: orNull(Estimate),
  cost_usd: orNull(Estimate),
  composite: orNull(Estimate),
  calls: note(maybe, 'Mean model calls a trial.'),
  usage: note(
    orNull(object({ input: number, cached_input: number, output: number })),
    'Mean tokens a trial by kind. `input` includes `cached_input`, and with `output` makes up `tokens`.',
  ),
  first_token_ms: note(maybe, 'Mean time from sending a call to its first token, over the calls that were streamed.'),
  criteria: note(mapOf(number), 'Mean score by criterion, where it was scored.'),
  steps: note(mapOf(number), 'Mean tokens a trial by step.'),
  metrics: mapOf(number),
  flags: note(mapOf(count), 'Trials by flag.'),
  refusals: note(mapOf(count), 'Trials by the gate or step that refused them.'),
  vs_baseline: orNull(Comparison),
  decisions: orNull(Decisions),
  passes: orNull(Passes),
  classification: Type.Optional(listOf(Classification)),
  pairwise: Type.Optional(listOf(WinRate)),
  conversation: note(
    orNull(
      object({
        turns: note(number, 'Mean replies a trial.'),
        user: note(
          orNull(Spend),
          'A trial’s mean spend on the model that plays the user, which is in no other figure.',
        ),
      }),
    ),
    'Where the spec has a `user`.',
  ),
  setup: note(orNull(Spend), 'A trial’s mean spend on `setup` steps, which is in no other figure.'),
});

const means = { quality: maybe, tokens: maybe, composite: maybe };

const Sweep = object(
  {
    harness: note(orNull(text), 'Its name under `harnesses`. Null for the axes that all harnesses have.'),
    effects: listOf(
      object({
        axis: text,
        levels: listOf(
          object({
            label: text,
            scored: note(flag, 'Some variant at this level has a score.'),
            ...means,
            effect: note(
              orNull(Comparison),
              'Against the first level with a score, over the variants that differ in this axis alone. The level’s means are those of this comparison.',
            ),
          }),
        ),
      }),
    ),
    grids: note(
      listOf(
        object({
          row_axis: text,
          column_axis: text,
          rows: listOf(text),
          columns: listOf(text),
          cells: note(listOf(listOf(orNull(object(means)))), 'By row, then column; averaged over any other axes.'),
        }),
      ),
      'One for each pair of axes.',
    ),
  },
  'What each axis of a matrix does.',
);

const Ablation = object({
  harness: note(text, 'The variant that has the piece.'),
  piece: text,
  gain: note(Comparison, 'With the piece minus without it.'),
  gain_per_1k_tokens: note(maybe, 'Quality gained for each 1,000 tokens that the piece adds. Null where it adds none.'),
});

const Claim = object({
  claim: text,
  that: text,
  required: flag,
  result: oneOf('confirmed', 'contradicted', 'not tested'),
  within_noise: note(flag, 'The result would change with a figure moved inside its interval.'),
  detail: note(text, 'The figures that it read, or why it was not tested.'),
});

const ErrorGroup = object({
  cause: text,
  count,
  message: note(text, 'The commonest one.'),
  harnesses: listOf(text),
});

const Panel = object({
  judges: listOf(text),
  agreement: note(number, 'The share of judged criteria on which all judges gave one score.'),
  criteria: mapOf(object({ agreement: number, means: note(listOf(number), 'Each judge’s mean score.') })),
});

const Race = object(
  {
    trials: note(count, 'Those that it ran, cached ones included.'),
    of: note(count, 'Those that a full run has.'),
    cached: note(count, 'Trials that other runs had left in the cache.'),
    margin: number,
    pick: orNull(text),
    settled: note(flag, 'It stopped because the pick is very likely within `margin` of the best.'),
    saved_usd: note(maybe, 'About what the other trials would have cost.'),
    left_at: note(mapOf(count), 'By harness, how many trials the race had started when that one got its last.'),
  },
  'Set for a race. Quality and the composite are then estimates, which flatter the pick, and nothing has an interval or a verdict.',
);

export const Summary = object({
  run: text,
  name: text,
  description: Type.Optional(text),
  spec: text,
  started_at: text,
  finished_at: orNull(text),
  simulated: note(flag, 'The replies were made up, so the figures say nothing of any model.'),
  complete: note(flag, 'Every trial has a score. In a race, every trial that it ran.'),
  race: Type.Optional(Race),
  stopped: orNull(oneOf('interrupted', 'budget')),
  verdict: note(text, 'Which harness to use, how sure that is and what it costs.'),
  winner: note(orNull(text), 'The harness that is clearly ahead of every other.'),
  cases: count,
  shared_cases: note(count, 'The cases on which every ranked harness has a score.'),
  repeat: count,
  trials: object({ planned: count, scored: count, errors: count }),
  calls: object({ sent: count, cached: count }),
  spent_usd: note(maybe, 'Paid in this run, the judge included.'),
  prices_date: Type.Optional(note(text, 'The day of the price table, where a model’s price is looked up in it.')),
  models: mapOf(text),
  baseline: text,
  scale: note(maybe, 'The rubric’s display scale. Quality here is always from 0 to 1.'),
  scope: note(oneOf('suite', 'population'), 'Intervals and verdicts describe these cases, or new cases like them.'),
  ranked_by: note(
    oneOf('composite', 'quality'),
    'Quality where a ranked harness has no composite, or none reaches the floor.',
  ),
  composite: object({
    weights: object({ quality: number, tokens: number, latency: number, cost: number }),
    anchors: object({ tokens: maybe, latency: note(maybe, 'In milliseconds.'), cost: maybe }),
    pinned: listOf(oneOf('tokens', 'latency', 'cost')),
    min_quality: note(number, 'The quality floor: the spec’s, or half the best quality.'),
  }),
  criteria: note(listOf(object({ name: text, weight: number })), 'In rubric order, with the mean weight in force.'),
  harnesses: note(listOf(HarnessSummary), 'Best first.'),
  pareto: note(
    object({ tokens: listOf(text), latency_ms: listOf(text), cost_usd: listOf(text) }),
    'The harnesses whose mean quality no other matches for less, or beats for the same; cheapest first.',
  ),
  sweeps: listOf(Sweep),
  ablations: listOf(Ablation),
  staircase: note(listOf(object({ harness: text, gain: Comparison })), 'Each harness against its `vs`, in spec order.'),
  tags: listOf(object({ tag: text, cases: count, quality: note(mapOf(Estimate), 'By harness.') })),
  scorecard: listOf(Claim),
  panel: orNull(Panel),
  judge: note(orNull(Spend), 'The scoring judge’s total over all trials, cached calls included.'),
  errors: listOf(ErrorGroup),
  findings: listOf(object({ code: text, message: text, harnesses: Type.Optional(listOf(text)) })),
  recordings: orNull(object({ calls: count, from: text, to: text, machine: text, models: listOf(text) })),
});

export type Summary = Static<typeof Summary>;
export type HarnessSummary = Static<typeof HarnessSummary>;
export type Estimate = Static<typeof Estimate>;
export type Difference = Static<typeof Difference>;
export type Means = Static<typeof Means>;
export type Comparison = Static<typeof Comparison>;
export type Rate = Static<typeof Rate>;
export type Decisions = Static<typeof Decisions>;
export type Classification = Static<typeof Classification>;
export type WinRate = Static<typeof WinRate>;
export type Passes = Static<typeof Passes>;
export type SpendSummary = Static<typeof Spend>;
export type Sweep = Static<typeof Sweep>;
export type Ablation = Static<typeof Ablation>;
export type Claim = Static<typeof Claim>;
export type ErrorGroup = Static<typeof ErrorGroup>;
export type Panel = Static<typeof Panel>;
