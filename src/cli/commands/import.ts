import { readFileSync } from 'node:fs';
import type { Command } from 'commander';
import { type Imported, importConfig } from '../../commands/import/import.ts';
import type { Note } from '../../commands/import/source.ts';
import { describeNote } from '../../commands/import/spec-text.ts';
import { loadSpec } from '../../spec/load.ts';
import { variablesIn } from '../../spec/source/environment.ts';
import { UsageError } from '../../system/errors.ts';
import { statOf } from '../../system/paths.ts';
import { counted } from '../../text/wording.ts';
import { EXIT, type Io, tell } from '../io.ts';
import { examples } from '../options.ts';
import { checkOutputs, neededAs, save } from '../output-files.ts';

interface Flags {
  output: string;
  force?: boolean;
}

const usualConfig = (): string =>
  ['yaml', 'yml', 'json'].map((extension) => `promptfooconfig.${extension}`).find((name) => statOf(name)) ??
  'promptfooconfig.yaml';

/** A spec that was imported earlier has probably been edited since. */
function refuseToReplace(files: Imported['files']): void {
  for (const [file, pieces] of files) {
    if (statOf(file)?.isFile() && readFileSync(file, 'utf8') !== pieces.join(''))
      throw new UsageError({
        at: { file },
        message: 'this file is there already, so nothing was written',
        fix: 'Choose another path, or add --force.',
      });
  }
}

/** What `run` would refuse, apart from variables that are not set yet, and the models that their vendors retire. */
async function review(path: string, text: string): Promise<{ fault?: string; retired: string[] }> {
  const unset = variablesIn(text).filter((name) => !text.includes(`\${${name}:-`));
  const standIn = (name: string): string =>
    /URL|ENDPOINT/.test(name) || text.includes(`url: \${${name}}`) ? 'http://127.0.0.1' : '1';
  try {
    const { findings } = await loadSpec(path, { env: Object.fromEntries(unset.map((name) => [name, standIn(name)])) });
    return { retired: findings.filter(({ code }) => code === 'retired-model').map(({ message }) => message) };
  } catch (error) {
    if (error instanceof UsageError) return { fault: error.message, retired: [] };
    throw error;
  }
}

async function importSpec(config: string, { output, force }: Flags, io: Io): Promise<void> {
  if (!/\.ya?ml$/i.test(output))
    throw new UsageError({
      at: { file: output },
      message: 'a spec is a YAML file',
      fix: 'Give `-o` a path that ends in .yaml.',
    });
  const { specs, files, inputs, notes } = await importConfig(config, output);
  checkOutputs([...files.keys()], 'runs', ...inputs.map((input) => neededAs(`a file that ${config} needs`, input)));
  if (!force) refuseToReplace(files);
  for (const [path, pieces] of files) {
    await save(path, pieces);
    const tests = specs.find((spec) => spec.path === path)?.tests;
    tell(io, `wrote  ${path}${tests ? `, with ${counted(tests, 'case')}` : ''}`);
  }
  if (specs.length > 1)
    tell(io, 'The tests are for different prompts or providers, so each set has a spec of its own.');
  const list = (title: string, kind: Note['kind']): boolean => {
    const lines = notes.filter((note) => note.kind === kind).map((note) => `  ${describeNote(note)}`);
    if (lines.length > 0) tell(io, `\n${title}\n${lines.join('\n')}`);
    return lines.length > 0;
  };
  list('Worth knowing:', 'changed');
  let isWhole = !list('Not carried over:', 'lost');
  for (const { path } of specs) {
    const { fault, retired } = await review(path, files.get(path)?.join('') ?? '');
    if (retired.length > 0) tell(io, `\n${retired.join('\n')}`);
    if (fault) tell(io, `\nThe spec needs an edit before it can run:\n${fault}`);
    isWhole &&= !fault;
  }
  tell(io, `\n${isWhole ? 'Every test came over. ' : ''}Next: harnessbench plan ${output}`);
  if (!isWhole) io.exitCode = EXIT.failed;
}

export function define(command: Command, io: Io): void {
  command
    .summary('convert a promptfoo config to a spec')
    .description('convert a promptfoo config to a spec; exits 1 if a part could not be converted')
    .argument('[config]', 'a promptfoo config (default: promptfooconfig.yaml, .yml or .json)')
    .option('-o, --output <file>', 'the spec to write', 'bench.yaml')
    .option('--force', 'replace the files of an earlier import')
    .addHelpText('after', examples('import promptfooconfig.yaml -o bench.yaml'))
    .action((config: string | undefined, flags: Flags) => importSpec(config ?? usualConfig(), flags, io));
}
