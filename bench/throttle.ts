import type { Result, Scenario } from './goal.ts';
import { limiters, PER_SECOND } from './support/limiters.ts';
import { casesCsv } from './text.ts';
import { harnessbench, specFor } from './tools.ts';
import { expectCalls, Workspace } from './workspace.ts';

const CASES = 1500;
const REPLY_MS = 20;

export const throttle: Scenario = {
  about: `1,500 cases with no setting, against servers that allow ${PER_SECOND} requests a second`,
  async run({ server, scaled }) {
    const cases = scaled(CASES);
    const files = { 'cases.csv': casesCsv(cases), 'spec.yaml': specFor(server.url) };
    const result: Result = { measurements: {}, goals: [] };
    for (const [name, limiter] of Object.entries(limiters)) {
      const allows = limiter();
      let requests = 0;
      server.delayMs = REPLY_MS;
      server.allows = () => ++requests > 0 && allows(performance.now());
      const run = await Workspace.with(server, files, (place) =>
        place.measure(harnessbench('run', 'spec.yaml')),
      ).finally(() => Object.assign(server, { delayMs: 0, allows: undefined }));
      expectCalls(run, cases);
      result.measurements[name] = run;
      result.goals.push(
        { what: `${name}, limit used`, value: (100 * cases) / run.seconds / PER_SECOND, unit: '%', least: 90 },
        { what: `${name}, requests refused`, value: 100 * (1 - cases / requests), unit: '%', most: 10 },
      );
    }
    return result;
  },
};
