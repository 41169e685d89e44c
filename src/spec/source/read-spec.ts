import { resolve } from 'node:path';
import { validateSpec } from '#spec-validator';
import { isRecord } from '../../language/json.ts';
import type { SpecFile } from '../../shape/spec.ts';
import type { Environment } from '../../system/environment.ts';
import { UsageError, ValueError } from '../../system/errors.ts';
import { LIMITS } from '../limits.ts';
import { substitute } from './environment.ts';
import type { SpecFiles } from './files.ts';
import { inherit } from './inheritance.ts';
import { applyOverride } from './overrides.ts';
import type { Problems } from './problems.ts';
import type { YamlReader } from './reader.ts';
import { copyOf, Site } from './site.ts';
import { validate } from './validate.ts';

const PROMPTFOO_KEY = /^(providers|targets|prompts)\s*:|"(providers|targets)"\s*:/m;

const promptfooConfig = (path: string): UsageError =>
  new UsageError({
    at: { file: path },
    message: 'this is a promptfoo config, not a spec',
    fix: `Write it as a spec first: harnessbench import ${path} -o bench.yaml`,
  });

/** The spec with `file://`, `--set` and `extends` applied. */
export function readSpec(
  path: string,
  { value, set: overrides = [] }: { value?: object; set?: string[] },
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

/** The spec with each `${NAME}` filled in. Parts that miss the schema are noted in `problems`, and removed. */
export function checkedSpec(
  written: Site<Record<string, unknown>>,
  env: Environment,
  problems: Problems,
): Site<SpecFile> {
  const filled = copyOf(written.value);
  for (const key of ['models', 'tools']) if (key in filled) filled[key] = substitute(written.at(key), env, problems);
  const spec = new Site(filled as SpecFile, written.origin);
  validate(spec, validateSpec, problems);
  if (('models' in filled && !spec.value.models) || !spec.value.harnesses) problems.throwIfAny();
  return spec;
}
