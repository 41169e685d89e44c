// The life of one batch: claimed in the store, submitted, waited for, and its results stored.
//
// Neither API can be told "only if you do not have it already". So the claim is on disk before anything is sent, and a
// claim without the provider's id is never just sent again: the provider's list of batches is searched for it first.
import { setTimeout as sleep } from 'node:timers/promises';
import type { BatchApi, ItemResult } from '../../models/batch/api.ts';
import type { BatchClient } from '../../models/batch/client.ts';
import { replyOrThrow } from '../../models/failures.ts';
import { ReportedFailure } from '../../models/protocols/protocol.ts';
import type { Model } from '../../models/types.ts';
import type { Batches, BatchRow } from '../../store/batches.ts';
import { CallError, isWorthAnotherTry } from '../../system/errors.ts';
import type { Secrets } from '../../system/secrets.ts';
import { counted } from '../../text/wording.ts';

const FIRST_WAIT_MS = 200;
const LONGEST_WAIT_MS = 60_000;
/** With the longest wait between them, this outlasts an outage of half an hour. */
const MOST_FAILURES_TO_READ = 45;
const MOST_FAILURES_TO_SUBMIT = 12;
const TOUCH_EVERY_MS = 5000;
/** A batch that is not listed this long after its submission was last under way has not arrived. */
const ARRIVAL_MS = 30_000;
const GONE: ItemResult = {
  kind: 'lost',
  why: 'The provider no longer has its batch, or has it under another account.',
};

export interface BatchContext {
  api: BatchApi;
  client: BatchClient;
  model: Model;
  batches: Batches;
  secrets: Secrets;
  /** Ends the waiting. The batch goes on at the provider. */
  leave: AbortSignal;
  notify(message: string): void;
}

export const customId = (tag: string, id: string): string => `${tag}_${id}`;

const statusOf = (error: unknown): number | undefined => (error instanceof ReportedFailure ? error.status : undefined);

function backOff(signal: AbortSignal): () => Promise<void> {
  let count = 0;
  return () => sleep(Math.min(LONGEST_WAIT_MS, FIRST_WAIT_MS * 1.5 ** count++), undefined, { signal });
}

function explained(error: unknown, model: Model): unknown {
  if (!(error instanceof ReportedFailure)) return error;
  if (error.status === 404 || error.status === 405)
    return new CallError(
      'model',
      `HTTP ${error.status}: its server has no batch API. Remove \`batch\`, or check \`base_url\`.`,
    );
  try {
    return new CallError('request', replyOrThrow(model, { messages: [] }, error).detail ?? 'The batch was refused.');
  } catch (thrown) {
    return thrown;
  }
}

/** Tries again after a temporary failure, where `isSafe` says that this cannot do anything twice. */
async function withRetries<T>(
  { model, leave }: BatchContext,
  most: number,
  work: () => Promise<T>,
  isSafe: (error: unknown) => boolean = () => true,
): Promise<T> {
  const wait = backOff(leave);
  for (let failures = 1; ; failures++) {
    try {
      return await work();
    } catch (error) {
      if (!isWorthAnotherTry(explained(error, model)) || !isSafe(error) || failures === most) throw error;
    }
    await wait();
  }
}

/** Submits a claimed batch. Where it is unknown whether the provider got it, the claim stays for `collect` to settle. */
export async function submit(context: BatchContext, tag: string, entries: string[]): Promise<void> {
  const { api, batches, model, notify } = context;
  const touching = setInterval(() => {
    try {
      batches.touch(tag);
    } catch {
      // The store has failed, and has stopped the run itself.
    }
  }, TOUCH_EVERY_MS);
  const wasRefused = (error: unknown): boolean => (statusOf(error) ?? 500) < 500 || statusOf(error) === 529;
  let mayHaveArrived = false;
  try {
    const create = await withRetries(context, MOST_FAILURES_TO_SUBMIT, () => api.prepare(entries, tag));
    const attempt = (): Promise<string> =>
      create().catch((error) => {
        // A `model` failure here is a server that could not be reached at all.
        mayHaveArrived = !wasRefused(error) && !(error instanceof CallError && error.kind === 'model');
        throw error;
      });
    const remote = await withRetries(context, MOST_FAILURES_TO_SUBMIT, attempt, wasRefused);
    mayHaveArrived = true;
    batches.setRemote(tag, remote);
    notify(
      `Sent ${counted(entries.length, 'call')} to ${model.id} as the batch ${remote}. It can take up to 24 hours.`,
    );
  } catch (error) {
    if (mayHaveArrived) return batches.touch(tag);
    batches.finish(tag);
    throw explained(error, model);
  } finally {
    clearInterval(touching);
  }
}

/** Waits until the batch `remote` is over, and stores those of its results that are ours. */
async function readResults(
  context: BatchContext,
  tag: string,
  remote: string,
): Promise<{ rest: ItemResult; isForeign: boolean }> {
  const { api, client, batches, secrets, leave } = context;
  const prefix = customId(tag, '');
  let isForeign = false;
  const take = (lines: unknown[]): void => {
    const own = (lines as { custom_id?: string }[]).filter(({ custom_id }) => custom_id?.startsWith(prefix));
    isForeign ||= own.length < lines.length;
    if (own.length === 0) return;
    batches.addResults(
      tag,
      own.map((line) => [String(line.custom_id).slice(prefix.length), secrets.hide(api.resultOf(line as never))]),
    );
  };
  try {
    for (const wait = backOff(leave); ; await wait()) {
      const { isOver, results, rest } = await withRetries(context, MOST_FAILURES_TO_READ, () => api.status(remote));
      if (!isOver) continue;
      for (const path of results) await withRetries(context, MOST_FAILURES_TO_READ, () => client.download(path, take));
      return { rest, isForeign };
    }
  } catch (error) {
    if (statusOf(error) === 404) return { rest: GONE, isForeign };
    throw error;
  }
}

/** Looks for a batch whose id we never learnt. Gives what `finish` takes. */
async function recover(context: BatchContext, claimed: BatchRow): Promise<ItemResult | undefined> {
  const { api, batches, model, leave, notify } = context;
  const { tag, size } = claimed;
  notify(
    `Asking whether a batch of ${counted(size, 'call')} has reached ${model.id}, so that it is not paid for twice.`,
  );
  const ruledOut = new Set<string>();
  const wait = backOff(leave);
  // Another run may be submitting it at this moment, and may finish it too.
  for (let row = batches.find(tag); row; row = batches.find(tag)) {
    if (row.remote) return (await readResults(context, tag, row.remote)).rest;
    const isLastLook = Date.now() - row.touchedAt > ARRIVAL_MS;
    const listed = await withRetries(context, MOST_FAILURES_TO_READ, () => api.candidates(claimed));
    const candidate = listed.find((id) => !ruledOut.has(id));
    if (candidate) {
      const { rest, isForeign } = await readResults(context, tag, candidate);
      if (!isForeign && rest !== GONE) return rest;
      ruledOut.add(candidate);
    } else if (isLastLook) break;
    else await wait();
  }
  return undefined;
}

/** Resolves once each request of the batch has a result in the store, or is free to be submitted again. */
export async function collect(context: BatchContext, tag: string): Promise<void> {
  const row = context.batches.find(tag);
  try {
    const rest = row?.remote
      ? (await readResults(context, tag, row.remote)).rest
      : row && (await recover(context, row));
    context.batches.finish(tag, rest);
  } catch (error) {
    const cause = explained(error, context.model);
    if (!(cause instanceof CallError)) throw cause;
    throw new CallError('model', `${cause.message.replace(/\.?$/, '.')} The same command takes up its batch.`);
  }
}
