// A user's module runs in worker threads, one call at a time in each, so that a crash or an endless loop ends that call alone.

import type { EventEmitter } from 'node:events';
import { Worker } from 'node:worker_threads';
import { messageOf } from './errors.ts';
import { watch } from './interruption.ts';
import { addressOfModule, LOAD_TIMEOUT_MS, MODULE_HOST, type ModuleEnding, urlOfModule } from './module-host.ts';
import { MARK, patternOf, spellingsOf } from './redact.ts';
import { WorkerInFolder } from './worker-in-folder.ts';

const THREAD = `${MODULE_HOST}
import('node:worker_threads').then(async ({ parentPort, workerData }) => {
  if (workerData.secrets) {
    const [write, secrets] = [process.stderr.write.bind(process.stderr), new RegExp(workerData.secrets, 'g')];
    process.stderr.write = (data, ...rest) => write(Buffer.from(data).toString().replace(secrets, '${MARK}'), ...rest);
  }
  process.stdout.write = (...args) => process.stderr.write(...args);
  const handlers = new Map();
  // The state comes and goes as JSON. It is read and written outside the call's time, and only where it has changed.
  const context = {};
  let known;
  // Calls that came in one message are made in turn, and answered in one.
  let several;
  const callNext = () => {
    const { url, inputs, endings } = several;
    if (endings.length < inputs.length) return call({ url, input: JSON.parse(inputs[endings.length]) });
    several = undefined;
    parentPort.postMessage('[' + endings + ']');
  };
  const send = (ending) => {
    if (several) return several.endings.push(ending), queueMicrotask(callNext);
    const before = known;
    try {
      if (before !== undefined) known = JSON.stringify(context.state ?? null);
    } catch (error) {
      const message = 'It left a state that is not JSON: ' + error.message;
      [ending, context.state] = [JSON.stringify({ crash: message, durationMs: 0 }), JSON.parse(before)];
    }
    parentPort.postMessage(known === before ? ending : ending + '\\n' + known);
  };
  const refuseText = () => {
    throw new TypeError(workerData.notText);
  };
  // None of these is enumerable, so the input can still be copied or printed.
  const asText = [Symbol.toPrimitive, ...Object.getOwnPropertyNames(String.prototype).filter((name) => !(name in {}))];
  const notText = Object.defineProperties({}, Object.fromEntries(asText.map((name) => [name, { get: refuseText }])));
  const guarded = (input) => (workerData.notText ? Object.setPrototypeOf(input, notText) : input);
  const call = await serve(({ url, input }) => handlers.get(url)(guarded(input), context), send);
  parentPort.on('message', async (message) => {
    if (message.module) {
      const loading = load(message.module).then((handler) => (handlers.set(message.module.url, handler), ''));
      return parentPort.postMessage(await loading.catch((error) => String(error?.message ?? error) || 'it threw'));
    }
    if (message.state === undefined || message.state !== known) context.state = JSON.parse(message.state ?? '{}');
    known = message.state;
    if (!message.inputs) return call(message);
    several = { ...message, endings: [] };
    callNext();
  });
});`;

export interface ThreadSettings {
  /** The folder that its relative paths start from. Default: this process's. */
  workingFolder?: string;
  /** Hidden in what it prints, which goes to stderr. */
  secrets?: string[];
  /** Thrown where a function uses its input, which is an object, as if it were text. */
  notText?: string;
}

/** `state` is the JSON of the state after the call, where that has changed. */
export type ThreadEnding = ModuleEnding & { state?: string };

type Reply = { message: string } | { died: string };

export class Thread {
  alive = true;
  private readonly worker: EventEmitter & { postMessage(input: unknown): void; terminate(): Promise<unknown> };
  private readonly loaded = new Set<string>();
  private onEnd?: (reply: Reply) => void;

  constructor({ secrets = [], workingFolder, notText }: ThreadSettings) {
    const workerData = { secrets: patternOf(spellingsOf(secrets))?.source, notText };
    const options = { eval: true, workerData };
    this.worker = workingFolder ? new WorkerInFolder(THREAD, options, workingFolder) : new Worker(THREAD, options);
    const die = (died: string): void => {
      this.alive = false;
      this.onEnd?.({ died });
    };
    this.worker.on('message', (message: string) => this.onEnd?.({ message }));
    this.worker.on('output', (data: Buffer) => process.stderr.write(data));
    this.worker.on('error', (error) => die(messageOf(error)));
    this.worker.on('exit', (code) => die(`it exited with code ${code}`));
    if (this.worker instanceof Worker) this.worker.unref();
  }

  /** Loads a module, unless it has been. Gives the reason where it cannot be loaded. */
  async load(path: string): Promise<string | undefined> {
    if (this.loaded.has(path)) return undefined;
    const reply = await this.ask({ module: addressOfModule(path) }, LOAD_TIMEOUT_MS).catch(() => ({
      died: 'it took over two minutes',
    }));
    const fault = 'died' in reply ? reply.died : reply.message;
    if (!fault) this.loaded.add(path);
    return fault || undefined;
  }

  /** Calls a loaded module. `state` is JSON. Rejects with `TIMED_OUT` or the signal's reason. */
  async call(
    path: string,
    { input, state }: { input: unknown; state?: string },
    timeoutMs: number,
    signal?: AbortSignal,
  ): Promise<ThreadEnding> {
    const startedAt = performance.now();
    const reply = await this.ask({ url: urlOfModule(path), input, state }, timeoutMs, signal);
    if ('died' in reply) return { crash: reply.died, durationMs: performance.now() - startedAt };
    const [ending, changed] = reply.message.split('\n');
    return { ...JSON.parse(ending as string), state: changed };
  }

  /** Calls a loaded module with each input in turn. Gives nothing where the thread ends, or `timeoutMs` is not enough for all. */
  async callEach(path: string, inputs: unknown[], timeoutMs: number): Promise<ModuleEnding[] | undefined> {
    // As JSON, so that no two calls share an object that one of them could change.
    const message = { url: urlOfModule(path), inputs: inputs.map((input) => JSON.stringify(input)) };
    const reply = await this.ask(message, timeoutMs).catch(() => undefined);
    return reply && 'message' in reply ? JSON.parse(reply.message) : undefined;
  }

  private ask(input: unknown, timeoutMs: number, signal?: AbortSignal): Promise<Reply> {
    if (!this.alive) return Promise.resolve({ died: 'it exited' });
    return new Promise((resolve, reject) => {
      const unwatch = watch(timeoutMs, signal, (reason) => {
        unwatch();
        reject(reason);
        void this.stop();
      });
      this.onEnd = (reply) => {
        unwatch();
        resolve(reply);
      };
      this.worker.postMessage(input);
    });
  }

  async stop(): Promise<void> {
    this.alive = false;
    await this.worker.terminate();
  }
}
