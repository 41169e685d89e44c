// A program that has not been given its input can do nothing but start up. So its start-up ends when it comes to rest.
import { readdirSync, readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';

export const CAN_SEE_REST = process.platform === 'linux';

const POLL_MS = 5;
/** One look can fall between two threads that hand work to each other. */
const LOOKS_AT_REST = 2;
/** For a program that keeps a thread busy while it waits. */
const LONGEST_MS = 10_000;

/** Whether a thread of the process or of its descendants is running or reading a disk. */
function isWorking(pid: string): boolean {
  try {
    return readdirSync(`/proc/${pid}/task`).some((thread) => {
      const fact = (name: string): string => readFileSync(`/proc/${pid}/task/${thread}/${name}`, 'latin1');
      return /\) [RD] [^)]*$/.test(fact('stat')) || (fact('children').match(/\d+/g) ?? []).some(isWorking);
    });
  } catch {
    // It has ended.
    return false;
  }
}

export async function untilAtRest(pid: number): Promise<void> {
  const deadline = performance.now() + LONGEST_MS;
  for (let looks = 0; looks < LOOKS_AT_REST && performance.now() < deadline; ) {
    await sleep(POLL_MS);
    looks = isWorking(String(pid)) ? 0 : looks + 1;
  }
}
