import { existsSync } from 'node:fs';
import { type Command, Option } from 'commander';
import { analyse } from '../../analysis/analyse.ts';
import { reweigh } from '../../analysis/harness-trials.ts';
import { FORMATS, type Format, formatOfPath, type ReportSource, render } from '../../report/formats/render.ts';
import { printable } from '../../report/plain-text.ts';
import { storedTable } from '../../run/stored-table.ts';
import { usingRuns } from '../../store/folder.ts';
import type { StoredRun } from '../../store/runs.ts';
import { UsageError } from '../../system/errors.ts';
import { FILE_STYLE, type Io, print, styleOf, tell } from '../io.ts';
import { examples, repeated, type StoreFlags, wholeNumber, withRunsDir } from '../options.ts';
import { checkOutputs, save } from '../output-files.ts';
import { readByStoredSpecs } from '../spec-inputs.ts';
import { compositeWeights, criterionWeights } from '../weight-flags.ts';

interface Flags extends StoreFlags {
  format?: Format;
  output?: string[];
  composite?: string;
  weight?: string[];
  sheet?: string;
  sample: number;
}

/** These formats have no place for findings, which are then printed beside them. */
const ROWS_ONLY: Format[] = ['csv', 'jsonl'];

/** The exports keep a model's text exactly, and a terminal would act on what is in it. */
function* madePrintable(pieces: Iterable<string>): Iterable<string> {
  for (const piece of pieces) yield printable(piece);
}

async function write(
  source: ReportSource,
  outputs: { file: string; format: Format }[],
  flags: Flags,
  io: Io,
): Promise<void> {
  const shown = flags.format ?? 'table';
  if (!outputs.length) {
    const pieces = await render(shown, source, { ...styleOf(io), full: true });
    await print(io, io.stdout.isTTY && shown !== 'table' ? madePrintable(pieces) : pieces);
  }
  for (const { file, format } of outputs) {
    await save(file, await render(format, source, { ...FILE_STYLE, full: true }));
    tell(io, `Wrote ${file}`);
  }
  const formats = outputs.length ? outputs.map(({ format }) => format) : [shown];
  if (formats.every((format) => ROWS_ONLY.includes(format))) {
    for (const { message } of source.summary.findings) tell(io, `! ${message}`);
  }
}

async function writeSheet(run: StoredRun, file: string, sample: number, io: Io): Promise<void> {
  if (existsSync(file)) {
    throw new UsageError({
      at: { file },
      message: 'it exists, and may hold somebody’s labels',
      fix: 'Choose another name.',
    });
  }
  const { blindSheet } = await import('../../commands/calibrate/sheet.ts');
  await save(file, [blindSheet(run, sample)]);
  tell(
    io,
    `Wrote ${file}. Fill in its score columns, then: harnessbench calibrate ${run.header.spec} --labels ${file}`,
  );
}

async function report(reference: string | undefined, flags: Flags, io: Io): Promise<void> {
  const outputs = (flags.output ?? []).map((file) => ({ file, format: flags.format ?? formatOfPath(file) }));
  const composite = flags.composite === undefined ? undefined : compositeWeights(flags.composite);
  await usingRuns(flags, async (folder) => {
    const run = folder.find(reference);
    const { table, footer } = storedTable(run);
    const files = flags.sheet === undefined ? (flags.output ?? []) : [flags.sheet];
    checkOutputs(files, flags.runsDir, readByStoredSpecs(folder, run));
    if (flags.sheet !== undefined) return writeSheet(run, flags.sheet, flags.sample, io);
    const weights = flags.weight && criterionWeights(flags.weight, table);

    const options = { composite, criterionWeights: weights };
    function* trials(): ReturnType<ReportSource['trials']> {
      for (const { trial, ...texts } of run.outputs())
        yield { trial: weights ? reweigh(trial, weights) : trial, ...texts };
    }
    await write({ summary: await analyse(table, footer, options), trials, run, options }, outputs, flags, io);
  });
}

export function define(command: Command, io: Io): void {
  withRunsDir(command)
    .description('report on a stored run, or rank it again')
    .argument('[run]', 'a run’s id, a spec’s name, `latest` (the default) or `previous`')
    .addOption(
      new Option('--format <format>', 'default: table, or by the extension of -o').choices(Object.keys(FORMATS)),
    )
    .addOption(new Option('--json', 'the same as --format json').implies({ format: 'json' }))
    .option('-o, --output <file>', 'write to this file instead (repeatable)', repeated)
    .option('--composite <weights>', 'rank by these weights, such as quality=50,tokens=50')
    .option(
      '--weight <criterion=w>',
      'a criterion’s share of quality; the others share the rest (repeatable)',
      repeated,
    )
    .addOption(
      new Option('--sheet <file>', 'write a blind CSV for a person to score, for `calibrate --labels`').conflicts([
        'format',
        'output',
        'composite',
        'weight',
      ]),
    )
    .option('--sample <n>', 'outputs on the sheet', wholeNumber, 50)
    .addHelpText(
      'after',
      examples(
        'report',
        'report previous -o report.html -o trials.csv',
        'report --composite quality=60,cost=40 --weight carrier=50',
      ),
    )
    .action((reference: string | undefined, flags: Flags) => report(reference, flags, io));
}
