// Turns each harness, with the matrices and its ablations, into the list of its variants.
import { basename, extname } from 'node:path';
import type { Scope } from '../../language/values.ts';
import type { HarnessSpec } from '../../shape/harness.ts';
import type { SpecFile } from '../../shape/spec.ts';
import { UsageError } from '../../system/errors.ts';
import { redact } from '../../system/redact.ts';
import { suggest } from '../../text/suggest.ts';
import { whole } from '../../text/wording.ts';
import { LIMITS } from '../limits.ts';
import type { Problems } from '../source/problems.ts';
import type { Site } from '../source/site.ts';
import { ablationsOf } from './ablations.ts';

export interface VariantChoice {
  id: string;
  name: string;
  site: Site<HarnessSpec>;
  axes: Record<string, string>;
  /** The values of all axes, and of the spec's alone. */
  values: Scope;
  specValues: Scope;
  ablation?: { label: string; of: string; pieces: Set<string> };
}

type Axis = [name: string, levels: [label: string, value: unknown][]];
/** One level of one axis. */
type Setting = [axis: string, label: string, value: unknown];
/** Leaves out each combination that has all of these labels. */
type Exclusion = [axis: string, label: string][];

/** A value that is short and holds none of the marks of an id is its own label. */
const PLAIN_LABEL = /^[^\n,=[\]]{1,48}$/;

function labelOf(level: Site, index: number): string {
  const { value, origin } = level;
  if (origin.loaded) return basename(origin.loaded.path, extname(origin.loaded.path));
  const isPlain = (typeof value !== 'object' || value === null) && PLAIN_LABEL.test(String(value));
  return isPlain ? String(value) : String(index + 1);
}

function axesOf(matrix: Site, problems: Problems, keys: string[]): Axis[] {
  return matrix.entries<unknown>().map(([name, axis]) => {
    const levels = new Map<string, unknown>();
    for (const [index, [key, level]] of axis.entries<unknown>().entries()) {
      const given = Array.isArray(axis.value) ? labelOf(level, index) : key;
      const label = redact(given, keys) === given ? given : String(index + 1);
      if (levels.has(label))
        problems.add(
          level.position(),
          `\`${name}\` has two levels called \`${label}\``,
          'Remove one, or name them: { label: value }.',
        );
      if (/[,=[\]]/.test(label)) problems.add(level.keyPosition(), 'a label cannot hold , = [ or ]');
      levels.set(label, level.value);
    }
    return [name, [...levels]];
  });
}

function exclusionsOf(exclude: Site, axes: Axis[], problems: Problems): Exclusion[] {
  return exclude.entries<unknown>().map(([, rule]) =>
    rule.entries<unknown>().map(([name, label]): [string, string] => {
      const labels = axes.find(([axis]) => axis === name)?.[1].map(([known]) => known);
      if (!labels)
        problems.add(
          label.keyPosition(),
          `the matrix has no axis \`${name}\``,
          suggest(
            name,
            axes.map(([axis]) => axis),
          ),
        );
      else if (!labels.includes(String(label.value)))
        problems.add(
          label.position(),
          `\`${name}\` has no level \`${label.value}\``,
          suggest(String(label.value), labels),
        );
      return [name, String(label.value)];
    }),
  );
}

function combinationsOf(axes: Axis[]): Setting[][] {
  let combinations: Setting[][] = [[]];
  for (const [axis, levels] of axes)
    combinations = combinations.flatMap((picks) =>
      levels.map(([label, value]): Setting[] => [...picks, [axis, label, value]]),
    );
  return combinations;
}

function excludes(rule: Exclusion, picks: Setting[]): boolean {
  return rule.every(([axis, label]) => picks.some((pick) => pick[0] === axis && pick[1] === label));
}

const idOf = (name: string, parts: string[]): string => (parts.length > 0 ? `${name}[${parts.join(',')}]` : name);

/** A level whose label would show one of `keys` is labelled by its number. */
export function expandSweep(spec: Site<SpecFile>, problems: Problems, keys: string[]): VariantChoice[] {
  const specAxes = axesOf(spec.at('matrix'), problems, keys);
  const harnesses = spec
    .at('harnesses')
    .entries<HarnessSpec>()
    .map(([name, site]) => {
      const own = axesOf(site.at('matrix'), problems, keys);
      const axes = [...specAxes.filter(([axis]) => !own.some(([other]) => other === axis)), ...own];
      return { name, site, axes, ablations: ablationsOf(site, spec.value, problems) };
    });
  const total = harnesses.reduce(
    (sum, { axes, ablations }) => sum + axes.reduce((size, [, levels]) => size * levels.length, 1 + ablations.length),
    0,
  );
  if (total > LIMITS.variants) {
    const at = (harnesses.find(({ site }) => site.value.matrix)?.site.at('matrix') ?? spec.at('matrix')).keyPosition();
    throw new UsageError({
      at,
      message: `this sweep has ${whole(total)} variants; the limit is ${whole(LIMITS.variants)}`,
      fix: 'Use fewer levels, or sweep one axis at a time.',
    });
  }

  const specRules = exclusionsOf(spec.at('exclude'), [...specAxes, ...harnesses.flatMap(({ axes }) => axes)], problems);
  return harnesses.flatMap(({ name, site, axes, ablations }) => {
    const rules = [...specRules, ...exclusionsOf(site.at('exclude'), axes, problems)];
    const combinations = combinationsOf(axes).filter((picks) => !rules.some((rule) => excludes(rule, picks)));
    if (combinations.length === 0) problems.add(site.keyPosition(), `\`exclude\` leaves no variant of \`${name}\``);

    return combinations.flatMap((picks): VariantChoice[] => {
      const parts = picks.map(([axis, label]) => `${axis}=${label}`);
      const values = Object.fromEntries(picks.map(([axis, , value]) => [axis, value]));
      const specValues = Object.fromEntries(specAxes.map(([axis]) => [axis, values[axis]]));
      const intact = {
        id: idOf(name, parts),
        name,
        site,
        axes: Object.fromEntries(picks.map(([axis, label]) => [axis, label])),
        values,
        specValues,
      };
      return [
        intact,
        ...ablations.map(([label, pieces]) => ({
          ...intact,
          id: idOf(name, [...parts, `-${label}`]),
          ablation: { label, of: intact.id, pieces },
        })),
      ];
    });
  });
}

/** The variant that a harness's name or a variant's id stands for: of a name, the first that agrees on shared axes. */
export function findChoice(
  reference: Site<string>,
  choices: VariantChoice[],
  problems: Problems,
  axes: VariantChoice['axes'] = {},
): VariantChoice | undefined {
  const named = choices.filter(({ id, name }) => name === reference.value || id === reference.value);
  if (named.length === 0) {
    const known = new Set(choices.map(({ id, name }) => (reference.value.includes('[') ? id : name)));
    problems.add(reference.position(), `there is no harness \`${reference.value}\``, suggest(reference.value, known));
  }
  return (
    named.find((choice) => Object.entries(choice.axes).every(([axis, label]) => (axes[axis] ?? label) === label)) ??
    named[0]
  );
}
