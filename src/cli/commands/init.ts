import { type Command, Option } from 'commander';
import { scaffoldAgent } from '../../commands/init/agent.ts';
import { experiments, scaffold } from '../../commands/init/scaffold.ts';
import { type Io, tell } from '../io.ts';
import { examples } from '../options.ts';

interface Flags {
  from?: string;
  agent?: string;
}

function init(place: string | undefined, flags: Flags, io: Io): void {
  // `init ascrs` means the experiment, since nobody wants the starter in a folder of that name.
  const isExperiment =
    (flags.from ?? flags.agent) === undefined && place !== undefined && experiments().includes(place);
  const folder = isExperiment ? '.' : (place ?? '.');
  const { spec, written, kept, isRecorded, guess } =
    flags.agent !== undefined
      ? scaffoldAgent(folder, flags.agent)
      : scaffold(folder, isExperiment ? place : flags.from);
  for (const path of written) tell(io, `wrote  ${path}`);
  for (const path of kept)
    tell(
      io,
      `kept   ${path}, which was there already${path === '.gitignore' ? '; see that it has .env and runs/' : ''}`,
    );
  if (guess) tell(io, `\n${guess}`);
  tell(
    io,
    `\nNext${folder === '.' ? '' : `, in ${folder}`}: harnessbench run ${spec}${flags.agent || isRecorded ? '' : ' --simulate'}`,
  );
}

export function define(command: Command, io: Io): void {
  command
    .description('start a project, or write a spec for your agent')
    .argument('[folder]', 'default: the current one')
    .option('--from <experiment>', `copy a shipped experiment: ${experiments().join(', ')}`)
    .addOption(new Option('--agent <file>', 'write a spec for your own agent: FILE or FILE:FUNCTION').conflicts('from'))
    .addHelpText('after', examples('init', 'init my-bench', 'init --from quickstart', 'init --agent app/agent.py'))
    .action((place: string | undefined, flags: Flags) => init(place, flags, io));
}
