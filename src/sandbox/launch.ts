import type { ChildProcess } from 'node:child_process';
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, delimiter, dirname, isAbsolute, join, resolve } from 'node:path';
import type { Writable } from 'node:stream';
import { splitOption } from '../fingerprint/sources.ts';
import { startOfFile } from '../system/bytes.ts';
import { CallError } from '../system/errors.ts';
import { isInsideAny } from '../system/paths.ts';
import { spawnGroup } from '../system/process-group.ts';
import { ProcessMark } from '../system/strays.ts';
import { bubblewrapArguments, INNER_ROOT, VARIABLES_FD, variableArguments } from './bubblewrap.ts';
import { kernelLimits } from './limits.ts';
import { READY_FD, withRelay } from './meter-relay.ts';
import { installationOf, locateProgram, privateFolders } from './program.ts';
import { placeOfCode, topOfCode } from './scratch.ts';
import { seatbeltArguments, variablesInside } from './seatbelt.ts';
import { findSandbox, SYSTEM_FOLDERS } from './system.ts';
import type { Confinement, View } from './types.ts';

export interface Launch {
  argv: string[];
  cwd: string;
  env: Record<string, string>;
  inBubblewrap: boolean;
  /** What bubblewrap reads from `VARIABLES_FD`. */
  variables?: string;
  /** Whether a relay to the meter starts first, and says through `READY_FD` when the command follows. */
  hasRelay?: boolean;
}

export const usesBubblewrap = ({ sandboxed }: Confinement): boolean => sandboxed && process.platform === 'linux';

/** The full command line that runs `words` under a confinement, in the scratch folder `root`. */
export async function planLaunch(
  confinement: Confinement,
  words: string[],
  root: string,
  meter?: View['meter'],
): Promise<Launch> {
  const { sandboxed, searchPath, missing } = confinement;
  if (missing.length > 0) throw new CallError('request', `Set ${missing.join(' and ')}, which \`env\` passes on.`);
  const inBubblewrap = usesBubblewrap(confinement);
  const innerRoot = inBubblewrap ? INNER_ROOT : root;
  const cwd = join(root, 'work');
  const top = topOfCode(confinement);
  const [name = '', ...rest] = withInterpreter(words, confinement).map((word) => {
    const [option, value] = splitOption(word);
    const path = projectPath(value, confinement, cwd);
    if (!path) return word;
    const isCopied = sandboxed && (Object.hasOwn(confinement.code, path) || !isInsideAny(path, confinement.mounts));
    return option + (isCopied ? join(innerRoot, placeOfCode(path, top)) : path);
  });

  // One of the step's own files may be missing or broken. The shell makes an exit code of that.
  const isOwn = !isAbsolute(name) && name.includes('/');
  const isCopy = name.startsWith(`${innerRoot}/`);
  const program = isOwn ? '/bin/sh' : isCopy ? name : await locateProgram(name, confinement);
  const argv = [program, ...(isOwn ? ['-c', 'exec "$0" "$@"', name] : []), ...rest];

  const temporary = inBubblewrap ? '/tmp' : join(root, 'tmp');
  const basics = { LANG: 'C.UTF-8', TMPDIR: temporary };
  // If we die in the command's first moment, only the mark finds it.
  const mark = new ProcessMark().env;
  if (!sandboxed) {
    const env = { ...basics, PATH: searchPath, HOME: homedir(), ...confinement.env, ...mark };
    return { argv, cwd, inBubblewrap, env };
  }

  const sandbox = findSandbox(searchPath);
  if (!sandbox) throw new CallError('request', 'There is no sandbox on this machine. Install bubblewrap.');
  const hidden = privateFolders(confinement);
  const programs = isCopy ? [process.execPath] : [program, process.execPath];
  const visible = [...confinement.mounts, ...programs.flatMap((path) => installationOf(path, hidden))];
  const folders = [...searchPath.split(delimiter), ...programs.map((path) => dirname(path)), '/usr/bin', '/bin'];
  const PATH = [...new Set(folders)].filter((path) => isInsideAny(path, [...SYSTEM_FOLDERS, ...visible])).join(':');
  const confine = await (inBubblewrap ? bubblewrapArguments : seatbeltArguments)({ root, visible, hidden, meter });
  // The command's own variables are set inside. One such as LD_PRELOAD would act on the programs that start the sandbox.
  const env = { ...basics, PATH, HOME: temporary };
  if (inBubblewrap) {
    // It is bubblewrap's first process that could stay, so the command does not get the mark.
    const unmark = Object.keys(mark).flatMap((name) => ['--unsetenv', name]);
    const inside = [...(meter ? withRelay() : []), ...kernelLimits(confinement.limits), ...argv];
    return {
      argv: [sandbox, ...unmark, ...confine, ...inside],
      cwd,
      env: { ...env, ...mark },
      inBubblewrap,
      variables: variableArguments(confinement.env),
      hasRelay: meter !== undefined,
    };
  }
  const { prefix, carriers } = variablesInside(confinement.env);
  return { argv: [sandbox, ...confine, ...prefix, ...argv], cwd, env: { ...env, ...carriers }, inBubblewrap };
}

/** The project's file or folder that a word stands for. A template can name any of `sources`. */
function projectPath(word: string, { named, code, folder }: Confinement, work: string): string | undefined {
  if (Object.hasOwn(named, word)) return named[word];
  const path = resolve(folder, word);
  return word.includes('/') && Object.hasOwn(code, path) && !existsSync(resolve(work, word)) ? path : undefined;
}

/** Spells out the `#!` line of a project's script, so that its interpreter is found like any other program. */
function withInterpreter(words: string[], { named }: Confinement): string[] {
  const script = Object.hasOwn(named, words[0] ?? '') && named[words[0] ?? ''];
  const line = script && /^#!(.+)/.exec(startOfFile(script, 512).toString())?.[1];
  if (!line) return words;
  const [interpreter = '', ...options] = line.trim().split(/\s+/);
  const viaEnv = basename(interpreter) === 'env';
  return [...(viaEnv ? options.filter((option) => option !== '-S') : [interpreter, ...options]), ...words];
}

/** Starts it in a process group of its own, which does not outlive us. */
export function start({ argv, cwd, env, inBubblewrap, variables, hasRelay }: Launch): ChildProcess {
  const lastPipe = hasRelay ? READY_FD : VARIABLES_FD;
  const child = spawnGroup(argv, { cwd, env, pipes: inBubblewrap ? lastPipe + 1 : undefined });
  // A sandbox that fails to start does not read them, and says why itself.
  (child.stdio?.at(VARIABLES_FD) as Writable | undefined)?.on('error', () => {}).end(variables);
  return child;
}
