// Tests in a CSV file or a workbook: variables, and columns such as `__expected`.
import { pagesOf } from '../../datasets/formats.ts';
import type { Row } from '../../datasets/row.ts';
import { asText } from '../../language/json.ts';
import { showPath } from '../../spec/source/files.ts';
import { UsageError } from '../../system/errors.ts';
import { ASSERTION_TYPES } from './assertions.ts';
import { type Fields, isCode, type PromptfooConfig } from './source.ts';

const SHORT_FORMS: Record<string, string> = { fn: 'javascript', eval: 'javascript', grade: 'llm-rubric' };
/** In a table, these have a threshold even where none is written. */
const USUAL_THRESHOLD = /^(answer-relevance|context-\w+|cost|latency|levenshtein|rouge-\w)$/;

/** `contains: Paris`, `similar(0.9): Paris`, or a plain text that the output must equal. */
function assertionIn(cell: string): Fields {
  if (cell.startsWith('file://') && isCode(cell))
    return { type: /\.py(:|$)/.test(cell) ? 'python' : 'javascript', value: cell };
  const [, not = '', written = '', given, value] = /^(not-)?([a-z0-9-]+)(?:\(([\d.]+)\))?(?::(.*))?$/s.exec(cell) ?? [];
  const type = value !== undefined && Object.hasOwn(SHORT_FORMS, written) ? (SHORT_FORMS[written] as string) : written;
  if (!ASSERTION_TYPES.has(type)) return { type: 'equals', value: cell };
  const usual = type === 'similar' ? 0.8 : USUAL_THRESHOLD.test(type) ? 0.75 : undefined;
  return { type: not + type, value: value?.trim(), threshold: given ? Number(given) : usual };
}

function testIn({ names, values, at }: Row, source: PromptfooConfig): Fields {
  const [vars, options, metadata, test]: [Fields, Fields, Fields, Fields] = [{}, {}, {}, {}];
  const assert: Fields[] = [];
  const cells = names.map((name, index) => [name.trim(), asText(values[index])] as const);
  for (const [name, cell] of cells) {
    const key = name.toLowerCase();
    if (!/^__(expected|prefix|suffix|description|provideroutput|metric|threshold|metadata|config)/.test(key))
      vars[name] = cell;
    else if (!cell.trim()) continue;
    else if (key.startsWith('__expected')) assert.push(assertionIn(cell.trim()));
    else if (key === '__prefix' || key === '__suffix') options[key.slice(2)] = cell;
    else if (key.startsWith('__metadata:'))
      metadata[name.slice(11).replace('[]', '')] = name.endsWith('[]') ? cell.split(/\s*,\s*/) : cell;
    else if (key === '__description' || key === '__provideroutput')
      test[key === '__description' ? 'description' : 'providerOutput'] = cell;
    else if (key === '__threshold') test.threshold = Number(cell.replace(',', '.'));
  }
  for (const [name, cell] of cells.filter(([, text]) => text.trim())) {
    if (name.toLowerCase() === '__metric') for (const assertion of assert) assertion.metric = cell;
    const position = /^__config:__expected(\d*):threshold$/i.exec(name);
    if (position)
      Object.assign(assert[Number(position[1] || 1) - 1] ?? {}, { threshold: Number(cell.replace(',', '.')) });
  }
  const { file, line } = at();
  return source.place({ ...test, vars, assert, options, metadata }, { file, line });
}

export async function readTable(
  path: string,
  sheet: string | undefined,
  source: PromptfooConfig,
  take: (test: Fields) => void,
): Promise<void> {
  for (const page of await pagesOf({ file: showPath(path), bytes: source.bytes(path) }, { sheet })) {
    page({
      row: (row) => take(testIn(row, source)),
      problem(problem) {
        throw new UsageError(problem);
      },
    });
  }
}
