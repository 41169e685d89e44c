import { CachedGateway, type CacheSettings } from '../calls/cached.ts';
import { offlineSender } from '../calls/offline.ts';
import { askedBilling } from '../models/asked-billing.ts';
import { estimateInput } from '../models/cost.ts';
import type { Billing } from '../models/prices.ts';
import type { Metering, Model, ModelRequest, Usage } from '../models/types.ts';
import { madeUpVector } from '../models/vectors.ts';
import { keyOf, keyPartsOf, SCORING_PLACE, USER_PLACE, withoutState } from '../plan/cache-key.ts';
import { type Call, type CallRecord, type EffectKind, type Effects, type Gateway, meterOf } from '../plan/effects.ts';
import { batchItemId } from '../store/batches.ts';
import type { Store } from '../store/store.ts';
import { CallError } from '../system/errors.ts';
import type { Extreme, Guessing } from './assume.ts';
import { abridged, madeUp, omittedFrom } from './made-up.ts';

/** Of a reply whose model has no `max_tokens`, and of a tool's result. */
export const ASSUMED_REPLY_TOKENS = 2000;
const ASSUMED_TOOL_TOKENS = 1000;
/** Of one run of metered code, where no gate says. */
export const ASSUMED_METERED_CALLS = 10;
const SHORTEST_REPLY = '…';
const CHARACTERS_PER_TOKEN = 4;
const MANY_MISSES = 1000;

export type Assumption = 'items' | 'reply' | 'metered' | 'unmetered';

/** A model call that a run would send. */
export interface Unsent {
  model: Model;
  usage: Usage;
  /** Default: what the model's own settings ask for. */
  billing?: Billing;
  scoring: boolean;
  isUser?: boolean;
  /** Whether an earlier run has sent it in a batch, whose result has not been taken up. */
  isWaiting?: boolean;
}

/** Answers from the cache, and stands in for every other call with a reply of the least or the most length. */
export class StandIn implements Gateway, Guessing {
  readonly assumptions = new Set<Assumption>();
  /** Of the trial under way. */
  calls: Call[] = [];
  misses: Call[] = [];
  unsent: Unsent[] = [];
  private readonly cache: CachedGateway;
  /** Variants that start alike share calls, which are paid for once. */
  private readonly seen = new Set<string>();
  private readonly hasReplies = new Map<string, boolean>();
  /** Embeddings are shared by all cases and repeats too. */
  private readonly embedded = new Set<string>();

  constructor(
    readonly extreme: Extreme,
    private readonly store: Pick<Store, 'records' | 'batches'>,
    private readonly settings: CacheSettings,
    private readonly prices: Map<Model, number | null>,
    private readonly abridges: boolean,
  ) {
    this.cache = new CachedGateway(store.records, offlineSender, settings);
  }

  get cached(): number {
    return this.cache.traffic.cached;
  }

  readonly isGuessing = (): boolean => this.misses.length > 0;

  assumed(what: Assumption): void {
    this.assumptions.add(what);
  }

  pick(models: Model[]): Model {
    // A model with no price ranks as the cheapest, so that the lower bound calls it and the cost is marked unknown.
    const priceOf = (model: Model): number => this.prices.get(model) ?? -1;
    return models.toSorted((a, b) => priceOf(a) - priceOf(b)).at(this.extreme === 'most' ? -1 : 0) as Model;
  }

  startTrial(isNewRow: boolean): void {
    [this.calls, this.misses, this.unsent] = [[], [], []];
    if (isNewRow) this.seen.clear();
  }

  async call<K extends EffectKind>(call: Call<K>): Promise<CallRecord<K>> {
    this.calls.push(call as Call);
    try {
      if (this.mayBeCached(call as Call)) return await this.cache.call(call);
    } catch (error) {
      if (!(error instanceof CallError)) throw error;
    }
    this.misses.push(call as Call);
    // Nothing is charged, since a gate that a made-up figure crossed would hide calls that a real reply allows.
    const result = this.resultOf(call as Call);
    return { result, usage: { input: 0, output: 0 }, cost: 0, durationMs: 0, id: 0, at: 0 } as CallRecord<K>;
  }

  /** A miss is slow, so after many it pays to search the store once for any reply to the case. */
  private mayBeCached({ sampleId: { case: id } }: Call): boolean {
    if (this.misses.length < MANY_MISSES) return true;
    if (!this.hasReplies.has(id)) this.hasReplies.set(id, this.store.records.ofCase(id, 1).length > 0);
    return this.hasReplies.get(id) === true;
  }

