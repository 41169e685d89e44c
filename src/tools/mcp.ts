import { versionOf, withCode } from '../fingerprint/changes.ts';
import { changesBetween } from '../language/changes.ts';
import { resolveConfinement, timeoutOf } from '../sandbox/resolve.ts';
import type { Confinement } from '../sandbox/types.ts';
import { resolveVariables } from '../sandbox/variables.ts';
import type { Surroundings } from '../shape/surroundings.ts';
import type { ToolSpec } from '../shape/tool.ts';
import { isCredentialField, isTooShortForKey, keysIn, looksLikeKey, withoutScheme } from '../system/credentials.ts';
import { CallError, ValueError } from '../system/errors.ts';
import { digest } from '../system/hash.ts';
import { redact } from '../system/redact.ts';
import type { McpSession, openSession } from './mcp-session.ts';
import { StateLost, type Tool, type ToolRunner } from './types.ts';

export type McpServer = { url: string; headers: Record<string, string> } | { argv: string[]; confinement: Confinement };

interface Resolved extends Pick<Tool, 'secrets' | 'unconfined' | 'fingerprint' | 'unversioned'> {
  server: McpServer;
  identity: unknown;
}

/** An `mcp` entry: the tools of one server, which is started or reached only when the cache has no answer. */
export function mcpTool(name: string, spec: ToolSpec, around: Surroundings): Tool {
  const { server, identity, ...traits } =
    typeof spec.mcp === 'string' ? atUrl(spec.mcp, spec) : asCommand((spec.mcp ?? []).map(String), spec, around);
  const options = { name, server, only: spec.only, final: spec.final, timeoutMs: timeoutOf(spec) };
  return {
    name,
    kind: 'mcp',
    identity: withCode(`mcp ${digest(JSON.stringify([identity, spec.only]) + (spec.final ?? ''))}`, traits.fingerprint),
    ...traits,
    keepsState: !spec.shared,
    final: spec.final,
    open: (trial) => (trial ? trialRunner(options) : serverRunner(options)),
  };
}

type Options = Omit<Parameters<typeof openSession>[0], 'onEnd'>;

/**
 * A trial's own session. After a call that got no answer, nobody knows the session's state. Where it was the first
 * call, the next try gets a new session. Otherwise the engine must tell a new session the earlier calls.
 */
function trialRunner(options: Options): ToolRunner {
  let hasAnswered = false;
  let hasEnded = false;
  let runner = serverRunner(options, () => (hasEnded = true));
  const lost = (cause: string): CallError =>
    new StateLost('request', `${cause} Its state is lost, so the next run tries this trial again.`);
  const requireState = (): void => {
    if (hasAnswered && hasEnded) throw lost(`The MCP server \`${options.name}\` ended during a trial.`);
  };
  return {
    async prepare() {
      requireState();
      await runner.prepare?.();
      if (!hasAnswered) hasEnded = false;
    },
    async perform(request, signal, context) {
      requireState();
      try {
        const result = await runner.perform(request, signal, context);
        hasAnswered = true;
        return result;
      } catch (error) {
        await runner.close?.();
        hasEnded = true;
        runner = serverRunner(options, () => (hasEnded = true));
        throw hasAnswered && error instanceof CallError && error.kind === 'transient' ? lost(error.message) : error;
      }
    },
    close: async () => runner.close?.(),
  };
}

function serverRunner(options: Options, onEnd?: () => void): ToolRunner {
  let session: Promise<McpSession> | undefined;

  const prepare = (): Promise<McpSession> => {
    if (session) return session;
    // A server that has gone away is started or reached anew by the next call.
    const forget = (): void => {
      if (session === opening) session = undefined;
      onEnd?.();
    };
    const opening = import('./mcp-session.ts').then(({ openSession }) => openSession({ ...options, onEnd: forget }));
    opening.catch(forget);
    session = opening;
    return opening;
  };

  return {
    prepare,
    async perform(request, signal, { state } = {}) {
      const { declarations, call, finalState } = await prepare();
      if ('list' in request) return { text: JSON.stringify(declarations) };
      if (!request.isFinal) return call(request.name, request.arguments, signal);
      const final = await finalState(signal);
      return state === undefined
        ? { text: JSON.stringify(final) }
        : { text: '', changes: changesBetween(state, final) };
    },
    async close() {
      await (await session?.catch(() => undefined))?.close();
    },
  };
}

function asCommand(argv: string[], spec: ToolSpec, around: Surroundings): Resolved {
  if (spec.headers) throw new ValueError('`headers` is for a server at a URL.', 'A command takes `env`.', 'headers');
  // A server is the user's software, not a model's, and most need the network. So it is confined only on request.
  const sandbox = spec.sandbox ?? spec.mounts !== undefined;
  const confinement = resolveConfinement({ ...spec, sandbox }, argv, around);
  const keys = keysIn(argv, around.env);
  return {
    server: { argv, confinement },
    identity: [confinement.identity, argv.map((word) => redact(word, keys))],
    secrets: [...confinement.secrets, ...keys],
    unconfined: !confinement.sandboxed,
    fingerprint: confinement.fingerprint,
  };
}

function atUrl(text: string, spec: ToolSpec): Resolved {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (!url || !/^https?:$/.test(url.protocol)) {
    throw new ValueError(
      '`mcp` is not an http(s) URL.',
      'Write a command as a list: `mcp: [node, server.mjs]`.',
      'mcp',
    );
  }
  if (url.username || url.password) {
    throw new ValueError('`mcp` has credentials in its URL.', 'Send them as `headers: { Authorization: … }`.', 'mcp');
  }
  const stray = (['env', 'sandbox', 'mounts', 'sources'] as const).find((key) => spec[key] !== undefined);
  if (stray) throw new ValueError(`\`${stray}\` is for a server that is a command, not a URL.`, undefined, stray);
  const headers = spec.headers ?? {};
  const settings = resolveVariables({ ...Object.fromEntries(url.searchParams), ...headers }, {}, (name) =>
    isCredentialField(name),
  );
  const tokens = settings.secrets.map((secret) =>
    isTooShortForKey(withoutScheme(secret)) ? secret : withoutScheme(secret),
  );
  return {
    server: { url: url.href, headers },
    identity: [url.origin, url.pathname, settings.identity],
    ...(!versionOf(spec) && { unversioned: true }),
    secrets: [...tokens, ...url.pathname.split('/').filter(looksLikeKey)],
    unconfined: false,
  };
}
