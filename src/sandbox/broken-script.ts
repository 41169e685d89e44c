// A script of the user's that cannot even start says nothing about a harness, so its failure must not become a score.
// Python, Node and the shell each say in which file such an error arose, which tells it from one in a model's code.
import { existsSync, readFileSync } from 'node:fs';
import { basename, dirname, join, relative, resolve } from 'node:path';
import { SOURCE_FILE } from '../fingerprint/sources.ts';
import { ancestors, isInside, isInsideAny, statOf } from '../system/paths.ts';
import { faultOfInlineShell } from './inline-shell.ts';
import { topOfCode } from './scratch.ts';
import type { CommandRequest, Confinement } from './types.ts';

const EXAMINED_LENGTH = 8000;
const QUOTED_LENGTH = 600;
/** What interpreters call a script that is given as an argument. */
const INLINE = /^(?:<string>|\[eval\d*\]|-e)$/;
const PYTHON_FRAME = /^ {2}File "([^"]+)", line \d+/gm;
const NODE_MISSING = /Cannot find (?:package|module) '([^']+)'(?: imported from |\nRequire stack:\n- )(\S+)/;
const NODE_SYNTAX = /^(?:file:\/\/)?(\S+):\d+\n(?:.*\n){1,5}?SyntaxError: (?!The requested module|Named export)/m;
const NODE_UNDEFINED = /^(?:file:\/\/)?(\S+):\d+\n(?:.*\n){1,5}?ReferenceError: /m;
const SHELL_ERROR = /^(\S+): (?:line )?\d+: (?:[Ss]yntax error|[^/\s]+: (?:command )?not found)/m;
const PERL_OR_RUBY_SYNTAX = /^syntax error at (\S+) line \d+|^(?:\S*ruby: )?(\S+):\d+: syntax error/m;
/** A script that does this can get its names from a model's code. */
const TAKES_NAMES = /import \*|\b(?:exec|eval|Function|runpy|globals|global|globalThis|builtins|vm|window)\b/;
const PATH = /\/[^\s'"`:,()]+/g;

export interface CommandAttempt {
  confinement: Confinement;
  request: CommandRequest;
  /** The command's own folder, as it saw it. */
  work: string;
  /** The paths in its workspace, before any command changed it. */
  workspacePaths?: Iterable<string>;
}

/** Whether a file, as an error message names it, is the user's and not a model's. */
function isUsers(name: string, { confinement, request: { scorer }, work }: CommandAttempt): boolean {
  if (INLINE.test(basename(name))) return scorer !== undefined && !scorer.hasModelsScript;
  const path = resolve(work, name);
  if (isInside(path, work)) return scorer?.files.includes(relative(work, path)) === true;
  const scripts = Object.keys(confinement.code);
  if (confinement.sandboxed) return scripts.length > 0 && isInside(path, join(dirname(work), 'code'));
  const folders = [confinement.folder, ...scripts.map((script) => dirname(script))];
  return folders.some((folder) => isInside(path, folder)) && !/\/(?:node_modules|site-packages)\//.test(path);
}

/**
 * Whether a Python module that was not found is one that the model should have written. So it is where the scripts look
 * for modules in the command's folder, and either the case names it or they import none of the model's files.
 */
function awaitsDelivery(module: string, script: string, attempt: CommandAttempt): boolean {
  const { confinement, request, work, workspacePaths } = attempt;
  // In a workspace, the model has removed the module, or has not added one that the case asks for.
  const isNamedIn = (text: string): boolean => text.split(/\W+/).includes(module);
  if (workspacePaths) return isNamedIn(request.stdin) || [...workspacePaths].some(isNamedIn);
  const own = request.scorer?.files ?? [];
  const named = Object.keys(confinement.code).filter((path) => basename(path) === basename(script));
  const text = [
    ...named.map((path) => readFileSync(path, 'utf8')),
    ...own.map((path) => request.files[path]),
    ...request.argv,
  ].join('\n');
  const looksThere = isInside(resolve(work, script), work) || request.argv.includes('-m') || text.includes('sys.path');
  const imported = new Set(Array.from(text.matchAll(/\b(?:import|from)\s+(\w+)/g), ([, name]) => name));
  const delivered = Object.keys(request.files).filter((path) => !own.includes(path));
  if (!looksThere || request.scorer?.isGivenFiles === false) return false;
  const isAskedFor = !request.scorer || request.stdin.includes(`${module}.py`);
  return isAskedFor || !delivered.some((path) => imported.has(/^\w*/.exec(path)?.[0]));
}

/** Whether a name that a script of the user's does not define can only be its own mistake. */
function definesAllNames(script: string, { confinement, request, work }: CommandAttempt): boolean {
  const texts = [
    ...request.argv,
    ...Object.keys(confinement.code).map((path) => (SOURCE_FILE.test(path) ? readFileSync(path, 'utf8') : '')),
    ...(request.scorer?.files ?? []).map((path) => request.files[path] ?? ''),
  ];
  const path = resolve(work, script);
  const isKnown =
    INLINE.test(basename(script)) || Object.keys(confinement.code).some((own) => basename(own) === basename(path));
  // A test among the files may be joined to a model's code, or expect its names.
  return request.scorer !== undefined && isKnown && !texts.some((text) => TAKES_NAMES.test(text));
}

function brokeInPython(text: string, attempt: CommandAttempt): boolean {
  const traceback = text.slice(Math.max(0, text.lastIndexOf('Traceback (most recent call last)')));
  const frames = Array.from(traceback.matchAll(PYTHON_FRAME), ([, path = '']) => path);
  const script = frames.at(-1);
  // Below the first frame, `<string>` is a text that was given to `exec`.
  if (!script || frames.slice(1).includes('<string>') || !isUsers(script, attempt)) return false;
  const module = /^ModuleNotFoundError: No module named '([^'.]+)/m.exec(traceback)?.[1];
  if (module) return !awaitsDelivery(module, script, attempt);
  if (/^(?:NameError|UnboundLocalError): /m.test(traceback)) return definesAllNames(script, attempt);
  // An error of the parser stands in no function, which one that a script raises or passes on does.
  return /^ {2}File "[^"]+", line \d+\n(?: .*\n)*(?:Syntax|Indentation|Tab)Error: /m.test(traceback);
}

