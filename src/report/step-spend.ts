import type { StepTrace } from '../results/trace.ts';
import type { CallView } from './call-view.ts';

/** NaN where any call's figure is unknown. */
export interface StepSpend {
  tokens: number;
  cost: number;
}

/** `try[2].draft` is inside `try` and `try[2]`. */
function pathsAround(path: string): string[] {
  return Array.from(path.matchAll(/[.[#]/g), ({ index }) => path.slice(0, index));
}

export function spendOf({ usage, cost }: CallView): StepSpend {
  return { tokens: usage ? usage.input + usage.output : NaN, cost: cost ?? NaN };
}

/** What each step spent on models, by its path. A fan-out, a loop or a group counts all that is inside it. */
export function spendByStep(steps: StepTrace[], callsWith: (ids: number[]) => CallView[]): Map<string, StepSpend> {
  const spends = new Map<string, StepSpend>();
  for (const step of steps) {
    for (const call of callsWith(step.calls)) {
      if (call.kind !== 'model' && !call.usage) continue;
      const { tokens, cost } = spendOf(call);
      for (const path of [...pathsAround(step.path), step.path]) {
        const sum = spends.get(path) ?? { tokens: 0, cost: 0 };
        spends.set(path, { tokens: sum.tokens + tokens, cost: sum.cost + cost });
      }
    }
  }
  return spends;
}
