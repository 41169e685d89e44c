import { dirname, resolve } from 'node:path';
import { projectAround } from '../../fingerprint/root.ts';
import { SOURCE_FILE } from '../../fingerprint/sources.ts';
import { variableFilesIn } from '../../fingerprint/variables.ts';
import { isRecord } from '../../language/json.ts';
import type { Variant } from '../../plan/plan.ts';
import { stepsOf } from '../../plan/queries.ts';
import { indexIn } from '../../system/bytes.ts';
import { credentialsAmong, isOrdinaryWord, keysIn, secretsIn } from '../../system/credentials.ts';
import { ancestors, isInside } from '../../system/paths.ts';
import { SHORTEST_SECRET } from '../../system/redact.ts';
import type { Compilation } from './context.ts';

/** The credentials that are written in an `extra` or an argument list, at any depth. */
function writtenIn(value: unknown): string[] {
  if (Array.isArray(value))
    return [
      ...keysIn(
        value.filter((word) => typeof word === 'string'),
        {},
      ),
      ...value.flatMap(writtenIn),
    ];
  if (!isRecord(value)) return [];
  return Object.entries(value).flatMap(([key, inner]) =>
    key === 'extra' ? credentialsAmong(inner, []) : writtenIn(inner),
  );
}

/** The current folder, and those of the spec and its scripts, up to the top of their projects. */
function foldersAround({ specFolder, read }: Compilation['files']): string[] {
  const scripts = [...read.keys()].filter((name) => SOURCE_FILE.test(name));
  const folders = new Set([process.cwd(), specFolder, ...scripts.map((name) => dirname(resolve(specFolder, name)))]);
  return [...folders].flatMap((folder) => {
    const project = projectAround(folder);
    return ancestors(folder).filter((above) => isInside(above, project));
  });
}

/** The values that must be in no store or output, and those that no provider may be sent. Call it before the snapshot takes the files. */
export function secretsOf(
  written: Record<string, unknown>,
  variants: Variant[],
  { files, models, tools, confinements, unconfined }: Compilation,
): { hidden: string[]; unsent: string[] } {
  const holders = [...models.values(), ...tools.values(), ...confinements.values()];
  // Here `vars` are filled in.
  const compiled = variants.flatMap(({ graph }) =>
    stepsOf(graph).map((step) =>
      'overrides' in step ? step.overrides.fixed?.value : step.kind === 'run' && step.argv.fixed?.value,
    ),
  );
  const inSteps = writtenIn([written.harnesses, written.rubric, written.rubrics, compiled]).filter(
    (text) => !text.includes('{{'),
  );
  // Any variable can reach an output, since the user's code can read `.env`. With no such code, a word is a coincidence.
  const runsCode = unconfined.size > 0 || [...models.values()].some(({ agent }) => agent);
  const inVariables = [files.env, ...(runsCode ? variableFilesIn(foldersAround(files)) : [])].flatMap(secretsIn);
  const all = [
    ...holders.flatMap((holder) => holder.secrets),
    ...inSteps,
    ...inVariables.filter((value) => runsCode || !isOrdinaryWord(value)),
  ];

  const isInSpec = (value: string): boolean =>
    inVariables.includes(value) && [...files.read.values()].some((bytes) => indexIn(bytes, Buffer.from(value)) >= 0);
  const sentToApis = [...inSteps, ...[...models.values()].flatMap((model) => (model.agent ? [] : model.secrets))];
  // With `POSTGRES_PASSWORD=postgres` and a case whose answer is `postgres`, marks would only give the password away.
  const isPublic = (value: string): boolean => isOrdinaryWord(value) && !sentToApis.includes(value) && isInSpec(value);
  const hidden = [...new Set(all)].filter((value) => value.length >= SHORTEST_SECRET && !isPublic(value));
  // A word, or a value that a case or prompt holds, may be what the model is asked about.
  return { hidden, unsent: hidden.filter((value) => !isOrdinaryWord(value) && !isInSpec(value)) };
}
