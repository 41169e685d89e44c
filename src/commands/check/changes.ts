// What was edited between the base and the spec.
import { basename } from 'node:path';
import { fileChanges, type SpecChange, specChanges } from '../../analysis/spec-changes.ts';
import type { JsonObject } from '../../language/json.ts';
import type { Plan } from '../../plan/plan.ts';
import { digestOfBytes } from '../../system/bytes.ts';
import type { CheckReport } from './report.ts';

function digestsOf({ path, snapshot }: Plan): Record<string, string> {
  const files = [...snapshot.files].filter(([name]) => name !== basename(path));
  // Code has its own digests, in which line ends do not count.
  const digests = [...files.map(([name, bytes]) => [name, digestOfBytes(bytes)] as const), ...snapshot.code];
  return Object.fromEntries(digests.map(([name, id]) => [snapshot.hideKeys(name), id]));
}

/** `renamed` has the new name of each harness by its old one, so that the edits inside it are shown too. */
export function changesOf(
  base: Plan,
  candidate: Plan,
  renamed: Map<string, string>,
): Pick<CheckReport, 'spec_changes' | 'file_changes'> {
  const { resolved } = base.snapshot;
  const harnesses = Object.entries(resolved.harnesses as JsonObject).map(([name, harness]) => [
    renamed.get(name) ?? name,
    harness,
  ]);
  const renames = [...renamed].map(
    ([before, after]): SpecChange => ({ path: `harnesses.${before}`, kind: 'changed', before, after }),
  );
  const before = { ...resolved, harnesses: Object.fromEntries(harnesses) };
  return {
    spec_changes: [...renames, ...specChanges(before, candidate.snapshot.resolved)],
    file_changes: fileChanges(digestsOf(base), digestsOf(candidate)),
  };
}