function brokeInNode(text: string, attempt: CommandAttempt): boolean {
  const [, wanted, importer] = NODE_MISSING.exec(text) ?? [];
  if (wanted && importer) {
    const isDelivery = /^[./]/.test(wanted) && isInside(resolve(dirname(importer), wanted), attempt.work);
    return isUsers(importer, attempt) && !isDelivery && !/\(eval at |evalmachine/.test(text);
  }
  const user = NODE_UNDEFINED.exec(text)?.[1];
  if (user) return isUsers(user, attempt) && definesAllNames(user, attempt);
  const script = NODE_SYNTAX.exec(text)?.[1];
  // A script that is on the stack has started, and met the error in a text that it evaluates.
  const hasStarted = text.split('\n').some((line) => /^\s+at /.test(line) && line.includes(`${script}:`));
  return script !== undefined && isUsers(script, attempt) && !hasStarted;
}

/** A file that it asked for, which the project has and the sandbox does not show. */
function hiddenFileIn(text: string, { confinement, work }: CommandAttempt): string | undefined {
  if (!confinement.sandboxed || Object.keys(confinement.code).length === 0) return undefined;
  return (text.match(PATH) ?? [])
    .filter((path) => isInside(path, dirname(work)) && !isInside(path, work))
    .map((path) => resolve(topOfCode(confinement), relative(join(dirname(work), 'code'), path)))
    .find(
      (path) =>
        !Object.hasOwn(confinement.code, path) && statOf(path)?.isFile() && !isInsideAny(path, confinement.mounts),
    );
}

function adviceOn(text: string, { sandboxed, folder }: Confinement): string {
  const name = NODE_MISSING.exec(text)?.[1] ?? '.';
  if (!sandboxed || !/Cannot find|No module|No such file|ENOENT/.test(text)) return '';
  return /^[@\w]/.test(name) && ancestors(folder).some((above) => existsSync(join(above, 'node_modules', name)))
    ? `It imports \`${name}\`. Add \`mounts: [node_modules]\`.\n`
    : 'The sandbox shows only `sources`, `mounts` and installed software. List all that the script needs there.\n';
}

/** What went wrong, where stderr shows that the user's script has a syntax error or lacks something that it needs. */
export function faultOfScript(stderr: string, attempt: CommandAttempt): string | undefined {
  const text = stderr.slice(-EXAMINED_LENGTH);
  const hidden = hiddenFileIn(text, attempt);
  if (hidden)
    return `The sandbox does not show \`${relative(attempt.confinement.folder, hidden)}\`. List all that the script needs in \`sources\`.`;
  const inline = faultOfInlineShell(text, attempt);
  if (inline) return inline;
  const other = SHELL_ERROR.exec(text)?.[1] ?? PERL_OR_RUBY_SYNTAX.exec(text)?.slice(1).find(Boolean);
  const isBroken =
    brokeInPython(text, attempt) || brokeInNode(text, attempt) || (other !== undefined && isUsers(other, attempt));
  if (!isBroken) return undefined;
  const lines = text.split('\n').filter((line) => !/^\s*(?:$|at |[\^~]+$|Node\.js v)/.test(line));
  // The folder's name is random, and would keep equal errors from being counted together.
  const quoted = lines.join('\n').replaceAll(`${dirname(attempt.work)}/`, '');
  return adviceOn(text, attempt.confinement) + quoted.slice(-QUOTED_LENGTH);
}
