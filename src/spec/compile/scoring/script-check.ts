// A `javascript` criterion: a module, or code that is written in the spec.
import { basename, dirname, resolve } from 'node:path';
import { Script } from 'node:vm';
import { asText } from '../../../language/json.ts';
import type { CriterionBody } from '../../../plan/rubric.ts';
import type { CriterionSpec } from '../../../shape/rubric.ts';
import { messageOf, ValueError } from '../../../system/errors.ts';
import { digest } from '../../../system/hash.ts';
import { moduleTool } from '../../../tools/module.ts';
import type { Site } from '../../source/site.ts';
import type { Context } from '../context.ts';
import { NOT_TEXT, refuseTextParameter } from './check-signature.ts';

const MODULE_PATH = /^[^\n"'`(){}=;]*\.[cm]?[jt]s$/;

/** `case` is a reserved word, so the case is `fields`. `context.vars` is the same, under promptfoo's name. */
const withBody = (body: string): string => `async (input) => {
const { output, gold, case: fields, tool_calls, transcript, state, evidence } = input;
const context = { ...input, vars: fields };
{ ${body}
} }`;

function syntaxFault(source: string): string | undefined {
  try {
    // This compiles the code, and runs none of it.
    new Script(source);
    return undefined;
  } catch (error) {
    return messageOf(error);
  }
}

/** The module for an expression, or for statements that `return`. */
function moduleOf(code: string): string {
  const expression = withBody(`return (${code.trim().replace(/;$/, '')}\n);`);
  const source = syntaxFault(expression) ? withBody(code) : expression;
  const fault = syntaxFault(source);
  const fix = 'Write an expression such as output.length < 500, statements with `return`, or the path of a module.';
  if (fault) throw new ValueError(`this is not valid JavaScript: ${fault}`, fix, 'value');
  if (
    /^\s*(async\s*)?(function\b[^(]*\([^)]*\)\s*\{.*\}\s*$|(\w+|\([^()]*\))\s*=>)/s.test(code) &&
    source === expression
  )
    throw new ValueError('this is a function, which nothing would call', fix, 'value');
  if (source !== expression && !/\breturn\b/.test(code))
    throw new ValueError('this code returns nothing', fix, 'value');
  return `export default ${source}`;
}

export function scriptCheck(site: Site<CriterionSpec>, context: Context): CriterionBody {
  const { files, unconfined } = context.compilation;
  const { value, origin } = site.at('value');
  const { sources, timeout } = site.value;
  // `file://check.mjs` names the module here, as it does in promptfoo.
  const [folder, js] = origin.loaded
    ? [dirname(origin.loaded.path), basename(origin.loaded.path)]
    : [origin.file.folder, asText(value)];
  const isModule = MODULE_PATH.test(js);
  if (origin.loaded && !isModule)
    throw new ValueError(
      `${js} is not a JavaScript or TypeScript module`,
      'For another language, use `type: run`.',
      'value',
    );
  if (!isModule && /\{\{\s*(gold|case|vars)\b/.test(js))
    throw new ValueError('code is not a template', 'Read `gold` and `fields.NAME` as variables.', 'value');
  const [path, source] = isModule ? [js] : [`inline ${digest(js)}`, moduleOf(js)];
  const module = moduleTool('check', { js: path, shared: true, sources, timeout }, files.around(folder), {
    source,
    notText: NOT_TEXT,
    isCheck: true,
  });
  if (isModule) refuseTextParameter(js, resolve(folder, js), (path) => files.source(path).text);
  context.uses.push(module.identity);
  unconfined.add(isModule ? `the check ${js}` : 'a check’s inline JavaScript');
  return { type: 'javascript', module };
}
