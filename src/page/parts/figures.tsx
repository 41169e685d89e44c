import type { JSX } from 'preact';
import type { Estimate } from '../../analysis/summary.ts';
import type { Unit } from '../../report/cells.ts';
import { score } from '../../text/wording.ts';

export type Domain = [number, number];
type Bounds = { low: number | null; high: number | null };

export const UNKNOWN = '–';

export const written = (value: number | null | undefined, write: Unit): string =>
  value === null || value === undefined || Number.isNaN(value) ? UNKNOWN : write(value);

export const between = ({ low, high }: Bounds, write: Unit): string =>
  low === null || high === null ? 'no interval' : `${write(low)} to ${write(high)}`;

/** A score on an axis, without trailing zeros. */
export function scoreTicks(scale: number | null): Unit {
  return (value) => String(Number(score(value, scale)));
}

export const when = (time: string): string =>
  new Date(time).toLocaleString('en-GB', { dateStyle: 'medium', timeStyle: 'short' });

/** The smallest range that holds the values. */
export function spanOf(values: (number | null | undefined)[]): Domain {
  const known = values.filter((value) => typeof value === 'number');
  return known.length ? [Math.min(...known), Math.max(...known)] : [0, 1];
}

interface MeanProps {
  of: Estimate | null;
  write: Unit;
  to: string;
}

export function Mean({ of, write, to }: MeanProps): JSX.Element {
  if (!of) return <span title="Unknown">{UNKNOWN}</span>;
  return (
    <a href={to} title={of.low === null ? undefined : `95% interval: ${between(of, write)}`}>
      {write(of.mean)}
    </a>
  );
}
