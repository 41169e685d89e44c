// One Python agent, on the same interpreter and the same `openai` package, under each tool.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Goal, Result, Scenario, Settings } from './goal.ts';
import { NEEDLE } from './server.ts';
import { casesCsv } from './text.ts';
import { harnessbench, measurePassing, specFor, TOOLS, type Tool } from './tools.ts';
import { type Measurement, median, Workspace } from './workspace.ts';

/** The default of harnessbench and of promptfoo alike. */
const CONCURRENCY = '4';
/** Inspect's environment has `openai`. */
const PYTHON = join(TOOLS.inspect.install.dir, 'bin/python');
const STARTS = 'starts.log';

const agentPy = (callsModel: boolean): string => `import openai

with open("${STARTS}", "a") as log:
    log.write(".")
client = None


async def answer(request):
${
  callsModel
    ? `    global client
    client = client or openai.AsyncOpenAI()
    reply = await client.chat.completions.create(model="inspect", messages=request["messages"])
    return reply.choices[0].message.content`
    : `    return "${NEEDLE}"`
}
`;

const PROVIDER_PY = `from agent import answer


async def call_api(prompt, options, context):
    return {"output": await answer({"messages": [{"role": "user", "content": prompt}]})}
`;

const TASK_PY = `from inspect_ai import Task, task
from inspect_ai.agent import agent, agent_bridge
from inspect_ai.dataset import Sample, csv_dataset
from inspect_ai.model import ModelOutput
from inspect_ai.scorer import includes

from agent import answer


@agent
def mine():
    async def execute(state):
        async with agent_bridge(state) as bridge:
            text = await answer({"messages": [{"role": "user", "content": state.messages[-1].text}]})
            bridge.state.output = ModelOutput.from_content("agent", text)
            return bridge.state

    return execute


@task
def bench():
    dataset = csv_dataset("cases.csv", lambda row: Sample(input=row["question"], target="${NEEDLE}"))
    return Task(dataset=dataset, solver=mine(), scorer=includes(ignore_case=False))
`;

/** The peer's usual command, with the agents' concurrency and further variables. */
function peer(tool: Tool, files: Tool['files'], env: Record<string, string>): Tool {
  const command: Tool['command'] = (url) => {
    const { argv, env: usual } = tool.command(url);
    const words = argv.map((word, at) => (/^--max-con/.test(argv[at - 1] ?? '') ? CONCURRENCY : word));
    return { argv: words, env: { ...usual, ...env } };
  };
  return { ...tool, files, command };
}

function toolsFor(callsModel: boolean): Record<string, Tool> {
  const mine = { id: 'python:agent.py:answer', command: [PYTHON], ...(callsModel && { meter: 'writer' }) };
  const config = (url: string): object => ({
    ...TOOLS.promptfoo.files(url)['promptfooconfig.yaml'],
    providers: ['file://provider.py'],
  });
  return {
    harnessbench: {
      ...TOOLS.harnessbench,
      files: (url) => ({
        'spec.yaml': specFor(url, { models: { default: mine, writer: { id: 'openai:writer', base_url: url } } }),
      }),
      command: () => harnessbench('run', 'spec.yaml', '--json', '--concurrency', CONCURRENCY),
    },
    promptfoo: peer(TOOLS.promptfoo, (url) => ({ 'promptfooconfig.yaml': config(url), 'provider.py': PROVIDER_PY }), {
      PROMPTFOO_PYTHON: PYTHON,
    }),
    inspect: peer(TOOLS.inspect, () => ({ 'task.py': TASK_PY }), { OPENAI_API_KEY: 'unused' }),
  };
}

const startsIn = ({ dir }: Workspace): number =>
  existsSync(join(dir, STARTS)) ? readFileSync(join(dir, STARTS)).length : 0;

function race(about: string, cases: number, callsModel: boolean, bars: Record<string, number>): Scenario {
  const run = async ({ server, tools, tries, scaled }: Settings): Promise<Result> => {
    const count = scaled(cases);
    const measurements: Result['measurements'] = {};
    const goals: Goal[] = [];
    server.delayMs = 0;
    for (const [name, tool] of Object.entries(toolsFor(callsModel))) {
      // promptfoo has nothing like a meter or a bridge.
      if (!(tools as string[]).includes(name) || (callsModel && name === 'promptfoo')) continue;
      const files = { 'cases.csv': casesCsv(count), 'agent.py': agentPy(callsModel), ...tool.files(server.url) };
      const once = (place: Workspace, calls: number): Promise<Measurement> =>
        measurePassing(name, tool, place, { url: server.url, cases: count, calls });
      const cold: Measurement[] = [];
      while (cold.length < tries) {
        await Workspace.with(server, files, async (place) => {
          cold.push(await once(place, callsModel ? count : 0));
          if (name !== 'harnessbench' || cold.length < tries) return;
          const before = startsIn(place);
          measurements['harnessbench warm'] = await once(place, 0);
          goals.push({ what: 'warm: processes started', value: startsIn(place) - before, unit: '', most: 0 });
        });
      }
      measurements[`${name} cold`] = median(cold);
    }
    const ours = measurements['harnessbench cold'];
    for (const [rival, least] of Object.entries(bars)) {
      const theirs = measurements[`${rival} cold`];
      if (ours && theirs)
        goals.push({ what: `cold: speed over ${rival}`, value: theirs.seconds / ours.seconds, unit: '×', least });
    }
    return { measurements, goals };
  };
  return { about, run };
}

export const AGENTS: Record<string, Scenario> = {
  idle: race('300 cases for a Python agent that imports openai and does nothing', 300, false, { promptfoo: 3 }),
  idle5k: race('the same on 5,000 cases', 5_000, false, { promptfoo: 10 }),
  bridge: race('300 cases for a Python agent that makes one call, through the meter or Inspect’s bridge', 300, true, {
    inspect: 1,
  }),
};
