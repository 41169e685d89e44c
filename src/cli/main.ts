import { Console } from 'node:console';
import { setFlagsFromString } from 'node:v8';
import { main } from './program.ts';

// Optimising undici's WebAssembly parser takes more time and memory than it saves.
setFlagsFromString('--liftoff-only');
// With memory to spare, V8 lets garbage grow to four times the live heap before it collects.
setFlagsFromString('--heap-growing-percent=100');
// What a library logs must not end up in `--json`.
globalThis.console = new Console(process.stderr);
// A run goes on without its progress lines, and `print` reports a result that it could not write.
for (const stream of [process.stdout, process.stderr]) stream.on('error', () => {});

const code = await main(process.argv.slice(2), {
  stdin: process.stdin,
  stdout: process.stdout,
  stderr: process.stderr,
});
// A timer or socket that was left open must not keep the process alive.
process.stderr.write('', () => process.stdout.write('', () => process.exit(code)));
