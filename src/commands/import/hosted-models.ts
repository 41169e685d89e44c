// A provider that is a vendor's API, as a model.
import { isNumeric } from '../../language/values.ts';
import { PROVIDERS } from '../../models/providers.ts';
import { ValueError } from '../../system/errors.ts';
import type { Settings } from './settings.ts';
import { type Fields, fieldsOf, type PromptfooConfig } from './source.ts';
import { apiOf, TOOL_FIELDS, toolFields } from './tools.ts';

/** Servers with OpenAI's protocol, and the variable of their key. */
const COMPATIBLE: Record<string, [url: string, key?: string]> = {
  groq: ['https://api.groq.com/openai/v1', 'GROQ_API_KEY'],
  mistral: ['https://api.mistral.ai/v1', 'MISTRAL_API_KEY'],
  togetherai: ['https://api.together.xyz/v1', 'TOGETHER_API_KEY'],
  xai: ['https://api.x.ai/v1', 'XAI_API_KEY'],
  perplexity: ['https://api.perplexity.ai', 'PERPLEXITY_API_KEY'],
  cerebras: ['https://api.cerebras.ai/v1', 'CEREBRAS_API_KEY'],
  fireworks: ['https://api.fireworks.ai/inference/v1', 'FIREWORKS_API_KEY'],
  litellm: ['http://127.0.0.1:4000'],
  localai: ['http://localhost:8080/v1'],
};
const OTHER_NAMES: Record<string, string> = { azureopenai: 'azure', palm: 'google' };
const MODES = /^(chat|messages|completion|converse|responses|embeddings?):/;

const RENAMED: Record<string, string> = {
  temperature: 'temperature',
  top_p: 'top_p',
  topP: 'top_p',
  max_tokens: 'max_tokens',
  maxTokens: 'max_tokens',
  max_completion_tokens: 'max_tokens',
  max_output_tokens: 'max_tokens',
  maxOutputTokens: 'max_tokens',
  num_predict: 'max_tokens',
  seed: 'seed',
  stop: 'stop',
  stop_sequences: 'stop',
  stopSequences: 'stop',
  reasoning_effort: 'reasoning',
  effort: 'reasoning',
  think: 'reasoning',
  num_ctx: 'context',
  headers: 'headers',
  region: 'region',
  projectId: 'project',
  maxRetries: 'retries',
};
/** Sent as they are. */
const BODY_FIELDS =
  /^(response_format|(frequency|presence|repeat|repetition)_penalty|logit_bias|top_?[kK]|min_p|typical_p|tfs_z|mirostat(_tau|_eta)?|repeat_last_n|num_(gpu|thread|batch|keep)|user|metadata|store|service_tier|verbosity|provider|route|models|transforms|safetySettings|format|keep_alive|responseMimeType|responseSchema|thinkingConfig)$/;
/** Read where the address, the key or the price is worked out, or without effect on a reply. */
const HANDLED =
  /^(api(Key|KeyEnvar|KeyRequired|BaseUrl|Host|Version)|baseUrl|model|omitDefaults|showThinking|stream|(input|output)?[cC]ost|generationConfig|isReasoningModel)$/;
const REASONING_MODEL = /(^|\/)(o\d|gpt-([5-9]|oss))/;
const CLAUDE_WITHOUT_TEMPERATURE = /claude-(\w+-)?(4[-.][7-9]|[5-9])(?!\d)/;

