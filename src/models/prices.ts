import { catalog } from './catalog/catalog.ts';
import { vendorOf } from './catalog/traits.ts';
import { regionalPremium } from './clouds/location.ts';
import { costAt, isBilledByUsage } from './cost.ts';
import { localServerOf, PROVIDERS } from './providers.ts';
import type { Model, ModelOutcome, Usage } from './types.ts';

/** What an API says of a call that changes its price. */
export interface Billing {
  serviceTier?: string;
  /** Served at a rate that the price table does not know. */
  surcharged?: boolean;
  /** Of the tokens written to the cache, those kept for an hour. */
  hourCacheWrite?: number;
}

type Tariff = (usage: Usage, billing?: Billing) => number | null;

const UNKNOWN: Tariff = () => null;

const DAY_MS = 86_400_000;

const tariffs = new WeakMap<Model, Map<string | undefined, Tariff | Promise<Tariff>>>();

let calculator: Promise<typeof import('@pydantic/genai-prices')> | undefined;
let endOfCatalogDay: number | undefined;

/** The library's own table is as old as its release, so it is given the catalog's. */
async function loadCalculator(): NonNullable<typeof calculator> {
  const library = await import('@pydantic/genai-prices');
  library.updatePrices(({ setProviderData }) => setProviderData(catalog('prices').rows));
  return library;
}

/** Whether its prices come from the catalog, as far as that has them. */
function usesPriceTable(model: Model): boolean {
  return !model.settings.price && !localServerOf(model) && PROVIDERS.get(model.provider)?.pricedAs !== undefined;
}

/** Both parts of the catalog are written together, and this one is quick to read. */
export function pricesDateFor(models: Model[]): string | undefined {
  // OpenRouter reports what each call cost.
  return models.some((model) => usesPriceTable(model) && model.provider !== 'openrouter')
    ? catalog('models').date
    : undefined;
}

async function findTariff(model: Model, servedBy: string | undefined): Promise<Tariff> {
  calculator ??= loadCalculator();
  const { calcPrice, findProvider } = await calculator;
  const { origin, path } = model.endpoint ?? {};
  const host = findProvider({ providerApiUrl: `${origin}${path}` })?.id;
  // An unknown host that serves a closed model is a gateway to its vendor. For open weights it sets its own price.
  if (!host && /^(gpt-oss|gemma)/.test(model.model)) return UNKNOWN;
  const providerId = host ?? PROVIDERS.get(model.provider)?.pricedAs;
  // An Azure deployment may bear the name of another model than the one behind it.
  const names = model.provider === 'azure' ? [servedBy ?? model.model] : [servedBy, model.model];
  const name = names.find((candidate) => candidate && calcPrice({ input_tokens: 1 }, candidate, { providerId }));
  if (name === undefined) return UNKNOWN;
  const premium = regionalPremium(model);
  return ({ input, output, cachedInput = 0, cacheWrite = 0 }, billing) => {
    const read = Math.min(cachedInput, input);
    const tokens = {
      input_tokens: input,
      output_tokens: output,
      cache_read_tokens: read,
      cache_write_tokens: Math.min(cacheWrite, input - read),
      cache_write_1h_tokens: Math.min(billing?.hourCacheWrite ?? 0, cacheWrite, input - read),
    };
    const priceContext = billing?.serviceTier ? { service_tier: billing.serviceTier } : undefined;
    const price = calcPrice(tokens, name, { providerId, priceContext });
    return price ? price.total_price * premium : null;
  };
}

/** A promise only until it has been found. */
function tariffOf(model: Model, servedBy: string | undefined): Tariff | Promise<Tariff> {
  const known = tariffs.get(model) ?? new Map<string | undefined, Tariff | Promise<Tariff>>();
  if (!known.has(servedBy)) {
    const finding = findTariff(model, servedBy).then((tariff) => {
      known.set(servedBy, tariff);
      return tariff;
    });
    tariffs.set(model, known.set(servedBy, finding));
  }
  return known.get(servedBy) as Tariff | Promise<Tariff>;
}

/** OpenAI and Anthropic both charge half for a call in a batch. */
export const shareOfListPrice = ({ settings }: Model): number => (settings.batch ? 0.5 : 1);

/** What a run pays for this usage, or null where the price is unknown. */
export async function priceOf(...args: Parameters<typeof listPriceOf>): Promise<number | null> {
  const price = await listPriceOf(...args);
  return price && price * shareOfListPrice(args[0]);
}

/** USD for this usage now, outside a batch, or null where the price is unknown. `servedBy` is the model that the API says answered. */
export function listPriceOf(
  model: Model,
  usage: Usage,
  servedBy?: string,
  billing?: Billing,
): number | null | Promise<number | null> {
  if (model.settings.price) return costAt(model.settings.price, usage);
  if (localServerOf(model)) return 0;
  if (!usesPriceTable(model) || billing?.surcharged) return null;
  const tariff = tariffOf(model, servedBy);
  return tariff instanceof Promise ? tariff.then((found) => found(usage, billing)) : tariff(usage, billing);
}

/** Whether a cached reply that had no price when it was bought may have one now, as the catalog has been refreshed since. */
export function mayHaveLatePrice(model: Model, { usage, at }: ModelOutcome & { at: number }): boolean {
  if (!usage || !usesPriceTable(model)) return false;
  endOfCatalogDay ??= Date.parse(catalog('models').date) + DAY_MS;
  if (at >= endOfCatalogDay) return false;
  // The cache does not say whether a Claude had no price because of a surcharge, nor at which tier `extra` had it served.
  return vendorOf(model) !== 'anthropic' && model.sampling.extra?.service_tier === undefined;
}

export function latePriceOf(model: Model, { usage, result }: ModelOutcome): Promise<number | null> {
  return priceOf(model, isBilledByUsage(usage, null, result.stop) ? usage : { input: 0, output: 0 }, result.servedBy);
}
