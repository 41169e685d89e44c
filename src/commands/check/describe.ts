// What the terminal, Markdown and JUnit say of a check.

import { harnessField, levelText, NONE, range, type Unit, unitsFor } from '../../report/cells.ts';
import { type Cell, type Item, type Section, type Tone, tableOf } from '../../report/document.ts';
import { junitSuite, type TestCase } from '../../report/formats/junit.ts';
import { markdownHeading, markdownText } from '../../report/formats/markdown.ts';
import { errorsSection, findingsSection, trafficOf } from '../../report/sections/outline.ts';
import { changesSection } from '../../report/sections/run-comparison.ts';
import {
  amount,
  counted,
  largerRun,
  listedNames,
  percent,
  SIMULATED_WARNING,
  signed,
  whole,
} from '../../text/wording.ts';
import type { CheckReport, Drop, HarnessCheck, HarnessVerdict, MetricCheck } from './report.ts';
import { fails, needsAttention } from './report.ts';

const FIGURES = { quality: 'quality', composite: 'composite', tokens: 'tokens', cost: 'cost_usd' } as const;
const LONGEST_CASE_ID = 40;

/** The most pressing first, since a long table is cut short. */
const MARKS: Record<HarnessVerdict, [mark: string, tone?: Tone]> = {
  regressed: ['✗', 'bad'],
  uncompared: ['!', 'bad'],
  inconclusive: ['?', 'warning'],
  pass: ['✓', 'good'],
  added: ['+'],
  removed: ['-'],
  unchanged: ['=', 'faint'],
};

function unitOf({ metric, base, candidate }: MetricCheck, { scale }: CheckReport): Unit {
  return unitsFor(scale, [base, candidate])[FIGURES[metric]];
}

function changeOf(check: MetricCheck, report: CheckReport): Cell {
  const withSign: Unit = (value) => signed(unitOf(check, report)(value));
  return check.delta === null ? NONE : { text: withSign(check.delta), aside: range(check, withSign) };
}

function describeMetric(check: MetricCheck, report: CheckReport): string {
  const { metric, base, candidate, missing, to_decide, verdict } = check;
  const lacking = missing > 0 ? ` ${percent(missing)} of one side’s trials have no score.` : '';
  if (base === null || candidate === null) {
    if (lacking) return `Its ${metric} could not be compared.${lacking}`;
    return `Its ${metric} is unknown: a model reports no usage or has no \`price\`.`;
  }
  const unit = unitOf(check, report);
  const { text, aside } = changeOf(check, report);
  const figures = `Its ${metric} went from ${unit(base)} to ${unit(candidate)}: ${[text, aside].filter(Boolean).join(' ')}.`;
  if (verdict !== 'inconclusive') return figures;
  if (lacking) return figures + lacking;
  if (!to_decide) return `${figures} It is too near the tolerance for any run of a sensible size to decide.`;
  const trials = to_decide.repeat ? ` That is ${counted(to_decide.repeat * check.cases, 'trial')} a side.` : '';
  return `${figures} About ${largerRun(to_decide)} would decide.${trials}`;
}

/** Why a harness needs attention, in a sentence or two. */
export function explain({ metrics = [], verdict, reason }: HarnessCheck, report: CheckReport): string {
  const deciding = metrics.filter((check) => check.verdict === verdict);
  return reason ?? deciding.map((check) => describeMetric(check, report)).join(' ');
}

function describeDrops({ drops }: HarnessCheck): string | undefined {
  const list = (title: string, fallen: Drop[] = []): string[] => {
    const parts = fallen.map(
      ({ name, label, base, candidate }) =>
        `\`${label?.replaceAll('`', "'") ?? name.slice(0, LONGEST_CASE_ID)}\` ${amount(base)} → ${amount(candidate)}`,
    );
    return parts.length > 0 ? [`${title} that fell most: ${parts.join(', ')}.`] : [];
  };
  return [...list('Criteria', drops?.criteria), ...list('Cases', drops?.cases)].join(' ') || undefined;
}

function verdicts(report: CheckReport): Section {
  const order = Object.keys(MARKS);
  const rows = report.harnesses
    .toSorted((a, b) => order.indexOf(a.verdict) - order.indexOf(b.verdict))
    .flatMap((harness) =>
      (harness.metrics ?? [undefined]).map((check) => ({
        ...harness,
        check,
        verdict: harness.reason || !check ? harness.verdict : check.verdict,
      })),
    );
  const isMeasured = rows.some(({ check }) => check);
  const mean = (check: MetricCheck | undefined, side: 'base' | 'candidate'): Cell | string =>
    typeof check?.[side] === 'number' ? unitOf(check, report)(check[side]) : NONE;
  const table = tableOf(rows, [
    harnessField,
    {
      title: 'Verdict',
      kind: 'words',
      cell: ({ verdict }) => ({ text: `${MARKS[verdict][0]} ${verdict}`, tone: MARKS[verdict][1] }),
    },
    isMeasured && { title: 'Metric', kind: 'words', cell: ({ check }) => check?.metric ?? NONE },
    isMeasured && { title: 'Base', cell: ({ check }) => mean(check, 'base') },
    isMeasured && { title: 'Now', cell: ({ check }) => mean(check, 'candidate') },
    isMeasured && { title: 'Change', cell: ({ check }) => (check ? changeOf(check, report) : NONE) },
    isMeasured && { title: 'Trials', cell: ({ check, repeat }) => (check ? `${whole(check.cases)}×${repeat}` : NONE) },
  ]);
  const notes = report.harnesses.flatMap(({ id, was }) =>
    was ? `\`${id}\` is compared with the base’s \`${was}\`.` : [],
  );
  const level = rows.find(({ check }) => check?.level)?.check?.level;
  if (level) notes.push(`Each interval is at ${levelText(level)}, and is for these cases.`);
  return { table, notes };
}

