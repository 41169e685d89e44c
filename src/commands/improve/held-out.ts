// The one test of `improve`: the original against the best that was found, on cases that neither was chosen by.
import { summarise } from '../../analysis/summarise.ts';
import type { Comparison, Summary } from '../../analysis/summary.ts';
import type { RunResult } from '../../run/run-plan.ts';
import { storedTable } from '../../run/stored-table.ts';
import type { StoredRun } from '../../store/runs.ts';

export interface HeldOut {
  run: string;
  /** The figure that decides. */
  by: Summary['ranked_by'];
  /** The best that was found, minus the original. Null where no case has a score for both. */
  gain: Comparison | null;
  /** It is clearly ahead, and reaches the quality floor. */
  better: boolean;
  below_floor: boolean;
  /** The two were timed apart, so latency was given no weight. */
  latency_left_out: boolean;
  scale: number | null;
  errors: Summary['errors'];
}

/** Trials that start within this of each other were timed together. */
const TOGETHER_MS = 100;

/** Whether a quarter of one side's trials began before any of the other's, as when an earlier run left them in the cache. */
function wereTimedApart(run: StoredRun): boolean {
  const times = new Map(run.header.harnesses.map(({ id }) => [id, [] as number[]]));
  for (const { harness, recorded, latencyMs } of run.trials())
    if (recorded) times.get(harness)?.push(recorded[1] - (latencyMs ?? 0));
  const [a = [], b = []] = [...times.values()].map((some) => some.sort((x, y) => x - y));
  const isEarlier = (one: number[], other: number[]): boolean =>
    (one[Math.floor(one.length / 4)] ?? Infinity) + TOGETHER_MS < (other[0] ?? -Infinity);
  return isEarlier(a, b) || isEarlier(b, a);
}

export function heldOutResult({ run, summary: asRun }: RunResult): HeldOut {
  const { weights } = asRun.composite;
  // A provider's speed changes by the hour, which would pass for a gain.
  const isLatencyLeftOut = weights.latency > 0 && weights.latency < 1 && wereTimedApart(run);
  let summary = asRun;
  if (isLatencyLeftOut) {
    const { table, footer } = storedTable(run);
    summary = summarise(table, footer, { composite: { ...weights, latency: 0 } });
  }
  const found = summary.harnesses.find(({ id }) => id !== summary.baseline);
  const gain = found?.vs_baseline ?? null;
  return {
    run: summary.run,
    by: summary.ranked_by,
    gain,
    better: found !== undefined && summary.winner === found.id,
    below_floor: found?.below_floor ?? false,
    latency_left_out: isLatencyLeftOut,
    scale: summary.scale,
    errors: summary.errors,
  };
}
