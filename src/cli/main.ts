import { Console } from 'node:console';
import { main } from './program.ts';

// Users' agents, tools and checks run in this process, and what they log must not end up in `--json`.
globalThis.console = new Console(process.stderr);
// A reader such as `head` may close the pipe once it has enough.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code !== 'EPIPE') throw error;
});

const code = await main(process.argv.slice(2), {
  stdin: process.stdin,
  stdout: process.stdout,
  stderr: process.stderr,
});
// A timer or socket that a user's module left open must not keep the process alive.
process.stderr.write('', () => process.stdout.write('', () => process.exit(code)));
