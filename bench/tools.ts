import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { NEEDLE } from './server.ts';
import { type Command, expectCalls, type Measurement, type Workspace } from './workspace.ts';

const CONCURRENCY = 64;
const PROMPTFOO = '0.126.0';
const INSPECT = '0.3.299';
const CACHE = join(process.env.XDG_CACHE_HOME ?? join(homedir(), '.cache'), 'harnessbench-bench');

/** How one tool does the common work: a call and a `contains` check for each row of cases.csv. */
export interface Tool {
  /** A peer's folder in the cache, and the commands that fill it. */
  install?: { dir: string; commands: string[][] };
  caches: boolean;
  files(url: string): Record<string, unknown>;
  command(url: string): Command;
  /** Whether its output, or what it stored in `home`, says that all `cases` passed. */
  passed(stdout: string, cases: number, home: string): boolean;
}

export const harnessbench = (...args: string[]): Command => ({
  argv: [process.execPath, join(import.meta.dirname, '../bin/harnessbench.js'), ...args],
});

export const RUN = ['run', 'spec.yaml', '--json', '--concurrency', `${CONCURRENCY}`];

export const specFor = (url: string, changes: object = {}): object => ({
  models: { default: { id: 'openai:writer', base_url: url } },
  cases: 'file://cases.csv',
  rubric: { criteria: { found: { type: 'contains', value: NEEDLE } } },
  repeat: 1,
  harnesses: { bare: { steps: { answer: { prompt: '{{case.question}}' } } } },
  ...changes,
});

/** `command` runs spec.yaml, and prints its summary. */
const ours = (command: Command): Tool => ({
  caches: true,
  files: (url) => ({ 'spec.yaml': specFor(url) }),
  command: () => command,
  passed(stdout, cases) {
    const [{ trials, quality }] = JSON.parse(stdout).harnesses;
    return trials.scored === cases && quality.mean === 1;
  },
});

const promptfooDir = join(CACHE, `promptfoo-${PROMPTFOO}`);
const inspectDir = join(CACHE, `inspect-${INSPECT}`);
// promptfoo needs Node 22.22 or later. This is the package that `node` on npm installs, and it needs no install script.
const NODE_PACKAGE = `node-linux-${process.arch}`;

export const TOOLS = {
  floor: {
    caches: false,
    files: () => ({}),
    command: (url) => ({
      argv: [process.execPath, join(import.meta.dirname, 'floor.mjs'), url, NEEDLE, `${CONCURRENCY}`],
    }),
    passed: (stdout, cases) => Number(stdout) === cases,
  },
  harnessbench: ours(harnessbench(...RUN)),
  library: ours({ argv: [process.execPath, join(import.meta.dirname, 'library.mjs'), `${CONCURRENCY}`] }),
  promptfoo: {
    install: {
      dir: promptfooDir,
      commands: [
        ['npm', 'install', '--prefix', '.', '--loglevel=error', `promptfoo@${PROMPTFOO}`, `${NODE_PACKAGE}@22`],
      ],
    },
    caches: true,
    files: (url) => ({
      'promptfooconfig.yaml': {
        prompts: ['{{question}}'],
        providers: [{ id: 'openai:chat:writer', config: { apiBaseUrl: url, apiKey: 'unused' } }],
        defaultTest: { assert: [{ type: 'contains', value: NEEDLE }] },
        tests: 'file://cases.csv',
      },
    }),
    command: () => ({
      argv: [
        join(promptfooDir, 'node_modules', NODE_PACKAGE, 'bin/node'),
        join(promptfooDir, 'node_modules/.bin/promptfoo'),
        ...['eval', '--max-concurrency', `${CONCURRENCY}`, '--no-table', '--no-progress-bar'],
      ],
      env: { PROMPTFOO_DISABLE_TELEMETRY: '1', PROMPTFOO_DISABLE_UPDATE: '1', PROMPTFOO_DISABLE_SHARING: '1' },
    }),
    // From its store, since a large run can lose lines of its output.
    passed(_, cases, home) {
      const store = new Sqlite(join(home, '.promptfoo/promptfoo.db'), { readonly: true });
      const newest = 'SELECT id FROM evals ORDER BY created_at DESC LIMIT 1';
      const passes = store.prepare(`SELECT sum(success) FROM eval_results WHERE eval_id = (${newest})`).pluck().get();
      store.close();
      return passes === cases;
    },
  },
  inspect: {
    install: {
      dir: inspectDir,
      commands: [
        ['python3', '-m', 'venv', '.'],
        ['bin/pip', 'install', '--quiet', `inspect-ai==${INSPECT}`, 'openai'],
      ],
    },
    caches: true,
    files: () => ({
      'task.py': `from inspect_ai import Task, task
from inspect_ai.dataset import Sample, csv_dataset
from inspect_ai.scorer import includes
from inspect_ai.solver import generate


@task
def bench():
    dataset = csv_dataset("cases.csv", lambda row: Sample(input=row["question"], target="${NEEDLE}"))
    return Task(dataset=dataset, solver=generate(cache=True), scorer=includes(ignore_case=False))
`,
    }),
    command: (url) => ({
      argv: [
        join(inspectDir, 'bin/inspect'),
        ...['eval', 'task.py', '--model', 'openai-api/bench/writer', '--display', 'plain'],
        ...['--max-connections', `${CONCURRENCY}`],
      ],
      env: { BENCH_BASE_URL: url, BENCH_API_KEY: 'unused' },
    }),
    passed: (stdout) => /accuracy\s+1\.000/.test(stdout),
  },
} satisfies Record<string, Tool>;

export type ToolName = keyof typeof TOOLS;

/** Throws unless the tool made `calls` calls and passed all `cases`. */
export async function measurePassing(
  name: string,
  tool: Tool,
  place: Workspace,
  { url, cases, calls }: { url: string; cases: number; calls: number },
): Promise<Measurement> {
  const measured = await place.measure(tool.command(url));
  expectCalls(measured, calls);
  if (tool.passed(measured.stdout, cases, place.dir)) return measured;
  throw new Error(`${name} did not pass all:\n${measured.stdout.slice(-2000)}`);
}

export function install({ install: steps }: Tool): void {
  if (!steps || existsSync(join(steps.dir, 'installed'))) return;
  console.error(`Installing into ${steps.dir}`);
  mkdirSync(steps.dir, { recursive: true });
  for (const [program = '', ...args] of steps.commands) {
    execFileSync(program, args, { cwd: steps.dir, stdio: ['ignore', 2, 2] });
  }
  writeFileSync(join(steps.dir, 'installed'), '');
}
