import { type Static, Type } from '@sinclair/typebox';
import { passedVariables, sources } from './confinement.ts';
import {
  amount,
  any,
  argv,
  count,
  described,
  duration,
  either,
  flag,
  mapOf,
  object,
  oneOf,
  optional,
  share,
  text,
  texts,
} from './parts.ts';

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
  image_detail: described(oneOf(['low', 'high']), 'For OpenAI’s APIs: the resolution at which images are read.'),
  extra: described(mapOf(any), 'Raw fields for the request body.'),
};

export const Model = object('Model', {
  id: described(
    text,
    '`provider:model`, `js:./agent.ts`, `python:./agent.py:FUNCTION`, `exec:./agent.sh`, or the URL of your app.',
  ),
  base_url: optional(
    text,
    'Another endpoint, as the vendor’s SDK takes it. No key is sent to it unless `api_key_env` names one.',
  ),
  api_key_env: optional(text, 'The variable that holds the key.'),
  region: optional(text, 'For `bedrock:` and `vertex:`. Default: `AWS_REGION`; `GOOGLE_CLOUD_LOCATION`, or `global`.'),
  project: optional(text, 'For `vertex:`. Default: `GOOGLE_CLOUD_PROJECT`, or that of the credentials.'),
  headers: optional(mapOf(text), 'Further HTTP headers.'),
  body: optional(any, 'For an app: a template of the request, which sees `input`, `messages` and `session`.'),
  text: optional(text, 'For an app: an expression over `response` that gives the answer.'),
  data: optional(text, 'For an app: an expression over `response` that gives the step’s `.data`.'),
  usage: optional(
    either(
      text,
      object('Usage', {
        input: described(text, 'An expression for the input tokens.'),
        output: described(text, 'An expression for the output tokens.'),
      }),
    ),
    'For an app: an expression over `response` that gives its tokens, or one for each count.',
  ),
  version: optional(
    either(text, Type.Number()),
    'For an app: a label for its code. Replies are cached until it changes. Without it, each run asks again. For an agent: a label for the services that it calls.',
  ),
  ...Type.Partial(Type.Object(sampling)).properties,
  context: optional(count, 'Context size in tokens. Sets Ollama’s.'),
  price: optional(
    object('Price', {
      input: described(amount, 'USD per million input tokens.'),
      output: described(amount, 'USD per million output tokens.'),
      cached_input: optional(amount, 'USD per million cached input tokens. Default: as `input`.'),
      cache_write: optional(
        amount,
        'USD per million input tokens that are written to a prompt cache. Default: as `input`.',
      ),
    }),
    'Overrides the built-in price table.',
  ),
  batch: optional(
    flag,
    'For OpenAI and Anthropic: sends its calls through the batch API, at half price, with no latency.',
  ),
  concurrency: optional(count, 'Most calls at a time.'),
  rpm: optional(count, 'Most requests a minute.'),
  tpm: optional(count, 'Most tokens a minute.'),
  timeout: optional(duration, 'Longest wait for one reply.'),
  retries: optional(Type.Integer({ minimum: 0, maximum: 100 }), 'Retries after a temporary failure. Default 6.'),
  command: optional(
    argv,
    'For `exec:NAME`: the argument list. For `python:`: the interpreter, such as `[uv, run, python]`.',
  ),
  meter: optional(
    either(text, texts),
    'For an agent: the model that answers its own calls, or a list of the models that it may call.',
  ),
  crash: optional(
    oneOf(['error', 'score']),
    'For an agent: whether a crash makes the trial an error (the default), or is scored as no answer.',
  ),
  env: passedVariables,
  sources,
});

export type ModelSpec = Static<typeof Model>;
export type Sampling = Pick<ModelSpec, keyof typeof sampling>;
