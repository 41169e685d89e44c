// Start-up is no part of a metered step's latency.
import { expect, test } from 'vitest';
import { piped } from '../serve/support.ts';
import { chatServer } from '../support/chat-server.ts';
import { metered } from './support.ts';

const START_UP_MS = 1500;
const PROGRAM = `
import json, os, sys, time, urllib.request
started = time.time()
while time.time() < started + ${START_UP_MS / 1000}: pass

def answer(request):
    headers = {'authorization': 'Bearer ' + os.environ['OPENAI_API_KEY']}
    body = b'{"messages": [{"role": "user", "content": "Hi"}]}'
    urllib.request.urlopen(urllib.request.Request(os.environ['OPENAI_BASE_URL'] + '/chat/completions', body, headers)).read()
    time.sleep(0.2)
    return 'done'

if __name__ == '__main__':
    if 'reads' in sys.argv: sys.stdin.read(), time.sleep(0.2)
    if 'opens' in sys.argv: json.load(open('/dev/stdin')), time.sleep(0.2)
    print(answer(None))
`;

const LAZY = `
import sys, time
sys.path.append('site-packages')

def answer(request):
    import library
    return library.answer(request)

def alone(request):
    import library
    time.sleep(0.2)
`;

const PRELUDES = {
  'launcher.sh': 'for i in $(seq 100); do here=$(cd .; echo $(pwd)); done; exec python3 agent.py reads',
  'pause.sh': 'sleep 0.3; exec python3 agent.py reads',
  'peek.py': `
import runpy, select, sys
assert select.select([sys.stdin], [], [], 0)[0], 'no input'
runpy.run_path('agent.py', run_name='__main__')
`,
};

async function placeWith(parts) {
  const place = metered('', (await chatServer()).model(), parts);
  place.write({ 'agent.py': PROGRAM, 'site-packages/library.py': PROGRAM, 'lazy.py': LAZY, ...PRELUDES });
  return place;
}

const program = (...command) => ({ agent: { id: 'exec:mine', command, sources: undefined } });
const command = {
  steps: { answer: { run: ['python3', './agent.py'], meter: 'small', sandbox: false } },
  output: ['answer'],
};

test.each([
  ['a program that reads its input', program('python3', 'agent.py', 'reads'), 400],
  ['a program that does not', program('python3', 'agent.py'), 200],
  ['a program behind a launcher', program('sh', 'launcher.sh'), 400],
  ['a program that checks for input before it reads', program('python3', 'peek.py', 'reads'), 400],
  ['a program that opens /dev/stdin', program('python3', 'agent.py', 'opens'), 400],
  ['a program that first waits for something else', program('sh', 'pause.sh'), 400],
  ['a function that imports a library', { agent: { id: 'python:./lazy.py:answer', sources: undefined } }, 200],
  ['a run step', { harness: command }, 200],
])(
  '%s is timed without its start-up',
  async (_, parts, ownMs) => {
    const { run, show } = await placeWith(parts);
    await run();
    const { latencyMs, calls } = (await show()).trial;
    expect(calls).toBe(1);
    expect(latencyMs).toBeGreaterThanOrEqual(ownMs);
    expect(latencyMs).toBeLessThan(START_UP_MS);
  },
  30_000,
);

test('a function with no meter is timed without its imports too', async () => {
  const { run, show } = await placeWith({
    agent: { id: 'python:./lazy.py:alone', sources: undefined, meter: undefined },
  });
  await run();
  const { latencyMs } = (await show()).trial;
  expect(latencyMs).toBeGreaterThanOrEqual(200);
  expect(latencyMs).toBeLessThan(START_UP_MS);
}, 30_000);

test('the code behind fetch is loaded before a function’s first call', async () => {
  const { run, show, write } = await placeWith({ agent: { id: 'js:./loaded.mjs', sources: undefined } });
  write({ 'loaded.mjs': 'export default () => `undici: ${/undici/.test(process.moduleLoadList)}`;' });
  await run();
  expect(JSON.stringify(await show())).toContain('undici: true');
});

test('serve loads an agent before its first turn, and does not start if it cannot', async () => {
  const place = await placeWith({
    agent: { id: 'python:./agent.py:answer', sources: undefined },
    harness: { gates: { timeout: `${START_UP_MS}ms` } },
  });
  expect((await piped(place, [{ input: 'a' }])).replies).toMatchObject([{ output: 'done', usage: { calls: 1 } }]);

  place.write({ 'agent.py': 'raise ValueError("no such index")' });
  const { code, stderr } = await piped(place, []);
  expect([code, stderr]).toEqual([2, expect.stringContaining('did not load: ValueError: no such index')]);
}, 30_000);
