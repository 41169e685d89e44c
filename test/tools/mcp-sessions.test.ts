import { existsSync, readFileSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { deskServer, TILL_SERVER } from '../support/desk.ts';
import { project } from '../support/project.ts';

async function tillProject(till, amounts, files) {
  return project({
    ...files,
    'spec.yaml': {
      models: { default: (await deskServer()).model() },
      tools: { till },
      cases: amounts.map((said) => ({ said })),
      repeat: 1,
      rubric: { criteria: { total: { type: 'expr', value: 'state.total == 0' } } },
      harnesses: { desk: { steps: { reply: { prompt: '{{case.said}}', tools: ['till'] } } } },
    },
  });
}

test('a server starts once for the run and once for each trial that calls it, and never on a warm cache', async () => {
  const closed = TILL_SERVER.replace(
    '({ name, inputSchema',
    '({ name, annotations: { openWorldHint: false }, inputSchema',
  );
  const server = `import { appendFileSync } from 'node:fs'; appendFileSync(process.env.STARTS, 'x');\n${closed}`
    // The SDK's own reader stops at 10 MB.
    .replace('total: 0,', "total: 0, notes: 'x'.repeat(11e6),");
  const starts = join(project().dir, 'starts.log');
  const till = { mcp: [process.execPath, 'till.mjs'], final: 'dump', env: { STARTS: starts } };
  const folder = await tillProject(till, ['Hello', 'Bye', 'Add -1'], { 'till.mjs': server });

  expect((await folder.run()).harness.desk).toMatchObject({ quality: { mean: 1 }, trials: { scored: 3 } });
  expect(readFileSync(starts, 'utf8')).toBe('xx');
  rmSync(starts);
  await folder.run();
  expect(existsSync(starts)).toBe(false);
});

test('no call is lost to a server that closes a used connection as the next call arrives', async () => {
  const used = new WeakSet();
  const results = {
    initialize: { protocolVersion: '2025-06-18', capabilities: { tools: {} }, serverInfo: { name: 't', version: '1' } },
    'tools/list': { tools: ['add', 'dump'].map((name) => ({ name, inputSchema: { type: 'object' } })) },
    'tools/call': { content: [{ type: 'text', text: '{"total":0}' }] },
  };
  const server = createServer(async (request, response) => {
    if (used.has(request.socket)) return request.socket.destroy();
    used.add(request.socket);
    if (request.method !== 'POST') return response.writeHead(405).end();
    const { id, method } = JSON.parse(Buffer.concat(await request.toArray()).toString());
    if (id === undefined) return response.writeHead(202).end();
    response.writeHead(200, { 'content-type': 'application/json' });
    response.end(JSON.stringify({ jsonrpc: '2.0', id, result: results[method] }));
  });
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  onTestFinished(() => server.close().closeAllConnections());
  const till = { mcp: `http://127.0.0.1:${server.address().port}/`, version: '1', final: 'dump' };
  const folder = await tillProject(till, ['Add 0, 0, 0 and 0']);
  expect((await folder.run()).summary.trials).toMatchObject({ scored: 1, errors: 0 });
});
