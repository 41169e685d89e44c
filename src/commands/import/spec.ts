// Puts one spec together, from the tests that share the same prompts and providers.
import { basename, extname, resolve } from 'node:path';
import { Document, isCollection, isScalar, visit } from 'yaml';
import { asText } from '../../language/json.ts';
import { yamlOf } from '../../language/yaml.ts';
import { gradersFor } from './graders.ts';
import { placeholderOf } from './handlebars.ts';
import { Harnesses, type ImportContext, type PromptWithProvider } from './harnesses.ts';
import { Names } from './names.ts';
import { grade, groupBy, shareRubrics, type TestWithCriteria } from './rubrics.ts';
import { type Fields, fieldsOf, listOf, type PromptfooConfig } from './source.ts';
import type { Test } from './tests.ts';
import { schemaOfCalls } from './tools.ts';

export interface Written {
  spec: Fields;
  /** Where they are too many to read in the spec: its file of cases, a line each. */
  cases?: { path: string; lines: string[] };
  tests: number;
}

/** More than this goes into a file of its own. */
const INLINE = { cases: 100, characters: 30_000 };
const LONGEST_LINE = 90;

const isCodeCheck = ({ type, transform }: Fields): boolean => type === 'promptfoo' || transform !== undefined;

/** All the code of the checks, to tell which parts of promptfoo's `context` it reads. */
function codeIn(graded: TestWithCriteria[], folder: string, source: PromptfooConfig): string {
  const parts = new Set<string>();
  for (const { criterion, value } of graded.flatMap(({ drafts }) => drafts)) {
    if (!isCodeCheck(criterion)) continue;
    const { javascript, python } = fieldsOf(criterion.value);
    for (const code of [value, javascript, python, ...listOf(criterion.transform)]) parts.add(asText(code));
  }
  const pathOf = (code: string): string => resolve(folder, code.replace(/:[\w$.]+$/, ''));
  return [...parts]
    .map((code) => (code.startsWith('.') && source.inputs.has(pathOf(code)) ? source.text(pathOf(code)) : code))
    .join('\n');
}

function tagsOf(metadata: Fields): string[] {
  const tags = Object.entries(metadata).flatMap(([key, value]) =>
    listOf(value)
      .filter((one) => typeof one !== 'object')
      .map((one) => (key === 'tags' ? String(one) : `${key}=${one}`)),
  );
  return tags.filter((tag) => tag.length <= 60 && !/[,;\n]/.test(tag));
}

function callSchemaOf(pairs: PromptWithProvider[], source: PromptfooConfig): Fields | undefined {
  const schemas = pairs.map(({ prompt, provider }) =>
    source.attempt(provider.at, () =>
      schemaOfCalls(source.followAll(prompt.config.tools ?? fieldsOf(source.follow(provider.written.config)).tools)),
    ),
  );
  return groupBy(schemas, (schema) => schema).length === 1 ? schemas[0] : undefined;
}

