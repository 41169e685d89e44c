import { randomUUID } from 'node:crypto';
import { addTurn, type Chat, type OwnTurn } from '../../engine/chat/chat.ts';
import type { TrialState } from '../../engine/state/trial-state.ts';
import { attachmentsOf } from '../../models/attachments/attachment.ts';
import type { Gates } from '../../plan/plan.ts';
import { alarmAt } from './alarm.ts';
import { Rejection } from './rejection.ts';
import { MOST_BYTES, SIZE_LIMIT } from './request.ts';

export type SessionEnd = 'gates.tokens' | 'gates.lifetime' | 'wound_down' | 'idle';

export interface SessionView {
  id: string;
  /** Those that ran, refused ones too. */
  turns: number;
  tokens_left?: number;
  expires_at?: string;
  ended?: SessionEnd;
}

/** Few enough that a lasting change of pace soon counts as the usual one. */
const DURATIONS_KEPT = 15;

/** What outlives a turn: the conversation, the deposit, and how long calls usually take. */
export class ClientSession {
  readonly id = randomUUID();
  turns = 0;
  tokensLeft?: number;
  chat: Chat = { turns: [] };
  /** Its tools' state, from its first turn on. */
  state?: TrialState;
  /** Set while a turn is under way. */
  interrupt?: (end: SessionEnd) => void;
  private cause?: SessionEnd;
  private rememberedBytes = 0;
  private readonly durations = new Map<string, number[]>();
  private readonly expiry: number;
  private readonly cancelExpiry: () => void;

  constructor(
    { tokens, lifetimeMs = Infinity }: Gates = {},
    private readonly onEnd?: (session: ClientSession) => void,
  ) {
    this.tokensLeft = tokens;
    this.expiry = performance.now() + lifetimeMs;
    this.cancelExpiry = alarmAt(this.expiry, () => this.end('gates.lifetime'));
  }

  /** Goes by the clock, since a busy process is late with its timers. */
  ended(): SessionEnd | undefined {
    if (performance.now() >= this.expiry) this.end('gates.lifetime');
    return this.cause;
  }

  end(cause: SessionEnd): void {
    if (this.cause) return;
    this.cause = cause;
    this.cancelExpiry();
    this.interrupt?.(cause);
    this.chat = { turns: [] };
    this.state?.close();
    this.durations.clear();
    this.onEnd?.(this);
  }

  usualMs(step: string): readonly number[] | undefined {
    return this.durations.get(step);
  }

  timed(step: string, ms: number): void {
    if (!this.cause) this.durations.set(step, [...(this.durations.get(step) ?? []), ms].slice(-DURATIONS_KEPT));
  }

  /** A conversation is never cut silently. */
  requireRoom(): void {
    if (this.rememberedBytes > MOST_BYTES)
      throw new Rejection('too_large', `This session’s conversation has passed ${SIZE_LIMIT}. Start another.`);
  }

  remember(said: string, answer: string, own: OwnTurn | undefined): void {
    if (this.cause) return;
    addTurn(this.chat, said, answer, own);
    for (const { content } of own?.messages ?? []) this.rememberedBytes += Buffer.byteLength(content);
    // The spec's own files have names, and stay on disk.
    for (const { name, size } of own ? attachmentsOf(own) : []) if (!name) this.rememberedBytes += size;
    this.rememberedBytes += Buffer.byteLength(said) + Buffer.byteLength(answer);
  }

  view(): SessionView {
    const { id, turns, tokensLeft, expiry } = this;
    return {
      id,
      turns,
      tokens_left: tokensLeft && Math.max(tokensLeft, 0),
      expires_at: expiry < Infinity ? new Date(performance.timeOrigin + expiry).toISOString() : undefined,
      ended: this.ended(),
    };
  }
}
