import { type Command, Option } from 'commander';
import { prettyJson } from '../../language/json.ts';
import { markdownText } from '../../report/formats/markdown.ts';
import { terminalText } from '../../report/formats/terminal.ts';
import { type ComparisonReport, comparisonSections } from '../../report/sections/run-comparison.ts';
import { compareStored } from '../../run/compare-stored.ts';
import { storedTable } from '../../run/stored-table.ts';
import { usingRuns } from '../../store/folder.ts';
import { type Io, print, styleOf } from '../io.ts';
import { examples, type StoreFlags, withRunsDir } from '../options.ts';

const RENDERERS = {
  table: (report, io) => terminalText(comparisonSections(report), styleOf(io)),
  md: (report) => markdownText(comparisonSections(report)),
  json: (report) => prettyJson(report),
} satisfies Record<string, (report: ComparisonReport, io: Io) => string>;

interface Flags extends StoreFlags {
  format: keyof typeof RENDERERS;
}

function compare(first: string, second: string, flags: Flags, io: Io): Promise<void> {
  return usingRuns(flags, async (folder) => {
    const [before, after] = [folder.find(first), folder.find(second)];
    const report = compareStored([before, after], [storedTable(before).table, storedTable(after).table]);
    await print(io, [RENDERERS[flags.format](report, io)]);
  });
}

export function define(command: Command, io: Io): void {
  withRunsDir(command)
    .description('show what changed between two stored runs')
    .argument('[before]', 'a run’s id, a spec’s name, `latest` or `previous`', 'previous')
    .argument('[after]', 'the same', 'latest')
    .addOption(new Option('--format <format>', 'how to print it').choices(Object.keys(RENDERERS)).default('table'))
    .addOption(new Option('--json', 'the same as --format json').implies({ format: 'json' }))
    .addHelpText('after', examples('compare', 'compare k3f9 latest --format md'))
    .action((first: string, second: string, flags: Flags) => compare(first, second, flags, io));
}
