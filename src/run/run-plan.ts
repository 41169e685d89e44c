import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { analyse } from '../analysis/analyse.ts';
import type { Summary } from '../analysis/summary.ts';
import { TrialTable } from '../analysis/table.ts';
import type { Traffic } from '../calls/cached.ts';
import { type Forecast, forecast } from '../forecast/forecast.ts';
import { pricesDateFor } from '../models/prices.ts';
import type { Plan } from '../plan/plan.ts';
import { modelsOf, trialCount } from '../plan/queries.ts';
import { render } from '../report/formats/render.ts';
import type { Finding, RunFooter, RunHeader } from '../results/run.ts';
import type { Trial } from '../results/trial.ts';
import { explainStoreError } from '../store/database.ts';
import type { RunsFolder } from '../store/folder.ts';
import { PRIVATE_FILE, PRIVATE_FOLDER } from '../store/privacy.ts';
import type { Records } from '../store/records.ts';
import type { StoredRun } from '../store/runs.ts';
import { locationIn } from '../store/spec-identity.ts';
import { StoreError } from '../system/errors.ts';
import { commandDigest } from './command.ts';
import { forgetEditedCode } from './edited-code.ts';
import { FailingChecks } from './failing-checks.ts';
import { headerOf } from './header.ts';
import { needsKeys, requireKeys } from './keys.ts';
import { runRepeats } from './repeats.ts';
import type { RaceOptions } from './run-race.ts';
import { Session, type SessionOptions, storeFor } from './session.ts';
import { TrialRunner } from './trial-runner.ts';

/** Enough for a fair estimate, and few enough to add no time that could be felt. */
const FORECAST_TRIALS = 60;
/** A store is read through before a paid run, unless that would take long beside the run itself. */
const VERIFIED_BYTES = 32 * 2 ** 20;
const VERIFIED_BYTES_A_CALL = 2 ** 20;

const RESUMED_APP: Finding = {
  code: 'resumed-app',
  message:
    'An app or MCP server with no `version` gave some of these replies to an earlier try of this run, which was stopped. ' +
    'If it has changed since, the trials mix two versions. The next run asks it again.',
};

const EDITED_DURING_RUN: Finding = {
  code: 'edited-during-run',
  message:
    'A file that an agent, tool or check could read changed while the run was going, so its trials may mix two versions. ' +
    'The next run asks that code again. If the code only writes the file and never reads it, leave it out with `sources: ["!PATH"]`.',
};

/** `traffic` is one object for the whole run, which goes on counting between events. */
export type RunEvent = {
  done: number;
  total: number;
  traffic: Readonly<Pick<Traffic, 'sent' | 'cached' | 'spent'>>;
} & ({ type: 'start'; header: RunHeader } | { type: 'trial'; trial: Trial });

export interface RunOptions extends SessionOptions, RaceOptions {
  /** Draw new samples. The old ones are kept. */
  fresh?: boolean;
  /** Find the best variant with few trials. */
  race?: boolean;
  /** For one of several runs that a command makes: the digest that they all share. */
  command?: string;
  onEvent?(event: RunEvent): void;
  /** Told what the run would send, before it sends anything. It may throw to call the run off. */
  approve?(forecast: Forecast): void | Promise<void>;
}

export interface RunResult {
  summary: Summary;
  run: StoredRun;
}

function recordingsOf({ imported }: Traffic, records: Records): RunFooter['recordings'] {
  return (
    imported && {
      calls: imported.calls,
      from: new Date(imported.from).toISOString(),
      to: new Date(imported.to).toISOString(),
      machine: [...new Set([...imported.imports].map((id) => records.machineOf(id)))].sort().join('; '),
      models: [...imported.models].sort(),
    }
  );
}

async function writeFolder(path: string, summary: Summary): Promise<void> {
  mkdirSync(path, { recursive: true, mode: PRIVATE_FOLDER });
  for (const [name, format] of [
    ['summary.json', 'json'],
    ['report.md', 'md'],
  ] as const) {
    const pieces = await render(format, { summary, trials: () => [] }, { color: false, width: 80 });
    writeFileSync(join(path, name), [...pieces].join(''), { mode: PRIVATE_FILE });
  }
}

/** Runs a plan, stores it, and sums it up. */
export async function runPlan(plan: Plan, folder: RunsFolder, options: RunOptions = {}): Promise<RunResult> {
  const racing = options.race ? (await import('./run-race.ts')).prepareRace(plan, options) : undefined;
  const session = await Session.open(plan, options);
  let hasStarted = false;
  try {
    const store = await storeFor(plan, folder, options);
    const command = options.command ?? commandDigest(plan, racing?.rules);
    const epoch = options.fresh ? store.freshEpoch(command) : 0;
    if (needsKeys(options)) await requireKeys(plan, store.records, epoch);
    if (!options.simulate && !options.offline) {
      const expected = await forecast(plan, store, epoch, FORECAST_TRIALS, options.reask);
      // Replies that are bought into a damaged store may be lost with it.
      if (expected.calls.most > 0) store.db.verify(VERIFIED_BYTES + VERIFIED_BYTES_A_CALL * expected.calls.most);
      await options.approve?.(expected);
      if (session.sendsBatches) session.forecastUsd = expected.cost_usd?.most;
    }

    const header = {
      ...headerOf(plan, options.simulate === true),
      location: locationIn(folder.path, plan.path),
      race: racing?.rules,
    };
    const run = store.startRun(header, plan.snapshot, { command, epoch });
    hasStarted = true;
    const gateway = session.gateway(store, epoch, run.row, options.reask);
    const { traffic } = gateway;
    const table = new TrialTable(header);
    const append = run.appender();
    const checks = new FailingChecks(plan.scoring);
    const total = trialCount(plan);
    let done = 0;
    options.onEvent?.({ type: 'start', header, done, total, traffic });
    const runner = new TrialRunner(plan, session, gateway, ({ trial, trace }) => {
      append(trial, trace);
      table.add(trial);
      checks.add({ trial, trace });
      options.onEvent?.({ type: 'trial', trial, done: ++done, total, traffic });
    });
    const race = await racing?.run(runner, { store, command, epoch, reask: options.reask });
    const stopped = race ? runner.stopped : await runRepeats(plan, runner, session.budget);

    // What a server writes as it ends must be known as its own before the files are looked at again.
    await session.close();
    const wasEdited = gateway.hasRunCode && forgetEditedCode(plan, store, run.row);
    const findings = [
      ...(wasEdited ? [EDITED_DURING_RUN] : []),
      ...(gateway.hasResumedApp ? [RESUMED_APP] : []),
      ...checks.findings(),
    ];

    const footer: RunFooter = {
      ...(findings.length > 0 && { findings }),
      finishedAt: new Date().toISOString(),
      calls: { sent: traffic.sent, cached: traffic.cached },
      spent: session.spentOn(traffic),
      pricesDate: pricesDateFor(modelsOf(plan)),
      stopped,
      race,
      recordings: recordingsOf(traffic, store.records),
    };
    const summary = await analyse(table, footer);
    run.finish(footer, summary);
    await writeFolder(join(folder.path, header.id), summary);
    return { summary, run };
  } catch (error) {
    const explained = explainStoreError(error, folder.pathOf(options.simulate ? 'simulated' : 'real'));
    if (explained instanceof StoreError) explained.isMidRun = hasStarted;
    throw explained;
  } finally {
    await session.close();
  }
}
