// Says which of a `run` check's scripts are the user's, so that a syntax error in one is not scored.
import type { OwnTexts } from '../plan/plan.ts';
import type { CommandRequest } from '../sandbox/types.ts';
import type { Subject } from './types.ts';

/** After these options, an interpreter takes a script. */
const TAKES_SCRIPT = /^(?:-[a-z]{0,4}[cep]|--eval|--print)$/;

function textsIn(value: unknown): unknown[] {
  return typeof value === 'object' && value !== null ? Object.values(value).flatMap(textsIn) : [value];
}

/** `own` is for the check's arguments and its files. */
export function scriptsOfVerifier(
  { argv, files }: CommandRequest,
  own: { argv: OwnTexts; files: OwnTexts },
  subject: Subject,
): CommandRequest['scorer'] {
  const ofFiles = [own.files, ...(subject.ownFiles ? [subject.ownFiles] : [])];
  const texts = new Set(
    [own.argv, ...ofFiles].flatMap(({ parts }) => parts.flatMap((part) => textsIn(subject.read(part)))),
  );
  const inline = argv.find((_, index) => TAKES_SCRIPT.test(argv[index - 1] ?? ''));
  return {
    files: Object.keys(files).filter((path) => texts.has(files[path])),
    isGivenFiles: ofFiles.some(({ isAll }) => !isAll),
    ...(inline !== undefined && !texts.has(inline) && { hasModelsScript: true }),
  };
}
