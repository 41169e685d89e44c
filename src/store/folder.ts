import { existsSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { codeOf, UsageError } from '../system/errors.ts';
import { suggest } from '../text/suggest.ts';
import { explainStoreError } from './database.ts';
import { STORE_FILES } from './privacy.ts';
import type { StoredRun } from './runs.ts';
import { locationIn, locationOf } from './spec-identity.ts';
import { type RunListing, Store } from './store.ts';

export type StoreKind = keyof typeof STORE_FILES;

/** The `runs/` folder. */
export class RunsFolder {
  private readonly opened = new Map<StoreKind, Store>();
  private readonly inodes = new Map<StoreKind, bigint | undefined>();

  constructor(readonly path: string) {}

  pathOf(kind: StoreKind): string {
    return join(this.path, STORE_FILES[kind]);
  }

  /** Creates the store where there is none. */
  store(kind: StoreKind): Store {
    let store = this.opened.get(kind);
    if (!store) {
      store = new Store(this.pathOf(kind));
      this.opened.set(kind, store);
      this.inodes.set(kind, this.inodeOf(kind));
    }
    return store;
  }

  private inodeOf(kind: StoreKind): bigint | undefined {
    return statSync(this.pathOf(kind), { bigint: true, throwIfNoEntry: false })?.ino;
  }

  /** Closes each store whose file was deleted or replaced since it was opened, which would go on giving the old runs. */
  closeReplaced(): void {
    for (const [kind, store] of this.opened) {
      if (this.inodeOf(kind) === this.inodes.get(kind)) continue;
      this.opened.delete(kind);
      store.close();
    }
  }

  existing(kind: StoreKind): Store | undefined {
    return existsSync(this.pathOf(kind)) ? this.store(kind) : undefined;
  }

  /** Real and simulated runs, newest first. */
  runs(): (RunListing & { kind: StoreKind; open(): StoredRun })[] {
    return (['real', 'simulated'] as const)
      .flatMap((kind) => {
        const store = this.existing(kind);
        return store?.runs().map((run) => ({ ...run, kind, open: () => store.run(run.id) as StoredRun })) ?? [];
      })
      .sort((a, b) => b.startedAt.localeCompare(a.startedAt));
  }

  /**
   * By id, by a spec's name or path (its newest run), as `latest` or `previous`, or by a start or end that only one id has.
   * With `realFirst`, simulated runs count as older than all real ones.
   */
  find(reference = 'latest', { realFirst = false } = {}): StoredRun {
    const runs = this.runs();
    if (realFirst) runs.sort((a, b) => Number(a.kind === 'simulated') - Number(b.kind === 'simulated'));
    if (runs.length === 0) {
      throw new UsageError({
        message: `there are no runs in ${this.path}`,
        fix: 'Make one with `harnessbench run SPEC`, or pass --runs-dir.',
      });
    }
    const partial = runs.filter(({ id }) => id.startsWith(reference) || id.endsWith(reference));
    const location = locationIn(this.path, reference);
    const found =
      runs.find(({ id, name }) => id === reference || name === reference) ??
      runs[['latest', 'previous'].indexOf(reference)] ??
      runs.find((run) => locationOf(run) === location) ??
      (partial.length === 1 ? partial[0] : undefined);
    if (found) return found.open();
    const ambiguous = partial.length > 1;
    const known = (ambiguous ? partial : runs).map(({ id }) => id);
    throw new UsageError({
      message: `${ambiguous ? 'several runs match' : 'no run matches'} \`${reference}\``,
      fix: `${suggest(ambiguous ? '' : reference, known)} \`harnessbench list\` shows all runs.`,
    });
  }

  close(): void {
    for (const store of this.opened.values()) store.close();
    this.opened.clear();
  }
}

export interface StoreOptions {
  /** Where the cache and the runs are kept. Default: `runs` in the current folder. */
  runsDir?: string;
}

/** Lends the runs folder to `work`, and closes it after. */
export async function usingRuns<T>(
  { runsDir = 'runs' }: StoreOptions,
  work: (folder: RunsFolder) => T | Promise<T>,
): Promise<T> {
  const folder = new RunsFolder(runsDir);
  try {
    return await work(folder);
  } catch (error) {
    throw codeOf(error).startsWith('SQLITE') ? explainStoreError(error, folder.pathOf('real')) : error;
  } finally {
    folder.close();
  }
}
