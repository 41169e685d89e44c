// A step's `messages`, which may be a conversation as a dataset or a log holds it.
import { asText, isRecord, parseJson } from '../../../language/json.ts';
import { quoted, toList } from '../../../language/values.ts';
import type { AttachmentSource } from '../../../models/attachments/source.ts';
import type { GivenMessage } from '../../../plan/attachments.ts';
import type { Plan, PromptStep } from '../../../plan/plan.ts';
import type { StepSpec } from '../../../shape/step.ts';
import { UsageError, ValueError } from '../../../system/errors.ts';
import type { Site } from '../../source/site.ts';
import type { Context } from '../context.ts';
import { optional, template } from '../value.ts';
import { NOWHERE, sourcesIn, withinStepLimits } from './attachment-sources.ts';

/** With OpenAI's and ShareGPT's other names for them. */
const ROLES = new Map<string, 'system' | 'user' | 'assistant'>([
  ['system', 'system'],
  ['developer', 'system'],
  ['user', 'user'],
  ['human', 'user'],
  ['assistant', 'assistant'],
  ['gpt', 'assistant'],
]);

/** The `data:` URL or the address in a part of Chat Completions, Responses or Anthropic's Messages. */
function urlIn({ image_url, file, file_data, source }: Record<string, unknown>): unknown {
  if (isRecord(source))
    return source.type === 'base64' ? `data:${source.media_type};base64,${source.data}` : source.url;
  return isRecord(image_url) ? image_url.url : (image_url ?? (isRecord(file) ? file.file_data : file_data));
}

function fileIn(part: Record<string, unknown>): AttachmentSource[] {
  const url = urlIn(part);
  if (typeof url === 'string' && /^data:[^,]*;base64,/.test(url)) return sourcesIn(url, NOWHERE);
  throw new ValueError(
    `a message has a part of type ${quoted(part.type)} that holds neither text nor a file’s bytes`,
    'Give an image or a PDF as a `data:` URL in base64, or name its file in `attach`. Addresses are not downloaded.',
  );
}

function toMessage(role: 'system' | 'user' | 'assistant', content: unknown): GivenMessage {
  const isParts =
    Array.isArray(content) && content.length > 0 && content.every((part) => isRecord(part) && 'type' in part);
  if (!isParts || !content.some(({ type }) => /text|image|file|document|audio|tool/.test(type)))
    return { role, content: asText(content) };
  const text = content.flatMap(({ text }) => (typeof text === 'string' ? text : [])).join('\n');
  const files = withinStepLimits(content.filter(({ text }) => typeof text !== 'string').flatMap(fileIn));
  if (files.length === 0) return { role, content: text };
  if (role === 'user') return { role, content: text, files };
  throw new ValueError(`the ${role}’s message holds a file`, 'Only a message from the user can.');
}

function toMessages(value: unknown): GivenMessage[] {
  // A table's cell holds the list as JSON.
  return toList((typeof value === 'string' && parseJson(value)) || value).map((turn) => {
    const role = isRecord(turn) && ROLES.get(asText(turn.role ?? turn.from).toLowerCase());
    if (role) return toMessage(role, turn.content ?? turn.value);
    throw new ValueError(
      `${quoted(turn)} is not a message`,
      'A message has a `role` (system, user or assistant) and `content`.',
    );
  });
}

/** A recorded conversation ends with the recorded answer, which the model is to write and must not see. */
function toQuestion(value: unknown): GivenMessage[] {
  const messages = toMessages(value);
  const end = messages.findLastIndex(({ role }) => role === 'user');
  if (end < 0) throw new ValueError('`messages` has no message from the user', 'Add one, or give the step a `prompt`.');
  return messages.slice(0, end + 1);
}

export function compileMessages(site: Site<StepSpec>, context: Context): PromptStep['messages'] {
  if (site.value.prompt === undefined && site.value.continue !== undefined)
    throw new ValueError('a step with `continue` needs a `prompt`', 'It is the next message.', 'continue');
  const isRecorded = site.value.prompt === undefined && typeof site.value.messages === 'string';
  const messages = optional(template, site.at('messages'), context, isRecorded ? toQuestion : toMessages);
  return messages && context.compilation.attacher.withFiles(messages);
}

/** Refuses the first case whose conversation cannot be sent, before any call is paid for. */
export function refuseUnusableMessages({
  cases,
  variants,
  withColumnAliases,
}: Pick<Plan, 'cases' | 'variants' | 'withColumnAliases'>): void {
  const readers = new Map<string, NonNullable<PromptStep['messages']>>();
  for (const step of variants.flatMap(({ graph }) => graph.steps)) {
    if (step.kind !== 'prompt' || step.prompt || step.condition || !step.messages) continue;
    const { references } = step.messages;
    if (references.length === 1 && references[0]?.path[0] === 'case') readers.set(references[0].text, step.messages);
  }
  for (let index = 0; index < cases.length && readers.size > 0; index++) {
    const { id, fields } = withColumnAliases(cases.at(index));
    try {
      for (const messages of readers.values()) messages.read({ case: fields });
    } catch (error) {
      if (!(error instanceof ValueError)) throw error;
      const message = `the case \`${id}\` cannot be sent: ${error.message}`;
      throw new UsageError({ at: cases.positionOf?.(index), message, fix: error.fix });
    }
  }
}
