// Whose call it is, where a process serves one trial after another.
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { chatServer } from '../support/chat-server.ts';
import { metered } from './support.ts';

// An input names what its trial leaves running. `held` work calls only once the next trial has begun, which waits for it.
const PYTHON = `
import asyncio, json, os, queue, socket, subprocess, sys, threading, time, urllib.request
from concurrent.futures import ThreadPoolExecutor

def ask(content):
    body = json.dumps({'model': 'any', 'messages': [{'role': 'user', 'content': content}]}).encode()
    headers = {'authorization': 'Bearer ' + os.environ['OPENAI_API_KEY']}
    try:
        urllib.request.urlopen(urllib.request.Request(os.environ['OPENAI_BASE_URL'] + '/chat/completions', body, headers)).read()
    except OSError:
        pass

def send(how):
    body = b'{"messages": [{"role": "user", "content": "%s"}]}' % how.encode()
    head = 'POST /v1/chat/completions HTTP/1.0\\r\\nx-api-key: %s\\r\\ncontent-length: %d\\r\\n\\r\\n'
    data = memoryview((head % (os.environ['OPENAI_API_KEY'], len(body))).encode() + body)
    with socket.create_connection(('127.0.0.1', urllib.parse.urlparse(os.environ['OPENAI_BASE_URL']).port)) as line:
        getattr(line, how)([data] if how == 'sendmsg' else data)
        line.makefile().read()

if __name__ == '__main__':
    sys.stdin.read()
    sys.exit(ask(sys.argv[1]))

with open(os.environ['STARTS'], 'a') as starts: starts.write('.')
pool, jobs, held, waiting = ThreadPoolExecutor(), queue.Queue(), [], []

def work():
    while True:
        ask(jobs.get())
        jobs.task_done()

threading.Thread(target=work, daemon=True).start()

async def later():
    await asyncio.sleep(0.05)
    ask('late')

async def answer(request):
    kind = request['messages'][-1]['content']
    while held: held.pop()()
    if kind.startswith('plain'): await asyncio.sleep(0.1)
    if kind.startswith('worker'): jobs.put(kind), jobs.join()
    elif kind.startswith('send'): send(kind)
    else: pool.submit(ask, kind).result()
    if kind == 'timer': threading.Timer(0.05, ask, ['late']).start()
    if kind == 'pool': pool.submit(lambda: (time.sleep(0.05), ask('late')))
    if kind == 'task': asyncio.ensure_future(later()), waiting.append(asyncio.ensure_future(asyncio.Queue().get()))
    if kind == 'held-thread':
        go = threading.Event()
        thread = threading.Thread(target=lambda: (go.wait(), pool.submit(ask, 'late').result()))
        thread.start()
        held.append(lambda: (go.set(), thread.join()))
    if kind == 'held-child':
        held.append(subprocess.Popen([sys.executable, __file__, 'late'], stdin=subprocess.PIPE).communicate)
    return 'done'
`;

const JS = `
  await globalThis.held?.();
  globalThis.held = undefined;
  if (input.startsWith('plain')) await sleep(100);
  if (input !== 'http') await ask(input);
  else {
    const { request } = await import('node:http');
    const options = { method: 'POST', headers: { authorization: ['Bearer ' + key] } };
    await new Promise((done) => request(base + '/chat/completions', options, (reply) => reply.resume().on('end', done))
      .end('{"messages":[{"role":"user","content":"http"}]}'));
  }
  if (input === 'timer') setTimeout(() => ask('late'), 50);
  if (input === 'distant') setTimeout(() => ask('late'), 600_000);
  if (input === 'held') {
    let go;
    const late = new Promise((resolve) => { go = resolve; }).then(() => ask('late'));
    globalThis.held = () => (go(), late);
  }
  return 'done';`;

const IDS = { js: 'js:./agent.mjs', python: 'python:./agent.py:answer' };

async function trialsOf(language, inputs, more) {
  const server = await chatServer();
  const agent = { id: IDS[language], concurrency: 1, env: ['STARTS'], sources: ['agent.mjs', 'agent.py'] };
  const { dir, run, write, read, cli } = metered(JS, server.model(), { inputs, agent, ...more });
  write({ 'agent.py': PYTHON });
  const { code, stderr, summary } = await run([], { env: { STARTS: join(dir, 'runs-started') } });
  expect(code, stderr).toBe(0);
  const lines = (await cli(['report', '--format', 'jsonl'])).stdout.trim().split('\n');
  const trials = lines.map((line) => JSON.parse(line));
  return {
    calls: inputs.map((input) => trials.find((trial) => trial.case === input).calls),
    sent: server.requests.map(({ prompt }) => prompt),
    starts: read('runs-started').length,
    findings: summary.findings.map(({ code }) => code).filter((code) => /^(meter|work)-/.test(code)),
  };
}

test.each([
  ['js', ['timer', 'plain', 'http'], [2, 1, 1]],
  ['python', ['timer', 'plain1', 'pool', 'plain2', 'task', 'plain3', 'send', 'sendmsg'], [2, 1, 2, 1, 2, 1, 1, 1]],
])(
  'in %s, a call soon after the answer is charged to its own trial, and the process stays',
  async (language, inputs, calls) => {
    expect(await trialsOf(language, inputs)).toMatchObject({ calls, starts: 1, findings: [] });
  },
  30_000,
);

test.each([
  ['js', 'held'],
  ['python', 'held-thread'],
  ['python', 'held-child'],
])(
  'in %s, a call of %s work during the next trial is refused and reported',
  async (language, kind) => {
    const inputs = [kind, 'plain1', 'plain2'];
    const { calls, sent, findings } = await trialsOf(language, inputs);
    expect({ calls, sent: sent.toSorted(), findings }).toEqual({
      calls: [1, 1, 1],
      sent: inputs,
      findings: ['meter-refused'],
    });
  },
  30_000,
);

test('work that outlasts the wait is reported, and costs the process nothing until it calls', async () => {
  expect(await trialsOf('js', ['distant', 'plain'])).toMatchObject({
    calls: [1, 1],
    starts: 1,
    findings: ['work-left-running'],
  });
}, 30_000);

test('a worker that serves all trials has a process for each, and no call is refused', async () => {
  expect(await trialsOf('python', ['worker1', 'worker2', 'worker3'])).toMatchObject({
    calls: [1, 1, 1],
    starts: 3,
    findings: [],
  });
}, 30_000);

test('a conversation keeps the process that is its own', async () => {
  const harness = { steps: { answer: { model: 'mine', prompt: '{{input}}' } } };
  const user = { script: ['worker1', 'worker2', 'worker3'] };
  expect(await trialsOf('python', ['a', 'b'], { harness, user })).toMatchObject({ calls: [3, 3], starts: 2 });
}, 30_000);
