// Puts one spec together, from the tests that share the same prompts and providers.
import { basename, extname, resolve } from 'node:path';
import { asText } from '../../language/json.ts';
import { gradersFor } from './graders.ts';
import { groupsOf } from './groups.ts';
import { placeholderOf } from './handlebars.ts';
import { Harnesses, type ImportContext, type PromptWithProvider } from './harnesses.ts';
import { Names } from './names.ts';
import { draftCriteria, type SharedRubric, shareRubrics, type TestWithDrafts } from './rubrics.ts';
import { type Fields, fieldsOf, listOf, type PromptfooConfig } from './source.ts';
import type { Test } from './tests.ts';
import { schemaOfCalls } from './tools.ts';

export interface ImportedSpec {
  spec: Fields;
  /** Where they are too many to read in the spec: its file of cases, a line each. */
  cases?: { path: string; lines: string[] };
  tests: number;
}

/** More than this goes into a file of its own. */
const INLINE = { cases: 100, characters: 30_000 };

const isCodeCheck = ({ type, transform }: Fields): boolean => type === 'promptfoo' || transform !== undefined;

/** All the code of the checks, to tell which parts of promptfoo's `context` it reads. */
function codeIn(drafted: TestWithDrafts[], folder: string, source: PromptfooConfig): string {
  const parts = new Set<string>();
  for (const { criterion, value } of drafted.flatMap(({ drafts }) => drafts)) {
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
  return groupsOf(schemas, (schema) => schema).length === 1 ? schemas[0] : undefined;
}

/** Where the harnesses read no column at all, every column that is not yet hidden. `harnesses` is their JSON. */
function unreadColumns(
  harnesses: string,
  tests: Test[],
  hidden: string[],
  pairs: PromptWithProvider[],
  source: PromptfooConfig,
): string[] {
  if (/\bcase[.}]/.test(harnesses)) return [];
  const columns = [...new Set(tests.flatMap(({ fields }) => Object.keys(fields)))];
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
  return unread;
}

/** The commonest rubric is the spec's own. Each other one is named under `rubrics`, or written out in its one case. */
function placeRubrics(
  rubrics: SharedRubric[],
  hasCasesFile: boolean,
): { usual?: SharedRubric; named: Fields; own: Map<Test, unknown> } {
  const [commonest] = rubrics.toSorted((a, b) => b.tests.length - a.tests.length);
  const usual = rubrics.length === 1 || (commonest?.tests.length ?? 0) > 1 ? commonest : undefined;
  const [named, rubricNames, own] = [{} as Fields, new Names(), new Map<Test, unknown>()];
  for (const shared of rubrics.filter((one) => one !== usual)) {
    const described = shared.tests.length === 1 && asText(shared.tests[0]?.settings.description);
    const title = described || Object.keys(fieldsOf(shared.rubric.criteria)).at(-1);
    const name = hasCasesFile || shared.tests.length > 1 ? rubricNames.take(title, 'rubric') : undefined;
    if (name) named[name] = shared.rubric;
    for (const test of shared.tests) own.set(test, name ?? shared.rubric);
  }
  return { usual, named, own };
}

export function specFor(
  given: Test[],
  pairs: PromptWithProvider[],
  path: string,
  top: Fields,
  around: ImportContext,
): ImportedSpec | undefined {
  const { source } = around;
  const callSchema = callSchemaOf(pairs, source);
  if (callSchema) for (const test of given) test.callSchema = callSchema;
  const drafted = draftCriteria(given, source);
  if (drafted.length === 0) return undefined;
  const tests = drafted.map(({ test }) => test);
  const drafts = drafted.flatMap((one) => one.drafts);
  const code = codeIn(drafted, resolve(path, '..'), source);
  const needs = {
    value: drafts.some(({ criterion }) => isCodeCheck(criterion)),
    prompt: /(\.|\[["']|get\(["']|\{\s*|,\s*)prompt\b/.test(code),
  };
  const built = new Harnesses(tests, needs, around);
  const prompts = [...new Set(pairs.map(({ prompt }) => prompt))];
  for (const [index, group] of groupsOf(pairs, ({ prompt }) => prompts.indexOf(prompt)).entries())
    built.add(group, index + 1);
  if (tests[0]?.settings.providerOutput != null) built.addLogged();
  if (Object.keys(built.harnesses).length === 0) return undefined;
  const graders = gradersFor(drafts, around);
  const { rubrics, hidden } = shareRubrics(drafted);

  const harnesses = JSON.stringify(built.harnesses);
  hidden.push(...unreadColumns(harnesses, tests, hidden, pairs, source));

  const isLarge = tests.length > INLINE.cases;
  const inline = isLarge ? '' : JSON.stringify(tests.map(({ fields }) => fields));
  // In a spec, a text that starts with file:// would be read as that file.
  const hasCasesFile = isLarge || inline.length > INLINE.characters || inline.includes('"file://');
  const { usual, named, own } = placeRubrics(rubrics, hasCasesFile);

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
  const from = hasCasesFile ? `file://${basename(casesPath)}` : rows;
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
    cases: hasCasesFile ? { path: casesPath, lines: rows.map((row) => `${JSON.stringify(row)}\n`) } : undefined,
  };
}
