import type { Command } from 'commander';
import { improvementSections } from '../../commands/improve/describe.ts';
import {
  DEFAULT_ROUNDS,
  DEFAULT_TRIALS,
  type Improvement,
  type ImproveOptions,
  improve,
} from '../../commands/improve/improve.ts';
import { prettyJson } from '../../language/json.ts';
import { terminalText } from '../../report/formats/terminal.ts';
import { printable } from '../../report/plain-text.ts';
import { usingRuns } from '../../store/folder.ts';
import { UsageError } from '../../system/errors.ts';
import { statOf } from '../../system/paths.ts';
import { withInterrupts } from '../interrupts.ts';
import { EXIT, type Io, print, styleOf } from '../io.ts';
import {
  examples,
  marginOption,
  planFrom,
  repeated,
  type SpecFlags,
  type StoreFlags,
  setOption,
  wholeNumber,
  withRunsDir,
  withSessionFlags,
} from '../options.ts';
import { checkOutputs, save } from '../output-files.ts';
import { Progress } from '../progress.ts';
import { readByPlan } from '../spec-inputs.ts';

type Flags = ImproveOptions & StoreFlags & Pick<SpecFlags, 'tag' | 'limit'> & { json?: boolean; force?: boolean };

const EXITS = { better: EXIT.done, 'not better': EXIT.failed, unfinished: EXIT.incomplete };

function textOf(report: Improvement, file: string, io: Io): string[] {
  const [before, after] = improvementSections(report, file).map((sections) => terminalText(sections, styleOf(io)));
  return [before as string, report.diff && `\n${printable(report.diff)}`, `\n${after}`];
}

async function improveSpec(path: string, flags: Flags, io: Io): Promise<void> {
  const { output } = flags;
  const plan = await planFrom(path, flags);
  checkOutputs([output], flags.runsDir, readByPlan(plan));
  if (statOf(output)?.isFile() && !flags.force)
    throw new UsageError({
      at: { file: output },
      message: 'this file exists, and was left as it is',
      fix: 'Choose another name, or pass --force to replace it.',
    });

  const progress = new Progress(io);
  const { notify, onEvent } = progress;
  await withInterrupts(notify, async (interrupts) => {
    const options = { ...flags, ...interrupts, notify, onEvent };
    const { report, spec } = await usingRuns(flags, (folder) => improve(plan, folder, options)).finally(() =>
      progress.finish(),
    );
    if (spec !== undefined) await save(output, [spec]);
    await print(io, flags.json ? [prettyJson(report)] : textOf(report, output, io));
    // Made-up replies cannot show a gain, so a simulated search fails only if it did not finish.
    const code = report.simulated && report.result !== 'unfinished' ? EXIT.done : EXITS[report.result];
    io.exitCode = interrupts.signal.aborted ? EXIT.interrupted : code;
  });
}

export function define(command: Command, io: Io): void {
  command
    .description('search for a better version of a harness')
    .argument('<spec>', 'a YAML spec')
    .option('--harness <name>', 'the harness to start from, or a variant’s id')
    .requiredOption('-o, --output <file>', 'where to write the spec, if it is better')
    .option('--force', 'replace an existing file')
    .option('--trials <n>', `limit on trials in all (default without --budget: ${DEFAULT_TRIALS})`, wholeNumber)
    .option('--rounds <n>', `limit on rounds of proposals (default: ${DEFAULT_ROUNDS})`, wholeNumber)
    .option(
      '--proposer <model>',
      'the model that rewrites prompts (default: `proposer`, the judge, or the harness’s own)',
    )
    .addOption(marginOption())
    .option('--tag <tag>', 'only cases with this tag (repeatable)', repeated)
    .option('--limit <n>', 'only the first n cases', wholeNumber)
    .addOption(setOption());
  withRunsDir(withSessionFlags(command))
    .option('--json', 'print the result as JSON')
    .addHelpText('after', examples('improve spec.yaml --harness support --budget 5 -o better.yaml'))
    .action((path: string, flags: Flags) => improveSpec(path, flags, io));
}
