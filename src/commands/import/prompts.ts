// The config's `prompts`, read from wherever they are.
import { basename, extname, relative } from 'node:path';
import { isRecord, parseJson } from '../../language/json.ts';
import { type Position, ValueError } from '../../system/errors.ts';
import { type Fields, fieldsOf, isCode, isFileReference, listOf, type PromptfooConfig, pathIn } from './source.ts';

export interface Prompt {
  /** What its harness is named after. */
  title?: string;
  /** What a test's or a provider's `prompts` can call it. */
  labels: string[];
  text?: string;
  /** In place of `text`: a function that writes the prompt. */
  code?: string;
  config: Fields;
  at: Position;
}

const PATH = /^[^\n{]*\.(txt|md|j2|jsonl?|ya?ml|csv|py|[cm]?[jt]s)(:[\w$.]+)?$|^[^\s{]+\/\*+$/;

function textsIn(path: string, source: PromptfooConfig): string[] {
  const extension = extname(path).toLowerCase();
  const text = source.text(path);
  if (extension === '.txt')
    return text
      .split(/^[ \t]*---[ \t]*$/m)
      .map((part) => part.trim())
      .filter(Boolean);
  if (extension === '.jsonl') return text.split('\n').filter((line) => line.trim());
  if (extension === '.md' || extension === '.j2') return [text];
  if (!/json|ya?ml/.test(extension)) throw new ValueError(`Prompts in a \`${extension}\` file cannot be carried over.`);
  // With a tag outside quotes, the file is data only once it is filled in.
  if (extension === '.json' ? parseJson(text) === undefined : /^\s*\{%|:\s+\{\{/m.test(text)) return [text];
  return [JSON.stringify(source.followAll(source.data(path)))];
}

function read(entry: Fields, at: Position, source: PromptfooConfig): Prompt[] {
  source.loseOthers(entry, ['id', 'raw', 'label', 'display', 'config', 'description'], 'a prompt');
  const raw = entry.raw ?? entry.id;
  if (raw == null) throw new ValueError('This prompt has no `raw` or `id`.');
  const text = typeof raw === 'string' ? raw : JSON.stringify(raw);
  if (/^(exec:|(langfuse|portkey|helicone):\/\/)/.test(text))
    throw new ValueError(`A prompt from \`${text.split(':')[0]}:\` cannot be read.`, 'Save it in a file.');
  const labels = [entry.label ?? entry.display, entry.id].filter((label) => typeof label === 'string');
  const common = { config: source.withSecretsNoted(fieldsOf(entry.config)), at };
  const label = (entry.label ?? entry.display) as string | undefined;
  if (!isFileReference(text) && !PATH.test(text))
    return [
      { ...common, title: label ?? (entry.raw ? (entry.id as string) : undefined), labels: [...labels, text], text },
    ];
  const reference = text.trim();
  if (isCode(reference)) {
    if (reference.endsWith('.py'))
      throw new ValueError('A Python prompt must name its function.', 'Write FILE.py:FUNCTION.');
    const title = label ?? basename(reference).replace(/^.*:|\.\w+$/, '');
    return [{ ...common, title, labels: [...labels, pathIn(reference)], code: source.codeFile(reference) }];
  }
  return source.locateAll(reference).flatMap((path) =>
    textsIn(path, source).map((inFile) => ({
      ...common,
      title: label ?? basename(path, extname(path)),
      labels: [...labels, relative(source.folder, path)],
      text: inFile,
    })),
  );
}

export function readPrompts(config: Fields, source: PromptfooConfig): Prompt[] {
  const given = config.prompts ?? '{{prompt}}';
  const entries: [Fields, Position][] = isRecord(given)
    ? Object.entries(given).map(([raw, label]) => [{ raw, label }, source.at(given, raw)])
    : listOf(given).map((entry, index) => [
        isRecord(entry) ? entry : { raw: entry },
        Array.isArray(given) ? source.at(given, index) : source.at(config, 'prompts'),
      ]);
  return entries.flatMap(([entry, at]) => source.attempt(at, () => read(entry, at, source)) ?? []);
}

/** Whether a `prompts` or `providers` filter lets through the one with these labels. */
export function isAllowed(filter: unknown, labels: string[]): boolean {
  if (!Array.isArray(filter)) return true;
  const matches = (wanted: string, label: string): boolean =>
    label === wanted || label.startsWith(wanted.endsWith('*') ? wanted.slice(0, -1) : `${wanted}:`);
  return filter.some((wanted) => labels.some((label) => matches(String(wanted), label)));
}
