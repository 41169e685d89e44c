// `init --agent FILE`: a spec for the user's own agent, whose files stay as they are.
import { readFileSync } from 'node:fs';
import { basename, dirname, extname, join, relative, resolve, sep } from 'node:path';
import { stringify } from 'yaml';
import { pythonFor, splitFunction } from '../../agents/entry.ts';
import { commandOf } from '../../agents/resolve.ts';
import { readEnvironment } from '../../spec/source/environment.ts';
import { UsageError, ValueError } from '../../system/errors.ts';
import { statOf, withSlashes } from '../../system/paths.ts';
import { suggest } from '../../text/suggest.ts';
import { listed } from '../../text/wording.ts';
import { type Adapter, jsAdapter, programAdapter, pythonAdapter } from './adapters.ts';
import { functionsIn, inputOfProgram, languageOf, modelCalledBy, runsOnImport } from './inspect-agent.ts';
import { IGNORED, type Scaffolded, writeNew } from './scaffold.ts';

/** A larger file is a compiled program or a bundle, whose text says nothing of how it is called. */
const LARGEST_SOURCE = 2 ** 20;

interface WayIn {
  /** The model's settings, as YAML keys. */
  settings: { id: string; command?: string[]; env?: string[] };
  adapter?: Adapter;
  /** The function that is called. A program has none. */
  called?: string;
}

function nameFrom(folder: string, path: string): string {
  const name = withSlashes(relative(folder, path));
  return name.startsWith('../') ? name : `./${name}`;
}

/** The words before a program's path, such as `python3`. */
function interpreterOf(path: string, folder: string): string[] {
  if (path.endsWith('.py')) {
    const python = pythonFor(path, folder);
    return [python.includes(sep) ? nameFrom(folder, python) : python];
  }
  try {
    return commandOf(path, folder)
      .slice(0, -1)
      .map((word) => (word === process.execPath ? 'node' : word));
  } catch (error) {
    if (!(error instanceof ValueError)) throw error;
    throw new UsageError({
      at: { file: relative('.', path) },
      message: 'it has no function to call, and is not a program that can be run',
      fix: 'Export a function that takes the question, or run `chmod +x` on it.',
    });
  }
}

function asProgram(path: string, source: string, folder: string): WayIn {
  const interpreter = interpreterOf(path, folder);
  const input = inputOfProgram(source);
  if (input !== 'json') {
    const adapter = programAdapter(path, interpreter, input);
    return { settings: { id: `js:${nameFrom(folder, join(dirname(path), adapter.name))}` }, adapter };
  }
  // A program gets only the variables that its model lists.
  const set = readEnvironment();
  const env = [...new Set(source.match(/\b[A-Z][A-Z\d]*_[A-Z\d_]+\b/g))].filter((name) => set[name]);
  const file = nameFrom(folder, path);
  const command = interpreter[0]?.includes('/') ? [...interpreter, file] : undefined;
  return { settings: { id: `exec:${file}`, command, env: env.length > 0 ? env : undefined } };
}

function wayInto(path: string, source: string, wanted: string | undefined, folder: string): WayIn {
  const language = languageOf(path);
  const functions = functionsIn(source, language);
  let found = wanted ? functions.find(({ name }) => name === wanted) : functions[0];
  // Such as a function that is imported, or made by a call.
  if (wanted && !found && language !== 'other' && source.includes(wanted.replace(/\..*/, '')))
    found = { name: wanted, takes: 'text' };
  if (wanted && !found) {
    const fix = suggest(
      wanted,
      functions.map(({ name }) => name),
    );
    throw new UsageError({ at: { file: relative('.', path) }, message: `it has no function \`${wanted}\``, fix });
  }
  const readsRequests = inputOfProgram(source) === 'json' && /stdin/.test(source) && found?.takes !== 'request';
  if (!found || (!wanted && (runsOnImport(source) || readsRequests))) return asProgram(path, source, folder);

  const idOf = (file: string, name: string): string =>
    `${language}:${nameFrom(folder, file)}${name === 'default' ? '' : `:${name}`}`;
  if (found.takes === 'request') return { settings: { id: idOf(path, found.name) }, called: found.name };
  const isInPackage = statOf(join(dirname(path), '__init__.py')) !== undefined || /^\s*from \./m.test(source);
  const adapter = language === 'js' ? jsAdapter(path, found) : pythonAdapter(path, found, isInPackage);
  return {
    settings: { id: idOf(join(dirname(path), adapter.name), language === 'js' ? 'default' : 'answer') },
    adapter,
    called: found.name,
  };
}

