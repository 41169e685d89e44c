// Writes a promptfoo config as specs. It reads files, and runs none of them.
import { readFileSync } from 'node:fs';
import { dirname, extname, join, resolve } from 'node:path';
import { asText, isRecord } from '../../language/json.ts';
import { promptfooRuntime } from '../../spec/compile/scoring/promptfoo-code.ts';
import { readEnvironment } from '../../spec/source/environment.ts';
import { isCredentialVariable, looksLikeKey } from '../../system/credentials.ts';
import { UsageError, ValueError } from '../../system/errors.ts';
import { redact, redactValue } from '../../system/redact.ts';
import type { ImportContext, PromptWithProvider } from './harnesses.ts';
import { isAllowed, readPrompts } from './prompts.ts';
import { readProviders } from './providers.ts';
import { groupBy } from './rubrics.ts';
import { Settings } from './settings.ts';
import { type Fields, fieldsOf, isCode, type Note, PromptfooConfig } from './source.ts';
import { asYaml, specFor } from './spec.ts';
import { TemplateEnv } from './template-env.ts';
import { readTests, type Test } from './tests.ts';

export interface Imported {
  specs: { path: string; tests: number }[];
  /** By path, in pieces. */
  files: Map<string, string[]>;
  inputs: string[];
  notes: Note[];
}

const MOST_SPECS = 50;
const MOST_NOTES_IN_SPEC = 20;
const READ = [
  'description',
  'prompts',
  'providers',
  'targets',
  'tests',
  'scenarios',
  'assertionTemplates',
  'defaultTest',
  'env',
  'evaluateOptions',
  'commandLineOptions',
];
const LOST: Record<string, string> = {
  redteam: 'Red teaming has no counterpart. The tests that promptfoo has generated can be imported.',
  extensions: 'Extension hooks have no counterpart.',
  derivedMetrics: '`derivedMetrics` has no counterpart.',
  nunjucksFilters: 'Custom Nunjucks filters would need their code to run.',
  basePath: '`basePath` is not followed: paths are read from the config’s own folder.',
};
/** Options that choose which tests run, or how they are graded. */
const DECIDING = /^(filter|grader|providers?$|prompts?$|tests$|vars?$|assertions|prompt(Prefix|Suffix))/;

function readConfig(source: PromptfooConfig): Fields {
  const at = { file: source.path };
  if (isCode(source.path))
    throw new UsageError({
      at,
      message: 'a config in JavaScript would have to be run',
      fix: 'Save it as YAML or JSON.',
    });
  let config: unknown;
  try {
    config = source.data(source.locate(resolve(source.path)));
  } catch (error) {
    throw error instanceof ValueError
      ? new UsageError({ message: error.message, fix: 'Name a promptfooconfig.yaml.' })
      : error;
  }
  if (isRecord(config) && (config.providers ?? config.targets)) return config;
  throw new UsageError({
    at,
    message: 'this is not a promptfoo config',
    fix: 'A config has `providers`, `prompts` and `tests`.',
  });
}

/** The keys of the spec that come from the top of the config. Notes the config's other keys. */
function topOf(config: Fields, source: PromptfooConfig): Fields {
  for (const key of Object.keys(config).filter((name) => !READ.includes(name))) {
    const lost = Object.hasOwn(LOST, key) && LOST[key];
    source.note(
      lost ? 'lost' : 'changed',
      source.at(config, key),
      lost || `\`${key}\` is left out. It decides no test.`,
    );
  }
  const options = [config.evaluateOptions, config.commandLineOptions].map(fieldsOf);
  for (const group of options) {
    for (const key of Object.keys(group).filter((name) => !/^(repeat|maxConcurrency|delay)$/.test(name))) {
      const isLost = DECIDING.test(key);
      source.note(
        isLost ? 'lost' : 'changed',
        source.at(group, key),
        `The option \`${key}\` is left out.${isLost ? '' : ' It decides no test.'}`,
      );
    }
  }
  return {
    description: config.description == null ? undefined : asText(config.description),
    repeat: options[1]?.repeat ?? options[0]?.repeat ?? 1,
  };
}

