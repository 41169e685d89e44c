import { dot, line, type PlotOptions, ruleX } from '@observablehq/plot';
import type { JSX } from 'preact';
import { SPEND_FIGURES, TITLES, unitsFor } from '../../report/cells.ts';
import type { HistoryPoint, RunData } from '../../report/html/data.ts';
import { counted, score } from '../../text/wording.ts';
import { Chart } from '../parts/chart.tsx';
import { Badge, Card, Table } from '../parts/controls.tsx';
import { Mean, scoreTicks, when } from '../parts/figures.tsx';
import { Await, useLoad } from '../parts/load.tsx';
import { compareLink, harnessLink, trialsLink } from '../route.ts';
import { ask } from '../source.ts';

function chartOf(history: HistoryPoint[], { header, summary }: RunData, harness: string): PlotOptions {
  const points = history.map(({ run, quality, startedAt, caveats }, index) => ({
    run,
    caveats,
    startedAt,
    number: index + 1,
    ...quality,
  }));
  type Point = (typeof points)[number];
  const colour = ({ caveats }: Point): string => (caveats.length ? 'var(--faint-foreground)' : 'var(--primary)');
  return {
    height: 200,
    marginTop: 28,
    marginBottom: 10,
    x: { type: 'point', axis: null, domain: points.map(({ number }) => number) },
    y: {
      label: 'Quality',
      grid: true,
      nice: true,
      ticks: 4,
      tickSize: 0,
      tickFormat: scoreTicks(summary.scale),
    },
    marks: [
      ruleX(points, {
        x: 'number',
        y1: 'low',
        y2: 'high',
        stroke: colour,
        strokeOpacity: 0.3,
        strokeWidth: 4,
      }),
      line(
        points.filter(({ caveats }) => !caveats.length),
        { x: 'number', y: 'mean', stroke: 'var(--primary)' },
      ),
      dot(points, {
        x: 'number',
        y: 'mean',
        r: 4.5,
        stroke: colour,
        symbol: ({ caveats }: Point) => (caveats.length ? 'times' : 'circle'),
        fill: (point: Point) => (point.run === header.id ? colour(point) : 'var(--card)'),
        href: ({ run }: Point) => harnessLink(run, harness),
        title: ({ startedAt, caveats }: Point) => [when(startedAt), ...caveats].join('\n'),
      }),
    ],
  };
}

function changesOf(point: HistoryPoint, before = point): string[] {
  return [
    point.specDigest !== before.specDigest && 'spec or files edited',
    point.fingerprint !== before.fingerprint && 'harness changed',
    point.scoringFingerprint !== before.scoringFingerprint && 'scoring changed',
    point.repeat !== before.repeat && counted(point.repeat, 'repeat'),
  ].filter((change) => change !== false);
}

export function History({ run, harness }: { run: RunData; harness: string }): JSX.Element {
  const { id } = run.header;
  const loaded = useLoad([id, harness], () => ask<HistoryPoint[]>('history', { run: id, harness }), {
    revision: run.live,
  });
  return (
    <Card
      title="History"
      note={`This harness in each ${run.header.simulated ? 'simulated ' : ''}run of ${run.header.name}, by that run’s own weights. The line joins the complete runs on the same cases; a cross is any other run.`}
    >
      <Await on={loaded}>
        {(history) => (
          <>
            {history.length > 1 && (
              <Chart label="Quality from run to run, oldest first" options={() => chartOf(history, run, harness)} />
            )}
            <Table
              class="board"
              columns={[
                'Run',
                '#Rank',
                '#Quality',
                ...SPEND_FIGURES.map(({ key }) => `#${TITLES[key]}`),
                'Since the run before',
              ]}
            >
              {history
                .map((point, index) => {
                  const [before, to] = [history[index - 1], trialsLink(point.run, { harness })];
                  return (
                    <tr key={point.run}>
                      <th scope="row" class="name">
                        <span class="badges">
                          <a href={harnessLink(point.run, harness)}>{when(point.startedAt)}</a>
                          {point.run === id && <Badge>this run</Badge>}
                          {point.caveats.map((caveat) => (
                            <Badge key={caveat} tone="bad">
                              {caveat}
                            </Badge>
                          ))}
                        </span>
                      </th>
                      <td class="num" data-label="Rank">
                        {point.rank}
                      </td>
                      <td class="num" data-label="Quality">
                        <Mean of={point.quality} write={(value) => score(value, point.scale)} to={to} />
                      </td>
                      {SPEND_FIGURES.map(({ key }) => (
                        <td key={key} class="num" data-label={TITLES[key]}>
                          <Mean of={point[key]} write={unitsFor(null, [point.cost_usd?.mean])[key]} to={to} />
                        </td>
                      ))}
                      <td class="words">
                        <span class="badges">
                          {before && <a href={compareLink(before.run, point.run)}>Compare</a>}
                          {changesOf(point, before).map((change) => (
                            <Badge key={change}>{change}</Badge>
                          ))}
                        </span>
                      </td>
                    </tr>
                  );
                })
                .reverse()}
            </Table>
          </>
        )}
      </Await>
    </Card>
  );
}
