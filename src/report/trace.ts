// One trial in a terminal: its steps with their prompts, replies, tokens and times, and then its score.

import { Chalk, type ChalkInstance } from 'chalk';
import { asText } from '../language/json.ts';
import { callsOf, type StepTrace, type Trace } from '../results/trace.ts';
import type { CriterionScore, Trial } from '../results/trial.ts';
import type { StoredCall } from '../store/records.ts';
import { formatDuration } from '../text/duration.ts';
import { counted, mark, percent } from '../text/wording.ts';
import { type CallView, callFinder, callViews, factsOf, type Passage, REASONING, sentIn, timeOf } from './call-view.ts';
import { callText, changeText, chatFacts } from './chat-view.ts';
import { printable } from './plain-text.ts';
import { inAndOut } from './sections/usage.ts';
import { inReadingOrder } from './step-order.ts';

interface TraceSource {
  run: string;
  simulated: boolean;
  trial: Trial;
  trace: Trace;
  call(id: number): StoredCall | undefined;
}

const HEAD_LINES = 14;
const TAIL_LINES = 6;
const LONGEST_LINE = 400;

class TraceWriter {
  readonly lines: string[] = [];

  constructor(
    private readonly callsWith: (ids: number[]) => CallView[],
    private readonly paint: ChalkInstance,
    private readonly full: boolean,
  ) {}

  heading(text: string, detail = ''): void {
    this.lines.push('', `${this.paint.bold(printable(text))}  ${this.paint.dim(printable(detail))}`.trimEnd());
  }

  /** The bar in front of each line keeps a model's text from passing for ours. */
  block(label: string, text: string): void {
    let lines = printable(text).split('\n');
    const hidden = lines.length - HEAD_LINES - TAIL_LINES;
    if (!this.full) {
      lines = lines.map((line) =>
        line.length > LONGEST_LINE ? `${line.slice(0, LONGEST_LINE)} [… --full shows all]` : line,
      );
      if (hidden > 1) lines.splice(HEAD_LINES, hidden, `[… ${hidden} lines; --full shows all]`);
    }
    this.lines.push(`  ${this.paint.cyan(printable(label))}`);
    for (const line of lines) this.lines.push(`  ${this.paint.dim('│')} ${line}`.trimEnd());
  }

  private passages(passages: Passage[]): void {
    for (const { label, text, minor } of passages) if (this.full || !minor) this.block(label, text);
  }

  calls(ids: number[]): void {
    for (const call of this.callsWith(ids)) this.call(call);
  }

  /** What a call took follows the label of its answer. */
  private call(call: CallView): void {
    const { repeated, sent, received, ending, children = [] } = call;
    if (repeated) this.lines.push(`  ${this.paint.dim(`after ${counted(repeated, 'message')} shown above`)}`);
    this.passages(sent);
    for (const [index, child] of children.entries()) {
      const inner = new TraceWriter(this.callsWith, this.paint, this.full);
      inner.call(child);
      const title = `call ${index + 1} of ${children.length}, to ${child.model}, at ${formatDuration(child.startMs)}`;
      this.lines.push(`    ${this.paint.bold(printable(title))}`);
      for (const line of inner.lines) this.lines.push(`    ${line}`);
    }
    const answer = received.find(({ label }) => label !== REASONING);
    const facts = [...factsOf(call), ending].filter(Boolean).join(', ');
    this.passages(received.map((each) => (each === answer ? { ...each, label: `${each.label}: ${facts}` } : each)));
  }

  criteria(criteria: CriterionScore[], reasons: Record<string, string>): void {
    const lines = criteria.map(
      ({ name, score, weight }) =>
        `${score === null ? 'open' : mark(score)}  ${name} (${percent(weight)}): ${reasons[name] ?? ''}`,
    );
    this.block('criteria', lines.join('\n'));
  }

  chat({ turns = [], farewell }: Trace, facts: string): void {
    this.heading('Conversation', facts);
    for (const [index, { said, tools, reply }] of turns.entries()) {
      this.block(`user, turn ${index + 1}`, said);
      for (const tool of tools) {
        const lines = [callText(tool), `→ ${tool.result ?? ''}`, ...(tool.changes ?? []).map(changeText)];
        this.block(tool.failed ? 'tool, failed' : 'tool', lines.join('\n'));
      }
      this.block(reply ? 'harness' : 'harness, no reply', reply);
    }
    if (farewell !== undefined) this.block('user, leaving', farewell);
  }

