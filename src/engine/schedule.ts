// Runs the trials that schedules ask for, a bounded number at a time.
import type { Gateway } from '../plan/effects.ts';
import type { Graph, Plan, Variant } from '../plan/plan.ts';
import { type Job, runTogether } from './run-trial.ts';
import type { Finished } from './scoring/score-trial.ts';

/**
 * Decides which trials run, and in what order. It is asked only when there is room for more, and is asked again after
 * each `onTrial`, so it may choose from the results so far.
 */
export interface Schedule {
  /** The variants that it may ask for. Schedules share the window in proportion to their variants. */
  variants: readonly Variant[];
  /** Whether it has trials to start now. The run ends when no schedule has any, and none is under way. */
  hasNext(): boolean;
  /** The next trials, which are scored together once all of them have run. */
  next(): Job[];
}

export interface TrialOptions {
  /** Most trials under way. It bounds memory; the gateway bounds the calls. */
  window: number;
  /**
   * Whether a new call would be sent at once; if not, `wake` is called when it would. The second half of the window is
   * used only then, since trials that just wait make the run slower and gain nothing.
   */
  hasRoom?(wake: () => void): boolean;
  /** A smaller window, where the budget might not pay for a whole window of trials. */
  affordable?(): number;
  /** Once it is aborted no trial starts, and one that is cut off is dropped. */
  stop: AbortController;
  onTrial(finished: Finished): void;
}

/** Trials that make more calls at once than this run fewer at a time, since each waiting call takes memory. */
const USUAL_WIDTH = 10;

interface Progress {
  schedule: Schedule;
  running: number;
  /** The calls that one of its trials makes at once, on average. */
  width: number;
}

/** The calls that a trial makes at once, as far as that is known before it runs. */
export function widthOf({ steps }: Graph): number {
  const widths = steps.map(
    (step) => (step.fanOut?.items.fixed?.value.length ?? 1) * ('graph' in step ? widthOf(step.graph) : 1),
  );
  return widths.reduce((widest, width) => Math.max(widest, width), 1);
}

export function runTrials(
  plan: Plan,
  schedules: Schedule[],
  gateway: Gateway,
  { window, hasRoom = () => true, affordable, stop, onTrial }: TrialOptions,
): Promise<void> {
  const all = schedules.map((schedule): Progress => {
    const { variants } = schedule;
    const width = variants.reduce((sum, { graph }) => sum + widthOf(graph), 0) / variants.length;
    return { schedule, running: 0, width };
  });

  return new Promise((resolve, reject) => {
    let failure: unknown;
    let willRefill = false;

    const runNext = async (progress: Progress): Promise<void> => {
      let jobs: Job[] = [];
      try {
        jobs = progress.schedule.next();
        progress.running += jobs.length;
        for (const finished of await runTogether(plan, jobs, gateway)) onTrial(finished);
      } catch (error) {
        if (!stop.signal.aborted || (error as Error).name !== 'AbortError') failure ??= error;
        stop.abort();
      }
      progress.running -= jobs.length;
      refill();
    };

    // Waiting for the next turn of the event loop lets a run of cache hits commit, show progress and hear Ctrl-C.
    const refill = (): void => {
      if (!willRefill) setImmediate(fillWindow);
      willRefill = true;
    };

    const fillWindow = (): void => {
      willRefill = false;
      const hasWork = ({ schedule }: Progress): boolean => !stop.signal.aborted && schedule.hasNext();
      const open = all.filter(hasWork);
      const variants = open.reduce((count, { schedule }) => count + schedule.variants.length, 0);
      const isBelow = (part: number, progress: Progress, spare = 0): boolean => {
        const { schedule, running, width } = progress;
        const most = Math.min(window, (window * USUAL_WIDTH) / width, affordable?.() ?? window);
        const share = (most * schedule.variants.length) / variants;
        return running < Math.min(share, part * share + spare / width) && hasWork(progress);
      };
      const startWhile = (canStart: (progress: Progress) => boolean): void => {
        for (let ready = open.filter(canStart); ready.length > 0; ready = ready.filter(canStart))
          ready.forEach(runNext);
      };
      // A call stands ready for the next free slot, unless that slot could be another model's.
      const spare = open.length === 1 ? 1 : 0;
      // In this order, so that a slow model cannot take the slots that a fast one has just freed.
      startWhile((progress) => isBelow(1 / 2, progress, spare));
      startWhile((progress) => isBelow(1, progress) && hasRoom(refill));
      if (all.some(({ running }) => running > 0)) return;
      if (failure) reject(failure);
      else resolve();
    };
    fillWindow();
  });
}
