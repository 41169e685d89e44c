import { appendFileSync } from 'node:fs';
import { type Command, InvalidArgumentError } from 'commander';
import { CHECK_METRICS } from '../../analysis/regression.ts';
import { checkJUnit, checkMarkdown, checkSections } from '../../commands/check/describe.ts';
import { annotationsOf, inert } from '../../commands/check/github.ts';
import type { CheckMetric, CheckReport } from '../../commands/check/report.ts';
import { fails } from '../../commands/check/report.ts';
import { prettyJson } from '../../language/json.ts';
import { check } from '../../library/check.ts';
import type { Plan } from '../../plan/plan.ts';
import { formatOfPath, type RenderOptions } from '../../report/formats/render.ts';
import { terminalText } from '../../report/formats/terminal.ts';
import { messageOf } from '../../system/errors.ts';
import { withInterrupts } from '../interrupts.ts';
import { EXIT, FILE_STYLE, type Io, print, styleOf, tell } from '../io.ts';
import {
  amount,
  examples,
  repeated,
  type SessionFlags,
  type SpecFlags,
  type StoreFlags,
  wholeNumber,
  withReask,
  withRunsDir,
  withSessionFlags,
  withSpecFlags,
} from '../options.ts';
import { checkOutputs, save } from '../output-files.ts';
import { Progress } from '../progress.ts';
import { readByPlan } from '../spec-inputs.ts';

interface Flags extends SpecFlags, SessionFlags, StoreFlags {
  base: string;
  trustBase?: boolean;
  metric?: CheckMetric[];
  tolerance?: number;
  maxRepeat?: number;
  strict?: boolean;
  json?: boolean;
  output?: string[];
}

const RENDERERS = {
  table: (report, style) => [terminalText(checkSections(report), style)],
  md: (report) => [checkMarkdown(report)],
  json: (report) => [prettyJson(report)],
  junit: (report, _, { strict = false }) => checkJUnit(report, strict),
} satisfies Record<string, (report: CheckReport, style: RenderOptions, flags: Flags) => Iterable<string>>;

function metrics(text: string, earlier: CheckMetric[] = []): CheckMetric[] {
  const names = text.split(',').map((name) => name.trim() as CheckMetric);
  if (names.every((name) => CHECK_METRICS.includes(name))) return [...earlier, ...names];
  throw new InvalidArgumentError(`Give any of ${CHECK_METRICS.join(', ')}.`);
}

function exitCodeOf({ stopped, verdict, complete, simulated }: CheckReport, { strict = false }: Flags): number {
  if (stopped === 'interrupted') return EXIT.interrupted;
  if (verdict === 'regressed' && !simulated) return EXIT.failed;
  if (!complete) return EXIT.incomplete;
  return fails(verdict, simulated, strict) ? EXIT.failed : EXIT.done;
}

async function show(report: CheckReport, flags: Flags, io: Io): Promise<void> {
  const { GITHUB_ACTIONS, GITHUB_STEP_SUMMARY, GITHUB_WORKSPACE = '.' } = process.env;
  const text = RENDERERS[flags.json ? 'json' : 'table'](report, styleOf(io)).join('');
  const isOnGitHub = GITHUB_ACTIONS === 'true';
  await print(io, [isOnGitHub && !flags.json ? inert(text) : text]);
  if (isOnGitHub) {
    const annotations = annotationsOf(report, flags.strict === true, GITHUB_WORKSPACE);
    await print(flags.json ? { ...io, stdout: io.stderr } : io, annotations);
  }
  try {
    if (GITHUB_STEP_SUMMARY) appendFileSync(GITHUB_STEP_SUMMARY, `${checkMarkdown(report)}\n`);
  } catch (error) {
    tell(io, `The job summary could not be written: ${messageOf(error)}`);
  }
}

async function run(path: string, flags: Flags, io: Io): Promise<void> {
  const formats = Object.keys(RENDERERS) as (keyof typeof RENDERERS)[];
  const outputs = (flags.output ?? []).map((file) => ({ file, format: formatOfPath(file, formats) }));
  const onLoaded = (plans: Plan[]): void => checkOutputs(flags.output ?? [], flags.runsDir, ...plans.map(readByPlan));

  const progress = new Progress(io);
  const { notify, onEvent } = progress;
  const options = { ...flags, cases: flags.case, tags: flags.tag, metrics: flags.metric, notify, onEvent, onLoaded };
  const report = await withInterrupts(notify, (interrupts) => check(path, { ...options, ...interrupts })).finally(() =>
    progress.finish(),
  );

  await show(report, flags, io);
  for (const { file, format } of outputs) await save(file, RENDERERS[format](report, FILE_STYLE, flags));
  io.exitCode = exitCodeOf(report, flags);
}

export function define(command: Command, io: Io): void {
  command
    .description('fail if a change made a harness worse, for CI')
    .requiredOption('--base <ref>', 'what to compare with: a git ref, REF:PATH, or another spec file')
    .option('--metric <name>', `${CHECK_METRICS.join(', ')} (repeatable; default: quality)`, metrics)
    .option(
      '--tolerance <n>',
      'how much worse a metric may get; for tokens and cost, 0.05 is 5% (default: 0.05)',
      amount,
    )
    .option(
      '--max-repeat <n>',
      'how far to repeat when a loss is unclear (default: enough for 30 trials a side)',
      wholeNumber,
    )
    .option('--strict', 'fail on an inconclusive verdict too')
    .option('--trust-base', 'give a base that is not an ancestor of HEAD your files, keys and rights');
  withRunsDir(withReask(withSessionFlags(withSpecFlags(command))))
    .option('--json', 'print the result as JSON')
    .option('-o, --output <file>', 'also write it as .md, .xml (JUnit), .json or .txt (repeatable)', repeated)
    .addHelpText(
      'after',
      examples(
        'check spec.yaml --base HEAD',
        'check spec.yaml --base origin/main -o check.md -o check.xml',
        'check new.yaml --base old.yaml --metric quality,tokens --strict',
      ),
    )
    .action((path: string, flags: Flags) => run(path, flags, io));
}
