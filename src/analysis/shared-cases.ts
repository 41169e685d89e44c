import { mapSeries, type Series } from '../stats/interval.ts';
import { pickCases } from '../stats/sample.ts';
import type { TrialTable } from './table.ts';

/** The cases that two runs have in common, with the place of each in either run. */
export function sharedCases(a: TrialTable, b: TrialTable): { ids: string[]; first: number[]; second: number[] } {
  const placeInB = new Map(b.caseIds.map((id, index) => [id, index]));
  const shared = { ids: [] as string[], first: [] as number[], second: [] as number[] };
  for (const [index, id] of a.caseIds.entries()) {
    const other = placeInB.get(id);
    if (id === undefined || other === undefined) continue;
    shared.ids.push(id);
    shared.first.push(index);
    shared.second.push(other);
  }
  return shared;
}

export function onCases(series: Series, cases: readonly number[]): Series {
  return mapSeries(series, (sample) => pickCases(sample, cases));
}
