import { type Json, parseJson } from '../language/json.ts';
import type { Scope } from '../language/values.ts';
import type { ChildCall, MeteredResult, Model } from '../models/types.ts';
import { asKeyed, placeOfStep, placeOfTurn } from '../plan/cache-key.ts';
import {
  type Allowance,
  type Call,
  type CallOptions,
  type CallRecord,
  type EffectKind,
  type Effects,
  meterOf,
} from '../plan/effects.ts';
import type { Step, StepResult, Value } from '../plan/plan.ts';
import type { StepTrace, UnansweredCall } from '../results/trace.ts';
import type { Caller } from '../scoring/types.ts';
import { CallError } from '../system/errors.ts';
import { formatDuration } from '../text/duration.ts';
import type { Tool } from '../tools/types.ts';
import type { CallsGate } from './calls-gate.ts';
import { type Charge, chargesBefore, type Moment } from './clock.ts';
import { firstCrossing, isSpike, leftUnder } from './gates.ts';
import { type Ending, HALT, type Ledger } from './ledger.ts';
import { readValue } from './read.ts';
import { noteSnapshots } from './snapshots.ts';
import type { ModelSession } from './state/trial-state.ts';

/** Where in a trial a step runs. */
export interface Frame {
  ledger: Ledger;
  scope: Scope;
  /** The path of the steps around it, with its closing dot. */
  prefix: string;
  /** The index, from 0, in each loop and in each fan-out around it. */
  rounds: readonly number[];
  items: readonly number[];
  setup: boolean;
  /** Whether the trial has nothing but this one step. */
  alone: boolean;
  /** Whether a graph around it has steps that run side by side. */
  hasBranches: boolean;
  /** The variant's id. */
  harness: string;
}

export function noAnswer(model: Model): CallError {
  return new CallError(
    'transient',
    `${model.id} gave no answer within ${formatDuration(model.timeoutMs)}. Run again, or raise models.${model.name}.timeout.`,
  );
}

/** One run of one step: it reads values, makes calls one after another, and keeps the time. */
export class Activity implements Caller {
  readonly calls: number[] = [];
  /** The tools that its metered code ran. */
  readonly toolCalls: { name: string; arguments: Json; result: string }[] = [];
  grade: StepTrace['grade'];
  /** The call under way. One that fails has no record, so the trace keeps its request. */
  unanswered?: UnansweredCall;
  /** The result so far of a step that holds others. `metrics` read it if the trial ends inside that step. */
  partial?: StepResult;
  /** What tells this step's samples apart in the cache, such as its loop round and fan-out index. */
  place: string;
  /** Of a `prompt` step whose model may remember the conversation. */
  session?: ModelSession;

  constructor(
    readonly step: Step,
    readonly frame: Frame,
    readonly path: string,
    public now: Moment,
  ) {
    const turn = frame.setup ? undefined : frame.ledger.setting.turn;
    this.place = placeOfTurn(turn, placeOfStep(frame.rounds, frame.items, step.duplicateMark));
  }

  read<T>(value: Value<T>, scope: Scope = this.frame.scope): T {
    return readValue(value, scope, (name) =>
      this.frame.ledger.flag('missing-field', `${this.step.name} reads \`${name}\`, which is not there`),
    );
  }

  end(status: Ending['status'], cause?: string): void {
    this.frame.ledger.endings.push({ ms: this.now.ms, path: this.path, status, cause });
  }

  /** Returns the model calls that led to this step. Throws where the calls that led to it have crossed a gate. */
  private passGates(): Charge[] {
    const { ledger, setup } = this.frame;
    if (!ledger.gates || setup) return [];
    const before = chargesBefore(this.now).filter((charge) => !charge.setup);
    if (firstCrossing(ledger.gates, before)) throw HALT;
    return before.filter((charge) => charge.kind === 'model' || charge.record.children);
  }

  private async passCallsGate(gate: CallsGate): Promise<void> {
    if (await gate.request({ ms: this.now.ms, path: this.path })) return;
    this.end('refused', 'gates.calls');
    throw HALT;
  }

