import type { CompositeSettings, RunFooter } from '../results/run.ts';
import type { VerdictScope } from '../stats/interval.ts';
import { tidy } from '../stats/sample.ts';
import { compare, estimateOf } from './comparison.ts';
import { anchorsOf, compositeOf, SPENDS, type Weights } from './composite.ts';
import { errorsOf } from './errors.ts';
import { findingsOf } from './findings/index.ts';
import { sumOf } from './groups.ts';
import { countTrials, delivers, type HarnessTrials, harnessesOf, hasScores, type Tally } from './harness-trials.ts';
import { classifierOf } from './labels.ts';
import { methodFor } from './method.ts';
import { countsByName, decisionsOf, isChecklist, isPassFail, meansByName, passesOf, spendOf } from './outcomes.ts';
import { panelOf } from './panel.ts';
import { qualityFloor } from './quality-floor.ts';
import { asRace } from './race.ts';
import { onSharedGround } from './ranked-cases.ts';
import { paretoFront, type RankedHarness, rank, winnerOf } from './ranking.ts';
import { onCases } from './shared-cases.ts';
import type { Comparison, HarnessSummary, Passes, Summary } from './summary.ts';
import { ablationsOf, staircaseOf, sweepsOf } from './sweeps.ts';
import type { TrialTable } from './table.ts';
import { firstTokenMs, meanTurns, stepTokens, usageOf } from './usage.ts';
import { verdictOf } from './verdict.ts';
import { winRatesOf } from './win-rates.ts';

export interface SummaryOptions {
  /** In place of the spec's. They are scaled to sum to 1. */
  composite?: Partial<Weights>;
  /** The id of the harness that the others are set against, in place of the spec's. */
  baseline?: string;
  /** Pinned over the spec's. */
  anchors?: CompositeSettings['anchors'];
  /** Shares of 1. A rubric's other criteria share the rest as before; where all are named, only the ratios count. */
  criterionWeights?: Record<string, number>;
}

function weightsOf(wanted: Partial<Weights> | undefined, own: Weights): Weights {
  const { quality = 0, tokens = 0, latency = 0, cost = 0 } = wanted ?? {};
  const total = quality + tokens + latency + cost;
  if (!total) return own;
  const share = (weight: number): number => tidy(weight / total);
  return { quality: share(quality), tokens: share(tokens), latency: share(latency), cost: share(cost) };
}

/** The means are those of `harness`, which has the shared cases. The counts are those of `whole`, which has all. */
function harnessSummary(
  harness: HarnessTrials,
  whole: HarnessTrials,
  {
    place,
    lift,
    passes,
    scope,
  }: { place?: RankedHarness; lift: Comparison | null; passes: Passes | null; scope: VerdictScope },
): HarnessSummary {
  const { info, scored, quality } = harness;
  const turns = meanTurns(harness);
  return {
    id: info.id,
    name: info.name,
    ...(info.description !== undefined && { description: info.description }),
    axes: info.axes,
    rank: place?.rank ?? null,
    below_floor: place?.belowFloor ?? false,
    possibly_best: place?.possiblyBest ?? false,
    cases: quality.sample.cases,
    trials: {
      scored: whole.quality.sample.trials,
      refused: countTrials(whole, ({ outcome }) => outcome.status !== 'delivered'),
      errors: sumOf(whole.errors, ({ count }) => count),
    },
    quality: estimateOf(quality, scope),
    tokens: estimateOf(harness.tokens, scope),
    latency_ms: estimateOf(harness.latency, scope),
    cost_usd: estimateOf(harness.cost, scope),
    composite: estimateOf(harness.composite, scope),
    calls: scored.length ? tidy(sumOf(scored, ({ calls, share }) => calls * share)) : null,
    usage: usageOf(harness),
    first_token_ms: firstTokenMs(harness),
    criteria: meansByName(scored, ({ outcome }) => outcome.criteria.map(({ name, score }) => [name, score])),
    steps: stepTokens(harness),
    metrics: meansByName(scored, ({ outcome }) => Object.entries(outcome.metrics ?? {})),
    flags: countsByName(whole.scored, ({ outcome }) => outcome.flags ?? []),
    refusals: countsByName(whole.scored, ({ outcome: { status, cause } }) =>
      status === 'delivered' ? [] : [cause ?? status],
    ),
    vs_baseline: lift,
    decisions: decisionsOf(harness),
    passes,
    conversation: turns === null ? null : { turns, user: spendOf([harness.columns.user], whole.quality.sample.trials) },
    setup: spendOf([harness.columns.setup], whole.quality.sample.trials),
  };
}

function criteriaOf(harnesses: HarnessTrials[]): Summary['criteria'] {
  const tallies = harnesses.flatMap(({ scored }) => scored);
  const weightsIn = (some: Tally[]): Record<string, number> =>
    meansByName(some, ({ outcome }) => outcome.criteria.map(({ name, weight }) => [name, weight]));
  // A trial that was rightly refused has all its weight on the decision, which is not what the rubric says.
  const underWholeRubric = tallies.filter(({ outcome }) => !outcome.credited || delivers(outcome));
  const weights = { ...weightsIn(tallies), ...weightsIn(underWholeRubric) };
  return Object.entries(weights).map(([name, weight]) => ({ name, weight }));
}

