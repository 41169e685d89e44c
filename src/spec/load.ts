import { basename, dirname, extname, resolve } from 'node:path';
import type { CommitCopy } from '../fingerprint/fingerprints.ts';
import type { Plan } from '../plan/plan.ts';
import { isLogged } from '../plan/queries.ts';
import type { Guard } from '../shape/surroundings.ts';
import { isOrdinaryWord, secretsIn } from '../system/credentials.ts';
import type { Environment } from '../system/environment.ts';
import { digest } from '../system/hash.ts';
import { redact } from '../system/redact.ts';
import { Secrets } from '../system/secrets.ts';
import { withoutLatency } from './compile/batch.ts';
import type { Compilation } from './compile/context.ts';
import { loadDataset } from './compile/dataset.ts';
import { resolveDeclarations } from './compile/declarations.ts';
import { idleAxes } from './compile/findings/idle-axes.ts';
import { modelFindings } from './compile/findings/models.ts';
import { verifierFindings } from './compile/findings/verifiers.ts';
import { compileScoring } from './compile/scoring/scoring.ts';
import { secretsOf } from './compile/secrets.ts';
import { compileBand, compileComposite, compileExpect } from './compile/settings.ts';
import { refuseSingleBraces } from './compile/single-braces.ts';
import { snapshotOf } from './compile/snapshot.ts';
import { Attacher } from './compile/steps/attach.ts';
import { refuseUnusableMessages } from './compile/steps/messages.ts';
import { refuseUnusableCases } from './compile/unusable-cases.ts';
import { compileUserAndState } from './compile/user.ts';
import { compileVariants } from './compile/variant.ts';
import { readEnvironment } from './source/environment.ts';
import { SpecFiles } from './source/files.ts';
import { partsOf } from './source/parts.ts';
import { Problems } from './source/problems.ts';
import { checkedSpec, readSpec } from './source/read-spec.ts';
import { FILE_PREFIX, YamlReader } from './source/reader.ts';
import type { Site } from './source/site.ts';

const DEFAULT_REPEAT = 3;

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

/** A label such as `postgres` gives nothing away by being some password too. */
const withoutWords = (secrets: string[]): string[] => secrets.filter((secret) => !isOrdinaryWord(secret));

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

  const spec = checkedSpec(written, files.env, problems);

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
  resolveDeclarations(compilation, written.value);
  compilation.columns = dataset?.columns;
  if (dataset) compilation.datasetFolder = dataset.folder;
  compilation.cases = dataset && (() => Array.from(dataset.cases, dataset.columns.aliasAdder()));
  const { variants, baseline } = compileVariants(compilation, keysInLabels ?? withoutWords(secretsIn(files.env)));
  const { fingerprint, ...userAndState } = compileUserAndState(compilation);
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
    ...userAndState,
    // Logged outputs are the same in every repeat.
    repeat: spec.value.repeat ?? (variants.every(isLogged) ? 1 : DEFAULT_REPEAT),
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
