import type { Command } from 'commander';
import { calibrate } from '../../commands/calibrate/calibrate.ts';
import { calibrationSections } from '../../commands/calibrate/describe.ts';
import type { CalibrationReport } from '../../commands/calibrate/report.ts';
import { prettyJson } from '../../language/json.ts';
import { markdownText } from '../../report/formats/markdown.ts';
import { formatOfPath, type RenderOptions } from '../../report/formats/render.ts';
import { terminalText } from '../../report/formats/terminal.ts';
import { loadSpec } from '../../spec/load.ts';
import { usingRuns } from '../../store/folder.ts';
import { withInterrupts } from '../interrupts.ts';
import { EXIT, FILE_STYLE, type Io, print, styleOf, tell } from '../io.ts';
import {
  examples,
  repeated,
  type SessionFlags,
  type SpecFlags,
  type StoreFlags,
  withRunsDir,
  withSessionFlags,
  withSpecFlags,
} from '../options.ts';
import { checkOutputs, neededAs, save } from '../output-files.ts';
import { readByPlan } from '../spec-inputs.ts';

interface Flags extends SpecFlags, SessionFlags, StoreFlags {
  labels?: string;
  json?: boolean;
  output?: string[];
}

const RENDERERS = {
  table: (report, style) => terminalText(calibrationSections(report), style),
  md: (report) => markdownText(calibrationSections(report)),
  json: (report) => prettyJson(report),
} satisfies Record<string, (report: CalibrationReport, style: RenderOptions) => string>;

function exitCodeOf({ stopped, complete, passed, simulated }: CalibrationReport): number {
  if (stopped === 'interrupted') return EXIT.interrupted;
  if (!complete) return EXIT.incomplete;
  // Made-up replies test no judge and no model.
  return passed || simulated ? EXIT.done : EXIT.failed;
}

async function run(path: string, flags: Flags, io: Io): Promise<void> {
  const formats = Object.keys(RENDERERS) as (keyof typeof RENDERERS)[];
  const outputs = (flags.output ?? []).map((file) => ({ file, format: formatOfPath(file, formats) }));
  const plan = await loadSpec(path, { set: flags.set });
  checkOutputs(flags.output ?? [], flags.runsDir, readByPlan(plan), neededAs('the file of labels', flags.labels));

  const notify = (message: string): void => tell(io, message);
  const options = { ...flags, cases: flags.case, tags: flags.tag, notify };
  const report = await usingRuns(flags, (folder) =>
    withInterrupts(notify, (interrupts) => calibrate(plan, folder, { ...options, ...interrupts })),
  );
  await print(io, [RENDERERS[flags.json ? 'json' : 'table'](report, styleOf(io))]);
  for (const { file, format } of outputs) await save(file, [RENDERERS[format](report, FILE_STYLE)]);
  io.exitCode = exitCodeOf(report);
}

export function define(command: Command, io: Io): void {
  command
    .description('test the rubric and the judge on five cases')
    .option('--labels <file>', 'compare the judge with your own scores in this CSV; see `report --sheet`');
  withRunsDir(withSessionFlags(withSpecFlags(command)))
    .option('--json', 'print the result as JSON')
    .option('-o, --output <file>', 'also write it as .md, .json or .txt (repeatable)', repeated)
    .addHelpText(
      'after',
      examples(
        'calibrate spec.yaml',
        'calibrate spec.yaml --limit 20 --budget 1',
        'calibrate spec.yaml --labels sheet.csv',
      ),
    )
    .action((path: string, flags: Flags) => run(path, flags, io));
}