function noteEnvironment(env: Fields, source: PromptfooConfig): void {
  for (const [name, value] of Object.entries(env)) {
    const at = source.at(env, name);
    const text = asText(value);
    if (/^(\{\{|\$|$)/.test(text)) continue;
    if (isCredentialVariable(name) || looksLikeKey(text)) new Settings(env, '', at, source).withhold(text, name);
    else if (!name.endsWith('_BASE_URL'))
      source.note('changed', at, `A spec sets no variables. If your code reads ${name}, put it in .env.`);
  }
}

/** Every harness of a spec meets every case, so tests that are for different prompts or providers need a spec each. */
function suitesOf(
  config: Fields,
  tests: Test[],
  source: PromptfooConfig,
): { tests: Test[]; pairs: PromptWithProvider[] }[] {
  const prompts = readPrompts(config, source);
  const key = config.providers ? 'providers' : 'targets';
  const providers = readProviders(config[key], source.at(config, key), source);
  const logged = tests.filter(({ settings }) => settings.providerOutput != null);
  const asked = tests.filter(({ settings }) => settings.providerOutput == null);
  const suites = groupBy(asked, ({ settings }) => [settings.prompts, settings.providers, settings.provider]).map(
    (group) => {
      const [{ settings, at }] = group;
      const chosen = settings.provider
        ? readProviders(settings.provider, at, source)
        : providers.filter(({ labels }) => isAllowed(settings.providers, labels));
      const pairs = prompts.flatMap((prompt) =>
        chosen
          .filter(
            ({ written }) => isAllowed(settings.prompts, prompt.labels) && isAllowed(written.prompts, prompt.labels),
          )
          .map((provider) => ({ prompt, provider })),
      );
      if (pairs.length === 0 && prompts.length > 0 && providers.length > 0)
        source.note('lost', at, 'No prompt and provider are left for this test.');
      return { tests: group as Test[], pairs };
    },
  );
  const merged = groupBy(suites, ({ pairs }) =>
    pairs.map(({ prompt, provider }) => [prompts.indexOf(prompt), provider.written]),
  );
  if (merged.length > MOST_SPECS)
    throw new UsageError({
      at: source.at(config, 'tests'),
      message: `the tests choose over ${MOST_SPECS} different sets of prompts and providers, and each needs a spec`,
    });
  const all = merged.map((group) => ({ tests: group.flatMap((suite) => suite.tests), pairs: group[0].pairs }));
  return logged.length > 0 ? [...all, { tests: logged, pairs: [] }] : all;
}

export const describeNote = ({ at, message }: Note): string => `${at.file}${at.line ? `:${at.line}` : ''}: ${message}`;

function headerOf(notes: Note[]): string {
  const lost = notes
    .filter(({ kind }) => kind === 'lost')
    .map((note) => `#   ${describeNote(note).replace(/\s+/g, ' ')}\n`);
  const more = lost.length > MOST_NOTES_IN_SPEC ? `#   and ${lost.length - MOST_NOTES_IN_SPEC} more\n` : '';
  return `# Imported from promptfoo.${lost.length > 0 ? ' These parts did not come over:' : ''}\n${lost.slice(0, MOST_NOTES_IN_SPEC).join('')}${more}`;
}

export async function importConfig(path: string, output: string): Promise<Imported> {
  const source = new PromptfooConfig(path, dirname(resolve(output)));
  const config = readConfig(source);
  const top = topOf(config, source);
  const env = fieldsOf(config.env);
  noteEnvironment(env, source);
  const templateEnv = new TemplateEnv(env, readEnvironment(), source);
  const files = new Map<string, string[]>();
  const around: ImportContext = {
    source,
    env,
    templateEnv,
    adapter(extra) {
      // Only a TypeScript module can import TypeScript on every version of Node.
      const name = `promptfoo-adapter.${/\.[cm]?ts(:[\w$.]+)?"/.test(JSON.stringify(extra)) ? 'mts' : 'mjs'}`;
      files.set(join(dirname(output), name), [readFileSync(promptfooRuntime(), 'utf8')]);
      return `js:./${name}`;
    },
  };
  const { maxConcurrency: concurrency, delay } = {
    ...fieldsOf(config.evaluateOptions),
    ...fieldsOf(config.commandLineOptions),
  };
  const pace =
    Number(delay) > 0
      ? { concurrency: 1, rpm: Math.ceil(60_000 / Number(delay)) }
      : concurrency
        ? { concurrency }
        : undefined;
  const tests = await readTests(config, templateEnv, source);
  const written = [];
  for (const suite of suitesOf(config, tests, source)) {
    const extension = extname(output);
    const specPath: string =
      written.length === 0
        ? output
        : `${output.slice(0, output.length - extension.length)}-${written.length + 1}${extension}`;
    const one = specFor(suite.tests, suite.pairs, specPath, top, around);
    if (one) written.push({ ...one, path: specPath });
  }
  const secrets = [...source.secrets];
  const hide = <T>(value: T): T => {
    const hidden = secrets.length > 0 ? redactValue(value, secrets) : value;
    if (hidden !== value && JSON.stringify(hidden) !== JSON.stringify(value))
      source.note(
        'lost',
        source.at(config, 'tests'),
        'A credential also stands in a prompt or a test. There it is replaced by [redacted].',
      );
    return hidden;
  };
  for (const one of written) {
    const models = fieldsOf(one.spec.models);
    for (const [name, model] of Object.entries(pace ? models : {}))
      models[name] = { ...(isRecord(model) ? model : { id: model }), ...pace };
    one.spec = hide(one.spec);
    if (one.cases) files.set(one.cases.path, hide(one.cases.lines));
  }
  const notes = source.notes.map((note) => ({ ...note, message: redact(note.message, secrets) }));
  if (written.length === 0) {
    const lost = notes.filter(({ kind }) => kind === 'lost').slice(0, MOST_NOTES_IN_SPEC);
    throw new UsageError([
      ...lost,
      {
        at: { file: path },
        message: `${tests.length > 0 ? 'no test is left that has a prompt and a provider' : 'it has no tests that can be read'}, so nothing was written`,
      },
    ]);
  }
  for (const one of written) files.set(one.path, [headerOf(notes), asYaml(one.spec)]);
  return {
    specs: written.map((one) => ({ path: one.path, tests: one.tests })),
    files,
    inputs: [...source.inputs],
    notes,
  };
}
