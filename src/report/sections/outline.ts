// What a report says of a run, in the terminal, in Markdown and on the page.
import type { Claim, Summary } from '../../analysis/summary.ts';
import { asName, counted, dollars, listed, runSize, shortened, whole } from '../../text/wording.ts';
import { harnessField, toTrials } from '../cells.ts';
import { type Item, type Section, tableOf } from '../document.ts';
import { shortfallOf } from '../shortfall.ts';
import { conversationSection, passCurveSection } from './conversations.ts';
import * as byHarness from './harnesses.ts';
import { labelSections } from './labels.ts';
import { leaderboard } from './leaderboard.ts';
import { raceSection } from './race.ts';
import { ablations, staircase, sweeps } from './sweeps.ts';
import { usageSection } from './usage.ts';
import { winRateSection } from './win-rates.ts';

const LONGEST_ERROR = 600;
const MOST_RUNNERS_UP = 10;

const CLAIM_MARKS: Record<Claim['result'], Pick<Item, 'mark' | 'tone'>> = {
  confirmed: { mark: '✓', tone: 'good' },
  contradicted: { mark: '✗', tone: 'bad' },
  'not tested': { mark: '?', tone: 'faint' },
};

interface Outline {
  title: string;
  /** The run's size. */
  subtitle: string;
  verdict: Section;
  /** Empty where no trial has a score. */
  leaderboard: Section;
  runnersUp: Section;
  tables: Section[];
  /** Errors and findings. */
  warnings: Section[];
  provenance: string[];
  models: string;
}

function runnersUp(summary: Summary): Section {
  const rows = summary.harnesses
    .map((harness) => ({ id: harness.id, reasons: shortfallOf(harness, summary) }))
    .filter(({ reasons }) => reasons.length > 0);
  if (!rows.length) return {};
  const table = tableOf(
    rows,
    [
      harnessField,
      {
        title: 'Largest first',
        kind: 'words',
        cell: ({ reasons }) => reasons.map(({ text }) => text).join('; '),
      },
    ],
    (_row, index) => index < MOST_RUNNERS_UP,
  );
  return { title: `What keeps the others behind ${summary.harnesses[0]?.id}`, table };
}

function scorecard({ scorecard: claims, simulated }: Summary): Section[] {
  if (!claims.length) return [];
  const items = claims.map(({ claim, result, required, within_noise, detail }) => ({
    ...CLAIM_MARKS[result],
    text: `${claim}${required ? ' (required)' : ''}: ${result}${within_noise ? ', but within the noise' : ''}`,
    detail,
  }));
  const notes = simulated ? ['Made-up replies neither confirm nor contradict a claim: this is a rehearsal.'] : [];
  const confirmed = claims.filter(({ result }) => result === 'confirmed').length;
  return [{ title: `Predictions: ${confirmed} of ${claims.length} confirmed`, items, notes }];
}

export function errorItems(groups: Summary['errors'], run?: string): Item[] {
  return groups.map(
    ({ cause, count, message, harnesses }): Item => ({
      mark: '✗',
      tone: 'bad',
      text: `${counted(count, 'trial')} of ${listed(harnesses)} (${cause}): ${shortened(message, LONGEST_ERROR, LONGEST_ERROR)}`,
      link: toTrials({ run, show: 'error', cause }),
    }),
  );
}

const STOPS = {
  interrupted: 'the run was interrupted',
  budget: 'the next call might not have fitted the budget',
  unfinished: 'the run was killed, or is still under way',
};

export function errorsSection(
  {
    errors,
    trials,
    stopped,
    finished_at,
  }: Pick<Summary, 'errors' | 'trials' | 'stopped'> & Partial<Pick<Summary, 'finished_at'>>,
  live = false,
): Section[] {
  const items = errorItems(errors);
  const undone = trials.planned - trials.scored - trials.errors;
  const stop = stopped ?? (finished_at === null && 'unfinished');
  if (undone && !live)
    items.push({
      mark: '✗',
      tone: 'bad',
      text: `${counted(undone, 'trial')} not run${stop ? `: ${STOPS[stop]}` : ''}.`,
    });
  const note =
    'These are left out of every figure. Running again tries them anew, and pays for no finished call twice.';
  return items.length ? [{ title: 'Trials without a score', items, notes: [note] }] : [];
}

