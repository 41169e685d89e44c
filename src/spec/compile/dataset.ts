import { dirname } from 'node:path';
import { validateRubric } from '#spec-validator';
import type { CaseHooks } from '../../datasets/build.ts';
import type { CaseSource } from '../../datasets/formats.ts';
import { DATASET_LIMITS } from '../../datasets/limits.ts';
import type { CaseList } from '../../datasets/list.ts';
import { readCases } from '../../datasets/read.ts';
import { isRecord, type Json } from '../../language/json.ts';
import type { DatasetSpec } from '../../shape/dataset.ts';
import type { RubricSpec } from '../../shape/rubric.ts';
import { type Position, UsageError, ValueError } from '../../system/errors.ts';
import { digest } from '../../system/hash.ts';
import { showPath } from '../source/files.ts';
import { FILE_PREFIX, pathOf, type YamlReader } from '../source/reader.ts';
import { originOf, Site } from '../source/site.ts';
import { validate } from '../source/validate.ts';
import { DatasetColumns } from './columns.ts';
import type { Compilation } from './context.ts';
import { namedRubric } from './scoring/rubric.ts';

export interface Dataset {
  cases: CaseList;
  columns: DatasetColumns;
  /** The spec's `show`. */
  shown: string[];
  /** That of its file, or for cases in a spec, of the spec. */
  folder: string;
  /** The rubrics that cases bring or name, by `Case.rubric`. */
  rubrics: Map<string, Site<RubricSpec>>;
}

/** Runs `work`, and gives a ValueError the place of the case that caused it. */
function atCase<T>(position: () => Position, work: () => T): T {
  try {
    return work();
  } catch (error) {
    throw error instanceof ValueError
      ? new UsageError({ at: position(), message: error.message, fix: error.fix })
      : error;
  }
}

function runsCode(rubric: Json): boolean {
  const criteria = isRecord(rubric) && isRecord(rubric.criteria) ? Object.values(rubric.criteria) : [];
  return criteria.some((criterion) => isRecord(criterion) && /^(not-)?(javascript|run)$/.test(String(criterion.type)));
}

export async function loadDataset(
  reader: YamlReader,
  { spec, files, problems }: Compilation,
): Promise<Dataset | undefined> {
  const given: Site = spec.at('cases');
  const options = (isRecord(given.value) ? given.value : {}) as DatasetSpec;
  const from = isRecord(given.value) ? given.at('from') : given;
  if (from.value === undefined) return undefined;
  const columns = new DatasetColumns();
  const rubrics: Dataset['rubrics'] = new Map();
  let folder = from.origin.file.folder;

  const open = (): CaseSource => {
    if (Array.isArray(from.value)) return { rows: from.value, at: (index) => from.at(index).position() };
    const reference = String(from.value);
    if (!reference.startsWith(FILE_PREFIX))
      throw new ValueError('`cases` is a list, or a `file://`', `Write ${FILE_PREFIX}${reference}`);
    const path = pathOf(reference, folder);
    folder = dirname(path);
    files.notePart(path);
    return { file: showPath(path), bytes: files.bytes(path, DATASET_LIMITS.fileBytes) };
  };

  const ownRubric = (value: Json, position: () => Position): string => {
    const key = typeof value === 'string' ? value : `#${digest(JSON.stringify(value))}`;
    if (rubrics.has(key)) return key;
    if (runsCode(value) && !Array.isArray(from.value) && !options.resolve) {
      throw new ValueError(
        'this case’s rubric would run code',
        'If you trust the dataset, write cases: { from: file://…, resolve: true }.',
      );
    }
    const at = position();
    // A row of a dataset has a place, but its parts have none.
    const file = { shown: at.file, folder, text: '\n'.repeat((at.line ?? 1) - 1) + (at.source ?? '') };
    const origin = (isRecord(value) && originOf(value, 'criteria')) || {
      file,
      start: (at.line ?? 1) - 1,
      end: file.text.length,
    };
    const site = namedRubric(new Site(value, origin), spec);
    if (typeof value !== 'string') validate(site, validateRubric, problems);
    rubrics.set(key, site);
    return key;
  };

  const hooks: CaseHooks = {
    resolve: (reference, at) =>
      atCase(
        () => at,
        () => {
          files.notePart(pathOf(reference, folder));
          return reader.follow(reference, folder).value as Json;
        },
      ),
    rubric: (value, position) => atCase(position, () => ownRubric(value, position)),
    seen: (item) => columns.see(item),
  };
  try {
    return { cases: await readCases(open(), options, hooks), columns, shown: options.show ?? [], folder, rubrics };
  } catch (error) {
    problems.note(from, error);
    return undefined;
  }
}
