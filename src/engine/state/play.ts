// Runs a harness on a case, as one turn or as a conversation, with state that no other trial sees.
import type { Case } from '../../datasets/case.ts';
import type { Json } from '../../language/json.ts';
import type { Gateway } from '../../plan/effects.ts';
import type { Plan, Variant } from '../../plan/plan.ts';
import { scoringScope } from '../../scoring/scope.ts';
import { CallError } from '../../system/errors.ts';
import { whenAllEnd } from '../../system/promises.ts';
import type { Tool } from '../../tools/types.ts';
import { converse } from '../chat/converse.ts';
import { type HarnessRun, runHarness } from '../harness.ts';
import type { TrialSetting } from '../ledger.ts';
import { readValue } from '../read.ts';
import type { Snapshots } from '../snapshots.ts';
import { START_OVER } from './keeper.ts';
import { type FreshState, freshStateOf, TrialState } from './trial-state.ts';

/** A trial starts over once for each cached answer that has changed (see keeper.ts), so this is far above real use. */
const MOST_STARTS = 100;

/** Read once for each run, since it can be megabytes. */
const freshStates = new WeakMap<Gateway, Map<Tool, Promise<FreshState>>>();

function freshState(server: Tool, gateway: Gateway): Promise<FreshState> {
  const known = freshStates.get(gateway) ?? new Map<Tool, Promise<FreshState>>();
  const fresh = known.get(server) ?? freshStateOf(server, gateway);
  freshStates.set(gateway, known.set(server, fresh));
  fresh.catch(() => known.delete(server));
  return fresh;
}

async function addFinalState(
  run: HarnessRun,
  { finals, untouched }: Variant,
  setting: TrialSetting,
  gateway: Gateway,
): Promise<void> {
  try {
    const servers: [Tool, FreshState][] = [];
    for (const server of finals) servers.push([server, await freshState(server, gateway)]);
    const background = await whenAllEnd(untouched.map((server) => freshState(server, gateway)));
    const sample = { case: setting.caseId, repeat: setting.repeat };
    const { state, changes, calls } = await setting.state.final(gateway, servers, background, sample);
    run.conduct.state = state;
    if (changes.length > 0) run.changes = changes;
    if (calls.length > 0) run.otherCalls = [...(run.otherCalls ?? []), ...calls];
  } catch (error) {
    if (!(error instanceof CallError)) throw error;
    run.failure = error;
  }
}

/** The state that a harness would leave on this case by doing nothing. */
export async function untouchedState(plan: Plan, variant: Variant, item: Case, gateway: Gateway): Promise<Json> {
  const { state: initial, scoring } = plan;
  const scope = scoringScope(item, scoring.vars);
  const state = new TrialState({ harness: variant.info.id, initial: initial && (() => readValue(initial, scope)) });
  const servers = await whenAllEnd([...variant.finals, ...variant.untouched].map((one) => freshState(one, gateway)));
  return (await state.final(gateway, [], servers, { case: item.id, repeat: 1 })).state;
}

/** Passes calls on, and notes their records. */
function noting(gateway: Gateway, ids: Set<number>): Gateway {
  return {
    isCached: (call) => gateway.isCached?.(call) ?? false,
    async call(call, options) {
      const record = await gateway.call(call, options);
      ids.add(record.id);
      return record;
    },
  };
}

export async function play(
  { user, state: initial, scoring }: Plan,
  variant: Variant,
  item: Case,
  repeat: number,
  gateway: Gateway,
): Promise<{ run: HarnessRun; snapshots: Snapshots }> {
  const scope = user || initial ? scoringScope(item, scoring.vars) : {};
  const state = new TrialState({
    harness: variant.info.id,
    initial: initial && (() => readValue(initial, scope)),
  });
  const hasState =
    variant.keepsState ||
    user !== undefined ||
    initial !== undefined ||
    variant.finals.length + variant.untouched.length > 0;
  /** The records of all starts. A replay starts over at the same points, so it needs those of the abandoned ones too. */
  const given = new Set<number>();
  try {
    for (let start = 1; start <= MOST_STARTS; start++) {
      const abandoned = [...given];
      const snapshots: Snapshots = [];
      const own = hasState ? noting(gateway, given) : gateway;
      const setting = { gateway: own, caseId: item.id, fields: item.fields, repeat, state, snapshots };
      try {
        const run = await (user ? converse(variant, user, scope, setting) : runHarness(variant, setting));
        if (hasState && !run.failure) await addFinalState(run, variant, setting, gateway);
        if (start > 1) run.otherCalls = [...(run.otherCalls ?? []), ...abandoned];
        return { run, snapshots };
      } catch (error) {
        if (error !== START_OVER) throw error;
        state.startOver();
      }
    }
    const cause = `\`${variant.info.id}\` kept getting new answers to cached calls, so one of its agents or tools has changed.`;
    throw new CallError('request', `${cause} Give that one a new \`version\`.`);
  } finally {
    state.close();
  }
}
