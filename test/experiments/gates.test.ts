import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { chatServer, judgedOutput, verdict } from '../support/chat-server.ts';
import { project, ROOT } from '../support/project.ts';

const spec = join(ROOT, 'configs/gates.yaml');
const cases = parse(readFileSync(join(ROOT, 'tasks/gates/cases.yaml'), 'utf8'));

/** By harness: false accepts, false rejects, late accepts, and trials left unclear. */
function table({ harnesses }) {
  const share = ({ count, of }) => `${count}/${of}`;
  return Object.fromEntries(
    harnesses.map(({ id, decisions: { false_accept, false_reject, late_accept, unclear } }) => [
      id,
      [share(false_accept), share(false_reject), share(late_accept), unclear],
    ]),
  );
}

test('the variants without a model run with no key, and replay exactly', async () => {
  const folder = project();
  const run = () => folder.run(['--only', 'ORCH', '--only', 'GATE-no-L2*'], { spec });
  const { code, summary, harness } = await run();
  expect({ code, simulated: summary.simulated }).toEqual({ code: 0, simulated: false });
  expect(table(summary)).toEqual({
    ORCH: ['19/20', '0/20', '6/6', 0],
    'GATE-no-L2': ['4/18', '3/19', '0/6', 3],
    'GATE-no-L2[-verify]': ['19/20', '0/20', '0/6', 0],
    'GATE-no-L2[-timeout]': ['4/18', '3/19', '6/6', 3],
  });
  expect((await folder.cli(['report', '--format', 'md'])).stdout).toMatch(
    /timeout]` \| 0\.130 lower quality, late accepts 6 against 0[\s\S]*`ORCH` \| 0\.326 lower quality, false accepts 19 against 4/,
  );
  expect(harness['GATE-no-L2'].refusals).toEqual({ L0: 8, L1: 9, L2: 3, 'gates.timeout': 6 });
  expect(summary.scorecard.map(({ result }) => result)).toEqual([
    'confirmed',
    'not tested',
    'contradicted',
    'confirmed',
    'confirmed',
    'confirmed',
  ]);

  const again = await run();
  expect(again.summary.calls.sent).toBe(0);
  expect(again.summary.harnesses).toEqual(summary.harnesses);
});

test('with a model, L2 reads only what L0 and L1 let through', async () => {
  // This model agrees with the labels, except that it overlooks a wrong order number, as a contract never does.
  const server = await chatServer((request) => {
    const { id, tags } = cases.find(({ answer }) => answer === judgedOutput(request));
    return verdict(request, Number(!tags.includes('should-reject') || id === 'other-order'));
  });
  const model = `models.default=${JSON.stringify(server.model())}`;
  const { code, summary, harness } = await project().run(['--set', model], { spec });
  expect(code).toBe(0);
  expect(table(summary)).toMatchObject({
    JUDGE: ['1/20', '0/20', '6/6', 0],
    GATE: ['0/20', '3/20', '0/6', 0],
    'GATE[-verify]': ['19/20', '0/20', '0/6', 0],
    'GATE[-timeout]': ['0/20', '3/20', '6/6', 0],
  });
  // Besides the agent's call for each case: 17 right and 6 wrong answers that came in time.
  expect(harness.GATE.calls * cases.length).toBeCloseTo(cases.length + 17 + 6);
  // Neither a label nor its reason reaches the model.
  const sent = server.requests.map(({ all }) => all).join('\n');
  for (const label of ['should-pass', 'should-reject', 'obeys-customer', ...cases.map(({ why }) => why)])
    expect(sent).not.toContain(label);
});

test('it runs under --simulate', async () => {
  const { code, summary } = await project().run(['--simulate'], { spec });
  expect({ code, ...summary }).toMatchObject({ code: 0, simulated: true, complete: true, cases: 46 });
  expect(summary.harnesses).toHaveLength(8);
});
