// What changing one thing does: along a matrix axis, by leaving a piece out, and up a staircase.
import type { Series } from '../stats/interval.ts';
import { pool, tidy } from '../stats/sample.ts';
import { compare } from './comparison.ts';
import { groupBy, sumOf } from './groups.ts';
import { type Figures, type HarnessTrials, hasScores } from './harness-trials.ts';
import type { Method, SeriesName } from './method.ts';
import { addUse, type SnapshotUse } from './snapshots.ts';
import type { Ablation, Comparison, Summary, Sweep } from './summary.ts';

interface Axis {
  name: string;
  labelOf(variant: HarnessTrials): string;
}

type Means = Record<'quality' | 'tokens' | 'composite', number | null>;
type Pair = [HarnessTrials, HarnessTrials];

const HARNESS_AXIS: Axis = { name: 'harness', labelOf: ({ info }) => info.name };

const axisOf = (name: string): Axis => ({ name, labelOf: ({ info }) => info.axes[name] as string });

function meansOf(variants: HarnessTrials[]): Means {
  const mean = (figure: keyof Means): number | null => {
    const total = sumOf(variants, (variant) => variant[figure]?.sample.mean ?? NaN) / variants.length;
    return Number.isNaN(total) ? null : tidy(total);
  };
  return { quality: mean('quality'), tokens: mean('tokens'), composite: mean('composite') };
}

/** Variants share calls, so their trials are not independent: they count as one harness, trial by trial. */
function pooled(variants: HarnessTrials[]): Figures {
  const scores = pool(variants.map(({ quality }) => quality.sample));
  const of = (figure: SeriesName): Series | undefined => {
    const samples = variants.flatMap((variant) => variant[figure]?.sample ?? []);
    const first = variants[0]?.[figure];
    if (!first || samples.length < variants.length) return undefined;
    const padding = first.padding && { scores, weight: first.padding.weight };
    return { sample: figure === 'quality' ? scores : pool(samples), range: first.range, padding };
  };
  const [quality, latency] = [of('quality') as Series, of('latency')];
  const snapshots: SnapshotUse[] = [];
  for (const use of variants.flatMap((variant) => variant.snapshots)) addUse(snapshots, use);
  return { quality, latency, tokens: of('tokens'), cost: of('cost'), composite: of('composite'), snapshots };
}

/** What the variant is, apart from its place on these axes. */
function restOf({ info }: HarnessTrials, ...axes: Axis[]): string {
  const others = Object.entries(info.axes).filter(([name]) => !axes.some((axis) => axis.name === name));
  return JSON.stringify([axes.includes(HARNESS_AXIS) ? '' : info.name, others]);
}

function effectOf(variants: HarnessTrials[], axis: Axis, among: number, method: Method): Sweep['effects'][number] {
  const scored = variants.filter(hasScores);
  const blocks = [...groupBy(scored, (variant) => restOf(variant, axis)).values()].map(
    (block) => new Map(block.map((variant) => [axis.labelOf(variant), variant])),
  );
  const labels = [...new Set(variants.map(axis.labelOf))];
  const scoredLabels = new Set(scored.map(axis.labelOf));
  const first = labels.find((label) => scoredLabels.has(label)) as string;
  const at = (label: string, within: typeof blocks): HarnessTrials[] =>
    within.flatMap((block) => block.get(label) ?? []);
  const effects = labels.map((label): Comparison | null => {
    const matched = blocks.filter((block) => block.has(label) && block.has(first));
    if (label === first || !matched.length) return null;
    // A single pair may be shown elsewhere in the report too, and must get the same verdict there.
    const level = matched.length === 1 ? method : { ...method, comparisons: among };
    return compare(pooled(at(label, matched)), pooled(at(first, matched)), first, level);
  });
  const firstMeans = effects.find((effect) => effect)?.against_means;
  return {
    axis: axis.name,
    levels: labels.map((label, index) => {
      const effect = effects[index] ?? null;
      const compared = label === first ? firstMeans : effect?.means;
      const { quality, tokens, composite } = compared ?? meansOf(at(label, blocks));
      return { label, scored: scoredLabels.has(label), quality, tokens, composite, effect };
    }),
  };
}

