// Follows the paths that a script builds from parts, such as `Path(__file__).parents[2] / 'prompts'`.
import { homedir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { statOf } from '../system/paths.ts';

const TOKEN =
  /(?<quote>["'`])(?<text>.{0,200}?)\k<quote>|\bparents\[(?<levels>\d)\]|\bdirname\(|import\.meta\.\w+|(?:os|sys)\.path|\w+(?:\(\))?|[()]/g;
const ASSIGNED = /^\s{0,40}(?:export )?(?:const |let |var |self\.|this\.)?(\w+)(?:: ?[\w.]+)? ?=(?!=)/;
const LINE_BREAK_IN_EXPRESSION = /(?<=[(,=])\r?\n|\r?\n(?=[ \t]{0,40}(?:[).]|\/ ))/g;
/** As in f"{ROOT}/a", `${root}/a` and "$ROOT/a". */
const LEADING_VARIABLE = /f?(["'`])(?:\$?\{([\w.()]{1,60})\}|\$(\w+))/g;
const SHELL_FOLDER = /\$\(dirname "?\$0"?\)/g;
const COMPUTED_END = /[^/]*[{$*].*/;
const OUTWARD_START = /^(?:\.\.|\/\w)/;

/** The names by which a script knows a place. */
function placesKnownTo(script: string, base: string): [name: string, path: string][] {
  const places: [string, string][] = [
    ['__file__ __filename import.meta.url import.meta.filename', script],
    ['__dirname import.meta.dirname', dirname(script)],
    ['home() homedir() HOME', homedir()],
    ['cwd() getcwd()', base],
  ];
  return places.flatMap(([names, path]) => names.split(' ').map((name): [string, string] => [name, path]));
}

/** A path grows for as long as it exists, so `ROOT / 'prompts' / name` gives the folder. */
function pathsInStatement(statement: string, base: string, places: Map<string, string>): string[] {
  const paths: string[] = [];
  const brackets: string[] = [];
  const goTo = (step: string): void => {
    const next = paths.length > 0 && join(paths.at(-1) as string, step);
    if (next && statOf(next)) paths[paths.length - 1] = next;
  };
  const addPart = (part: string): void => {
    if (paths.length > 0) goTo(part.replace(COMPUTED_END, ''));
    else if (OUTWARD_START.test(part)) paths.push(resolve(base, part));
  };
  for (const { 0: token, groups: { text, levels } = {} } of statement.matchAll(TOKEN)) {
    const place = places.get(text === 'HOME' || text === '~' ? 'HOME' : token);
    if (place) paths.push(place);
    else if (text !== undefined) addPart(text);
    else if (token === 'pardir') addPart('..');
    else if (token === 'parent') goTo('..');
    else if (levels) goTo('../'.repeat(Number(levels) + 1));
    else if (token.endsWith('(')) brackets.push(token);
    else if (token === ')' && brackets.pop() === 'dirname(') goTo('..');
  }
  return paths;
}

/** `base` is where a relative path starts. Scripts come before the modules that they import. */
export function builtPaths(scripts: Map<string, string>, base: string): string[] {
  const places = new Map<string, string>();
  return [...scripts].reverse().flatMap(([script, text]) => {
    for (const [name, path] of placesKnownTo(script, base)) places.set(name, path);
    const statements = text
      .replace(SHELL_FOLDER, '$$__dirname')
      .replace(LEADING_VARIABLE, '$2$3 + $1')
      .replace(LINE_BREAK_IN_EXPRESSION, ' ')
      .split(/[\n;]/);
    return statements.flatMap((statement) => {
      const [assignment = '', name] = ASSIGNED.exec(statement) ?? [];
      const paths = pathsInStatement(statement.slice(assignment.length), base, places);
      if (name && paths[0]) places.set(name, paths[0]);
      return paths;
    });
  });
}
