import type { Finding } from '../../engine/trial.ts';
import { digest } from '../../hash.ts';
import { sameModel } from '../../models/resolve.ts';
import type { Model } from '../../models/types.ts';
import { suggest } from '../../suggest.ts';
import type { Rubric, Scoring, Step, Variant, VerifyStep } from '../plan.ts';
import type { RubricSpec } from '../shape.ts';
import type { Site } from '../source/site.ts';
import type { Compilation, Context } from './context.ts';
import type { Dataset } from './dataset.ts';
import { compileRubric, isJudged, namedRubric } from './rubric.ts';
import { stepsOf, writersOf } from './variant.ts';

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
    case: columns ? { ...columns.visible, ...columns.hidden } : null,
    gold: columns?.gold ?? null,
    vars,
  };
  const rubrics = new Map<string, Rubric>();
  for (const [key, site] of sites) {
    const context: Context = {
      compilation,
      outline,
      fixedVars: vars,
      scoring: true,
      conditional: sites.size > 1,
      reads: [],
      uses: [],
    };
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

export function compileScoring(dataset: Dataset | undefined, variants: Variant[], compilation: Compilation): Scoring {
  const rubrics = compileRubrics(dataset, compilation);
  const judges = [...rubrics.values()].some(isJudged) ? resolveJudges(variants, compilation) : [];
  const timeouts = variants.flatMap(({ gates }) => gates?.timeoutMs ?? []);
  const deadlineMs = timeouts.length > 0 ? Math.min(...timeouts) : undefined;
  const decides = [...rubrics.values()].some(({ criteria }) => criteria.some(({ type }) => type === 'decision'));
  const parts = [
    [...rubrics].map(([key, rubric]) => key + rubric.fingerprint).sort(),
    judges.map(({ identity, sampling }) => [identity, sampling]),
    decides && deadlineMs,
  ];
  return {
    rubrics,
    vars: compilation.spec.value.vars ?? {},
    judges,
    deadlineMs,
    fingerprint: digest(JSON.stringify(parts)),
  };
}

/** The ways in which a harness's own verifier can teach to the test. */
export function verifierFindings(variants: Variant[], { rubrics, judges }: Scoring): Finding[] {
  const gist = ({ criteria }: Rubric): string[] =>
    criteria.flatMap((criterion) => (criterion.type === 'judge' && criterion.question.fixed?.value) || []);
  const scoring = [...rubrics.values()];
  const questions = new Set(scoring.flatMap(gist));
  const fingerprints = new Set(scoring.map(({ fingerprint }) => fingerprint));
  const kinds: [string, (step: Step<VerifyStep>) => boolean, string][] = [
    [
      'verifier-uses-rubric',
      ({ rubric }) =>
        fingerprints.has(rubric.fingerprint) ||
        (gist(rubric).length > 0 && gist(rubric).every((question) => questions.has(question))),
      'verifies with the scoring rubric, so it is tuned to the test and its score may not carry over. Give the verifier a rubric of its own.',
    ],
    [
      'verifier-uses-judge',
      ({ candidates }) => candidates.some((model) => judges.some((judge) => sameModel(model, judge))),
      'verifies with the scoring judge, so it learns what that judge likes and its score is flattered. Verify with another model.',
    ],
  ];
  return kinds.flatMap(([code, isSeen, message]) => {
    const found = variants.filter(({ graph }) => stepsOf(graph).some((step) => step.kind === 'verify' && isSeen(step)));
    const names = [...new Set(found.map(({ info }) => info.name))];
    const subject = names.length > 1 ? `Each of ${names.join(', ')}` : names[0];
    return found.length > 0
      ? [{ code, message: `${subject} ${message}`, harnesses: found.map(({ info }) => info.id) }]
      : [];
  });
}