  isCached(call: Call): boolean {
    return this.cache.isCached(call);
  }

  private resultOf(call: Call): Effects[EffectKind]['result'] {
    const key = keyOf(keyPartsOf(call));
    const long = this.abridges ? abridged : madeUp;
    // For the upper bound, no two replies are alike. For the lower, all are, so the calls that follow are shared.
    const text = (tokens: number): string =>
      this.extreme === 'least' ? SHORTEST_REPLY : long(key, tokens * CHARACTERS_PER_TOKEN);
    const meter = meterOf(call);
    if (meter) this.assumeInnerCalls(call, meter, key);
    switch (call.kind) {
      case 'person':
        return { text: text(0) };
      case 'command':
        return { exit: 0, stdout: text(ASSUMED_TOOL_TOKENS), stderr: '', files: call.request.files };
      case 'tool':
        return { text: 'list' in call.request ? '[]' : 'true' };
      case 'model': {
        const { request, target, sampleId } = call;
        if (request.embed) return this.assumeEmbedding(call, key);
        const output = this.extreme === 'least' ? 1 : (request.sampling?.max_tokens ?? ASSUMED_REPLY_TOKENS);
        if (!meter && request.sampling?.max_tokens === undefined) this.assumed('reply');
        if (!this.seen.has(key) && !this.isAvoidable(request)) {
          const results = request.messages.filter(({ role }) => role === 'tool').length;
          const input = this.inputOf(target, request) + (this.extreme === 'most' ? results * ASSUMED_TOOL_TOKENS : 0);
          const isUser = withoutState(sampleId.place) === USER_PLACE;
          this.unsent.push({
            model: target,
            usage: { input, output },
            billing: askedBilling(request),
            scoring: sampleId.place === SCORING_PLACE,
            isUser,
            isWaiting:
              target.settings.batch && this.store.batches.item(batchItemId(key, this.settings.epoch)) !== undefined,
          });
        }
        this.seen.add(key);
        if (this.extreme === 'least' || !request.tools || request.mustAnswer)
          return { text: text(output), stop: 'done' };
        return { text: '', stop: 'done', toolCalls: [{ id: key, name: '', arguments: '{}' }] };
      }
    }
  }

  private inputOf(model: Model, request: ModelRequest): number {
    const omitted = request.messages.reduce((sum, { content }) => sum + omittedFrom(content), 0);
    return estimateInput(model, request, this.extreme) + Math.ceil(omitted / CHARACTERS_PER_TOKEN);
  }

  private assumeEmbedding({ request, target, sampleId }: Call<'model'>, key: string): Effects['model']['result'] {
    const usage = { input: this.inputOf(target, request), output: 0 };
    if (!this.embedded.has(key)) this.unsent.push({ model: target, usage, scoring: sampleId.place === SCORING_PLACE });
    this.embedded.add(key);
    return { text: '', stop: 'done', vector: madeUpVector(key) };
  }

  /** The code is not run, so it is taken for a tool loop: one call at least, and at most a conversation that grows. */
  private assumeInnerCalls(call: Call, { models }: Metering, key: string): void {
    this.assumed('metered');
    if (this.seen.has(key)) return;
    this.seen.add(key);
    const isMost = this.extreme === 'most';
    const model = this.pick(models);
    if (model.sampling.max_tokens === undefined) this.assumed('reply');
    const output = isMost ? (model.sampling.max_tokens ?? ASSUMED_REPLY_TOKENS) : 1;
    const { calls = ASSUMED_METERED_CALLS, tokens = Infinity } = call.allowance?.left ?? {};
    let input = (call.kind === 'model' ? this.inputOf(model, call.request) : 0) + (isMost ? ASSUMED_TOOL_TOKENS : 0);
    for (let made = 0, used = 0; made < (isMost ? calls : Math.min(calls, 1)) && used <= tokens; made++) {
      this.unsent.push({ model, usage: { input, output }, scoring: call.sampleId.place === SCORING_PLACE });
      used += input + output;
      input += output + ASSUMED_TOOL_TOKENS;
    }
  }

  /** A stand-in's reply fits no schema, so a repair turn follows it which a real reply may not need. */
  private isAvoidable({ schema, messages }: ModelRequest): boolean {
    return this.extreme === 'least' && schema !== undefined && messages.at(-2)?.content === SHORTEST_REPLY;
  }
}
