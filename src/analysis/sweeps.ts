// What changing one thing does: along a matrix axis, by leaving a piece out, and up a staircase.
import type { Series } from '../stats/interval.ts';
import { pool, tidy } from '../stats/sample.ts';
import { compare } from './comparison.ts';
import { type Contestant, type Figures, hasScores } from './contestant.ts';
import { groupBy, sumOf } from './groups.ts';
import type { Ablation, Comparison, Summary, Sweep } from './summary.ts';

interface Axis {
  name: string;
  labelOf(variant: Contestant): string;
}

type Means = Record<'quality' | 'tokens' | 'composite', number | null>;
type Pair = [Contestant, Contestant];

const HARNESS_AXIS: Axis = { name: 'harness', labelOf: ({ info }) => info.name };

const axisOf = (name: string): Axis => ({ name, labelOf: ({ info }) => info.axes[name] as string });

function meansOf(variants: Contestant[]): Means {
  const mean = (figure: keyof Means): number | null => {
    const total = sumOf(variants, (variant) => variant[figure]?.sample.mean ?? NaN) / variants.length;
    return Number.isNaN(total) ? null : tidy(total);
  };
  return { quality: mean('quality'), tokens: mean('tokens'), composite: mean('composite') };
}

/** Variants share calls, so their trials are not independent: they count as one harness, trial by trial. */
function pooled(variants: Contestant[]): Figures {
  const scores = pool(variants.map(({ quality }) => quality.sample));
  const of = (figure: keyof Figures): Series | undefined => {
    const samples = variants.flatMap((variant) => variant[figure]?.sample ?? []);
    const first = variants[0]?.[figure];
    if (!first || samples.length < variants.length) return undefined;
    const padding = first.padding && { scores, weight: first.padding.weight };
    return { sample: figure === 'quality' ? scores : pool(samples), range: first.range, padding };
  };
  const [quality, latency] = [of('quality') as Series, of('latency') as Series];
  return { quality, latency, tokens: of('tokens'), cost: of('cost'), composite: of('composite') };
}

function effectOf(variants: Contestant[], axis: Axis, among: number): Sweep['effects'][number] {
  const restOf = ({ info }: Contestant): string => JSON.stringify([info.name, { ...info.axes, [axis.name]: '' }]);
  const blocks = [...groupBy(variants, restOf).values()].map(
    (block) => new Map(block.map((variant) => [axis.labelOf(variant), variant])),
  );
  const labels = [...new Set(variants.map(axis.labelOf))];
  const first = labels[0] as string;
  const at = (label: string, within: typeof blocks): Contestant[] => within.flatMap((block) => block.get(label) ?? []);
  // After `exclude`, a level's plain mean would also show which other levels it was run with.
  const whole = blocks.filter((block) => block.size === labels.length);
  const effect = (label: string): Comparison | null => {
    const matched = blocks.filter((block) => block.has(label) && block.has(first));
    if (label === first || !matched.length) return null;
    return compare(pooled(at(label, matched)), pooled(at(first, matched)), first, among);
  };
  return {
    axis: axis.name,
    levels: labels.map((label) => ({
      label,
      ...meansOf(at(label, whole.length ? whole : blocks)),
      effect: effect(label),
    })),
  };
}

function gridOf(variants: Contestant[], down: Axis, across: Axis): Sweep['grids'][number] {
  const rows = groupBy(variants, down.labelOf);
  const columns = [...new Set(variants.map(across.labelOf))];
  return {
    row_axis: down.name,
    column_axis: across.name,
    rows: [...rows.keys()],
    columns,
    cells: [...rows.values()].map((row) => {
      const cells = groupBy(row, across.labelOf);
      return columns.map((label) => (cells.has(label) ? meansOf(cells.get(label) as Contestant[]) : null));
    }),
  };
}

/** The effects of `own`, and a grid for each of them with each other one and with each of `beside`. */
function sweepOf(harness: string | null, variants: Contestant[], own: string[], beside: Axis[]): Sweep[] {
  const levels = (axis: Axis): number => new Set(variants.map(axis.labelOf)).size;
  const varied = (axis: Axis): boolean => levels(axis) > 1;
  const axes = own.map(axisOf).filter(varied);
  if (!axes.length) return [];
  const among = sumOf(axes, (axis) => levels(axis) - 1);
  const grids = axes.flatMap((axis, index) =>
    [...beside.filter(varied), ...axes.slice(0, index)].map((other) => gridOf(variants, other, axis)),
  );
  return [{ harness, effects: axes.map((axis) => effectOf(variants, axis, among)), grids }];
}

export function sweepsOf(contestants: Contestant[]): Sweep[] {
  const variants = contestants.filter((contestant) => hasScores(contestant) && !contestant.info.ablation);
  const families = groupBy(variants, ({ info }) => info.name);
  const axesOf = (among: Contestant[]): string[] =>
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

/** Each contestant with the other that it names, where that one was run. */
function pairsOf(contestants: Contestant[], otherOf: (of: Contestant) => string | undefined): Pair[] {
  const byId = new Map<string | undefined, Contestant>(contestants.map((each) => [each.info.id, each]));
  return contestants.flatMap((contestant): Pair[] => {
    const other = byId.get(otherOf(contestant));
    return other ? [[contestant, other]] : [];
  });
}

export function ablationsOf(contestants: Contestant[]): Ablation[] {
  const pairs = pairsOf(contestants, ({ info }) => info.ablation?.of);
  return pairs.flatMap(([without, full]) => {
    const gain = compare(full, without, without.info.id, pairs.length);
    if (!gain) return [];
    const added = gain.tokens?.delta ?? 0;
    const perThousand = added > 0 ? tidy((gain.quality.delta / added) * 1000) : null;
    return { harness: full.info.id, piece: without.info.ablation?.label ?? '', gain, gain_per_1k_tokens: perThousand };
  });
}

export function staircaseOf(contestants: Contestant[]): Summary['staircase'] {
  const pairs = pairsOf(contestants, ({ info }) => (info.ablation ? undefined : info.vs));
  return pairs.flatMap(([step, before]) => {
    const gain = compare(step, before, before.info.id, pairs.length);
    return gain ? { harness: step.info.id, gain } : [];
  });
}
