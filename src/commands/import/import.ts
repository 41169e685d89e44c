// Writes a promptfoo config as specs. It reads files, and runs none of them.
import { readFileSync } from 'node:fs';
import { dirname, extname, join, resolve } from 'node:path';
import { isRecord } from '../../language/json.ts';
import { promptfooRuntime } from '../../spec/compile/scoring/promptfoo-code.ts';
import { readEnvironment } from '../../spec/source/environment.ts';
import { UsageError } from '../../system/errors.ts';
import { redact, redactValue } from '../../system/redact.ts';
import type { ImportContext } from './harnesses.ts';
import { fieldsOf, type Note, PromptfooConfig } from './source.ts';
import { specFor } from './spec.ts';
import { asYaml, headerOf } from './spec-text.ts';
import { suitesOf } from './suites.ts';
import { TemplateEnv } from './template-env.ts';
import { readTests } from './tests.ts';
import { noteEnvironment, paceOf, readConfig, topOf } from './top-level.ts';

export interface Imported {
  specs: { path: string; tests: number }[];
  /** What to write, by path. Each text is in pieces, since a file of cases can be too long for one string. */
  files: Map<string, string[]>;
  inputs: string[];
  notes: Note[];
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
  // As with red teaming alone. Its one call would have an empty prompt.
  const isEmpty = (config.prompts ?? config.tests ?? config.scenarios ?? config.defaultTest) == null;
  const tests = isEmpty ? [] : await readTests(config, templateEnv, source);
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
  const pace = paceOf(config);
  for (const one of written) {
    const models = fieldsOf(one.spec.models);
    for (const [name, model] of Object.entries(pace ? models : {}))
      models[name] = { ...(isRecord(model) ? model : { id: model }), ...pace };
    one.spec = hide(one.spec);
    if (one.cases) files.set(one.cases.path, hide(one.cases.lines));
  }
  const notes = source.notes.map((note) => ({ ...note, message: redact(note.message, secrets) }));
  if (written.length === 0) {
    const lost = notes.filter(({ kind }) => kind === 'lost');
    throw new UsageError([
      ...lost,
      {
        at: { file: path },
        message: `${tests.length > 0 ? 'no test is left that has a prompt, a provider and its assertions' : 'it has no tests that can be read'}, so nothing was written`,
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