function reasons(report: CheckReport): Section {
  const items = report.harnesses.filter(needsAttention).map((harness): Item => {
    const [mark, tone] = MARKS[harness.verdict];
    const detail = harness.verdict === 'regressed' ? describeDrops(harness) : undefined;
    return { mark, tone, text: `\`${harness.id}\`: ${explain(harness, report)}`, detail };
  });
  return { items };
}

function conclusion({ harnesses, verdict, complete, simulated }: CheckReport): string {
  const having = (wanted: HarnessVerdict): string =>
    listedNames(harnesses.filter((harness) => harness.verdict === wanted).map(({ id }) => id));
  const sentence = {
    regressed: `Regressed: ${having('regressed')}.`,
    inconclusive: `Inconclusive: this check cannot tell whether ${having('inconclusive')} got worse.`,
    pass: `Pass: no loss beyond the tolerance in ${having('pass')}.`,
    uncompared: having('uncompared')
      ? `Not compared with the base: ${having('uncompared')}.`
      : 'Nothing was compared: the base has none of these harnesses.',
    unchanged: 'No existing harness has changed.',
  }[verdict];
  return `${simulated ? `${SIMULATED_WARNING} ` : ''}${sentence}${complete ? '' : ' The check is incomplete.'}`;
}

function titleOf({ name, base: { given, commit } }: CheckReport): string {
  const short = commit?.slice(0, 8);
  return `${name} against ${!short ? given : given.startsWith(short) ? short : `${given} (${short})`}`;
}

function footnotes(report: CheckReport): Section {
  const { runs, harnesses, tolerance } = report;
  const checks = new Map(harnesses.flatMap(({ metrics = [] }) => metrics.map((check) => [check.metric, check])));
  const allowed = [...checks].map(([metric, check]) =>
    metric === 'tokens' || metric === 'cost'
      ? `${amount(tolerance * 100)}% more ${metric}`
      : `${unitOf(check, report)(tolerance)} less ${metric}`,
  );
  const tolerated =
    allowed.length > 0 ? [`Tolerance: ${allowed.join(', ')}. Trials are cases × repeats on each side.`] : [];
  const last = runs.at(-1);
  return { notes: last ? [...tolerated, `Run ${last}: ${trafficOf(report)}.`] : ['No call was needed.'] };
}

const details = (report: CheckReport): Section[] => [
  verdicts(report),
  reasons(report),
  ...errorsSection(report),
  ...findingsSection(report.findings),
];

export function checkSections(report: CheckReport): Section[] {
  return [
    { title: titleOf(report) },
    changesSection(report),
    ...details(report),
    { lead: conclusion(report) },
    footnotes(report),
  ];
}

/** The answer comes first, to suit a pull request. */
export function checkMarkdown(report: CheckReport): string {
  const sections = [{ lead: conclusion(report) }, ...details(report), changesSection(report), footnotes(report)];
  return `${markdownHeading(titleOf(report))}\n${markdownText(sections)}`;
}

/** A test for each harness. */
export function checkJUnit(report: CheckReport, isStrict: boolean): Iterable<string> {
  const problemOf = (harness: HarnessCheck): TestCase['problem'] => {
    const { verdict } = harness;
    if (verdict === 'added' || verdict === 'removed') return { kind: 'skipped', message: verdict };
    if (!needsAttention(harness)) return undefined;
    const kind = fails(verdict, false, isStrict) ? 'failure' : 'skipped';
    return { kind, message: `${verdict}: ${explain(harness, report)}`, text: describeDrops(harness) };
  };
  const { name, simulated, complete, trials, findings } = report;
  const cases: TestCase[] = report.harnesses.map((harness) => ({
    classname: name,
    name: harness.id,
    problem: problemOf(harness),
  }));
  if (report.verdict === 'uncompared' && !report.harnesses.some(needsAttention))
    cases.push({ classname: name, name: 'compared', problem: { kind: 'failure', message: conclusion(report) } });
  if (!complete) {
    const message = `${counted(trials.planned - trials.scored, 'trial')} without a score`;
    cases.push({ classname: name, name: 'complete', problem: { kind: 'error', message } });
  }
  return junitSuite(`${titleOf(report)}${simulated ? ' (simulated)' : ''}`, () => cases, [
    conclusion(report),
    ...findings.map(({ message }) => message),
  ]);
}
