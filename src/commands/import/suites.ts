import { UsageError } from '../../system/errors.ts';
import { groupsOf } from './groups.ts';
import type { PromptWithProvider } from './harnesses.ts';
import { isAllowed, readPrompts } from './prompts.ts';
import { readProviders } from './providers.ts';
import type { Fields, PromptfooConfig } from './source.ts';
import type { Test } from './tests.ts';

const MOST_SPECS = 50;

/** Every harness of a spec meets every case, so tests that are for different prompts or providers need a spec each. */
export function suitesOf(
  config: Fields,
  tests: Test[],
  source: PromptfooConfig,
): { tests: Test[]; pairs: PromptWithProvider[] }[] {
  const prompts = readPrompts(config, source);
  const key = config.providers ? 'providers' : 'targets';
  const providers = readProviders(config[key], source.at(config, key), source);
  const logged = tests.filter(({ settings }) => settings.providerOutput != null);
  const asked = tests.filter(({ settings }) => settings.providerOutput == null);
  const suites = groupsOf(asked, ({ settings }) => [settings.prompts, settings.providers, settings.provider]).map(
    (group) => {
      const [{ settings, at }] = group;
      const chosen = settings.provider
        ? readProviders(settings.provider, at, source)
        : providers.filter(({ labels }) => isAllowed(settings.providers, labels));
      const pairs = prompts.flatMap((prompt) =>
        chosen
          .filter(
            ({ written }) => isAllowed(settings.prompts, prompt.labels) && isAllowed(written.prompts, prompt.labels),
          )
          .map((provider) => ({ prompt, provider })),
      );
      if (pairs.length === 0 && prompts.length > 0 && providers.length > 0)
        source.note('lost', at, 'No prompt and provider are left for this test.');
      return { tests: group as Test[], pairs };
    },
  );
  const merged = groupsOf(suites, ({ pairs }) =>
    pairs.map(({ prompt, provider }) => [prompts.indexOf(prompt), provider.written]),
  );
  if (merged.length > MOST_SPECS)
    throw new UsageError({
      at: source.at(config, 'tests'),
      message: `the tests choose over ${MOST_SPECS} different sets of prompts and providers, and each needs a spec`,
    });
  const all = merged.map((group) => ({ tests: group.flatMap((suite) => suite.tests), pairs: group[0].pairs }));
  return logged.length > 0 ? [...all, { tests: logged, pairs: [] }] : all;
}
