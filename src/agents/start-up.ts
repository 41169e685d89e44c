// A program that has not been given its input can do nothing but start up. So its start-up is over when it has come to
// rest, and its input is what wakes it.
import type { ChildProcess } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';

export const CAN_SEE_REST = process.platform === 'linux';

const POLL_MS = 5;
/** For a program with a timer that wakes it between any two looks. */
const LOOKS_ASLEEP = 20;
/** For a program that keeps a thread busy while it waits. */
const LONGEST_MS = 10_000;

interface Look {
  /** Whether a thread is running or reading a disk. */
  isWorking: boolean;
  /** Changes whenever a thread starts, runs or ends. */
  progress: string;
}

/** The status of each thread of the process and of its descendants. */
function statusesOf(pid: number | string): string[] {
  try {
    return readdirSync(`/proc/${pid}/task`).flatMap((thread) => {
      const fact = (name: string): string => readFileSync(`/proc/${pid}/task/${thread}/${name}`, 'latin1');
      return [fact('status'), ...(fact('children').match(/\d+/g) ?? []).flatMap(statusesOf)];
    });
  } catch {
    // It has ended, or a thread of it has.
    return [];
  }
}

function lookAt(child: ChildProcess): Look {
  const statuses = statusesOf(child.pid as number).join('');
  return {
    isWorking: /^State:\s[RD]/m.test(statuses),
    progress: statuses.match(/^(State|Pid|\w+_ctxt_switches):.*/gm)?.join() ?? '',
  };
}

/**
 * A look reads one thread after another, so it can find all asleep while they hand work to each other, as a launcher's
 * commands do. Two equal looks prove that nothing ran between them.
 */
async function untilAtRest(child: ChildProcess): Promise<Look> {
  const deadline = performance.now() + LONGEST_MS;
  let looksAsleep = 0;
  let last: Look | undefined;
  for (;;) {
    await sleep(POLL_MS);
    const look = lookAt(child);
    looksAsleep = look.isWorking ? 0 : looksAsleep + 1;
    const isStill = !look.isWorking && look.progress === last?.progress;
    if (isStill || looksAsleep === LOOKS_ASLEEP || performance.now() > deadline) return look;
    last = look;
  }
}

/** Gives the input once the program rests, and says when. Gives no time if the program was waiting for something else. */
export async function giveAtRest(child: ChildProcess, giveInput: () => void): Promise<number | undefined> {
  const atRest = await untilAtRest(child);
  // One that has ended never waited for its input.
  const hasEnded = child.exitCode !== null;
  const givenAt = performance.now();
  giveInput();
  return hasEnded || lookAt(child).progress === atRest.progress ? undefined : givenAt;
}
