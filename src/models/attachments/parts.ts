// A user's message in the form of each API. Files come before the text, which is the order that vendors advise.
import type { Message } from '../types.ts';
import { type Attachment, attachedTo, base64Of, dataUrlOf, formatOf, neutralName, PDF } from './attachment.ts';

interface Form {
  text(text: string): object;
  image(file: Attachment, detail?: string): object;
  pdf(file: Attachment): object;
}

const openAiFile = (file: Attachment): object => ({ filename: `${neutralName(file)}.pdf`, file_data: dataUrlOf(file) });
const claudeSource = (file: Attachment): object => ({ type: 'base64', media_type: file.type, data: base64Of(file) });
const inlineData = (file: Attachment): object => ({ inlineData: { mimeType: file.type, data: base64Of(file) } });
const converseBlock = (file: Attachment): object => ({ format: formatOf(file), source: { bytes: base64Of(file) } });

const FORMS = {
  chat: {
    text: (text) => ({ type: 'text', text }),
    image: (file, detail) => ({ type: 'image_url', image_url: { url: dataUrlOf(file), ...(detail && { detail }) } }),
    pdf: (file) => ({ type: 'file', file: openAiFile(file) }),
  },
  responses: {
    text: (text) => ({ type: 'input_text', text }),
    image: (file, detail = 'auto') => ({ type: 'input_image', image_url: dataUrlOf(file), detail }),
    pdf: (file) => ({ type: 'input_file', ...openAiFile(file) }),
  },
  anthropic: {
    text: (text) => ({ type: 'text', text }),
    image: (file) => ({ type: 'image', source: claudeSource(file) }),
    pdf: (file) => ({ type: 'document', source: claudeSource(file) }),
  },
  google: { text: (text) => ({ text }), image: inlineData, pdf: inlineData },
  converse: {
    text: (text) => ({ text }),
    image: (file) => ({ image: converseBlock(file) }),
    pdf: (file) => ({ document: { name: neutralName(file), ...converseBlock(file) } }),
  },
} satisfies Record<string, Form>;

/** Undefined for a message that is text alone. An empty text is left out, since some APIs refuse one. */
export function contentParts(message: Message, api: keyof typeof FORMS, detail?: string): object[] | undefined {
  const files = attachedTo(message);
  if (files.length === 0) return undefined;
  const form: Form = FORMS[api];
  const parts = files.map((file) => (file.type === PDF ? form.pdf(file) : form.image(file, detail)));
  return message.content.trim() ? [...parts, form.text(message.content)] : parts;
}
