import type { HarnessSummary, Summary } from '../analysis/summary.ts';
import { tidy } from '../stats/sample.ts';
import { amount, percent, score, whole } from '../text/wording.ts';
import { RISKS, SPEND_FIGURES, unitsOf } from './cells.ts';
import type { Link } from './document.ts';

interface Reason {
  text: string;
  /** Shows the trials behind it, in the page. */
  filter: Link;
  /** How much of the ranking figure it costs. */
  loss: number;
}

/** A reason that costs less than this share of the largest is not worth a reader's time. */
const NEGLIGIBLE = 0.15;

/** The ways to deliver nothing, which lose every criterion at once. */
const BLANKS = [
  { word: 'refused', count: ({ trials }: HarnessSummary) => trials.refused, filter: { show: 'refused' } },
  ...['crashed', 'empty'].map((flag) => ({
    word: flag,
    count: ({ flags }: HarnessSummary) => flags[flag] ?? 0,
    filter: { flag },
  })),
];

function qualityReason(harness: HarnessSummary, leader: HarnessSummary, summary: Summary): Omit<Reason, 'loss'> {
  const gap = tidy((leader.quality?.mean ?? 0) - (harness.quality?.mean ?? 0));
  const lower = `${score(gap, summary.scale)} lower quality`;
  const [commonest] = RISKS.map(([risk, label]) => {
    const [own = 0, best = 0] = [harness, leader].map(({ decisions }) => decisions?.[risk].count);
    return { risk, text: `${label.toLowerCase()} ${whole(own)} against ${whole(best)}`, more: own - best };
  })
    .filter(({ more }) => more > 0)
    .sort((a, b) => b.more - a.more);
  if (commonest) return { text: `${lower}, ${commonest.text}`, filter: { show: commonest.risk } };
  if (harness.decisions) return { text: lower, filter: { show: 'lost' } };
  const { scored } = harness.trials;
  const blank = BLANKS.find(({ count }) => count(harness) / scored - count(leader) / leader.trials.scored > gap / 2);
  if (blank) {
    const text = `${lower}, with ${whole(blank.count(harness))} of ${whole(scored)} ${blank.word}`;
    return { text, filter: blank.filter };
  }
  const [worst] = summary.criteria
    .map(({ name, weight }) => ({
      name,
      lost: weight * ((leader.criteria[name] ?? NaN) - (harness.criteria[name] ?? NaN)),
    }))
    .filter(({ lost }) => lost > 0)
    .sort((a, b) => b.lost - a.lost);
  if (!worst || summary.criteria.length < 2) return { text: lower, filter: { show: 'lost' } };
  return { text: `${lower}, most on “${worst.name}”`, filter: { criterion: worst.name } };
}

/** What keeps a harness's mean below the leader's, largest first. It says nothing of whether the gap is clear. */
export function shortfallOf(harness: HarnessSummary, summary: Summary): Reason[] {
  const [leader] = summary.harnesses;
  if (!leader?.quality || !harness.rank || !harness.quality || harness.rank === 1) return [];
  const units = unitsOf(summary);
  const { weights, anchors } = summary.composite;
  const byComposite = summary.ranked_by === 'composite' && !harness.below_floor;
  const spends = SPEND_FIGURES.flatMap(({ part, key }): Reason[] => {
    const noun = part === 'latency' ? 'time' : part;
    const [own, best, anchor] = [harness[key]?.mean, leader[key]?.mean, anchors[part]];
    if (!byComposite || own === undefined || best === undefined || !anchor) return [];
    if (units[key](own) === units[key](best)) return [];
    const ratio = own / best;
    const more = ratio < 1.005 || !best ? 'more' : `${percent(ratio - 1)} more`;
    const text = best && ratio >= 2 ? `${amount(Number(ratio.toFixed(1)))}× the ${noun}` : `${more} ${noun}`;
    return [{ text, filter: { sort: part }, loss: (weights[part] * (own - best)) / anchor }];
  });
  const loss = (byComposite ? weights.quality : 1) * (leader.quality.mean - harness.quality.mean);
  const { text, filter } = qualityReason(harness, leader, summary);
  const reasons = [
    {
      text: harness.below_floor ? `${text}; under the quality floor` : text,
      filter: { ...filter, against: leader.id },
      loss,
    },
    ...spends,
  ].sort((a, b) => b.loss - a.loss);
  return reasons.filter((reason) => reason.loss > 0 && reason.loss >= NEGLIGIBLE * (reasons[0] as Reason).loss);
}
