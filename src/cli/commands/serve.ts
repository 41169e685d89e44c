import { type Command, InvalidArgumentError, Option } from 'commander';
import { Rejection } from '../../commands/serve/rejection.ts';
import type { Service } from '../../commands/serve/service.ts';
import { LOOPBACK } from '../../system/hostnames.ts';
import { DURATION, parseDuration } from '../../text/duration.ts';
import { withInterrupts } from '../interrupts.ts';
import { EXIT, type Io, tell } from '../io.ts';
import { examples, planFrom, portNumber, repeated, setOption, wholeNumber } from '../options.ts';

interface Flags {
  harness?: string;
  stdio?: boolean;
  host: string;
  port: number;
  allowHost?: string[];
  field?: string;
  history: boolean;
  maxSessions: number;
  idle: number;
  concurrency: number;
  simulate?: boolean;
  set?: string[];
}

/** Under the 30 seconds that Kubernetes allows after SIGTERM. */
const GRACE_MS = 25_000;

interface Signals {
  stop: AbortSignal;
  abort: AbortSignal;
}
type Transport = (service: Service, signals: Signals) => Promise<void>;

function duration(text: string): number {
  if (DURATION.test(text) && parseDuration(text) > 0) return parseDuration(text);
  throw new InvalidArgumentError('Give a duration such as 90s or 10m.');
}

async function overLines(io: Io): Promise<Transport> {
  const { serveLines } = await import('../../commands/serve/stdio.ts');
  const write = (line: string): Promise<boolean> =>
    new Promise((done) => io.stdout.write(line, (error) => done(!error)));
  return async (service, signals) => {
    tell(io, `Serving ${service.variant.info.id}: one JSON object a line, such as {"input": "Hello"}.`);
    if ((await serveLines(service, { input: io.stdin(), write, ...signals })) !== 'gates.tokens') return;
    tell(io, 'The session’s token deposit is spent.');
    io.exitCode = EXIT.failed;
  };
}

async function overHttp({ host, allowHost = [], port, maxSessions, idle }: Flags, io: Io): Promise<Transport> {
  const [{ Access, TOKEN_VARIABLE }, { serveHttp }, { readEnvironment }] = await Promise.all([
    import('../../commands/serve/access.ts'),
    import('../../commands/serve/http.ts'),
    import('../../spec/source/environment.ts'),
  ]);
  const access = new Access(host, allowHost, readEnvironment());
  return (service, signals) => {
    const onListening = (origin: string): void => {
      const who = access.needsToken ? `those who have ${TOKEN_VARIABLE}` : 'this machine';
      tell(io, `Serving ${service.variant.info.id} to ${who} at this address; Ctrl-C stops.`);
      io.stdout.write(`${origin}/v1\n`);
    };
    return serveHttp(service, { access, port, maxSessions, idleMs: idle, onListening, ...signals });
  };
}

async function serve(path: string, flags: Flags, io: Io): Promise<void> {
  const notify = (message: string): void => tell(io, message);
  const transport = await (flags.stdio ? overLines(io) : overHttp(flags, io));
  const { Service } = await import('../../commands/serve/service.ts');
  const service = await Service.open(await planFrom(path, { set: flags.set, repeat: 1 }), { ...flags, notify });
  service.notes().forEach(notify);

  await withInterrupts(notify, async ({ signal: stop, abort }) => {
    const cutting = new AbortController();
    const cutOff = (): void =>
      cutting.abort(new Rejection('shutting_down', 'The service shut down before it could answer.'));
    abort.addEventListener('abort', cutOff);
    stop.addEventListener('abort', () => setTimeout(cutOff, GRACE_MS).unref());
    await transport(service, { stop, abort: cutting.signal });
    if (cutting.signal.aborted) io.exitCode = EXIT.interrupted;
  }).finally(() => service.close());
}

export function define(command: Command, io: Io): void {
  const httpOnly = ['host', 'port', 'allowHost', 'maxSessions', 'idle'];
  command
    .description('run one harness as an OpenAI-compatible service')
    .argument('<spec>', 'a YAML spec')
    .option('--harness <name>', 'the harness, as the report names it; needed where the spec has several')
    .addOption(new Option('--stdio', 'one session over NDJSON on stdin and stdout, and no HTTP').conflicts(httpOnly))
    .option('--port <n>', 'the port, or 0 for any free one', portNumber, 7432)
    .option('--host <address>', 'where to listen; any but loopback needs HARNESSBENCH_TOKEN', LOOPBACK)
    .option('--allow-host <name>', 'also answer to this host name (repeatable)', repeated)
    .option('--field <name>', 'the field of the case that a turn’s text goes to')
    .option('--no-history', 'a session’s turns do not see its earlier ones')
    .option('--max-sessions <n>', 'most sessions at a time', wholeNumber, 1000)
    .addOption(
      new Option('--idle <duration>', 'ends a session that is unused for this long')
        .argParser(duration)
        .default(1_800_000, '30m'),
    )
    .option('--concurrency <n>', 'model calls at a time', wholeNumber, 256)
    .option('--simulate', 'use made-up replies, to try it for free')
    .addOption(setOption())
    .addHelpText(
      'after',
      examples(
        'serve configs/scaffolding.yaml --harness v1 --simulate',
        'serve spec.yaml --harness best --set harnesses.best.gates.timeout=30s',
        'serve configs/gates.yaml --harness GATE-no-L2 --stdio < turns.jsonl',
      ),
    )
    .action((path: string, flags: Flags) => serve(path, flags, io));
}
