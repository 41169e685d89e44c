import { existsSync } from 'node:fs';
import { basename, dirname, isAbsolute, join, relative, resolve } from 'node:path';
import { withCode } from '../fingerprint/changes.ts';
import { splitOption } from '../fingerprint/sources.ts';
import { valuesAmong } from '../fingerprint/variables.ts';
import { isRecord } from '../language/json.ts';
import type { ConfinementSpec } from '../shape/confinement.ts';
import type { Surroundings } from '../shape/surroundings.ts';
import { ValueError } from '../system/errors.ts';
import { digest } from '../system/hash.ts';
import { ancestors, isInsideAny, statOf } from '../system/paths.ts';
import { parseDuration } from '../text/duration.ts';
import { findCode } from './code.ts';
import { programVersion } from './installed.ts';
import { findSandbox, SYSTEM_FOLDERS } from './system.ts';
import type { Confinement, Limits } from './types.ts';
import { checkVariables, resolveVariables } from './variables.ts';

export const CONFINEMENT_KEYS = ['timeout', 'env', 'sandbox', 'mounts', 'sources'];

const DEFAULT_TIMEOUT = '60s';
/** An agent makes dozens of model calls. */
const DEFAULT_METERED_TIMEOUT = '30m';
const DEFAULT_LIMITS: Limits = { memoryMb: 2048, processes: 256 };
const LONGEST_TIMEOUT_MS = 24 * 3_600_000;

/** `argv` is as written. A word that is a key of the spec's own `files` means that file, not the project's. */
export function resolveConfinement(
  spec: ConfinementSpec & { files?: unknown; meter?: unknown; workspace?: unknown },
  argv: string[],
  around: Surroundings,
): Confinement {
  const { folder, guard } = around;
  const sandboxed = spec.sandbox !== false;
  const searchPath = around.env.PATH ?? '';
  if (sandboxed && !findSandbox(searchPath)) throw noSandbox();
  checkVariables(spec.env);
  guard?.command(String(argv[0]), spec.env);
  const { identity: variables, ...environment } = resolveVariables(spec.env, around.env);
  const timeoutMs = timeoutOf(spec.meter ? { timeout: DEFAULT_METERED_TIMEOUT, ...spec } : spec);
  const limits = limitsOf(spec, guard === undefined);

  const declared = [...(spec.mounts ?? []), ...((typeof spec.sandbox === 'object' && spec.sandbox.mounts) || [])];
  const mountNames = [...declared, ...installationAround(String(argv[0]), folder)];
  const mounts = mountNames.map((name) => findMount(name, folder));
  const own = [spec.files].flat().flatMap((layer) => (isRecord(layer) ? Object.keys(layer) : []));
  const isOwn = (word: string): boolean => own.some((path) => join(path) === join(word));
  const words = argv.map((word) => splitOption(String(word))[1]).map((word) => (isOwn(word) ? '' : word));
  const { code, named } = findCode(words, spec.sources, { folder, mounts, sandboxed });
  for (const path of [...mounts, ...Object.keys(code), ...Object.values(named)]) guard?.path(path);

  const data = mounts.map((path, index) => {
    const name = mountNames[index] as string;
    return isAbsolute(name) && isInsideAny(path, SYSTEM_FOLDERS) ? basename(name) : around.digestOfMount(name, path);
  });
  const copies = sandboxed ? Object.keys(code) : [];
  const sources = copies.map((path) => [relative(folder, path), around.digestOfCopy(path)]);
  const fingerprint = sandboxed
    ? undefined
    : around.fingerprint({ words, sources: spec.sources, passed: valuesAmong(environment.env) });
  const version = spec.meter || spec.workspace ? programVersion(String(argv[0]), searchPath) : undefined;
  const settings = digest(JSON.stringify({ sandboxed, timeoutMs, limits, variables, data, sources, version }));
  return {
    identity: withCode(settings, fingerprint),
    fingerprint,
    sandboxed,
    mounts,
    ...environment,
    timeoutMs,
    limits,
    folder,
    searchPath,
    code,
    named,
  };
}

export function timeoutOf(spec: Pick<ConfinementSpec, 'timeout'>): number {
  const timeoutMs = parseDuration(spec.timeout ?? DEFAULT_TIMEOUT);
  if (timeoutMs > 0 && timeoutMs <= LONGEST_TIMEOUT_MS) return timeoutMs;
  throw new ValueError('`timeout` must be above 0 and at most 24h.', undefined, 'timeout');
}

function limitsOf({ sandbox }: ConfinementSpec, isTrusted: boolean): Limits {
  const { memory_mb: memoryMb = DEFAULT_LIMITS.memoryMb, processes = DEFAULT_LIMITS.processes } =
    typeof sandbox === 'object' ? sandbox : {};
  if (!isTrusted && (memoryMb > DEFAULT_LIMITS.memoryMb || processes > DEFAULT_LIMITS.processes))
    throw new ValueError('the base would raise the sandbox’s limits', 'Pass --trust-base if you trust it.', 'sandbox');
  return { memoryMb, processes };
}

function noSandbox(): ValueError {
  const install =
    process.platform === 'linux'
      ? 'Install bubblewrap (`apt install bubblewrap` or `dnf install bubblewrap`)'
      : 'Run under Linux (WSL 2 or a container) with bubblewrap installed';
  return new ValueError(
    'There is no sandbox on this machine to run the command in.',
    `${install}, or say \`sandbox: false\` to run it with all your rights.`,
  );
}

function findMount(name: string, folder: string): string {
  // Packages are looked for as Node does, in the folders above too.
  const places = name === 'node_modules' ? ancestors(folder) : [folder];
  const path = places.map((place) => resolve(place, name)).find((candidate) => statOf(candidate)?.isDirectory());
  if (path) return path;
  const fix = name === 'node_modules' ? 'Run `npm install` first.' : `It is relative to ${folder}.`;
  throw new ValueError(`\`mounts\` has \`${name}\`, which is not a folder.`, fix, name);
}

/** Whether a folder holds installed software, which no commit has. */
export function isInstallation(name: string, folder: string): boolean {
  return isAbsolute(name) || basename(name) === 'node_modules' || existsSync(resolve(folder, name, 'pyvenv.cfg'));
}

/** A program such as `.venv/bin/python` or `node_modules/.bin/tsc` works only inside the folder that it came with. */
function installationAround(program: string, folder: string): string[] {
  const name = dirname(dirname(program));
  const isInstalled = !isAbsolute(program) && name !== '.' && isInstallation(name, folder);
  return isInstalled && existsSync(resolve(folder, program)) ? [name] : [];
}
