import { readFileSync } from 'node:fs';
import { extname, isAbsolute, relative, resolve } from 'node:path';
import { withVersion } from '../fingerprint/changes.ts';
import { valuesAmong } from '../fingerprint/variables.ts';
import type { Model, ModelId } from '../models/types.ts';
import type { Agent } from '../models/user-code.ts';
import type { ModelSpec } from '../shape/model.ts';
import type { Surroundings } from '../shape/surroundings.ts';
import { credentialsIn, isCredentialVariable, isTooShortForKey, keysIn, secretsIn } from '../system/credentials.ts';
import type { Environment } from '../system/environment.ts';
import { ValueError } from '../system/errors.ts';
import { digest } from '../system/hash.ts';
import { isProgram, withSlashes } from '../system/paths.ts';
import { redact } from '../system/redact.ts';
import { existingFile, liveAgentOf } from './entry.ts';

/** What a program needs to find its interpreter, its packages and a place for temporary files. */
const BASIC_VARIABLES = ['PATH', 'HOME', 'LANG', 'TMPDIR', 'SystemRoot'];

/** These tell which Python is on PATH. */
const ACTIVATION_VARIABLES = ['VIRTUAL_ENV', 'CONDA_PREFIX'];

const INTERPRETERS: Record<string, string> = {
  '.py': 'python3',
  '.js': process.execPath,
  '.mjs': process.execPath,
  '.cjs': process.execPath,
  '.sh': 'sh',
};

function pick(env: Environment, names: string[]): Record<string, string> {
  return Object.fromEntries(names.flatMap((name) => (env[name] === undefined ? [] : [[name, env[name]]])));
}

export function commandOf(script: string, folder: string): Agent['command'] {
  const path = existingFile(script, folder, ', or an argument list in `command`');
  const interpreter = INTERPRETERS[extname(path)];
  const runsAlone = isProgram(path) && (!interpreter || readFileSync(path, 'latin1').startsWith('#!'));
  if (runsAlone) return [path];
  if (interpreter) return [interpreter, path];
  throw new ValueError(`\`${script}\` is not executable.`, 'Run `chmod +x` on it, or give a `command`.', 'id');
}

export function resolveAgent(
  { provider, model }: ModelId,
  spec: ModelSpec,
  around: Surroundings,
): Pick<Model, 'identity' | 'fingerprint' | 'secrets' | 'missingKey' | 'agent' | 'keepsState'> {
  const given = spec.command?.map(String) as Agent['command'] | undefined;
  const live = provider === 'exec' ? undefined : liveAgentOf({ provider, model }, given, around);
  const seesAll = live !== undefined && !spec.env;
  const env = pick(around.env, seesAll ? Object.keys(around.env) : [...BASIC_VARIABLES, ...(spec.env ?? [])]);
  const inCommand = keysIn(given ?? [], around.env);
  const secrets = [...new Set([...credentialsIn(env), ...inCommand])];

  // A variable such as AGENT_MODEL decides the replies as much as the code does.
  const isKey = (name: string): boolean => isCredentialVariable(name) && !isTooShortForKey(env[name]);
  const settings = (spec.env ?? []).filter((name) => !isKey(name) && !BASIC_VARIABLES.includes(name));
  if (provider === 'python' && seesAll)
    settings.push('PYTHONPATH', ...(isAbsolute(live.start.command[0]) ? [] : ACTIVATION_VARIABLES));
  const setup = redact(JSON.stringify([given ?? [], pick(env, settings.toSorted())]), secrets);
  const words = live ? [live.file, ...(given ?? [])] : (given ?? [model]);
  const code = {
    words,
    sources: spec.sources,
    env: seesAll ? around.env : undefined,
    passed: valuesAmong(env, spec.env ?? []),
  };
  const fingerprint = around.fingerprint(code);
  // Copies of one script in two folders may read different data.
  const name = given && !live ? model : withSlashes(relative(around.folder, resolve(around.folder, model)));
  const missingKey = spec.env?.find((name) => isCredentialVariable(name) && !env[name]);
  return {
    agent: { ...(live?.start ?? { command: given ?? commandOf(model, around.folder), folder: around.folder }), env },
    identity: withVersion(`${provider}:${name} code=${fingerprint.digest} setup=${digest(setup)}`, spec),
    fingerprint,
    keepsState: true,
    // A password inside a value such as DATABASE_URL is hidden too, but stays in the setup's digest.
    secrets: [...new Set([...secrets, ...secretsIn(env)])],
    ...(missingKey && { missingKey }),
  };
}
