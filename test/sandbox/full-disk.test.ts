import { expect, test, vi } from 'vitest';
import { project } from '../support/project.ts';
import { execute } from './support.ts';

// Only root can make a disk that is really full.
const disk = vi.hoisted(() => ({ bavail: 0, bsize: 1, blocks: 2 ** 40 }));
vi.mock('node:fs/promises', async (original) => ({ ...(await original()), statfs: async () => disk }));

const COMPLAINS = 'echo No space left on device >&2; exit 1';
function runWith(freeBytes, script) {
  disk.bavail = freeBytes;
  return execute(project().dir, ['sh', '-c', script], { sandbox: false });
}

test('a command that fails on a full disk is an error, not a score', async () => {
  const error = { name: 'CallError', message: expect.stringContaining('is full') };
  await expect(runWith(0, 'exit 1')).rejects.toMatchObject(error);
  await expect(runWith(2 ** 25, COMPLAINS)).rejects.toMatchObject(error);
});

test('a command cannot escape its score by saying that the disk is full', async () => {
  expect((await runWith(2 ** 35, COMPLAINS)).exit).toBe(1);
});
