import { type Position, type Problem, UsageError } from '../system/errors.ts';
import { suggest } from '../text/suggest.ts';
import type { Case } from './case.ts';

export interface CaseFilter {
  ids?: string[];
  /** A case needs any one of them. */
  tags?: string[];
  /** Applied last. */
  limit?: number;
}

/** Cases in the dataset's order. Each is decoded on demand, so know one by its id and not by its identity. */
export class CaseList {
  constructor(
    readonly length: number,
    readonly at: (index: number) => Case,
    /** Slow, so for messages only. A selection has none. */
    readonly positionOf?: (index: number) => Position | undefined,
  ) {}

  *[Symbol.iterator](): Generator<Case, void> {
    for (let index = 0; index < this.length; index++) yield this.at(index);
  }

  /** The cases at these indices, in that order. */
  pick(indices: readonly number[]): CaseList {
    return new CaseList(indices.length, (index) => this.at(indices[index] ?? -1));
  }

  select({ ids = [], tags = [], limit = this.length }: CaseFilter): CaseList {
    if (limit < 1) throw new UsageError({ message: `--limit ${limit} leaves no case.`, fix: 'Use 1 or more.' });
    const kept = ids.length + tags.length > 0 ? this.#matching(ids, tags) : undefined;
    const length = Math.min(limit, kept?.length ?? this.length);
    return new CaseList(length, (index) => this.at(index >= length ? -1 : kept ? (kept[index] ?? -1) : index));
  }

  #matching(ids: string[], tags: string[]): number[] {
    const wanted = new Set(ids);
    const knownIds = new Set<string>();
    const knownTags = new Set<string>();
    const kept: number[] = [];
    for (let index = 0; index < this.length; index++) {
      const item = this.at(index);
      if (wanted.size > 0) knownIds.add(item.id);
      for (const tag of item.tags ?? []) knownTags.add(tag);
      const hasTag = tags.length === 0 || tags.some((tag) => item.tags?.includes(tag));
      if (hasTag && (wanted.size === 0 || wanted.has(item.id))) kept.push(index);
    }
    const problems = [...unknown('id', ids, knownIds), ...unknown('tag', tags, knownTags)];
    if (problems.length > 0) throw new UsageError(problems);
    if (kept.length > 0) return kept;
    throw new UsageError({
      message: 'None of the cases that --case names has a tag that --tag names.',
      fix: 'Leave out one of the two.',
    });
  }
}

function unknown(kind: string, names: string[], known: Set<string>): Problem[] {
  return names
    .filter((name) => !known.has(name))
    .map((name) => ({
      message: `No case has the ${kind} \`${name}\`.`,
      fix: known.size > 0 ? suggest(name, known) : 'The cases have no tags; add a `tags` column.',
    }));
}
