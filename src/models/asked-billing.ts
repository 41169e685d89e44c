import { isRecord } from '../language/json.ts';
import type { Billing } from './prices.ts';
import type { ModelRequest } from './types.ts';

/** The rate that a request's raw fields ask for, such as a priority tier, so that it can be priced before it is sent. */
export function askedBilling({ sampling, wire }: Pick<ModelRequest, 'sampling' | 'wire'>): Billing {
  const { speed, inference_geo, service_tier, serviceTier, performanceConfig } = { ...wire?.body, ...sampling?.extra };
  const isAnthropicPremium = speed === 'fast' || inference_geo === 'us';
  const isBedrockPremium =
    (isRecord(performanceConfig) && performanceConfig.latency === 'optimized') ||
    (isRecord(serviceTier) && (serviceTier.type ?? 'default') !== 'default');
  return {
    serviceTier: typeof service_tier === 'string' ? service_tier : undefined,
    surcharged: isAnthropicPremium || isBedrockPremium,
  };
}
