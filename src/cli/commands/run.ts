import { type Command, Option } from 'commander';
import { formatOfPath, render } from '../../report/formats.ts';
import { type RunResult, runPlan } from '../../run/run-plan.ts';
import { withInterrupts } from '../interrupts.ts';
import { EXIT, ensureWritable, type Io, print, save, styleOf } from '../io.ts';
import {
  examples,
  planFrom,
  repeated,
  type SessionFlags,
  type SpecFlags,
  type StoreFlags,
  usingRuns,
  withRunsDir,
  withSessionFlags,
  withSpecFlags,
} from '../options.ts';
import { Progress } from '../progress.ts';

interface Flags extends SpecFlags, SessionFlags, StoreFlags {
  fresh?: boolean;
  json?: boolean;
  output?: string[];
}

function exitCodeOf({ summary, stopped }: RunResult): number {
  if (stopped === 'interrupted') return EXIT.interrupted;
  if (!summary.complete) return EXIT.incomplete;
  // Made-up replies can neither confirm nor contradict a claim.
  const isContradicted =
    !summary.simulated && summary.scorecard.some(({ required, result }) => required && result === 'contradicted');
  return isContradicted ? EXIT.failed : EXIT.done;
}

async function run(path: string, flags: Flags, io: Io): Promise<void> {
  const outputs = (flags.output ?? []).map((file) => ({ file, format: formatOfPath(file) }));
  const plan = await planFrom(path, flags);
  for (const { file } of outputs) ensureWritable(file);

  await usingRuns(flags, async (folder) => {
    const progress = new Progress(io);
    const { notify, onEvent } = progress;
    const result = await withInterrupts(notify, (interrupts) =>
      runPlan(plan, folder, { ...flags, ...interrupts, notify, onEvent }),
    ).finally(() => progress.finish());

    const source = { summary: result.summary, trials: () => result.run.outputs() };
    await print(io, await render(flags.json ? 'json' : 'table', source, styleOf(io)));
    for (const { file, format } of outputs) await save(file, await render(format, source, { color: false, width: 80 }));
    io.exitCode = exitCodeOf(result);
  });
}

export function define(command: Command, io: Io): void {
  withRunsDir(withSessionFlags(withSpecFlags(command)))
    .description('run a spec, and rank its harnesses')
    .addOption(new Option('--fresh', 'draw new samples; the old ones are kept').conflicts('offline'))
    .option('--json', 'print the summary as JSON')
    .option('-o, --output <file>', 'also write a report, in the format of its extension (repeatable)', repeated)
    .addHelpText(
      'after',
      examples(
        'run configs/ascrs.yaml --repeat 3',
        'run configs/ascrs.yaml --only H1 --only H2 --budget 1',
        'run spec.yaml --set models.default=openai:gpt-5-mini -o report.html',
      ),
    )
    .action((path: string, flags: Flags) => run(path, flags, io));
}
