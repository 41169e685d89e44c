// A `js:` agent runs in worker threads, one call at a time in each, so that a crash or an endless loop ends that call alone.
import { pathToFileURL } from 'node:url';
import { Worker } from 'node:worker_threads';
import { CallError, messageOf } from '../../errors.ts';
import { watch } from '../interruption.ts';
import type { Agent } from '../types.ts';
import type { Ending } from './answer.ts';

/** What the agent prints is dropped: it would land in the middle of `--json`, and may hold a key. */
const THREAD = `
import('node:worker_threads').then(async ({ parentPort, workerData }) => {
  process.stdout.write = process.stderr.write = (...args) => (args.find((arg) => typeof arg === 'function')?.(), true);
  const { default: agent } = await import(workerData);
  if (typeof agent !== 'function') throw new Error('its default export is not a function');
  parentPort.on('message', async (input) => {
    const startedAt = performance.now();
    const end = (ending) => parentPort.postMessage(JSON.stringify({ ...ending, durationMs: performance.now() - startedAt }));
    try {
      end({ answer: (await agent(input)) ?? '' });
    } catch (error) {
      end({ crash: String(error) });
    }
  });
  parentPort.postMessage('');
});`;

class Thread {
  alive = true;
  private readonly worker: Worker;
  private onEnd?: (ending: { message: string } | { died: string }) => void;

  constructor({ command: [path], env }: Agent) {
    this.worker = new Worker(THREAD, { eval: true, workerData: pathToFileURL(path).href, env });
    const die = (died: string): void => {
      this.alive = false;
      this.onEnd?.({ died });
    };
    this.worker.on('message', (message: string) => this.onEnd?.({ message }));
    this.worker.on('error', (error) => die(messageOf(error)));
    this.worker.on('exit', (code) => die(`it exited with code ${code}`));
    this.worker.unref();
  }

  /** The thread's next message, after sending it `input` if there is one. */
  next(
    input: object | undefined,
    timeoutMs: number,
    signal: AbortSignal | undefined,
  ): Promise<{ message: string } | { died: string }> {
    return new Promise((resolve, reject) => {
      const unwatch = watch(timeoutMs, signal, (reason) => {
        unwatch();
        reject(reason);
        void this.stop();
      });
      this.onEnd = (ending) => {
        unwatch();
        resolve(ending);
      };
      if (input) this.worker.postMessage(input);
    });
  }

  async stop(): Promise<void> {
    this.alive = false;
    await this.worker.terminate();
  }
}

/** Loading is not part of a call, so the model's `timeout` does not bound it. */
const LOAD_TIMEOUT_MS = 120_000;

const idle = new Map<Agent, Thread[]>();

async function start(agent: Agent, signal: AbortSignal | undefined): Promise<Thread> {
  const thread = new Thread(agent);
  const loaded = await thread.next(undefined, LOAD_TIMEOUT_MS, signal).catch((reason) => {
    if (signal?.aborted) throw reason;
    return { died: 'it took over two minutes' };
  });
  if ('died' in loaded) throw new CallError('model', `The agent’s module did not load: ${loaded.died}`);
  return thread;
}

export async function runModule(
  agent: Agent,
  input: object,
  timeoutMs: number,
  signal: AbortSignal | undefined,
): Promise<Ending> {
  const threads = (idle.get(agent) ?? []).filter(({ alive }) => alive);
  idle.set(agent, threads);
  const thread = threads.pop() ?? (await start(agent, signal));
  const startedAt = performance.now();
  const ending = await thread.next(input, timeoutMs, signal);
  if ('died' in ending) return { crash: ending.died, durationMs: performance.now() - startedAt };
  idle.get(agent)?.push(thread);
  return JSON.parse(ending.message);
}

export async function closeModules(): Promise<void> {
  const threads = [...idle.values()].flat();
  idle.clear();
  await Promise.all(threads.map((thread) => thread.stop()));
}
