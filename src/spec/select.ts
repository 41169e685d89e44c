import type { Plan, Variant } from '../plan/plan.ts';
import { trialCount } from '../plan/queries.ts';
import { UsageError } from '../system/errors.ts';
import { escapeRegExp } from '../system/regexp.ts';
import { suggest } from '../text/suggest.ts';
import { whole } from '../text/wording.ts';
import { LIMITS } from './limits.ts';

export interface Selection {
  /** Names or ids of harnesses, in which `*` stands for anything and `?` for one character. */
  only?: string[];
  cases?: string[];
  tags?: string[];
  limit?: number;
  repeat?: number;
}

/** Brackets are plain text, since ids hold them. */
function globOf(pattern: string): RegExp {
  const escaped = escapeRegExp(pattern.trim());
  return new RegExp(`^${escaped.replace(/(\\\*)+/g, '.*').replaceAll('\\?', '.')}$`);
}

/** A comma outside brackets separates patterns. */
function matching(variants: Variant[], patterns: string[]): Variant[] {
  const chosen = new Set<Variant>();
  for (const pattern of patterns.flatMap((list) => list.split(/,(?![^[]*\])/))) {
    const glob = globOf(pattern);
    const found = variants.filter(({ info }) => glob.test(info.id) || glob.test(info.name));
    if (found.length === 0) {
      const known = new Set(variants.map(({ info }) => (pattern.includes('[') ? info.id : info.name)));
      throw new UsageError({ message: `--only ${pattern} matches no harness`, fix: suggest(pattern, known) });
    }
    for (const variant of found) chosen.add(variant);
  }
  return variants.filter((variant) => chosen.has(variant));
}

/** The part of a plan that a command asks for. Where that leaves out the baseline, the first harness stands in. */
export function select(plan: Plan, { only = [], cases: ids, tags, limit, repeat = plan.repeat }: Selection): Plan {
  const variants = only.length > 0 ? matching(plan.variants, only) : plan.variants;
  const cases = plan.cases.select({ ids, tags, limit });
  const trials = trialCount({ variants, cases, repeat });
  if (trials > LIMITS.trials) {
    throw new UsageError({
      message: `this run has ${whole(trials)} trials; the limit is ${whole(LIMITS.trials)}`,
      fix: 'Narrow it with --only, --limit or --repeat.',
    });
  }
  const kept = new Set(variants.map(({ info }) => info.id));
  const keepsBaseline = kept.has(plan.baseline);
  return {
    ...plan,
    variants,
    cases,
    repeat,
    baseline: keepsBaseline ? plan.baseline : (variants[0] as Variant).info.id,
    band: keepsBaseline ? plan.band : undefined,
    findings: plan.findings.filter(({ harnesses }) => harnesses?.some((id) => kept.has(id)) ?? true),
  };
}