function gridOf(
  variants: HarnessTrials[],
  ranked: Set<HarnessTrials>,
  down: Axis,
  across: Axis,
): Sweep['grids'][number] {
  const [rows, columns] = [down, across].map((axis) => [...new Set(variants.map(axis.labelOf))]) as [
    string[],
    string[],
  ];
  const cellOf = (variant: HarnessTrials): string => JSON.stringify([down.labelOf(variant), across.labelOf(variant)]);
  const usable = variants.filter((variant) => ranked.has(variant));
  const filled = new Set(usable.map(cellOf)).size;
  // After `exclude`, a cell's plain mean would also show which levels of the other axes it was run with.
  const blocks = [...groupBy(usable, (variant) => restOf(variant, down, across)).values()];
  const inEveryCell = blocks.filter((block) => block.length === filled).flat();
  const cells = groupBy(inEveryCell.length ? inEveryCell : usable, cellOf);
  const meansAt = (row: string, column: string): Means | null => {
    const cell = cells.get(JSON.stringify([row, column]));
    return cell ? meansOf(cell) : null;
  };
  return {
    row_axis: down.name,
    column_axis: across.name,
    rows,
    columns,
    cells: rows.map((row) => columns.map((column) => meansAt(row, column))),
  };
}

export function sweepsOf(harnesses: HarnessTrials[], ranked: HarnessTrials[], method: Method): Sweep[] {
  const isRanked = new Set(ranked);
  /** The effects of `own`, and a grid for each of them with each other one and with each of `beside`. */
  const sweepOf = (harness: string | null, family: HarnessTrials[], own: string[], beside: Axis[]): Sweep[] => {
    const levels = (axis: Axis): number => new Set(family.map(axis.labelOf)).size;
    const varied = (axis: Axis): boolean => levels(axis) > 1;
    const axes = own.map(axisOf).filter(varied);
    if (!axes.length || !family.some(hasScores)) return [];
    const among = sumOf(axes, (axis) => levels(axis) - 1);
    const grids = axes.flatMap((axis, index) =>
      [...beside.filter(varied), ...axes.slice(0, index)].map((other) => gridOf(family, isRanked, other, axis)),
    );
    return [{ harness, effects: axes.map((axis) => effectOf(family, axis, among, method)), grids }];
  };
  const variants = harnesses.filter(({ info }) => !info.ablation);
  const families = groupBy(variants, ({ info }) => info.name);
  const axesOf = (among: HarnessTrials[]): string[] =>
    Object.keys(among[0]?.info.axes ?? {}).filter((axis) => among.every(({ info }) => Object.hasOwn(info.axes, axis)));
  const shared = families.size > 1 ? axesOf(variants) : [];
  return [
    ...sweepOf(null, variants, shared, [HARNESS_AXIS]),
    ...[...families].flatMap(([name, family]) => {
      const own = axesOf(family).filter((axis) => !shared.includes(axis));
      return sweepOf(name, family, own, shared.map(axisOf));
    }),
  ];
}

/** Each harness with the other that it names, where that one was run. */
function pairsOf(harnesses: HarnessTrials[], otherOf: (of: HarnessTrials) => string | undefined): Pair[] {
  const byId = new Map<string | undefined, HarnessTrials>(harnesses.map((each) => [each.info.id, each]));
  return harnesses.flatMap((harness): Pair[] => {
    const other = byId.get(otherOf(harness));
    return other ? [[harness, other]] : [];
  });
}

export function ablationsOf(harnesses: HarnessTrials[], method: Method): Ablation[] {
  const pairs = pairsOf(harnesses, ({ info }) => info.ablation?.of);
  return pairs.flatMap(([without, full]) => {
    const gain = compare(full, without, without.info.id, method);
    if (!gain) return [];
    const added = gain.tokens?.delta ?? 0;
    const perThousand = added > 0 ? tidy((gain.quality.delta / added) * 1000) : null;
    return { harness: full.info.id, piece: without.info.ablation?.label ?? '', gain, gain_per_1k_tokens: perThousand };
  });
}

export function staircaseOf(harnesses: HarnessTrials[], method: Method): Summary['staircase'] {
  const pairs = pairsOf(harnesses, ({ info }) => (info.ablation ? undefined : info.vs));
  return pairs.flatMap(([step, before]) => {
    const gain = compare(step, before, before.info.id, method);
    return gain ? { harness: step.info.id, gain } : [];
  });
}
