import { addressOf } from '../../report/html/data.ts';
import { detailOf, openingOf } from '../../report/html/detail.ts';
import { previewsOf } from '../../report/html/previews.ts';
import { compareStored } from '../../run/compare-stored.ts';
import type { StoredRun } from '../../store/runs.ts';
import { UsageError } from '../../system/errors.ts';
import type { Catalogue } from './catalogue.ts';

const MOST_PREVIEWS = 200;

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
  catalogue.folder.closeReplaced();
  switch (what) {
    case 'runs':
      return catalogue.runs();
    case 'run':
      return catalogue.run(run());
    case 'table':
      return catalogue.table(run());
    case 'chain':
      await catalogue.checkChain(run(), signal);
      return 'whole';
    case 'trial': {
      const [caseIndex, repeat] = [Number(text('caseIndex')), Number(text('repeat'))];
      const whole = Number.isInteger(caseIndex) && Number.isInteger(repeat);
      return (whole && detailOf(run(), { harness: text('harness'), caseIndex, repeat })) || null;
    }
    case 'previews': {
      const stored = run();
      const numbers = text('numbers').split(',', MOST_PREVIEWS).map(Number);
      return previewsOf(
        numbers.map((number) => openingOf(stored, addressOf(stored.header, number))),
        query.get('wanted') ?? '',
      );
    }
    case 'search':
      return catalogue.search(run(), text('text'), signal);
    case 'search-cases':
      return catalogue.searchCases(run(), text('text'), signal);
    case 'history':
      return catalogue.history(run(), text('harness'));
    case 'compare': {
      const [before, after] = [run('before'), run('after')];
      for (const side of [before, after]) await catalogue.checkChain(side, signal);
      return compareStored([before, after], [await catalogue.table(before), await catalogue.table(after)]);
    }
    default:
      return undefined;
  }
}