/** Says what was chosen, where the file has other functions that could be the agent. */
function guessOf(file: string, source: string, { called }: WayIn): string | undefined {
  const other = functionsIn(source, languageOf(file)).find(({ name }) => name !== called);
  if (called && !other) return undefined;
  const choice = called ? `calls \`${called}\`` : `runs ${file} as a program`;
  return `The spec ${choice}. To call ${called ? 'another' : 'a'} function, delete what was written and name it: --agent ${file}:${other?.name ?? 'FUNCTION'}`;
}

/** A spec or an adapter from before may call something else, which a run would then score as this agent. */
function requireNoOthers(place: string, contents: Map<string, string>): void {
  const others = [...contents]
    .map(([path, text]) => ({ file: join(place, path), text }))
    .filter(({ file, text }) => statOf(file)?.isFile() && readFileSync(file, 'utf8') !== text)
    .map(({ file }) => file);
  if (others.length === 0) return;
  throw new UsageError({
    message: `\`init\` would overwrite ${listed(others)}, so nothing was written`,
    fix: `To start again, move or delete ${others.length > 1 ? 'them' : 'it'}.`,
  });
}

function specText(spec: string, name: string, { settings }: WayIn, model: string | undefined): string {
  const keys = stringify(settings).trimEnd().replace(/^/gm, '    ');
  const models = model
    ? `  default: \${DEFAULT_MODEL:-${model}}
  mine:
${keys}
    meter: default # the agent's own calls go to this model, and are counted, priced and cached`
    : `  mine:
${keys}
    # To count, price and cache the calls that it makes to a model, add \`default: PROVIDER:MODEL\` to \`models\`, and:
    # meter: default`;
  const baseline = `  bare:
    description: The same model, with no agent around it
    steps:
      answer: { prompt: "{{case.question}}" }
`;
  return `#   harnessbench run ${spec}
name: ${JSON.stringify(name)}

models:
${models}

# Put your own cases here, or in a file: \`cases: file://cases.csv\`. \`gold\` is the right answer.
cases:
  - { id: capital, question: "What is the capital of France?", gold: Paris }
  - { id: sum, question: "What is 17 + 25?", gold: "42" }
  - { id: planet, question: "Which planet is the largest?", gold: Jupiter }

rubric:
  criteria:
    right: { type: icontains, value: "{{gold}}" }

repeat: 1

harnesses:
${model ? baseline : ''}  agent:
    steps:
      answer: { model: mine, prompt: "{{case.question}}" }
`;
}

/** `agent` is `FILE` or `FILE:FUNCTION`. */
export function scaffoldAgent(place: string, agent: string): Scaffolded {
  const { file, name } = splitFunction(agent);
  const [path, folder] = [resolve(file), resolve(place)];
  const stats = statOf(path);
  if (!stats?.isFile() || stats.size === 0) {
    const fix = 'Give the file that has your agent’s function, or its program.';
    const message = stats?.isFile() ? 'it is empty' : stats ? 'it is not a file' : 'there is no such file';
    throw new UsageError({ at: { file }, message, fix });
  }
  const text = stats.size > LARGEST_SOURCE ? '' : readFileSync(path, 'utf8').replace(/^\ufeff/, '');
  const source = text.includes('\0') ? '' : text;
  const way = wayInto(path, source, name, folder);
  const stem = basename(path, extname(path));
  const spec = `${stem.replace(/[^\p{L}\p{N}._-]/gu, '-')}.bench.yaml`;
  const contents = new Map([[spec, specText(spec, stem, way, modelCalledBy(source))]]);
  if (way.adapter) contents.set(relative(folder, join(dirname(path), way.adapter.name)), way.adapter.source);
  requireNoOthers(place, contents);
  contents.set('.gitignore', IGNORED);
  return { ...writeNew(place, spec, contents), guess: name ? undefined : guessOf(file, source, way) };
}
