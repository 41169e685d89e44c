import { resolve } from 'node:path';
import { changesBetween } from '../language/changes.ts';
import { asText, type Json } from '../language/json.ts';
import { timeoutOf } from '../sandbox/resolve.ts';
import type { Surroundings } from '../shape/surroundings.ts';
import type { ToolSpec } from '../shape/tool.ts';
import { secretsIn } from '../system/credentials.ts';
import { CallError } from '../system/errors.ts';
import { TIMED_OUT } from '../system/interruption.ts';
import { redact } from '../system/redact.ts';
import type { Resources } from '../system/resources.ts';
import { Thread, type ThreadEnding, type ThreadSettings } from '../system/threads.ts';
import { formatDuration } from '../text/duration.ts';
import { declarationOf } from './declare.ts';
import { SharedThreads } from './shared-threads.ts';
import type { Tool, ToolContext, ToolRequest, ToolResult, ToolRunner } from './types.ts';

/** A state is never changed in place, and most calls get the same one as the last. */
const stateTexts = new WeakMap<object, string>();

function jsonOf(state: Json): string {
  if (typeof state !== 'object' || state === null) return JSON.stringify(state);
  if (!stateTexts.has(state)) stateTexts.set(state, JSON.stringify(state));
  return stateTexts.get(state) as string;
}

function resultOf(ending: ThreadEnding): ToolResult {
  return 'crash' in ending ? { text: ending.message ?? ending.crash, failed: true } : { text: asText(ending.answer) };
}

interface ModuleOptions {
  /** The module's code. With it, `spec.js` only names the module. */
  source?: string;
  notText?: string;
  /** A check changes nothing, so it does no harm to call it a second time. */
  isCheck?: boolean;
}

class TrialThread {
  private current?: Thread;

  constructor(private readonly settings: ThreadSettings) {}

  get thread(): Thread {
    if (!this.current?.alive) this.current = new Thread(this.settings);
    return this.current;
  }

  async close(): Promise<void> {
    await this.current?.stop();
  }
}

/** A `js` tool: the default export of the user's module, called in a worker thread. */
export function moduleTool(
  name: string,
  spec: ToolSpec,
  around: Surroundings,
  { source, notText, isCheck = false }: ModuleOptions = {},
): Tool {
  const path = spec.js ?? '';
  // Refuses a missing module at load time, and keeps it with the run's spec.
  if (source === undefined) around.read(path);
  const timeoutMs = timeoutOf(spec);
  const fingerprint = around.fingerprint({ words: [path], sources: spec.sources, env: around.env });
  const declarations = [declarationOf(name, spec)];
  const secrets = secretsIn(around.env);

  const file =
    source === undefined ? resolve(around.folder, path) : `data:text/javascript,${encodeURIComponent(source)}`;
  const settings = { workingFolder: around.workingFolder, secrets, notText };

  async function loaded(thread: Thread): Promise<Thread> {
    const fault = await thread.load(file);
    if (fault) throw new CallError('request', `${path} could not be loaded: ${redact(fault, secrets)}`);
    return thread;
  }

  async function callIn(
    thread: Thread,
    request: ToolRequest,
    signal: AbortSignal,
    context: ToolContext = {},
  ): Promise<ToolResult> {
    const { state } = context;
    if ('list' in request) return { text: JSON.stringify(declarations) };
    signal.throwIfAborted();
    const given = { input: request.arguments, state: state === undefined ? undefined : jsonOf(state) };
    const ending = await thread.call(file, given, timeoutMs, signal).catch((error): ThreadEnding => {
      if (error !== TIMED_OUT) throw error;
      return { crash: `No answer within ${formatDuration(timeoutMs)}.`, durationMs: timeoutMs };
    });
    const result = resultOf(ending);
    const changes = ending.state ? changesBetween(state as Json, JSON.parse(ending.state)) : [];
    if (changes.length > 0) result.changes = changes;
    context.ownMs = ending.durationMs;
    return result;
  }

  /** All `js` tools of a trial run in one thread, so that they share what they import. */
  function openForTrial(trial: Resources): ToolRunner {
    const own = trial.of(TrialThread, () => new TrialThread(settings));
    return {
      prepare: () => loaded(own.thread),
      async perform(request, signal, context) {
        const { thread } = own;
        const result = await callIn(thread, request, signal, context);
        return thread.alive ? result : { ...result, endedThread: true };
      },
    };
  }

  function openShared(): ToolRunner {
    const threads = new SharedThreads(() => new Thread(settings), loaded, file, timeoutMs);
    /** One for each call that was prepared, since the wait for a thread is not the call's time. */
    const reserved: Thread[] = [];
    const goesTogether = (): boolean => isCheck && threads.isQuick;
    return {
      prepare: async () => goesTogether() || reserved.push(await threads.take()),
      async perform(request, signal, context = {}) {
        if (reserved.length === 0 && goesTogether() && 'arguments' in request) {
          signal.throwIfAborted();
          const ending = await threads.callTogether(request.arguments, signal);
          context.ownMs = ending?.durationMs;
          if (ending) return resultOf(ending);
        }
        const thread = reserved.pop() ?? (await threads.take(signal));
        return callIn(thread, request, signal, context).finally(() => threads.release(thread, context.ownMs));
      },
      close() {
        reserved.length = 0;
        return threads.close();
      },
    };
  }

  return {
    name,
    kind: 'js',
    identity: `js ${path} ${timeoutMs} code=${fingerprint.digest}`,
    fingerprint,
    declarations,
    unconfined: true,
    secrets,
    keepsState: !spec.shared,
    open: (trial) => (trial ? openForTrial(trial) : openShared()),
  };
}
