import type { Command } from 'commander';
import type { Summary } from '../../analysis/summary.ts';
import { prettyJson } from '../../language/json.ts';
import { printable } from '../../report/plain-text.ts';
import type { RunFooter } from '../../results/run.ts';
import { storedSummary } from '../../run/stored-summary.ts';
import { usingRuns } from '../../store/folder.ts';
import type { RunStatus, StoredRun } from '../../store/runs.ts';
import { locationIn, locationOf } from '../../store/spec-identity.ts';
import { type Io, print, tell } from '../io.ts';
import { examples, type StoreFlags, wholeNumber, withRunsDir } from '../options.ts';

interface Flags extends StoreFlags {
  limit?: number;
  json?: boolean;
}

interface Entry {
  run: string;
  name: string;
  spec: string;
  started_at: string;
  simulated: boolean;
  race: boolean;
  status: 'complete' | 'incomplete' | 'running' | 'killed';
  trials: { stored: number; planned: number };
  first: string | null;
}

function wordFor(status: RunStatus): Entry['status'] {
  if (status.complete) return 'complete';
  if (status.footer) return 'incomplete';
  return status.running ? 'running' : 'killed';
}

async function summaryFromTrials(run: StoredRun, footer: RunFooter): Promise<Summary> {
  const [{ analyse }, { TrialTable }] = await Promise.all([
    import('../../analysis/analyse.ts'),
    import('../../analysis/table.ts'),
  ]);
  return analyse(TrialTable.of(run.header, run.trials()), footer);
}

async function entryOf(run: StoredRun): Promise<Entry> {
  const { id, name, startedAt, simulated, harnesses, cases, repeat } = run.header;
  const status = run.status();
  // One damaged run must not hide the others.
  const summary =
    status.footer && (storedSummary(run) ?? (await summaryFromTrials(run, status.footer).catch(() => null)));
  return {
    run: id,
    name,
    spec: locationOf(run.header),
    started_at: startedAt,
    simulated,
    race: run.header.race !== undefined,
    status: wordFor(status),
    trials: { stored: status.trials, planned: harnesses.length * cases * repeat },
    first: summary?.harnesses.find(({ rank }) => rank === 1)?.id ?? null,
  };
}

function table(entries: Entry[]): string[] {
  const rows = entries.map(({ run, status, simulated, race, trials, first }) => [
    run,
    `${status}${race ? ' race' : ''}${simulated ? ', simulated' : ''}`,
    `${trials.stored}/${trials.planned}`,
    printable(first ?? ''),
  ]);
  rows.unshift(['run', 'status', 'trials', 'ranked first']);
  const widths = [0, 1, 2].map((column) => rows.reduce((width, row) => Math.max(width, row[column]?.length ?? 0), 0));
  const padded = (cell: string, column: number): string => cell.padEnd(widths[column] ?? 0);
  return rows.map((row) => `${row.map(padded).join('  ').trimEnd()}\n`);
}

export function define(command: Command, io: Io): void {
  withRunsDir(command)
    .description('list the stored runs, newest first')
    .argument('[name]', 'only the runs of this spec, by its name or path')
    .option('--limit <n>', 'only the newest n', wholeNumber)
    .option('--json', 'print them as JSON')
    .addHelpText('after', examples('list', 'list ascrs --limit 5'))
    .action((name: string | undefined, flags: Flags) =>
      usingRuns(flags, async (folder) => {
        const location = name && locationIn(folder.path, name);
        const runs = folder.runs().filter((run) => !name || run.name === name || locationOf(run) === location);
        const entries: Entry[] = [];
        for (const { open } of runs.slice(0, flags.limit)) entries.push(await entryOf(open()));
        if (flags.json) await print(io, [prettyJson(entries)]);
        else if (entries.length > 0) await print(io, table(entries));
        else tell(io, `There are no runs${name === undefined ? '' : ` of \`${name}\``} in ${flags.runsDir}.`);
      }),
    );
}
