import type { Client } from '@modelcontextprotocol/sdk/client/index.js';
import type { CallToolResult, Tool as ServerTool } from '@modelcontextprotocol/sdk/types.js';
import { isRecord, type Json, parseJson } from '../language/json.ts';
import type { ToolDeclaration } from '../models/types.ts';
import { CallError, messageOf } from '../system/errors.ts';
import { loadPeers } from '../system/peers.ts';
import { suggest } from '../text/suggest.ts';
import type { McpServer } from './mcp.ts';
import { openTransport } from './mcp-transport.ts';
import type { ToolResult } from './types.ts';

const MOST_PAGES = 100;
const START_MS = 60_000;

export interface McpSession {
  declarations: ToolDeclaration[];
  call(name: string, args: Json, signal: AbortSignal): Promise<ToolResult>;
  /** What the server's `final` tool gives. */
  finalState(signal: AbortSignal): Promise<Json>;
  close(): Promise<void>;
}

interface Options {
  name: string;
  server: McpServer;
  only: string[] | undefined;
  final?: string;
  timeoutMs: number;
  onEnd(): void;
}

export async function openSession({ name, server, only, final, timeoutMs, onEnd }: Options): Promise<McpSession> {
  const sdk = await loadPeers(
    `The tool \`${name}\``,
    ['@modelcontextprotocol/sdk'],
    () => import('@modelcontextprotocol/sdk/client/index.js'),
  ).catch((error) => {
    // The run is under way, so only the trials that need this tool fail.
    throw new CallError('request', messageOf(error).replace(/\n */g, ' '));
  });
  const client = new sdk.Client({ name: 'harnessbench', version: '1' });
  // The SDK's `listTools` and `callTool` also hold results to their schemas, and fail on one that they cannot compile.
  const { CallToolResultSchema } = await import('@modelcontextprotocol/sdk/types.js');
  let isClosed = false;
  client.onclose = () => {
    isClosed = true;
    onEnd();
  };
  const { transport, lastWords, release } = await openTransport(server);
  const close = async (): Promise<void> => {
    await release();
    await client.close();
  };
  const failure = (what: 'did not start' | 'gave no answer', error: unknown): CallError => {
    const cause = error instanceof Error && error.cause ? ` (${messageOf(error.cause)})` : '';
    const status = isRecord(error) && typeof error.code === 'number' && error.code > 0 ? error.code : undefined;
    const isLasting = 'argv' in server ? what === 'did not start' : [400, 401, 403, 405].includes(status ?? 0);
    const detail = `${status ? `HTTP ${status}: ` : ''}${messageOf(error).slice(0, 500)}${cause}\n${lastWords()}`;
    return new CallError(isLasting ? 'request' : 'transient', `The MCP server \`${name}\` ${what}: ${detail.trim()}`);
  };

  let offered: Map<string, ServerTool>;
  try {
    await client.connect(transport, { timeout: Math.max(timeoutMs, START_MS) });
    offered = choose(name, await listTools(client), only, final);
  } catch (error) {
    await close();
    throw error instanceof CallError ? error : failure('did not start', error);
  }

  async function request(tool: string, args: Json, signal: AbortSignal): Promise<CallToolResult> {
    signal.throwIfAborted();
    // The SDK leaves its listener on the signal, and with it the reply. So it gets a signal of this call's own.
    // One from `AbortSignal.any` will not do: Node keeps that for as long as it has a listener.
    const own = new AbortController();
    const abort = (): void => own.abort(signal.reason);
    signal.addEventListener('abort', abort);
    try {
      const params = { name: tool, arguments: isRecord(args) ? args : {} };
      const options = { timeout: timeoutMs, signal: own.signal };
      return await client.request({ method: 'tools/call', params }, CallToolResultSchema, options);
    } catch (error) {
      signal.throwIfAborted();
      const code = error instanceof Error && error.name === 'McpError' && 'code' in error ? error.code : undefined;
      // The SDK's codes for a closed connection and a timeout are among those that a server may use for itself.
      const timedOut = isRecord(error) && isRecord(error.data) && error.data.timeout === timeoutMs;
      if (typeof code === 'number' && !isClosed && !timedOut)
        return { content: [{ type: 'text', text: messageOf(error) }], isError: true };
      if (code === undefined) await close();
      throw failure('gave no answer', error);
    } finally {
      signal.removeEventListener('abort', abort);
    }
  }

  return {
    declarations: [...offered].map(([alias, tool]) => ({
      name: alias,
      description: tool.description ?? tool.title ?? tool.name,
      parameters: tool.inputSchema,
    })),
    async call(alias, args, signal) {
      const tool = offered.get(alias);
      if (!tool) {
        const cause = `The MCP server \`${name}\` no longer has \`${alias}\`, so it has changed since its answers were cached.`;
        throw new CallError('request', `${cause} Give it a new \`version\`.`);
      }
      const result = asToolResult(await request(tool.name, args, signal));
      return result.failed && tool.annotations?.openWorldHint === false ? { ...result, isLasting: true } : result;
    },
    async finalState(signal) {
      const result = await request(final as string, {}, signal);
      const { text, failed } = asToolResult(result);
      if (failed)
        throw new CallError('request', `\`${final}\` of the MCP server \`${name}\` failed: ${text.slice(0, 500)}`);
      return stateIn(text, result.structuredContent);
    },
    close,
  };
}

