import { Console } from 'node:console';
import { noteStreams } from '../fingerprint/outputs.ts';
import { main } from './program.ts';

const { stdout, stderr } = process;

// What a library logs must not end up in `--json`.
globalThis.console = new Console(stderr);
// A run goes on without its progress lines, and `print` reports a result that it could not write.
for (const stream of [stdout, stderr]) stream.on('error', () => {});
process.on('exit', noteStreams);

main(process.argv.slice(2), { stdin: () => process.stdin, stdout, stderr }).then((code) =>
  // A timer or socket that was left open must not keep the process alive.
  stderr.write('', () => stdout.write('', () => process.exit(code))),
);
