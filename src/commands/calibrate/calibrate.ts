// Tests the rubric, the judge and the models on a few cases, before a whole run is paid for.

import { CaseList } from '../../datasets/list.ts';
import type { Plan, Variant } from '../../plan/plan.ts';
import { modelsOf } from '../../plan/queries.ts';
import { lackingKeys, missingKeys, needsKeys } from '../../run/keys.ts';
import { Session, type SessionOptions, storeFor } from '../../run/session.ts';
import { type Selection, select } from '../../spec/select.ts';
import type { RunsFolder } from '../../store/folder.ts';
import { counted, listedNames } from '../../text/wording.ts';
import { agreementTest, compareLabels } from './agreement.ts';
import { consistencyTest } from './consistency.ts';
import { baselineVariants, floorTests } from './floor.ts';
import { type Graded, Grader } from './grader.ts';
import { type Labelled, readLabels } from './labels.ts';
import { probesFor, probeTests } from './probes.ts';
import type { CalibrationReport, CalibrationTest } from './report.ts';

const DEFAULT_CASES = 5;

interface CalibrateOptions extends SessionOptions, Selection {
  /** The path of a CSV with a person's scores. */
  labels?: string;
}

/** Evenly spaced, since a dataset is often sorted by kind. */
function spread(cases: CaseList): CaseList {
  const size = Math.min(DEFAULT_CASES, cases.length);
  return new CaseList(size, (index) => cases.at(Math.floor((index * cases.length) / size)));
}

/** A warning for each way in which labelled outputs got no score from the judge. */
function labelsLeftOut(graded: Graded<Labelled>[], { ungraded }: Grader): CalibrationTest[] {
  const warning = (name: string, count: number, why: string): CalibrationTest[] => {
    const message = `${counted(count, 'labelled output')} ${why}.`;
    return count > 0 ? [{ subject: 'labels', name, result: 'warning', value: null, wanted: '', count, message }] : [];
  };
  const unjudged = graded.filter(({ verdicts }) => verdicts.length === 0).length;
  const lacking = listedNames([...new Set([...ungraded.values()].flat())]);
  return [
    ...warning('left out', unjudged, 'did not reach the judge, being empty or failing a `required` check'),
    ...warning(
      'not graded',
      ungraded.size,
      `could not be graded: the rubric reads ${lacking}, which labels do not come with`,
    ),
  ];
}

async function measure(
  plan: Plan,
  labelled: Labelled[],
  folder: RunsFolder,
  options: SessionOptions,
): Promise<CalibrationReport> {
  const session = await Session.open(plan, options);
  try {
    const gateway = session.gateway(await storeFor(plan, folder, options));
    const grader = new Grader(plan, gateway, session);
    const notify = options.offline ? undefined : options.notify;
    notify?.(
      `Trying ${counted(plan.variants.length, 'model')} on ${counted(plan.cases.length, 'case')} under ${plan.baseline}.`,
    );
    const floor = await floorTests(plan, gateway, session);
    const probes = probesFor(plan, floor.written);
    notify?.(`Grading ${counted(probes.length + labelled.length, 'output')} of known worth.`);
    // Any judge gives nonsense the same low score each time, so consistency is tested on outputs with some merit.
    const debatable = [
      ...floor.written.values(),
      ...probes.filter(({ probe }) => probe === 'gold' || probe === 'cut-off'),
    ];
    const [rubric, judge, graded] = await Promise.all([
      probeTests(plan, probes, grader),
      consistencyTest(plan, debatable, grader),
      grader.grade(labelled),
    ]);
    const labels = labelled.length > 0 ? compareLabels(graded) : null;
    const labelTests = [...(labels?.criteria.map(agreementTest) ?? []), ...labelsLeftOut(graded, grader)];
    const tests = [...rubric, judge, ...floor.tests, ...labelTests];
    const errors = [...new Set([...floor.errors, ...grader.errors])].sort();
    const stopped = session.stop.signal.aborted ? 'interrupted' : null;
    const complete = errors.length === 0 && !stopped;
    const { sent, cached } = gateway.traffic;
    return {
      name: plan.name,
      simulated: options.simulate === true,
      complete,
      passed: complete && tests.every(({ result }) => result !== 'fail'),
      stopped,
      cases: plan.cases.length,
      ...plan.secrets.hideForDisplay({ tests, labels, errors }),
      calls: { sent, cached },
      spent_usd: session.spentOn(gateway.traffic),
    };
  } finally {
    await session.close();
  }
}

/** `whole` is a spec as it was loaded. The calls are cached, so a run afterwards does not pay for them again. */
export async function calibrate(
  whole: Plan,
  folder: RunsFolder,
  options: CalibrateOptions = {},
): Promise<CalibrationReport> {
  const labelled = options.labels === undefined ? [] : readLabels(options.labels, whole, folder);
  const chosen = select(whole, options);
  const baseline = chosen.variants.find(({ info }) => info.id === chosen.baseline) as Variant;
  const cases = options.limit || options.cases?.length ? chosen.cases : spread(chosen.cases);
  const plan = { ...chosen, cases, variants: baselineVariants(baseline, chosen.variants) };

  const lacking = lackingKeys(modelsOf(plan));
  if (lacking.length === 0 || !needsKeys(options)) return measure(plan, labelled, folder, options);
  // Without its keys, a calibration still works if the cache has every answer.
  const replayed = await measure(plan, labelled, folder, { ...options, offline: true });
  if (replayed.complete || replayed.stopped) return replayed;
  throw missingKeys(lacking);
}
