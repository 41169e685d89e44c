import { randomUUID } from 'node:crypto';
import type { Model, ModelOutcome, ModelRequest } from '../models/types.ts';
import type { Agent, EntryPoint } from '../models/user-code.ts';
import { TIMED_OUT } from '../system/interruption.ts';
import type { MeterAccess } from '../system/meter-access.ts';
import { Resources } from '../system/resources.ts';
import { inputOf, outcomeOf, type Runner, timedOut } from './answer.ts';
import { LiveProcesses } from './live-processes.ts';
import { Programs } from './program.ts';

export function liveProcessesOf(
  agent: Agent,
  entry: EntryPoint,
  resources: Resources,
  meter?: Pick<MeterAccess, 'newLine'>,
): LiveProcesses {
  // A process that stays alive has either the real keys or the meter's, so the two kinds are kept apart.
  return resources
    .of(agent, () => new Resources())
    .of(meter ? 'metered' : 'plain', () => new LiveProcesses(agent, entry, meter && (() => meter.newLine())));
}

export async function callAgent(
  model: Model,
  agent: Agent,
  request: ModelRequest,
  resources: Resources,
  signal: AbortSignal | undefined,
  meter?: MeterAccess,
  session: string = randomUUID(),
): Promise<ModelOutcome> {
  const runner: Runner = agent.entry
    ? liveProcessesOf(agent, agent.entry, resources, meter)
    : resources.of(agent, () => new Programs(agent));
  try {
    return outcomeOf(model, request, await runner.run(inputOf(request, session), model.timeoutMs, signal, meter));
  } catch (error) {
    if (error !== TIMED_OUT) throw error;
    return timedOut(model);
  }
}
