// A turn is timed on the real clock, so an agent's start-up would count as its latency, and against `gates.timeout`.
import { liveProcessesOf } from '../../agents/call.ts';
import { meterLinesFor } from '../../calls/meter/metered.ts';
import type { Model } from '../../models/types.ts';
import { messageOf, UsageError } from '../../system/errors.ts';
import { redactMessage } from '../../system/redact.ts';
import type { Resources } from '../../system/resources.ts';

/** Loads a `python:` or `js:` agent in as many processes as can be called at a time, up to `most`. */
export async function warmUp(model: Model, resources: Resources, most: number): Promise<void> {
  const { agent, meter, concurrency = 1 } = model;
  if (!agent?.entry) return;
  const lines = meter && (await meterLinesFor(meter, model.settings.env ?? [], resources));
  await liveProcessesOf(agent, agent.entry, resources, lines)
    .warmUp(Math.min(concurrency, most))
    .catch((error) => {
      throw new UsageError({ message: `${model.id}: ${redactMessage(messageOf(error), model.secrets)}` });
    });
}
