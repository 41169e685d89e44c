import { type Command, Option } from 'commander';
import type { Summary } from '../../analysis/summary.ts';
import type { Forecast } from '../../forecast/forecast.ts';
import { runJustLoaded } from '../../library/run.ts';
import type { Question } from '../../plan/effects.ts';
import { forecastLine } from '../../report/forecast-line.ts';
import { formatOfPath, render } from '../../report/formats/render.ts';
import { usingRuns } from '../../store/folder.ts';
import { UsageError } from '../../system/errors.ts';
import { withInterrupts } from '../interrupts.ts';
import { EXIT, FILE_STYLE, type Io, print, styleOf, tell } from '../io.ts';
import { optimiseSoonerIfLarge } from '../large-run.ts';
import {
  examples,
  marginOption,
  planFrom,
  repeated,
  type SessionFlags,
  type SpecFlags,
  type StoreFlags,
  withReask,
  withRunsDir,
  withSessionFlags,
  withSpecFlags,
} from '../options.ts';
import { checkOutputs, save } from '../output-files.ts';
import { Person } from '../person.ts';
import { Progress } from '../progress.ts';
import { readByPlan } from '../spec-inputs.ts';

const ASK_ABOVE_USD = 5;

interface Flags extends SpecFlags, SessionFlags, StoreFlags {
  fresh?: boolean;
  race?: boolean;
  margin?: number;
  yes?: boolean;
  json?: boolean;
  output?: string[];
}

function exitCodeOf(summary: Summary): number {
  if (summary.stopped === 'interrupted') return EXIT.interrupted;
  if (!summary.complete) return EXIT.incomplete;
  // Made-up replies can neither confirm nor contradict a claim.
  const isContradicted =
    !summary.simulated && summary.scorecard.some(({ required, result }) => required && result === 'contradicted');
  return isContradicted ? EXIT.failed : EXIT.done;
}

async function approveSpending(
  forecast: Forecast,
  flags: Flags,
  io: Io,
  person: Person | undefined,
  signal: AbortSignal,
): Promise<void> {
  tell(io, `${flags.race ? 'The race will run only a part of ' : ''}${forecastLine(forecast)}`);
  if (!person || flags.yes || flags.budget !== undefined || forecast.known_cost_usd.most <= ASK_ABOVE_USD) return;
  if (await person.agrees(`This may cost more than $${ASK_ABOVE_USD}. Go on?`, signal)) return;
  throw new UsageError({
    message: 'Nothing was sent.',
    fix: 'Set a ceiling with --budget, narrow the run, or pass --yes.',
  });
}

async function runSpec(path: string, flags: Flags, io: Io): Promise<void> {
  const outputs = (flags.output ?? []).map((file) => ({ file, format: formatOfPath(file) }));
  const plan = await planFrom(path, flags);
  checkOutputs(flags.output ?? [], flags.runsDir, readByPlan(plan));
  optimiseSoonerIfLarge(plan);

  const progress = new Progress(io);
  const person = Person.at(io);
  const { notify, onEvent } = progress;
  const ask = person && ((question: Question) => progress.paused(() => person.answer(question)));
  const summary = await withInterrupts(notify, (interrupts) => {
    const approve =
      flags.simulate || flags.offline
        ? undefined
        : (forecast: Forecast) => approveSpending(forecast, flags, io, person, interrupts.signal);
    return runJustLoaded(plan, { ...flags, ...interrupts, notify, onEvent, ask, approve });
  }).finally(() => {
    person?.close();
    progress.finish();
  });

  await print(io, await render(flags.json ? 'json' : 'table', { summary, trials: () => [] }, styleOf(io)));
  for (const { file, format } of outputs) {
    await usingRuns(flags, async (folder) => {
      const stored = folder.find(summary.run);
      await save(file, await render(format, { summary, run: stored, trials: () => stored.outputs() }, FILE_STYLE));
    });
  }
  io.exitCode = exitCodeOf(summary);
}

export function define(command: Command, io: Io): void {
  withRunsDir(withReask(withSessionFlags(withSpecFlags(command))))
    .description('run a spec, and rank its harnesses')
    .addOption(new Option('--fresh', 'ignore the cache, and take new samples').conflicts('offline'))
    .option('--race', 'find the best variant with few trials')
    .addOption(marginOption().implies({ race: true }))
    .option('-y, --yes', `do not ask before a run that may cost more than $${ASK_ABOVE_USD}`)
    .option('--json', 'print the summary as JSON')
    .option(
      '-o, --output <file>',
      'also write a report: .html, .md, .txt, .json, .csv, .jsonl or .xml (repeatable)',
      repeated,
    )
    .addHelpText(
      'after',
      examples(
        'run spec.yaml --simulate',
        'run spec.yaml --only bare --only vote --budget 1',
        'run sweep.yaml --race --budget 20',
        'run spec.yaml --set models.default=ollama:llama3.2 -o report.html',
      ),
    )
    .action((path: string, flags: Flags) => runSpec(path, flags, io));
}
