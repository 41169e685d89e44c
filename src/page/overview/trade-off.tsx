import { dot, line, type PlotOptions, ruleX, text } from '@observablehq/plot';
import type { JSX } from 'preact';
import type { Summary } from '../../analysis/summary.ts';
import { SPEND_FIGURES, TITLES, unitsOf } from '../../report/cells.ts';
import { listedNames, score } from '../../text/wording.ts';
import { Chart } from '../parts/chart.tsx';
import { Card, Prose } from '../parts/controls.tsx';
import { scoreTicks, spanOf } from '../parts/figures.tsx';
import { Tabs } from '../parts/tabs.tsx';
import { amend, harnessLink } from '../route.ts';

type Spending = keyof Summary['pareto'];

const AXIS_WIDTH = 44;
/** Among more than a few dots, a long name would seem to belong to several. */
const [FEW, LONGEST_NAME] = [8, 16];

const overlap = (a: DOMRect, b: DOMRect): boolean =>
  a.left < b.right && b.left < a.right && a.top + 2 < b.bottom && b.top + 2 < a.bottom;

/** Moves a label to the first free side of its dot, if there is one. */
function place(label: Element, frame: DOMRect, taken: DOMRect[]): boolean {
  const { x, y, width, height } = label.getBoundingClientRect();
  const [side, corner] = [width / 2 + 9, width / 2 + 4];
  const shifts = [
    ...[side, -side].map((dx) => ({ dx, dy: 0 })),
    ...[corner, -corner, 0].flatMap((dx) => [-14, 14].map((dy) => ({ dx, dy }))),
  ];
  for (const { dx, dy } of shifts) {
    const box = new DOMRect(x + dx, y + dy, width, height);
    if (box.left < frame.left + AXIS_WIDTH || box.right > frame.right || taken.some((other) => overlap(box, other)))
      continue;
    label.setAttribute('transform', `${label.getAttribute('transform')} translate(${dx},${dy})`);
    taken.push(box);
    return true;
  }
  return false;
}

/** Best harness first. A leading one with no room for its name gets its rank; the rest are left to the tooltip. */
function placeNames(chart: Element, { harnesses, pareto }: Summary, axis: Spending): void {
  const frame = chart.getBoundingClientRect();
  const taken = Array.from(chart.querySelectorAll('.dots circle'), (circle) => circle.getBoundingClientRect());
  for (const label of chart.querySelectorAll('.names text')) {
    const name = label.textContent ?? '';
    const wanted = name.length <= LONGEST_NAME || harnesses.length <= FEW || pareto[axis].includes(name);
    if (wanted && place(label, frame, taken)) continue;
    const rank = harnesses.find(({ id }) => id === name)?.rank;
    label.textContent = `rank ${rank}`;
    if (!rank || rank > FEW || !place(label, frame, taken)) label.remove();
  }
}

function chartOf({ harnesses, pareto, scale, run }: Summary, axis: Spending, width: number): PlotOptions {
  const [label, write] = [TITLES[axis], unitsOf({ scale, harnesses })[axis]];
  const points = harnesses.flatMap(({ id, rank, quality, [axis]: spend }) =>
    rank && quality && spend
      ? [{ id, x: spend.mean, y: quality.mean, low: quality.low, high: quality.high, front: pareto[axis].includes(id) }]
      : [],
  );
  type Point = (typeof points)[number];
  const colour = ({ front }: Point): string => (front ? 'var(--primary)' : 'var(--faint-foreground)');
  const [low, high] = spanOf(points.flatMap((point) => [point.low, point.y, point.high]));
  const [, most] = spanOf(points.map(({ x }) => x));
  return {
    height: Math.min(400, Math.max(260, width * 0.55)),
    marginLeft: AXIS_WIDTH,
    marginBottom: 40,
    marginTop: 28,
    x: { label: `${label} a trial`, domain: [0, most * 1.12 || 1], ticks: width / 110, tickFormat: write, tickSize: 0 },
    y: {
      label: 'Quality',
      domain: [Math.max(0, low - 0.03), Math.min(1, high + 0.03)],
      ticks: 5,
      tickFormat: scoreTicks(scale),
      tickSize: 0,
      grid: true,
    },
    marks: [
      ruleX(points, { x: 'x', y1: 'low', y2: 'high', stroke: colour, strokeOpacity: 0.35, strokeWidth: 2 }),
      line(
        points.filter(({ front }) => front),
        {
          x: 'x',
          y: 'y',
          sort: 'x',
          curve: 'step-after',
          stroke: 'var(--primary)',
          strokeDasharray: '3 3',
          strokeWidth: 1,
        },
      ),
      dot(points, {
        className: 'dots',
        x: 'x',
        y: 'y',
        r: 5,
        fill: ({ front }: Point) => (front ? 'var(--primary)' : 'var(--card)'),
        stroke: colour,
        href: ({ id }: Point) => harnessLink(run, id),
        title: ({ id, x, y }: Point) => `${id}\nQuality ${score(y, scale)}\n${label} ${write(x)}`,
      }),
      text(points, {
        className: 'names',
        x: 'x',
        y: 'y',
        text: 'id',
        fill: 'var(--foreground)',
        stroke: 'var(--card)',
        pointerEvents: 'none',
      }),
    ],
  };
}

/** What quality can be drawn against. */
export function axesOf({ harnesses }: Summary): Spending[] {
  return SPEND_FIGURES.map(({ key }) => key).filter(
    (key) => harnesses.length > 1 && harnesses.some((harness) => harness[key]?.mean),
  );
}

export function TradeOff({ summary, axis: wanted }: { summary: Summary; axis?: string }): JSX.Element | null {
  const axes = axesOf(summary);
  const axis = axes.find((key) => key === wanted) ?? axes[0];
  if (!axis) return null;
  const absent = summary.harnesses.filter((harness) => harness.rank && !harness[axis]).map(({ id }) => id);
  return (
    <Card
      title="What quality costs"
      note="Filled dots are the Pareto front: no other harness’s mean is as good for less."
    >
      <Tabs
        label="Against"
        value={axis}
        options={axes.map((key) => [key, TITLES[key]])}
        onChange={(axis) => amend({ axis })}
      >
        <Chart
          label={`Quality against ${TITLES[axis].toLowerCase()}. On the Pareto front: ${summary.pareto[axis].join(', ')}.`}
          options={(width) => chartOf(summary, axis, width)}
          finish={(chart) => placeNames(chart, summary, axis)}
        />
        {absent.length > 0 && (
          <p class="note">
            <Prose text={`Not drawn, because the figure is unknown: ${listedNames(absent)}.`} />
          </p>
        )}
      </Tabs>
    </Card>
  );
}
