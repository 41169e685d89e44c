import { type Static, Type } from '@sinclair/typebox';
import { confinement } from './confinement.ts';
import { sampling } from './model.ts';
import {
  amount,
  any,
  argv,
  count,
  described,
  either,
  expression,
  files,
  flag,
  jsonSchema,
  mapOf,
  object,
  oneOf,
  optional,
  reference,
  share,
  templated,
  text,
  texts,
} from './parts.ts';
import { rubric } from './rubric.ts';

const samplingOverrides = {
  temperature: optional(templated(amount), 'Overrides the model’s.'),
  top_p: optional(templated(share), 'Overrides the model’s.'),
  max_tokens: optional(templated(count), 'Overrides the model’s.'),
  seed: optional(templated(Type.Integer()), 'Overrides the model’s.'),
  stop: optional(sampling.stop, 'Overrides the model’s.'),
  reasoning: optional(sampling.reasoning, 'Overrides the model’s.'),
  image_detail: optional(text, 'Overrides the model’s.'),
  extra: optional(sampling.extra, 'Added to the model’s. A field that both have is replaced whole.'),
};

export const output = either(text, texts);
export const Step = object('Step', {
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
  best: optional(expression, 'With `each` or `samples`: keeps the result for which this is highest.'),
  setup: optional(flag, 'Marks work done in advance, which the composite and gates leave out.'),
  enforce: optional(flag, 'For `verify` and `run`: anything but a pass ends the trial.'),
  model: optional(text, 'For `prompt` and `verify`: a name under `models`. Default `default`.'),
  meter: optional(
    either(text, texts),
    'For `run`, or a step that calls an agent: the model that the code’s own calls go to, or a list of them.',
  ),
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
    'The turns before `prompt`. Without one, the whole conversation to send.',
  ),
  attach: optional(either(texts, text), 'For `prompt`: paths of images and PDFs to send with the message.'),
  continue: optional(text, 'For `prompt`: carries on the conversation of `steps.NAME` or `previous.NAME`.'),
  schema: optional(templated(jsonSchema), 'For `prompt`: JSON Schema of the reply, with one repair turn.'),
  tools: optional(texts, 'For `prompt`: names under `tools`, or `files`.'),
  max_turns: optional(templated(count), 'For `prompt`: most model calls in the tool loop. Default 10.'),
  files: optional(files, 'A map of paths to texts. In a list of maps, later ones win.'),
  workspace: optional(
    either(text, texts),
    'For `run` and `verify`: a folder to work in a copy of, or an earlier step’s `.workspace`. In a list, the first that exists is used.',
  ),
  rubric: optional(rubric, 'For `verify`: a rubric, or a name under `rubrics`.'),
  judge: optional(templated(flag), 'For `verify`: `false` skips the criteria that need a model.'),
  stdin: optional(any, 'For `run`: its standard input.'),
  show: optional(text, 'For `ask`: the text shown above the question.'),
  choices: optional(templated(texts), 'For `ask`: the possible answers.'),
  vars: optional(mapOf(any), 'For `use`: values that override that harness’s `vars`.'),
  output: optional(output, 'For `steps`: their result, in the same form as a harness’s `output`.'),
  loop: optional(
    object('Loop', {
      max: described(templated(count), 'Most rounds.'),
      until: optional(expression, 'Ends the loop after a round in which this is true.'),
      best: optional(expression, 'Keeps the round for which this is highest. Default: the last.'),
    }),
    'For `steps`: repeats them.',
  ),
  ...samplingOverrides,
  ...confinement,
});
export type StepSpec = Omit<Static<typeof Step>, 'steps'> & { steps?: Record<string, StepSpec> };
