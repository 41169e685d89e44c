// Ways in which the run itself is a poor measurement.
import type { Finding } from '../../results/run.ts';
import { shellWord } from '../../text/shell.ts';
import { asName, counted, duration, listedNames, score, weighting } from '../../text/wording.ts';
import { meanComposite, SPENDS, type Weights } from '../composite.ts';
import { sumOf } from '../groups.ts';
import type { HarnessTrials } from '../harness-trials.ts';
import { snapshotFindings } from '../snapshots.ts';
import { type Evidence, idsOf } from './evidence.ts';

const NEARBY_WEIGHT = 0.1;
const SAME_TIME_MS = 3_600_000;

export function changedModels({ header, harnesses }: Evidence): Finding[] {
  return snapshotFindings(harnesses, `harnessbench run ${shellWord(header.spec)}`);
}

/** Silent where the floor moved no harness down. */
export function belowFloor({ header, summary }: Evidence): Finding[] {
  const composites = summary.harnesses.flatMap(({ rank, below_floor, composite }) =>
    rank && !below_floor ? (composite?.mean ?? Infinity) : [],
  );
  const lowest = composites.length ? Math.min(...composites) : -Infinity;
  const ids = summary.harnesses
    .filter(({ below_floor, composite }) => below_floor && (composite?.mean ?? 0) >= lowest)
    .map(({ id }) => id);
  if (!ids.length) return [];
  const source = header.composite.minQuality === undefined ? 'half the best quality' : 'the spec’s floor';
  const message =
    `The quality of ${listedNames(ids)} is under ${score(summary.composite.min_quality, summary.scale)}, ${source}. ` +
    'Such a harness ranks after the others and cannot win, however cheap it is. `composite.min_quality` sets the floor.';
  return [{ code: 'below-quality-floor', message, harnesses: ids }];
}

export function uncountedTrials({ harnesses }: Evidence): Finding[] {
  const lacking = harnesses.filter(({ uncounted, tokens }) => uncounted && tokens);
  if (!lacking.length) return [];
  const ids = idsOf(lacking);
  const trials = sumOf(lacking, ({ uncounted }) => uncounted);
  const message =
    `${counted(trials, 'trial')} of ${listedNames(ids)} reported no tokens. Each counts as spending the mean of its ` +
    'harness’s other trials. Have the agent return `usage: { input, output }`, also when it fails.';
  return [{ code: 'uncounted-trials', message, harnesses: ids }];
}

export function unevenCases({ header, harnesses, ranked, summary }: Evidence): Finding[] {
  if (harnesses.every(({ quality }) => quality.sample.cases === header.cases)) return [];
  const hasCase = ({ quality }: HarnessTrials, index: number): boolean =>
    !Number.isNaN(quality.sample.caseMeans[index]);
  let seen = 0;
  for (let index = 0; index < header.cases; index++) if (harnesses.some((each) => hasCase(each, index))) seen++;
  const ids = idsOf(harnesses.filter(({ quality }) => quality.sample.cases < seen));
  if (!ids.length) return [];
  const unranked = idsOf(harnesses).filter((id) => !idsOf(ranked).includes(id));
  const leftOut = unranked.length ? `Too few are left to rank ${listedNames(unranked)}. ` : '';
  const message =
    `Some cases have no score for ${listedNames(ids)}. ${leftOut}Ranks and means use only the ` +
    `${counted(summary.shared_cases, 'case')} that all ranked harnesses have. ` +
    'Run again to fill the gaps: finished calls are not paid for twice.';
  return [{ code: 'uneven-cases', message, harnesses: ids }];
}

export function unknownSpend({ ranked }: Evidence): Finding[] {
  const lacking = ranked.filter(({ composite }) => !composite);
  if (!lacking.length) return [];
  const ids = idsOf(lacking);
  if (lacking.some(({ info }) => info.graph.length === 0)) {
    const message =
      `Without the tokens, latency and cost of ${listedNames(ids)} there is no composite, so ranks go by quality. ` +
      'A logged output has none of these: give the composite’s whole weight to quality.';
    return [{ code: 'unknown-tokens', message, harnesses: ids }];
  }
  const crashed = lacking.some(({ scored }) => scored.some(({ outcome }) => outcome.flags?.includes('crashed')));
  const usage = crashed
    ? 'An agent that crashes reports no usage: have it catch the error and return `usage: { input, output }`.'
    : 'Have the agent return `usage: { input, output }`.';
  const [code, figure, advice] = lacking.some(({ tokens }) => !tokens)
    ? ['unknown-tokens', 'Tokens are', usage]
    : ['unknown-cost', 'The cost is', 'Give each model a `price`.'];
  const message = `${figure} unknown for ${listedNames(ids)}, which leaves no composite: ranks go by quality. ${advice}`;
  return [{ code, message, harnesses: ids }];
}

