import { execFile } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { startServer } from '../bench/server.ts';

const SAVE_AT_EXIT = `
  process.argv.splice(1, 0, 'harnessbench');
  process.on('exit', require('./bin/load-cli.cjs').runCli());`;

/** V8 compiles a function when it is first called, so the cache is taken after a run of the starter on a local server. */
export async function writeCompileCache(): Promise<void> {
  const home = mkdtempSync(join(tmpdir(), 'harnessbench-'));
  const server = await startServer();
  const args = ['run', 'starter/configs/support.yaml', '--runs-dir', join(home, 'runs')];
  // Set in full, so that no key or address of the person who builds is used.
  const env = {
    HOME: home,
    OPENAI_BASE_URL: server.url,
    OPENAI_API_KEY: 'no-key-is-needed',
    DEFAULT_MODEL: 'openai:a',
    SCORER_MODEL: 'openai:b',
  };
  try {
    await promisify(execFile)(process.execPath, ['-e', SAVE_AT_EXIT, '--', ...args], { env });
  } finally {
    server.close();
    rmSync(home, { recursive: true });
  }
}
