// A trial's calls as labelled texts, which `show` and the page both lay out.

import { asText, type Files } from '../language/json.ts';
import { type Attachment, attachedTo, describeAttachment } from '../models/attachments/attachment.ts';
import type { Message, ToolCall, Usage } from '../models/types.ts';
import type { EffectKind } from '../plan/effects.ts';
import type { UnansweredCall } from '../results/trace.ts';
import type { StoredCall } from '../store/records.ts';
import { shellWord } from '../text/shell.ts';
import { counted, dollars, duration } from '../text/wording.ts';
import { inAndOut } from './sections/usage.ts';

export interface Passage {
  label: string;
  text: string;
  /** Most readers can do without it: it is folded on the page, and `show` prints it only with `--full`. */
  minor?: true;
  /** Where it is an image or a PDF, which `text` then describes. Only a page is given its bytes, as `url`. */
  file?: Attachment;
  url?: string;
}

/** A call to a model, a command, a tool or a person. */
export interface CallView {
  id: number;
  kind: EffectKind;
  usage: Usage | null;
  cost: number | null;
  durationMs: number;
  /** A call in a batch has no duration. */
  isBatched?: true;
  firstTokenMs?: number;
  /** How it ended, where that was not plain success. */
  ending?: string;
  /** How many of its first messages are left out of `sent`, because earlier calls of the trial show them. */
  repeated?: number;
  sent: Passage[];
  received: Passage[];
  /** The calls that a metered agent or command made inside this one. */
  children?: InnerCallView[];
}

export interface InnerCallView extends CallView {
  model: string;
  /** From the start of the call that holds it. */
  startMs: number;
}

export const REASONING = 'reasoning (never graded)';

const ifAny = (label: string, text: string | undefined): Passage[] => (text ? [{ label, text }] : []);
const minor = (passages: Passage[]): Passage[] => passages.map((passage) => ({ ...passage, minor: true }));

export const filesOf = (files: Files = {}): Passage[] =>
  Object.entries(files).map(([path, text]) => ({ label: `file ${path}`, text }));

const toolCallsOf = (calls: ToolCall[] = []): Passage[] =>
  calls.map((call) => ({ label: `calls ${call.name}`, text: call.arguments }));

function passagesIn(message: Message): Passage[] {
  const files = attachedTo(message).map((file) => ({ label: 'attached', text: describeAttachment(file), file }));
  if (message.role === 'tool') return [...files, { label: `result of ${message.name}`, text: message.content }];
  if (message.role !== 'assistant') return [...files, { label: message.role, text: message.content }];
  return [...ifAny('assistant', message.content), ...toolCallsOf(message.toolCalls)];
}

/** `repeated` messages are left out at the start. */
export function sentIn(asked: UnansweredCall, repeated = 0): Passage[] {
  const { kind, request } = asked as StoredCall;
  switch (kind) {
    case 'model':
      return [
        ...minor(ifAny('schema', request.schema && JSON.stringify(request.schema, null, 2))),
        ...minor(ifAny('tools', request.tools && JSON.stringify(request.tools, null, 2))),
        ...request.messages.slice(repeated).flatMap(passagesIn),
      ];
    case 'command':
      return [
        ...minor([...filesOf(request.files), ...ifAny('stdin', request.stdin)]),
        { label: 'command', text: request.argv.map(shellWord).join(' ') },
      ];
    case 'tool':
      return 'list' in request ? [] : minor([{ label: request.name, text: asText(request.arguments) }]);
    case 'person':
      return [...ifAny('shown', request.show), { label: 'question', text: request.question }];
  }
}

