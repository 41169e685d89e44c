import { sumOf } from '../../analysis/groups.ts';
import { type Charge, spendOf } from '../../engine/clock.ts';
import type { HarnessRun } from '../../engine/harness.ts';
import type { Files } from '../../language/json.ts';
import type { Flag } from '../../results/trial.ts';
import type { SessionView } from './session.ts';

/** What the harness decided. A refusal holds nothing of the answer that was refused. */
export interface TurnOutcome {
  status: 'delivered' | 'refused' | 'unclear';
  output?: string;
  files?: Files;
  /** Whether the output itself was cut off. */
  truncated?: true;
  /** `gates.NAME`, the enforcing step, `empty`, or why the session ended. */
  cause?: string;
  message?: string;
  flags?: Flag[];
}

/** Null is unknown. */
interface TurnUsage {
  calls: number;
  input: number | null;
  output: number | null;
  cost_usd: number | null;
  estimated?: true;
}

export interface Reply extends TurnOutcome {
  usage: TurnUsage;
  latency_ms: number;
  session?: SessionView;
  simulated?: true;
}

const REASONS = new Map([
  ['gates.timeout', 'No answer came within the timeout.'],
  ['gates.spike', 'A model call was far slower than usual.'],
  ['gates.tokens', 'The token deposit is spent.'],
  ['gates.cost', 'The turn cost more than it may.'],
  ['gates.calls', 'The turn needed more model calls than it may make.'],
  ['gates.lifetime', 'The session has expired.'],
  ['wound_down', 'The session was wound down.'],
  ['empty', 'The harness gave no answer.'],
]);

export function refusal(cause: string): TurnOutcome {
  return { status: 'refused', cause, message: REASONS.get(cause) };
}

export function verdictOf({ status, cause = '', output, files, flags }: HarnessRun, charges: Charge[]): TurnOutcome {
  if (status !== 'delivered') {
    if (cause.startsWith('gates.') && REASONS.has(cause)) return { ...refusal(cause), flags };
    const message = status === 'unclear' ? 'could not tell whether the answer is good' : 'did not pass the answer';
    return { status, cause, message: `The step \`${cause}\` ${message}.`, flags };
  }
  if (flags?.includes('empty')) return { ...refusal('empty'), flags };
  const isCut = charges.some(
    ({ record: { result } }) => 'stop' in result && result.stop === 'truncated' && result.text === output,
  );
  return { status, output, files, truncated: isCut || undefined, flags };
}

/** `cutOff` has the estimated input of each call that was aborted. A provider may bill those, and does not say how much. */
export function usageOf(charges: Pick<Charge, 'kind' | 'record'>[], cutOff: number[]): TurnUsage {
  const { calls, tokens, cost } = spendOf(charges, 0);
  const sum = (side: 'input' | 'output', more = 0): number | null =>
    tokens === null ? null : more + sumOf(charges, ({ record }) => record.usage?.[side] ?? 0);
  return {
    calls: calls + cutOff.length,
    input: sum('input', sumOf(cutOff, Number)),
    output: sum('output'),
    cost_usd: cutOff.length > 0 ? null : cost,
    estimated: cutOff.length > 0 || charges.some(({ record }) => record.usage?.estimated) || undefined,
  };
}
