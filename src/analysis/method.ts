// How a report judges its gaps. It has one method, so that a gap gets the same verdict wherever it is shown.
import { type Contrast, differenceOf, scopeFor, signOf, type VerdictScope } from '../stats/interval.ts';
import { type Levels, levelsFor } from '../stats/levels.ts';
import { SPENDS, type Weights } from './composite.ts';
import type { Figures } from './harness-trials.ts';

export interface Method {
  cases: number;
  /** How many pairs of harnesses share the chance of a false verdict. */
  comparisons: number;
  scope: VerdictScope;
  /** The spec set the scope, so more cases would not change it. */
  isScopeFixed: boolean;
  weights: Weights;
}

export type SeriesName = Exclude<keyof Figures, 'snapshots'>;

export interface Gap {
  contrast: Contrast;
  /** The level of both its interval and its verdict, so that the two agree. */
  alpha: number;
  /** 1 where the first side is clearly better, −1 where it is clearly worse, and otherwise 0. */
  lead: number;
}

export function methodFor(
  cases: number,
  comparisons: number,
  specScope: VerdictScope | undefined,
  weights: Weights,
): Method {
  return { cases, comparisons, scope: scopeFor(cases, specScope), isScopeFixed: !!specScope, weights };
}

export const levelsOf = ({ cases, scope, comparisons }: Method): Levels => levelsFor(cases, scope, comparisons);

/** `first` minus `second`. Undefined where the figure is unknown, or they share no scored case. */
export function gapIn(figure: SeriesName, first: Figures, second: Figures, method: Method): Gap | undefined {
  const [own, other] = [first[figure], second[figure]];
  const contrast = own && other && differenceOf(own, other, method.scope);
  if (!contrast) return undefined;
  const isSpend = figure !== 'quality' && figure !== 'composite';
  const at = (alpha: number): Gap => ({ contrast, alpha, lead: signOf(contrast, alpha) * (isSpend ? -1 : 1) });
  const { alpha, strictAlpha } = levelsOf(method);
  const gap = at(isSpend ? strictAlpha : alpha);
  if (figure !== 'composite' || !gap.lead) return gap;

  // The composite would be a second chance to win by luck, so a narrow lead in it must also show in one of its parts.
  const strict = at(strictAlpha);
  const showsIn = (part: keyof Weights): boolean =>
    method.weights[part] > 0 && gapIn(part, first, second, method)?.lead === gap.lead;
  return strict.lead || showsIn('quality') || SPENDS.some(showsIn) ? gap : strict;
}
