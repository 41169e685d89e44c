// Another of the spec's models in the place of a dearer one.

import { priceOf } from '../../../models/prices.ts';
import type { Model } from '../../../models/types.ts';
import type { Plan, Variant } from '../../../plan/plan.ts';
import { isAgentOrApp, stepsOf } from '../../../plan/queries.ts';
import { asName } from '../../../text/wording.ts';
import { editStep, type Proposal } from '../draft.ts';

const USUAL_CALL = { input: 3000, output: 1000 };

/** Where a price is unknown or the same, as for local models, the other may still be quicker. */
async function mayBeCheaper(model: Model, than: Model): Promise<boolean> {
  const [price, now] = await Promise.all([priceOf(model, USUAL_CALL), priceOf(than, USUAL_CALL)]);
  return model.identity !== than.identity && (price === null ? now === null : now === null || price <= now);
}

/** A judge is left out, since it would grade its own answers. */
export async function cheaperModels(plan: Plan, { graph }: Variant): Promise<Proposal[]> {
  const judges = new Set(plan.scoring.judges.map(({ identity }) => identity));
  const usable = [...plan.models.values()]
    .filter((model) => !isAgentOrApp(model) && !model.missingKey && !model.settings.batch)
    .filter(({ name, identity }) => !judges.has(identity) && !['embedder', 'proposer'].includes(name));
  const proposals: Proposal[] = [];
  for (const model of usable) {
    const names: string[] = [];
    for (const step of stepsOf(graph)) {
      const [now] = step.kind === 'prompt' ? step.candidates : [];
      if (now && !isAgentOrApp(now) && (await mayBeCheaper(model, now))) names.push(step.name);
    }
    const proposalFor = (some: string[], where: string): Proposal => ({
      kind: 'model',
      description: `use the model ${asName(model.name)} in ${where}`,
      edit(draft) {
        for (const name of some) editStep(name, ({ step }) => Object.assign(step, { model: model.name }))(draft);
      },
    });
    if (names.length > 1) proposals.push(proposalFor(names, 'every step'));
    proposals.push(...names.map((name) => proposalFor([name], asName(name))));
  }
  return proposals;
}