  step({ path, kind, skipped, setup, startMs, endMs, calls, text, grade, files, failure }: StepTrace): void {
    const time = setup ? 'setup' : `${formatDuration(startMs)} to ${formatDuration(endMs)}`;
    this.heading(
      path,
      [kind, skipped ? 'skipped' : time, grade && `${grade.verdict}, ${mark(grade.score)}`].filter(Boolean).join(' · '),
    );
    this.calls(calls);
    if (failure?.asked) this.passages(sentIn(failure.asked));
    if (failure) this.block('failed', failure.message);
    if (grade) this.criteria(grade.criteria, grade.reasons);
    if (kind === 'compute' && !skipped && !failure) this.block('value', text);
    if (files) this.block('files', Object.keys(files).join('\n'));
  }
}

function figures({ quality, calls, tokens, usage, latencyMs, firstTokenMs, cost, outcome }: Trial): string {
  if (quality === null) return 'error, so not scored';
  const status = outcome.cause ? `${outcome.status} by ${outcome.cause}` : outcome.status;
  const result = [status, `quality ${quality.toFixed(3)}`];
  if (calls === 0 && latencyMs === null && tokens === null) return [...result, 'a logged output'].join(' · ');
  const price = cost === null ? 'cost unknown' : `$${Number(cost.toPrecision(3))}`;
  return [
    ...result,
    counted(calls, 'call'),
    `${tokens ?? 'unknown'} tokens${usage && tokens ? `: ${inAndOut(usage)}` : ''}`,
    latencyMs === null ? 'in batches' : timeOf(latencyMs, firstTokenMs),
    price,
  ].join(' · ');
}

export function renderTrace(source: TraceSource, options: { color: boolean; full: boolean }): string[] {
  const { run, simulated, trial, trace } = source;
  const paint = new Chalk({ level: options.color ? 1 : 0 });
  const steps = inReadingOrder(trace.steps);
  const calls = callViews(callsOf({ ...trace, steps }), source.call);
  const writer = new TraceWriter(callFinder(calls), paint, options.full);
  writer.lines.push(
    paint.bold(printable(`${trial.harness} · case ${trial.case} · repeat ${trial.repeat} · ${run}`)),
    printable(figures(trial)),
  );
  if (simulated) writer.lines.push(paint.yellow('SIMULATED: every reply and figure is made up.'));
  if (trial.outcome.message) writer.block('error', trial.outcome.message);
  if (trial.outcome.flags) writer.block(`flags: ${trial.outcome.flags.join(', ')}`, (trace.notes ?? []).join('\n'));

  // A chat says what the steps would, in far less room. They are needed only to see where a trial failed.
  const isChat = trace.turns !== undefined;
  if (trace.turns) writer.chat(trace, `${chatFacts(trial)}${options.full ? '' : ' --full shows the steps.'}`);
  for (const step of steps) if (!isChat || options.full || step.failure) writer.step(step);
  if (trace.changes) {
    writer.heading('State');
    writer.block('changed', trace.changes.map(changeText).join('\n'));
  }
  if (trace.evidence) writer.heading('Evidence');
  for (const [name, value] of Object.entries(trace.evidence ?? {})) writer.block(name, asText(value));
  const hasOutput = !isChat && (trial.quality !== null || trace.output !== '');
  if (hasOutput || trace.files) writer.heading('Output');
  if (hasOutput) writer.block('text', trace.output);
  if (trace.files) writer.block('files', Object.keys(trace.files).join('\n'));
  if (trial.quality !== null || trace.scoringCalls.length > 0)
    writer.heading('Scoring', trial.judge ? `the judge used ${trial.judge.tokens ?? 'unknown'} tokens` : '');
  if (options.full || trial.quality === null) writer.calls(trace.scoringCalls);
  if (trial.quality !== null) writer.criteria(trial.outcome.criteria, trace.reasons);
  return writer.lines.map((line) => `${line}\n`);
}
