// npm run -s build && npx tsx bench/serve.ts [turns]
// Holds 200 sessions on the real CLI while a tenth of the turns hang. Needs Linux. Exit 1 where a goal is missed.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { availableParallelism, cpus, loadavg, tmpdir } from 'node:os';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { request } from 'undici';
import { alarmAt } from '../src/commands/serve/alarm.ts';
import type { Reply } from '../src/commands/serve/reply.ts';
import { listen } from '../src/system/listen.ts';
import { type Goal, isMet } from './goal.ts';
import { prose } from './text.ts';
import { harnessbench } from './tools.ts';

const SESSIONS = 200;
const TURNS_A_SESSION = 10;
const TIMEOUT_MS = 2000;
const TURNS = Number(process.argv[2] ?? 90_000);
const SAMPLES = 10;
const FILLER = prose(1, 150);

const upstream = { hung: 0, open: 0 };
/** Echoes the turn's name. Of those that hang, half answer as the timeout passes and half never do. */
const model = createServer({ keepAliveTimeout: 60_000 }, async (incoming, response) => {
  const { messages } = (await json(incoming)) as { messages: { content: string }[] };
  const name = messages.at(-1)?.content ?? '';
  const choices = [{ index: 0, message: { role: 'assistant', content: `${name} ${FILLER}` }, finish_reason: 'stop' }];
  const answer = (): unknown =>
    response
      .setHeader('content-type', 'application/json')
      .end(JSON.stringify({ choices, usage: { prompt_tokens: 10, completion_tokens: 250 } }));
  if (!name.startsWith('hang')) return answer();
  upstream.open++;
  response.on('close', () => upstream.open--);
  // A plain timer can fire a millisecond early, and its answer would then be in time.
  if (upstream.hung++ % 2 === 0) alarmAt(performance.now() + TIMEOUT_MS, answer);
});

const dir = mkdtempSync(join(tmpdir(), 'harnessbench-bench-'));
writeFileSync(
  join(dir, 'spec.yaml'),
  JSON.stringify({
    models: { default: { id: 'openai:m', base_url: `${await listen(model, 0)}/v1` } },
    cases: [{ question: 'Hello' }],
    rubric: { criteria: { any: { type: 'regex', value: '.' } } },
    harnesses: {
      gate: {
        gates: { timeout: `${TIMEOUT_MS}ms`, tokens: 100_000 },
        steps: { answer: { prompt: '{{case.question}}' } },
      },
    },
  }),
);
const [node = '', ...words] = harnessbench('serve', 'spec.yaml', '--port', '0', '--max-sessions', `${SESSIONS}`).argv;
const child = spawn(node, words, { cwd: dir, stdio: ['ignore', 'pipe', 'inherit'] });
process.on('exit', () => {
  child.kill('SIGKILL');
  rmSync(dir, { recursive: true });
});
const url = String((await once(child.stdout, 'data'))[0]).trim();

async function call<T>(method: 'POST' | 'DELETE', path: string, sent?: object): Promise<T> {
  const { statusCode, body } = await request(url + path, { method, body: JSON.stringify(sent) });
  if (statusCode !== 200) throw new Error(`${method} ${path}: ${await body.text()}`);
  return (await body.json()) as T;
}

const residentMb = (): number =>
  Number(/VmRSS:\s*(\d+)/.exec(readFileSync(`/proc/${child.pid}/status`, 'utf8'))?.[1]) / 1024;

const count = { started: 0, done: 0, delivered: 0, hung: 0, late: 0, misdelivered: 0, otherRefusals: 0 };
const refusedAfterMs: number[] = [];
const memoryMb: number[] = [];

async function turn(session: string, hangs: boolean): Promise<void> {
  const input = `${hangs ? 'hang' : 'turn'}-${count.started++}`;
  const sentAt = performance.now();
  const { status, cause, output, latency_ms } = await call<Reply>('POST', `/sessions/${session}/turns`, { input });
  if (status === 'delivered') {
    count.delivered++;
    if (hangs) count.hung++;
    if (latency_ms > TIMEOUT_MS) count.late++;
    if (!output?.startsWith(`${input} `)) count.misdelivered++;
  } else if (hangs && cause === 'gates.timeout') refusedAfterMs.push(performance.now() - sentAt);
  else count.otherRefusals++;
  if (++count.done % Math.floor(TURNS / SAMPLES) === 0) memoryMb.push(residentMb());
}

/** Winds its session down after ten turns and opens another, since a conversation does grow. */
async function client(index: number): Promise<void> {
  while (count.started < TURNS) {
    const { id } = await call<{ id: string }>('POST', '/sessions');
    for (let at = 0; at < TURNS_A_SESSION && count.started < TURNS; at++)
      await turn(id, at === index % TURNS_A_SESSION);
    await call('DELETE', `/sessions/${id}`);
  }
}

const startedAt = performance.now();
await Promise.all(Array.from({ length: SESSIONS }, (_, index) => client(index)));
const seconds = (performance.now() - startedAt) / 1000;
await new Promise((resolve) => setTimeout(resolve, 500));
const leftOpen = upstream.open;
child.kill('SIGTERM');
const [exitCode] = await once(child, 'close');

refusedAfterMs.sort((a, b) => a - b);
const quantile = (share: number): string =>
  `${refusedAfterMs[Math.floor(share * (refusedAfterMs.length - 1))]?.toFixed(0)} ms`;
const peakOf = (from: number, to: number): number => Math.max(...memoryMb.slice(from, to));
const goals: Goal[] = [
  { what: 'hung turns delivered', value: count.hung, unit: '', most: 0 },
  { what: 'late answers delivered', value: count.late, unit: '', most: 0 },
  { what: 'answers delivered to another turn', value: count.misdelivered, unit: '', most: 0 },
  { what: 'other turns refused', value: count.otherRefusals, unit: '', most: 0 },
  { what: 'hung calls left open', value: leftOpen, unit: '', most: 0 },
  {
    what: 'memory, second half against first',
    value: peakOf(SAMPLES / 2, SAMPLES) / peakOf(0, SAMPLES / 2),
    unit: '×',
    most: 1.1,
  },
  { what: 'exit code after SIGTERM', value: exitCode, unit: '', most: 0 },
];
console.log(`${availableParallelism()} × ${cpus()[0]?.model}, Node ${process.version}, load ${loadavg()[0]}
${SESSIONS} sessions, ${count.done} turns in ${seconds.toFixed(0)} s: ${count.delivered} delivered, ${upstream.hung} hung, ${refusedAfterMs.length} refused at the timeout
refused after, as the client saw it: median ${quantile(0.5)}, 99th percentile ${quantile(0.99)}, most ${quantile(1)}
resident MB at each tenth: ${memoryMb.map((mb) => mb.toFixed(0)).join(' ')}`);
for (const goal of goals)
  console.log(`${isMet(goal) ? 'met   ' : 'MISSED'}  ${goal.what}: ${Number(goal.value.toPrecision(3))}${goal.unit}`);
process.exit(goals.every(isMet) ? 0 : 1);
