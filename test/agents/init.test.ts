import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { scaffoldAgent } from '../../src/commands/init/agent.ts';
import { project } from '../support/project.ts';
import { qualities, specOf } from './support.ts';

/** Each gives back the question that it was asked. */
const AGENTS = {
  'request.py': 'def helper(text):\n  pass\ndef reply(call):\n  return call["messages"][-1]["content"]',
  'app/text-only.py': `import sys
def look_up(city: str):
  pass
async def run_agent(
    question: str,
) -> str:
  return question
if __name__ == "__main__":
  print(run_agent(sys.argv[1]))`,
  'pack/chat.py': 'from .words import last\ndef chat(messages):\n  return last(messages)',
  'script.py':
    'import json, sys\ndef last(found):\n  return found[-1]["content"]\nprint(last(json.load(sys.stdin)["messages"]))',
  'argument.py': 'import sys\nprint(sys.argv[1])',
  'plain.mjs': 'export default async ({ messages }) => messages.at(-1).content;',
  'named.cjs': 'function ask(question) { return question; }\nmodule.exports = { ask };',
  'src/typed.ts':
    'export const tool = (city: string) => city;\nexport async function answer(input: string): Promise<string> { return input; }',
  'later.ts': 'const agent = async (input: any) => input.messages[0].content;\nexport default agent;',
  'field.ts': 'export const reply = async ({ question }: { question: string }) => question;',
  'options.ts': 'export function reply(input: { history: any[]; user?: string }) { return input.history[0].content; }',
  'by_name.py': 'def run(*, question: str, turns=3):\n  return question',
  'lines.sh': 'read question\necho "$question"',
};

test('a spec for each kind of agent works as it is written', async () => {
  const { dir, read, run, write } = project({
    ...AGENTS,
    'pack/words.py': 'last = lambda messages: messages[-1]["content"]',
  });
  const models = Object.keys(AGENTS).map((file) => {
    const { spec } = scaffoldAgent(dir, `${dir}/${file}`);
    return [spec.split('.')[0], parse(read(spec)).models.mine];
  });
  write({ 'spec.yaml': specOf(Object.fromEntries(models), ['ok']) });
  const result = await run();
  expect(result.summary.errors).toEqual([]);
  expect(qualities(result)).toEqual(Object.fromEntries(models.map(([name]) => [name, 1])));
});

test('init says which function it chose, and keeps no spec or adapter that calls another', async () => {
  const { cli, dir } = project({ 'agent.py': 'def run(q):\n  pass\ndef other(q):\n  pass' });
  const init = (agent) => cli(['init', '--agent', agent]);
  expect((await init('agent.py')).stderr).toMatch(/The spec calls `run`.*--agent agent.py:other/s);
  expect(() => scaffoldAgent(dir, `${dir}/agent.py:run`)).not.toThrow();
  expect(await init('agent.py:other')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('would overwrite agent_bench.py'),
  });
});

test('init names the command that runs it, and overwrites nothing', async () => {
  const { cli, run, read, write } = project({
    'app/agent.py': 'def first(q):\n  return "Paris"\ndef second(q):\n  pass',
  });
  expect((await cli(['init', '--agent', 'app/agent.py:first'])).stderr).toMatch(/harnessbench run agent.bench.yaml\n/);
  expect(qualities(await run([], { spec: 'agent.bench.yaml' })).agent).toBeCloseTo(1 / 3);

  write({ 'agent.bench.yaml': 'edited', 'notes.txt': 'Notes' });
  expect((await cli(['init', '--agent', 'app/agent.py'])).stderr).not.toContain('wrote');
  expect(read('agent.bench.yaml')).toBe('edited');
  for (const [agent, message] of [
    ['app/agent.py:frist', '`first`'],
    ['absent.py', 'no such file'],
    ['notes.txt', 'chmod +x'],
  ]) {
    expect(await cli(['init', '--agent', agent])).toMatchObject({ code: 2, stderr: expect.stringContaining(message) });
  }
});
