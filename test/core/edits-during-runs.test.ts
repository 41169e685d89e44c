// An answer that may have come from other files than today's is never replayed.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { filesOpened, spells } from '../../src/fingerprint/opened.ts';
import { fleet, until } from '../queue/fleet.ts';
import { chatServer } from '../support/chat-server.ts';
import { project } from '../support/project.ts';

/** The agent waits for the server, which acts for the user, and then answers with the last of its files that is there. */
const filesOf = (url, writes = '', calls = 6) => ({
  'word.txt': 'right',
  'agent.mjs': `import fs from 'node:fs';
    export default async ({ messages }) => {
      await (await fetch('${url}', { method: 'POST', body: '{"messages":[]}' })).text();
      ${writes}
      return fs.readFileSync(['word.txt', 'extra.json', 'prompt.md'].findLast(fs.existsSync), 'utf8');
    };`,
  'spec.yaml': {
    name: 'edits',
    repeat: 1,
    models: { default: { id: 'js:agent.mjs', concurrency: 1 } },
    cases: Array.from({ length: calls }, (_, index) => ({ n: index + 1 })),
    rubric: { criteria: { says: { type: 'equals', value: 'right' } } },
    harnesses: { one: { steps: { say: { prompt: '{{case.n}}' } } } },
  },
});

async function withUser(acts, writes, calls) {
  const server = await chatServer(({ index }) => acts[index]?.(bench) ?? { text: 'ok', delay: 10 });
  const bench = project(filesOf(server.url, writes, calls));
  return bench;
}
const figures = ({ harness, summary }) => [harness.one.quality.mean, summary.calls.sent];

test.each([
  ['extra.json', 0],
  ['extra.json', 5],
  ['prompt.md', 2],
])('%s, which the user creates during call %i, is not taken for the agent’s own', async (name, call) => {
  const bench = await withUser({ [call]: (bench) => bench.write({ [name]: 'wrong' }) });
  await bench.run();
  expect(figures(await bench.run())).toEqual([0, 6]);
});

const LOGGING = "fs.appendFileSync('calls.txt', 'called');";
const saving = (name, word) => (bench) => bench.write({ [name]: word });

test('in a run of one call, a file that the user creates, edits and removes is never the agent’s own', async () => {
  const bench = await withUser({ 0: saving('extra.json', 'wrong'), 1: saving('extra.json', 'right') }, LOGGING, 1);
  expect([figures(await bench.run()), figures(await bench.run())]).toEqual([
    [0, 1],
    [1, 1],
  ]);
  saving('extra.json', 'wrong again')(bench);
  expect(figures(await bench.run())).toEqual([0, 1]);
  rmSync(join(bench.dir, 'extra.json'));
  expect([figures(await bench.run()), figures(await bench.run())]).toEqual([
    [1, 1],
    [1, 0],
  ]);
});

test('a file that is only named like a log counts where the agent reads it', async () => {
  const reading = "if (fs.existsSync('server.log')) return fs.readFileSync('server.log', 'utf8');";
  const bench = await withUser({ 1: saving('server.log', 'wrong') }, reading, 2);
  expect([figures(await bench.run()), figures(await bench.run())]).toEqual([
    [0.5, 2],
    [0, 2],
  ]);
});

test('a file with a computed name is the agent’s own once it has changed in three runs in a row', async () => {
  const bench = await withUser({}, "fs.appendFileSync(['ca', 'lls'].join(''), 'called');", 1);
  const sent = [];
  for (let run = 0; run < 4; run++) sent.push((await bench.run()).summary.calls.sent);
  expect(sent).toEqual([1, 1, 1, 0]);
  saving('calls', 'mine')(bench);
  expect(figures(await bench.run())).toEqual([1, 1]);
});

test.each([
  ["with open(os.path.join(HERE, 'calls.txt'), 'a') as out: out.write(open('db.json').read())", 'calls.txt'],
  ["COUNT = Path(__file__).parent / 'calls.txt'\nCOUNT.open(mode='a'); Path('db.json').read_text()", 'calls.txt'],
  ["(HERE / 'out' / f'{id}.json').write_text(json.load(open('db.json')))", 'out/a.json'],
  ["const to = 'calls.txt', from = 'db.json'; writeFileSync(to, readFileSync(from))", 'calls.txt'],
  ["appendFileSync(new URL('./calls.txt', import.meta.url), 'db.json'); writeFile(id + '.json', '')", 'calls.txt'],
  ['cat db.json >> "$(dirname "$0")"/x; echo called >> calls', 'calls'],
  ['cat db.json > last.json', 'last.json'],
  ['TO=calls.txt\ncat db.json >> "$TO"', 'calls.txt'],
])('%s writes %s, and not db.json', (script, name) => {
  const { writes } = filesOpened([script]);
  const isWritten = (file) => writes.some((parts) => spells(parts, `/project/${file}`, true));
  expect([isWritten(name), isWritten('db.json')]).toEqual([true, false]);
});

test('the files that an agent creates call by call cost nothing', async () => {
  const writes = `fs.mkdirSync('out', { recursive: true });
    for (const name of ['calls.txt', 'notes.md', 'out/' + 'x'.repeat(messages[0].content), 'reply-' + Date.now() + '.md'])
      fs.appendFileSync(name, 'called');`;
  const bench = await withUser({}, writes);
  await bench.run();
  expect(figures(await bench.run())).toEqual([1, 0]);
});

test.each([2, 6])('an edit that is undone within a run of %i calls is noticed', async (calls) => {
  const acts = { [calls / 2 - 1]: saving('word.txt', 'wrong'), [calls / 2]: saving('word.txt', 'right') };
  const bench = await withUser(acts, '', calls);
  expect((await bench.run()).summary.findings.map(({ code }) => code)).toContain('edited-during-run');
  expect(figures(await bench.run())).toEqual([1, calls]);
});

test.each([
  ['are dropped after an edit, even one that is undone', true],
  ['are kept where nothing was edited', false],
])('the answers of a killed run %s', async (_, edits) => {
  const bench = await withUser({
    1: (bench) => (edits ? bench.write({ 'word.txt': 'wrong' }) : undefined),
    4: () => void first.child.kill('SIGKILL'),
  });
  const first = bench.start(['run', 'spec.yaml']);
  await first.done;
  if (edits) bench.write({ 'word.txt': 'right' });
  const [quality, sent] = figures(await bench.run());
  expect([quality, sent === 6]).toEqual([1, edits]);
});

test('compare names a data file that was edited between two runs', async () => {
  const bench = await withUser({});
  await bench.run();
  bench.write({ 'word.txt': 'wrong' });
  await bench.run();
  expect((await bench.cli(['compare', 'previous', 'latest'])).stdout).toContain('word.txt` changed');
});

test('a worker whose files are edited does not answer for the old ones', async () => {
  const server = await chatServer(() => 'ok');
  const { worker, start, run, home } = await fleet(filesOf(server.url));
  const { place, seen } = await worker(['--allow-unconfined']);
  place.write({ 'word.txt': 'wrong' });
  const waiting = start();
  await until(() => expect(seen.stderr).toMatch(/loads\s+the\s+spec\s+again/));
  waiting.child.kill('SIGKILL');
  expect(server.requests).toHaveLength(0);
  home.write({ 'word.txt': 'wrong' });
  expect(figures(await run())).toEqual([0, 6]);
});
