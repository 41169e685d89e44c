// What the batch APIs of OpenAI and Anthropic have in common.
import type { BatchClient } from './client.ts';

/** What became of one request. It is stored until a trial has taken it. */
export type ItemResult =
  /** The body of an ordinary response, or of an error. */
  | { kind: 'reply' | 'error'; body: unknown; status?: number }
  /** The request was not run, and is not billed. `overfull` means that the account's queue had no room for its batch. */
  | { kind: 'expired' | 'cancelled' | 'overfull' | 'failed' | 'lost'; why: string };

export const EXPIRED: ItemResult = { kind: 'expired', why: 'Its batch expired before it was run.' };
export const CANCELLED: ItemResult = { kind: 'cancelled', why: 'Its batch was cancelled.' };
export const LOST: ItemResult = { kind: 'lost', why: 'Its batch ended with no result for it.' };

export interface BatchStatus {
  isOver: boolean;
  /** The paths from which its results can be read. */
  results: string[];
  /** What became of any request that those leave out. */
  rest: ItemResult;
}

/** A batch that we set out to submit. */
export interface Submission {
  /** Random. It starts the id of each of its requests. */
  tag: string;
  size: number;
  /** In milliseconds since 1970. */
  startedAt: number;
}

export interface BatchApi {
  /** The API's limits on one batch. */
  most: { requests: number; bytes: number };
  /** A request as it stands in a batch. `body` is JSON. */
  entry(id: string, body: string): string;
  /** Does what costs nothing, and can be done twice. Gives the function that creates the batch and gives its id. */
  prepare(entries: string[], tag: string): Promise<() => Promise<string>>;
  /** The ids of the batches that could be this one, for when the answer to its submission was lost. */
  candidates(submission: Submission): Promise<string[]>;
  status(id: string): Promise<BatchStatus>;
  /** Reads one line of results. */
  resultOf(line: never): ItemResult;
}

/** How far the provider's clock may be behind ours. */
const CLOCK_SLACK_MS = 24 * 3_600_000;

/** The account's batches back to the time of a submission. Both APIs list the newest first. */
export async function batchesSince<Batch extends { id: string; created_at: string | number }>(
  client: BatchClient,
  path: string,
  cursorName: string,
  { startedAt }: Submission,
): Promise<Batch[]> {
  const isRecent = ({ created_at: at }: Batch): boolean =>
    (typeof at === 'number' ? at * 1000 : Date.parse(at)) >= startedAt - CLOCK_SLACK_MS;
  const found: Batch[] = [];
  for (let cursor = ''; ; ) {
    const { data, has_more } = await client.get<{ data: Batch[]; has_more: boolean }>(`${path}?limit=100${cursor}`);
    found.push(...data.filter(isRecent));
    const last = data.at(-1);
    if (!has_more || !last || !isRecent(last)) return found;
    cursor = `&${cursorName}=${encodeURIComponent(last.id)}`;
  }
}
