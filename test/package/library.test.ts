import { join } from 'node:path';
import { load, plan, run, summarise, UsageError } from 'harnessbench';
import { expect, test } from 'vitest';
import { bench } from '../support/bench-spec.ts';

test('load, plan, run with events and a signal, and summarise', async () => {
  const cases = Array.from({ length: 40 }, (_, q) => ({ q }));
  const { dir, cli } = await bench(undefined, { cases });
  const runsDir = join(dir, 'runs');
  await expect(load(join(dir, 'spec.yaml'), { set: ['repeat=0'] })).rejects.toThrow(UsageError);
  const spec = await load(join(dir, 'spec.yaml'), { limit: 30 });
  expect((await plan(spec, { runsDir })).calls).toEqual({ least: 30, most: 30 });

  const stop = new AbortController();
  const cut = await run(spec, {
    runsDir,
    concurrency: 1,
    signal: stop.signal,
    onEvent: (event) => event.done === 5 && stop.abort(),
  });
  expect(cut).toMatchObject({ complete: false, stopped: 'interrupted' });
  const whole = await run(spec, { runsDir });
  expect([whole.complete, cut.calls.sent + whole.calls.sent]).toEqual([true, 30]);

  expect(await summarise('latest', { runsDir })).toEqual(JSON.parse((await cli(['report', '--json'])).stdout));
  expect((await summarise(whole.run, { runsDir, composite: { quality: 1 } })).harnesses[0].composite.mean).toBe(1);
});
