import { type Charge, tokensOf } from '../../engine/clock.ts';
import { firstCrossing } from '../../engine/gates.ts';
import { type HarnessRun, runHarness } from '../../engine/harness.ts';
import type { TrialState } from '../../engine/state/trial-state.ts';
import { estimateInput } from '../../models/cost.ts';
import type { Gates, Variant } from '../../plan/plan.ts';
import type { CallError } from '../../system/errors.ts';
import { alarmAt } from './alarm.ts';
import type { Calls, TurnGateway } from './calls.ts';
import type { Filled } from './case-form.ts';
import { Rejection } from './rejection.ts';
import { type Reply, refusal, type TurnOutcome, usageOf, verdictOf } from './reply.ts';
import type { ClientSession } from './session.ts';

const OVER = new Error('The turn is over.');

function rejectionOf({ kind, message }: CallError): Rejection {
  return new Rejection(kind === 'spec' ? 'unusable_case' : 'upstream', message);
}

/** One trial on the real clock. Whatever ends it first is final, and aborts its calls. */
export class ServedTurn {
  /** Set once the harness has ended. */
  ownTurn?: HarnessRun['ownTurn'];
  private readonly over = new AbortController();
  private readonly startedAt = performance.now();
  private readonly charges: Charge[] = [];
  private readonly gates: Gates;
  private readonly gateway: TurnGateway;
  private settle?: (ending: TurnOutcome | Error) => void;

  constructor(
    private readonly variant: Variant,
    private readonly session: ClientSession,
    calls: Calls,
  ) {
    this.gates = { ...variant.gates, tokens: session.tokensLeft };
    this.gateway = calls.forTurn(this.over.signal);
  }

  run({ fields, chat, input }: Filled, state: TrialState): Promise<Reply> {
    const { variant, session, gates, gateway, startedAt } = this;
    const deadline = startedAt + (gates.timeoutMs ?? Infinity);
    return new Promise((resolve, reject) => {
      const cancelTimeout = alarmAt(deadline, () => this.end(refusal('gates.timeout')));
      this.settle = (ending) => {
        cancelTimeout();
        const usage = this.close();
        // A busy process is late with its timers, so the clock has the last word.
        const now = performance.now();
        const final = now >= deadline ? refusal('gates.timeout') : ending;
        if (final instanceof Error) reject(final);
        else resolve({ ...final, usage, latency_ms: Math.round(now - startedAt) });
      };
      session.interrupt = (cause) => this.end(refusal(cause));

      const decide = (run: HarnessRun): void => {
        this.ownTurn = run.ownTurn;
        if (!session.ended()) this.end(run.failure ? rejectionOf(run.failure) : verdictOf(run, this.charges));
      };
      runHarness(
        { ...variant, gates },
        {
          gateway,
          caseId: session.id,
          repeat: ++session.turns,
          fields,
          chat,
          input,
          state,
          isLive: true,
          usualMs: (step) => session.usualMs(step),
          onCharge: (charge) => this.charge(charge),
        },
      )
        .then(decide)
        .catch((error) => this.end(error));
    });
  }

  end(ending: TurnOutcome | Error): void {
    const { settle } = this;
    this.settle = undefined;
    settle?.(ending);
  }

  private takeFromDeposit(tokens: number): void {
    if (this.session.tokensLeft !== undefined) this.session.tokensLeft -= tokens;
  }

  private charge(charge: Charge): void {
    if (!this.settle) return;
    this.charges.push(charge);
    this.takeFromDeposit(tokensOf(charge.record) ?? 0);
    // With no cache, setup is paid for in every turn, so the deposit pays for it too.
    if ((this.session.tokensLeft ?? 0) < 0) this.end(refusal('gates.tokens'));
    const crossing = firstCrossing(
      this.gates,
      this.charges.filter(({ setup }) => !setup),
    );
    if (crossing) this.end(refusal(`gates.${crossing.gate}`));
  }

  private close(): Reply['usage'] {
    const { session, charges } = this;
    const cutOff = [...this.gateway.unanswered.values()].map(({ target, request }) => estimateInput(target, request));
    this.over.abort(OVER);
    session.interrupt = undefined;
    const uncharged = [...this.gateway.uncharged].map((record) => ({ kind: 'model' as const, record }));
    for (const tokens of [...cutOff, ...uncharged.map(({ record }) => tokensOf(record) ?? 0)])
      this.takeFromDeposit(tokens);
    if (this.gates.spike !== undefined)
      for (const { kind, name, record } of charges) if (kind === 'model') session.timed(name, record.durationMs);
    if ((session.tokensLeft ?? 1) <= 0) session.end('gates.tokens');
    return usageOf([...charges, ...uncharged], cutOff);
  }
}
