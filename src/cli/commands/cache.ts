import type { Command } from 'commander';
import { prettyJson } from '../../language/json.ts';
import { nameField } from '../../report/cells.ts';
import { type Section, tableOf } from '../../report/document.ts';
import { terminalText } from '../../report/formats/terminal.ts';
import { checkExport, exportLines, importFile, isExport } from '../../store/export-file.ts';
import { type RunsFolder, usingRuns } from '../../store/folder.ts';
import { PRIVATE_FILE } from '../../store/privacy.ts';
import { type PruneOptions, prune, shrink } from '../../store/prune.ts';
import type { Store } from '../../store/store.ts';
import { type StoreStats, statsOf } from '../../store/upkeep.ts';
import { messageOf, UsageError } from '../../system/errors.ts';
import { counted, dollars, whole } from '../../text/wording.ts';
import { EXIT, type Io, print, styleOf, tell } from '../io.ts';
import { examples, type StoreFlags, wholeNumber, withRunsDir } from '../options.ts';
import { checkOutputs, save, startOf } from '../output-files.ts';

interface ExportFlags extends StoreFlags {
  run?: string;
  output?: string;
}

/** An export replaces only an earlier export. Cases are JSON Lines too. */
function asOtherData(file: string): string | undefined {
  const start = startOf(file);
  return start && !isExport(start) ? 'an existing file that is not a cache export' : undefined;
}

async function importCache(folder: RunsFolder, file: string, io: Io): Promise<void> {
  // A file that is refused must not leave a new, empty store behind.
  if (!folder.existing('real')) await checkExport(file);
  tell(io, `Added ${await importFile(folder.store('real'), file)} records from ${file}.`);
}

async function exportCache(
  folder: RunsFolder,
  file: string | undefined,
  reference: string | undefined,
  io: Io,
): Promise<void> {
  if (file !== undefined) checkOutputs([file], folder.path, asOtherData);
  const run = reference === undefined ? undefined : folder.find(reference, { realFirst: true });
  if (run?.header.simulated)
    throw new UsageError({ message: `${run.header.id} was simulated`, fix: 'Only real replies can be exported.' });
  const store = realStore(folder);
  const used = run?.recordIds();
  const ids = used ? [...used, ...store.records.childrenOf(used)].sort((a, b) => a - b) : store.records.currentIds();
  if (ids.length === 0)
    throw new UsageError({
      message: `there are no real replies to export in ${folder.path}`,
      fix: 'Run a spec first, or pass --runs-dir.',
    });
  let lost = 0;
  const lines = exportLines(store, ids, () => lost++);
  await (file === undefined ? print(io, lines) : save(file, lines, PRIVATE_FILE));
  if (file !== undefined) tell(io, `Wrote ${ids.length - lost} records to ${file}.`);
  if (lost === 0) return;
  tell(io, `The store is damaged: ${counted(lost, 'record')} could not be read.`);
  io.exitCode = EXIT.incomplete;
}

function realStore(folder: RunsFolder): Store {
  const store = folder.existing('real');
  if (store) return store;
  throw new UsageError({
    message: `there is no cache of real replies in ${folder.path}`,
    fix: 'Run a spec first, or pass --runs-dir.',
  });
}

function statsSections({ path, bytes, runs, trials, records, targets }: StoreStats): Section[] {
  const title = `${path}: ${(bytes / 2 ** 20).toFixed(1)} MB, ${counted(records, 'record')}, ${counted(runs, 'run')}, ${counted(trials, 'trial')}`;
  const table = tableOf(targets, [
    nameField('Answered by', ({ kind, identity }) => (kind === 'model' ? identity : `${kind} ${identity}`)),
    { title: 'Records', cell: (target) => whole(target.records) },
    { title: 'Tokens', cell: ({ tokens }) => whole(tokens) },
    { title: 'Paid', cell: ({ cost_usd }) => (cost_usd === null ? 'unknown' : dollars(cost_usd)) },
  ]);
  return [{ title, table }];
}

function pruneStores(folder: RunsFolder, options: PruneOptions, io: Io): void {
  const stores = (['real', 'simulated'] as const).flatMap((kind) => folder.existing(kind) ?? []);
  const { runs, records } = prune(stores, options);
  const verb = options.dryRun ? 'Would remove' : 'Removed';
  tell(io, [`${verb} ${counted(records, 'record')} and ${counted(runs.length, 'run')}.`, ...runs].join('\n  '));
  try {
    if (!options.dryRun) for (const store of stores) shrink(store);
  } catch (error) {
    tell(io, `The store could not be made smaller (${messageOf(error)}). Later runs will use the freed space.`);
  }
}

export function define(command: Command, io: Io): void {
  command
    .description('move, measure and tidy the response cache')
    .addHelpText(
      'after',
      examples(
        'cache export recordings.jsonl --run latest',
        'cache import recordings.jsonl',
        'cache prune --keep 5 --dry-run',
      ),
    );

  withRunsDir(command.command('export'))
    .description('write the cached replies as JSON Lines')
    .argument('[file]', 'default: standard output')
    .option('-o, --output <file>', 'the same as the argument')
    .option('--run <run>', 'only the replies that this run used; a spec means its newest real run')
    .action((file: string | undefined, flags: ExportFlags) =>
      usingRuns(flags, (folder) => exportCache(folder, file ?? flags.output, flags.run, io)),
    );

  withRunsDir(command.command('import'))
    .description('add an export’s replies to the cache; those that it has already stay')
    .argument('<file>')
    .action((file: string, flags: StoreFlags) => usingRuns(flags, (folder) => importCache(folder, file, io)));

  withRunsDir(command.command('stats'))
    .description('show what the store holds')
    .option('--json', 'print it as JSON')
    .action((flags: StoreFlags & { json?: boolean }) =>
      usingRuns(flags, (folder) => {
        const stats = statsOf(realStore(folder));
        return print(io, [flags.json ? prettyJson(stats) : terminalText(statsSections(stats), styleOf(io))]);
      }),
    );

  withRunsDir(command.command('prune'))
    .description('remove the replies that no stored run needs')
    .option(
      '--keep <n>',
      'first remove all but the newest n runs of each spec and its newest complete one; their report folders stay',
      wholeNumber,
    )
    .option('--all', 'also remove imported replies, and those that calibrate paid for')
    .option('--dry-run', 'only say what would go')
    .action((flags: StoreFlags & PruneOptions) => usingRuns(flags, (folder) => pruneStores(folder, flags, io)));
}
