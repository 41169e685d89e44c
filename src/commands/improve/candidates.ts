// From proposals to the harnesses that a round races.

import { isDeepStrictEqual } from 'node:util';
import { takingTurns } from '../../analysis/groups.ts';
import { UsageError } from '../../system/errors.ts';
import type { HarnessDraft, Proposal } from './draft.ts';
import type { EditableSpec, NewHarness } from './spec-file.ts';

export interface Candidate extends NewHarness {
  /** What was done to the original to get it, in order. */
  changes: Proposal[];
}

/** One proposal that makes several. Cuts come last, since a rewrite would bring the text back. */
export function combined(proposals: Proposal[]): Proposal[] {
  if (proposals.length === 0) return [];
  const ordered = proposals.toSorted((a, b) => Number(a.kind === 'cut') - Number(b.kind === 'cut'));
  const edit = (draft: HarnessDraft): void => {
    for (const proposal of ordered) proposal.edit(draft);
  };
  const description = ordered.map((part) => part.description).join('; ');
  return [{ kind: 'combined', description, edit, parts: ordered }];
}

const partsOf = (change: Proposal): Proposal[] => change.parts?.flatMap(partsOf) ?? [change];

/** The changes that still show in a candidate. A later one can replace an earlier, as new examples replace the old. */
export function lastingChanges(original: HarnessDraft, { draft, changes }: Candidate): Proposal[] {
  let lasting = changes.flatMap(partsOf);
  for (const change of lasting) {
    const others = lasting.filter((other) => other !== change);
    const without = structuredClone(original);
    for (const other of others) other.edit(without);
    if (isDeepStrictEqual(without, draft)) lasting = others;
  }
  return lasting;
}

export class Candidates {
  private readonly tried: Set<string>;

  constructor(private readonly file: EditableSpec) {
    this.tried = new Set([JSON.stringify(file.original)]);
  }

  /** Up to `most` changes of `best` that are new, and that make a valid harness. */
  async from(best: Candidate, proposals: Proposal[], most: number): Promise<Candidate[]> {
    const candidates: Candidate[] = [];
    // The kinds take turns, so that a small budget still tries each of them.
    for (const proposal of takingTurns(proposals, ({ kind }) => kind)) {
      if (candidates.length >= most) break;
      const draft = structuredClone(best.draft);
      proposal.edit(draft);
      const text = JSON.stringify(draft);
      if (this.tried.has(text)) continue;
      const name = this.file.freeName(`${proposal.kind}-${this.tried.size}`);
      this.tried.add(text);
      const candidate = { name, description: proposal.description, draft, changes: [...best.changes, proposal] };
      try {
        await this.file.load([candidate]);
        candidates.push(candidate);
      } catch (error) {
        if (!(error instanceof UsageError)) throw error;
      }
    }
    return candidates;
  }
}
