// How the host of each language is started and spoken to.
import type { ChildProcessWithoutNullStreams } from 'node:child_process';
import type { Duplex, Readable, Writable } from 'node:stream';
import type { EntryPoint } from '../models/user-code.ts';
import { addressOfModule } from '../system/module-host.ts';
import { NODE_HOST } from './node-host.ts';
import { PYTHON_HOST } from './python-host.ts';

export interface Host {
  /** Added to the interpreter's command. */
  args: string[];
  pipes: number;
  firstLine(entry: EntryPoint): object;
  /** Its requests, its replies, and the streams that the agent prints to. */
  streams(child: ChildProcessWithoutNullStreams): { requests: Writable; replies: Readable; printed: Readable[] };
}

export const HOSTS: Record<EntryPoint['language'], Host> = {
  js: {
    args: ['-e', NODE_HOST],
    pipes: 4,
    firstLine: ({ path, name }) => ({ ...addressOfModule(path), name }),
    streams({ stdin, stdout, stderr, stdio }) {
      stdin.end();
      return { requests: stdio[3] as Duplex, replies: stdio[3] as Duplex, printed: [stdout, stderr] };
    },
  },
  // Over stdin and stdout, since these are all that `docker run -i` and the like pass on.
  python: {
    args: ['-c', PYTHON_HOST],
    pipes: 3,
    firstLine: ({ path, name, roots, moved }) => ({ path, name, roots, moved }),
    streams: ({ stdin, stdout, stderr }) => ({ requests: stdin, replies: stdout, printed: [stderr] }),
  },
};