  private allowanceAfter(earlier: Charge[]): Allowance {
    const { ledger, setup, hasBranches } = this.frame;
    // Steps that follow each other are told apart by their order, so that renaming one costs nothing.
    const meteredBefore = chargesBefore(this.now).filter(({ record }) => record.children).length;
    const mark = hasBranches ? `${meteredBefore}@${this.path}` : String(meteredBefore || '');
    return { mark, left: ledger.gates && !setup ? leftUnder(ledger.gates, earlier, this.now.ms) : undefined };
  }

  /** Throws where a gate stopped the code. */
  private afterMetered(children: ChildCall[], { toolUses = [], refusals = [], leftWork, gate }: MeteredResult): void {
    const { ledger, setup } = this.frame;
    if (!setup) ledger.callsGate?.take(children.length);
    for (const { name, arguments: written, result } of toolUses)
      this.toolCalls.push({ name, arguments: parseJson(written) ?? written, result: result ?? '' });
    for (const refusal of refusals) ledger.flag('meter-refused', `${this.step.name}: ${refusal}`);
    if (leftWork) ledger.flag('work-left-running');
    if (gate) {
      this.end('refused', `gates.${gate}`);
      throw HALT;
    }
    if (children.length === 0) ledger.flag('meter-unused', `${this.step.name} made no call through the meter`);
  }

  async call<K extends EffectKind>(
    kind: K,
    target: Effects[K]['target'],
    request: Effects[K]['request'],
    options?: CallOptions<K>,
  ): Promise<CallRecord<K>> {
    const { ledger, setup, alone } = this.frame;
    const { gates, setting } = ledger;
    const earlier = this.passGates();
    const allowance = meterOf({ target }) && this.allowanceAfter(earlier);
    if (ledger.callsGate && gates?.calls !== undefined && kind === 'model' && !setup && !allowance)
      await this.passCallsGate(ledger.callsGate);
    const session = kind === 'model' ? this.session : undefined;
    const isTracked = kind === 'tool' && setting.state.tracks(target as Tool);
    if (isTracked || session?.isShared) await ledger.callsGate?.waitForTurn(this.path);

    const leftMs = gates?.timeoutMs === undefined || setup ? undefined : gates.timeoutMs - this.now.ms;
    const callAt = (place: string): Call<K> =>
      ({
        kind,
        target,
        request,
        sampleId: { case: setting.caseId, repeat: setting.repeat, place },
        leftMs,
        allowance,
      }) as Call<K>;
    if (!alone || this.calls.length > 0) {
      const isCached = (place: string): boolean => setting.gateway.isCached?.(callAt(place) as Call) ?? false;
      const json = JSON.stringify(request);
      this.place = ledger.requests.placeFor(
        this,
        target.identity + (kind === 'model' ? asKeyed(json) : json),
        isCached,
      );
    }
    this.unanswered = { kind, request };
    const call = callAt(this.place);
    const record = (await (session
      ? setting.state.callModel(setting.gateway, call as Call<'model'>, session)
      : isTracked
        ? setting.state.callTool(setting.gateway, call as Call<'tool'>)
        : setting.gateway.call(call, options))) as CallRecord<K>;
    this.unanswered = undefined;
    if (setting.snapshots) noteSnapshots(setting.snapshots, call as Call, record);

    const { durationMs } = record;
    const { ms, setupMs } = this.now;
    const spiked =
      kind === 'model' &&
      gates?.spike !== undefined &&
      isSpike(
        gates.spike,
        durationMs,
        setting.usualMs?.(this.step.name) ?? earlier.map((charge) => charge.record.durationMs),
      );
    const charge = {
      kind,
      record,
      name: this.step.name,
      path: this.path,
      setup,
      endMs: setup ? ms : ms + durationMs,
      spiked,
    };
    ledger.charges.push(charge);
    setting.onCharge?.(charge);
    this.calls.push(record.id);
    this.now = { ms: charge.endMs, setupMs: setup ? setupMs + durationMs : setupMs, after: [this.now], charge };
    ledger.setupMs = Math.max(ledger.setupMs, this.now.setupMs);
    if (record.usage?.estimated) ledger.flag('estimated-tokens');
    if (record.children) this.afterMetered(record.children, record.result as MeteredResult);

    if (kind !== 'model' || (record as CallRecord<'model'>).result.stop !== 'timeout') return record;
    if (leftMs === undefined || leftMs > (target as Model).timeoutMs) throw noAnswer(target as Model);
    this.end('refused', 'gates.timeout');
    throw HALT;
  }
}
