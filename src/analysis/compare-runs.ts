import type { Finding, HarnessInfo } from '../results/run.ts';
import type { Series, VerdictScope } from '../stats/interval.ts';
import { tidy } from '../stats/sample.ts';
import { UsageError } from '../system/errors.ts';
import { shellWord } from '../text/shell.ts';
import { counted, whole } from '../text/wording.ts';
import { compare } from './comparison.ts';
import { type Anchors, anchorsOf, compositeOf, type Weights } from './composite.ts';
import { errorsOf } from './errors.ts';
import { sumOf } from './groups.ts';
import { type Figures, type HarnessTrials, harnessesOf } from './harness-trials.ts';
import { methodFor } from './method.ts';
import { isPassFail, passSample } from './outcomes.ts';
import { onCases, sharedCases } from './shared-cases.ts';
import { snapshotFindings } from './snapshots.ts';
import type { Comparison, ErrorGroup, Means } from './summary.ts';
import type { TrialTable } from './table.ts';

/** Under a rubric with no pass mark, a case has flipped when its mean score moves this far. */
const FLIP = 0.25;

interface Flip {
  case: string;
  /** The start of its fields, where its id is only a digest. */
  label?: string;
  /** The case's mean quality. */
  before: number;
  after: number;
}

export interface HarnessChange {
  id: string;
  /** Whether its definition is the same in both runs. */
  status: 'same' | 'changed' | 'added' | 'removed';
  /** Means on the cases that it has scored in both runs. */
  before: Means | null;
  after: Means | null;
  /** After minus before. */
  change: Comparison | null;
  /** The largest drop first. */
  flipped: Flip[];
}

export interface RunComparison {
  before: string;
  after: string;
  simulated: boolean;
  scale: number | null;
  /** Whether the verdicts are about these cases, or about new cases like them. */
  scope: VerdictScope;
  cases: { shared: number; before: number; after: number };
  /** The later run's weights, on anchors that serve both. */
  composite: { weights: Weights; anchors: Anchors };
  flip_rule: 'pass' | 'score';
  harnesses: HarnessChange[];
  errors: { before: ErrorGroup[]; after: ErrorGroup[] };
  findings: Finding[];
}

function figuresOn(harness: HarnessTrials, cases: number[]): Figures {
  const on = (series?: Series): Series | undefined => series && onCases(series, cases);
  const { quality, latency, tokens, cost, composite, snapshots } = harness;
  return {
    quality: onCases(quality, cases),
    latency: on(latency),
    tokens: on(tokens),
    cost: on(cost),
    composite: on(composite),
    snapshots,
  };
}

function flipsOf(
  before: HarnessTrials,
  after: HarnessTrials,
  shared: ReturnType<typeof sharedCases>,
  byPass: boolean,
): Flip[] {
  const [passedBefore, passedAfter] = [before, after].map((side) => passSample(side).caseMeans) as [
    Float64Array,
    Float64Array,
  ];
  const mostly = (share: number | undefined): boolean => tidy(share as number) > 0.5;
  return shared.ids
    .flatMap((id, at): Flip[] => {
      const [first, second] = [shared.first[at] as number, shared.second[at] as number];
      const was = before.quality.sample.caseMeans[first] as number;
      const is = after.quality.sample.caseMeans[second] as number;
      if (Number.isNaN(was + is)) return [];
      const flipped = byPass
        ? mostly(passedBefore[first]) !== mostly(passedAfter[second])
        : Math.abs(is - was) > FLIP - 1e-9;
      return flipped ? [{ case: id, before: tidy(was), after: tidy(is) }] : [];
    })
    .sort((a, b) => a.after - a.before - (b.after - b.before));
}

function incompleteRun({ header }: TrialTable, side: HarnessTrials[]): Finding[] {
  const each = header.cases * header.repeat;
  const lacking = side.filter(({ quality }) => quality.sample.trials < each);
  if (!lacking.length) return [];
  const scored = sumOf(side, ({ quality }) => quality.sample.trials);
  const message =
    `The run ${header.id} is incomplete: ${whole(scored)} of ${counted(each * side.length, 'trial')} have a score. ` +
    'Each row uses only the cases that have a score in both runs. Run it again to fill the gaps.';
  return [{ code: 'incomplete-run', message, harnesses: lacking.map(({ info }) => info.id) }];
}

