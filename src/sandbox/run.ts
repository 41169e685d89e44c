import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { CallError, messageOf } from '../system/errors.ts';
import type { MeterAccess } from '../system/meter-access.ts';
import { shellWord } from '../text/shell.ts';
import { type CommandAttempt, faultOfScript } from './broken-script.ts';
import { INNER_ROOT } from './bubblewrap.ts';
import { DiskQuota, lackedRoom } from './disk.ts';
import { overlay } from './files.ts';
import { planLaunch } from './launch.ts';
import { type Invocation, withMeter } from './metered.ts';
import { createScratch, fillScratch, readBack, removeScratch } from './scratch.ts';
import { EXIT_KILLED, type ProcessEnding, supervise } from './supervise.ts';
import type { CommandRequest, CommandResult, Confinement } from './types.ts';
import { standByToRemove } from './workspace/remover.ts';
import type { WorkingCopy } from './workspace/working-copy.ts';

const MOST_ARGUMENT_BYTES = 120_000;
const EXIT_NOT_STARTED = 126;
/** As in `git bisect run`: with this code a project's script says that it could not measure. */
const EXIT_CANNOT_TEST = 125;

/** The duration is the command's own, without the time to fill its folder and read it back. */
export interface TimedResult {
  result: CommandResult;
  durationMs: number;
}

/** Runs a command in a folder of its own. Throws a CallError where the fault is the machine's, not the command's. */
export async function runCommand(...args: Parameters<typeof timeCommand>): Promise<CommandResult> {
  return (await timeCommand(...args)).result;
}

export async function timeCommand(
  confinement: Confinement,
  asked: CommandRequest,
  signal: AbortSignal,
  meter?: MeterAccess,
): Promise<TimedResult> {
  const request = { ...asked, files: overlay(asked.files) };
  const line = request.argv.join(' ');
  if (line.includes('\0') || Buffer.byteLength(line) > MOST_ARGUMENT_BYTES) {
    const stderr = `The arguments have a NUL character or over ${MOST_ARGUMENT_BYTES} bytes. Use \`stdin\` or \`files\`.`;
    return { result: { exit: EXIT_NOT_STARTED, stdout: '', stderr, files: request.files }, durationMs: 0 };
  }
  let root: string | undefined;
  let removeCopy: (() => Promise<void>) | undefined;
  try {
    root = await createScratch();
    if (request.workspace) removeCopy = standByToRemove(root);
    return await runIn(root, meter ? await withMeter(confinement, request, meter) : { confinement, request }, signal);
  } catch (error) {
    if (error instanceof CallError || signal.aborted) throw error;
    throw new CallError('request', `The command could not be started: ${messageOf(error)}`);
  } finally {
    await removeCopy?.();
    if (root) await removeScratch(root);
  }
}

async function runIn(root: string, invocation: Invocation, signal: AbortSignal): Promise<TimedResult> {
  const { confinement, request, meter } = invocation;
  const copy = await copyOfWorkspace(root, invocation, signal);
  await fillScratch(root, confinement, copy ? {} : request.files);
  const launch = await planLaunch(confinement, request.argv, root, meter);
  let [startedAt, durationMs] = [performance.now(), 0];
  const ending = await supervise(launch, confinement, {
    stdin: request.stdin,
    disk: new DiskQuota(root, copy && { bytes: copy.tree.bytes, entries: copy.tree.entries.size }),
    signal,
    onStart() {
      startedAt = performance.now();
      invocation.onStart?.();
    },
    onExit() {
      durationMs = performance.now() - startedAt;
      invocation.onExit?.();
    },
  });
  if (ending.exit !== 0 && !ending.killed && (await lackedRoom(root, ending.stdout + ending.stderr)))
    throw new CallError('request', `The disk of ${tmpdir()} is full. Free some space, or set TMPDIR.`);
  const work = join(launch.inBubblewrap ? INNER_ROOT : root, 'work');
  const obstacle = obstacleTo(ending, { confinement, request, work, workspacePaths: copy?.tree.entries.keys() });
  if (obstacle !== undefined)
    throw new CallError(
      'request',
      `\`${request.argv.map(shellWord).join(' ').slice(0, 200)}\` could not run: ${obstacle}`,
    );
  return { result: await (copy ? withChanges(ending, copy, request) : withFiles(ending, root, request)), durationMs };
}

async function copyOfWorkspace(
  root: string,
  { confinement, request: { workspace, files } }: Invocation,
  signal: AbortSignal,
): Promise<WorkingCopy | undefined> {
  if (!workspace) return undefined;
  const { WorkingCopy } = await import('./workspace/working-copy.ts');
  return WorkingCopy.make(join(root, 'work'), workspace, files, confinement, signal);
}

const WROTE_TOO_MUCH = { exit: EXIT_KILLED, killed: 'output' } as const;

async function withFiles(
  ending: ProcessEnding,
  root: string,
  { files: given }: CommandRequest,
): Promise<CommandResult> {
  const files = ending.killed === 'output' ? given : await readBack(root);
  return files ? { ...ending, files } : { ...ending, ...WROTE_TOO_MUCH, files: given };
}

/** A command that was stopped is still scored on what it has left. */
async function withChanges(ending: ProcessEnding, copy: WorkingCopy, request: CommandRequest): Promise<CommandResult> {
  if (request.discardsChanges) return { ...ending, files: {} };
  const { result: workspace, notice } = await copy.read();
  const stderr = notice ? `${ending.stderr}\n${notice}`.trimStart() : ending.stderr;
  return { ...ending, ...(workspace ? { workspace } : WROTE_TOO_MUCH), stderr, files: {} };
}

/** Why a project's script measured nothing, where that is so. */
function obstacleTo({ exit, stderr, killed }: ProcessEnding, attempt: CommandAttempt): string | undefined {
  if (exit === 0 || killed) return undefined;
  if (exit === EXIT_CANNOT_TEST && Object.keys(attempt.confinement.code).length > 0) return stderr.trim().slice(-1000);
  return faultOfScript(stderr, attempt);
}
