import type { ModelSpec } from '../shape/model.ts';
import { attachmentTokens, type TokenRange } from './attachments/tokens.ts';
import type { Model, ModelReply, ModelRequest, Stop, ToolCall, Usage } from './types.ts';

const BYTES_PER_TOKEN = 4;
/** The role and the separators that a chat template puts around a message. */
const TOKENS_PER_MESSAGE = 4;

/** USD for this usage at a price given per million tokens. */
export function costAt(price: NonNullable<ModelSpec['price']>, usage: Usage): number {
  const cached = Math.min(usage.cachedInput ?? 0, usage.input);
  const written = Math.min(usage.cacheWrite ?? 0, usage.input - cached);
  const input =
    (usage.input - cached - written) * price.input +
    cached * (price.cached_input ?? price.input) +
    written * (price.cache_write ?? price.input);
  return (input + usage.output * price.output) / 1e6;
}

/**
 * Whether a recorded call costs what its usage comes to at the model's price. It does not where an agent has reported
 * its own cost, nor where the API turned the request down: that is not billed, though its prompt counts as tokens.
 */
export function isBilledByUsage(usage: Usage | null, cost: number | null, stop: Stop): usage is Usage {
  const wasTurnedDown = (stop === 'overflow' || stop === 'refused') && !cost && usage?.estimated && usage.output === 0;
  return usage !== null && !usage.hasOwnCost && !wasTurnedDown;
}

/** Counts bytes, not characters, because scripts other than Latin take more tokens a character. */
export function estimateTokens(text: string): number {
  return Math.ceil(Buffer.byteLength(text) / BYTES_PER_TOKEN);
}

function estimateCalls(calls: ToolCall[] = []): number {
  return calls.reduce((sum, call) => sum + estimateTokens(call.name + call.arguments), 0);
}

/** `end` decides where the vendor's rule for an image or a PDF gives a range. */
export function estimateInput(model: Model, request: ModelRequest, end: keyof TokenRange = 'least'): number {
  const { messages, schema, tools } = request;
  let tokens = attachmentTokens(model, request)[end];
  for (const message of messages) {
    tokens += TOKENS_PER_MESSAGE + estimateTokens(message.content);
    if (message.role === 'assistant') tokens += estimateCalls(message.toolCalls);
  }
  if (schema) tokens += estimateTokens(JSON.stringify(schema));
  if (tools?.length) tokens += estimateTokens(JSON.stringify(tools));
  return tokens;
}

export function estimateOutput({ text, reasoning = '', toolCalls }: ModelReply): number {
  return estimateTokens(text) + estimateTokens(reasoning) + estimateCalls(toolCalls);
}
