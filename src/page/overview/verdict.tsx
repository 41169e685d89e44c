import type { ComponentChildren, JSX } from 'preact';
import type { Estimate, HarnessSummary, Summary } from '../../analysis/summary.ts';
import { anySpends, SPEND_FIGURES, scopeOf, TITLES, type Unit, unitsOf } from '../../report/cells.ts';
import { dollars, whole } from '../../text/wording.ts';
import { Prose, Tile } from '../parts/controls.tsx';
import { between, Mean } from '../parts/figures.tsx';
import { harnessLink, trialsLink } from '../route.ts';

function intervalOf(figure: Estimate | null, write: Unit): string | false {
  if (!figure) return 'unknown';
  const isNarrow = figure.low !== null && figure.high !== null && write(figure.low) === write(figure.high);
  return figure.mean > 0 && !isNarrow && between(figure, write);
}

function priceOfThousand(cost: Estimate | null): string | false {
  return cost ? cost.mean > 0 && `${dollars(cost.mean * 1000)} for 1,000` : 'no price is known';
}

/** A harness's quality, and what a trial of it takes. */
export function FigureTiles({ summary, harness }: { summary: Summary; harness: HarnessSummary }): JSX.Element {
  const { quality, cost_usd: cost } = harness;
  const units = unitsOf(summary);
  const write = units.quality;
  const trials = (sort: string): string => trialsLink(summary.run, { harness: harness.id, sort });
  return (
    <>
      <Tile
        wide
        label={summary.scale ? `Quality, of ${summary.scale}` : 'Quality'}
        value={<Mean of={quality} write={write} to={trials('quality')} />}
      >
        {summary.race
          ? 'the race’s estimate'
          : quality && `${between(quality, write)}${quality.low === null ? '' : ` on ${scopeOf(summary)}`}`}
      </Tile>
      {(anySpends([harness]) ? SPEND_FIGURES : []).map(({ key, part }) => (
        <Tile
          key={key}
          label={`${TITLES[key]} a trial`}
          value={<Mean of={harness[key]} write={units[key]} to={trials(part)} />}
        >
          {key === 'cost_usd' ? priceOfThousand(cost) : intervalOf(harness[key], units[key])}
        </Tile>
      ))}
    </>
  );
}

export function Verdict({ summary, children }: { summary: Summary; children: ComponentChildren }): JSX.Element {
  const { harnesses, run } = summary;
  const [leader] = harnesses;
  const ranked = harnesses.filter(({ rank }) => rank !== null);
  const possiblyBest = ranked.filter((harness) => harness.possibly_best).length;
  const belowFloor = ranked.filter((harness) => harness.below_floor).length;
  const ruledOut = ranked.length - possiblyBest - belowFloor;
  const ties = ranked.filter(({ rank }) => rank === 1).length - 1;
  return (
    <section class="card lead" aria-label="Verdict">
      <p class="verdict">
        <Prose text={summary.verdict} />
      </p>
      {leader?.rank && (
        <dl class="tiles">
          <Tile label="Ranked first" value={<a href={harnessLink(run, leader.id)}>{leader.id}</a>}>
            by {summary.ranked_by}
            {ties > 0 && `, tied with ${whole(ties)}`}
          </Tile>
          {ranked.length > 1 && !summary.race && (
            <Tile wide label="Possibly best" value={`${possiblyBest} of ${ranked.length}`}>
              {ruledOut
                ? `${whole(ruledOut)} clearly behind by ${summary.ranked_by}`
                : !belowFloor && 'none is ruled out'}
              {belowFloor > 0 && <p>{whole(belowFloor)} under the quality floor</p>}
            </Tile>
          )}
          <FigureTiles summary={summary} harness={leader} />
        </dl>
      )}
      {children}
    </section>
  );
}