export function specFor(
  tests: Test[],
  pairs: PromptWithProvider[],
  path: string,
  top: Fields,
  around: ImportContext,
): Written | undefined {
  const { source } = around;
  const callSchema = callSchemaOf(pairs, source);
  if (callSchema) for (const test of tests) test.callSchema = callSchema;
  const graded = grade(tests, source);
  const drafts = graded.flatMap((one) => one.drafts);
  const code = codeIn(graded, resolve(path, '..'), source);
  const needs = {
    value: drafts.some(({ criterion }) => isCodeCheck(criterion)),
    prompt: /(\.|\[["']|get\(["']|\{\s*|,\s*)prompt\b/.test(code),
  };
  const built = new Harnesses(tests, needs, around);
  const prompts = [...new Set(pairs.map(({ prompt }) => prompt))];
  for (const [index, group] of groupBy(pairs, ({ prompt }) => prompts.indexOf(prompt)).entries())
    built.add(group, index + 1);
  if (tests[0]?.settings.providerOutput != null) built.addLogged();
  if (Object.keys(built.harnesses).length === 0) return undefined;
  const graders = gradersFor(drafts, around);
  const { rubrics, hidden } = shareRubrics(graded);

  const harnesses = JSON.stringify(built.harnesses);
  const columns = [...new Set(tests.flatMap(({ fields }) => Object.keys(fields)))];
  if (!/\bcase[.}]/.test(harnesses)) {
    const unread = columns.filter((name) => !hidden.includes(name));
    const meant = unread.find((name) => harnesses.includes(`{${name}}`));
    const hint = meant
      ? ` \`{${meant}}\` is plain text. To fill it in, write ${placeholderOf(meant)} and take it out of \`cases.hide\`.`
      : '';
    if (unread.length > 0)
      source.noteOnce(
        (pairs[0] as PromptWithProvider).prompt.at,
        `No prompt reads a variable, so every test sends the same text, as in promptfoo.${hint}`,
      );
    hidden.push(...unread);
  }

  const isLarge = tests.length > INLINE.cases;
  const inline = isLarge ? '' : JSON.stringify(tests.map(({ fields }) => fields));
  // In a spec, a text that starts with file:// would be read as that file.
  const isApart = isLarge || inline.length > INLINE.characters || inline.includes('"file://');
  const [commonest] = rubrics.toSorted((a, b) => b.tests.length - a.tests.length);
  const usual = rubrics.length === 1 || (commonest?.tests.length ?? 0) > 1 ? commonest : undefined;
  const [named, rubricNames, own] = [{} as Fields, new Names(), new Map<Test, unknown>()];
  for (const shared of rubrics.filter((one) => one !== usual)) {
    const described = shared.tests.length === 1 && asText(shared.tests[0]?.settings.description);
    const title = described || Object.keys(fieldsOf(shared.rubric.criteria)).at(-1);
    const name = isApart || shared.tests.length > 1 ? rubricNames.take(title, 'rubric') : undefined;
    if (name) named[name] = shared.rubric;
    for (const test of shared.tests) own.set(test, name ?? shared.rubric);
  }

  const ids = new Names();
  const readsMetadata = /\bmetadata\b/.test(code);
  const rows = tests.map((test, index) => {
    const metadata = fieldsOf(test.settings.metadata);
    const tags = tagsOf(metadata);
    const isKept =
      Object.keys(metadata).length > 0 && (readsMetadata || tags.length < Object.values(metadata).flat().length);
    if (isKept && !hidden.includes('__metadata')) hidden.push('__metadata');
    const id = ids.unique(asText(test.settings.description).replace(/\s+/g, ' ').trim() || `test-${index + 1}`);
    return {
      id,
      tags: tags.length > 0 ? tags : undefined,
      ...test.fields,
      __metadata: isKept ? metadata : undefined,
      rubric: own.get(test),
    };
  });
  const casesPath = `${path.slice(0, path.length - extname(path).length)}.cases.jsonl`;
  const from = isApart ? `file://${basename(casesPath)}` : rows;
  const modelName = (model?: Fields): string | undefined => String(model?.id).split(/[:/]/).at(-1);
  const models = Object.entries({ ...built.models, ...graders }).map(([name, model]) => [
    name,
    Object.values(model).filter((value) => value !== undefined).length > 1 ? model : model.id,
  ]);
  const vars = Object.entries(around.templateEnv.values).filter(([name]) => harnesses.includes(`vars.${name}`));
  const spec = {
    ...top,
    vars: vars.length > 0 ? Object.fromEntries(vars) : undefined,
    models: Object.fromEntries(models),
    judge: Object.values(built.models).some((model) => modelName(model) === modelName(graders.judge))
      ? { allow_self: true }
      : undefined,
    harnesses: built.harnesses,
    rubric: usual?.rubric,
    rubrics: Object.keys(named).length > 0 ? named : undefined,
    cases: hidden.length > 0 ? { hide: hidden, from } : from,
  };
  return {
    spec,
    tests: tests.length,
    cases: isApart ? { path: casesPath, lines: rows.map((row) => `${JSON.stringify(row)}\n`) } : undefined,
  };
}

/** Small maps and lists stay on one line, and a long criterion that several rubrics have is written once. */
export function asYaml(spec: Fields): string {
  const criteria = new Map<string, unknown>();
  const shared = JSON.parse(JSON.stringify(spec), (key, value) => {
    if (key !== 'criteria' || typeof value !== 'object' || value === null) return value;
    for (const [name, criterion] of Object.entries(value)) {
      const text = JSON.stringify(criterion);
      if (text.length > LONGEST_LINE) value[name] = criteria.get(text) ?? criteria.set(text, criterion).get(text);
    }
    return value;
  });
  const document = new Document(shared, { anchorPrefix: 'check' });
  visit(document, {
    Collection(_, node, ancestors) {
      const isShallow = ancestors.filter(isCollection).length < 2;
      const text = isShallow ? '\\n' : String(node);
      node.flow = text.length <= LONGEST_LINE && !text.includes('\\n') && !text.includes('"criteria"');
    },
    Pair(index, pair, ancestors) {
      if (ancestors.length === 2 && index !== 0 && isScalar(pair.key) && isCollection(pair.value))
        pair.key.spaceBefore = true;
    },
  });
  return yamlOf(document);
}
