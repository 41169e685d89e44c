import { randomUUID } from 'node:crypto';
import { type BatchApi, batchesSince, CANCELLED, EXPIRED, type ItemResult, LOST } from './api.ts';
import type { BatchClient } from './client.ts';

interface Batch {
  id: string;
  created_at: number;
  status: string;
  metadata?: Record<string, string> | null;
  output_file_id?: string | null;
  error_file_id?: string | null;
  errors?: { data?: { code?: string; message?: string }[] } | null;
}

interface Line {
  response?: { status_code: number; body: unknown } | null;
  error?: { code?: string; message?: string } | null;
}

function restOf({ status, errors }: Batch): ItemResult {
  if (status === 'expired') return EXPIRED;
  if (status === 'cancelled') return CANCELLED;
  if (status !== 'failed') return LOST;
  const [first] = errors?.data ?? [];
  const why = `Its batch failed: ${first?.message ?? 'the provider gave no reason.'}`;
  return { kind: first?.code === 'token_limit_exceeded' ? 'overfull' : 'failed', why };
}

function upload(client: BatchClient, lines: string[]): Promise<{ id: string }> {
  const boundary = randomUUID();
  const part = (disposition: string, content: string): string =>
    `--${boundary}\r\nContent-Disposition: form-data; ${disposition}\r\n\r\n${content}\r\n`;
  const file = 'name="file"; filename="harnessbench.jsonl"\r\nContent-Type: application/octet-stream';
  const body = `${part('name="purpose"', 'batch')}${part(file, `${lines.join('\n')}\n`)}--${boundary}--\r\n`;
  return client.post('/files', body, `multipart/form-data; boundary=${boundary}`);
}

export function openaiBatches(client: BatchClient, endpoint: '/v1/chat/completions' | '/v1/responses'): BatchApi {
  return {
    most: { requests: 50_000, bytes: 200e6 },
    entry: (id, body) => `{"custom_id":"${id}","method":"POST","url":"${endpoint}","body":${body}}`,
    async prepare(entries, tag) {
      const { id: input_file_id } = await upload(client, entries);
      const body = JSON.stringify({
        input_file_id,
        endpoint,
        completion_window: '24h',
        metadata: { harnessbench: tag },
      });
      return async () => (await client.post<Batch>('/batches', body)).id;
    },
    async candidates(submission) {
      const batches = await batchesSince<Batch>(client, '/batches', 'after', submission);
      return batches.filter(({ metadata }) => metadata?.harnessbench === submission.tag).map(({ id }) => id);
    },
    async status(id) {
      const batch = await client.get<Batch>(`/batches/${encodeURIComponent(id)}`);
      const files = [batch.output_file_id, batch.error_file_id];
      return {
        isOver: ['completed', 'failed', 'expired', 'cancelled'].includes(batch.status),
        results: files.flatMap((file) => (file ? `/files/${encodeURIComponent(file)}/content` : [])),
        rest: restOf(batch),
      };
    },
    resultOf({ response, error }: Line) {
      if (error?.code === 'batch_expired') return EXPIRED;
      if (error?.code === 'batch_cancelled') return CANCELLED;
      if (!response) return { kind: 'error', body: { error } };
      const { status_code: status, body } = response;
      return status === 200 ? { kind: 'reply', body } : { kind: 'error', body, status };
    },
  };
}
