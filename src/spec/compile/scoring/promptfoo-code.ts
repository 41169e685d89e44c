// The parts of a criterion that run code by promptfoo's rules: the `promptfoo` check, and `transform`.
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { relative } from 'node:path';
import { pathToFileURL } from 'node:url';
import { pythonFor } from '../../../agents/entry.ts';
import { projectAround } from '../../../fingerprint/root.ts';
import { isRecord, type JsonObject } from '../../../language/json.ts';
import type { Criterion, CriterionBody } from '../../../plan/rubric.ts';
import type { CriterionSpec } from '../../../shape/rubric.ts';
import { ValueError } from '../../../system/errors.ts';
import { digest } from '../../../system/hash.ts';
import { moduleTool } from '../../../tools/module.ts';
import type { Tool } from '../../../tools/types.ts';
import type { Site } from '../../source/site.ts';
import type { Compilation, Context } from '../context.ts';
import { template } from '../value.ts';

const KINDS = ['javascript', 'python', 'levenshtein'];
const OPTIONS = ['threshold', 'config', 'not', 'scored'];
const FILE = /^(\.\.?\/[^\n(){};]*\.(?:py|[cm]?[jt]s))(?::[\w$.]+)?$/;

const locate = (name: string): string => createRequire(import.meta.url).resolve(name);
export const promptfooRuntime = (): string => locate('#promptfoo-runtime');

/** Inline code is an argument of the call, so that a thousand different assertions share one pool of threads. */
const hosts = new WeakMap<Compilation, Map<string, Tool>>();

function hostFor(codes: unknown[], site: Site<CriterionSpec>, { compilation, uses }: Context): Tool {
  const { folder } = site.at('type').origin.file;
  const { sources, timeout } = site.value;
  const around = compilation.files.around(folder);
  const files = codes.flatMap((code) => FILE.exec(String(code))?.[1] ?? []);
  const known = hosts.get(compilation) ?? new Map<string, Tool>();
  hosts.set(compilation, known);
  const key = JSON.stringify([folder, files, sources, timeout]);
  let host = known.get(key);
  if (!host) {
    for (const file of files) around.read(file);
    const place = { folder, python: pythonFor(`${folder}/_`, folder), compiler: locate('jiti') };
    const source = `import { check } from ${JSON.stringify(pathToFileURL(promptfooRuntime()))};
export default (input) => check(input, ${JSON.stringify(place)});`;
    const version = digest(relative(projectAround(folder), folder) + readFileSync(promptfooRuntime(), 'utf8'));
    const tool = moduleTool('check', { js: files[0] ?? 'inline', shared: true, sources, timeout }, around, {
      source,
      isCheck: true,
    });
    host = { ...tool, identity: `${tool.identity} promptfoo=${version}` };
    known.set(key, host);
  }
  uses.push(host.identity);
  compilation.unconfined.add(files[0] ? `the check ${files[0]}` : 'a check’s inline code');
  return host;
}

export function promptfooCheck(site: Site<CriterionSpec>, context: Context): CriterionBody {
  const { value } = site.value;
  const keys = isRecord(value) ? Object.keys(value).filter((key) => !OPTIONS.includes(key)) : [];
  if (!isRecord(value) || keys.length !== 1 || !KINDS.includes(keys[0] as string)) {
    const fix = `Write { python: "len(output) < 500" }, or the same for \`javascript\` or \`levenshtein\`. It may also have ${OPTIONS.join(', ')}.`;
    throw new ValueError('a `promptfoo` check holds one assertion', fix, 'value');
  }
  return {
    type: 'javascript',
    module: hostFor([value.javascript ?? value.python], site, context),
    assertion: template(site.at('value'), context, (filled) => filled as JsonObject),
  };
}

export function compileTransform(site: Site<CriterionSpec>, context: Context): Criterion['transform'] {
  if (site.value.transform === undefined) return undefined;
  const steps = [site.value.transform].flat();
  return { steps, module: hostFor(steps, site, context) };
}
