import { TrialTable, type TrialTableJson } from '../analysis/table.ts';
import {
  addressOf,
  type Embedded,
  mentions,
  type RunData,
  type TrialDetail,
  trialNumber,
} from '../report/html/data.ts';
import { caseText, previewsOf, type TrialPreview } from '../report/html/previews.ts';
import { unpack } from '../report/html/text-pool.ts';
import type { TrialAddress } from '../results/trial.ts';

/** Where a run's data comes from. */
interface Source {
  run(id: string): Promise<RunData>;
  table(run: RunData): Promise<TrialTable>;
  /** Null where the trial has not run, or the file leaves it out. */
  trial(run: RunData, address: TrialAddress): Promise<TrialDetail | null>;
  /** Trials are given by their numbers. A text is shown from where it has `wanted`. */
  previews(run: RunData, numbers: number[], wanted?: string): Promise<TrialPreview[]>;
  /** The numbers of the trials whose output has the text. */
  search(run: RunData, text: string, signal: AbortSignal): Promise<number[]>;
  /** The places of the cases whose `caseText` has the text. */
  searchCases(run: RunData, text: string, signal: AbortSignal): Promise<number[]>;
  /** Set in a single file: its run, and the numbers of the trials whose texts it holds. */
  file?: { run: string; kept: Set<number> };
}

export async function ask<T>(
  what: string,
  query: Record<string, string | number> = {},
  signal?: AbortSignal,
): Promise<T> {
  const parameters = new URLSearchParams(Object.entries(query).map(([name, value]) => [name, String(value)]));
  const response = await fetch(`api/${what}?${parameters}`, { signal }).catch(() => {
    throw new Error('The viewer has stopped. Start `harnessbench view` again, and open the address that it prints.');
  });
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

/** Changes as a run goes on. */
export const arrived = ({ summary }: RunData): number => summary.trials.scored + summary.trials.errors;

function served(): Source {
  let last: { key: string; table: Promise<TrialTable> } | undefined;
  return {
    run: (run) => ask('run', { run }),
    table(run) {
      const key = `${run.header.id} ${arrived(run)}`;
      if (last?.key !== key) {
        last = { key, table: ask<TrialTableJson>('table', { run: run.header.id }).then(TrialTable.fromJSON) };
        last.table.catch(() => {
          last = undefined;
        });
      }
      return last.table;
    },
    trial: ({ header }, address) => ask('trial', { run: header.id, ...address }),
    previews: async ({ header }, numbers, wanted = '') =>
      numbers.length ? ask('previews', { run: header.id, numbers: numbers.join(), wanted }) : [],
    search: ({ header }, text, signal) => ask('search', { run: header.id, text }, signal),
    searchCases: ({ header }, text, signal) => ask('search-cases', { run: header.id, text }, signal),
  };
}

function embedded({ run, table, details, texts }: Embedded): Source {
  const kept = Object.keys(details).map(Number);
  const detail = (number: number): TrialDetail | null => (details[number] ? unpack(details[number], texts) : null);
  let built: TrialTable | undefined;
  let cases: [caseIndex: number, text: string][] | undefined;
  let outputs: string[] | undefined;
  return {
    run: async () => run,
    table: async () => (built ??= TrialTable.fromJSON(table)),
    trial: async (_run, address) => detail(trialNumber(run.header, address)),
    previews: async (_run, numbers, wanted) => previewsOf(numbers.map(detail), wanted),
    async search(_run, text) {
      outputs ??= kept.map((number) => detail(number)?.trace.output ?? '');
      return kept.filter((_number, index) => mentions(outputs?.[index] ?? '', text));
    },
    async searchCases({ header }, text) {
      // The first trial that a case has stands for it.
      const standing = new Map(kept.toReversed().map((number) => [addressOf(header, number).caseIndex, number]));
      cases ??= Array.from(standing, ([caseIndex, number]) => [caseIndex, caseText(detail(number))]);
      return cases.flatMap(([caseIndex, own]) => (mentions(own, text) ? caseIndex : []));
    },
    file: { run: run.header.id, kept: new Set(kept) },
  };
}

const data = document.getElementById('data')?.textContent;
export const source: Source = data ? embedded(JSON.parse(data)) : served();
