import { type BatchApi, batchesSince, CANCELLED, EXPIRED, LOST } from './api.ts';
import type { BatchClient } from './client.ts';

interface Batch {
  id: string;
  created_at: string;
  processing_status: string;
  request_counts: Record<string, number>;
  results_url: string | null;
}

interface Line {
  result: { type: string; message?: unknown; error?: unknown };
}

const BATCHES = '/messages/batches';

export function anthropicBatches(client: BatchClient): BatchApi {
  return {
    most: { requests: 100_000, bytes: 256e6 },
    entry: (id, body) => `{"custom_id":"${id}","params":${body}}`,
    prepare: async (entries) => async () => (await client.post<Batch>(BATCHES, `{"requests":[${entries.join()}]}`)).id,
    // A batch carries no label here. Only the ids in its results can show that it is ours.
    async candidates(submission) {
      const sizeOf = (batch: Batch): number =>
        Object.values(batch.request_counts).reduce((sum, count) => sum + count, 0);
      const distance = (batch: Batch): number => Math.abs(Date.parse(batch.created_at) - submission.startedAt);
      return (await batchesSince<Batch>(client, BATCHES, 'after_id', submission))
        .filter((batch) => sizeOf(batch) === submission.size)
        .sort((a, b) => distance(a) - distance(b))
        .map(({ id }) => id);
    },
    async status(id) {
      const path = `${BATCHES}/${encodeURIComponent(id)}`;
      const { processing_status, results_url } = await client.get<Batch>(path);
      return {
        isOver: processing_status === 'ended',
        // `results_url` names the same path. It is not followed, so that the key goes to no other host.
        results: results_url ? [`${path}/results`] : [],
        rest: LOST,
      };
    },
    resultOf({ result: { type, message, error } }: Line) {
      if (type === 'succeeded') return { kind: 'reply', body: message };
      if (type === 'canceled') return CANCELLED;
      if (type === 'expired') return EXPIRED;
      return { kind: 'error', body: error };
    },
  };
}
