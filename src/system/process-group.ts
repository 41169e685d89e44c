// Programs that we start get a process group of their own, which ends with them and never outlives us.
import { type ChildProcess, type ChildProcessWithoutNullStreams, type SpawnOptions, spawn } from 'node:child_process';
import { OUR_MARKS } from './strays.ts';

const HAS_GROUPS = process.platform !== 'win32';

/**
 * No code of ours runs after a `kill -9`, so a shell cleans up for us. Each line of its input lists the programs that
 * are running. Its input ends when we die, however we die, and it then ends those of the last line. It follows their
 * children too, since one may have started a group of its own, as a browser does, and then looks for the
 * marks of strays.ts. It looks more than once, since a program can fork and exit while the list is being read.
 */
const CLEANER = `
end() {
  kill -STOP "$1"
  for child in $(cat /proc/"$1"/task/*/children || pgrep -P "$1"); do end "$child"; done
  kill -9 "$1"
}
while IFS= read -r line; do running=$line; done
for pid in $running; do end "$pid"; kill -9 "-$pid"; done
[ -z "$running" ] || for sweep in 1 2 3; do
  for path in $(grep -lsz '^${OUR_MARKS}' /proc/[0-9]*/environ); do path=\${path#/proc/}; end "\${path%/*}"; done
  sleep 0.2
done`;

/** These belong to the whole process and not to a session, since it is the process's death that they are for. */
const running = new Set<ChildProcess>();
let cleaner: ChildProcess | undefined;

function startCleaner(): ChildProcess | undefined {
  if (!HAS_GROUPS) {
    if (!process.listeners('exit').includes(killAll)) process.on('exit', killAll);
    return undefined;
  }
  const env = { PATH: `/usr/bin:/bin:${process.env.PATH}` };
  const shell = spawn('/bin/sh', ['-c', CLEANER], {
    cwd: '/',
    env,
    stdio: ['pipe', 'ignore', 'ignore'],
    detached: true,
  });
  const forget = (): void => {
    cleaner = undefined;
  };
  shell.on('error', forget).on('exit', forget).unref();
  shell.stdin?.on('error', () => {});
  return shell;
}

function killAll(): void {
  running.forEach(killGroup);
}

/** A program that is starting has no id yet. A space stands for it, so that the cleaner still looks for marks. */
function tellCleaner({ isStarting = false } = {}): void {
  cleaner?.stdin?.write(`${Array.from(running, ({ pid }) => pid).join(' ')}${isStarting ? ' ' : ''}\n`);
}

export interface Descriptors {
  /** How many of its first descriptors are pipes. */
  pipes?: number;
  /** An open file for it to read in place of the first pipe. The child then has no `stdin`. */
  stdin?: number;
}

/** Starts a program. Whatever it starts is ended when it exits. */
export function spawnGroup(
  [program = '', ...args]: readonly string[],
  { cwd, env, pipes = 3, stdin }: Pick<SpawnOptions, 'cwd' | 'env'> & Descriptors,
): ChildProcessWithoutNullStreams {
  cleaner ??= startCleaner();
  tellCleaner({ isStarting: true });
  const stdio = [stdin ?? 'pipe', ...Array<'pipe'>(pipes - 1).fill('pipe')] as 'pipe'[];
  const child = spawn(program, args, { cwd, env, stdio, detached: HAS_GROUPS });
  if (child.pid !== undefined) running.add(child);
  tellCleaner();
  return child.once('exit', () => {
    killGroup(child);
    running.delete(child);
    tellCleaner();
  });
}

/** Ends a program of `spawnGroup`, and whatever it started. */
export function killGroup(child: ChildProcess): void {
  // Once it has exited, its id may be another process's.
  if (!child.pid || !running.has(child)) return;
  try {
    process.kill(HAS_GROUPS ? -child.pid : child.pid, 'SIGKILL');
  } catch {
    // It has ended already.
  }
}
