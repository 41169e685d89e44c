// The spec's shape, written once. The JSON Schema, the validator, the types and the reference page come from it.
// Only the build runs this file; the product imports its types.
import { type Static, type TSchema, type TUnsafe, Type } from '@sinclair/typebox';
import { DURATION } from '../duration.ts';
import type { Json, JsonSchema } from '../json.ts';
import { CHECK_TYPES } from '../scoring/check-types.ts';

/** One schema for alternatives of different JSON types. Unlike `anyOf`, it fails with one precise error. */
function either<T extends TSchema[]>(...options: T): TUnsafe<Static<T[number]>> {
  return Type.Unsafe(
    Object.assign({}, ...options.map((o) => JSON.parse(JSON.stringify(o))), { type: options.flatMap((o) => o.type) }),
  );
}

function object<T extends Record<string, TSchema>>(title: string, properties: T) {
  return Type.Object(properties, { title, additionalProperties: false, patternProperties: { '^x-': {} } });
}

function mapOf<T extends TSchema>(value: T, names?: string): TUnsafe<Record<string, Static<T>>> {
  return Type.Unsafe({
    type: 'object',
    additionalProperties: value,
    ...(names && { propertyNames: { pattern: names } }),
  });
}

const described = <T extends TSchema>(schema: T, description: string): T => ({ ...schema, description });
const filled = <T extends TSchema>(schema: T): T => ({ ...schema, minProperties: 1 });
const optional = <T extends TSchema>(schema: T, description: string) => Type.Optional(described(schema, description));
const oneOf = <const T extends string>(values: readonly T[]): TUnsafe<T> =>
  Type.Unsafe({ type: 'string', enum: values });
const reference = <T>(name: string): TUnsafe<T> => Type.Unsafe({ $ref: `#/definitions/${name}` });

const IDENTIFIER = '^[A-Za-z_][A-Za-z0-9_]*$';
const NAME = '^[A-Za-z0-9_][A-Za-z0-9_.-]*$';

const text = Type.String();
const flag = Type.Boolean();
const any = Type.Unsafe<Json>({});
const count = Type.Integer({ minimum: 1 });
const amount = Type.Number({ minimum: 0 });
const share = Type.Number({ minimum: 0, maximum: 1 });
const duration = Type.String({ pattern: DURATION.source });
const texts = Type.Array(text);
const argv = Type.Array(either(text, Type.Number()), { minItems: 1 });
const expression = either(text, flag, Type.Number());
const jsonSchema = Type.Unsafe<JsonSchema>({ type: 'object' });
/** A value, or a template that gives one. */
const templated = <T extends TSchema>(schema: T) => either(schema, Type.String({ pattern: '\\{\\{' }));
const templatedDuration = Type.String({ pattern: `${DURATION.source}|\\{\\{` });
const fileMap = either(mapOf(any), text);
const files = either(fileMap, Type.Array(fileMap));

export const sampling = {
  temperature: Type.Number({ minimum: 0, description: 'Sampling temperature.' }),
  top_p: described(share, 'Nucleus sampling.'),
  max_tokens: described(count, 'Cap on the reply, reasoning included.'),
  seed: Type.Integer({ description: 'Sampling seed, where the API has one.' }),
  stop: described(either(texts, text), 'Stop sequences.'),
  reasoning: described(
    either(text, flag, Type.Integer({ minimum: 0 })),
    'An effort such as `low`, a token budget, or `false`.',
  ),
  extra: described(mapOf(any), 'Raw fields for the request body.'),
};

const samplingOverrides = {
  temperature: optional(templated(amount), 'Overrides the model’s.'),
  top_p: optional(templated(share), 'Overrides the model’s.'),
  max_tokens: optional(templated(count), 'Overrides the model’s.'),
  seed: optional(templated(Type.Integer()), 'Overrides the model’s.'),
  stop: optional(sampling.stop, 'Overrides the model’s.'),
  reasoning: optional(sampling.reasoning, 'Overrides the model’s.'),
  extra: optional(sampling.extra, 'Lies over the model’s.'),
};

const sources = optional(
  texts,
  'Globs of the code whose edits make cached results stale. Default: the source files in the script’s folder.',
);
const passedVariables = optional(texts, 'Names of the environment variables that the process gets.');
const confinement = {
  timeout: optional(duration, 'Time limit of the command.'),
  env: optional(
    either(texts, mapOf(either(text, Type.Number(), flag))),
    'The command’s only variables: names to pass on, or names with values.',
  ),
  sandbox: optional(
    either(flag, object('Sandbox', { mounts: optional(texts, 'Read-only folders.') })),
    '`false` runs the command unconfined.',
  ),
  mounts: optional(texts, 'Folders that the sandbox sees read-only, such as `node_modules`.'),
  sources,
};

