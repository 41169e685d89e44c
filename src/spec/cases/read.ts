import { extname } from 'node:path';
import { type Position, type Problem, UsageError } from '../../errors.ts';
import { CaseBuilder, type CaseHooks } from './build.ts';
import { Columns, type DatasetOptions } from './columns.ts';
import { readJson } from './json.ts';
import { CaseList } from './list.ts';
import { PackedCases } from './packed.ts';
import { needlessPath } from './path.ts';
import { LIMITS, type Row, type RowSink, sendRecord, tooLarge } from './row.ts';

export type { CaseHooks } from './build.ts';
export type { CaseFilter, CaseList } from './list.ts';

/** A dataset file under the name that the user knows, or a list in the spec, whose `file://` values are already read. */
export type CaseSource = { file: string; bytes: Uint8Array } | { rows: unknown[]; at(index: number): Position };

/** Reads a dataset once, a row at a time. Throws one UsageError with its first problems. */
export async function readCases(source: CaseSource, options: DatasetOptions, hooks: CaseHooks): Promise<CaseList> {
  const start: Position = 'file' in source ? { file: source.file } : source.at(0);
  const columns = new Columns(options);
  const builder = new CaseBuilder(hooks, 'file' in source && options.resolve === true);
  const packed = new PackedCases();
  const problems: Problem[] = [];

  const problem = (found: Problem): void => {
    if (problems.length < LIMITS.problems) problems.push(found);
    else
      throw new UsageError({ message: 'More problems follow from here on.', at: { ...start, line: found.at?.line } });
  };
  const row = (found: Row): void => {
    const roles = columns.rolesOf(found);
    try {
      const item = builder.build(found, roles);
      packed.add(item);
      hooks.seen(item);
    } catch (error) {
      problemsOf(error).forEach(problem);
    }
    if (packed.length > LIMITS.cases) throw tooLarge(`There are over ${LIMITS.cases} cases`, found.at());
    if (packed.characters > 2 * LIMITS.fileBytes) {
      throw tooLarge(`Written out, the cases are over ${(2 * LIMITS.fileBytes) >> 20} MB`, found.at());
    }
  };

  try {
    await readRows(source, options.path, { row, problem });
    if (packed.length > 0) problems.push(...columns.unmatched(start.file));
  } catch (error) {
    problems.push(...problemsOf(error));
  }
  if (problems.length > 0) throw new UsageError(problems);
  if (packed.length === 0) {
    const fix = 'Add at least one. A table needs a header row, then a row for each case.';
    throw new UsageError({ message: 'There are no cases here.', fix, at: start });
  }
  return listOf(packed);
}

/** Apart from `readCases`, whose closures would keep the file's bytes alive. */
function listOf(packed: PackedCases): CaseList {
  return new CaseList(packed.length, (index) => packed.at(index));
}

function problemsOf(error: unknown): Problem[] {
  if (error instanceof UsageError) return error.problems;
  throw error;
}

async function readRows(source: CaseSource, path: string | undefined, sink: RowSink): Promise<void> {
  if ('rows' in source) {
    if (path !== undefined) throw needlessPath(source.at(0).file);
    for (const [index, record] of source.rows.entries()) sendRecord(sink, record, () => source.at(index));
    return;
  }
  const { file, bytes } = source;
  if (bytes.length > LIMITS.fileBytes) throw tooLarge(`This file is over ${LIMITS.fileBytes >> 20} MB`, { file });
  const extension = extname(file).toLowerCase();
  switch (extension) {
    case '.csv':
    case '.tsv':
    case '.tab':
    case '.txt':
      if (path !== undefined) throw needlessPath(file);
      return (await import('./table.ts')).readTable(file, bytes, extension === '.csv' ? ',' : '\t', sink);
    case '.json':
    case '.jsonl':
    case '.ndjson':
      return readJson(file, bytes, path, sink);
    case '.yaml':
    case '.yml':
      return (await import('./yaml.ts')).readYaml(file, bytes, path, sink);
    default:
      throw new UsageError({
        message: `Cases cannot be read from a file ${extension ? `that ends in ${extension}` : 'with no extension'}.`,
        fix: 'Save them as .csv, .tsv, .jsonl, .json or .yaml (in Excel: Save As, "CSV UTF-8").',
        at: { file },
      });
  }
}
