// The Gemini API.

import { asText, type JsonObject } from '../../language/json.ts';
import type { Sampling } from '../../shape/model.ts';
import { contentParts } from '../attachments/parts.ts';
import type { Message, Model } from '../types.ts';
import {
  argumentsOf,
  type Draft,
  groupResults,
  MISUSED_TOOLS,
  nativeTurn,
  type Protocol,
  type ReplyReader,
  ReportedFailure,
  reasoningIsOff,
  splitSystem,
  stopSequences,
  toolCallsIn,
  unlessEmpty,
} from './protocol.ts';
import { googleSchema, withSchemaInPrompt } from './schemas.ts';

interface Part {
  text?: string;
  thought?: boolean;
  thoughtSignature?: string;
  functionCall?: { id?: string; name?: string; args?: JsonObject };
}

interface Chunk {
  modelVersion?: string;
  candidates?: { index?: number; content?: { parts?: Part[] }; finishReason?: string; finishMessage?: string }[];
  promptFeedback?: { blockReason?: string; blockReasonMessage?: string };
  usageMetadata?: {
    promptTokenCount?: number;
    toolUsePromptTokenCount?: number;
    cachedContentTokenCount?: number;
    candidatesTokenCount?: number;
    thoughtsTokenCount?: number;
  };
}

const REFUSED = /SAFETY|RECITATION|BLOCKLIST|PROHIBITED_CONTENT|SPII|LANGUAGE/;
const AUTOMATIC_BUDGET = -1;

function thinkingOf(sampling: Sampling): object | undefined {
  const { reasoning } = sampling;
  if (reasoning === undefined) return undefined;
  if (reasoningIsOff(sampling)) return { thinkingBudget: 0 };
  if (typeof reasoning === 'string') return { thinkingLevel: reasoning.toUpperCase() };
  return { thinkingBudget: reasoning === true ? AUTOMATIC_BUDGET : reasoning };
}

function partsOf(message: Message, model: Model): Part[] {
  const ready = nativeTurn(message, model) ?? contentParts(message, 'google');
  if (ready) return ready as Part[];
  const calls = toolCallsIn(message);
  return [
    ...(message.content || calls.length === 0 ? [{ text: message.content }] : []),
    ...calls.map((call) => ({ functionCall: { name: call.name, args: argumentsOf(call) } })),
  ];
}

function contentsOf(turns: Message[], model: Model): object[] {
  let before: Part[] = [];
  return groupResults(turns).map((turn) => {
    if (!Array.isArray(turn)) {
      before = partsOf(turn, model);
      return { role: turn.role === 'assistant' ? 'model' : 'user', parts: before };
    }
    const parts = turn.map(({ callId, name, content, failed }) => {
      // Only some models give their calls an id; one that we made up means nothing to the API.
      const id = before.some((part) => part.functionCall?.id === callId) ? callId : undefined;
      return { functionResponse: { id, name, response: failed ? { error: content } : { output: content } } };
    });
    return { role: 'user', parts };
  });
}

const isPlainText = (part: Part | undefined): part is Part & { text: string } =>
  part?.text !== undefined && !part.thought && !part.thoughtSignature;

class CandidateReader implements ReplyReader<Chunk> {
  private readonly parts: Part[] = [];

  constructor(private readonly draft: Draft) {}

  event({ modelVersion, candidates, promptFeedback, usageMetadata: counts }: Chunk): void {
    const { draft } = this;
    if (modelVersion) draft.servedBy = modelVersion;
    // Counts of zero are left out.
    if (counts?.promptTokenCount) {
      draft.usage = {
        input: counts.promptTokenCount + (counts.toolUsePromptTokenCount ?? 0),
        output: (counts.candidatesTokenCount ?? 0) + (counts.thoughtsTokenCount ?? 0),
        cachedInput: counts.cachedContentTokenCount,
        reasoning: counts.thoughtsTokenCount,
      };
    }
    if (promptFeedback?.blockReason) {
      draft.stop = 'refused';
      draft.detail = promptFeedback.blockReasonMessage ?? promptFeedback.blockReason;
    }
    const candidate = candidates?.find(({ index }) => !index);
    for (const part of candidate?.content?.parts ?? []) this.take(part);
    if (candidate?.finishReason) this.finish(candidate.finishReason, candidate.finishMessage);
  }

  whole(body: Chunk): void {
    this.event(body);
  }

  private take(part: Part): void {
    const { draft, parts } = this;
    draft[part.thought ? 'reasoning' : 'text'] += part.text ?? '';
    const call = part.functionCall;
    if (call) draft.toolCalls.push({ id: call.id ?? '', name: call.name ?? '', arguments: asText(call.args) });
    const last = parts.at(-1);
    if (isPlainText(part) && isPlainText(last)) last.text += part.text;
    else if (!isPlainText(part) || part.text) parts.push(part);
    if (part.thoughtSignature || call?.id) draft.native = parts as JsonObject[];
  }

  private finish(reason: string, message: string | undefined): void {
    const { draft } = this;
    const words = message ? `${reason}: ${message}` : reason;
    if (reason === 'STOP') draft.stop = 'done';
    else if (reason === 'MAX_TOKENS' || reason === 'CONTINUATION') draft.stop = 'truncated';
    else if (REFUSED.test(reason) || MISUSED_TOOLS.test(reason)) {
      draft.stop = REFUSED.test(reason) ? 'refused' : 'done';
      draft.detail = words;
    } else throw new ReportedFailure(`The reply ended with ${words}`);
  }
}

export const google: Protocol = {
  body(model, { messages, sampling = {}, schema, tools, mustAnswer }) {
    // Before Gemini 3, tools and a JSON reply exclude each other.
    const constrains = schema && !(tools?.length && /gemini-[12]\b/.test(model.model));
    const { system, turns } = splitSystem(schema && !constrains ? withSchemaInPrompt(messages, schema) : messages);
    return {
      contents: contentsOf(turns, model),
      systemInstruction: system && { parts: [{ text: system }] },
      generationConfig: unlessEmpty({
        temperature: sampling.temperature,
        topP: sampling.top_p,
        maxOutputTokens: sampling.max_tokens,
        seed: sampling.seed,
        stopSequences: stopSequences(sampling),
        thinkingConfig: thinkingOf(sampling),
        ...(constrains && { responseMimeType: 'application/json', responseJsonSchema: googleSchema(schema) }),
      }),
      ...(tools?.length && {
        tools: [
          {
            functionDeclarations: tools.map(({ name, description, parameters }) => ({
              name,
              description,
              parametersJsonSchema: parameters,
            })),
          },
        ],
        toolConfig: mustAnswer && { functionCallingConfig: { mode: 'NONE' } },
      }),
    };
  },

  reader: (draft) => new CandidateReader(draft),
};
