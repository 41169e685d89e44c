import type { Command } from 'commander';
import type { ServiceFilter } from '../../calls/queue/services.ts';
import { DEFAULT_CONCURRENCY } from '../../run/session.ts';
import { counted } from '../../text/wording.ts';
import { withInterrupts } from '../interrupts.ts';
import { EXIT, type Io, tell } from '../io.ts';
import { examples, planFrom, repeated, setOption, wholeNumber } from '../options.ts';

interface Flags extends ServiceFilter {
  queue: string;
  concurrency: number;
  set?: string[];
}

const EDITED =
  'A file that an agent, tool or check could read has changed, so the worker loads the spec again. ' +
  'If the code itself writes the file, leave it out with `sources: ["!PATH"]`.';

async function work(path: string, flags: Flags, io: Io): Promise<void> {
  const [{ chooseServices }, { runWorker }, { EditWatch }] = await Promise.all([
    import('../../calls/queue/services.ts'),
    import('../../calls/queue/worker.ts'),
    import('../../calls/queue/edits.ts'),
  ]);
  const notify = (message: string): void => tell(io, message);
  await withInterrupts(notify, async ({ signal, abort }) => {
    let answered = 0;
    while (!signal.aborted) {
      const plan = await planFrom(path, { set: flags.set });
      const { services, notes } = chooseServices(plan, flags);
      notes.forEach(notify);
      const edits = new EditWatch(plan.snapshot);
      const stop = AbortSignal.any([signal, edits.signal]);
      const { queue: url, concurrency } = flags;
      answered += await runWorker({ url, services, secrets: plan.secrets, edits, concurrency, stop, abort, notify });
      if (!signal.aborted) notify(EDITED);
    }
    notify(`The worker answered ${counted(answered, 'call')}.`);
    if (abort.aborted) io.exitCode = EXIT.interrupted;
  });
}

export function define(command: Command, io: Io): void {
  command
    .description('make the calls of a `run --queue`')
    .argument('<spec>', 'this machine’s copy of the spec, which gives the endpoints, keys and code')
    .requiredOption('--queue <url>', 'the Redis that the run uses, as in redis://host:6379')
    .option('--concurrency <n>', 'most jobs at a time', wholeNumber, DEFAULT_CONCURRENCY)
    .option('--serve <name>', 'only this name under `models`, or `commands` (repeatable)', repeated)
    .option('--allow-unconfined', 'also run agents, and commands with `sandbox: false`')
    .addOption(setOption())
    .addHelpText(
      'after',
      examples(
        'worker spec.yaml --queue redis://10.0.0.5',
        'worker spec.yaml --queue redis://10.0.0.5 --serve commands --concurrency 2',
      ),
    )
    .action((path: string, flags: Flags) => work(path, flags, io));
}
