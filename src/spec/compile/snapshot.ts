import type { JsonObject } from '../../language/json.ts';
import type { SpecSnapshot } from '../../plan/plan.ts';
import { type Bytes, bufferOf, indexIn } from '../../system/bytes.ts';
import { mapTextsAndKeys, redact } from '../../system/redact.ts';
import { Secrets } from '../../system/secrets.ts';
import type { Compilation } from './context.ts';

/** The spec and its files with every credential blanked. The files are handed over, so that none is held twice. */
export function snapshotOf(written: Record<string, unknown>, { files }: Compilation, secrets: string[]): SpecSnapshot {
  const clean = (bytes: Bytes): Bytes => {
    // UTF-16 is the other encoding that a spec may be saved in.
    const encoding = (['latin1', 'utf16le'] as const).find((name) =>
      secrets.some((secret) => indexIn(bytes, Buffer.from(secret, name)) >= 0),
    );
    return encoding ? Buffer.from(redact(bufferOf(bytes).toString(encoding), secrets), encoding) : bytes;
  };
  const hider = new Secrets(secrets);
  const kept = new Map([...files.read].map(([path, bytes]) => [path, clean(bytes)]));
  files.read.clear();
  return {
    resolved: mapTextsAndKeys(written as JsonObject, (text) => redact(text, secrets)),
    hideKeys: (value) => hider.hideKeys(value),
    files: kept,
    outdatedCode: (options) => files.fingerprints.outdated(options),
    codeTouchedSince: (time) => files.fingerprints.touchedSince(time),
    projectFiles: () => files.fingerprints.projectFiles(files.specFolder),
    fingerprints: files.fingerprints.digests(),
    // Worked out on demand, since a large project has many files.
    get code() {
      return files.digestsOfCode();
    },
  };
}
