// The way from a call to a model, an agent or an app. It is chosen once for each, and its code is loaded only then.
import { hasAttachments } from '../models/attachments/attachment.ts';
import { refusedAttachment } from '../models/attachments/refusals.ts';
import type { Model, ModelOutcome, ModelRequest } from '../models/types.ts';
import type { Call } from '../plan/effects.ts';
import { CallError } from '../system/errors.ts';
import type { MeterAccess } from '../system/meter-access.ts';
import { redactMessage } from '../system/redact.ts';
import type { Resources } from '../system/resources.ts';
import { singleSpaced } from '../text/wording.ts';

const LONGEST_MESSAGE = 1000;

export interface ModelCaller {
  /** The reply is left as it came, since it has yet to be scored. */
  call(call: Call<'model'>, signal: AbortSignal, meter?: MeterAccess): Promise<ModelOutcome>;
}

export async function modelCaller(model: Model, resources: Resources): Promise<ModelCaller> {
  const { agent, app } = model;
  if (agent) {
    const { callAgent } = await import('../agents/call.ts');
    return {
      call: ({ request, session }, signal, meter) =>
        callAgent(model, agent, request, resources, signal, meter, session),
    };
  }
  if (app) {
    const { callApp } = await import('../agents/app/call.ts');
    return { call: ({ request, session }, signal) => callApp(model, app, request, resources, signal, session) };
  }
  return new (await import('../models/api.ts')).ApiClient(model, resources);
}

/** Throws where the model cannot be sent this request at all. */
export function requireSendable(model: Model, request: ModelRequest): void {
  if (model.missingKey)
    throw new CallError('model', `${model.missingKey} is not set. Set it in the environment or in \`.env\`.`);
  const refusal = hasAttachments(request) && refusedAttachment(model, request);
  if (refusal) throw new CallError('request', `${refusal.message}. ${refusal.fix}`);
}

/** Keeps both ends, since our advice and a traceback's cause come last. Cutting comes after redacting, or half a key could stay. */
export function shorten(text: string): string {
  const half = LONGEST_MESSAGE / 2;
  return text.length > LONGEST_MESSAGE ? `${text.slice(0, half)} … ${text.slice(-half)}` : text;
}

/** The same error in one line, which begins with the model's name. */
export function asFailureOf({ id, secrets }: Model, { kind, message, retryAfterMs, cost }: CallError): CallError {
  const oneLine = singleSpaced(redactMessage(message, secrets));
  return new CallError(kind, shorten(oneLine.startsWith(`${id} `) ? oneLine : `${id}: ${oneLine}`), retryAfterMs, cost);
}
