import { changedBetween } from '../fingerprint/changes.ts';
import { asText } from '../language/json.ts';
import { attachmentsOf } from '../models/attachments/attachment.ts';
import { keyPartsOf } from '../plan/cache-key.ts';
import type { Call } from '../plan/effects.ts';
import type { Records, StoredCall } from '../store/records.ts';
import { withoutCredentials } from '../system/credentials.ts';
import type { Secrets } from '../system/secrets.ts';
import { listed } from '../text/wording.ts';

const MOST_COMPARED = 400;
const SHOWN = 36;

interface Difference {
  /** Smaller is nearer. */
  distance: number;
  words: string;
}

function textDifference(what: string, was: string, now: string): Difference | undefined {
  if (was === now) return undefined;
  let start = 0;
  while (was[start] === now[start]) start++;
  let end = 0;
  while (end < Math.min(was.length, now.length) - start && was.at(-1 - end) === now.at(-1 - end)) end++;
  const from = Math.max(0, start - SHOWN / 3);
  const excerpt = (text: string): string =>
    JSON.stringify(`${from > 0 ? '…' : ''}${text.slice(from, from + SHOWN)}${text.length > from + SHOWN ? '…' : ''}`);
  return {
    distance: 2 - (start + end) / Math.max(was.length, now.length),
    words: `${what} was ${excerpt(was)} and is now ${excerpt(now)}`,
  };
}

function codeDifference(was: string, now: string): Difference | undefined {
  const changed = was === now ? [] : changedBetween(was, now);
  if (changed.length === 0) return undefined;
  return { distance: 1 - 1 / (1 + changed.length), words: `${listed(changed)} changed, which its code could read` };
}

/** A command's or a tool's identity is mostly a digest, which would tell the reader nothing. */
function settingsDifference(was: string, now: string): Difference | undefined {
  return was === now ? undefined : { distance: 1.5, words: 'its code, its `sources` or its settings changed' };
}

/** A request as named texts, so that a difference can be told by its name. */
function partsOf({ kind, request }: Pick<StoredCall, 'kind' | 'request'>): Map<string, string> {
  const { messages = [], sampling, ...rest } = request as Extract<StoredCall, { kind: 'model' }>['request'];
  const parts = new Map(
    Object.entries({ ...rest, ...sampling }).flatMap(([name, value]) =>
      value === undefined ? [] : [[`\`${name}\``, asText(value)] as const],
    ) as [string, string][],
  );
  const turns = messages.filter(({ role }) => role !== 'system');
  if (kind === 'model')
    parts.set(
      'the system prompt',
      messages.flatMap(({ role, content }) => (role === 'system' ? content : [])).join('\n'),
    );
  for (const [index, { content }] of turns.entries())
    parts.set(index === 0 ? 'the prompt' : `turn ${index + 1}`, content);
  return parts;
}

function filesOf({ kind, request }: Call | StoredCall): string {
  return kind === 'model' ? String(attachmentsOf(request).map(({ digest }) => digest)) : '';
}

const METER = / meter=\S+$/;
const BATCH = / batch$/;

function differences(call: Call, stored: StoredCall): Difference[] {
  const cached = { ...stored, identity: stored.identity.replace(METER, '').replace(BATCH, '') };
  const parts = keyPartsOf(call);
  const [place, gates] = parts.sampleId.place.split('|within');
  const [cachedPlace, cachedGates] = cached.sampleId.place.split('|within');
  const [now, was] = [partsOf(call), partsOf(cached)];
  const found = [...new Set([...now.keys(), ...was.keys()])].map((name) =>
    name === '`workspace`' && was.get(name) !== now.get(name)
      ? { distance: 0.6, words: 'the files in its workspace are not the same' }
      : textDifference(name, was.get(name) ?? '', now.get(name) ?? ''),
  );
  found.push(
    codeDifference(cached.identity, call.target.identity) ??
      (call.kind === 'model'
        ? textDifference('the model, its endpoint or its code', cached.identity, call.target.identity)
        : settingsDifference(cached.identity, call.target.identity)),
  );
  if (cached.sampleId.repeat !== call.sampleId.repeat)
    found.push({
      distance: 0.2,
      words: `it is for repeat ${call.sampleId.repeat}, and each repeat is a sample of its own`,
    });
  if (METER.exec(stored.identity)?.[0] !== METER.exec(parts.identity)?.[0])
    found.push({ distance: 0.9, words: 'its `meter` names other models, or their settings changed' });
  if (BATCH.test(stored.identity) && !BATCH.test(parts.identity))
    found.push({ distance: 0.3, words: 'its cached reply came from a batch, and so has no latency' });
  if (gates !== cachedGates) found.push({ distance: 0.4, words: 'the gates leave it another amount' });
  if (filesOf(call) !== filesOf(cached)) found.push({ distance: 0.6, words: 'an attached file has changed' });
  if (cachedPlace !== place) found.push({ distance: 0.5, words: 'it is for another round, sample or step' });
  return found.filter((difference) => difference !== undefined);
}

/** Gives a function that says how a call differs from the nearest one that is cached for its case. */
export function missExplainer(records: Records, secrets: Secrets): (call: Call) => string {
  const byCase = new Map<string, StoredCall[]>();
  return (missed) => {
    if ('unversioned' in missed.target) return 'its address has no `version`, so each run asks it again';
    // As it would be stored, so that no key is quoted or taken for a difference.
    const request = secrets.hide(withoutCredentials(JSON.parse(keyPartsOf(missed).request)));
    const call = { ...missed, request };
    const cached = byCase.get(call.sampleId.case) ?? records.ofCase(call.sampleId.case, MOST_COMPARED);
    byCase.set(call.sampleId.case, cached);
    const distance = (list: Difference[]): number => list.reduce((sum, difference) => sum + difference.distance, 0);
    const [nearest] = cached
      .filter(({ kind }) => kind === call.kind)
      .map((stored) => differences(call, stored))
      .sort((a, b) => distance(a) - distance(b));
    if (!nearest) return `nothing like it is cached for the case ${call.sampleId.case}`;
    return secrets.hideKeys(
      nearest
        .map(({ words }) => words)
        .slice(0, 3)
        .join('; ') || 'it failed last time, or --fresh asks for a new sample',
    );
  };
}