/** A run under way is expected to have uneven cases. */
export function findingsToShow({ findings }: Summary, live: boolean): Summary['findings'] {
  return findings.filter(({ code }) => !live || code !== 'uneven-cases');
}

export function findingsSection(findings: Summary['findings']): Section[] {
  const items = findings.map(({ message }): Item => ({ mark: '!', tone: 'warning', text: message }));
  return items.length ? [{ title: 'Findings', items }] : [];
}

export function trafficOf({ calls, spent_usd, simulated }: Pick<Summary, 'calls' | 'spent_usd' | 'simulated'>): string {
  const spent = spent_usd === null ? 'at an unknown price' : `for ${dollars(spent_usd)}`;
  const paid = calls.sent && !simulated ? ` ${spent}` : '';
  return `${counted(calls.sent, 'call')} ${simulated ? 'simulated' : 'sent'}${paid}, ${whole(calls.cached)} cached`;
}

function pricesAge(day: string, { started_at, calls }: Summary): string {
  const days = Math.max(0, Math.floor((Date.parse(started_at) - Date.parse(day)) / 86_400_000));
  const cached = calls.cached > 0 ? ' A cached reply keeps the price that it was bought at.' : '';
  return `Prices are from ${day}, ${counted(days, 'day')} before this run; \`harnessbench refresh\` updates them.${cached}`;
}

function provenance(summary: Summary): string[] {
  const { run, finished_at, judge, recordings } = summary;
  const lines = [`Run ${run}: ${finished_at ? trafficOf(summary) : 'not finished'}.`];
  if (judge?.calls) {
    const used = [
      counted(judge.calls, 'call'),
      judge.tokens !== null && counted(judge.tokens, 'token'),
      judge.cost_usd && dollars(judge.cost_usd),
    ];
    lines.push(`Judging, which is in no harness’s figures: ${used.filter(Boolean).join(', ')}.`);
  }
  if (summary.prices_date && summary.harnesses.some(({ cost_usd }) => cost_usd))
    lines.push(pricesAge(summary.prices_date, summary));
  if (recordings) {
    const days = [...new Set([recordings.from, recordings.to].map((time) => time.slice(0, 10)))].join(' to ');
    const { calls: count, models, machine } = recordings;
    lines.push(`${counted(count, 'call')} answered from recordings of ${listed(models)}, made ${days} on ${machine}.`);
  }
  return lines;
}

/** `live` is for a run under way, which is still filling its gaps and so is not told to run again. */
export function outlineOf(summary: Summary, live = false): Outline {
  const { harnesses, cases, repeat } = summary;
  const models = Object.entries(summary.models).map(([name, id]) => `${name} ${asName(id)}`);
  const ofFullRun = [
    byHarness.decisions,
    byHarness.againstBaseline,
    winRateSection,
    labelSections,
    byHarness.criteria,
    byHarness.metrics,
    sweeps,
    ablations,
    staircase,
    conversationSection,
    byHarness.reliability,
    passCurveSection,
    byHarness.tags,
    usageSection,
    byHarness.steps,
    byHarness.incidents,
    byHarness.setup,
    byHarness.panel,
    scorecard,
  ];
  const tables = summary.race ? [raceSection, byHarness.incidents, scorecard] : ofFullRun;
  return {
    title: `${summary.name}${summary.simulated ? ' (SIMULATED)' : ''}`,
    subtitle: `${summary.race ? 'a race of ' : ''}${runSize(harnesses.length, cases, repeat)}`,
    verdict: { lead: summary.verdict },
    leaderboard: summary.trials.scored && !summary.race ? leaderboard(summary) : {},
    runnersUp: summary.race ? {} : runnersUp(summary),
    tables: tables.flatMap((sections) => sections(summary)),
    warnings: [...errorsSection(summary, live), ...findingsSection(findingsToShow(summary, live))],
    provenance: provenance(summary),
    models: models.length ? `Models: ${models.join(', ')}.` : 'No model was used.',
  };
}
