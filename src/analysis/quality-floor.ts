// Being cheap must not make a useless harness first, so one whose quality is under a floor ranks last.
import type { CompositeSettings } from '../results/run.ts';

type Settings = Pick<CompositeSettings, 'weights' | 'minQuality'>;

/** Whether the floor follows the best quality, as it does by default. */
export const isFloorRelative = ({ weights, minQuality }: Settings): boolean =>
  minQuality === undefined && weights.quality > 0;

export const qualityFloor = (best: number, settings: Settings): number =>
  isFloorRelative(settings) ? best / 2 : (settings.minQuality ?? 0);
