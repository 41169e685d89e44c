// Which harness of the base each harness is to be compared with, where names and matrix axes may have changed.
import { groupBy } from '../../analysis/groups.ts';
import type { Variant } from '../../plan/plan.ts';
import type { HarnessInfo } from '../../results/run.ts';
import type { Pair } from './stage.ts';

export interface Pairing {
  /** The base's version of each harness, by the harness's id. One that gained an axis is the base of all its variants. */
  baseOf: Map<string, Variant>;
  /** The base's harnesses that became none of today's. */
  removed: Variant[];
  /** The new name of each harness that has one, by its old name. */
  renamed: Map<string, string>;
  /** For a harness without a base: the removed ones that it may have come from. With none, it is simply new. */
  possibleBases(candidate: Variant): Variant[];
}

const idOf = ({ info }: Variant): string => info.id;

function fingerprintsByName(variants: Variant[]): Map<string, string> {
  const byName = groupBy(variants, ({ info }) => info.name);
  return new Map(Array.from(byName, ([name, all]) => [name, all.map(({ info }) => info.fingerprint).join()]));
}

/** Today's name of each harness that was renamed: the one that does the same, or else the only one that is left. */
function renames(before: Map<string, string>, after: Map<string, string>): Map<string, string> {
  const gone = [...before.keys()].filter((name) => !after.has(name));
  const added = new Set([...after.keys()].filter((name) => !before.has(name)));
  const byFingerprints = groupBy([...added], (name) => after.get(name) as string);
  const renamed = new Map<string, string>();
  for (const name of gone) {
    const same = byFingerprints.get(before.get(name) as string)?.shift();
    if (same === undefined) continue;
    renamed.set(name, same);
    added.delete(same);
  }
  const left = gone.filter((name) => !renamed.has(name));
  if (left.length === 1 && added.size === 1) renamed.set(...([...left, ...added] as [string, string]));
  return renamed;
}

/** What two variants of one harness must have in common to be paired, tried in turn. `axes` are those of both. */
const LIKENESSES: ((info: HarnessInfo, axes: string[]) => unknown)[] = [
  // An axis was added or dropped.
  (info, axes) => axes.map((axis) => info.axes[axis]),
  // An axis was renamed.
  (info) => Object.values(info.axes),
  // A value was renamed.
  (info) => info.fingerprint,
  // Only one is left.
  () => null,
];

/** Pairs the variants of one harness whose ids differ. Gives the base's that are left over. */
function pairVariants(gone: Variant[], added: Variant[], baseOf: Pairing['baseOf']): Variant[] {
  const axes = Object.keys(gone[0]?.info.axes ?? {}).filter((axis) => Object.hasOwn(added[0]?.info.axes ?? {}, axis));
  return LIKENESSES.reduce((left, likeness) => {
    const keyOf = ({ info }: Variant): string => JSON.stringify([info.ablation?.label, likeness(info, axes)]);
    const alike = groupBy(left, keyOf);
    const paired = new Set<Variant>();
    for (const candidate of added.filter((variant) => !baseOf.has(idOf(variant)))) {
      const [only, another] = alike.get(keyOf(candidate)) ?? [];
      if (!only || another) continue;
      baseOf.set(idOf(candidate), only);
      paired.add(only);
    }
    return left.filter((variant) => !paired.has(variant));
  }, gone);
}

export function pairHarnesses(base: Variant[], candidates: Variant[]): Pairing {
  const ids = new Set(candidates.map(idOf));
  const baseOf = new Map(base.filter((variant) => ids.has(idOf(variant))).map((variant) => [idOf(variant), variant]));
  const today = fingerprintsByName(candidates);
  const renamed = renames(fingerprintsByName(base), today);
  const gone = groupBy(
    base.filter((variant) => !ids.has(idOf(variant))),
    ({ info }) => renamed.get(info.name) ?? info.name,
  );
  const added = groupBy(candidates, ({ info }) => info.name);
  for (const [name, variants] of gone) gone.set(name, pairVariants(variants, added.get(name) ?? [], baseOf));

  const ofRemovedHarnesses = [...gone].flatMap(([name, variants]) => (today.has(name) ? [] : variants));
  const possibleBases = ({ info }: Variant): Variant[] => [...(gone.get(info.name) ?? []), ...ofRemovedHarnesses];
  return { baseOf, removed: [...gone.values()].flat(), renamed, possibleBases };
}

/**
 * Where this is equal, two variants ask for the very same records, so there is no need to fetch them.
 * A step may pick its model by name, and a price can trip a gate.
 */
function callSignature({ info, models, gates }: Variant, withPrices: boolean): string {
  const named = models.map(({ name, settings }) => [name, (withPrices || gates?.cost !== undefined) && settings.price]);
  return JSON.stringify([info.fingerprint, named]);
}

/** The harnesses that have a base, and may behave differently from it. */
export function editedPairs(variants: Variant[], { baseOf }: Pairing, withPrices: boolean): Pair[] {
  return variants.flatMap((candidate) => {
    const base = baseOf.get(idOf(candidate));
    const differs = base && callSignature(base, withPrices) !== callSignature(candidate, withPrices);
    return differs ? { id: idOf(candidate), base, candidate } : [];
  });
}
