import type { Command } from 'commander';
import { UsageError } from '../../errors.ts';
import { exportLines, importFile } from '../../store/export-file.ts';
import type { RunsFolder } from '../../store/folder.ts';
import { type Io, print, save, tell } from '../io.ts';
import { examples, type StoreFlags, usingRuns, withRunsDir } from '../options.ts';

interface ExportFlags extends StoreFlags {
  run?: string;
  output?: string;
}

async function exportCache(
  folder: RunsFolder,
  file: string | undefined,
  reference: string | undefined,
  io: Io,
): Promise<void> {
  const run = reference === undefined ? undefined : folder.find(reference);
  const store = folder.existing('real');
  if (run?.header.simulated)
    throw new UsageError({ message: `${run.header.id} was simulated`, fix: 'Only real replies can be exported.' });
  const ids = run ? [...run.recordIds()].sort((a, b) => a - b) : (store?.records.currentIds() ?? []);
  if (!store || ids.length === 0)
    throw new UsageError({
      message: `there are no real replies to export in ${folder.path}`,
      fix: 'Run a spec first, or pass --runs-dir.',
    });
  if (file === undefined) return print(io, exportLines(store, ids));
  await save(file, exportLines(store, ids));
  tell(io, `Wrote ${ids.length} records to ${file}.`);
}

export function define(command: Command, io: Io): void {
  command
    .description('move, measure and tidy the response cache')
    .addHelpText('after', examples('cache export recordings.jsonl --run latest', 'cache import recordings.jsonl'));

  withRunsDir(command.command('export'))
    .description('write the cached replies as JSON Lines')
    .argument('[file]', 'default: standard output')
    .option('-o, --output <file>', 'the same as the argument')
    .option('--run <run>', 'only the replies that this run used')
    .action((file: string | undefined, flags: ExportFlags) =>
      usingRuns(flags, (folder) => exportCache(folder, file ?? flags.output, flags.run, io)),
    );

  withRunsDir(command.command('import'))
    .description('add an export’s replies to the cache; those that it has already stay')
    .argument('<file>')
    .action((file: string, flags: StoreFlags) =>
      usingRuns(flags, async (folder) =>
        tell(io, `Added ${await importFile(folder.store('real'), file)} records from ${file}.`),
      ),
    );
}
