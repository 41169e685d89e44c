import type { Range } from '../forecast/bill.ts';
import type { Forecast } from '../forecast/forecast.ts';
import { counted, dollars, listed, whole } from '../text/wording.ts';

export function between({ least, most }: Range, unit: (value: number) => string = whole): string {
  return unit(least) === unit(most) ? unit(most) : `${unit(least)} to ${unit(most)}`;
}

/** Each end has its own decimals, so that a small lower bound does not read as $0. */
export const costRange = (cost: Range): string => between(cost, dollars);

/** What a run would send, in one line. */
export function forecastLine({
  trials,
  sampled,
  cached,
  waiting,
  calls,
  tokens,
  known_cost_usd: priced,
  unpriced,
}: Forecast): string {
  const size = `${counted(trials, 'trial')}${sampled < trials ? `, estimated from ${whole(sampled)}` : ''}`;
  if (calls.most + waiting === 0)
    return `${size}: no model call to send, ${sampled < trials ? 'about ' : ''}${whole(cached)} cached.`;
  const known = priced.most > 0 ? `${costRange(priced)} and an ` : '';
  const cost = unpriced.length > 0 ? `${known}unknown cost for ${listed(unpriced)}` : costRange(priced);
  const sent = waiting > 0 ? `, ${whole(waiting)} already in a batch and still to be billed` : '';
  return `${size}: ${between(calls)} call${calls.most === 1 ? '' : 's'} to send (${whole(cached)} cached${sent}), ${between(tokens)} tokens, ${cost}.`;
}