function receivedIn({ kind, request, result }: StoredCall): Pick<CallView, 'received' | 'ending'> {
  switch (kind) {
    case 'model':
      return {
        received: [
          ...ifAny(REASONING, result.reasoning),
          ...(result.text || !result.toolCalls?.length ? [{ label: 'reply', text: result.text }] : []),
          ...toolCallsOf(result.toolCalls),
          ...ifAny('detail', result.detail),
        ],
        ending: result.stop === 'done' ? undefined : result.stop,
      };
    case 'command':
      return {
        received: [
          { label: 'stdout', text: result.stdout },
          ...ifAny('stderr', result.stderr),
          ...ifAny('diff', result.workspace?.diff),
        ],
        ending: result.killed ? `killed: ${result.killed}` : result.exit ? `exit ${result.exit}` : undefined,
      };
    case 'tool':
      // The model's next call shows a result as the model was given it.
      return {
        received: minor([{ label: 'list' in request ? 'tools' : 'result', text: result.text }]),
        ending: result.failed && 'failed',
      };
    case 'person':
      return { received: [{ label: 'answer', text: result.text }] };
  }
}

/** The conversations shown so far, as a tree: each message leads to those that followed it. */
type Shown = Map<string, Shown>;

/** The calls of a conversation share their earlier messages. */
const messageKeys = new WeakMap<Message, string>();

/** Notes the conversation, and gives how many of its first messages were shown before as part of one. */
function noteMessages(shown: Shown, { request, result }: StoredCall & { kind: 'model' }): number {
  const reply: Message = { role: 'assistant', content: result.text, toolCalls: result.toolCalls };
  let known = 0;
  let branch = shown;
  for (const message of [...request.messages, reply]) {
    const key = messageKeys.get(message) ?? JSON.stringify(passagesIn(message));
    messageKeys.set(message, key);
    if (branch.has(key)) known++;
    else branch.set(key, new Map());
    branch = branch.get(key) as Shown;
  }
  // Samples of one prompt continue nothing, so each shows its prompt.
  const repeated = request.messages.slice(0, Math.min(known, request.messages.length - 1));
  return repeated.findLastIndex(({ role }) => role === 'assistant') + 1;
}

/** Each turn of a conversation sends all those before it again. They are shown once, in the call that first had them. */
export function callViews(ids: number[], callOf: (id: number) => StoredCall | undefined): CallView[] {
  const shown: Shown = new Map();
  const viewOf = (id: number): CallView[] => {
    const call = callOf(id);
    if (!call) return [];
    const { kind, usage, cost, durationMs, firstTokenMs } = call;
    const repeated = (call.kind === 'model' && noteMessages(shown, call)) || undefined;
    const children = call.children?.flatMap(({ id, model, startMs }) =>
      viewOf(id).map((view) => ({ ...view, model, startMs })),
    );
    const texts = { repeated, sent: sentIn(call, repeated), ...receivedIn(call) };
    const batched = call.identity.endsWith(' batch') && { isBatched: true as const };
    return [{ id, kind, usage, cost, durationMs, firstTokenMs, ...texts, children, ...batched }];
  };
  return [...new Set(ids)].flatMap(viewOf);
}

/** Finds calls by their ids, leaving out those that are not among `calls`. */
export function callFinder(calls: CallView[]): (ids: number[]) => CallView[] {
  const byId = new Map(calls.map((call) => [call.id, call]));
  return (ids) => ids.flatMap((id) => byId.get(id) ?? []);
}

/** What a call took, such as `900 in, 30 out`, `1.2s` and `$0.00031`. */
export function factsOf({ kind, usage, cost, durationMs, firstTokenMs, children, isBatched }: CallView): string[] {
  return [
    !!children && counted(children.length, 'inner call'),
    usage ? `${inAndOut(usage)}${usage.estimated ? ' (estimated)' : ''}` : kind === 'model' && 'tokens unknown',
    isBatched ? 'in a batch' : timeOf(durationMs, firstTokenMs),
    !!cost && dollars(cost),
  ].filter((fact) => fact !== false);
}

export function timeOf(ms: number, firstTokenMs: number | undefined): string {
  return duration(ms) + (firstTokenMs === undefined ? '' : ` (first token ${duration(firstTokenMs)})`);
}