function tagsOf(table: TrialTable, harnesses: HarnessTrials[], scope: VerdictScope): Summary['tags'] {
  return [...table.tags.keys()].sort().map((tag) => {
    const cases = (table.tags.get(tag) as number[]).toSorted((a, b) => a - b);
    const estimates = harnesses.flatMap(({ info, quality }) => {
      const estimate = estimateOf(onCases(quality, cases), scope);
      return estimate ? [[info.id, estimate] as const] : [];
    });
    return { tag, cases: cases.length, quality: Object.fromEntries(estimates) };
  });
}

/** Everything that a report says of a run, but for the scorecard, which `analyse` adds. */
export function summarise(table: TrialTable, footer: RunFooter | undefined, options: SummaryOptions = {}): Summary {
  const { header } = table;
  const whole = harnessesOf(table, options.criterionWeights);
  const {
    all: harnesses,
    ranked,
    cases: sharedCases,
  } = header.race ? { all: whole, ranked: [], cases: 0 } : onSharedGround(whole);
  const weights = weightsOf(options.composite, header.composite.weights);
  const method = methodFor(header.cases, whole.length - 1, header.scope, weights);
  const pinned = { ...header.composite.anchors, ...options.anchors };
  const anchors = anchorsOf(ranked, pinned);
  for (const harness of harnesses) harness.composite = compositeOf(harness, weights, anchors);

  const best = Math.max(0, ...ranked.map(({ quality }) => quality.sample.mean));
  const floor = tidy(qualityFloor(best, { ...header.composite, weights }));
  const ranking = rank(ranked, floor, method);
  const { baseline: baselineId = header.baseline } = options;
  const baseline = harnesses.find(({ info }) => info.id === baselineId);
  const countsPasses = isPassFail(harnesses) || isChecklist(harnesses);
  const classify = classifierOf(harnesses);
  const summaryOf = (harness: HarnessTrials, place?: RankedHarness): HarnessSummary => {
    const compared = baseline && baseline !== harness && !header.race;
    const lift = compared ? compare(harness, baseline, baselineId, method) : null;
    const [classification, pairwise] = [classify(harness), winRatesOf(harness, method.scope)];
    const row = harnessSummary(harness, whole[harnesses.indexOf(harness)] as HarnessTrials, {
      scope: method.scope,
      place,
      lift,
      passes: countsPasses ? passesOf(harness, table.caseIds) : null,
    });
    return { ...row, ...(classification.length > 0 && { classification }), ...(pairwise.length > 0 && { pairwise }) };
  };
  const rows = [
    ...ranking.places.map((place) => summaryOf(place.harness, place)),
    ...harnesses.filter((harness) => !ranked.includes(harness)).map((harness) => summaryOf(harness)),
  ];
  const trials = {
    planned: header.cases * header.repeat * harnesses.length,
    scored: sumOf(rows, (harness) => harness.trials.scored),
    errors: sumOf(rows, (harness) => harness.trials.errors),
  };

  const summary: Summary = {
    run: header.id,
    name: header.name,
    ...(header.description !== undefined && { description: header.description }),
    spec: header.spec,
    started_at: header.startedAt,
    finished_at: footer?.finishedAt ?? null,
    simulated: header.simulated,
    complete: trials.scored === trials.planned,
    stopped: footer?.stopped ?? null,
    verdict: '',
    winner: winnerOf(ranking)?.harness.info.id ?? null,
    cases: header.cases,
    shared_cases: sharedCases,
    repeat: header.repeat,
    trials,
    calls: footer?.calls ?? { sent: 0, cached: 0 },
    spent_usd: footer?.spent ?? null,
    ...(footer?.pricesDate && { prices_date: footer.pricesDate }),
    models: header.models,
    baseline: baselineId,
    scale: header.scale ?? null,
    scope: ranked.some(({ quality }) => quality.sample.freedom) ? method.scope : 'population',
    ranked_by: ranking.by,
    composite: { weights, anchors, pinned: SPENDS.filter((part) => pinned[part] !== undefined), min_quality: floor },
    criteria: criteriaOf(harnesses),
    harnesses: rows,
    pareto: {
      tokens: paretoFront(ranked, 'tokens'),
      latency_ms: paretoFront(ranked, 'latency'),
      cost_usd: paretoFront(ranked, 'cost'),
    },
    sweeps: sweepsOf(harnesses, ranked, method),
    ablations: ablationsOf(harnesses, method),
    staircase: staircaseOf(harnesses, method),
    tags: tagsOf(table, ranked, method.scope),
    scorecard: [],
    panel: panelOf(whole, header.judges),
    judge: spendOf(
      harnesses.map(({ columns }) => columns.judge),
      1,
    ),
    errors: errorsOf(whole),
    findings: [],
    recordings: footer?.recordings ?? null,
  };
  const findings = findingsOf({ header, harnesses: whole.filter(hasScores), ranked, summary });
  if (header.race) return asRace({ ...summary, findings }, header.race.margin, footer?.race);
  return { ...summary, verdict: verdictOf(ranking, summary), findings };
}
