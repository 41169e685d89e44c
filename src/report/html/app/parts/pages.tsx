import type { JSX } from 'preact';
import { counted, whole } from '../../../../wording.ts';
import { amend, type Route } from '../route.ts';
import { Button } from './controls.tsx';

/** The items on the page that the address names, and the line that counts them and turns the page. */
export function paged<T>(
  items: T[],
  size: number,
  route: Route,
  noun: [string, string?],
): { shown: T[]; pager: JSX.Element } {
  const pages = Math.ceil(items.length / size);
  const page = Math.max(1, Math.min(pages, Math.trunc(Number(route.page)) || 1));
  const pager = (
    <div class="hstack justify-between">
      <p class="note" role="status">
        {counted(items.length, ...noun)}
        {pages > 1 && `, page ${whole(page)} of ${whole(pages)}`}
      </p>
      {pages > 1 && (
        <div class="hstack">
          <Button disabled={page === 1} onClick={() => amend({ page: String(page - 1) })}>
            Previous
          </Button>
          <Button disabled={page === pages} onClick={() => amend({ page: String(page + 1) })}>
            Next
          </Button>
        </div>
      )}
    </div>
  );
  return { shown: items.slice((page - 1) * size, page * size), pager };
}
