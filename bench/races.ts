import type { Goal, Result, Scenario, Settings } from './goal.ts';
import { casesCsv } from './text.ts';
import { measurePassing, TOOLS, type ToolName } from './tools.ts';
import { type Measurement, median, Workspace } from './workspace.ts';

/** Our time or memory in one state against a bar. A rival is a tool in a state, such as `floor cold`. */
type Bar = { state: 'cold' | 'warm' } & (
  | { rival: string; faster: number }
  | { rival: string; within: number }
  | { peakMb: number }
);

interface Race {
  cases: number;
  delayMs?: number;
  bars: Bar[];
}

/** The same work by each tool. */
export const RACES: Record<string, Scenario> = {
  sweep: race('20,000 cases, cold and warm', {
    cases: 20_000,
    bars: [
      { state: 'cold', rival: 'promptfoo cold', faster: 50 },
      { state: 'cold', rival: 'floor cold', within: 2 },
      { state: 'warm', rival: 'promptfoo warm', faster: 50 },
      { state: 'warm', rival: 'floor cold', within: 1 },
      { state: 'cold', peakMb: 200 },
      { state: 'warm', peakMb: 200 },
    ],
  }),
  slow: race('2,000 cases with replies that take 200 ms', {
    cases: 2_000,
    delayMs: 200,
    bars: [{ state: 'cold', rival: 'floor cold', within: 1.1 }],
  }),
  single: race('one case, cold and warm', {
    cases: 1,
    bars: [
      { state: 'cold', rival: 'promptfoo cold', faster: 8 },
      { state: 'warm', rival: 'promptfoo warm', faster: 8 },
    ],
  }),
};

function race(about: string, { cases, delayMs = 0, bars }: Race): Scenario {
  const run = async ({ server, tools, tries, scaled }: Settings): Promise<Result> => {
    const count = cases === 1 ? 1 : scaled(cases);
    const csv = casesCsv(count);
    const taken = new Map<string, Measurement[]>();
    server.delayMs = delayMs;
    const take = async (name: ToolName, state: Bar['state'], place: Workspace): Promise<void> => {
      const calls = state === 'cold' ? count : 0;
      const measured = await measurePassing(name, TOOLS[name], place, { url: server.url, cases: count, calls });
      taken.set(`${name} ${state}`, [...(taken.get(`${name} ${state}`) ?? []), measured]);
    };
    // The tools take turns, so that a slow minute of the machine hits them all alike.
    for (let round = 0; round < tries; round++) {
      for (const name of tools) {
        await Workspace.with(server, { 'cases.csv': csv, ...TOOLS[name].files(server.url) }, async (place) => {
          await take(name, 'cold', place);
          if (TOOLS[name].caches && bars.some(({ state }) => state === 'warm')) await take(name, 'warm', place);
        });
      }
    }
    const measurements = Object.fromEntries([...taken].map(([name, all]) => [name, median(all)]));
    return { measurements, goals: bars.flatMap((bar) => goalOf(bar, measurements) ?? []) };
  };
  return { about, run };
}

function goalOf(bar: Bar, measurements: Result['measurements']): Goal | undefined {
  const ours = measurements[`harnessbench ${bar.state}`];
  if (!ours) return undefined;
  if ('peakMb' in bar) return { what: `${bar.state}: peak memory`, value: ours.peakMb, unit: ' MB', most: bar.peakMb };
  const theirs = measurements[bar.rival];
  if (!theirs) return undefined;
  const ratio = ours.seconds / theirs.seconds;
  return 'faster' in bar
    ? { what: `${bar.state}: speed over ${bar.rival}`, value: 1 / ratio, unit: '×', least: bar.faster }
    : { what: `${bar.state}: time over ${bar.rival}`, value: ratio, unit: '×', most: bar.within };
}
