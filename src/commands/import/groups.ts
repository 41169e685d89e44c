import { groupBy } from '../../analysis/groups.ts';

/** The items whose keys are equal as JSON, in order of first appearance. */
export function groupsOf<T>(items: T[], keyOf: (item: T) => unknown): [T, ...T[]][] {
  return [...groupBy(items, (item) => JSON.stringify(keyOf(item))).values()] as [T, ...T[]][];
}
