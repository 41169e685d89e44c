// The other side of a conversation: a script, or a model that plays a person.
import { isEmpty, type Scope } from '../../language/values.ts';
import type { Message, ModelReply } from '../../models/types.ts';
import { USER_PLACE } from '../../plan/cache-key.ts';
import type { Call, CallRecord } from '../../plan/effects.ts';
import type { SimulatedUser, User } from '../../plan/plan.ts';
import type { Spend } from '../../results/trial.ts';
import { CallError } from '../../system/errors.ts';
import { noAnswer } from '../activity.ts';
import { spendOf } from '../clock.ts';
import type { TrialSetting } from '../ledger.ts';
import { readValue } from '../read.ts';
import { noteSnapshots } from '../snapshots.ts';
import type { Chat } from './chat.ts';

const OPENING = 'Hello. How can I help you?';

function roleOf(instructions: string, stop: string): string {
  return `You play a person who is chatting with an assistant. Write that person's next message, and nothing else.
Say things as they are needed, in your own words, and make up no facts that your instructions lack.
When you have what you came for, or it is clear that you cannot get it, write ${stop} as a message of its own.

Your instructions:
${instructions}`;
}

/** One trial's user. Its calls name no harness, so every harness hears the same first message. */
export class Speaker {
  readonly records: CallRecord<'model'>[] = [];

  constructor(
    private readonly user: User,
    private readonly scope: Scope,
    private readonly setting: TrialSetting,
  ) {}

  /** The next message, or undefined at the end of a script. Rejects with a CallError where the user fails. */
  async next(chat: Chat): Promise<string | undefined> {
    const { user, scope } = this;
    return 'script' in user ? readValue(user.script, scope)[chat.turns.length / 2] : this.ask(user, chat);
  }

  get spend(): Spend | undefined {
    if (this.records.length === 0) return undefined;
    const charges = this.records.map((record) => ({ kind: 'model' as const, record }));
    const latencyMs = this.records.reduce((total, { durationMs }) => total + durationMs, 0);
    return spendOf(charges, latencyMs);
  }

  private async ask({ model, instructions }: SimulatedUser, { turns }: Chat): Promise<string> {
    const { gateway, state, caseId, repeat, snapshots } = this.setting;
    const { stop } = this.user;
    const messages: Message[] = [
      { role: 'system', content: roleOf(readValue(instructions, this.scope), stop) },
      { role: 'user', content: OPENING },
      // To the model that plays the user, its own messages are the assistant's.
      ...turns.map(({ role, content }): Message => ({ role: role === 'user' ? 'assistant' : 'user', content })),
    ];
    const call: Call<'model'> = {
      kind: 'model',
      target: model,
      request: { messages, sampling: model.sampling },
      sampleId: { case: caseId, repeat, place: USER_PLACE },
      stopWord: turns.length > 0 ? stop : undefined,
    };
    const faultIn = ({ text, stop: ending }: ModelReply): string | undefined => {
      if (text.includes(stop)) return turns.length > 0 ? undefined : 'ended the conversation before it began';
      if (ending === 'truncated') return `was cut off. Raise models.${model.name}.max_tokens`;
      if (ending !== 'done') return `gave no message (${ending})`;
      return isEmpty(text) ? 'said nothing' : undefined;
    };
    const options = { usable: (reply: ModelReply) => faultIn(reply) === undefined };
    const record = (await (model.keepsState
      ? state.callModel(gateway, call, { name: USER_PLACE }, options)
      : gateway.call(call, options))) as CallRecord<'model'>;
    this.records.push(record);
    if (snapshots) noteSnapshots(snapshots, call, record);
    if (record.result.stop === 'timeout') throw noAnswer(model);
    const fault = faultIn(record.result);
    if (fault) throw new CallError('request', `The user, ${model.id}, ${fault}. The next run asks it again.`);
    return record.result.text.trim();
  }
}
