import { existsSync } from 'node:fs';
import type { Command } from 'commander';
import { bestText } from '../../commands/promote/best-text.ts';
import { printable } from '../../report/plain-text.ts';
import { type RunsFolder, usingRuns } from '../../store/folder.ts';
import { UsageError } from '../../system/errors.ts';
import { destinationOf } from '../../system/paths.ts';
import { score } from '../../text/wording.ts';
import { EXIT, type Io, print, tell } from '../io.ts';
import { amount, examples, type StoreFlags, withRunsDir } from '../options.ts';
import { checkOutputs, saveInput } from '../output-files.ts';
import { Person } from '../person.ts';
import { readByStoredSpecs } from '../spec-inputs.ts';

interface Flags extends StoreFlags {
  output?: string;
  step?: string;
  case?: string;
  minScore?: number;
  force?: boolean;
}

/** A score above 1 is on the rubric's display scale. */
function thresholdOf(given: number, scale: number | undefined): number {
  if (given <= 1) return given;
  if (scale !== undefined && given <= scale) return given / scale;
  throw new UsageError({
    message: `--min-score ${given} is more than any output can score`,
    fix: `Scores run from 0 to ${scale ?? 1}.`,
  });
}

async function ensureReplaceable(file: string, io: Io): Promise<void> {
  const person = Person.at(io);
  const agrees = await person?.agrees(`${file} exists. Replace it?`);
  person?.close();
  if (!agrees)
    throw new UsageError({
      at: { file },
      message: 'this file exists, and was left as it is',
      fix: 'Pass --force to replace it.',
    });
}

/** A promoted text is meant to replace a prompt or a memory that a spec reads, but never a spec or a table of cases. */
const SPEC_OR_TABLE = /\.(ya?ml|[ct]sv|jsonl|ndjson|xlsx|parquet)$/i;

async function promote(folder: RunsFolder, reference: string, harness: string, flags: Flags, io: Io): Promise<void> {
  const run = folder.find(reference);
  const readBy = readByStoredSpecs(folder, run);
  checkOutputs(flags.output === undefined ? [] : [flags.output], flags.runsDir, (file) =>
    SPEC_OR_TABLE.test(destinationOf(file)) ? readBy(file) : undefined,
  );
  const { id, simulated, scale } = run.header;
  if (simulated)
    throw new UsageError({
      message: `${id} was simulated, so its texts and scores are made up`,
      fix: 'Promote from a real run.',
    });
  const threshold = thresholdOf(flags.minScore ?? 0, scale);
  const best = bestText(run, { ...flags, harness });
  if (!best || best.trial.quality < threshold - 1e-9) {
    const why = best
      ? `its best scored ${score(best.trial.quality, scale)}, below ${score(threshold, scale)}`
      : 'no trial delivered that text';
    tell(io, `Nothing of ${harness} was promoted: ${why}.`);
    io.exitCode = EXIT.failed;
    return;
  }

  const { text, trial } = best;
  if (flags.output === undefined) await print(io, [io.stdout.isTTY ? `${printable(text)}\n` : text]);
  else {
    if (existsSync(flags.output) && !flags.force) await ensureReplaceable(flags.output, io);
    await saveInput(flags.output, [text]);
  }
  tell(
    io,
    `Promoted ${trial.harness} on case ${trial.case}, repeat ${trial.repeat}, which scored ${score(trial.quality, scale)}${flags.output ? `, to ${flags.output}` : ''}.`,
  );
  if (text.includes('{{'))
    tell(io, 'It holds {{, so read it through `vars`: a file that a step names directly is a template.');
}

export function define(command: Command, io: Io): void {
  withRunsDir(command)
    .description('save a harness’s best output, for reuse in a prompt')
    .argument('<run>', 'a run’s id, a spec’s name, or `latest`')
    .argument('<harness>', 'its name or id')
    .option('-o, --output <file>', 'default: standard output')
    .option('--step <name>', 'save this step’s text instead of the output')
    .option('--case <id>', 'consider only this case')
    .option('--min-score <score>', 'write nothing, and exit 1, below this quality', amount)
    .option('--force', 'replace an existing file')
    .addHelpText(
      'after',
      examples(
        'promote latest v4 --min-score 0.88 -o example.md',
        'promote scaffolding v6c --step rewrite -o system.md --force',
      ),
    )
    .action((reference: string, harness: string, flags: Flags) =>
      usingRuns(flags, (folder) => promote(folder, reference, harness, flags, io)),
    );
}
