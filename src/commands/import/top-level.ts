// The config's file, and its keys that are about the whole evaluation.
import { resolve } from 'node:path';
import { asText, isRecord } from '../../language/json.ts';
import { isCredentialVariable, looksLikeKey } from '../../system/credentials.ts';
import { UsageError, ValueError } from '../../system/errors.ts';
import { paceForDelay } from './providers.ts';
import { Settings } from './settings.ts';
import { type Fields, fieldsOf, isCode, type PromptfooConfig } from './source.ts';
import { defersToEnvironment } from './template-env.ts';

const READ_KEYS = [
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
const WHY_LOST: Record<string, string> = {
  redteam: 'Red teaming has no counterpart. The tests that promptfoo has generated can be imported.',
  extensions: 'Extension hooks have no counterpart.',
  derivedMetrics: '`derivedMetrics` has no counterpart.',
  nunjucksFilters: 'Custom Nunjucks filters would need their code to run.',
  basePath: '`basePath` is not followed: paths are read from the config’s own folder.',
};
/** Options that choose which tests run, or how they are graded. */
const DECIDING = /^(filter|grader|providers?$|prompts?$|tests$|vars?$|assertions|prompt(Prefix|Suffix))/;

export function readConfig(source: PromptfooConfig): Fields {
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

const optionGroupsOf = (config: Fields): Fields[] => [config.evaluateOptions, config.commandLineOptions].map(fieldsOf);

/** `commandLineOptions` overrides `evaluateOptions`. */
const optionOf = (config: Fields, name: string): unknown =>
  optionGroupsOf(config).findLast((group) => group[name] != null)?.[name];

/** The settings that limit how fast each model is called, if the config has any. */
export function paceOf(config: Fields): Fields | undefined {
  const concurrency = optionOf(config, 'maxConcurrency');
  return paceForDelay(optionOf(config, 'delay')) ?? (concurrency ? { concurrency } : undefined);
}

/** The keys of the spec that come from the top of the config. Notes the config's other keys. */
export function topOf(config: Fields, source: PromptfooConfig): Fields {
  for (const key of Object.keys(config).filter((name) => !READ_KEYS.includes(name))) {
    const lost = Object.hasOwn(WHY_LOST, key) && WHY_LOST[key];
    source.note(
      lost ? 'lost' : 'changed',
      source.at(config, key),
      lost || `\`${key}\` is left out. It decides no test.`,
    );
  }
  for (const group of optionGroupsOf(config)) {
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
    repeat: optionOf(config, 'repeat') ?? 1,
  };
}

export function noteEnvironment(env: Fields, source: PromptfooConfig): void {
  for (const [name, value] of Object.entries(env)) {
    const at = source.at(env, name);
    const text = asText(value);
    if (defersToEnvironment(text)) continue;
    if (isCredentialVariable(name) || looksLikeKey(text)) new Settings(env, '', at, source).withhold(text, name);
    else if (!name.endsWith('_BASE_URL'))
      source.note('changed', at, `A spec sets no variables. If your code reads ${name}, put it in .env.`);
  }
}