function access(vendor: string, config: Fields, settings: Settings): Fields {
  const [usualUrl, usualKey = PROVIDERS.get(vendor)?.keyVariables[0]] = COMPATIBLE[vendor] ?? [];
  const prefix = vendor.toUpperCase();
  const inEnv = settings.env[`${prefix}_BASE_URL`] ?? settings.env[`${prefix}_API_BASE_URL`];
  const host =
    config.apiHost &&
    `https://${String(config.apiHost).replace(/^https?:\/\//, '')}${vendor === 'openai' ? '/v1' : ''}`;
  const given = host ?? config.apiBaseUrl ?? config.baseUrl ?? inEnv ?? usualUrl;
  const url = given ? settings.clean(String(given), 'url') : undefined;
  const isLocal = vendor === 'ollama' || /\/\/(localhost|127\.|0\.0\.0\.0|\[::1\]|host\.docker)/.test(url ?? '');
  const written = String(config.apiKey ?? '');
  const named =
    /^(?:\{\{\s*env\.|\$\{?(?:env:)?)(\w+)/.exec(written)?.[1] ?? (config.apiKeyEnvar as string | undefined);
  // A local server is usually given a made-up key, since promptfoo asks for one.
  const isReal = written !== '' && !/^(\{\{|\$)/.test(written) && (!isLocal || written.length >= 20);
  const variable = named ?? (isReal && given !== usualUrl ? settings.variableFor('api_key') : usualKey);
  if (isReal) settings.withhold(written, variable ?? settings.variableFor('api_key'));
  else if (written && !named) settings.noteUnsentKey();
  const needsKey = named !== undefined || isReal || (!isLocal && config.apiKeyRequired !== false);
  return {
    base_url: vendor === 'ollama' ? url?.replace(/\/v1\/?$/, '') : url,
    api_key_env: needsKey && (url || variable !== usualKey) ? variable : undefined,
  };
}

/** promptfoo sends these unless the config says otherwise. */
function usualSampling(provider: string, name: string): Fields {
  if (provider === 'anthropic')
    return { temperature: CLAUDE_WITHOUT_TEMPERATURE.test(name) ? undefined : 0, max_tokens: 1024 };
  const isChat = /^(openai|openrouter|azure|deepseek)/.test(provider);
  return isChat && !REASONING_MODEL.test(name) ? { temperature: 0, max_tokens: 1024 } : {};
}

/** Where each API takes the fields that are sent as they are. */
function nested(provider: string, name: string, fields: Fields): Fields {
  const isGemini = provider === 'google' || (provider === 'vertex' && name.startsWith('gemini'));
  const [group, outside] = isGemini ? ['generationConfig', /^safety/] : ['options', /^(format|keep_alive)$/];
  if (provider === 'openai-responses' && fields.response_format) {
    const { response_format: format, ...others } = fields;
    const { json_schema: schema, ...kind } = fieldsOf(format);
    return { ...others, text: { format: { ...kind, ...fieldsOf(schema) } } };
  }
  if (!isGemini && provider !== 'ollama') return fields;
  const inner = Object.entries(fields).filter(([key]) => !outside.test(key) && key !== 'response_format');
  const outer = Object.entries(fields).filter(([key]) => outside.test(key));
  return Object.fromEntries(inner.length > 0 ? [...outer, [group, Object.fromEntries(inner)]] : outer);
}

export function hostedModel(id: string, config: Fields, settings: Settings, source: PromptfooConfig): Fields {
  const [written = '', ...rest] = id.split(':');
  const vendor = OTHER_NAMES[written] ?? written;
  const mode = MODES.exec(rest.join(':'))?.[1];
  const name =
    rest
      .join(':')
      .replace(MODES, '')
      .replace(/^(chat|responses)$/, '') || String(config.model ?? '');
  const isKnown = PROVIDERS.has(vendor) || Object.hasOwn(COMPATIBLE, vendor);
  if (
    !isKnown ||
    !name ||
    /^(assistant|image|video|realtime|agents?|codex|claude-agent|claude-code|live|kb|transcription|chatkit)\b[^.]*(:|-sdk|$)/.test(
      name,
    )
  )
    throw new ValueError(`The provider \`${id}\` has no counterpart.`, 'An agent or a `base_url` can stand in for it.');
  const provider =
    vendor === 'openai' && mode === 'responses' ? 'openai-responses' : PROVIDERS.has(vendor) ? vendor : 'openai';
  const isEmbedder = mode?.startsWith('embedding');
  const model: Fields = {
    id: `${provider}:${name}`,
    ...access(vendor, config, settings),
    ...(config.omitDefaults || isEmbedder ? {} : usualSampling(provider, name)),
  };
  const api = apiOf(String(model.id));
  const [fields, raw]: [Fields, Fields] = [{}, {}];
  for (const [key, given] of Object.entries({ ...config, ...fieldsOf(config.generationConfig) })) {
    if (given == null || HANDLED.test(key)) continue;
    const value = settings.clean(source.followAll(given), key);
    const at = source.at(config, key);
    const { effort, budget_tokens: budget, type } = fieldsOf(value);
    const forTools = api && TOOL_FIELDS.test(key) && toolFields(api, key, value);
    if (Object.hasOwn(RENAMED, key))
      model[RENAMED[key] as string] = key !== 'stop' && isNumeric(value) ? Number(value) : value;
    else if (key === 'passthrough' || key === 'extra_body') Object.assign(raw, value);
    else if (forTools) Object.assign(raw, forTools);
    else if (key === 'reasoning' && effort) model.reasoning = effort;
    else if (key === 'thinking' && type) model.reasoning = budget ?? type !== 'disabled';
    else if (key === 'output_format') raw.output_config = { format: value };
    else if (key === 'timeout' || key === 'timeoutMs') model.timeout = `${value}ms`;
    else if (BODY_FIELDS.test(key)) fields[key] = value;
    else if (/^(accessKeyId|secretAccessKey|sessionToken)$/.test(key)) continue;
    else
      source.note(
        'lost',
        at,
        `The setting \`${key}\` has no counterpart.${/tool|function/.test(key) ? ' A spec declares `tools` that run.' : ''}`,
      );
  }
  // As promptfoo does, since the API would refuse the call.
  const refusesTemperature =
    provider === 'anthropic'
      ? CLAUDE_WITHOUT_TEMPERATURE.test(name) || model.reasoning
      : provider !== 'openrouter' && /(^|\/)(o\d|gpt-[5-9])/.test(name);
  if (refusesTemperature) {
    if (config.temperature != null)
      source.note(
        'changed',
        source.at(config, 'temperature'),
        `${name} takes no \`temperature\`, so it is left out, as in promptfoo.`,
      );
    model.temperature = undefined;
    if (provider !== 'anthropic') model.max_tokens = config.max_completion_tokens ?? config.max_output_tokens;
    else if (typeof model.reasoning === 'number' && Number(model.max_tokens) <= model.reasoning)
      model.max_tokens = model.reasoning + 1024;
  }
  if (Number(model.max_tokens) < 1) model.max_tokens = undefined;
  const [input, output] = [config.inputCost ?? config.cost, config.outputCost ?? config.cost].map((cost) =>
    Number((Number(cost) * 1e6).toPrecision(12)),
  );
  if (Number.isFinite(input) && Number.isFinite(output)) model.price = { input, output };
  const extra = { ...nested(provider, name, fields), ...raw };
  return { ...model, extra: Object.keys(extra).length > 0 ? extra : undefined };
}
