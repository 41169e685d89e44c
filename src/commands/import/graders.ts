// The models `judge` and `embedder`, from the providers that the assertions name.
import { isRecord } from '../../language/json.ts';
import { ValueError } from '../../system/errors.ts';
import type { CriterionDraft } from './assertions.ts';
import { groupsOf } from './groups.ts';
import type { ImportContext } from './harnesses.ts';
import { importModel, readProviders } from './providers.ts';
import type { Fields } from './source.ts';

const ROLES = {
  judge: { type: /^judge$/, key: 'text', usual: 'openai:gpt-6-sol' },
  embedder: { type: /similar$/, key: 'embedding', usual: 'openai:text-embedding-3-large' },
};

export function gradersFor(drafts: CriterionDraft[], { source, env, adapter }: ImportContext): Record<string, Fields> {
  const models: Record<string, Fields> = {};
  for (const [role, { type, key, usual }] of Object.entries(ROLES)) {
    const providerOf = ({ grader }: CriterionDraft): unknown => {
      const given = isRecord(grader) && !grader.id && (grader.text || grader.embedding) ? grader[key] : grader;
      const id = isRecord(given) ? (given.id ?? Object.keys(given).find((name) => name.includes(':'))) : given;
      return id && (role === 'judge') !== /embed|similarity/.test(String(id)) ? given : null;
    };
    const users = drafts.filter(({ criterion }) => type.test(String(criterion.type)));
    const [commonest, ...others] = groupsOf(users, providerOf).sort((a, b) => b.length - a.length);
    if (!commonest) continue;
    for (const [{ at }] of others)
      source.note('lost', at, `A spec has one \`${role}\`, so this assertion’s own \`provider\` is not used.`);
    const [first] = commonest;
    const named = source.attempt(first.at, () => {
      const [provider] = readProviders(providerOf(first), first.at, source);
      if (!provider) return undefined;
      const imported = importModel(provider, {}, env, source);
      if (imported.adapter && role !== 'judge') throw new ValueError('A custom provider cannot be the `embedder`.');
      if (imported.adapter) return { id: adapter(imported.adapter), extra: imported.adapter };
      // promptfoo's usual cap is for one verdict, and a judge gives all of an output's verdicts at once.
      return imported.model?.max_tokens === 1024 ? { ...imported.model, max_tokens: undefined } : imported.model;
    });
    if (!named)
      source.noteOnce(first.at, `No usable \`provider\` is named for grading, so the \`${role}\` is ${usual}.`);
    models[role] = named ?? { id: usual };
  }
  return models;
}
