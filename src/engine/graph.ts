import { findJson } from '../language/find-json.ts';
import type { Files } from '../language/json.ts';
import type { Scope } from '../language/values.ts';
import type { Graph, Step, StepResult } from '../plan/plan.ts';
import { stillRuns } from '../plan/queries.ts';
import type { StepTrace } from '../results/trace.ts';
import { LIMITS } from '../spec/limits.ts';
import { FEWER_STEPS, fewestStepsPerRun, TOO_MANY_STEPS } from '../spec/step-limit.ts';
import { CallError, ValueError } from '../system/errors.ts';
import { Activity, type Frame } from './activity.ts';
import { latest, type Moment } from './clock.ts';
import { HALT, type Ledger } from './ledger.ts';
import { runAsk } from './steps/ask.ts';
import { runCompute } from './steps/compute.ts';
import { combine } from './steps/fan-out.ts';
import { runGroup } from './steps/group.ts';
import { runPrompt } from './steps/prompt.ts';
import { runCommand } from './steps/run.ts';
import { runUse } from './steps/use.ts';
import { runVerify, waveThrough } from './steps/verify.ts';
import { withWorkspace } from './steps/workspace.ts';

export type Results = Record<string, StepResult>;

/** How a step that holds others runs them: it gets their results and the scope in which they are visible. */
export type RunInner = (
  graph: Graph,
  frame: Frame,
  activity: Activity,
) => Promise<{ steps: Results; scope: Scope; output: StepResult }>;

/** The result of a step that holds others, where the trial ended inside it. A round in which no step ran is left out. */
function cutShort({ step, partial = step.empty }: Activity, steps: Results): StepResult {
  if (Object.values(steps).every(({ skipped }) => skipped)) return partial;
  const history = [...((partial.history as Results[] | undefined) ?? []), steps];
  return { ...partial, skipped: false, steps, ...(step.kind === 'steps' && { history, rounds: history.length }) };
}

const runInner: RunInner = async (graph, frame, activity) => {
  const { steps, scope, end } = await runGraph(graph, frame, activity.now);
  if (!end) {
    activity.partial = cutShort(activity, steps);
    throw HALT;
  }
  activity.now = end;
  return { steps, scope, output: outputOf(graph, steps, (template) => activity.read(template, scope)) };
};

function runStep(activity: Activity): StepResult | Promise<StepResult> {
  const { step } = activity;
  switch (step.kind) {
    case 'prompt':
      return runPrompt(step, activity);
    case 'verify':
      return step.ablated ? waveThrough(step, activity) : runVerify(step, activity);
    case 'run':
      return runCommand(step, activity);
    case 'ask':
      return runAsk(step, activity);
    case 'compute':
      return runCompute(step, activity);
    case 'use':
      return runUse(step, activity, runInner);
    case 'steps':
      return runGroup(step, activity, runInner);
  }
}

function isTaken(activity: Activity): boolean {
  const { step, frame } = activity;
  const taken = step.condition === undefined || activity.read(step.condition);
  frame.ledger.branches ??= {};
  frame.ledger.branches[step.name] = taken || frame.ledger.branches[step.name] === true;
  return taken;
}

/** Throws where this many more steps would take the trial past its limit. No further step starts after that. */
function requireRoom(ledger: Ledger, steps: number): void {
  if (ledger.stepsStarted + steps <= LIMITS.stepsInTrial) return;
  ledger.stepsStarted = Infinity;
  throw new CallError('spec', `${TOO_MANY_STEPS} ${FEWER_STEPS}`);
}

async function fanOut(parent: Activity): Promise<StepResult> {
  const { step, frame, path, now } = parent;
  const { items: given, atOnce = Infinity } = step.fanOut as NonNullable<Step['fanOut']>;
  const values = parent.read(given);
  requireRoom(frame.ledger, values.length * fewestStepsPerRun(step, frame.ledger.setting.fields));
  const runs = values.map((item, index) => {
    const scope = { ...frame.scope, item, index };
    return new Activity(step, { ...frame, scope, items: [...frame.items, index] }, `${path}[${index}]`, now);
  });
  const results: (StepResult | undefined)[] = [];
  for (let from = 0; from < runs.length; from += atOnce)
    results.push(...(await Promise.all(runs.slice(from, from + atOnce).map((run) => attempt(run, true)))));
  parent.now = latest([now, ...runs.map((run) => run.now)]);
  if (results.every((result) => result && !isBlocking(step, result, true)))
    return combine(parent, results as StepResult[]);
  const items = runs.map((run, index) => results[index] ?? run.partial ?? step.empty);
  parent.partial = { ...step.empty, skipped: items.every(({ skipped }) => skipped), items };
  throw HALT;
}

/** Whether a failed `enforce` step ends the trial. In a fan-out with `best`, only the best item has to pass. */
function isBlocking(step: Step, result: StepResult, isItem: boolean): boolean {
  return step.enforce && !result.skipped && result.pass === false && !(isItem && step.fanOut?.best);
}

