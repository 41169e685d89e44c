// Splits the cases three ways, so that no proposal is scored on a case that it was made from.

import { groupBy } from '../../analysis/groups.ts';
import type { CaseList } from '../../datasets/list.ts';
import { UsageError } from '../../system/errors.ts';
import { digest } from '../../system/hash.ts';
import { counted } from '../../text/wording.ts';

const FEWEST_CASES = 20;
const HELD_OUT_SHARE_OF_CASES = 0.4;
const STUDY_SHARE_OF_CASES = 0.2;
const MOST_STUDIED = 40;

export interface Split {
  /** Proposers read these, with their gold answers. */
  study: CaseList;
  /** The races choose on these. */
  race: CaseList;
  /** Only the last test runs these. */
  heldOut: CaseList;
}

/** By a digest of what a harness sees, so that the split is the same in any order, and copies of a case stay together. */
export function split(cases: CaseList): Split {
  const digests = Array.from(cases, ({ fields: { id, tags: _, ...input } }) =>
    digest(JSON.stringify(Object.keys(input).length > 0 ? input : [id])),
  );
  const groups = [...groupBy([...digests.keys()], (index) => digests[index] as string)]
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(([, indices]) => indices);
  if (groups.length < FEWEST_CASES) {
    throw new UsageError({
      message: `\`improve\` keeps some cases back to test on, and ${counted(groups.length, 'different case')} ${groups.length === 1 ? 'is' : 'are'} too few for that`,
      fix: `Give it ${FEWEST_CASES} at the least. It takes a few hundred to show a gain of 0.1.`,
    });
  }
  const listOf = (some: number[][]): CaseList => cases.pick(some.flat());
  const heldOut = Math.round(HELD_OUT_SHARE_OF_CASES * groups.length);
  const studied = Math.min(MOST_STUDIED, Math.round(STUDY_SHARE_OF_CASES * groups.length));
  return {
    heldOut: listOf(groups.slice(0, heldOut)),
    race: listOf(groups.slice(heldOut, -studied)),
    study: listOf(groups.slice(-studied)),
  };
}
