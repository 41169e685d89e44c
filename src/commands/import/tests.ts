// The config's tests, each with `defaultTest` under it, its lists of values multiplied out and its files read.
import { dirname, extname, resolve } from 'node:path';
import { isRecord } from '../../language/json.ts';
import { isEmpty } from '../../language/values.ts';
import { type Position, UsageError, ValueError } from '../../system/errors.ts';
import { columnOf } from './handlebars.ts';
import { ENV, isTemplate, renderIfClosed } from './render.ts';
import { isNamedCredential } from './settings.ts';
import {
  type Fields,
  fieldsOf,
  isCode,
  isFileReference,
  isStructured,
  listOf,
  type PromptfooConfig,
  pathIn,
} from './source.ts';
import { readTable } from './table-tests.ts';
import type { TemplateEnv } from './template-env.ts';

export interface Test {
  /** Its keys other than `vars`, over those of `defaultTest`. */
  settings: Fields;
  options: Fields;
  assert: unknown[];
  vars: Fields;
  /** The columns of its case: `vars`, and whatever the spec needs besides. */
  fields: Fields;
  at: Position;
  /** The JSON Schema that calls of the providers' tools fit, where all have the same tools. */
  callSchema?: Fields;
}

const MOST_TESTS = 1_000_000;
const KEYS = [
  'description',
  'vars',
  'assert',
  'options',
  'metadata',
  'threshold',
  'provider',
  'providers',
  'prompts',
  'providerOutput',
];
const LOST_KEYS = ['assertScoringFunction'];
const OPTIONS = [
  'transform',
  'postprocess',
  'provider',
  'rubricPrompt',
  'prefix',
  'suffix',
  'disableVarExpansion',
  'disableDefaultAsserts',
  'runSerially',
];
const IMAGES: Record<string, string> = {
  '.png': 'png',
  '.jpg': 'jpeg',
  '.jpeg': 'jpeg',
  '.gif': 'gif',
  '.webp': 'webp',
};

/** Is given each test as it is read, so that a large table is not held twice. */
type Take = (test: Fields) => void;

