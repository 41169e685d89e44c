import type { Sampling } from '../shape/model.ts';
import { isClaude } from './clouds/location.ts';
import type { Model, ModelId } from './types.ts';

export type ProtocolName = 'chat' | 'responses' | 'anthropic' | 'google' | 'ollama' | 'bedrock' | 'vertex';

export interface Provider {
  protocol: ProtocolName;
  /** Empty for a cloud, whose address depends on the region. */
  baseUrl: string;
  /** The variable that replaces `baseUrl`, as in the vendor's SDK. */
  urlVariable?: string;
  /** The variables that may hold the key; the first that is set wins. */
  keyVariables: string[];
  /** The header that carries the bare key. Default: `authorization`, as a bearer token. */
  keyHeader?: string;
  /** Whether `reasoning` may be a number of tokens. */
  reasoningBudget?: true;
  /** Its id in the price table. */
  pricedAs?: string;
  /** For a server on the user's own machine: how to start it, and how to give it more context. */
  local?: { start: string; enlarge: string };
}

const OPENAI = {
  baseUrl: 'https://api.openai.com/v1',
  urlVariable: 'OPENAI_BASE_URL',
  keyVariables: ['OPENAI_API_KEY'],
  pricedAs: 'openai',
};

export const PROVIDERS: ReadonlyMap<string, Provider> = new Map(
  Object.entries<Provider>({
    openai: { protocol: 'chat', ...OPENAI },
    'openai-responses': { protocol: 'responses', ...OPENAI },
    anthropic: {
      protocol: 'anthropic',
      baseUrl: 'https://api.anthropic.com',
      urlVariable: 'ANTHROPIC_BASE_URL',
      keyVariables: ['ANTHROPIC_API_KEY'],
      reasoningBudget: true,
      pricedAs: 'anthropic',
    },
    google: {
      protocol: 'google',
      baseUrl: 'https://generativelanguage.googleapis.com',
      urlVariable: 'GOOGLE_GEMINI_BASE_URL',
      keyVariables: ['GOOGLE_API_KEY', 'GEMINI_API_KEY'],
      keyHeader: 'x-goog-api-key',
      reasoningBudget: true,
      pricedAs: 'google',
    },
    openrouter: {
      protocol: 'chat',
      baseUrl: 'https://openrouter.ai/api/v1',
      keyVariables: ['OPENROUTER_API_KEY'],
      reasoningBudget: true,
      pricedAs: 'openrouter',
    },
    azure: {
      protocol: 'chat',
      // Azure has no default. This reserved name lets a spec load, for a plan or a rehearsal, before one is set.
      baseUrl: 'https://azure.invalid',
      urlVariable: 'AZURE_OPENAI_ENDPOINT',
      keyVariables: ['AZURE_OPENAI_API_KEY'],
      keyHeader: 'api-key',
      pricedAs: 'azure',
    },
    bedrock: {
      protocol: 'bedrock',
      baseUrl: '',
      urlVariable: 'AWS_ENDPOINT_URL_BEDROCK_RUNTIME',
      keyVariables: ['AWS_BEARER_TOKEN_BEDROCK'],
      reasoningBudget: true,
      pricedAs: 'aws',
    },
    vertex: {
      protocol: 'vertex',
      baseUrl: '',
      urlVariable: 'GOOGLE_VERTEX_BASE_URL',
      keyVariables: [],
      reasoningBudget: true,
      pricedAs: 'google',
    },
    deepseek: {
      protocol: 'chat',
      baseUrl: 'https://api.deepseek.com',
      keyVariables: ['DEEPSEEK_API_KEY'],
      pricedAs: 'deepseek',
    },
    ollama: {
      protocol: 'ollama',
      baseUrl: 'http://127.0.0.1:11434',
      urlVariable: 'OLLAMA_HOST',
      keyVariables: [],
      local: { start: 'ollama serve', enlarge: 'Set a larger `context` on the model' },
    },
    llamacpp: {
      protocol: 'chat',
      baseUrl: 'http://127.0.0.1:8080/v1',
      keyVariables: [],
      local: { start: 'llama-server -m MODEL.gguf', enlarge: 'Start llama-server with a larger `--ctx-size`' },
    },
    vllm: {
      protocol: 'chat',
      baseUrl: 'http://127.0.0.1:8000/v1',
      keyVariables: [],
      local: { start: 'vllm serve MODEL', enlarge: 'Start vLLM with a larger `--max-model-len`' },
    },
  }),
);

export const PROVIDER_KEYS: ReadonlySet<string> = new Set(
  [...PROVIDERS.values()].flatMap(({ keyVariables }) => keyVariables),
);

export const AGENT_PROVIDERS = ['js', 'python', 'exec'];

/** Whether OpenAI's own API answers, behind whichever address, and not a server that copies a part of it. */
export function isOpenAi({ provider, model, endpoint }: Model): boolean {
  if (!provider.startsWith('openai')) return provider === 'azure';
  return endpoint?.origin === 'https://api.openai.com' || /^(gpt-\d|o\d|chatgpt)/.test(model);
}

/** Ollama also relays to hosted models, which are neither free nor bound by a local setting. */
export function localServerOf({ provider, model, endpoint }: Model): Provider['local'] {
  const hosted = provider === 'ollama' && (/[:-]cloud$/.test(model) || endpoint?.origin === 'https://ollama.com');
  return hosted ? undefined : PROVIDERS.get(provider)?.local;
}

/** A setting that the provider's API cannot express. Dropping it would measure another harness than the one declared. */
export function unsupportedSetting(
  target: ModelId,
  { reasoning, stop, image_detail }: Sampling,
): { key: string; message: string; fix: string } | undefined {
  const { provider } = target;
  const known = PROVIDERS.get(provider);
  const takesBudget = known?.reasoningBudget && (provider !== 'bedrock' || isClaude(target));
  if (known && !takesBudget && typeof reasoning === 'number' && reasoning > 0) {
    const fix = 'Give an effort, such as `reasoning: low`.';
    return {
      key: 'reasoning',
      message: `\`${provider === 'bedrock' ? target.model : provider}\` takes no token budget for reasoning.`,
      fix,
    };
  }
  if (known && image_detail && known.protocol !== 'chat' && known.protocol !== 'responses')
    return { key: 'image_detail', message: `\`${provider}\` takes no \`image_detail\`.`, fix: 'Remove it.' };
  if (known?.protocol === 'responses' && stop !== undefined) {
    const fix = 'Remove `stop`, or use the provider `openai`.';
    return { key: 'stop', message: 'The Responses API has no stop sequences.', fix };
  }
  return undefined;
}
