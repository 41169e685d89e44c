// How often `run` marks one of two harnesses as better, where they are equally good on new cases.
import { program } from 'commander';
import type { Summary } from '../src/analysis/summary.ts';
import { wholeNumber } from '../src/cli/options.ts';
import { startServer } from './server.ts';
import { rate, runSpec, uniform } from './support/tries.ts';

const { tries, cases: sizes } = program
  .option('--tries <n>', 'seeded tries for each row', wholeNumber, 1000)
  .option('--cases <sizes...>', 'numbers of cases, each with three repeats', ['10', '24', '100'])
  .parse()
  .opts<{ tries: number; cases: string[] }>();

const FIGURES = ['quality', 'composite', 'tokens', 'latency_ms', 'cost_usd'] as const;

const asked = new Map<string, number>();

/** Each harness has its own chance on each case, from 0 to 1. Without noise, that chance is rounded to 0 or 1. */
function reply(prompt: string): string {
  const count = asked.get(prompt) ?? 0;
  asked.set(prompt, count + 1);
  const needed = prompt.startsWith('noisy') ? uniform(`${prompt} ${count}`) : 0.5;
  return uniform(prompt) > needed ? 'right' : 'wrong';
}

async function runOnce(url: string, noise: string, cases: number, seed: number): Promise<Summary> {
  const harness = (name: string): object => ({
    steps: { draft: { prompt: `${noise} ${name} of ${cases}, seed ${seed}, case {{case.id}}` } },
  });
  const spec = {
    models: { default: { id: 'openai:scripted', base_url: url } },
    cases: Array.from({ length: cases }, (_, id) => ({ id })),
    rubric: { criteria: { right: { type: 'equals', value: 'right' } } },
    repeat: 3,
    harnesses: { a: harness('a'), b: harness('b') },
  };
  asked.clear();
  return runSpec('run', spec);
}

const server = await startServer();
server.script = reply;
for (const cases of sizes.map(Number)) {
  for (const noise of ['steady', 'noisy']) {
    const seen = { quality: 0, won: 0, any: 0 };
    for (let seed = 1; seed <= tries; seed++) {
      const { harnesses, winner } = await runOnce(server.url, noise, cases, seed);
      const lift = harnesses.find(({ vs_baseline }) => vs_baseline)?.vs_baseline;
      const marked = FIGURES.filter((figure) => (lift?.[figure]?.verdict ?? 'unclear') !== 'unclear');
      const isRuledOut = harnesses.some((harness) => !harness.possibly_best && !harness.below_floor);
      seen.quality += Number(marked.includes('quality'));
      seen.won += Number(winner !== null);
      seen.any += Number(marked.length > 0 || winner !== null || isRuledOut);
    }
    console.log(
      `${cases}×3, ${noise}, ${tries} tries: ✓ or ✗ in quality ${rate(seen.quality, tries)}; wins ${rate(seen.won, tries)}; better in any way ${rate(seen.any, tries)}`,
    );
  }
}
server.close();