const Model = object('Model', {
  id: described(text, '`provider:model`, `js:./agent.mjs` or `exec:./agent.py`.'),
  base_url: optional(
    text,
    'Another endpoint, as the vendor’s SDK takes it. No key is sent to it unless `api_key_env` names one.',
  ),
  api_key_env: optional(text, 'The variable that holds the key.'),
  headers: optional(mapOf(text), 'Further HTTP headers.'),
  ...Type.Partial(Type.Object(sampling)).properties,
  context: optional(count, 'Context size in tokens. Sets Ollama’s.'),
  price: optional(
    object('Price', {
      input: described(amount, 'USD per million input tokens.'),
      output: described(amount, 'USD per million output tokens.'),
      cached_input: optional(amount, 'USD per million cached input tokens. Default: as `input`.'),
    }),
    'Overrides the built-in price table.',
  ),
  concurrency: optional(count, 'Most calls at a time.'),
  rpm: optional(count, 'Most requests a minute.'),
  tpm: optional(count, 'Most tokens a minute.'),
  timeout: optional(duration, 'Longest wait for one reply.'),
  retries: optional(Type.Integer({ minimum: 0, maximum: 100 }), 'Further tries after a passing failure; 0 means none.'),
  command: optional(argv, 'For `exec:NAME`: the argument list.'),
  env: passedVariables,
  sources,
});

const Tool = object('Tool', {
  search: optional(any, 'Searches this data: a `file://`, a path, a list of records or a text.'),
  js: optional(text, 'Calls this module’s default export with the arguments.'),
  run: optional(argv, 'Runs this argument list, with the arguments as JSON on stdin.'),
  mcp: optional(either(argv, text), 'Offers the tools of this MCP server: an argument list, or a URL.'),
  description: optional(text, 'What the model is told about the tool.'),
  parameters: optional(jsonSchema, 'For `js` and `run`: JSON Schema of the arguments.'),
  limit: optional(count, 'For `search`: most results a call.'),
  only: optional(texts, 'For `mcp`: the server’s tools to offer. Default: all.'),
  headers: optional(mapOf(text), 'For `mcp` at a URL: HTTP headers.'),
  files: optional(mapOf(any), 'For `run`: files that the command finds in its folder.'),
  ...confinement,
});

const Criterion = object('Criterion', {
  type: described(oneOf(CHECK_TYPES), 'The kind of check. Those up to `javascript` also have a `not-` form.'),
  value: optional(any, 'What the check looks for, or the judge’s question. A template that also sees `gold`.'),
  weight: optional(amount, 'Weights sum to 1 or to 100, or are all left out.'),
  required: optional(flag, 'Failing it makes the score 0 and spares the judge.'),
  hint: optional(text, 'What to do about a failed check, in place of its own reason: a loop reads it in `.notes`.'),
  extract: optional(text, 'First narrows the output to this regex’s last match, or its first group.'),
  tolerance: optional(amount, 'For `number`: the largest difference that passes.'),
  levels: optional(mapOf(text), 'For `judge`: scores from 0 to 1, each with its meaning.'),
  points: optional(Type.Integer({ minimum: 1, maximum: 100 }), 'For `judge`: the top of a scale from 0.'),
  costs: optional(
    object('Decision costs', {
      false_accept: optional(amount, 'Price of delivering what should be refused.'),
      false_reject: optional(amount, 'Price of refusing what should be delivered.'),
      unclear: optional(amount, 'Price of giving no decision.'),
    }),
    'For `decision`: prices the errors.',
  ),
  deadline: optional(
    duration,
    'For `decision`: an answer after this is late. Default: the spec’s shortest `gates.timeout`.',
  ),
  files: optional(files, 'For `run`: laid over the trial’s files.'),
  ...confinement,
});

const Rubric = object('Rubric', {
  description: optional(text, 'For readers.'),
  pass: optional(templated(share), 'The score that a verdict of pass needs. Default 1.'),
  scale: optional(Type.Number({ exclusiveMinimum: 0 }), 'Shows scores out of this number.'),
  criteria: described(filled(mapOf(Criterion)), 'The criteria by name.'),
});
export type RubricSpec = Static<typeof Rubric>;
const rubric = reference<RubricSpec | string>('rubric');

