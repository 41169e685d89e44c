import { analyse } from '../analysis/analyse.ts';
import type { SummaryOptions } from '../analysis/summarise.ts';
import type { Summary } from '../analysis/summary.ts';
import { storedTable } from '../run/stored-table.ts';
import { type StoreOptions, usingRuns } from '../store/folder.ts';

/** A stored run's summary, under other weights if given. `run` is an id, a spec's name, `latest` or `previous`. */
export function summarise(run = 'latest', options: StoreOptions & SummaryOptions = {}): Promise<Summary> {
  return usingRuns(options, (folder) => {
    const { table, footer } = storedTable(folder.find(run));
    return analyse(table, footer, options);
  });
}
