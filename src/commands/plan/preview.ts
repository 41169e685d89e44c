import type { Outlay } from '../../forecast/bill.ts';
import { type Forecast, forecast } from '../../forecast/forecast.ts';
import { missExplainer } from '../../forecast/why-missed.ts';
import { describeAttachment } from '../../models/attachments/attachment.ts';
import { missingAuthLibraries } from '../../models/clouds/location.ts';
import type { Plan, Variant } from '../../plan/plan.ts';
import { modelsOf } from '../../plan/queries.ts';
import type { Finding, HarnessInfo } from '../../results/run.ts';
import { commandDigest } from '../../run/command.ts';
import { unsetVariables } from '../../run/keys.ts';
import { detectableDifference } from '../../stats/power.ts';
import { importFile } from '../../store/export-file.ts';
import type { RunsFolder } from '../../store/folder.ts';
import { Store } from '../../store/store.ts';

/** Past this many trials, the figures are scaled up from a sample of this size. */
const MOST_TRIALS = 5000;

interface HarnessPreview extends Outlay, Pick<HarnessInfo, 'id' | 'description' | 'graph'> {
  cached: number;
  first_prompt: { role: string; content: string; attached?: string[] }[];
  /** How its first uncached call differs from the nearest cached one. Null where none is missed, or the cache is empty. */
  why_not_cached: string | null;
}

/** What `plan` shows. */
export interface Preview extends Omit<Forecast, 'harnesses'> {
  name: string;
  cases: number;
  repeat: number;
  harnesses: HarnessPreview[];
  /** The smallest difference in quality that the run is likely to detect; null where there is none. */
  detectable: { graded: number | null; pass_fail: number | null };
  missing_keys: string[];
  /** The auth libraries that a cloud's models need. */
  missing_packages: string[];
  findings: Finding[];
}

/** What a run of the plan would do. Sends nothing, and creates no store. */
export async function previewPlan(
  plan: Plan,
  folder: RunsFolder,
  { fresh }: { fresh?: boolean } = {},
): Promise<Preview> {
  const stored = folder.existing('real');
  const store = stored ?? new Store(':memory:');
  if (plan.recordings) await importFile(store, plan.recordings);
  const seen = await forecast(plan, store, fresh ? store.freshEpoch(commandDigest(plan)) : 0, MOST_TRIALS);
  const explain = stored || plan.recordings ? missExplainer(store.records, plan.secrets) : undefined;
  const { graded, passFail } = detectableDifference({
    cases: plan.cases.length,
    repeat: plan.repeat,
    harnesses: plan.variants.length,
    scope: plan.scope,
  });

  const harnesses = seen.harnesses.map(({ first, miss, ...outlay }, index): HarnessPreview => {
    const { description, graph } = (plan.variants[index] as Variant).info;
    const first_prompt = (first?.request.messages ?? []).map((message) => ({
      role: message.role,
      content: plan.secrets.hide(message.content),
      attached: 'attachments' in message ? message.attachments?.map(describeAttachment) : undefined,
    }));
    return { ...outlay, description, graph, first_prompt, why_not_cached: (miss && explain?.(miss)) ?? null };
  });
  if (!stored) store.close();
  return {
    name: plan.name,
    cases: plan.cases.length,
    repeat: plan.repeat,
    ...seen,
    harnesses,
    detectable: { graded, pass_fail: passFail },
    missing_keys: unsetVariables(modelsOf(plan)),
    missing_packages: missingAuthLibraries(modelsOf(plan)),
    findings: plan.findings,
  };
}
