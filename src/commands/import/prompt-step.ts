// A prompt as the keys of a step that sends what promptfoo would send, for every test.
import { parse } from 'yaml';
import { asText, isRecord, parseJson } from '../../language/json.ts';
import { compileTemplate } from '../../language/template.ts';
import { type Position, ValueError } from '../../system/errors.ts';
import { mapTexts } from '../../system/redact.ts';
import { folded } from '../../text/folded.ts';
import { type Style, toHandlebars } from './handlebars.ts';
import type { Prompt } from './prompts.ts';
import { envOf, render, renderIfClosed } from './render.ts';
import { type Fields, fieldsOf, listOf, type PromptfooConfig } from './source.ts';
import type { Test } from './tests.ts';

type Message = Fields & { role: string };
const ROLES: Record<string, string> = { developer: 'system', model: 'assistant' };
type Request = { system?: string; messages?: Message[]; prompt?: string; attach?: string[] };

/** The prompt as promptfoo hands it to a provider. */
export function promptText(template: string, vars: Fields): string {
  const structure = /^\s*[[{]/.test(template) && parseJson(template);
  if (typeof structure !== 'object' || structure === null) return renderIfClosed(template, vars);
  return JSON.stringify(
    mapTexts(structure, (text) => render(text, vars)),
    null,
    2,
  );
}

function messagesIn(text: string): Message[] | undefined {
  let found: unknown;
  try {
    found = text.trimStart().startsWith('- role:')
      ? parse(text, { logLevel: 'error' })
      : /^\s*\[/.test(text) && parseJson(text);
  } catch {
    return undefined;
  }
  const isChat = Array.isArray(found) && found.length > 0 && found.every((turn) => isRecord(turn) && 'role' in turn);
  return isChat ? (found as Message[]) : undefined;
}

/** The address of the image in a part of a message, as OpenAI, Anthropic or Gemini takes it. */
function imageIn(part: Fields): string | undefined {
  const inner = fieldsOf(part.image_url ?? part.source ?? part.inline_data ?? part.inlineData);
  const type = inner.media_type ?? inner.mime_type ?? inner.mimeType;
  const isInline = typeof inner.data === 'string' && inner.type !== 'text';
  const address = isInline ? `data:${type};base64,${inner.data}` : (inner.url ?? part.image_url);
  // A variable from an image file is a whole `data:` address already.
  return typeof address === 'string' ? address.replace(/^data:[^,]*,(?=data:)/, '') : undefined;
}

function partsOf({ role, content, ...others }: Message): { text: string; images: string[] } {
  if (!/^(system|developer|user|assistant|model)$/.test(role) || 'tool_calls' in others || 'function_call' in others)
    throw new ValueError(
      'A chat prompt with tool calls or another role than system, user and assistant cannot be sent.',
    );
  const given = content ?? others.parts;
  if (given == null) throw new ValueError('A message of this prompt has no `content`.');
  if (content != null && !Array.isArray(content)) return { text: asText(content), images: [] };
  const [texts, images] = [[], []] as [string[], string[]];
  for (const part of listOf(given).map(fieldsOf)) {
    const image = imageIn(part);
    if (typeof part.text === 'string') texts.push(part.text);
    else if (image) images.push(image);
    else throw new ValueError(`A message’s part of type \`${part.type}\` cannot be carried over.`, 'Use `attach`.');
  }
  return { text: texts.join('\n'), images };
}

/** Notes what a chat prompt says besides its roles, texts and images. */
function noteUnsent(text: string, at: Position, source: PromptfooConfig): void {
  for (const { role: _, content, parts, ...others } of messagesIn(text) ?? []) {
    const settings = listOf(content ?? parts).some((part) => fieldsOf(part).cache_control) ? ['cache_control'] : [];
    for (const key of [...Object.keys(others), ...settings])
      source.note(key === 'cache_control' ? 'changed' : 'lost', at, `A message’s \`${key}\` is not sent.`);
  }
}

/** Each `detail` that the images of a chat prompt ask for. */
export function imageDetailsIn(text: string): string[] {
  const parts = (messagesIn(text) ?? []).flatMap(({ content }) => listOf(content).map(fieldsOf));
  return [
    ...new Set(parts.filter(imageIn).map((part) => asText(part.detail ?? fieldsOf(part.image_url).detail) || 'auto')),
  ];
}

function requestOf(text: string): Request {
  const turns = messagesIn(text);
  if (!turns) return { prompt: text };
  const parts = turns.map(partsOf);
  if (parts.slice(0, -1).some(({ images }) => images.length > 0))
    throw new ValueError('Only the last message of a prompt can have images.');
  const messages = turns.map(({ role }, at) => ({
    role: ROLES[role] ?? role,
    content: parts[at]?.text,
  }));
  const attach = parts.at(-1)?.images ?? [];
  if (messages.at(-1)?.role !== 'user') return { messages };
  const prompt = messages.pop()?.content;
  const system = messages[0]?.role === 'system' ? messages.shift()?.content : undefined;
  return {
    ...(system && { system }),
    ...(messages.length > 0 && { messages }),
    prompt,
    ...(attach.length > 0 && { attach }),
  };
}

/** The request as a template, where that gives `requests` for the tests. */
function asTemplate(text: string, tests: Test[], requests: Request[], style: Style): Request | undefined {
  try {
    // In chat JSON, `{{ name | dump }}` is how people write a quoted variable.
    const quoted = text.replace(/(:\s*)\{\{\s*([\w.]+)\s*\|\s*dump\s*(\|\s*safe\s*)?\}\}/g, '$1"{{ $2 }}"');
    const structure = parseJson(text);
    const plain = typeof structure === 'object' && structure !== null ? JSON.stringify(structure, null, 2) : text;
    const written = mapTexts(
      requestOf(messagesIn(quoted) ? quoted : plain),
      (part) => toHandlebars(part, style) ?? '{{',
    );
    const templates = new Map<string, ReturnType<typeof compileTemplate>>();
    mapTexts(written, (part) => templates.set(part, compileTemplate(part, ['case', 'vars'])) && part);
    const sent = ({ fields, vars }: Test): Request =>
      mapTexts(written, (part) => asText(templates.get(part)?.evaluate({ case: fields, vars: envOf(vars)?.values })));
    return tests.every((test, at) => JSON.stringify(sent(test)) === JSON.stringify(requests[at])) ? written : undefined;
  } catch (error) {
    if (error instanceof ValueError) return undefined;
    throw error;
  }
}

/** Where no template says the same, each case gets its prompt filled in, in columns that start with `column`. */
export function stepFor({ text = '', at }: Prompt, tests: Test[], column: string, source: PromptfooConfig): Request {
  const requests = tests.map(({ vars }) => requestOf(promptText(text, vars)));
  if (tests[0]) noteUnsent(promptText(text, tests[0].vars), at, source);
  const counts = new Map<string, number>();
  for (const { vars } of tests)
    for (const name in vars) if (vars[name] != null) counts.set(name, (counts.get(name) ?? 0) + 1);
  const presence: Style['presence'] = (name) => {
    if (counts.has(name)) return counts.get(name) === tests.length ? 'all' : 'some';
    const near = [...counts.keys()].find((other) => folded(other) === folded(name));
    if (near)
      source.note('lost', at, `The prompt reads \`${name}\`, but the tests spell it \`${near}\`, so it is empty.`);
    else if (name !== 'loop')
      source.note('changed', at, `No test has the variable \`${name}\`, so it is empty, as in promptfoo.`);
    return 'none';
  };
  for (const keepsLines of [false, true]) {
    const written = asTemplate(text, tests, requests, { presence, keepsLines, readsEnv: !counts.has('env') });
    if (written) return written;
  }
  if (requests.some(({ prompt }) => prompt === undefined))
    throw new ValueError('This prompt needs Nunjucks, and does not end with a message from the user.');
  source.note('changed', at, `This prompt needs Nunjucks, so each case holds it filled in, as \`${column}\`.`);
  const keys = (['system', 'messages', 'prompt', 'attach'] as const).filter((key) =>
    requests.some((one) => one[key] !== undefined),
  );
  const nameOf = (key: string): string => (key === 'prompt' ? column : `${column}_${key}`);
  for (const [index, { fields }] of tests.entries())
    for (const key of keys) fields[nameOf(key)] = requests[index]?.[key] ?? (key === 'system' ? '' : []);
  return Object.fromEntries(keys.map((key) => [key, `{{case.${nameOf(key)}}}`]));
}
