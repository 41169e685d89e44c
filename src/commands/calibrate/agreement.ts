// How far the judge agrees with a person.
import { groupBy, meanBy, sumOf } from '../../analysis/groups.ts';
import { differenceOf, intervalOf, type Series, scoreSeries } from '../../stats/interval.ts';
import { wilson } from '../../stats/proportion.ts';
import { sampleOf, tidy } from '../../stats/sample.ts';
import { amount, percent } from '../../text/wording.ts';
import type { Graded } from './grader.ts';
import type { Labelled } from './labels.ts';
import type { Agreement, Bounded, CalibrationReport, CalibrationTest } from './report.ts';

/** Two scores agree within this. Named levels are further apart, so they agree only when they are the same. */
const NEAR = 0.1;
const LEAST_AGREEMENT = 0.7;
const MOST_BIAS = 0.1;

interface Pair {
  person: number;
  judge: number;
}

const agrees = (a: number, b: number): number => Number(tidy(Math.abs(a - b)) <= NEAR);

function biasOf(pairs: Pair[]): Bounded {
  const scoresOf = (who: keyof Pair): Float64Array => Float64Array.from(pairs, (pair) => pair[who]);
  const side = (who: keyof Pair): Series => scoreSeries(sampleOf(scoresOf(who), 1));
  const difference = differenceOf(side('judge'), side('person'));
  const interval = difference && intervalOf(difference);
  return {
    mean: meanBy(pairs, ({ judge, person }) => judge - person),
    low: interval?.low ?? null,
    high: interval?.high ?? null,
  };
}

function agreementOf(name: string, pairs: Pair[]): Agreement {
  const agreed = sumOf(pairs, ({ person, judge }) => agrees(person, judge));
  const { low = null, high = null } = wilson(agreed, pairs.length) ?? {};
  const mean = tidy(agreed / pairs.length);
  const byLabel = [...groupBy(pairs, ({ person }) => String(person))];
  const chance =
    sumOf(byLabel, ([label, { length }]) => length * meanBy(pairs, ({ judge }) => agrees(Number(label), judge))) /
    pairs.length;
  const kappa = tidy(chance) < 1 ? tidy((mean - chance) / (1 - chance)) : null;
  return { name, labels: pairs.length, agreement: { mean, low, high }, kappa, bias: biasOf(pairs) };
}

export function compareLabels(graded: Graded<Labelled>[]): NonNullable<CalibrationReport['labels']> {
  const outputs = graded
    .map(({ harness = '', scores, verdicts }) => ({
      harness,
      pairs: verdicts.flatMap(({ name, score }) =>
        scores.has(name) ? { name, person: scores.get(name) as number, judge: score } : [],
      ),
    }))
    .filter(({ pairs }) => pairs.length > 0);
  // The criteria of one output err together, so each output counts once.
  const asOne = ({ pairs }: { pairs: Pair[] }): Pair => ({
    person: meanBy(pairs, ({ person }) => person),
    judge: meanBy(pairs, ({ judge }) => judge),
  });
  const all = outputs.flatMap(({ pairs }) => pairs);
  return {
    criteria: [...groupBy(all, ({ name }) => name)].map(([name, pairs]) => agreementOf(name, pairs)),
    harnesses: [...groupBy(outputs, ({ harness }) => harness)].flatMap(([name, group]) =>
      name ? { name, labels: group.length, bias: biasOf(group.map(asOne)) } : [],
    ),
  };
}

/** Low agreement or a bias fails the test if there are enough labels to be sure of it. With fewer, it is a warning. */
export function agreementTest({ name, labels, agreement, bias }: Agreement): CalibrationTest {
  const test = {
    subject: 'labels',
    name,
    value: agreement.mean,
    wanted: `≥ ${LEAST_AGREEMENT}`,
    count: labels,
  } as const;
  const isBiased = Math.abs(bias.mean) > MOST_BIAS;
  if (agreement.mean >= LEAST_AGREEMENT && !isBiased) return { ...test, result: 'pass' };
  const isClear =
    (agreement.high ?? 1) < LEAST_AGREEMENT || (isBiased && ((bias.low ?? 0) > 0 || (bias.high ?? 0) < 0));
  const leaning = isBiased
    ? `, and scores ${amount(Math.abs(bias.mean))} ${bias.mean > 0 ? 'higher' : 'lower'} on average`
    : '';
  const advice = isClear
    ? 'Reword the criterion or its levels, and calibrate again on the same labels.'
    : 'More labels would tell whether that is chance.';
  return {
    ...test,
    result: isClear ? 'fail' : 'warning',
    message: `The judge agrees with ${percent(agreement.mean)} of the labels${leaning}. ${advice}`,
  };
}
