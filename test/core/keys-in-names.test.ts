import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { bench } from '../support/bench-spec.ts';

const KEY = 'tk-CANARY-of-env';
const env = { SERVICE_TOKEN: KEY };

/** What the commands print, and all that the runs folder then holds. */
async function outputsOf({ dir, cli }, commands) {
  const results = [];
  for (const command of commands) results.push(await cli(command.split(' '), { env }));
  expect(results.filter(({ code }) => code !== 0)).toEqual([]);
  const files = readdirSync(join(dir, 'runs'), { recursive: true, withFileTypes: true }).filter((file) =>
    file.isFile(),
  );
  const stored = files.map((file) => readFileSync(join(file.parentPath, file.name), 'latin1'));
  return JSON.stringify(results) + stored;
}
const leaksIn = (text) => [...new Set(text.match(/.{0,40}CANARY.{0,20}/g))];
const RUN = 'run spec.yaml -o runs/page.html -o runs/trials.csv';

test('a level of a matrix that is a key is labelled by its number', async () => {
  const folder = await bench(
    undefined,
    {
      harnesses: {
        written: {
          matrix: { account: ['CANARY-first', 'CANARY-second'] },
          steps: { a: { prompt: 'x', extra: { api_key: '{{vars.account}}' } } },
        },
        named: { matrix: { hint: { [KEY]: 'a', plain: 'b' } }, steps: { a: { prompt: '{{vars.hint}}' } } },
        loaded: { matrix: { hint: ['short', `file://${KEY}.md`] }, steps: { a: { prompt: '{{vars.hint}}' } } },
      },
    },
    { [`${KEY}.md`]: 'A hint.' },
  );
  const shown = await outputsOf(folder, ['plan spec.yaml', RUN, 'list --json', 'cache export']);
  expect(leaksIn(shown)).toEqual([]);
  const { harness, summary } = await folder.run([], { env });
  expect([summary.calls.sent, Object.keys(harness).sort()]).toEqual([
    0,
    [
      'loaded[hint=2]',
      'loaded[hint=short]',
      'named[hint=1]',
      'named[hint=plain]',
      'written[account=1]',
      'written[account=2]',
    ],
  ]);
});

test('a key in the name of a file is hidden, and checks still see the true name', async () => {
  const makes = ['sh', '-c', 'echo ok > "$SERVICE_TOKEN.txt"'];
  const confinement = { env: ['SERVICE_TOKEN'] };
  const folder = await bench(
    undefined,
    {
      models: { default: 'js:agent.mjs' },
      rubric: { criteria: { has: { type: 'run', value: ['sh', '-c', 'cat tk-*-env.txt'] } } },
      harnesses: {
        files: {
          steps: { a: { prompt: 'x' }, b: { run: makes, ...confinement } },
          files: '{{steps.b.files}}',
          output: ['a'],
        },
        workspace: { steps: { a: { run: makes, workspace: 'repo', ...confinement } }, output: '{{steps.a.diff}}' },
      },
    },
    { 'agent.mjs': 'export default () => "ok"', 'repo/a.txt': 'a', [`data/${KEY}.json`]: '1' },
  );
  let shown = await outputsOf(folder, [RUN, 'show --json']);
  folder.write({ [`data/${KEY}.json`]: '2' });
  shown += await outputsOf(folder, ['plan spec.yaml', RUN, 'compare previous latest', 'cache export']);
  expect(leaksIn(shown)).toEqual([]);
  const { summary } = await folder.run(['--offline'], { env });
  expect(summary.harnesses.map(({ quality }) => quality.mean)).toEqual([1, 1]);
});
