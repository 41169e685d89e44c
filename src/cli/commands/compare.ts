import { type Command, Option } from 'commander';
import { compareRuns } from '../../analysis/compare-runs.ts';
import { fileChanges, specChanges } from '../../analysis/spec-changes.ts';
import { isRecord, prettyJson } from '../../json.ts';
import { markdownText } from '../../report/markdown.ts';
import { type ComparisonReport, comparisonSections } from '../../report/run-comparison.ts';
import { terminalText } from '../../report/terminal.ts';
import { storedTable } from '../../run/stored-table.ts';
import { usingRuns } from '../../store/folder.ts';
import type { StoredRun } from '../../store/runs.ts';
import { type Io, print, styleOf } from '../io.ts';
import { examples, type StoreFlags, withRunsDir } from '../options.ts';

const SPELLINGS = {
  table: (report, io) => terminalText(comparisonSections(report), styleOf(io)),
  md: (report) => markdownText(comparisonSections(report)),
  json: (report) => prettyJson(report),
} satisfies Record<string, (report: ComparisonReport, io: Io) => string>;

interface Flags extends StoreFlags {
  format: keyof typeof SPELLINGS;
}

/** The stored spec keeps `${}` as written, which would hide a model that was changed through the environment. */
function specAsRun(run: StoredRun): object {
  const spec = run.spec();
  const models = Object.entries(run.header.models).map(([name, id]) => {
    const written = isRecord(spec.models) ? spec.models[name] : undefined;
    return [name, { ...(isRecord(written) && written), id }];
  });
  return { ...spec, models: Object.fromEntries(models) };
}

function compare(first: string, second: string, flags: Flags, io: Io): Promise<void> {
  return usingRuns(flags, async (folder) => {
    const [before, after] = [folder.find(first), folder.find(second)];
    const report = {
      ...compareRuns(storedTable(before).table, storedTable(after).table),
      spec_changes: specChanges(specAsRun(before), specAsRun(after)),
      file_changes: fileChanges(before.fileDigests(), after.fileDigests()),
    };
    await print(io, [SPELLINGS[flags.format](report, io)]);
  });
}

export function define(command: Command, io: Io): void {
  withRunsDir(command)
    .description('set two stored runs side by side: what changed, and which cases flipped')
    .argument('[before]', 'a run’s id, a spec’s name, `latest` or `previous`', 'previous')
    .argument('[after]', 'the same', 'latest')
    .addOption(new Option('--format <format>', 'how to print it').choices(Object.keys(SPELLINGS)).default('table'))
    .addOption(new Option('--json', 'the same as --format json').implies({ format: 'json' }))
    .addHelpText('after', examples('compare', 'compare k3f9 latest --format md'))
    .action((first: string, second: string, flags: Flags) => compare(first, second, flags, io));
}
