import type { JsonObject } from '../language/json.ts';
import type { Gateway } from '../plan/effects.ts';
import type { Gates, StepResult } from '../plan/plan.ts';
import type { StepTrace } from '../results/trace.ts';
import type { Flag, TrialOutcome } from '../results/trial.ts';
import { CallsGate } from './calls-gate.ts';
import type { Chat } from './chat/chat.ts';
import type { Charge } from './clock.ts';
import { SentRequests } from './sent-requests.ts';
import type { Snapshots } from './snapshots.ts';
import type { TrialState } from './state/trial-state.ts';

/** A point at which a trial ended early. Where there are several, the earliest counts. */
export interface Ending {
  ms: number;
  path: string;
  /** `delivered` here means that the harness broke down: its output is empty, and is scored. */
  status: 'refused' | 'unclear' | 'delivered';
  cause?: string;
}

/** Thrown by a step that ends the trial. The steps that need it do not run; all others go on, so timing cannot matter. */
export const HALT = Symbol('halt');

export interface TrialSetting {
  gateway: Gateway;
  caseId: string;
  fields: JsonObject;
  repeat: number;
  state: TrialState;
  /** Filled in as calls end. */
  snapshots?: Snapshots;
  /** What was said before, where the trial is one turn of a chat. */
  chat?: Chat;
  /** The user's message, and the number of its turn from 1. */
  input?: string;
  turn?: number;
  /** Someone is waiting for the answer, and the trial is never replayed. */
  isLive?: boolean;
  /** How long a step's model calls took in a session's earlier turns. Where there are any, `spike` goes by them. */
  usualMs?(step: string): readonly number[] | undefined;
  /** Called as each call ends. `serve` uses it to apply gates at once, without waiting for the other steps. */
  onCharge?(charge: Charge): void;
}

/** Everything that happens in one trial, in no particular order. */
export class Ledger {
  readonly charges: Charge[] = [];
  readonly steps: StepTrace[] = [];
  /** The results of the steps that made calls themselves, by their traces. */
  readonly results = new Map<StepTrace, StepResult>();
  readonly endings: Ending[] = [];
  /** Failed measurements, and anything else that was thrown. */
  readonly errors: unknown[] = [];
  flags?: Set<Flag>;
  notes?: Set<string>;
  branches?: TrialOutcome['branches'];
  loops?: TrialOutcome['loops'];
  readonly callsGate?: CallsGate;
  stepsStarted = 0;
  /** The longest path through the setup. */
  setupMs = 0;
  private sent?: SentRequests;

  constructor(
    readonly setting: TrialSetting,
    readonly gates: Gates | undefined,
    keepsState: boolean,
  ) {
    if (gates?.calls !== undefined || keepsState)
      this.callsGate = new CallsGate(gates?.calls ?? Infinity, setting.isLive === true);
  }

  flag(flag: Flag, note?: string): void {
    this.flags ??= new Set();
    this.flags.add(flag);
    if (!note) return;
    this.notes ??= new Set();
    this.notes.add(note);
  }

  get requests(): SentRequests {
    this.sent ??= new SentRequests();
    return this.sent;
  }
}
