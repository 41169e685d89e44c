import { runTrials, type Schedule } from '../engine/schedule.ts';
import type { Finished } from '../engine/scoring/score-trial.ts';
import type { Gateway } from '../plan/effects.ts';
import type { Plan } from '../plan/plan.ts';
import type { RunFooter } from '../results/run.ts';
import { priceOfTrial } from '../results/trial.ts';
import type { Secrets } from '../system/secrets.ts';
import type { Session } from './session.ts';

type Keep = (finished: Finished) => void;

/** Comes after scoring, so that it can change no score. */
function withSecretsHidden({ trial, trace }: Finished, secrets: Secrets): Finished {
  if (trial.outcome.message) trial.outcome.message = secrets.hideForDisplay(trial.outcome.message);
  return { trial, trace: secrets.hideForDisplay(trace) };
}

/** Runs the schedules of one run, and ends the run at the first call that its budget refuses. */
export class TrialRunner {
  private isSpent = false;
  private readonly seen = { trials: 0, usd: 0 };

  constructor(
    private readonly plan: Plan,
    private readonly session: Session,
    private readonly gateway: Gateway,
    private readonly keep: Keep,
  ) {}

  /** Why it stopped short, if it did. */
  get stopped(): RunFooter['stopped'] {
    if (this.isSpent) return 'budget';
    return this.session.stop.signal.aborted ? 'interrupted' : undefined;
  }

  /** A wave of batches can take a day, so a run that the money is sure to cover does not feel its way. */
  get mayRunOut(): boolean {
    const { budget, forecastUsd = Infinity } = this.session;
    return budget !== undefined && forecastUsd > budget.limit;
  }

  /** Under a budget, it starts only as many trials as it can expect to finish. */
  run(schedules: Schedule[], onTrial?: Keep): Promise<void> {
    const { plan, seen } = this;
    const { stop, window, hasRoom, budget } = this.session;
    const affordable = (): number => {
      if (seen.trials === 0) return plan.variants.length;
      return seen.usd === 0 ? Infinity : Math.max(1, Math.floor((budget?.usable ?? 0) / (seen.usd / seen.trials)));
    };
    return runTrials(plan, schedules, this.gateway, {
      window,
      hasRoom,
      affordable: this.mayRunOut ? affordable : undefined,
      stop,
      onTrial: (finished) => {
        const { outcome } = finished.trial;
        if (outcome.status === 'error' && outcome.cause === 'budget') {
          this.isSpent = true;
          stop.abort();
          return;
        }
        seen.trials++;
        seen.usd += priceOfTrial(finished.trial);
        this.keep(withSecretsHidden(finished, plan.secrets));
        onTrial?.(finished);
      },
    });
  }
}
