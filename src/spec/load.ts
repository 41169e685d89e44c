import { basename, dirname, extname, resolve } from 'node:path';
import { validateSpec } from '#spec-validator';
import type { CommitCopy } from '../fingerprint/fingerprints.ts';
import { isRecord } from '../language/json.ts';
import type { Plan, Variant } from '../plan/plan.ts';
import type { ModelSpec } from '../shape/model.ts';
import type { SpecFile } from '../shape/spec.ts';
import type { Guard } from '../shape/surroundings.ts';
import type { ToolSpec } from '../shape/tool.ts';
import { isOrdinaryWord, secretsIn } from '../system/credentials.ts';
import type { Environment } from '../system/environment.ts';
import { UsageError, ValueError } from '../system/errors.ts';
import { digest } from '../system/hash.ts';
import { redact } from '../system/redact.ts';
import { Secrets } from '../system/secrets.ts';
import { resolveTool } from '../tools/resolve.ts';
import { separateAccounts } from './compile/accounts.ts';
import { withoutLatency } from './compile/batch.ts';
import type { Compilation } from './compile/context.ts';
import { loadDataset } from './compile/dataset.ts';
import { idleAxes } from './compile/findings/idle-axes.ts';
import { modelFindings } from './compile/findings/models.ts';
import { verifierFindings } from './compile/findings/verifiers.ts';
import { nothingIsRun } from './compile/logged.ts';
import { meterAgents } from './compile/meter.ts';
import { resolveModel } from './compile/model.ts';
import { compileScoring } from './compile/scoring/scoring.ts';
import { secretsOf } from './compile/secrets.ts';
import { compileBand, compileComposite, compileExpect } from './compile/settings.ts';
import { refuseSingleBraces } from './compile/single-braces.ts';
import { snapshotOf } from './compile/snapshot.ts';
import { Attacher } from './compile/steps/attach.ts';
import { refuseUnusableMessages } from './compile/steps/messages.ts';
import { countSteps, limitSteps, outlineOfSteps } from './compile/steps/results.ts';
import { expandSweep, findChoice } from './compile/sweep.ts';
import { refuseUnusableCases } from './compile/unusable-cases.ts';
import { compileUserAndState } from './compile/user.ts';
import { compileVariant } from './compile/variant.ts';
import { LIMITS } from './limits.ts';
import { readEnvironment, substitute } from './source/environment.ts';
import { SpecFiles } from './source/files.ts';
import { inherit } from './source/inheritance.ts';
import { applyOverride } from './source/overrides.ts';
import { partsOf } from './source/parts.ts';
import { Problems } from './source/problems.ts';
import { FILE_PREFIX, YamlReader } from './source/reader.ts';
import { copyOf, Site } from './source/site.ts';
import { validate } from './source/validate.ts';

const DEFAULT_REPEAT = 3;
const PROMPTFOO_KEY = /^(providers|targets|prompts)\s*:|"(providers|targets)"\s*:/m;

export interface LoadOptions {
  /** The spec itself. It is loaded as if it were saved at the path, which need not exist. */
  value?: object;
  /** Each as `path=value`. */
  set?: string[];
  /** Default: the process's variables over `.env`. */
  env?: Environment;
  /** For a spec in a temporary copy of a commit, which is then its project. */
  copy?: CommitCopy;
  /** For a spec that is not trusted. `spec` sees it as written, before any variable is filled in. */
  guard?: Guard & { spec(written: Site<Record<string, unknown>>, problems: Problems): void };
}

const promptfooConfig = (path: string): UsageError =>
  new UsageError({
    at: { file: path },
    message: 'this is a promptfoo config, not a spec',
    fix: `Write it as a spec first: harnessbench import ${path} -o bench.yaml`,
  });

