import type { JSX } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import { sumOf } from '../../../../analysis/groups.ts';
import { summarise } from '../../../../analysis/summarise.ts';
import type { Summary } from '../../../../analysis/summary.ts';
import { percent } from '../../../../wording.ts';
import type { RunData } from '../../data.ts';
import { Button, Prose } from '../parts/controls.tsx';
import { useLoad } from '../parts/load.tsx';
import { amend, type Route } from '../route.ts';
import type { PageProps } from '../run.tsx';
import { arrived, source } from '../source.ts';

type Group = 'composite' | 'weight';
type Shares = Record<string, number>;

/** The sliders of a group that were moved, as shares of 1. The address has them as `weight.NAME=40`. */
function moved(route: Route, group: Group, names: string[]): Shares {
  const given = names.map((name) => [name, Number(route[`${group}.${name}`]) / 100] as const);
  return Object.fromEntries(given.filter(([, share]) => share >= 0 && share <= 1));
}

/** Those that were not moved share what is left, as they did before. */
function balanced(own: Shares, set: Shares): Shares {
  const others = Object.entries(own).filter(([name]) => !Object.hasOwn(set, name));
  const left = Math.max(0, 1 - sumOf(Object.values(set), Number));
  const before = sumOf(others, ([, share]) => share);
  return { ...Object.fromEntries(others.map(([name, share]) => [name, before && (share / before) * left])), ...set };
}

function settings({ summary }: RunData, route: Route): Record<Group, Shares> {
  return {
    composite: moved(route, 'composite', Object.keys(summary.composite.weights)),
    weight: moved(
      route,
      'weight',
      summary.criteria.map(({ name }) => name),
    ),
  };
}

const isSet = (shares: Shares): boolean => Object.keys(shares).length > 0;

/** The run's summary under the weights in the address. */
export function useWeighted(run: RunData, route: Route): { summary: Summary; error?: string } {
  const { composite, weight } = settings(run, route);
  const wanted = isSet(composite) || isSet(weight);
  const { value: table, error } = useLoad(
    [run.header.id, wanted],
    async () => (wanted ? source.table(run) : undefined),
    {
      revision: arrived(run),
    },
  );
  const summary = useMemo(() => {
    if (!table) return run.summary;
    const criterionWeights = { ...run.options?.criterionWeights, ...weight };
    return summarise(table, run.footer, {
      ...run.options,
      composite: balanced(run.summary.composite.weights, composite),
      criterionWeights: isSet(criterionWeights) ? criterionWeights : undefined,
    });
  }, [run, table, JSON.stringify([composite, weight])]);
  return { summary, error };
}

function Sliders({ group, shares, set }: { group: Group; shares: [string, number][]; set: Shares }): JSX.Element {
  return (
    <fieldset class="sliders" aria-label={group === 'composite' ? 'Composite weights' : 'Rubric weights'}>
      {shares.map(([name, share]) => (
        <label key={name}>
          <span title={name}>{name}</span>
          <input
            type="range"
            aria-label={`Weight of ${name}`}
            value={Math.round((Object.hasOwn(set, name) ? (set[name] as number) : share) * 100)}
            onInput={(event) => amend({ [`${group}.${name}`]: event.currentTarget.value })}
          />
          <b>{percent(share)}</b>
        </label>
      ))}
    </fieldset>
  );
}

export function Weights({ run, route, summary, error }: PageProps & { summary: Summary; error?: string }): JSX.Element {
  const set = settings(run, route);
  const [rubricShown, showRubric] = useState(isSet(set.weight));
  const priced = summary.harnesses.some(({ cost_usd }) => cost_usd?.mean);
  const parts = Object.entries(summary.composite.weights).filter(([part, share]) => part !== 'cost' || priced || share);
  return (
    <div class="weights">
      <h3>Composite</h3>
      <Sliders group="composite" shares={parts} set={set.composite} />
      {summary.criteria.length > 1 && (
        <Button class="outline small" aria-expanded={rubricShown} onClick={() => showRubric(!rubricShown)}>
          Rubric weights
        </Button>
      )}
      {rubricShown && (
        <>
          <h3>Rubric</h3>
          <Sliders
            group="weight"
            shares={summary.criteria.map(({ name, weight }) => [name, weight])}
            set={set.weight}
          />
          <p class="note">Weights change this page only. Each trial’s own page keeps the score that it got.</p>
        </>
      )}
      {error && (
        <p class="note worse" role="alert">
          <Prose text={error} />
        </p>
      )}
    </div>
  );
}
