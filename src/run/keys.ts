import { runTrials } from '../engine/schedule.ts';
import { UsageError } from '../errors.ts';
import { CachedGateway } from '../gateway/cached.ts';
import { offlineSender } from '../gateway/offline.ts';
import type { Model } from '../models/types.ts';
import type { Plan } from '../spec/plan.ts';
import { modelsOf } from '../spec/queries.ts';
import type { Records } from '../store/records.ts';

async function isWhollyCached(plan: Plan, records: Records, epoch: number): Promise<boolean> {
  const stop = new AbortController();
  const gateway = new CachedGateway(records, offlineSender, { epoch, onMiss: () => stop.abort() });
  await runTrials(plan, gateway, { window: 64, repeats: [1, plan.repeat], stop, onTrial: () => {} });
  return !stop.signal.aborted;
}

/** A missing key stops the run before anything is sent, unless the cache has every answer. */
export async function requireKeys(plan: Plan, records: Records, epoch: number): Promise<void> {
  const lacking = modelsOf(plan).filter(({ missingKey }) => missingKey !== undefined);
  if (lacking.length === 0 || (await isWhollyCached(plan, records, epoch))) return;
  throw missingKeys(lacking);
}

export function missingKeys(models: Model[]): UsageError {
  const variables = new Set(models.flatMap(({ missingKey }) => missingKey ?? []));
  return new UsageError(
    [...variables].map((variable) => ({
      message: `${variable} is not set, and is needed for ${[...new Set(models.filter(({ missingKey }) => missingKey === variable).map(({ id }) => id))].join(', ')}`,
      fix: `Set ${variable} in the environment or in .env, or rehearse for free with --simulate.`,
    })),
  );
}
