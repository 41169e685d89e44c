// Keeps secrets from the two places to which a call's texts go: a provider, and the store.
import type { KeyParts } from '../plan/cache-key.ts';
import type { Call, CallRecord, Outcome } from '../plan/effects.ts';
import type { Provenance, Records, StoredRecord } from '../store/records.ts';
import { withoutCredentials } from '../system/credentials.ts';
import { mapTexts } from '../system/redact.ts';
import type { Secrets } from '../system/secrets.ts';

interface Withheld {
  call: Call;
  restore(record: CallRecord): CallRecord;
}

/**
 * A key that a tool or an agent has printed is not sent on to a provider. The model reads `[redacted]`, and where its
 * reply or a tool call repeats that, the key is put back. Gives undefined where the call holds no key.
 */
export function withKeysWithheld(call: Call, secrets: Secrets): Withheld | undefined {
  if (call.kind !== 'model' || call.target.agent) return undefined;
  const { messages, wire } = call.request;
  const withheld = secrets.withhold(wire ? { messages, wire } : { messages });
  if (!withheld) return undefined;
  const putBack = (text: string): string =>
    text.replace(/\[redacted(-\d+)?\]/g, (mark) => withheld.keys.get(mark) ?? mark);
  return {
    call: { ...call, request: { ...call.request, ...withheld.value } },
    restore: (record) => ({ ...record, result: mapTexts(record.result, putBack) }),
  };
}

/** The cache as the engine sees it: secrets are hidden on the way in, and put back on the way out. */
export class HidingRecords {
  /** By key, the ids of answers that held a secret which has since changed. A new answer takes their place. */
  private readonly unreadable = new Map<string, number>();

  constructor(
    private readonly records: Records,
    private readonly secrets: Secrets,
  ) {}

  find(key: string, epoch: number): StoredRecord | undefined {
    const record = this.records.find(key, epoch);
    const restored = record && this.restore(record);
    if (record && !restored) this.unreadable.set(key, record.id);
    return restored;
  }

  add(key: string | null, parts: KeyParts, outcome: Outcome, from: Provenance): Promise<StoredRecord> {
    const tags = new Set<string>();
    const result = this.secrets.hide(outcome.result, tags);
    // In a stream a secret may be split between events, so such a reply is stored without its original form.
    if (tags.size > 0 && 'wire' in result && result.wire?.stream) result.wire = undefined;
    const kept = tags.size > 0 ? { ...outcome, result, hidden: [...tags] } : outcome;
    const replaces = key === null ? undefined : this.unreadable.get(key);
    // Only another process's answer can hold a secret that is unknown here.
    const restored = (record: StoredRecord): StoredRecord => this.restore(record) ?? { ...record, ...outcome };
    return this.records.add(key, this.hideRequest(parts), kept, from, replaces).then(restored);
  }

  private hideRequest(parts: KeyParts): KeyParts {
    if (!this.secrets.areIn(parts.request) && !parts.request.includes('"extra":')) return parts;
    return { ...parts, request: JSON.stringify(this.secrets.hide(withoutCredentials(JSON.parse(parts.request)))) };
  }

  private restore(record: StoredRecord): StoredRecord | undefined {
    if (!record.hidden) return record;
    return this.secrets.canRestore(record.hidden)
      ? { ...record, result: this.secrets.restore(record.result) }
      : undefined;
  }
}