const output = either(text, texts);
const Step = object('Step', {
  description: optional(text, 'For readers.'),
  prompt: optional(text, 'Calls a model with this message.'),
  verify: optional(text, 'Grades this text by `rubric`, without the gold answer.'),
  run: optional(argv, 'Runs this argument list in a sandbox, with no shell.'),
  ask: optional(text, 'Asks a person this question.'),
  compute: optional(expression, 'Evaluates this expression.'),
  use: optional(text, 'Runs this harness of the spec.'),
  steps: optional(reference<Record<string, unknown>>('steps'), 'A nested graph.'),
  if: optional(expression, 'Skips the step where this is false.'),
  needs: optional(either(texts, text), 'Steps to wait for besides those that it mentions.'),
  each: optional(either(text, Type.Array(any)), 'Runs the step for each `item` of this list or expression.'),
  samples: optional(templated(count), 'Runs the step this many times.'),
  best: optional(expression, 'With `each` or `samples`: the result for which this is highest stands for the step.'),
  setup: optional(flag, 'Earlier work: reported apart and kept out of the composite.'),
  enforce: optional(flag, 'For `verify` and `run`: anything but a pass ends the trial.'),
  model: optional(text, 'For `prompt` and `verify`: a name under `models`. Default `default`.'),
  system: optional(text, 'For `prompt`: the system prompt.'),
  messages: optional(
    templated(
      Type.Array(
        object('Message', {
          role: described(oneOf(['system', 'user', 'assistant']), 'Who spoke.'),
          content: described(text, 'What was said.'),
        }),
      ),
    ),
    'For `prompt`: earlier turns.',
  ),
  continue: optional(text, 'For `prompt`: carries on the conversation of `steps.NAME` or `previous.NAME`.'),
  schema: optional(templated(jsonSchema), 'For `prompt`: JSON Schema of the reply, with one repair turn.'),
  tools: optional(texts, 'For `prompt`: names under `tools`, or `files`.'),
  max_turns: optional(templated(count), 'For `prompt`: most model calls in the tool loop. Default 10.'),
  files: optional(files, 'Files by path; a list is laid one over another.'),
  rubric: optional(rubric, 'For `verify`: a rubric, or a name under `rubrics`.'),
  judge: optional(templated(flag), 'For `verify`: `false` leaves judged criteria open.'),
  stdin: optional(any, 'For `run`: its standard input.'),
  show: optional(text, 'For `ask`: the text shown above the question.'),
  choices: optional(templated(texts), 'For `ask`: the possible answers.'),
  vars: optional(mapOf(any), 'For `use`: lie over that harness’s.'),
  output: optional(output, 'For `steps`: a template, or steps of which the first that ran counts.'),
  loop: optional(
    object('Loop', {
      max: described(templated(count), 'Most rounds.'),
      until: optional(expression, 'Ends the loop after a round in which this is true.'),
      best: optional(expression, 'The round for which this is highest stands for the loop. Default: the last.'),
    }),
    'For `steps`: repeats them.',
  ),
  ...samplingOverrides,
  ...confinement,
});
export type StepSpec = Omit<Static<typeof Step>, 'steps'> & { steps?: Record<string, StepSpec> };

const matrix = optional(
  mapOf(either(Type.Array(any, { minItems: 1 }), filled(mapOf(any))), IDENTIFIER),
  'One variant per combination: `VAR: [values]` or `VAR: { label: value }`.',
);
const exclude = optional(
  Type.Array(mapOf(either(text, Type.Number(), flag))),
  'Combinations of `matrix` labels to leave out.',
);

const Gates = object('Gates', {
  timeout: optional(templatedDuration, 'A later answer is dropped.'),
  tokens: optional(templated(count), 'Most tokens a trial; under `serve`, a session’s deposit.'),
  cost: optional(templated(amount), 'Most USD a trial.'),
  calls: optional(templated(count), 'Most model calls a trial.'),
  spike: optional(
    templated(Type.Number({ exclusiveMinimum: 1 })),
    'Refuses a call this many times slower than the median of those that led to it.',
  ),
  lifetime: optional(templatedDuration, 'Under `serve`: how long a session lives.'),
});

