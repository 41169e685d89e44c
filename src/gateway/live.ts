import { availableParallelism } from 'node:os';
import type { Tool } from '../tools/types.ts';
import { PacedSender, type Performer, type SenderOptions, type Work } from './paced.ts';
import type { Outcome, Sender } from './types.ts';

/** Performs calls on this machine. */
export function liveSender(options: SenderOptions): Sender {
  return new PacedSender(localPerformer(options.concurrency), options);
}

export function localPerformer(concurrency: number): Performer {
  let models: typeof import('../models/call.ts') | undefined;
  const tools = new Set<Tool>();

  async function perform(work: Work, signal: AbortSignal): Promise<Outcome> {
    if (work.kind === 'model') {
      models ??= await import('../models/call.ts');
      return models.callModel(work.target, work.request, signal);
    }
    if (work.kind === 'tool') {
      tools.add(work.target);
      return timed(() => work.target.perform(work.request, signal));
    }
    const { runCommand } = await import('../sandbox/run.ts');
    return timed(() => runCommand(work.target, work.request, signal));
  }

  return {
    // More commands than cores would wait for each other, and the wait would count as latency.
    commands: Math.min(concurrency, availableParallelism()),
    perform,
    async close(): Promise<void> {
      await Promise.all([models?.closeModels(), ...[...tools].map((tool) => tool.close?.())]);
    },
  };
}

async function timed(work: () => Promise<Outcome['result']>): Promise<Outcome> {
  const start = performance.now();
  const result = await work();
  return { result, usage: { input: 0, output: 0 }, cost: 0, durationMs: performance.now() - start };
}
