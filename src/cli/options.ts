// Options that several commands share.
import { type Command, InvalidArgumentError, Option } from 'commander';
import type { Plan } from '../plan/plan.ts';

export function wholeNumber(text: string): number {
  if (/^\d+$/.test(text) && Number(text) >= 1) return Number(text);
  throw new InvalidArgumentError('Give a whole number, 1 or more.');
}

export function amount(text: string): number {
  if (/^(\d+\.?\d*|\.\d+)$/.test(text)) return Number(text);
  throw new InvalidArgumentError('Give a number such as 2.5.');
}

function margin(text: string): number {
  if (amount(text) < 1) return amount(text);
  throw new InvalidArgumentError('Scores run from 0 to 1, so give a gap such as 0.02.');
}

export function marginOption(): Option {
  const help = 'in a race, the gap to the best that does not matter (default: 0.02)';
  return new Option('--margin <gap>', help).argParser(margin);
}

export function portNumber(text: string): number {
  if (/^\d+$/.test(text) && Number(text) <= 65_535) return Number(text);
  throw new InvalidArgumentError('Give a number from 1 to 65535, or 0 for any free port.');
}

export function repeated(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

export function examples(...lines: string[]): string {
  return `\nExamples:\n${lines.map((line) => `  harnessbench ${line}`).join('\n')}`;
}

export interface StoreFlags {
  runsDir: string;
}

export function withRunsDir(command: Command): Command {
  return command.option('--runs-dir <folder>', 'where the cache and the runs are kept', 'runs');
}

export interface SpecFlags {
  set?: string[];
  only?: string[];
  case?: string[];
  tag?: string[];
  limit?: number;
  repeat?: number;
}

export function setOption(): Option {
  return new Option('--set <path=value>', 'override a value in the spec (repeatable)').argParser(repeated);
}

const HOW_TO_RUN = 'How to run it:';
/** Commander's own heading, for the options in no group. */
const OTHER_OPTIONS = 'Options:';

export function withSpecFlags(command: Command): Command {
  return command
    .argument('<spec>', 'a YAML spec')
    .optionsGroup('What to run:')
    .option('--repeat <n>', 'run each harness n times on each case', wholeNumber)
    .option('--only <glob>', 'only harnesses with this name or id (repeatable)', repeated)
    .option('--case <id>', 'only this case (repeatable)', repeated)
    .option('--tag <tag>', 'only cases with this tag (repeatable)', repeated)
    .option('--limit <n>', 'only the first n cases', wholeNumber)
    .addOption(setOption())
    .optionsGroup(OTHER_OPTIONS);
}

/** The part of a spec that the flags ask for. */
export async function planFrom(
  path: string,
  { set, only, case: cases, tag: tags, limit, repeat }: SpecFlags,
): Promise<Plan> {
  return (await import('../library/load.ts')).load(path, { set, only, cases, tags, limit, repeat });
}

export interface SessionFlags {
  simulate?: boolean;
  offline?: boolean;
  concurrency?: number;
  budget?: number;
  queue?: string;
  reask?: string[];
}

/** For the commands that give verdicts, whose `model-changed` finding names this flag. */
export function withReask(command: Command): Command {
  const help = 'replace the cached replies of an old model snapshot (repeatable)';
  const option = new Option('--reask <snapshot>', help).argParser(repeated).conflicts(['offline', 'fresh']);
  return command.addOption(option.helpGroup(HOW_TO_RUN));
}

export function withSessionFlags(command: Command): Command {
  return command
    .optionsGroup(HOW_TO_RUN)
    .option('--simulate', 'use made-up replies, to try a spec for free')
    .option('--offline', 'use only cached replies, and send nothing')
    .option('--budget <usd>', 'never spend more than this', amount)
    .option('--concurrency <n>', 'model calls at a time (default: 16)', wholeNumber)
    .option('--queue <url>', 'send calls to workers, through redis://HOST')
    .optionsGroup(OTHER_OPTIONS);
}