async function readFile(reference: string, at: Position, source: PromptfooConfig, take: Take): Promise<void> {
  const [file = '', sheet] = /\.xlsx#/i.test(reference) ? reference.split('#') : [reference];
  const paths = source.attempt(at, () => {
    if (/^(?!file:)\w+:\/\//.test(file))
      throw new ValueError('Tests at an address are not fetched.', 'Save them as CSV.');
    if (isCode(file))
      throw new ValueError('Tests that code generates would need that code to run.', 'Save them as JSON.');
    return source.locateAll(file);
  });
  for (const path of paths ?? []) {
    if (!isStructured(path)) await readTable(path, sheet, source, take);
    else {
      const data = source.data(path);
      await readEach(fieldsOf(data).tests ?? data, { file: path }, source, take, dirname(path));
    }
  }
}

/** `folder` is that of the file of tests that `given` is from. */
async function readEach(
  given: unknown,
  at: Position,
  source: PromptfooConfig,
  take: Take,
  folder?: string,
): Promise<void> {
  for (const [index, entry] of listOf(given).entries()) {
    const place = Array.isArray(given) ? source.at(given, index) : at;
    const reference = isRecord(entry) ? entry.path : entry;
    // A file of tests that names one which has been read could do so without end.
    const isReadAgain = (file: string): boolean =>
      folder !== undefined && source.inputs.has(resolve(source.folder, pathIn(file)));
    if (typeof reference === 'string' && !isReadAgain(reference)) await readFile(reference, place, source, take);
    else if (isRecord(entry)) source.attempt(place, () => take(withFilesRead(entry, source, folder)));
    else source.note('lost', place, 'This is not a test.');
  }
}

function withFilesRead(test: Fields, source: PromptfooConfig, folder?: string): Fields {
  if (typeof test.vars === 'string' || Array.isArray(test.vars)) {
    const paths = listOf(test.vars).flatMap((file) =>
      source.locateAll(String(file), isFileReference(file) ? undefined : folder),
    );
    test.vars = Object.assign({}, ...paths.map((path) => source.data(path)));
  }
  return test;
}

function checkKeys(test: Fields, source: PromptfooConfig): void {
  for (const key of Object.keys(test)) {
    if (LOST_KEYS.includes(key)) source.note('lost', source.at(test, key), `\`${key}\` of a test has no counterpart.`);
    else if (!KEYS.includes(key))
      source.noteOnce(source.at(test, key), `promptfoo ignores a test’s \`${key}\`, so it is left out.`);
  }
  source.loseOthers(fieldsOf(test.options), OPTIONS, 'a test’s `options`');
}

function contentOf(reference: string, source: PromptfooConfig): string {
  const extension = extname(reference).toLowerCase();
  if (isCode(reference)) throw new ValueError('A variable that code computes would need that code to run.');
  const path = source.locate(reference);
  if (IMAGES[extension]) return `data:image/${IMAGES[extension]};base64,${source.bytes(path).toString('base64')}`;
  if (/^\.(pdf|mp[34]|wav|m4a|webm|ogg|mov)$/.test(extension))
    throw new ValueError(
      `A variable from a \`${extension}\` file cannot be carried over.`,
      'A step can `attach` a PDF.',
    );
  return /^\.ya?ml$/.test(extension) ? JSON.stringify(source.data(path)) : source.text(path).trim();
}

/** A list of texts, or a glob, makes one test for each of its values. */
function combinationsOf(vars: Fields, source: PromptfooConfig): Fields[] {
  let all = [vars];
  for (const [name, value] of Object.entries(vars)) {
    const isGlob = isFileReference(value) && value.includes('*');
    const values = isGlob ? source.locateAll(value).map((path) => `file://${path}`) : value;
    if (!Array.isArray(values) || typeof values[0] !== 'string') continue;
    if (all.length * values.length > MOST_TESTS) throw new ValueError(`Its lists make over ${MOST_TESTS} tests.`);
    all = all.flatMap((others) => values.map((one) => ({ ...others, [name]: one })));
  }
  return all;
}

function resolved(given: Fields, at: Position, env: TemplateEnv, source: PromptfooConfig): Fields {
  const vars: Fields = { [ENV]: env };
  for (const [name, value] of Object.entries(given)) {
    const read = isFileReference(value) ? contentOf(value, source) : value;
    vars[name] = typeof read === 'string' && read.endsWith('\n') ? read.slice(0, -1) : read;
    if (typeof read === 'string' && isNamedCredential(name, read)) source.secrets.add(read.trim());
  }
  // Variables can hold one another, a few levels deep. A placeholder for no variable stays as it is.
  for (let round = 0; round < 3; round++) {
    for (const [name, value] of Object.entries(vars)) {
      if (typeof value !== 'string' || !isTemplate(value)) continue;
      const names = Array.from(value.matchAll(/\{\{\s*([A-Za-z_]\w*)/g), ([, read]) => read as string);
      if (names.every((read) => read !== name && (read === 'env' || Object.hasOwn(vars, read))))
        vars[name] = source.attempt(at, () => renderIfClosed(value, vars)) ?? value;
    }
  }
  return vars;
}

const NONE: Fields = {};

/** Most tests have nothing of their own, and then share one object. */
function over(usual: unknown, own: unknown): Fields {
  if (isEmpty(own)) return isRecord(usual) ? usual : NONE;
  return { ...fieldsOf(usual), ...fieldsOf(own) };
}

function expand(test: Fields, usual: Fields, env: TemplateEnv, source: PromptfooConfig): Test[] {
  checkKeys(test, source);
  const at = source.at(test);
  const options = over(usual.options, test.options);
  const { vars: _vars, assert: _assert, options: _options, metadata, ...own } = test;
  const settings = over(usual, isEmpty(metadata) ? own : { ...own, metadata: over(usual.metadata, metadata) });
  const inherited = options.disableDefaultAsserts ? [] : listOf(source.follow(usual.assert));
  const assert = inherited.concat(listOf(source.follow(test.assert)));
  const given = { ...fieldsOf(usual.vars), ...fieldsOf(test.vars) };
  return (options.disableVarExpansion ? [given] : combinationsOf(given, source)).map((one) => {
    const vars = resolved(one, at, env, source);
    const fields = Object.fromEntries(Object.entries(vars).map(([name, value]) => [columnOf(name), value]));
    return { settings, options, assert, vars, fields, at };
  });
}

/** Each entry of a scenario's `config` lies under each of its tests. */
async function scenarioTests(config: Fields, source: PromptfooConfig): Promise<Fields[]> {
  const at = source.at(config, 'scenarios');
  const read = (given: unknown): unknown[] =>
    listOf(given).flatMap((entry) =>
      isFileReference(entry)
        ? (source.attempt(at, () => source.locateAll(entry)) ?? []).flatMap((path) => listOf(source.data(path)))
        : [entry],
    );
  const found: Fields[] = [];
  for (const scenario of read(config.scenarios).map(fieldsOf)) {
    const tests: Fields[] = [];
    await readEach(scenario.tests ?? [{}], at, source, (test) => tests.push(test));
    for (const shared of read(scenario.config).map(fieldsOf)) {
      for (const test of tests) {
        const merged = ['vars', 'options', 'metadata'].map((key) => [
          key,
          { ...fieldsOf(shared[key]), ...fieldsOf(test[key]) },
        ]);
        const assert = [...listOf(shared.assert), ...listOf(test.assert)];
        found.push(source.place({ ...shared, ...test, ...Object.fromEntries(merged), assert }, source.at(test)));
      }
    }
  }
  return found;
}

export async function readTests(config: Fields, env: TemplateEnv, source: PromptfooConfig): Promise<Test[]> {
  const usual =
    source.attempt(source.at(config, 'defaultTest'), () =>
      withFilesRead(fieldsOf(source.follow(config.defaultTest)), source),
    ) ?? {};
  checkKeys(usual, source);
  const { description: _, ...inherited } = usual;
  const at = source.at(config, 'tests');
  const tests: Test[] = [];
  const take: Take = (test) => {
    for (const one of source.attempt(source.at(test), () => expand(test, inherited, env, source)) ?? [])
      tests.push(one);
    if (tests.length > MOST_TESTS)
      throw new UsageError({ at, message: `there are over ${MOST_TESTS} tests, which is the limit` });
  };
  await readEach((config.tests ?? config.scenarios) == null ? [{}] : config.tests, at, source, take);
  for (const test of await scenarioTests(config, source)) take(test);
  return tests;
}