function caveats(before: TrialTable, after: TrialTable, shared: number): Finding[] {
  const found: [boolean, string, string][] = [
    [
      before.header.simulated !== after.header.simulated,
      'simulated-against-real',
      'One run was simulated and the other was not, so their differences mean nothing. Compare two real runs.',
    ],
    [
      before.header.scoringFingerprint !== after.header.scoringFingerprint,
      'scoring-changed',
      'The rubric or the judge differs, so a change in quality may be a change in grading. `harnessbench check` grades both sides alike.',
    ],
    [
      !shared,
      'no-shared-cases',
      'The runs have no case in common. Give the cases an `id`, so that one stays the same case when it is edited.',
    ],
  ];
  return found.flatMap(([holds, code, message]) => (holds ? { code, message } : []));
}

/** Each harness in one run against itself in another, on the cases that both have and on the same anchors. */
export function compareRuns(before: TrialTable, after: TrialTable): RunComparison {
  const race = [before, after].find(({ header }) => header.race);
  if (race) {
    throw new UsageError({
      message: `${race.header.id} is a race, whose trials were chosen by their scores, so it cannot be compared`,
      fix: 'Run the harnesses that you care about with --only and without --race, and compare that run.',
    });
  }
  const shared = sharedCases(before, after);
  const [earlier, later] = [harnessesOf(before), harnessesOf(after)];
  const both = [...earlier, ...later];
  const { weights, anchors: pinned } = after.header.composite;
  const anchors = anchorsOf(both, { ...before.header.composite.anchors, ...pinned });
  for (const harness of both) harness.composite = compositeOf(harness, weights, anchors);

  const byPass = isPassFail(both);
  const byId = (side: HarnessTrials[]): Map<string, HarnessTrials> => new Map(side.map((each) => [each.info.id, each]));
  const [was, is] = [byId(earlier), byId(later)];
  const inBoth = both.filter(({ info }) => was.has(info.id) && is.has(info.id));
  const method = methodFor(shared.ids.length, inBoth.length / 2, after.header.scope, weights);
  const nothing = { before: null, after: null, change: null, flipped: [] };
  const changeOf = ({ id, fingerprint }: HarnessInfo): HarnessChange => {
    const [old, now] = [was.get(id), is.get(id)];
    if (!old || !now) return { id, status: old ? 'removed' : 'added', ...nothing };
    const status = old.info.fingerprint === fingerprint ? 'same' : 'changed';
    const [first, second] = [figuresOn(old, shared.first), figuresOn(now, shared.second)];
    const change = compare(second, first, before.header.id, method);
    if (!change) return { id, status, ...nothing };
    const flipped = flipsOf(old, now, shared, byPass);
    return { id, status, before: change.against_means, after: change.means, change, flipped };
  };
  return {
    before: before.header.id,
    after: after.header.id,
    simulated: before.header.simulated || after.header.simulated,
    scale: after.header.scale ?? null,
    scope: Math.min(before.header.repeat, after.header.repeat) > 1 ? method.scope : 'population',
    cases: { shared: shared.ids.length, before: before.header.cases, after: after.header.cases },
    composite: { weights, anchors },
    flip_rule: byPass ? 'pass' : 'score',
    harnesses: [...later, ...earlier.filter(({ info }) => !is.has(info.id))].map(({ info }) => changeOf(info)),
    errors: { before: errorsOf(earlier), after: errorsOf(later) },
    findings: [
      ...snapshotFindings(inBoth, `harnessbench run ${shellWord(before.header.spec)}`),
      ...incompleteRun(before, earlier),
      ...incompleteRun(after, later),
      ...caveats(before, after, shared.ids.length),
    ],
  };
}
