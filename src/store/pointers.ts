// A trace's texts mostly stand in its records already, so the store keeps pointers to them.
import type { CaseTexts, StepTrace, Trace } from '../results/trace.ts';
import { redactMessage } from '../system/redact.ts';
import { LONGEST_INLINE } from './chunks.ts';
import { parseStored } from './database.ts';
import type { Records } from './records.ts';

/** The text itself, the index of an earlier step that has it, or -1 for the step's own last record. */
type Text = string | number;
/** The text itself, or where it stands in the last record of scoring. */
type Reason = string | [start: number, length: number];

/** A field that is listed in `asked` is stored empty. It stands at that place in the JSON of the trial's first request. */
type StoredCase = CaseTexts & { asked?: [field: string, start: number, length: number][] };

/** A shorter field is not worth the look-up, and a longer one is shared in chunks. */
const ASKED_LENGTH = { least: 100, most: LONGEST_INLINE };
/** No quote, backslash, control character or surrogate. This is quicker to test than the text is to escape. */
const SAME_IN_JSON = /^[ !#-[\]-\ud7ff]*$/;

export type StoredTrace = Omit<Trace, 'output' | 'steps' | 'reasons' | 'case'> & {
  case?: StoredCase;
  output: Text;
  steps: (Omit<StepTrace, 'text'> & { text: Text })[];
  reasons: Record<string, Reason>;
};

function verdictOf({ scoringCalls }: Pick<Trace, 'scoringCalls'>, records: Records): string {
  const last = scoringCalls.at(-1);
  return (last !== undefined && records.text(last)) || '';
}

function firstRequestOf(steps: Pick<StepTrace, 'calls'>[], records: Records): string {
  const first = steps.find(({ calls }) => calls.length > 0)?.calls[0];
  return first === undefined ? '' : records.packedRequest(first);
}

function caseWithPointers({ case: texts, steps }: Trace, records: Records): StoredCase | undefined {
  if (!texts) return undefined;
  const fields = { ...texts.fields };
  const asked: StoredCase['asked'] = [];
  let request: string | undefined;
  for (const name in fields) {
    const value = fields[name];
    if (typeof value !== 'string' || value.length < ASKED_LENGTH.least || value.length > ASKED_LENGTH.most) continue;
    request ??= firstRequestOf(steps, records);
    const escaped = SAME_IN_JSON.test(value) ? value : JSON.stringify(value).slice(1, -1);
    const start = request.indexOf(escaped);
    if (start < 0) continue;
    asked.push([name, start, escaped.length]);
    fields[name] = '';
  }
  return asked.length > 0
    ? { fields, hidden: texts.hidden, gold: texts.gold, goldValue: texts.goldValue, asked }
    : texts;
}

export function caseWithTexts({ case: stored, steps }: StoredTrace, records: Records): CaseTexts | undefined {
  if (!stored?.asked) return stored;
  const { asked, ...texts } = stored;
  const request = firstRequestOf(steps, records);
  for (const [name, start, length] of asked)
    texts.fields[name] = parseStored(`"${request.slice(start, start + length)}"`);
  return texts;
}

function mapped<From, To>(map: Record<string, From>, change: (value: From) => To): Record<string, To> {
  return Object.fromEntries(Object.entries(map).map(([name, value]) => [name, change(value)]));
}

export function withPointers(trace: Trace, records: Records): StoredTrace {
  // By length, since a map would read the whole of each text to hash it.
  const lastOfLength = new Map<number, number>();
  const stepWith = (text: string): number | undefined => {
    const index = lastOfLength.get(text.length);
    return index !== undefined && trace.steps[index]?.text === text ? index : undefined;
  };
  const steps = trace.steps.map((step, index) => {
    if (!step.text) return step;
    const earlier = stepWith(step.text);
    if (earlier === undefined) lastOfLength.set(step.text.length, index);
    return { ...step, text: step.kind === 'prompt' && step.calls.length > 0 ? -1 : (earlier ?? step.text) };
  });
  const verdict = verdictOf(trace, records);
  const pointTo = (reason: string): Reason =>
    verdict.includes(reason) ? [verdict.indexOf(reason), reason.length] : reason;
  return {
    ...trace,
    output: stepWith(trace.output) ?? trace.output,
    steps,
    case: caseWithPointers(trace, records),
    reasons: verdict ? mapped(trace.reasons, pointTo) : trace.reasons,
  };
}

export function withTexts(stored: StoredTrace, records: Records): Trace {
  const steps: StepTrace[] = [];
  const textAt = (text: Text): string => (typeof text === 'string' ? text : (steps[text] as StepTrace).text);
  for (const step of stored.steps)
    steps.push({ ...step, text: step.text === -1 ? records.text(step.calls.at(-1) as number) : textAt(step.text) });
  const verdict = verdictOf(stored, records);
  const reasons = mapped(stored.reasons, (reason) =>
    typeof reason === 'string' ? reason : verdict.slice(reason[0], reason[0] + reason[1]),
  );
  // In a store of format 1, a note can quote a crash's message with the password of a URL.
  const notes = stored.notes?.map((note) => redactMessage(note, []));
  const texts = caseWithTexts(stored, records);
  return {
    ...stored,
    output: textAt(stored.output),
    steps,
    reasons,
    ...(texts && { case: texts }),
    ...(notes && { notes }),
  };
}
