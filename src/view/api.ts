import { compareRuns } from '../analysis/compare-runs.ts';
import { UsageError } from '../errors.ts';
import { addressOf, previewOf } from '../report/html/data.ts';
import { detailOf } from '../report/html/detail.ts';
import type { StoredRun } from '../store/runs.ts';
import type { Catalogue } from './catalogue.ts';

const MOST_PREVIEWS = 200;

function previewsOf(run: StoredRun, numbers: number[]): string[] {
  return numbers.map((number) => previewOf(run.trace(addressOf(run.header, number))?.trace));
}

/** The answer to `/api/WHAT`, or undefined where there is no such question. Throws a UsageError for a bad one. */
export async function answer(
  catalogue: Catalogue,
  what: string,
  query: URLSearchParams,
  signal: AbortSignal,
): Promise<unknown> {
  const text = (name: string): string => {
    const value = query.get(name);
    if (!value) throw new UsageError({ message: `the address has no \`${name}\`` });
    return value;
  };
  const run = (name = 'run'): StoredRun => catalogue.folder.find(text(name));
  switch (what) {
    case 'runs':
      return catalogue.runs();
    case 'run':
      return catalogue.run(run());
    case 'table':
      return catalogue.table(run());
    case 'trial': {
      const [caseIndex, repeat] = [Number(text('caseIndex')), Number(text('repeat'))];
      const whole = Number.isInteger(caseIndex) && Number.isInteger(repeat);
      return (whole && detailOf(run(), { harness: text('harness'), caseIndex, repeat })) || null;
    }
    case 'previews':
      return previewsOf(run(), text('numbers').split(',', MOST_PREVIEWS).map(Number));
    case 'search':
      return catalogue.search(run(), text('text'), signal);
    case 'history':
      return catalogue.history(run(), text('harness'));
    case 'compare':
      return compareRuns(await catalogue.table(run('before')), await catalogue.table(run('after')));
    default:
      return undefined;
  }
}
