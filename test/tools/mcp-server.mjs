// A real MCP server, made with the official SDK. With the argument `stdio` it serves on its standard streams.
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import { z } from 'zod';

const say = (value) => ({ content: [{ type: 'text', text: String(value) }] });

export function makeServer() {
  const server = new McpServer({ name: 'test', version: '1' });
  const inputSchema = { a: z.number(), b: z.number() };
  server.registerTool('math.add', { description: 'Adds.', inputSchema }, ({ a, b }) => say(a + b));
  server.registerTool('variables', {}, () => say(Object.keys(process.env)));
  server.registerTool('refuse', {}, () => Promise.reject(new Error('no such order')));
  server.registerTool('hang', {}, () => new Promise(() => {}));
  server.registerTool('crash', {}, () => process.exit(1));
  return server;
}

if (process.argv[2] === 'stdio') {
  console.log('A banner that is not JSON');
  await makeServer().connect(new StdioServerTransport());
}
