import { existsSync, mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Command } from 'commander';
import { type Files, prettyJson } from '../../language/json.ts';
import { renderTrace } from '../../report/trace.ts';
import type { Trace } from '../../results/trace.ts';
import type { Trial } from '../../results/trial.ts';
import { overlay } from '../../sandbox/files.ts';
import { type RunsFolder, usingRuns } from '../../store/folder.ts';
import type { StoredRun } from '../../store/runs.ts';
import { messageOf, UsageError } from '../../system/errors.ts';
import { suggest } from '../../text/suggest.ts';
import { type Io, print, styleOf, tell } from '../io.ts';
import { examples, type StoreFlags, wholeNumber, withRunsDir } from '../options.ts';

interface Flags extends StoreFlags {
  harness?: string;
  case?: string;
  repeat?: number;
  full?: boolean;
  json?: boolean;
  files?: string;
}

function harnessNamed({ header: { harnesses } }: StoredRun, wanted: string): string | undefined {
  return (harnesses.find(({ id }) => id === wanted) ?? harnesses.find(({ name }) => name === wanted))?.id;
}

/** The run, and the arguments that remain. It may be left out where the first argument is in the latest run. */
function findRun(folder: RunsFolder, words: string[], flags: Flags): [StoredRun, string[]] {
  const latest = folder.find();
  const [first, ...rest] = words;
  if (first === undefined) return [latest, []];
  const isRun =
    ['latest', 'previous'].includes(first) || folder.runs().some(({ id, name }) => id === first || name === first);
  const isAlone = rest.length === 0 && flags.harness === undefined;
  const isInLatest = harnessNamed(latest, first) ? isAlone || !isRun : !isRun && latest.caseIds().includes(first);
  return isInLatest ? [latest, words] : [folder.find(first), rest];
}

/** Each argument names a harness or a case, in either order. */
function withArguments(run: StoredRun, words: string[], flags: Flags): Flags {
  const chosen = { ...flags };
  for (const word of words) {
    if (chosen.harness === undefined && harnessNamed(run, word)) chosen.harness = word;
    else if (chosen.case === undefined && (chosen.harness !== undefined || run.caseIds().includes(word)))
      chosen.case = word;
    else if (chosen.harness === undefined && chosen.case !== undefined) chosen.harness = word;
    else if (chosen.harness === undefined)
      throw new UsageError({
        message: `${run.header.id} has no harness or case \`${word}\``,
        fix: suggest(word, [...run.header.harnesses.map(({ id }) => id), ...run.caseIds()]),
      });
    else
      throw new UsageError({ message: `\`${word}\` is one argument too many`, fix: 'Name one harness and one case.' });
  }
  return chosen;
}

function indexOfCase(run: StoredRun, wanted: string): number {
  const known = new Set<string>();
  for (const trial of run.trials()) {
    if (trial.case === wanted) return trial.caseIndex;
    known.add(trial.case);
  }
  throw new UsageError({ message: `${run.header.id} has no case \`${wanted}\``, fix: suggest(wanted, known) });
}

function findTrial(run: StoredRun, flags: Flags): { trial: Trial; trace: Trace } {
  const { harnesses, baseline, id } = run.header;
  const wanted = flags.harness ?? baseline;
  const harness = harnessNamed(run, wanted);
  if (harness === undefined) {
    const known = harnesses.map((info) => info.id);
    throw new UsageError({ message: `${id} has no harness \`${wanted}\``, fix: suggest(wanted, known) });
  }

  const caseIndex = flags.case === undefined ? 0 : indexOfCase(run, flags.case);
  const repeat = flags.repeat ?? 1;
  const found = run.trace({ harness, caseIndex, repeat });
  if (found) return found;
  const fix =
    repeat > run.header.repeat ? `It has ${run.header.repeat} repeats.` : 'The run ended before that trial did.';
  throw new UsageError({ message: `${id} has no trial of ${harness} on that case in repeat ${repeat}`, fix });
}

function writeFiles(folder: string, files: Files | undefined, io: Io): void {
  if (!files)
    throw new UsageError({ message: 'this trial delivered no files', fix: 'A harness names them under `files`.' });
  try {
    if (existsSync(folder) && readdirSync(folder).length > 0) throw new Error('it is not empty');
    for (const [path, text] of Object.entries(overlay(files))) {
      mkdirSync(dirname(join(folder, path)), { recursive: true });
      writeFileSync(join(folder, path), text, { flag: 'wx' });
    }
  } catch (error) {
    throw new UsageError({
      at: { file: folder },
      message: `cannot write the files here: ${messageOf(error)}`,
      fix: 'Name a new folder.',
    });
  }
  tell(io, `Wrote ${Object.keys(files).length} files to ${folder}. A model wrote them: read them before you run them.`);
}

async function show(run: StoredRun, flags: Flags, io: Io): Promise<void> {
  const { trial, trace } = findTrial(run, flags);
  if (flags.files !== undefined) return writeFiles(flags.files, trace.files, io);
  const { id, simulated } = run.header;
  const source = { run: id, simulated, trial, trace, call: (record: number) => run.records.call(record) };
  if (!flags.json) return print(io, renderTrace(source, { color: styleOf(io).color, full: flags.full === true }));
  const withChildren = (record: number): object | undefined => {
    const call = source.call(record);
    const children = call?.children?.map((child) => ({ ...withChildren(child.id), ...child }));
    return call && { ...call, children };
  };
  const steps = trace.steps.map((step) => ({ ...step, calls: step.calls.map(withChildren) }));
  const scoringCalls = trace.scoringCalls.map(withChildren);
  const texts = { ...trace, case: run.caseAt(trial.caseIndex), steps, scoringCalls };
  return print(io, [prettyJson({ run: id, simulated, trial, ...texts })]);
}

export function define(command: Command, io: Io): void {
  withRunsDir(command)
    .description('show one trial’s steps, prompts and replies')
    .argument('[run]', 'a run’s id or a spec’s name (default: the latest)')
    .argument('[harness]', 'default: the baseline')
    .argument('[case]', 'default: the first')
    .option('--harness <id>', 'the same as the argument')
    .option('--case <id>', 'the same as the argument')
    .option('--repeat <n>', 'default: 1', wholeNumber)
    .option('--full', 'shorten nothing, and show the judge’s calls')
    .option('--json', 'print the trial as JSON')
    .option('--files <folder>', 'write the trial’s files to a new folder')
    .addHelpText(
      'after',
      examples('show vote', 'show previous vote --repeat 2 --full', 'show app-builder D --files app'),
    )
    .action(() => {
      const flags = command.opts<Flags>();
      return usingRuns(flags, (folder) => {
        const [run, words] = findRun(folder, command.args, flags);
        return show(run, withArguments(run, words, flags), io);
      });
    });
}
