import { readValue } from '../../engine/read.ts';
import { TrialState } from '../../engine/state/trial-state.ts';
import type { Plan, Variant } from '../../plan/plan.ts';
import { promptedIn, stepsOf } from '../../plan/queries.ts';
import { lackingKeys, missingKeys } from '../../run/keys.ts';
import { UsageError } from '../../system/errors.ts';
import { suggest } from '../../text/suggest.ts';
import { type CallSettings, type Calls, openCalls } from './calls.ts';
import { CaseForm } from './case-form.ts';
import { Rejection } from './rejection.ts';
import { type Reply, refusal, usageOf } from './reply.ts';
import type { TurnRequest } from './request.ts';
import type { ClientSession } from './session.ts';
import { ServedTurn } from './turn.ts';

interface ServiceOptions extends CallSettings {
  /** An id, or the name of a harness that has one variant. Not needed where the spec has only one. */
  harness?: string;
  /** The field of the case that a turn's text goes to. */
  field?: string;
  /** Whether a session's turns see its earlier ones. */
  history: boolean;
}

function variantOf({ variants }: Plan, name: string | undefined): Variant {
  const named = variants.filter(({ info }) => name === undefined || info.name === name);
  const found = variants.find(({ info }) => info.id === name) ?? (named.length === 1 ? named[0] : undefined);
  if (found) return found;
  const ids = (named.length > 0 ? named : variants).map(({ info }) => info.id);
  if (named.length === 0)
    throw new UsageError({ message: `there is no harness \`${name}\``, fix: suggest(`${name}`, ids) });
  throw new UsageError({ message: 'say which harness to serve, with --harness', fix: suggest('', ids) });
}

/** One harness, ready for turns. Nothing of the spec's scoring is used. */
export class Service {
  private constructor(
    readonly variant: Variant,
    private readonly form: CaseForm,
    private readonly calls: Calls,
    readonly options: ServiceOptions,
    private readonly plan: Plan,
  ) {}

  static async open(plan: Plan, options: ServiceOptions): Promise<Service> {
    const variant = variantOf(plan, options.harness);
    if (variant.asksPerson && !options.simulate) {
      throw new UsageError({
        message: `\`${variant.info.id}\` has an \`ask\` step, and a service has nobody to ask`,
        fix: 'Serve a harness without it; `ablate` makes one.',
      });
    }
    const lacking = lackingKeys(variant.models);
    if (lacking.length > 0 && !options.simulate) throw missingKeys(lacking);
    return new Service(
      variant,
      new CaseForm(plan, variant, options.field),
      await openCalls(options, plan.secrets, promptedIn(variant)),
      options,
      plan,
    );
  }

  /** What its operator should know at the start. */
  notes(): string[] {
    const { gates, graph } = this.variant;
    return [
      this.options.simulate && 'SIMULATED: the replies are made up, and no model is called.',
      this.form.describe(),
      gates?.timeoutMs === undefined &&
        'This harness has no `gates.timeout`, so a turn waits as long as its models do.',
      stepsOf(graph).some(({ setup }) => setup) && 'Its `setup` steps run, and are paid for, in every turn.',
    ].filter((note): note is string => Boolean(note));
  }

  /** Rejects with a Rejection where there is no verdict. `signal` calls the turn off, with its reason. */
  async turn(session: ClientSession, request: TurnRequest, signal: AbortSignal): Promise<Reply> {
    signal.throwIfAborted();
    const ended = session.ended();
    const reply = ended
      ? { ...refusal(ended), usage: usageOf([], []), latency_ms: 0 }
      : await this.run(session, request, signal);
    return {
      ...this.plan.secrets.hideForDisplay(reply),
      session: session.view(),
      simulated: this.options.simulate || undefined,
    };
  }

  close(): Promise<void> {
    return this.calls.close();
  }

  /** The spec's `state` reads the fields of the first turn, hidden ones included. */
  private newState({ fields = {} }: TurnRequest): TrialState {
    const { state, scoring, withColumnAliases } = this.plan;
    const scope = { case: withColumnAliases({ id: '', fields }).fields, vars: scoring.vars };
    return new TrialState({
      harness: this.variant.info.id,
      isLive: true,
      initial: state && (() => readValue(state, scope)),
    });
  }

  private async run(session: ClientSession, request: TurnRequest, signal: AbortSignal): Promise<Reply> {
    if (session.interrupt)
      throw new Rejection('session_busy', 'This session has a turn under way. Wait for its reply.');
    const remembers = this.options.history && !request.chat;
    if (remembers) session.requireRoom();
    const filled = this.form.fill(request, request.chat ?? session.chat);

    const state = remembers ? (session.state ?? this.newState(request)) : this.newState(request);
    if (remembers) session.state = state;

    const turn = new ServedTurn(this.variant, session, this.calls);
    const callOff = (): void => turn.end(signal.reason);
    signal.addEventListener('abort', callOff);
    const reply = await turn.run(filled, state).finally(() => {
      signal.removeEventListener('abort', callOff);
      if (!remembers) state.close();
    });
    if (remembers && reply.output) session.remember(filled.said, reply.output, this.plan.user && turn.ownTurn);
    return reply;
  }
}
