import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { formatDuration } from '../duration.ts';
import { CallError, messageOf } from '../errors.ts';
import { asText, type Json } from '../json.ts';
import { timeoutOf } from '../sandbox/resolve.ts';
import type { ToolSpec } from '../spec/shape.ts';
import type { Surroundings } from '../spec/surroundings.ts';
import { declarationOf } from './declare.ts';
import type { Tool, ToolResult } from './types.ts';

type Handler = (args: Json) => unknown;

/** A `js` tool: the default export of the user's module, called in our own process. */
export function moduleTool(name: string, spec: ToolSpec, around: Surroundings): Tool {
  const path = spec.js ?? '';
  // Refuses a missing module at load time, and keeps it with the run's spec.
  around.read(path);
  const timeoutMs = timeoutOf(spec);
  const declarations = [declarationOf(name, spec)];
  let handler: Promise<Handler> | undefined;
  const prepare = (): Promise<Handler> => (handler ??= load(path, around.folder));
  return {
    name,
    kind: 'js',
    identity: `js ${path} ${timeoutMs} ${around.fingerprint([path], spec.sources)}`,
    declarations,
    unconfined: true,
    secrets: [],
    prepare,
    async perform(request, signal) {
      if ('list' in request) return { text: JSON.stringify(declarations) };
      return call(await prepare(), request.arguments, timeoutMs, signal);
    },
  };
}

async function load(path: string, folder: string): Promise<Handler> {
  const module = await import(pathToFileURL(resolve(folder, path)).href).catch((error: unknown) => {
    throw new CallError('request', `${path} could not be loaded: ${messageOf(error)}`);
  });
  if (typeof module.default === 'function') return module.default;
  throw new CallError(
    'request',
    `${path} has no function as its default export. Write \`export default (args) => …\`.`,
  );
}

function call(handler: Handler, args: Json, timeoutMs: number, signal: AbortSignal): Promise<ToolResult> {
  signal.throwIfAborted();
  let release = (): void => {};
  return new Promise<ToolResult>((answer, reject) => {
    const fail = (text: string): void => answer({ text, failed: true });
    const timer = setTimeout(() => fail(`No answer within ${formatDuration(timeoutMs)}.`), timeoutMs);
    const onAbort = (): void => reject(signal.reason);
    signal.addEventListener('abort', onAbort);
    release = () => {
      clearTimeout(timer);
      signal.removeEventListener('abort', onAbort);
    };
    // The arguments are a copy, because they are also part of the call's record.
    Promise.resolve(structuredClone(args))
      .then(handler)
      .then((value) => answer({ text: asText(value) }))
      .catch((error: unknown) => fail(messageOf(error)));
  }).finally(() => release());
}
