import { CachedGateway } from '../calls/cached.ts';
import { offlineSender } from '../calls/offline.ts';
import { grid } from '../engine/grid.ts';
import { runTrials } from '../engine/schedule.ts';
import { missingAuthLibraries } from '../models/clouds/location.ts';
import type { Model } from '../models/types.ts';
import type { Plan } from '../plan/plan.ts';
import { modelsOf } from '../plan/queries.ts';
import type { Records } from '../store/records.ts';
import { UsageError } from '../system/errors.ts';
import { missingPeers } from '../system/peers.ts';

async function isWhollyCached(plan: Plan, records: Records, epoch: number): Promise<boolean> {
  const stop = new AbortController();
  const gateway = new CachedGateway(records, offlineSender, {
    epoch,
    secrets: plan.secrets,
    onMiss: () => stop.abort(),
  });
  await runTrials(plan, grid(plan), gateway, { window: 64, stop, onTrial: () => {} });
  return !stop.signal.aborted;
}

/** A missing key or auth library stops the run before anything is sent, unless the cache has every answer. */
export async function requireKeys(plan: Plan, records: Records, epoch: number): Promise<void> {
  const lacking = lackingKeys(modelsOf(plan));
  const libraries = missingAuthLibraries(modelsOf(plan));
  if (lacking.length + libraries.length === 0 || (await isWhollyCached(plan, records, epoch))) return;
  throw lacking.length > 0 ? missingKeys(lacking) : missingPeers('Signing in', libraries);
}

export function lackingKeys(models: Model[]): Model[] {
  return models.filter(({ missingKey }) => missingKey !== undefined);
}

/** Whether this process will call the models itself, and so needs their keys. */
export function needsKeys({
  simulate,
  offline,
  queue,
}: {
  simulate?: boolean;
  offline?: boolean;
  queue?: string;
}): boolean {
  return !simulate && !offline && !queue;
}

export function unsetVariables(models: Model[]): string[] {
  return [...new Set(models.flatMap(({ missingKey }) => missingKey ?? []))];
}

export function missingKeys(models: Model[]): UsageError {
  return new UsageError(
    unsetVariables(models).map((variable) => {
      const ids = new Set(models.filter(({ missingKey }) => missingKey === variable).map(({ id }) => id));
      return {
        message: `${variable} is not set, and is needed for ${[...ids].join(', ')}`,
        fix: `Set ${variable} in the environment or in .env, or rehearse for free with --simulate.`,
      };
    }),
  );
}