/** Tries each move of ten points between two of the weights in use. */
export function weightSensitivity({ ranked, summary }: Evidence): Finding[] {
  const harnesses = ranked.filter(({ quality }) => quality.sample.mean >= summary.composite.min_quality);
  const { weights, anchors } = summary.composite;
  const used = (['quality', ...SPENDS] as const).filter((part) => weights[part] > 0);
  const leaderAt = harnesses.findIndex(({ info }) => info.id === summary.harnesses[0]?.id);
  if (summary.ranked_by !== 'composite' || harnesses.length < 2 || used.length < 2) return [];

  // A mean composite is linear in the weights, so each harness's mean under each weight alone gives all others.
  const none: Weights = { quality: 0, tokens: 0, latency: 0, cost: 0 };
  const alone = harnesses.map((harness) => used.map((part) => meanComposite(harness, { ...none, [part]: 1 }, anchors)));
  const upsets = new Map<string, Weights>();
  for (const from of used) {
    for (const to of used.filter((part) => part !== from)) {
      const moved = Math.min(NEARBY_WEIGHT, weights[from]);
      const nearby = { ...weights, [from]: weights[from] - moved, [to]: weights[to] + moved };
      const totals = alone.map((means) =>
        sumOf([...used.entries()], ([at, part]) => nearby[part] * (means[at] as number)),
      );
      const best = Math.max(...totals);
      const { id } = (harnesses[totals.indexOf(best)] as HarnessTrials).info;
      if (best > (totals[leaderAt] as number) + 1e-9 && !upsets.has(id)) upsets.set(id, nearby);
    }
  }
  if (!upsets.size) return [];
  const leader = (harnesses[leaderAt] as HarnessTrials).info.id;
  const changes = [...upsets].map(([id, nearby]) => `${asName(id)} leads at ${weighting(nearby)}`).join('; ');
  const message =
    `First place depends on the composite’s weights: ${asName(leader)} leads now, but ${changes}. ` +
    'Set `composite` to what you value; `harnessbench report --composite` re-ranks with no calls.';
  return [{ code: 'weight-sensitive', message, harnesses: [leader, ...upsets.keys()] }];
}

export function identicalRepeats({ harnesses }: Evidence): Finding[] {
  const ids = idsOf(
    harnesses.filter(
      ({ quality, tokens }) => quality.sample.variance === 0 && tokens?.sample.variance === 0 && tokens.sample.mean > 0,
    ),
  );
  if (!ids.length) return [];
  const message =
    `Every repeat of ${listedNames(ids)} had the same score and tokens on every case, so repeats add no ` +
    'evidence. Spend on more cases instead. If the model should vary, look for a fixed `seed` or a low `temperature`.';
  return [{ code: 'identical-repeats', message, harnesses: ids }];
}

export function recordedApart({ harnesses, summary }: Evidence): Finding[] {
  const times = harnesses
    .filter(({ columns }) => columns.recorded.trials)
    .map(({ info, columns: { recorded } }) => ({ id: info.id, ms: (recorded.seconds / recorded.trials) * 1000 }))
    .sort((a, b) => a.ms - b.ms);
  const [oldest, newest] = [times[0], times.at(-1)];
  if (!oldest || !newest || newest.ms - oldest.ms <= SAME_TIME_MS || !summary.composite.weights.latency) return [];
  const gap = newest.ms - oldest.ms;
  const days = Math.round(gap / 86_400_000);
  const message =
    `The calls of ${asName(oldest.id)} were recorded about ${days > 1 ? `${days} days` : duration(gap)} before those of ` +
    `${asName(newest.id)}, so their latencies also reflect the provider’s load at each time. ` +
    'Run with `--fresh` to time them side by side, or give latency no weight.';
  return [{ code: 'latencies-recorded-apart', message, harnesses: [oldest.id, newest.id] }];
}