function addToTrace(
  activity: Activity,
  start: Moment,
  result: StepResult | undefined,
  failure: StepTrace['failure'],
): void {
  const { step, frame, path, now, calls, grade } = activity;
  const trace: StepTrace = {
    path,
    name: step.name,
    kind: step.kind,
    startMs: start.ms,
    endMs: now.ms,
    calls,
    text: result?.text ?? '',
  };
  if (result?.skipped) trace.skipped = true;
  if (frame.setup) trace.setup = true;
  if (result?.files && Object.keys(result.files).length > 0) trace.files = result.files as Files;
  if (grade) trace.grade = grade;
  if (failure) trace.failure = failure;
  frame.ledger.steps.push(trace);
  if (result && calls.length > 0) frame.ledger.results.set(trace, result);
}

/** Runs a step, or one item of its fan-out. Never rejects: undefined means that the trial ended here. */
async function attempt(activity: Activity, isItem: boolean): Promise<StepResult | undefined> {
  const { step, frame, now: start } = activity;
  const { ledger } = frame;
  let result: StepResult | undefined;
  let failure: StepTrace['failure'];
  try {
    requireRoom(ledger, 1);
    ledger.stepsStarted++;
    const isWhole = step.fanOut !== undefined && !isItem;
    // An `if` that reads `item` is asked of each item, and any other once of the whole step.
    const isAskedHere = step.condition?.perItem === isItem;
    if (!stillRuns(step) || (isAskedHere && !isTaken(activity))) result = step.empty;
    else if (isWhole) result = await fanOut(activity);
    // A step that holds others makes no calls of its own, so the gate need not wait for it.
    else if (ledger.callsGate && !('graph' in step)) result = await ledger.callsGate.during(() => runStep(activity));
    else result = await runStep(activity);
    if (isBlocking(step, result, isItem)) activity.end(result.verdict === 'unclear' ? 'unclear' : 'refused', step.name);
  } catch (error) {
    if (error instanceof ValueError) {
      ledger.flag('bad-value', `${step.name}: ${error.message}`);
      activity.end('delivered');
    } else if (error !== HALT) ledger.errors.push(error);
    if (error instanceof CallError || error instanceof ValueError)
      failure = { message: error.message, asked: activity.unanswered };
  }
  addToTrace(activity, start, result, failure);
  return result;
}

/** Whether each step waits for the one before it. */
function isChain({ steps }: Graph): boolean {
  return steps.every((step, index) => index === 0 || step.needs.includes((steps[index - 1] as Step).key));
}

/** Never rejects. `end` is undefined where the trial ended inside; a step that was not reached then counts as skipped. */
export async function runGraph(
  graph: Graph,
  outer: Frame,
  start: Moment,
): Promise<{ steps: Results; scope: Scope; end?: Moment }> {
  const steps: Results = {};
  for (const step of graph.steps) steps[step.key] = step.empty;
  const visible = graph.outer.length === 0 ? steps : { ...steps };
  for (const key of graph.outer) visible[key] = (outer.scope.steps as Results)[key] as StepResult;
  const scope = { ...outer.scope, steps: visible };

  const isInOrder = isChain(graph);
  const hasBranches = outer.hasBranches || !isInOrder;
  const begin = (step: Step, at: Moment): Activity =>
    new Activity(step, { ...outer, scope, hasBranches, setup: outer.setup || step.setup }, outer.prefix + step.key, at);
  /** Gives the step's end, or undefined where the trial ended there. */
  const finish = ({ step, partial, now }: Activity, result: StepResult | undefined): Moment | undefined => {
    const reached = result ?? partial ?? step.empty;
    steps[step.key] = reached;
    visible[step.key] = reached;
    return !result || isBlocking(step, result, false) ? undefined : now;
  };

  if (isInOrder) {
    let end: Moment | undefined = start;
    for (const step of graph.steps) {
      const activity: Activity = begin(step, end);
      end = finish(activity, await attempt(activity, false));
      if (!end) break;
    }
    return { steps, scope, end };
  }

  const ends = new Map<string, Promise<Moment | undefined>>();
  const run = async (step: Step): Promise<Moment | undefined> => {
    const after = step.needs.length === 0 ? [start] : await Promise.all(step.needs.map((key) => ends.get(key)));
    if (after.includes(undefined)) return undefined;
    const activity = begin(step, latest(after as Moment[]));
    return finish(activity, await attempt(activity, false));
  };
  for (const step of graph.steps) ends.set(step.key, run(step));

  const moments = await Promise.all(ends.values());
  return { steps, scope, end: moments.includes(undefined) ? undefined : latest(moments as Moment[]) };
}

/** A graph's output: the first of the listed steps that ran, or its template filled in. */
export function outputOf(
  { output }: Graph,
  steps: Results,
  render: (template: Exclude<Graph['output'], string[]>) => string,
): StepResult {
  if (Array.isArray(output)) {
    const first = output.map((key) => steps[key] as StepResult).find((result) => !result.skipped);
    return first ? withWorkspace(first, Object.values(steps)) : { text: '', skipped: false };
  }
  const text = render(output);
  const quoted = output.references.map(({ path: [root, key] }) =>
    root === 'steps' ? steps[key as string] : undefined,
  );
  return withWorkspace({ text, skipped: false, json: findJson(text) }, [...Object.values(steps), ...quoted]);
}