const Harness = object('Harness', {
  description: optional(text, 'Shown in reports.'),
  steps: described(
    reference<Record<string, StepSpec>>('steps'),
    'The steps by name. Each waits for those that it mentions.',
  ),
  vars: optional(mapOf(any), 'Lie over the spec’s.'),
  output: optional(output, 'A template, or steps of which the first that ran counts. Default: the last step.'),
  files: optional(files, 'The files that the trial delivers to scoring.'),
  extends: optional(
    either(text, texts),
    'Harnesses to start from. Maps merge, `null` removes; lists, `rubric` and `schema` replace.',
  ),
  matrix,
  exclude,
  ablate: optional(either(texts, mapOf(either(texts, text))), 'One more variant per entry, without that step or gate.'),
  vs: optional(text, 'The harness to compare with besides the baseline.'),
  metrics: optional(mapOf(expression, IDENTIFIER), 'Further columns, each an expression.'),
  gates: optional(Gates, 'Limits on the whole trial. One that fires refuses it.'),
});

const Dataset = object('Dataset', {
  from: described(either(text, Type.Array(any)), 'A `file://` of CSV, TSV, JSONL, JSON or YAML.'),
  path: optional(text, 'Where the list is inside a JSON or YAML file, such as `data.examples`.'),
  id: optional(text, 'The column that names a case.'),
  gold: optional(text, 'The column with the right answer.'),
  hide: optional(texts, 'Columns that only scoring sees.'),
  resolve: optional(flag, 'Reads the `file://` values in the dataset.'),
});

const Composite = object('Composite', {
  quality: optional(amount, 'Weight of quality.'),
  tokens: optional(amount, 'Weight of using few tokens.'),
  latency: optional(amount, 'Weight of being quick.'),
  cost: optional(amount, 'Weight of costing little.'),
  anchors: optional(
    object('Anchors', {
      tokens: optional(amount, 'Tokens that earn nothing.'),
      latency: optional(either(duration, amount), 'Latency that earns nothing: a duration, or milliseconds.'),
      cost: optional(amount, 'USD that earn nothing.'),
    }),
    'Pins the scales. Default: the largest harness means in the run.',
  ),
});

export const Spec = object('Spec', {
  name: optional(text, 'Names the runs. Default: the file’s name.'),
  description: optional(text, 'Shown in reports.'),
  models: described(mapOf(either(text, Model), NAME), 'Models by role. Steps use `default`; scoring uses `judge`.'),
  tools: optional(mapOf(Tool, '^[A-Za-z0-9_-]{1,64}$'), 'Tools by name.'),
  vars: optional(mapOf(any), 'Values that templates see as `vars.NAME`.'),
  cases: described(either(text, Type.Array(mapOf(any)), Dataset), 'A list, a `file://`, or a dataset with options.'),
  rubric: optional(rubric, 'Scores every case that has no rubric of its own.'),
  rubrics: optional(mapOf(rubric), 'Rubrics that a case or a `verify` step can name.'),
  judge: optional(
    object('Judge', {
      models: optional(
        Type.Array(text, { minItems: 1, uniqueItems: true }),
        'A panel of names under `models`. Default: `judge`.',
      ),
      allow_self: optional(flag, 'Lets a contestant’s model judge.'),
    }),
    'The scoring judge.',
  ),
  composite: optional(Composite, 'Weights, summing to 1 or 100. Default: quality 70, tokens 20, latency 10.'),
  repeat: optional(Type.Integer({ minimum: 1, maximum: 10_000 }), 'Trials per harness and case. Default 3.'),
  baseline: optional(text, 'The harness that the others are compared with. Default: the first.'),
  band: optional(Type.Array(share, { minItems: 2, maxItems: 2 }), 'Where the baseline’s quality should land.'),
  matrix,
  exclude,
  harnesses: described(filled(mapOf(Harness, NAME)), 'The contestants by name.'),
  expect: optional(
    Type.Array(
      object('Prediction', {
        claim: described(text, 'The prediction in words.'),
        that: described(text, 'An expression over `results`.'),
        required: optional(flag, 'Exit 1 where it is contradicted.'),
      }),
    ),
    'Predictions for the scorecard.',
  ),
  recordings: optional(text, 'A cache export to load, so that the run replays with no key.'),
});

export const definitions = {
  steps: filled(mapOf(Step, IDENTIFIER)),
  rubric: either(Rubric, text),
};

export type SpecFile = Static<typeof Spec>;
export type ModelSpec = Static<typeof Model>;
export type ToolSpec = Static<typeof Tool>;
export type CriterionSpec = Static<typeof Criterion>;
export type HarnessSpec = Static<typeof Harness>;
export type DatasetSpec = Static<typeof Dataset>;
export type ConfinementSpec = Pick<ToolSpec, keyof typeof confinement>;
export type Sampling = Pick<ModelSpec, keyof typeof sampling>;
