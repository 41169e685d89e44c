import { sameModel } from '../../../models/same-model.ts';
import type { Model } from '../../../models/types.ts';
import type { Scoring, Variant } from '../../../plan/plan.ts';
import { isJudged, isLogged, writersOf } from '../../../plan/queries.ts';
import type { Criterion, Rubric } from '../../../plan/rubric.ts';
import type { RubricSpec } from '../../../shape/rubric.ts';
import { digest } from '../../../system/hash.ts';
import { folded } from '../../../text/folded.ts';
import { suggest } from '../../../text/suggest.ts';
import type { Site } from '../../source/site.ts';
import { type Compilation, rootContext } from '../context.ts';
import type { Dataset } from '../dataset.ts';

import { shownColumns } from '../shown-columns.ts';
import { outlineOfConduct } from './conduct.ts';
import { compileRubric, namedRubric } from './rubric.ts';

function compileRubrics(dataset: Dataset | undefined, compilation: Compilation): Map<string, Rubric> {
  const { spec, problems, columns } = compilation;
  const sites = new Map<string, Site<RubricSpec>>(dataset?.rubrics);
  const own = spec.at('rubric');
  const fallback = own.value === undefined ? undefined : problems.attempt(own, () => namedRubric(own, spec));
  if (fallback) sites.set('', fallback);
  if (own.value === undefined && columns?.rubrics.has('') && !problems.damaged.has(spec.value)) {
    const whose =
      columns.rubrics.size > 1
        ? `the case \`${columns.rubrics.get('')}\` has no rubric, and nor has the spec`
        : 'this file needs `rubric`';
    problems.add(
      spec.position(),
      whose,
      'For example: rubric: { criteria: { right: { type: contains, value: "{{gold}}" } } }',
    );
  }

  const vars = spec.value.vars ?? {};
  const outline = {
    case: columns?.all ?? null,
    gold: columns?.gold ?? null,
    vars,
    spend: { latency_ms: 0, cost: 0, tokens: 0, calls: 0 },
    ...outlineOfConduct(compilation),
  };
  const rubrics = new Map<string, Rubric>();
  for (const [key, site] of sites) {
    const context = { ...rootContext(compilation, outline, vars), scoring: true, conditional: sites.size > 1 };
    const rubric = problems.attempt(site, () => compileRubric(site, context));
    if (rubric && columns?.rubrics.has(key)) rubrics.set(key, rubric);
    const bare = columns?.withoutGold.get(key);
    const needsGold = context.reads.some(
      ({ path, guarded }) => path[0] === 'gold' && (!guarded || columns?.gold === undefined),
    );
    if (bare !== undefined && needsGold) {
      const message =
        columns?.gold === undefined
          ? 'this rubric reads `gold`, but no case has one'
          : `this rubric reads \`gold\`, but the case \`${bare}\` has none`;
      problems.add(
        site.position('{{gold'),
        message,
        'Give each case a `gold`, or name its column: cases: { from: file://…, gold: COLUMN }.',
      );
    }
  }
  return rubrics;
}

function resolveJudges(variants: Variant[], { spec, problems, models, judges }: Compilation): Model[] {
  const declared = Object.keys(spec.value.models ?? {});
  const writers = new Set(variants.flatMap(writersOf));
  for (const [index, name] of judges.entries()) {
    if (!declared.includes(name)) {
      if (spec.value.judge?.models)
        problems.add(
          spec.at('judge').at('models').at(index).position(),
          `there is no model \`${name}\``,
          suggest(name, declared),
        );
      else
        problems.add(
          spec.at('models').keyPosition(),
          'the rubric has judged criteria, but there is no model `judge`',
          'Add one under `models` that no harness uses.',
        );
    }
    const judge = models.get(name);
    const writer = judge && !spec.value.judge?.allow_self && [...writers].find((other) => sameModel(other, judge));
    if (writer) {
      const fix = 'A model overrates its own work. Choose another judge, or say judge: { allow_self: true }.';
      problems.add(
        spec.at('models').at(name).position(),
        `the judge is the same model as \`${writer.name}\` (${writer.id}), which a harness uses`,
        fix,
      );
    }
  }
  return judges.flatMap((name) => models.get(name) ?? []);
}

/** The columns that hold a variant's outputs, where those were written elsewhere, such as in production. */
function loggedColumnsOf(variant: Variant): string[] {
  const { output } = variant.graph;
  if (!isLogged(variant) || Array.isArray(output)) return [];
  return output.references.flatMap(({ path: [root, name] }) =>
    root === 'case' && typeof name === 'string' ? name : [],
  );
}

export function compileScoring(
  dataset: Dataset | undefined,
  variants: Variant[],
  baseline: string | undefined,
  compilation: Compilation,
): Scoring {
  const rubrics = compileRubrics(dataset, compilation);
  const judges = [...rubrics.values()].some(isJudged) ? resolveJudges(variants, compilation) : [];
  const timeouts = variants.flatMap(({ gates }) => gates?.timeoutMs ?? []);
  const deadlineMs = timeouts.length > 0 ? Math.min(...timeouts) : undefined;
  const has = (wanted: Criterion['type']): boolean =>
    [...rubrics.values()].some(({ criteria }) => criteria.some(({ type }) => type === wanted));
  const opponent = has('pairwise') ? variants.find(({ info }) => info.id === baseline) : undefined;
  const logged = variants.flatMap(loggedColumnsOf).map(folded).sort();
  const parts = [
    [...rubrics].map(([key, rubric]) => key + rubric.fingerprint).sort(),
    judges.map(({ identity, sampling }) => [identity, sampling]),
    has('decision') && deadlineMs,
    ...(opponent ? [opponent.info.fingerprint] : []),
    ...(judges.length > 0 ? logged : []),
  ];
  return {
    rubrics,
    vars: compilation.spec.value.vars ?? {},
    judges,
    opponent,
    loggedColumns: new Set(logged),
    shownColumns: dataset && shownColumns(dataset, [...rubrics.values()], logged),
    attachments: compilation.attacher,
    deadlineMs,
    fingerprint: digest(JSON.stringify(parts)),
  };
}
