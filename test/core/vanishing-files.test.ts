import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { FileDigests } from '../../src/fingerprint/digests.ts';
import { Lister } from '../../src/fingerprint/listing.ts';
import { isSameFile } from '../../src/system/paths.ts';

const CHURN = `const fs = require('node:fs');
console.log('ready');
for (;;) {
  fs.writeFileSync('file', 'text');
  fs.mkdirSync('folder');
  fs.unlinkSync('file');
  fs.rmdirSync('folder');
}`;

/** A folder with the file `kept`, in which another process keeps making and removing `file` and `folder`. */
async function churningFolder() {
  const dir = join(mkdtempSync(join(tmpdir(), 'harnessbench-')), 'project');
  mkdirSync(dir);
  writeFileSync(join(dir, 'kept'), '');
  const child = spawn(process.execPath, ['-e', CHURN], { cwd: dir });
  onTestFinished(async () => {
    child.kill();
    await once(child, 'exit');
    rmSync(join(dir, '..'), { recursive: true });
  });
  await once(child.stdout, 'data');
  return dir;
}

test('an output is told apart from a file that comes and goes, such as the store’s log', async () => {
  const dir = await churningFolder();
  const answers = Array.from({ length: 5000 }, () => isSameFile(join(dir, 'kept'), join(dir, 'file')));
  expect(new Set(answers)).toEqual(new Set([false]));
});

test('a project is listed while files and folders come and go in it', async () => {
  const dir = await churningFolder();
  const digests = new FileDigests(dir);
  for (let round = 0; round < 2000; round++) {
    const listing = new Lister(digests, { asksGit: false });
    listing.enter(dir);
    expect([...listing.files.keys()]).toContain('kept');
  }
});
