/** How Spark rounds the sizes of shuffle blocks on their way to the driver. AQE sees only the rounded ones. */
import {
  ACCURATE_BLOCK_SKEW_FACTOR,
  ACCURATE_BLOCK_THRESHOLD,
  HIGHLY_COMPRESSED_ABOVE,
} from '../settings/conf.js';
import type { Settings } from '../settings/settings.js';
import { medianSize } from './skew-split.js';

const LOG_BASE = 1.1;
const MAX_ACCURATE_SKEWED_BLOCKS = 100;

/** A size is sent as one byte, its logarithm rounded up. So the decoded size is up to 10% too high. */
export function roundedBlockSize(bytes: number): number {
  if (bytes === 0) return 0;
  const code = Math.min(255, Math.max(1, Math.ceil(Math.log(bytes) / Math.log(LOG_BASE))));
  return Math.trunc(LOG_BASE ** code);
}

/** The sizes that one map task reports. With very many reducers, all but huge blocks report their average. */
export function reportedBlockSizes(sizes: readonly number[], settings: Settings): number[] {
  if (sizes.length <= settings.get(HIGHLY_COMPRESSED_ABOVE)) return sizes.map(roundedBlockSize);
  const threshold = Math.min(settings.get(ACCURATE_BLOCK_THRESHOLD), skewedBlockThreshold(sizes, settings));
  const isAveraged = (size: number): boolean => size > 0 && size < threshold;
  const averaged = sizes.filter(isAveraged);
  const average = Math.trunc(averaged.reduce((sum, size) => sum + size, 0) / averaged.length);
  return sizes.map((size) => (isAveraged(size) ? average : roundedBlockSize(size)));
}

function skewedBlockThreshold(sizes: readonly number[], settings: Settings): number {
  const factor = settings.get(ACCURATE_BLOCK_SKEW_FACTOR);
  if (factor <= 0) return Infinity;
  const largest = sizes.toSorted((a, b) => b - a).slice(0, MAX_ACCURATE_SKEWED_BLOCKS);
  return Math.max(medianSize(sizes) * factor, Math.min(...largest));
}
