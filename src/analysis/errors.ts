import type { Contestant } from './contestant.ts';
import { groupBy, sumOf } from './groups.ts';
import type { ErrorGroup } from './summary.ts';

/** The trials that have no score, by cause, the commonest first. */
export function errorsOf(contestants: Contestant[]): ErrorGroup[] {
  const errors = contestants.flatMap(({ info, errors }) =>
    errors.map(({ outcome: { cause = 'unknown', message = '' }, count }) => ({ id: info.id, cause, message, count })),
  );
  const commonestFirst = (key: 'cause' | 'message', among: typeof errors) =>
    [...groupBy(among, (error) => error[key])]
      .map(([name, group]) => ({ name, group, count: sumOf(group, (error) => error.count) }))
      .sort((a, b) => b.count - a.count);
  return commonestFirst('cause', errors).map(({ name, group, count }) => ({
    cause: name,
    count,
    message: commonestFirst('message', group)[0]?.name ?? '',
    harnesses: [...new Set(group.map(({ id }) => id))],
  }));
}
