import type { Gates } from '../../plan/plan.ts';
import { alarmAt } from './alarm.ts';
import { Rejection } from './rejection.ts';
import { ClientSession } from './session.ts';

export interface SessionLimits {
  maxSessions: number;
  idleMs: number;
}

/** The sessions of one server. It makes their ids, so a client cannot revive a spent one by naming it again. */
export class Sessions {
  private readonly live = new Map<string, { session: ClientSession; cancelIdle?: () => void }>();
  /** The latest sessions that a gate ended. They are kept, emptied, so that their clients can be told why. */
  private readonly gated = new Map<string, ClientSession>();

  constructor(
    private readonly gates: Gates | undefined,
    private readonly limits: SessionLimits,
  ) {}

  get size(): number {
    return this.live.size;
  }

  open(): ClientSession {
    if (this.live.size >= this.limits.maxSessions) {
      throw new Rejection(
        'too_many_sessions',
        `All ${this.limits.maxSessions} sessions are in use. Wind one down, or raise --max-sessions.`,
      );
    }
    const session = new ClientSession(this.gates, () => this.drop(session));
    this.live.set(session.id, { session });
    this.touch(session);
    return session;
  }

  find(id: string): ClientSession {
    const session = this.live.get(id)?.session ?? this.gated.get(id);
    if (session) return session;
    throw new Rejection(
      'no_such_session',
      'There is no such session: it has ended, or never was. POST /v1/sessions opens one.',
    );
  }

  /** Starts its idle time afresh. */
  touch(session: ClientSession): void {
    const entry = this.live.get(session.id);
    if (!entry) return;
    entry.cancelIdle?.();
    entry.cancelIdle = alarmAt(performance.now() + this.limits.idleMs, () =>
      session.interrupt ? this.touch(session) : session.end('idle'),
    );
  }

  windDown(session: ClientSession): void {
    session.end('wound_down');
    this.gated.delete(session.id);
  }

  close(): void {
    for (const { session } of this.live.values()) this.windDown(session);
  }

  private drop(session: ClientSession): void {
    this.live.get(session.id)?.cancelIdle?.();
    this.live.delete(session.id);
    if (session.ended()?.startsWith('gates.')) this.gated.set(session.id, session);
    if (this.gated.size > this.limits.maxSessions) this.gated.delete(this.gated.keys().next().value as string);
  }
}
