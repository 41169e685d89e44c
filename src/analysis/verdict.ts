import { FEWEST_TRIALS } from '../stats/interval.ts';
import { asName, counted, dollars, listedNames, SIMULATED_WARNING, score, whole } from '../text/wording.ts';
import { adviceOn, runToDecide } from './advice.ts';
import { edgeOf } from './edge.ts';
import { isClearlyAhead, type RankedHarness, type Ranking } from './ranking.ts';
import type { HarnessSummary, Summary } from './summary.ts';

const namesOf = (places: RankedHarness[]): string => listedNames(places.map(({ harness }) => harness.info.id));

/** Which cases a verdict holds for, where that is not new cases. */
function limitOf({ scope, shared_cases: shared, cases }: Summary): string {
  if (scope === 'suite') return ' on these cases';
  return shared < cases ? ` on the ${counted(shared, 'case')} that all have` : '';
}

/** Why no harness can be named, whatever the gaps. */
function obstacle({ places, modelChanged }: Ranking, { composite, scale }: Summary): string | undefined {
  const [leader] = places as [RankedHarness];
  if (places.length === 1) return `Only ${namesOf(places)} has enough scores, so there is nothing to compare.`;
  if (modelChanged) return 'No verdict: the replies come from two snapshots of a model.';
  if (leader.belowFloor)
    return `No winner: no harness reaches the quality floor of ${score(composite.min_quality, scale)}.`;
  if (!leader.harness.quality.sample.mean) return `No winner: ${namesOf([leader])} ranks first, but its quality is 0.`;
  return undefined;
}

/** Who is ahead and how sure that is, and then what would make it sure. */
function standing(ranking: Ranking, summary: Summary): [string, string?] {
  const blocked = obstacle(ranking, summary);
  if (blocked) return [blocked];
  const { places, method } = ranking;
  const [leader, ...others] = places as [RankedHarness, ...RankedHarness[]];
  const [name, where] = [namesOf([leader]), limitOf(summary)];
  const [runnerUp] = others as [RankedHarness];
  const edge = edgeOf(ranking, summary);
  if (summary.winner !== null)
    return [`${name} wins${where}${edge ? ` by ${edge.words} than ${namesOf([runnerUp])}, not by quality` : ''}.`];

  const close = others.filter((other) => !isClearlyAhead(leader, other, ranking)) as [
    RankedHarness,
    ...RankedHarness[],
  ];
  const tied = others.filter(({ rank }) => rank === 1);
  if (tied.length) {
    const tie = `${namesOf([leader, ...tied])} tie for first${where}`;
    const beatsTheRest = close.length < others.length && close.length === tied.length;
    return [beatsTheRest ? `${tie}, clearly ahead of the rest.` : `No clear winner: ${tie}.`];
  }

  const [closest] = close;
  const size = closest.belowFloor
    ? runToDecide(leader.harness.quality, closest.harness.quality, method)
    : runToDecide(leader.series, closest.series, method);
  const advice = size && !edge?.isTrifle && adviceOn(size, { cases: summary.shared_cases, repeat: summary.repeat });
  const next = advice ? `To settle it, run ${advice.replace(/--repeat \d+/, '`$&`')}.` : undefined;
  // The next sentence gives both sides' quality and tokens, so a lead in those explains itself.
  const why = edge && edge.part !== 'tokens' ? ` by ${edge.words}` : '';
  const trials = Math.min(leader.series.sample.trials, closest.series.sample.trials);
  if (trials < FEWEST_TRIALS) {
    const few = `${counted(trials, 'trial')} a harness ${trials === 1 ? 'is' : 'are'} too few to compare`;
    return [`No verdict: ${name} leads${where}${why}, but ${few}.`, next];
  }
  const contenders = close.filter(({ possiblyBest }) => possiblyBest);
  const doubt = contenders.length
    ? `${namesOf(contenders)} may be as good`
    : `its lead over ${namesOf(close)} may be chance`;
  return [`No clear winner${where}: ${name} leads${why}, but ${doubt}.`, next];
}

/** What the first harness gives and takes, beside the harness with the highest quality, or else the baseline. */
function terms(leader: HarnessSummary, { harnesses, baseline, scale }: Summary): string {
  const { id, quality, tokens, cost_usd: cost, vs_baseline: lift } = leader;
  // A harness that calls no model, such as a column of logged outputs, has no tokens to speak of.
  const spend = [
    leader.calls !== 0 && tokens && counted(Math.round(tokens.mean), 'token'),
    cost?.mean && dollars(cost.mean),
  ].filter(Boolean);
  const price = spend.length ? ` for ${spend.join(' and ')} a trial` : '';
  const gives = `${asName(id)} scores ${score(quality?.mean ?? 0, scale)}${scale ? ` of ${scale}` : ''}${price}`;

  const ranked = harnesses.filter(({ rank }) => rank);
  const qualityOf = (harness: HarnessSummary): number => harness.quality?.mean ?? 0;
  const finest = ranked.reduce((best, harness) => (qualityOf(harness) > qualityOf(best) ? harness : best), leader);
  const base = ranked.find((harness) => harness.id === baseline);
  const other = finest === leader ? base : finest;
  if (!other || other === leader || (other === base && lift?.model_changed)) return `${gives}.`;
  const name = `${other === base ? 'the baseline ' : ''}${asName(other.id)}`;
  const takes = other.tokens && other.calls !== 0 ? ` for ${counted(Math.round(other.tokens.mean), 'token')}` : '';
  return `${gives}; ${name} scores ${score(qualityOf(other), scale)}${takes}.`;
}

/** What a reader must know first, in one sentence. */
function warningOf({ simulated, trials: { scored, planned } }: Summary): string | undefined {
  if (scored >= planned) return simulated ? SIMULATED_WARNING : undefined;
  const share = `${whole(scored)} of ${whole(planned)} trials have a score`;
  return simulated ? `Simulated and incomplete: the replies are made up, and ${share}.` : `Incomplete: ${share}.`;
}

/** Two or three short sentences for a reader who will read nothing else. Names are in backticks. */
export function verdictOf(ranking: Ranking, summary: Summary): string {
  const { harnesses } = summary;
  const [leader] = harnesses;
  if (!leader || !ranking.places.length) return 'No trial has a score, so there is no verdict.';
  const [lead, next] = harnesses.length > 1 ? standing(ranking, summary) : [];
  const warning = warningOf(summary);
  // Advice on a larger run can wait until this one is real and complete.
  return [warning, lead, terms(leader, summary), !warning && next].filter(Boolean).join(' ');
}
