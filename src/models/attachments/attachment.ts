// Images and PDFs in a request. A request holds only their digests and sizes; the bytes are read when they are needed.
import { counted, whole } from '../../text/wording.ts';
import type { Message } from '../types.ts';

export const PDF = 'application/pdf';
export const MEDIA_TYPES = ['image/png', 'image/jpeg', 'image/gif', 'image/webp', PDF] as const;
export type MediaType = (typeof MEDIA_TYPES)[number];

export interface Attachment {
  /** Of the bytes. It is all that a cache key holds of the file. */
  digest: string;
  type: MediaType;
  /** In bytes. */
  size: number;
  /** For readers. No model is told it, since a name such as `cat.png` can give the answer away. */
  name?: string;
  width?: number;
  height?: number;
  pages?: number;
  /** JSON leaves this out, so whatever parses a request sets it again. */
  read(): Buffer;
}

interface WithMessages {
  messages: Message[];
}

/** Of a request or a conversation, in order. One that is sent twice is listed twice. */
export function attachmentsOf({ messages }: WithMessages): Attachment[] {
  return messages.flatMap(attachedTo);
}

export function attachedTo(message: Message): Attachment[] {
  return ('attachments' in message && message.attachments) || [];
}

export function hasAttachments({ messages }: WithMessages): boolean {
  return messages.some((message) => 'attachments' in message);
}

/** Without repeats: files with the same bytes count as one. */
export function distinct(attachments: Attachment[]): Attachment[] {
  const seen = new Set<string>();
  return attachments.filter(({ digest }) => !seen.has(digest) && seen.add(digest));
}

export function userMessage(content: string, attachments: Attachment[] = []): Message {
  return attachments.length > 0 ? { role: 'user', content, attachments } : { role: 'user', content };
}

export function mapAttachments(messages: Message[], change: (attachment: Attachment) => unknown): Message[] {
  return messages.map((message) =>
    'attachments' in message && message.attachments
      ? { ...message, attachments: message.attachments.map(change) as Attachment[] }
      : message,
  );
}

/** Lets the attachments of a request that was parsed from JSON find their bytes. */
export function readingFrom<Request extends WithMessages>(request: Request, read: (digest: string) => Buffer): Request {
  const messages = mapAttachments(request.messages, (file) => ({ ...file, read: () => read(file.digest) }));
  return { ...request, messages };
}

export const base64Of = (attachment: Attachment): string => attachment.read().toString('base64');

export const dataUrlOf = (attachment: Attachment): string => `data:${attachment.type};base64,${base64Of(attachment)}`;

/** `png`, `jpeg`, `gif`, `webp` or `pdf`. */
export const formatOf = ({ type }: Pick<Attachment, 'type'>): string => type.slice(type.indexOf('/') + 1);

/** For the APIs that want a name for each document. It differs between documents, and tells the model nothing. */
export const neutralName = ({ digest }: Attachment): string => `document-${digest.replace(/[-_]/g, '').slice(0, 8)}`;

/** Such as `scans/a.png (PNG, 640×480, 12 kB)`. */
export function describeAttachment(attachment: Attachment): string {
  const { name, width, height, pages, size } = attachment;
  const extent = pages === undefined ? `${width}×${height}` : counted(pages, 'page');
  const facts = `${formatOf(attachment).toUpperCase()}, ${extent}, ${whole(Math.ceil(size / 1000))} kB`;
  return name ? `${name} (${facts})` : facts;
}
