// What every API's reply goes through: reasoning set apart, usage completed, and a cut prompt or reply found out.
import { splitThinking } from '../language/thinking.ts';
import { CallError } from '../system/errors.ts';
import { estimateInput, estimateOutput } from './cost.ts';
import { localOverflow } from './failures.ts';
import type { Draft } from './protocols/protocol.ts';
import { localServerOf } from './providers.ts';
import type { Model, ModelReply, ModelRequest, Usage } from './types.ts';

const OLLAMA_DEFAULT_CONTEXT = 4096;
const OLLAMA_PORT = ':11434';
const SMALLEST_CONTEXT = 128;
const CAP_FIELD = /"(num_predict|n_predict|max_(completion_)?tokens)"/;

export function replyOf(model: Model, request: ModelRequest, draft: Draft, stop: ModelReply['stop']): ModelReply {
  const inline = splitThinking(draft.text);
  const reply: ModelReply = { text: inline.text, stop };
  const reasoning = draft.reasoning + inline.reasoning;
  if (reasoning) reply.reasoning = reasoning;
  if (draft.toolCalls.length > 0) {
    reply.toolCalls = draft.toolCalls.map((call, index) => ({
      id: call.id || `call_${request.messages.length}_${index}`,
      name: call.name,
      arguments: call.arguments || '{}',
    }));
  }
  if (draft.native) reply.native = { provider: model.provider, turn: draft.native };
  if (draft.vector) reply.vector = draft.vector;
  if (draft.detail) reply.detail = draft.detail;
  if (draft.servedBy && draft.servedBy !== model.model) reply.servedBy = draft.servedBy;
  return reply;
}

export const isCount = (value: unknown): value is number => Number.isSafeInteger(value) && (value as number) >= 0;

/** No prompt and no text is free, so a zero for either is a server's way of not counting. */
export function usageOf(model: Model, request: ModelRequest, reply: ModelReply, reported: Partial<Usage> = {}): Usage {
  const { input, output } = reported;
  const hasInput = isCount(input) && input > 0;
  const hasOutput = isCount(output) && (output > 0 || reply.text === '');
  const usage: Usage = {
    input: hasInput ? input : estimateInput(model, request),
    output: hasOutput ? output : estimateOutput(reply),
  };
  for (const part of ['cachedInput', 'cacheWrite', 'reasoning'] as const) {
    if (reported[part] && isCount(reported[part])) usage[part] = reported[part];
  }
  if (reported.hasOwnCost) usage.hasOwnCost = true;
  if (!hasInput || !hasOutput) usage.estimated = true;
  return usage;
}

/** Through its own API, or through one of its copies of others at its usual port. */
export function isOllama({ provider, endpoint }: Model): boolean {
  return provider === 'ollama' || endpoint?.origin.endsWith(OLLAMA_PORT) === true;
}

/** Ollama's copies of other APIs cut a long prompt and say nothing. It is known by its port, or once it has answered. */
export function refuseSilentCut(model: Model, request: ModelRequest, answered?: { draft: Draft; usage: Usage }): void {
  const mayCut = answered?.draft.mayCutPrompt || (model.provider !== 'ollama' && isOllama(model));
  if (!mayCut) return;
  const counted = answered ? answered.usage.input + answered.usage.output : 0;
  if (Math.max(counted, estimateInput(model, request)) < (model.settings.context ?? OLLAMA_DEFAULT_CONTEXT)) return;
  const fix = `Use \`ollama:${model.model}\` with a \`context\` that fits.`;
  throw new CallError('request', `This endpoint of Ollama cuts a prompt this long without saying so. ${fix}`);
}

/** Throws where a local server's context, which is a setting and no part of the harness, has shaped the reply. */
export function checkContext(model: Model, request: ModelRequest, draft: Draft, usage: Usage): void {
  refuseSilentCut(model, request, { draft, usage });
  const { context } = model.settings;
  const total = usage.input + usage.output;
  if (draft.stop !== 'truncated' || usage.estimated || !localServerOf(model)) return;
  const { max_tokens: cap = Infinity, extra = {} } = request.sampling ?? {};
  const capped = usage.output >= cap || CAP_FIELD.test(JSON.stringify(extra));
  if (!capped && total >= Math.min(SMALLEST_CONTEXT, (context ?? Infinity) / 2)) {
    throw localOverflow(
      model,
      `it was full at ${total} tokens, before the reply had ended or reached a \`max_tokens\``,
    );
  }
}