/** The spec with `file://`, `--set` and `extends` applied. */
function readSpec(
  path: string,
  { value, set: overrides = [] }: LoadOptions,
  files: SpecFiles,
  reader: YamlReader,
  problems: Problems,
): Site<Record<string, unknown>> {
  let root: Site;
  try {
    const file =
      value === undefined ? files.source(resolve(path), LIMITS.structuredBytes) : files.unsaved(resolve(path), value);
    // By its text, since its YAML and its `file://` paths follow other rules than a spec's.
    if (PROMPTFOO_KEY.test(file.text) && !/\bharnesses["']?\s*:/.test(file.text)) throw promptfooConfig(path);
    root = reader.parse(file, []);
  } catch (error) {
    if (!(error instanceof ValueError)) throw error;
    const fix = error.fix?.startsWith('Did you mean')
      ? error.fix
      : '`harnessbench init` writes a spec, and `init --from NAME` copies a shipped one.';
    throw new UsageError({ message: error.message, fix });
  }
  if (reader.broken) problems.throwIfAny();
  if (!isRecord(root.value)) {
    throw new UsageError({
      at: root.position(),
      message: 'this is not a spec',
      fix: 'A spec is a map with `models`, `cases`, `rubric` and `harnesses`. `harnessbench init` writes one.',
    });
  }
  const spec = new Site(
    overrides.reduce((soFar, override) => applyOverride(soFar, override, reader), copyOf(root.value)),
    root.origin,
  );
  if (reader.broken) problems.throwIfAny();
  if (spec.value.harnesses) spec.value.harnesses = inherit(spec.at('harnesses'), problems);
  return spec;
}

function resolveDeclarations({ spec, problems, files, models, tools, unconfined }: Compilation): void {
  for (const [name, site] of spec.at('models').entries<string | ModelSpec>()) {
    const [settings, id] = typeof site.value === 'string' ? [{ id: site.value }, site] : [site.value, site.at('id')];
    if (String(settings.id).includes('${')) continue;
    const model = problems.attempt(site, () => resolveModel(name, settings, files.around(id.origin.file.folder)));
    if (model) models.set(name, model);
  }
  for (const [name, site] of spec.at('tools').entries<ToolSpec>()) {
    // `js: file://tool.mjs` has been read as text, but it is the module's place that counts.
    const module = site.value?.js ? site.at('js').origin.loaded?.path : undefined;
    const folder = module ? dirname(module) : (site.entries()[0]?.[1] ?? site).origin.file.folder;
    const settings = module ? { ...site.value, js: basename(module) } : site.value;
    const tool = problems.attempt(site, () => resolveTool(name, settings, files.around(folder)));
    if (tool) tools.set(name, tool);
    if (tool?.unconfined) unconfined.add(`the tool \`${name}\``);
  }
}

/** A label such as `postgres` gives nothing away by being some password too. */
const withoutWords = (secrets: string[]): string[] => secrets.filter((secret) => !isOrdinaryWord(secret));

function compileVariants(compilation: Compilation, keys: string[]): { variants: Variant[]; baseline?: string } {
  const { spec, problems } = compilation;
  const choices = expandSweep(spec, problems, keys);
  const steps = choices.reduce((sum, { site }) => sum + countSteps(outlineOfSteps(site.value.steps, spec.value)), 0);
  limitSteps(steps, spec.at('harnesses'), problems);
  const variants = choices.flatMap((choice) => {
    const given = choice.site.at('vs') as Site<string>;
    const isCompared = given.value !== undefined && !choice.ablation;
    const named = isCompared ? findChoice(given, choices, problems, choice.axes)?.id : undefined;
    const vs = named === choice.id ? undefined : named;
    return problems.attempt(choice.site, () => compileVariant(choice, vs, compilation)) ?? [];
  });
  const baseline =
    spec.value.baseline === undefined ? choices[0] : findChoice(spec.at('baseline') as Site<string>, choices, problems);
  return { variants, baseline: baseline?.id };
}

/** Reads, checks and compiles a spec. Throws one UsageError with everything that is wrong with it. */
export function loadSpec(path: string, options: LoadOptions = {}): Promise<Plan> {
  return compileSpec(path, options);
}

/** `keysInLabels` is given where a first pass has shown that levels of a matrix are keys. */
async function compileSpec(path: string, options: LoadOptions, keysInLabels?: string[]): Promise<Plan> {
  const files = new SpecFiles(dirname(resolve(path)), options.env ?? readEnvironment(), options.guard, options.copy);
  const problems = new Problems(secretsIn(files.env));
  const reader = new YamlReader(files, problems);
  const written = readSpec(path, options, files, reader, problems);
  options.guard?.spec(written, problems);

  const filled = copyOf(written.value);
  for (const key of ['models', 'tools'])
    if (key in filled) filled[key] = substitute(written.at(key), files.env, problems);
  const spec = new Site(filled as SpecFile, written.origin);
  validate(spec, validateSpec, problems);
  if (('models' in filled && !spec.value.models) || !spec.value.harnesses) problems.throwIfAny();

  const compilation: Compilation = {
    spec,
    files,
    problems,
    datasetFolder: dirname(resolve(path)),
    attacher: new Attacher(),
    models: new Map(),
    tools: new Map(),
    judges: spec.value.judge?.models ?? ['judge'],
    compiled: new Map(),
    confinements: new Map(),
    digests: new Map(),
    pending: new Map(),
    unconfined: new Set(),
    steps: 0,
  };
  const dataset = await loadDataset(reader, compilation);
  const given = spec.at('recordings');
  const recordings =
    typeof given.value === 'string'
      ? resolve(given.origin.file.folder, given.value.replace(FILE_PREFIX, ''))
      : undefined;
  for (const part of [path, recordings ?? [], partsOf(written)].flat()) files.notePart(part);
  resolveDeclarations(compilation);
  meterAgents(compilation);
  separateAccounts(compilation.models, written.value.models);
  separateAccounts(compilation.tools, written.value.tools);
  compilation.columns = dataset?.columns;
  if (dataset) compilation.datasetFolder = dataset.folder;
  compilation.cases = dataset && (() => Array.from(dataset.cases, dataset.columns.aliasAdder()));
  const { variants, baseline } = compileVariants(compilation, keysInLabels ?? withoutWords(secretsIn(files.env)));
  const { fingerprint, ...setting } = compileUserAndState(compilation);
  if (fingerprint) for (const { info } of variants) info.fingerprint = digest(info.fingerprint + fingerprint);
  const scoring = compileScoring(dataset, variants, baseline, compilation);
  refuseSingleBraces(compilation);
  const batched = withoutLatency(compileComposite(variants, compilation), variants, scoring, compilation);
  const report = {
    composite: batched.composite,
    scope: spec.value.scope,
    band: compileBand(compilation),
    expect: compileExpect(variants, [...scoring.rubrics.values()], compilation),
  };
  await Promise.all(compilation.pending?.values() ?? []);
  compilation.pending = undefined;
  problems.throwIfAny();
  if (!dataset || baseline === undefined) throw new Error('a spec without cases or harnesses passed its checks');
  const withColumnAliases = dataset.columns.aliasAdder();
  refuseUnusableCases({ cases: dataset.cases, scoring, withColumnAliases });
  refuseUnusableMessages({ cases: dataset.cases, variants, withColumnAliases });
  await compilation.attacher.refuseUnusable({ cases: dataset.cases, withColumnAliases });

  const { hidden, unsent } = secretsOf(written.value, variants, compilation);
  const keys = withoutWords(hidden);
  if (!keysInLabels && variants.some(({ info }) => redact(info.id, keys) !== info.id))
    return compileSpec(path, options, keys);
  const agents = [...compilation.models.values()].filter((model) => model.agent).map(({ id }) => `the agent ${id}`);
  return {
    name: spec.value.name ?? basename(path, extname(path)),
    description: spec.value.description,
    path,
    models: compilation.models,
    tools: compilation.tools,
    cases: dataset.cases,
    withColumnAliases,
    variants,
    baseline,
    scoring,
    ...setting,
    repeat: spec.value.repeat ?? (nothingIsRun(variants) ? 1 : DEFAULT_REPEAT),
    ...report,
    recordings,
    findings: [
      ...batched.findings,
      ...verifierFindings(variants, scoring),
      ...modelFindings(variants, scoring),
      ...idleAxes(variants, spec.value),
    ],
    unconfined: [...agents, ...compilation.unconfined],
    snapshot: snapshotOf(written.value, compilation, hidden),
    secrets: new Secrets(hidden, unsent),
  };
}
