import { spawn } from 'node:child_process';
import { once } from 'node:events';
import type { Scenario, Settings } from './goal.ts';
import { startRedis } from './support/redis.ts';
import { casesCsv } from './text.ts';
import { harnessbench, RUN, specFor } from './tools.ts';
import { expectCalls, type Measurement, median, Workspace } from './workspace.ts';

const CASES = 200;
const REPLY_MS = 200;
const LEAST_RATIO = 3.5;

/** Resolves once the worker takes jobs, with the function that stops it. */
async function startWorker(cwd: string, url: string): Promise<() => Promise<unknown>> {
  const [node = '', ...words] = harnessbench('worker', 'spec.yaml', '--queue', url, '--concurrency', '1').argv;
  const child = spawn(node, words, { cwd, stdio: ['ignore', 'ignore', 'pipe'] });
  const closed = once(child, 'close');
  await new Promise((resolve, reject) => {
    child.stderr.on('data', (text) => String(text).includes('takes jobs') && resolve(undefined));
    closed.then(() => reject(new Error('a worker did not start')), reject);
  });
  return () => {
    child.kill('SIGTERM');
    return closed;
  };
}

async function timeWith(workers: number, { server, scaled }: Settings): Promise<Measurement> {
  const cases = scaled(CASES);
  const redis = await startRedis();
  const stops: (() => Promise<unknown>)[] = [];
  const files = { 'cases.csv': casesCsv(cases), 'spec.yaml': specFor(server.url) };
  server.delayMs = REPLY_MS;
  try {
    return await Workspace.with(server, files, async (place) => {
      while (stops.length < workers) stops.push(await startWorker(place.dir, redis.url));
      const measurement = await place.measure(harnessbench(...RUN, '--queue', redis.url));
      expectCalls(measurement, cases);
      return measurement;
    });
  } finally {
    server.delayMs = 0;
    await Promise.all(stops.map((stop) => stop()));
    await redis.stop();
  }
}

export const queue: Scenario = {
  about: `${CASES} cases with ${REPLY_MS} ms replies, on one worker and on four with one slot each (needs redis-server)`,
  async run(settings) {
    const tries: [Measurement[], Measurement[]] = [[], []];
    while (tries[0].length < settings.tries) {
      tries[0].push(await timeWith(1, settings));
      tries[1].push(await timeWith(4, settings));
    }
    const [one, four] = [median(tries[0]), median(tries[1])];
    return {
      measurements: { 'one worker': one, 'four workers': four },
      goals: [{ what: 'four workers against one', value: one.seconds / four.seconds, unit: '×', least: LEAST_RATIO }],
    };
  },
};