async function listTools(client: Client): Promise<ServerTool[]> {
  const { ListToolsResultSchema } = await import('@modelcontextprotocol/sdk/types.js');
  const tools: ServerTool[] = [];
  let cursor: string | undefined;
  for (let page = 0; page < MOST_PAGES; page++) {
    const listed = await client.request({ method: 'tools/list', params: { cursor } }, ListToolsResultSchema);
    tools.push(...listed.tools);
    cursor = listed.nextCursor;
    if (!cursor) return tools;
  }
  throw new Error(`its list of tools has over ${MOST_PAGES} pages`);
}

/** The tools to offer, under names that every model API accepts. MCP also allows dots and greater length. */
function choose(
  server: string,
  tools: ServerTool[],
  only: string[] | undefined,
  final?: string,
): Map<string, ServerTool> {
  const names = tools.map((tool) => tool.name);
  const unknown = [...(only ?? []), ...(final ? [final] : [])].find((name) => !names.includes(name));
  if (unknown !== undefined) {
    throw new CallError('request', `The MCP server \`${server}\` has no \`${unknown}\`. ${suggest(unknown, names)}`);
  }
  const offered = new Map<string, ServerTool>();
  for (const tool of tools.filter(({ name }) => name !== final && (only?.includes(name) ?? true))) {
    const alias = tool.name.replace(/[^\w-]/g, '_').slice(0, 64);
    if (offered.has(alias)) {
      throw new CallError(
        'request',
        `Two tools of \`${server}\` would be named \`${alias}\`. Choose one with \`only\`.`,
      );
    }
    offered.set(alias, tool);
  }
  return offered;
}

function asToolResult({ content, structuredContent, isError }: CallToolResult): ToolResult {
  const parts = content.map((part) => {
    if (part.type === 'text') return part.text;
    if (part.type === 'resource') return 'text' in part.resource ? part.resource.text : `[${part.resource.uri}]`;
    return part.type === 'resource_link' ? `[${part.uri}]` : `[${part.mimeType}, not shown]`;
  });
  const text = parts.length === 0 && structuredContent ? JSON.stringify(structuredContent) : parts.join('\n');
  return isError ? { text, failed: true } : { text };
}

/** The Python SDK sends a list as one text for each item, and also whole, under `result`. */
function stateIn(text: string, structured: CallToolResult['structuredContent']): Json {
  if (Array.isArray(structured?.result) && Object.keys(structured).length === 1) return structured.result as Json;
  return parseJson(text) ?? (structured && !('result' in structured) ? (structured as Json) : text);
}
