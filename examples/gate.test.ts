// Gates a harness inside a vitest test. The quickstart's replies are recorded, so this needs no key.
import { mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { load, run } from 'harnessbench';
import { expect, test } from 'vitest';

test('a schema with worked examples beats the bare prompt, for under four times its tokens', async ({ signal }) => {
  const spec = await load(join(import.meta.dirname, '../configs/quickstart.yaml'), { only: ['bare', 'both'] });
  // In your own tests, leave `runsDir` out and keep `runs/`, so that a reply is paid for once.
  const summary = await run(spec, { runsDir: mkdtempSync(join(tmpdir(), 'runs-')), signal });

  const [bare, both] = ['bare', 'both'].map((id) => summary.harnesses.find((harness) => harness.id === id));
  expect(summary.complete).toBe(true);
  expect(both?.vs_baseline?.quality?.verdict).toBe('better');
  expect(both?.tokens?.mean).toBeLessThan(4 * Number(bare?.tokens?.mean));
});
