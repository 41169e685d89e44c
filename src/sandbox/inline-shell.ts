// A shell words an error in `sh -c SCRIPT` just as it does one in a model's text that the script hands to another shell.
// So the script itself is looked at.
import { spawnSync } from 'node:child_process';
import { basename, resolve } from 'node:path';
import { statOf } from '../system/paths.ts';
import type { CommandAttempt } from './broken-script.ts';

const SHELL = /^(?:ba|da|k|z)?sh$/;
const NOT_FOUND = /^\S*sh: (?:(?:line )?\d+: )?([^/\s]+): (?:command )?not found/m;
/** How programs refuse the expression that they are given. */
const BAD_EXPRESSION =
  /^(jq): \d+ compile error|^(grep): (?:Unmatched|Invalid)|^(sed): -e expression #|^[gm]?(awk): .*(?:syntax error|missing)/m;
/** With these, an expression may come from elsewhere than the script. */
const TAKES_TEXT = /[$`]|\s-\w*f\b|\b(?:xargs|eval|source|(?:ba|da|k|z)?sh)\b|(?:^|\s)\.{1,2}[/ ]\w/;
const NO_FILE = /No such file|cannot open|Cannot find module/i;

/** What is wrong with a check's inline shell script, where the fault can only be the user's. */
export function faultOfInlineShell(stderr: string, attempt: CommandAttempt): string | undefined {
  const { argv, scorer, workspace } = attempt.request;
  const shell = basename(argv[0] ?? '');
  const script = argv.find((_, index) => /^-[a-z]*c$/.test(argv[index - 1] ?? ''));
  if (!scorer || scorer.hasModelsScript || !SHELL.test(shell) || script === undefined) return undefined;
  const lines = stderr.split('\n');
  const words = script.split(/[\s;&|()<>'"`]+/);

  if (/syntax error|unexpected EOF|parse error|unmatched/i.test(stderr)) {
    // With `-n` a shell reads a script and runs none of it.
    const options = { encoding: 'utf8', env: { PATH: process.env.PATH }, timeout: 5000 } as const;
    const parsed = spawnSync(shell, ['-n', '-c', script], options);
    if (parsed.status) return parsed.stderr.trim();
  }
  const missing = NOT_FOUND.exec(stderr);
  if (missing && words.includes(missing[1] as string)) return missing[0];
  const refused = BAD_EXPRESSION.exec(stderr)?.slice(1).find(Boolean);
  if (refused && words.includes(refused) && !TAKES_TEXT.test(script)) return lines.slice(-5).join('\n').trim();

  // Where a harness gives files, one that is missing may be a model's to write.
  if (scorer.isGivenFiles || workspace) return undefined;
  const hidden = words.find(
    (word) =>
      /^[\w.][\w./-]*$/.test(word) &&
      lines.some((line) => NO_FILE.test(line) && line.includes(basename(word))) &&
      statOf(resolve(attempt.confinement.folder, word))?.isFile(),
  );
  return (
    hidden &&
    `Its folder does not have \`${hidden}\`. Give that file as an argument of its own, as in \`[python3, score.py]\`.`
  );
}
